package factorize

import (
	"maps"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

const notInner = "it is not a function of inner products of the two points"

// inner returns v as a core alone: its sides become coordinates.
func (s *factorizer) inner(n *ast.Node, v value) *ast.Node {
	core := term.Zero
	var crossed value
	for _, t := range s.cancelled(v) {
		switch {
		case t.bare():
			core = term.Add(core, t.core)
		case t.oneSided() || !s.Equal(t.left, t.right):
			crossed = append(crossed, t)
		case s.isLinear(t):
			core = term.Add(core, s.absorbed(t))
		default:
			core = term.Add(core, s.withSideInCore(s.withColumnsInCore(product{t.left, t.left, t.core})))
		}
	}
	if len(crossed) > 0 {
		return s.completedSquares(n, core, crossed)
	}
	return core
}

// withSideInCore returns t as a core. A constant plus an inner product becomes one
// inner product, as in normalize(1 + dot(x,y)).
func (s *factorizer) withSideInCore(t product) *ast.Node {
	if t.bare() {
		return t.core
	}
	side := s.coordinate(t.left)
	if rest := s.linear(t.core, form{}); t.varies() && !powerseries.Varies(rest) {
		return term.Add(term.Mul(rest, side), s.absorbed(t))
	}
	return term.Mul(t.core, side)
}

// absorbed returns the inner product in t, with its side in each lift.
func (s *factorizer) absorbed(t product) *ast.Node {
	plain, scaled := form{}, form{}
	s.linear(t.core, plain)
	for _, id := range slices.Sorted(maps.Keys(plain)) {
		scaled.add(s.liftID(Times(s.lifts[id], t.left)), plain[id])
	}
	return s.variable(scaled)
}

// withoutCrossTerms completes the squares of a factor such as x0*y0 + x0*y1 + x1*y0 + 2*x1*y1.
func (s *factorizer) withoutCrossTerms(n *ast.Node, v value) value {
	mirrored := func(t product) bool {
		return !t.left.Equal(t.right) && slices.ContainsFunc(v, func(u product) bool {
			return u.left.Equal(t.right) && u.right.Equal(t.left) && u.core.Equal(t.core)
		})
	}
	if slices.ContainsFunc(v, product.bare) && s.isAffine(v) && slices.ContainsFunc(v, mirrored) {
		return value{constant(s.inner(n, v))}
	}
	return v
}

// maxCrossed limits the lifts whose products with one another are worked out symbolically.
const maxCrossed = 64

// completedSquares returns core plus the products of unlike sides as one inner
// product and a rest, by the LDLᵀ decomposition of their matrix.
func (s *factorizer) completedSquares(n, core *ast.Node, crossed value) *ast.Node {
	diagonal, matrix := form{}, map[int]form{}
	rest := s.linear(core, diagonal)
	for _, t := range s.multipliedOut(n, crossed) {
		i, j := s.liftID(t.left), s.liftID(t.right)
		for _, id := range []int{i, j} {
			if matrix[id] == nil {
				matrix[id] = form{id: term.Zero}
			}
		}
		matrix[i].add(j, t.core)
	}
	if len(matrix) > maxCrossed {
		fail(n, notInner)
	}
	one := s.liftID(term.One)
	order := slices.DeleteFunc(slices.Sorted(maps.Keys(matrix)), func(id int) bool { return id == one })
	for _, id := range order {
		if diagonal[id] != nil {
			matrix[id].add(id, diagonal[id])
			delete(diagonal, id)
		}
	}
	for _, pivot := range order {
		if lift, weight := s.eliminate(n, matrix, pivot); weight != nil {
			diagonal.add(s.liftID(lift), weight)
		}
	}
	if matrix[one] != nil {
		rest = term.Add(rest, matrix[one][one])
	}
	return term.Add(rest, s.variable(diagonal))
}

// multipliedOut takes apart the sides that are sums, so that dot(A*x, y) shows its matrix.
func (s *factorizer) multipliedOut(n *ast.Node, v value) (products value) {
	addends := func(side *ast.Node) (terms value) {
		for addend, sign := range term.Addends(s.WrittenOut(side)) {
			terms = append(terms, value{onePoint(addend)}.times(term.Int(sign))...)
		}
		if len(terms) > maxCrossed {
			fail(n, notInner)
		}
		return terms
	}
	for _, t := range v {
		if t.varies() || len(products) > maxProducts {
			fail(n, notInner)
		}
		for _, a := range addends(t.left) {
			for _, b := range addends(t.right) {
				products = append(products, product{a.left, b.left, term.Mul(t.core, term.Mul(a.core, b.core))})
			}
		}
	}
	return products
}

// eliminate takes weight*lift(x)*lift(y) from the matrix, so that the pivot's row
// and column become 0. The weight is nil if they already were.
func (s *factorizer) eliminate(n *ast.Node, matrix map[int]form, pivot int) (lift, weight *ast.Node) {
	entry := func(i, j int) *ast.Node {
		if matrix[i][j] == nil {
			return term.Zero
		}
		return s.tidy(matrix[i][j])
	}
	lift, weight = s.lifts[pivot], entry(pivot, pivot)
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(matrix)), func(id int) bool { return id == pivot })
	for _, i := range ids {
		cross := entry(pivot, i)
		switch {
		case !s.Equal(cross, entry(i, pivot)):
			fail(n, "it is not symmetric")
		case term.Is(cross, 0):
			continue
		case term.Is(weight, 0):
			fail(n, notInner)
		}
		ratio := s.tidy(term.Div(cross, weight))
		lift = term.Add(lift, term.Mul(ratio, s.lifts[i]))
		for _, j := range ids {
			matrix[i].add(j, term.Neg(term.Mul(ratio, entry(pivot, j))))
		}
	}
	delete(matrix, pivot)
	if term.Is(weight, 0) {
		return nil, nil
	}
	return s.tidy(lift), weight
}
