package fuse

import (
	"math"

	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/backend/vector"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// Distance returns the value for rt.Kernel.Distance that goes with the tape's tiles.
func Distance(t *tape.Tape) rt.Distance { return newPlan(t).Distance }

// Leeway returns the value for rt.Kernel.Leeway, as far as the tape's constants tell it.
func Leeway(t *tape.Tape) float64 {
	return schedule.New(t).Leeway(func(id tape.ID) float64 {
		if in := t.Instrs[id]; in.Op == tape.Const {
			return in.Const
		}
		return math.NaN()
	})
}

// shortcut reports whether the code being written is for a job with norms.
func (w *writer) shortcut() bool { return w.norms[tape.Left] != 0 }

// accumulateCheaply adds an element to the sum in a distance's cheaper form.
func (s *scope) accumulateCheaply(reduction tape.Instr, sum vector.Vec) vector.Vec {
	diff := s.ordered(s.Instrs[reduction.Args[0]].Args[0])
	a, b := s.value(diff.Args[0]), s.value(diff.Args[1])
	if s.Distance == rt.Squared {
		return s.f.MulAdd(a, b, sum)
	}
	return s.f.AddByMultiplier(sum, s.f.Larger(a, b))
}

// guardedDistance completes the distance id from that sum, or computes it afresh.
func (s *scope) guardedDistance(id tape.ID, sum vector.Vec) vector.Vec {
	const term, floor = 0, 1
	both := func(slot int) vector.Vec {
		return s.f.Add(s.load(tape.Left, s.norms[tape.Left], slot), s.load(tape.Right, s.norms[tape.Right], slot))
	}
	return s.f.Above(
		s.f.MulAdd(sum, s.f.Const(schedule.Factors[s.Distance]), both(term)),
		func() vector.Vec { return both(floor) },
		func() vector.Vec { return s.reduce(id, 1) },
	)
}
