package shape

import (
	"iter"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A Length is a constant, then a coefficient for each unknown of its System.
type Length []int

// Fixed returns the length n.
func (s *System) Fixed(n int) Length {
	l := make(Length, len(s.unknowns))
	l[0] = n
	return l
}

// Plus returns l + times*m.
func (l Length) Plus(times int, m Length) Length {
	sum := slices.Clone(l)
	for i := range sum {
		sum[i] += times * m[i]
	}
	return sum
}

// unknowns counts those that occur in l.
func (l Length) unknowns() (count int) {
	for _, k := range l[1:] {
		if k != 0 {
			count++
		}
	}
	return count
}

// Terms yields the point, parameter or row of each unknown that occurs in l, with its coefficient.
func (s *System) Terms(l Length) iter.Seq2[*ast.Node, int] {
	return func(yield func(*ast.Node, int) bool) {
		for i, k := range l[1:] {
			if k != 0 && !yield(s.unknowns[i+1], k) {
				return
			}
		}
	}
}

// Resolved returns l in terms of the free unknowns.
func (s *System) Resolved(l Length) Length {
	result := s.Fixed(0)
	for i, k := range l {
		if k != 0 {
			result = result.Plus(k, s.solved[i])
		}
	}
	return result
}

// Known returns the value of l, if it has only one.
func (s *System) Known(l Length) (int, bool) {
	if l == nil {
		return 0, false
	}
	l = s.Resolved(l)
	return l[0], l.unknowns() == 0
}

// Least returns a lower bound on the length of a vector.
func (s *System) Least(l Length) int {
	if least, bounded := s.minimum(l); bounded {
		return max(1, least)
	}
	return 1
}

// AtLeast reports whether a >= b for all values that the unknowns may take.
func (s *System) AtLeast(a, b Length) bool {
	spare, bounded := s.minimum(a.Plus(-1, b))
	return bounded && spare >= 0
}

func (s *System) minimum(l Length) (least int, bounded bool) {
	l = s.Resolved(l)
	least = l[0]
	for i, k := range l[1:] {
		if k != 0 {
			least += k * s.lowerBound(i+1)
		}
	}
	return least, slices.Min(l[1:]) >= 0
}

func (s *System) lowerBound(unknown int) int {
	least := 1
	for _, c := range s.bounds {
		if k := c.Have[unknown]; k > 0 && c.Have.unknowns() == 1 {
			least = max(least, (c.Want[0]-c.Have[0]+k-1)/k)
		}
	}
	return least
}

func (s *System) demand(have Length, want int, message string) {
	s.bound(Constraint{have, s.Fixed(want), true, s.place.Pos(), message})
}

// bound keeps c, unless it is plainly true or a bound of its kind is as strong.
func (s *System) bound(c Constraint) {
	c.Have = s.Resolved(c.Have)
	spare, shortest := c.Have[0]-c.Want[0], 0
	for _, k := range c.Have[1:] {
		shortest += k
	}
	i := slices.IndexFunc(s.bounds, func(b Constraint) bool {
		return slices.Equal(b.Have[1:], c.Have[1:]) && (b.Message == "") == (c.Message == "")
	})
	switch {
	case c.Have.unknowns() == 0:
		if spare < 0 {
			s.fail(c)
		}
	case c.Message != "" && slices.Min(c.Have[1:]) >= 0 && spare+shortest >= 0: // no vector is empty
	case i < 0:
		s.bounds = append(s.bounds, c)
	case spare < s.bounds[i].Have[0]-s.bounds[i].Want[0]:
		s.bounds[i] = c
	}
}

func (s *System) fail(c Constraint) {
	switch {
	case s.err != nil:
	case c.Message == "" || c.Have.unknowns()+c.Want.unknowns() > 0:
		s.err = term.Errorf(s.program, s.place, "the vectors that meet here never have the same length")
	default:
		s.err = term.Errorf(s.program, s.place.At(c.Pos), c.Message, c.Have[0], c.Want[0])
	}
}

// equate notes that the vectors u and v meet.
func (s *System) equate(u, v *ast.Node) {
	if a, b := s.Resolved(s.Length(u)), s.Resolved(s.Length(v)); !slices.Equal(a, b) {
		message, scale := mismatch(u, v)
		c := Constraint{Have: s.Fixed(0).Plus(scale, a), Want: s.Fixed(0).Plus(scale, b), Pos: s.place.Pos(), Message: message}
		s.equations = append(s.equations, c)
		s.solve(c.Have, c.Want, message)
	}
}

// solve solves a = b for the last unknown whose coefficient divides the others.
func (s *System) solve(a, b Length, message string) {
	a, b = s.Resolved(a), s.Resolved(b)
	gap := a.Plus(-1, b)
	for i := len(gap) - 1; i > 0; i-- {
		if gap[i] == 0 || slices.ContainsFunc(gap, func(k int) bool { return k%gap[i] != 0 }) {
			continue
		}
		unit := make(Length, len(gap))
		for j := range unit {
			unit[j] = gap[j] / gap[i]
		}
		for j, l := range s.solved {
			s.solved[j] = l.Plus(-l[i], unit)
		}
		bounds := s.bounds
		s.bounds = nil
		for _, c := range bounds {
			s.bound(c)
		}
		return
	}
	if gap.unknowns() <= 1 && gap[0] != 0 {
		s.fail(Constraint{Have: a, Want: b, Pos: s.place.Pos(), Message: message})
	}
}

// Clone returns a system with the same demands, which can take more of its own.
func (s *System) Clone() *System {
	c := *s
	c.solved, c.equations, c.bounds = slices.Clone(s.solved), slices.Clip(s.equations), slices.Clone(s.bounds)
	c.lengths, c.written, c.listed = map[ast.Key]Length{}, map[ast.Key]*ast.Node{}, map[ast.Key][]*ast.Node{}
	return &c
}

// Dim returns the least number of columns allowed, and whether it is the only one.
func (s *System) Dim() (least int, only bool) {
	_, only = s.Known(s.solved[1])
	return s.Least(s.solved[1]), only
}

// Preferring returns a system in which vector has that length, or s if the demands forbid it.
func (s *System) Preferring(vector *ast.Node, length int) *System {
	c := s.Clone()
	if c.Fix(vector, length); c.err != nil {
		return s
	}
	return c
}

// Settled prefers that length for each parameter that is free, or the least allowed if that is more.
func (s *System) Settled(length int) *System {
	for i := 2; i < len(s.unknowns); i++ {
		if s.solved[i][i] != 0 {
			s = s.Preferring(s.unknowns[i], max(length, s.lowerBound(i)))
		}
	}
	return s
}

// Lengths returns a length for each vector parameter at dim columns. A length
// that is free is dim too, or the least allowed if that is more.
func (s *System) Lengths(dim int) map[string]int { return s.LengthsWithFree(dim, dim) }

// LengthsWithFree is Lengths with another choice for the lengths that are free.
func (s *System) LengthsWithFree(dim, free int) map[string]int {
	s = s.Preferring(term.X, dim).Settled(free).Settled(1)
	lengths := map[string]int{}
	for i, unknown := range s.unknowns[2:] {
		param, rows := Owner(unknown)
		lengths[param.Name()] = rows * s.Least(s.solved[i+2])
	}
	return lengths
}

// Cases splits s so that each free length is either at its lower bound or
// above it. Then the elements that indices can reach are followed by none, or by some.
func (s *System) Cases() []*System {
	const most = 8
	all := []*System{s}
	for i := 1; i < len(s.unknowns) && len(all) < most; i++ {
		if s.solved[i][i] == 0 {
			continue
		}
		var split []*System
		for _, c := range all {
			above, least := c.Clone(), c.lowerBound(i)
			if at := c.Preferring(s.unknowns[i], least); at != c {
				split = append(split, at)
			}
			above.demand(c.solved[i], least+1, "")
			split = append(split, above)
		}
		all = split
	}
	return all
}

// Same reports whether both allow the same lengths, as far as they can tell.
func (s *System) Same(t *System) bool {
	return slices.EqualFunc(s.solved, t.solved, func(a, b Length) bool { return slices.Equal(a, b) && s.Least(a) == t.Least(b) })
}
