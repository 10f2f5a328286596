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
func Leeway(t *tape.Tape, p vector.Precision) float64 {
	return schedule.New(t).Leeway(p.Bytes(), func(id tape.ID) float64 {
		if in := t.Instrs[id]; in.Op == tape.Const {
			return in.Const
		}
		return math.NaN()
	})
}

// shortcut reports whether the code being written is for a job with norms.
func (w *writer) shortcut() bool { return w.norms[tape.Left] != 0 }

// cheaperSum returns the sum in the cheaper form of the distance id, for so many rows.
func (w writer) cheaperSum(id tape.ID, rows int) vector.Vec {
	f, gap := w.f, w.Gap(id)
	if in := w.Instrs[id]; in.Op == tape.Add {
		return f.Add(w.cheaperSum(in.Args[0], rows), w.cheaperSum(in.Args[1], rows))
	}
	if w.scaled = w.Distance.HasWeights(); w.scaled {
		w.slots[tape.Left] = f.Linear(w.norms[tape.Left], 1, 2*w.rows*f.Precision.Bytes())
		w.slots[tape.Uniform] = f.LoadInt(w.job, jobScales, "job.Scales")
	}
	return w.newScope(0, rows).loop(id, 1, w.Distance != rt.Manhattan, func(s *scope, _ tape.Instr, sum vector.Vec) vector.Vec {
		if w.scaled && s.element.loaded[gap.Y] == nil { // once for all rows
			s.element.loaded[gap.Y] = f.Mul(s.value(gap.Y), s.value(gap.Metric))
		}
		if w.Distance == rt.Manhattan {
			return f.AddByMultiplier(sum, f.Larger(s.value(gap.Y), s.value(gap.X)))
		}
		return f.MulAdd(s.value(gap.Y), s.value(gap.X), sum)
	})
}

// guardedDistance completes the distance id from that sum, or computes it afresh.
func (s *scope) guardedDistance(id tape.ID, sum vector.Vec) vector.Vec {
	const term, floor = 0, 1
	both := func(slot int) vector.Vec {
		return s.f.Add(s.load(tape.Left, s.norms[tape.Left], slot), s.load(tape.Right, s.norms[tape.Right], slot))
	}
	return s.f.Above(
		s.f.MulAdd(sum, s.f.Const(schedule.Factor(s.Distance)), both(term)),
		func() vector.Vec { return both(floor) },
		func() vector.Vec {
			if in := s.Instrs[id]; in.Op == tape.Add {
				return s.f.Add(s.reduce(in.Args[0], 1), s.reduce(in.Args[1], 1))
			}
			return s.reduce(id, 1)
		},
	)
}
