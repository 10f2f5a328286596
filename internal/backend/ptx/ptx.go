// Package ptx writes the Pair stage of a tape as PTX, which NVIDIA's driver
// compiles for its card. To package routine it is a machine with one lane.
//
// A thread has a few rows of x, and meets a panel of y at a time. A block takes
// one segment of y. Where points are narrow, the rows stay in registers and y
// passes through shared memory in tiles. Where they are wide, each reduction is
// tiled as a matrix product is: its sums stay in registers, and its elements
// pass through shared memory in chunks.
package ptx

import (
	"slices"

	"github.com/kexpr/kexpr/internal/backend/routine"
	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// What the text asks of the driver and the card, and the names of its entries.
const (
	header = ".version 7.0\n.target sm_70\n.address_size 64\n"

	OldestDriver = 11000 // CUDA 11.0, as cuDriverGetVersion counts
	OldestCard   = 7     // the major part of a compute capability

	PairsEntry = "pairs"
	TotalEntry = "total"
)

const (
	Threads    = 128 // the most in a block
	Tile       = 64  // points of y whose terms are added up before they join a segment's sum
	MostSums   = 16  // columns of v in one pass
	normSlots  = 2   // a term and a floor; see rt.Distance
	chunk      = 32  // elements of a wide reduction in shared memory
	vectorSize = 16  // bytes in the widest load
)

// The arguments of PairsEntry, each of 64 bits. The uniform slots follow them by
// value if the plan is not Wide. The grid is blocks of rows by segments.
const (
	ArgOut     = iota // Gram: entry (i, j) at i*Stride + j. Else sum s of row i and segment g at (g*Sums + s)*Rows + i.
	ArgX              // slot s of row i at s*Rows + i
	ArgY              // whole panels; in each, slot s of point j at s*Panel + j
	ArgWeights        // Mul: v, laid out as y is. Weigh: the weight of (i, j) at i*Stride + j.
	ArgUniform
	ArgRows // as many as the grid has
	ArgPoints
	ArgSegment // points of y for a block, a multiple of Tile
	ArgStride
	Args
)

// A Plan is a schedule at known lengths, with what all its modules have in common.
type Plan struct {
	*schedule.Schedule
	Wide  bool
	Panel int // points of y that a thread meets at a time
	Work  int // roughly the instructions for a pair

	precision routine.Precision
	dim       int
	params    [][]float64 // only their lengths count
	tiled     []tape.ID   // the reductions that all of a thread's rows go through together
	rows      int         // of a thread, if it has registers to spare
}

// NewPlan returns the plan for parameters that are as long as params.
func NewPlan(t *tape.Tape, precision routine.Precision, dim int, params [][]float64) *Plan {
	p := &Plan{Schedule: schedule.New(t), precision: precision, dim: dim, params: params, Work: 1}
	for id, in := range t.Instrs {
		if in.Stage == tape.Pair {
			p.Work += in.Op.Cost() * p.length(tape.ID(id))
		}
	}
	for _, id := range p.Reductions() {
		if p.Term(id).Hoisted == nil {
			p.tiled = append(p.tiled, id)
		}
	}
	// The limits on code keep the driver's compiler quick.
	const narrowSlots, narrowUniforms, narrowCode, wideCode, wideSumBytes = 32, 256, 1600, 3200, 256
	p.Wide = max(p.slots(tape.Left), p.slots(tape.Right)) > narrowSlots || p.slots(tape.Uniform) > narrowUniforms || p.Work > narrowCode
	size := precision.Bytes()
	p.rows, p.Panel = 4, vectorSize/size
	crowded := func() bool { return p.rows*p.Panel*p.Work > narrowCode }
	if p.Wide {
		p.Panel *= 4
		crowded = func() bool {
			return p.rows*p.Panel*t.Cost() > wideCode || p.rows*p.Panel*len(p.Reductions())*size > wideSumBytes
		}
	}
	for p.Panel > 1 && crowded() {
		if p.rows > 1 {
			p.rows /= 2
		} else {
			p.Panel /= 2
		}
	}
	return p
}

// length returns how many elements an instruction works on.
func (p *Plan) length(id tape.ID) int {
	if in := p.Instrs[id]; in.Run || in.Op.Reduces() {
		return in.Span.Len.At(p.dim, p.params)
	}
	return 1
}

func (p *Plan) slots(stage tape.Stage) int { return p.Slots[stage].Size.At(p.dim, p.params) }

// Place returns the first slot of a value.
func (p *Plan) Place(id tape.ID) int { return p.Places[id].At(p.dim, p.params) }

// TakesNorms reports whether a Spec may have Norms. A Manhattan distance would
// gain nothing, since a card takes an absolute value for free.
func (p *Plan) TakesNorms() bool {
	return p.Wide && p.Distance == rt.Squared && slices.ContainsFunc(p.tiled, p.Guards)
}

// PointSlots returns the slots of a point of the Left or Right stage. Its norms are the last.
func (p *Plan) PointSlots(stage tape.Stage, norms bool) int {
	if norms {
		return p.slots(stage) + normSlots
	}
	return p.slots(stage)
}

// A Kind says what becomes of the pairs' values.
type Kind uint8

const (
	Gram  Kind = iota // one output is stored
	Mul               // each row's are multiplied by the columns of v
	Weigh             // each row's parts are weighed and added up, in Out, which must start as 0
)

// A Spec chooses a module of a plan.
type Spec struct {
	Kind   Kind
	Norms  bool             // the distance takes its guarded form
	Output int              // for Gram
	Sums   int              // of a row: the columns of v, or the count of the totals
	Totals *schedule.Totals // for Weigh
}

// Rows returns how many rows of x a thread has. They are neighbours.
func (p *Plan) Rows(s Spec) int {
	if s.Kind == Weigh {
		return 1
	}
	// A sum has two levels. The limits leave room for temporaries among a thread's 255 registers.
	held, mostBytes := p.slots(tape.Left)+2*s.Sums, 4*96
	if p.Wide {
		held, mostBytes = 2*(p.Panel*len(p.tiled)+s.Sums), 4*160
	}
	rows := p.rows
	for rows > 1 && rows*held*p.precision.Bytes() > mostBytes {
		rows /= 2
	}
	return rows
}

// Module returns the text of PairsEntry and TotalEntry.
func (p *Plan) Module(s Spec) string { return header + p.pairs(s) + total(p.precision) }
