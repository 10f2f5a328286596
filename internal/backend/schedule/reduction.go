package schedule

import (
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// Reductions lists the sums and products of the Pair stage. Each is one loop.
func (s *Schedule) Reductions() (ids []tape.ID) {
	for id, in := range s.Instrs {
		if in.Stage == tape.Pair && in.Op.Reduces() {
			ids = append(ids, tape.ID(id))
		}
	}
	return ids
}

// A Term is what a reduction computes for each element.
type Term struct {
	Body    []tape.ID // the runs of the Pair stage
	Cost    int       // of those
	Inputs  []tape.ID // the values that they read from slots
	Hoisted []tape.ID // the scalars of the Pair stage that they read, computed first so that loops never nest
}

// Term returns the term of a reduction.
func (s *Schedule) Term(reduction tape.ID) (t Term) {
	seen := map[tape.ID]bool{}
	var visit func(id tape.ID)
	visit = func(id tape.ID) {
		if seen[id] {
			return
		}
		seen[id] = true
		switch in := s.Instrs[id]; {
		case in.Stage != tape.Pair:
			t.Inputs = append(t.Inputs, id)
		case !in.Run:
			t.Hoisted = append(t.Hoisted, id)
		default:
			t.Body, t.Cost = append(t.Body, id), t.Cost+in.Op.Cost()
			for _, arg := range in.Operands() {
				visit(arg)
			}
		}
	}
	visit(s.Instrs[reduction].Args[0])
	return t
}

// Factors multiply the sum in the cheaper form of each rt.Distance.
var Factors = [...]float64{rt.Squared: -2, rt.Manhattan: 2}

// distance says whether a reduction is a distance between all the slots of the
// two points, and long enough for its cheaper form to pay.
func (s *Schedule) distance(id tape.ID) rt.Distance {
	sum := s.Instrs[id]
	term := s.Instrs[sum.Args[0]]
	diff := s.Instrs[term.Args[0]]
	whole := func(run tape.ID) bool {
		in := s.Instrs[run]
		return in.Run && in.Stage != tape.Pair && s.Slots[in.Stage].Size.is(in.Span.Len)
	}
	switch a, b := diff.Args[0], diff.Args[1]; {
	case sum.Op != tape.Sum || sum.Span.Len.Known() && sum.Span.Len.Const < rt.ShortcutSlots:
	case diff.Op != tape.Sub || diff.Stage != tape.Pair || !whole(a) || !whole(b):
	case term.Op == tape.Abs:
		return rt.Manhattan
	case term.Op == tape.Mul && term.Args[0] == term.Args[1]:
		return rt.Squared
	}
	return rt.NoDistance
}
