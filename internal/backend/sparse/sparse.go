// Package sparse runs a tape on compressed rows, in time and memory that follow
// the entries that are not 0.
//
// A sum of f(x[c], y[c]) over the columns is what it would be if the points
// shared no column, plus a correction for each that they do share. An index of
// y by column finds those. The columns that many points have go to the dense
// tiles instead, and so does the rest of the formula. A pair whose sum cancels,
// and any tape whose reductions do not split so, is computed by merging the rows.
package sparse

import (
	"fmt"
	"slices"
	"sync"

	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A Program is a tape for one number of columns and one value of each parameter. It is immutable.
type Program struct {
	*schedule.Schedule
	dim     int
	params  [][]float64
	path    rt.Path
	uniform *tape.Machine
	stages  [tape.Pair + 1][]tape.ID // the scalars of each
	loops   map[tape.ID]*loop        // by reduction

	rest    *rt.Kernel[float64]  // the outputs, from the sums and the scalars
	sums    []*sum               // that rest reads
	scalars [tape.Pair][]tape.ID // of each point, that rest reads
	indexed bool                 // all the sums split

	symmetric       bool // in every bit
	machines, rooms sync.Pool
}

// A loop is a reduction over the coordinates of one point or both.
type loop struct {
	tape.Instr
	count int
	runs  []tape.ID // in order
	loads []tape.ID // those that read a point
	full  bool      // where the points are 0, its term still differs from element to element
}

// Compile returns the program of t, whose outputs must be scalars.
func Compile(t *tape.Tape, dim int, params [][]float64, path rt.Path) (*Program, error) {
	p := &Program{Schedule: schedule.New(t), dim: dim, params: params, path: path, symmetric: t.RoundsSymmetrically(), loops: map[tape.ID]*loop{}}
	// The scalar machine would make room for whole points, so it gets only the Uniform stage.
	once := *t
	once.Instrs = slices.Clone(t.Instrs)
	for id, in := range t.Instrs {
		if in.Stage != tape.Uniform {
			once.Instrs[id] = tape.Instr{Op: tape.Const}
		}
	}
	var err error
	if p.uniform, err = once.NewMachine(dim, params); err != nil {
		return nil, err
	}
	varies := p.varying()
	for id, in := range t.Instrs {
		if in.Stage != tape.Uniform && !in.Run {
			p.stages[in.Stage] = append(p.stages[in.Stage], tape.ID(id))
		}
		if in.Stage != tape.Uniform && in.Op.Reduces() {
			p.loops[tape.ID(id)] = p.newLoop(in, varies[in.Args[0]])
		}
	}
	p.machines.New = func() any { return p.newMachine() }
	p.rooms.New = func() any { return new(room) }
	return p, p.split()
}

func (p *Program) at(l tape.Length) int { return l.At(p.dim, p.params) }

// varying marks the runs whose elements may differ from each other where the points are 0.
func (p *Program) varying() []bool {
	zero, varies := make([]bool, len(p.Instrs)), make([]bool, len(p.Instrs))
	// keepsZero reports whether op gives the same for 0 and every element of id.
	keepsZero := func(op tape.Op, id tape.ID) bool {
		return !varies[id] || p.Instrs[id].Stage == tape.Uniform &&
			!slices.ContainsFunc(p.uniform.Value(id), func(v float64) bool { return op.Apply(0, v, 0, 0) != 0 })
	}
	for id, in := range p.Instrs {
		a, b := in.Args[0], in.Args[1]
		switch {
		case in.Stage == tape.Uniform:
			zero[id], varies[id] = !in.Run && p.uniform.Value(tape.ID(id))[0] == 0, in.Run
		case !in.Run:
		case in.Op == tape.Load,
			(in.Op == tape.Mul || in.Op == tape.Div || in.Op == tape.Div0) && zero[a] && keepsZero(in.Op, b),
			in.Op == tape.Mul && zero[b] && keepsZero(in.Op, a):
			zero[id] = true
		default:
			zero[id] = in.Op.Apply(0, 0, 0, 0) == 0
			for _, arg := range in.Operands() {
				zero[id], varies[id] = zero[id] && zero[arg], varies[id] || varies[arg]
			}
		}
	}
	return varies
}

func (p *Program) newLoop(in tape.Instr, full bool) *loop {
	term := p.Loop(func(id tape.ID) bool { return p.Instrs[id].Stage == tape.Uniform }, in.Args[0])
	l := &loop{Instr: in, count: p.at(in.Span.Len), runs: term.Body, full: full}
	for _, id := range term.Inputs {
		if input := p.Instrs[id]; input.Run {
			if l.runs = append(l.runs, id); input.Stage != tape.Uniform {
				l.loads = append(l.loads, id)
			}
		}
	}
	slices.Sort(l.runs)
	return l
}

// Check fails if the program visits the zeros of a long run, as a dense one does.
func (p *Program) Check() error {
	const short = 256
	for _, id := range slices.Concat(p.stages[:]...) {
		if l := p.loops[id]; l != nil && l.full && l.count > short {
			return fmt.Errorf("the kernel has a %v over %d columns whose term is not constant where the coordinates are 0", l.Op, l.count)
		}
	}
	return nil
}

// PairCost returns roughly how many columns of dense points take as long as
// a pair of rows with so many entries each.
func (p *Program) PairCost(entries float64) float64 {
	if p.indexed {
		return 64 + entries
	}
	return 2000 + 200*entries
}

// Diagonal returns the first output at a point, of a tape that does not read y.
func (p *Program) Diagonal(x rt.SparseRow) float64 {
	m := p.machines.Get().(*machine)
	defer p.machines.Put(m)
	m.run(tape.Left, x)
	return m.values[p.Outputs[0].Value][0]
}
