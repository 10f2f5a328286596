package fuse

import (
	"slices"

	"github.com/kexpr/kexpr/internal/backend/vector"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A plan holds what is decided about a tape before any target is.
type plan struct {
	*tape.Tape
	result tape.ID
	size   int     // roughly the instructions for one vector, with each loop counted once
	uses   []int   // by the Pair instructions that the result needs
	below  []bool  // the values that are never above 0
	signed []bool  // those whose sign matters to the result
	places []place // of the inputs

	slots    [tape.Pair]place // how many each of the other stages has
	tiled    []tape.ID        // the reductions that get a tile of registers
	distance rt.Distance      // what the only one of those is, if it has a cheaper form
}

func newPlan(t *tape.Tape) *plan {
	p := &plan{Tape: t, result: t.Outputs[0].Value, size: t.Cost(), below: t.Nonpositive()}
	p.uses, p.places = make([]int, len(t.Instrs)), make([]place, len(t.Instrs))
	p.signed = make([]bool, len(t.Instrs))
	p.uses[p.result], p.signed[p.result] = 1, true
	for id, in := range slices.Backward(t.Instrs) {
		if in.Stage == tape.Pair && p.uses[id] > 0 {
			even := in.Op == tape.Abs || in.Op == tape.Mul && (in.Args[0] == in.Args[1] || !p.signed[id])
			for _, arg := range in.Operands() {
				p.uses[arg]++
				p.signed[arg] = p.signed[arg] || !even
			}
		}
	}
	inputs := t.Inputs()
	for stage, ids := range [][]tape.ID{tape.Uniform: inputs.Uniform, tape.Left: inputs.Left, tape.Right: inputs.Right} {
		for _, id := range ids {
			length := tape.Length{Const: 1}
			if t.Instrs[id].Run {
				length = t.Instrs[id].Span.Len
			}
			p.places[id], p.slots[stage] = p.slots[stage], p.slots[stage].plus(length)
		}
	}
	for id, in := range t.Instrs {
		if in.Stage == tape.Pair && in.Op.Reduces() && p.uses[id] > 0 && p.size <= tiledCost && p.suitsTile(in) {
			p.tiled = append(p.tiled, tape.ID(id))
		}
	}
	p.distance = p.findDistance(inputs)
	return p
}

// A place is a count of slots: a constant, and a multiple of each of Job.Vars.
type place struct {
	constant int
	scales   []int
}

func (p place) plus(l tape.Length) place {
	p.constant += l.Const
	if !l.Known() {
		p.scales = append(slices.Clone(p.scales), make([]int, max(0, l.Var+1-len(p.scales)))...)
		p.scales[l.Var] += l.Scale
	}
	return p
}

// A term is what a reduction computes for each element.
type term struct {
	cost    int
	inputs  []tape.ID // values of the other stages
	scalars []tape.ID // values of the Pair stage, computed beforehand
}

func (p *plan) term(reduction tape.Instr) (t term) {
	seen := map[tape.ID]bool{}
	var visit func(id tape.ID)
	visit = func(id tape.ID) {
		if seen[id] {
			return
		}
		seen[id] = true
		switch in := p.Instrs[id]; {
		case in.Stage != tape.Pair:
			t.inputs = append(t.inputs, id)
		case !in.Run:
			t.scalars = append(t.scalars, id)
		default:
			t.cost += in.Op.Cost()
			for _, arg := range in.Operands() {
				visit(arg)
			}
		}
	}
	visit(reduction.Args[0])
	return t
}

const (
	cheapTerm    = 8   // the most for which loads, not arithmetic, would set the pace
	unrolledCost = 12  // the most for which a reduction is written out with no loop
	shortCost    = 40  // the largest program that has registers for six chains
	shortcutCost = 100 // the largest program to write out again for jobs with norms
	tiledCost    = 300 // the largest program to write out for each part of a tile
)

func (p *plan) unrolls(reduction tape.Instr) bool {
	length := reduction.Span.Len
	return length.Known() && (length.Const <= 1 || length.Const*p.term(reduction).cost <= unrolledCost)
}

func (p *plan) suitsTile(reduction tape.Instr) bool {
	t := p.term(reduction)
	return !p.unrolls(reduction) && t.cost <= cheapTerm && len(t.scalars) == 0
}

// A shape is the size of a tile, and how it is worked through.
type shape struct {
	rows, vectors int
	group         int // rows that go through the program together; 0 when there is no register tile
}

func (p *plan) shape(target *vector.Target) shape {
	if len(p.tiled) == 0 {
		if p.size <= shortCost {
			return shape{rows: 8, vectors: 6}
		}
		return shape{rows: 8, vectors: 4}
	}
	// Three quarters of the registers for sums leave just enough for a dot
	// product or a squared distance. Any other term gets half.
	s := shape{rows: 6, vectors: target.Registers() / 8, group: 2}
	for _, id := range p.tiled {
		in := p.Instrs[id]
		if t := p.term(in); t.cost > 2 || len(t.inputs) > 2 || p.Instrs[in.Args[0]].Op != tape.Mul {
			s.rows = 4
		}
	}
	if s.rows == 6 && s.vectors == 2 && p.size <= shortCost {
		s.group = 3
	}
	return s
}
