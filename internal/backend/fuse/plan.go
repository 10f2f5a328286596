package fuse

import (
	"slices"

	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/backend/vector"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A plan adds to a schedule what all vector targets have in common.
type plan struct {
	*schedule.Schedule
	size  int       // roughly the instructions for one vector, with each loop counted once
	tiled []tape.ID // the reductions that get a tile of registers

	withNorms []tape.ID // the same for a job with norms, where a guarded Add stands for its halves
}

func newPlan(t *tape.Tape) *plan {
	p := &plan{Schedule: schedule.New(t), size: t.Cost()}
	for _, id := range p.Reductions() {
		if term := p.Term(id); p.size <= tiledCost && !p.unrolls(id) && term.Cost <= cheapTerm && term.Hoisted == nil {
			p.tiled = append(p.tiled, id)
		}
	}
	p.withNorms = p.tiled
	for id, in := range p.Instrs {
		if halves := in.Operands(); p.Guarded[id] && in.Op == tape.Add && slices.Equal(p.tiled, slices.Sorted(slices.Values(halves))) {
			p.withNorms = []tape.ID{tape.ID(id)}
		}
	}
	if !slices.ContainsFunc(p.withNorms, p.Guards) {
		p.Distance = rt.NoDistance // with no tile, loads set the pace, and the cheaper form has as many
	}
	return p
}

const (
	cheapTerm    = 8   // the most for which loads, not arithmetic, would set the pace
	unrolledCost = 12  // the most for which a reduction is written out with no loop
	shortCost    = 40  // the largest program that has registers for six chains
	tiledCost    = 300 // the largest program to write out for each part of a tile
)

func (p *plan) unrolls(reduction tape.ID) bool {
	length := p.Instrs[reduction].Span.Len
	return length.Known() && (length.Const <= 1 || length.Const*p.Term(reduction).Cost <= unrolledCost)
}

// A shape is the size of a tile, and how it is worked through.
type shape struct {
	rows, vectors int
	group         int // rows that go through the program together; 0 when there is no register tile
}

func (p *plan) shape(target *vector.Target) shape {
	if len(p.tiled) == 0 {
		if p.size <= shortCost && !target.ShortChains { // whose halves take the registers of two chains
			return shape{rows: 8, vectors: 6}
		}
		return shape{rows: 8, vectors: 4}
	}
	// Three quarters of the registers for sums leave just enough for a dot
	// product or a squared distance. Any other term gets half.
	s := shape{rows: 6, vectors: target.Registers() / 8, group: 2}
	for _, id := range p.tiled {
		if t := p.Term(id); t.Cost > 2 || len(t.Inputs) > 2 || p.Instrs[t.Body[0]].Op != tape.Mul {
			s.rows = 4
		}
	}
	if s.rows == 6 && s.vectors == 2 && p.size <= shortCost {
		s.group = 3
	}
	return s
}
