package schedule

import (
	"slices"

	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// Factor returns what multiplies the sum in the cheaper form of a distance.
func Factor(d rt.Distance) float64 {
	if d == rt.Manhattan {
		return 2
	}
	return -2
}

// A Gap is the term of a distance, taken apart.
type Gap struct {
	Distance rt.Distance // rt.NoDistance for any other term
	X, Y     tape.ID     // the runs of the two points
	Metric   tape.ID     // the uniform run of weights, if the distance has any
}

// Gap takes apart the term of a sum.
func (s *Schedule) Gap(sum tape.ID) Gap {
	if in := s.Instrs[sum]; in.Op != tape.Sum || in.Stage != tape.Pair {
		return Gap{}
	}
	var g Gap
	// weighs finds the metric in a product, and moves on to the other factor.
	weighs := func(in *tape.Instr) bool {
		for i, arg := range in.Operands() {
			if weight := s.Instrs[arg]; in.Op == tape.Mul && weight.Run && weight.Stage == tape.Uniform {
				g.Metric, *in = arg, s.Instrs[in.Other(i)]
				return true
			}
		}
		return false
	}
	term := s.Instrs[s.Instrs[sum].Args[0]]
	weighted := weighs(&term)
	diff, square := s.Instrs[term.Args[0]], term.Op == tape.Mul && term.Args[0] == term.Args[1]
	switch {
	case square && weighted:
		g.Distance = rt.Weighted
	case square && weighs(&diff):
		g.Distance = rt.Scaled
	case square:
		g.Distance = rt.Squared
	case term.Op == tape.Abs && !weighted:
		g.Distance = rt.Manhattan
	}
	if g.X, g.Y = diff.Args[0], diff.Args[1]; s.Instrs[g.X].Stage == tape.Right {
		g.X, g.Y = g.Y, g.X
	}
	x, y := s.Instrs[g.X], s.Instrs[g.Y]
	if diff.Op != tape.Sub || !x.Run || x.Stage != tape.Left || !y.Run || y.Stage != tape.Right {
		return Gap{}
	}
	return g
}

// Guards reports whether id is Guarded.
func (s *Schedule) Guards(id tape.ID) bool { return s.Guarded[id] }

// guard chooses the distance that gets a cheaper form: the first that is between
// all the slots of the two points, and long enough for that to pay.
func (s *Schedule) guard() {
	slopes := s.slopes(func(tape.ID) float64 { return 1 })
	for id, in := range s.Instrs {
		g, size := s.Gap(tape.ID(id)), s.Slots[tape.Left].Size
		switch {
		case in.Op == tape.Add && s.halves(in):
			g.Distance = rt.Squared
		case g.Distance == rt.NoDistance, !size.is(in.Span.Len), !s.Slots[tape.Right].Size.is(in.Span.Len):
			continue
		}
		pays := size.Scales != nil || size.Const >= g.Distance.FewestSlots(rt.Finite(slopes[id]))
		if pays && (s.Distance == rt.NoDistance || s.Distance == g.Distance && s.Metric == g.Metric) {
			s.Distance, s.Metric, s.Guarded[id] = g.Distance, g.Metric, true
		}
	}
}

// halves reports whether a sum has two squared distances, one for each half of the
// slots. So it is when points are lifted to circles, with their cosines and their sines.
func (s *Schedule) halves(sum tape.Instr) bool {
	a, b, x, y := s.Gap(sum.Args[0]), s.Gap(sum.Args[1]), s.Slots[tape.Left], s.Slots[tape.Right]
	if a.X > b.X {
		a, b = b, a
	}
	return a.Distance == rt.Squared && b.Distance == rt.Squared && !x.Coordinates && !y.Coordinates &&
		slices.Equal(x.Values, []tape.ID{a.X, b.X}) && slices.Equal(y.Values, []tape.ID{a.Y, b.Y})
}
