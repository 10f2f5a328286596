// Package schedule decides how a tape is computed, as far as that does not
// depend on the target: which slots a point has, what each reduction's loop
// holds, which products fuse, where a cheaper routine will do, and whether a
// distance has a guarded form. The back ends print it.
package schedule

import (
	"slices"

	"github.com/kexpr/kexpr/internal/backend/routine"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A Schedule is a tape with what has been decided about it. Its slices are by tape.ID.
type Schedule struct {
	*tape.Tape
	Uses   []int  // by instructions and as an output
	Signed []bool // its sign matters; if not, a difference may be taken in either order

	// Fuses marks each product that the Add or Sum which uses it may compute, with
	// one rounding for both. An Add of two such products takes either one.
	Fuses []bool

	Slots  [tape.Pair]Slots // of each stage that comes before Pair
	Places []Place          // of the values in those slots

	Distance rt.Distance // what the norms of the points are for
	Guarded  []bool      // the sums that may use them: each a Sum, or the Add of two that share the slots out
	Metric   tape.ID     // the weights, if the distance has any

	nonpositive []bool
}

// New returns the schedule of t.
func New(t *tape.Tape) *Schedule {
	n := len(t.Instrs)
	s := &Schedule{
		Tape: t, Uses: make([]int, n), Signed: make([]bool, n), Fuses: make([]bool, n),
		Places: make([]Place, n), Guarded: make([]bool, n), nonpositive: t.Nonpositive(),
	}
	crosses := make([]bool, n) // into the Pair stage, or out of the tape
	for _, out := range t.Outputs {
		s.Uses[out.Value]++
		s.Signed[out.Value], crosses[out.Value] = true, true
	}
	for id, in := range slices.Backward(t.Instrs) {
		even := in.Op == tape.Abs || in.Op == tape.Mul && (in.Args[0] == in.Args[1] || !s.Signed[id])
		for _, arg := range in.Operands() {
			s.Uses[arg]++
			s.Signed[arg] = s.Signed[arg] || !even
			crosses[arg] = crosses[arg] || in.Stage == tape.Pair
			// A scalar that a run uses is left alone: it is computed once.
			adds := in.Op == tape.Sum || in.Op == tape.Add && in.Run == t.Instrs[arg].Run
			s.Fuses[arg] = adds && t.Instrs[arg].Op == tape.Mul && s.Uses[arg] == 1
		}
	}
	for id, in := range t.Instrs {
		if crosses[id] && in.Stage != tape.Pair {
			s.addSlot(tape.ID(id))
		}
	}
	s.useCoordinates(&s.Slots[tape.Left])
	s.useCoordinates(&s.Slots[tape.Right])
	s.guard()
	return s
}

// Decays reports whether id is the exponential of a value that is never above
// 0, which needs no test for overflow.
func (s *Schedule) Decays(id tape.ID) bool {
	return s.Instrs[id].Op == tape.Exp && s.nonpositive[s.Instrs[id].Args[0]]
}

// SmallPower reports whether id is a power whose constant exponent suits the shorter routine.
func (s *Schedule) SmallPower(id tape.ID) bool {
	exponent := s.Instrs[s.Instrs[id].Args[1]]
	return s.Instrs[id].Op == tape.Pow && exponent.Op == tape.Const && routine.SmallFraction(exponent.Const)
}
