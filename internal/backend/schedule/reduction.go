package schedule

import "github.com/kexpr/kexpr/internal/tape"

// Reductions lists the sums and products of the Pair stage. Each is one loop.
func (s *Schedule) Reductions() (ids []tape.ID) {
	for id, in := range s.Instrs {
		if in.Stage == tape.Pair && in.Op.Reduces() {
			ids = append(ids, tape.ID(id))
		}
	}
	return ids
}

// Fold returns the operation with which a Sum or Prod takes in an element, and the value that it starts from.
func Fold(reduction tape.Op) (op tape.Op, identity float64) {
	if reduction == tape.Prod {
		return tape.Mul, 1
	}
	return tape.Add, 0
}

// Blocks says how a long sum of numbers of size bytes keeps its accuracy: more
// than longest elements are added up in blocks, and then the blocks' sums. Else
// one large element could swallow many small ones. A bare product takes one
// instruction, so its blocks are longer, to keep the cost at a few percent.
func Blocks(size int, bare bool) (block, longest int) {
	switch {
	case size == 8:
		return 256, 512
	case bare:
		return 32, 32
	}
	return 8, 16
}

// A Term is what a loop computes for each element.
type Term struct {
	Body    []tape.ID       // the runs that it computes
	Cost    int             // of those
	Inputs  []tape.ID       // the values that it only loads
	Hoisted []tape.ID       // the other scalars, computed first so that loops never nest
	Uses    map[tape.ID]int // of each run, within the loop
}

// Term returns the term of a reduction of the Pair stage, which reads the other stages from slots.
func (s *Schedule) Term(reduction tape.ID) Term {
	return s.Loop(func(id tape.ID) bool { return s.Instrs[id].Stage != tape.Pair }, s.Instrs[reduction].Args[0])
}

// Loop returns the term of one loop over several runs, given which values are in slots.
func (s *Schedule) Loop(packed func(tape.ID) bool, runs ...tape.ID) Term {
	t, seen := Term{Uses: map[tape.ID]int{}}, map[tape.ID]bool{}
	var visit func(ids []tape.ID)
	visit = func(ids []tape.ID) {
		for _, id := range ids {
			in := s.Instrs[id]
			if in.Run {
				t.Uses[id]++
			}
			switch {
			case seen[id]:
			case packed(id) || in.Run && in.Op == tape.Load:
				t.Inputs = append(t.Inputs, id)
			case !in.Run:
				t.Hoisted = append(t.Hoisted, id)
			default:
				t.Body, t.Cost = append(t.Body, id), t.Cost+in.Op.Cost()
				visit(in.Operands())
			}
			seen[id] = true
		}
	}
	visit(runs)
	return t
}
