package factorize

import (
	"maps"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A form is an inner product: the sum of weight*lift(x)*lift(y), by the lift's number.
type form map[int]*ast.Node

func (f form) add(lift int, weight *ast.Node) {
	if f[lift] != nil {
		weight = term.Add(f[lift], weight)
	}
	f[lift] = weight
}

// variable returns a new variable that stands for f.
func (s *factorizer) variable(f form) *ast.Node {
	s.forms = append(s.forms, f)
	return powerseries.Variable(len(s.forms) - 1)
}

// liftID numbers a function of x, alike for all the ways to write it that Tidy knows.
func (s *factorizer) liftID(lift *ast.Node) int {
	id, ok := s.knownLift(lift)
	if !ok {
		id, s.lifts = len(s.lifts), append(s.lifts, lift)
		s.liftIDs[s.tidy(lift).Key()] = id
	}
	s.liftIDs[lift.Key()] = id
	return id
}

func (s *factorizer) knownLift(lift *ast.Node) (int, bool) {
	id, ok := s.liftIDs[lift.Key()]
	if !ok {
		id, ok = s.liftIDs[s.tidy(lift).Key()]
	}
	return id, ok
}

func (s *factorizer) coordinate(lift *ast.Node) *ast.Node {
	return s.variable(form{s.liftID(lift): term.One})
}

// asCoordinates makes a coordinate of each function of x that v multiplies by the same of y.
func (s *factorizer) asCoordinates(v value) value {
	v = slices.Clone(v)
	for i, t := range v {
		if s.reading == AsMonomial {
			t = s.withColumnsInCore(t)
		}
		if v[i] = t; !t.varies() && !t.bare() && t.left.Equal(t.right) {
			v[i] = constant(term.Mul(t.core, s.coordinate(t.left)))
		}
	}
	return v
}

// withColumnsInCore moves a power of x[i]*y[i] from the sides to the core.
func (s *factorizer) withColumnsInCore(t product) product {
	left, right := map[int]int{}, map[int]int{}
	restLeft, restRight := columnPowers(t.left, 1, left), columnPowers(t.right, 1, right)
	if len(left) == 0 || !maps.Equal(left, right) {
		return t
	}
	for _, i := range slices.Sorted(maps.Keys(left)) {
		t.core = term.Mul(t.core, term.Pow(s.coordinate(Column(i)), term.Int(left[i])))
	}
	return product{restLeft, restRight, t.core}
}

// columnPowers counts the factors of n^times that are columns, and returns the others.
func columnPowers(n *ast.Node, times int, powers map[int]int) *ast.Node {
	switch {
	case isColumn(n):
		i, _ := term.Whole(n.Arg(1))
		powers[i] += times
		return term.One
	case n.Op() == ast.OpMul:
		return term.Mul(columnPowers(n.Arg(0), times, powers), columnPowers(n.Arg(1), times, powers))
	case n.Op() == ast.OpDiv:
		return term.Div(columnPowers(n.Arg(0), times, powers), n.Arg(1))
	case n.Op() == ast.OpPow:
		if exponent, whole := term.Whole(n.Arg(1)); whole && exponent > 0 && exponent < powerseries.Endless/times {
			return term.Pow(columnPowers(n.Arg(0), times*exponent, powers), n.Arg(1))
		}
	}
	return n
}

// IsMonomial reports whether n is a product of more than one column.
func IsMonomial(n *ast.Node) bool {
	return !isColumn(n) && term.Is(columnPowers(n, 1, map[int]int{}), 1)
}

// linear adds the addends of core that are multiples of a variable to f, and returns the others.
func (s *factorizer) linear(core *ast.Node, f form) *ast.Node {
	rest := term.Zero
	term.Summands(term.One, core, powerseries.Varies, func(scale, part *ast.Node) {
		if part.Op() != ast.OpCounter {
			rest = term.Add(rest, term.Mul(scale, part))
			return
		}
		s.spend(1 + len(s.forms[powerseries.Number(part)])/8)
		for lift, weight := range s.forms[powerseries.Number(part)] {
			f.add(lift, term.Mul(scale, weight))
		}
	})
	return rest
}

// isLinear reports whether the core of t is an inner product.
func (s *factorizer) isLinear(t product) bool {
	return t.varies() && term.Is(s.linear(t.core, form{}), 0)
}

// isAffine reports whether the sides of v can all become coordinates of inner products.
func (s *factorizer) isAffine(v value) bool {
	return !slices.ContainsFunc(v, func(t product) bool { return t.oneSided() || !t.bare() && t.varies() && !s.isLinear(t) })
}

// joinsCoordinates reports whether t is an inner product of lifts that occur elsewhere too.
func (s *factorizer) joinsCoordinates(t product) bool {
	if t.bare() || !s.isLinear(t) {
		return false
	}
	f := form{}
	s.linear(t.core, f)
	for id := range f {
		if _, known := s.knownLift(Times(s.lifts[id], t.left)); !known {
			return false
		}
	}
	return true
}

// collapsed returns core with one variable for all its linear addends.
func (s *factorizer) collapsed(core *ast.Node) *ast.Node {
	f := form{}
	if rest := s.linear(core, f); len(f) > 0 {
		return term.Add(rest, s.variable(f))
	}
	return core
}
