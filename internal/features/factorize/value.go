package factorize

import (
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A product is left(x) * right(y) * core. Both sides are written in x and have no
// constant factor. The core holds constants and variables.
type product struct{ left, right, core *ast.Node }

// A value is a sum of products.
type value []product

// maxProducts limits how far sums are multiplied out.
const maxProducts = 20_000

func constant(core *ast.Node) product { return product{term.One, term.One, core} }
func isConstant(n *ast.Node) bool     { return !n.Uses(ast.UsesX | ast.UsesY) }

func (t product) bare() bool     { return isConstant(t.left) && isConstant(t.right) }
func (t product) oneSided() bool { return isConstant(t.left) != isConstant(t.right) }
func (t product) varies() bool   { return powerseries.Varies(t.core) }

// settled moves a side that turned out constant, as cos(0*x[0]) does, into the core.
func (t product) settled() product {
	for _, side := range []**ast.Node{&t.left, &t.right} {
		if isConstant(*side) && !term.Is(*side, 1) {
			*side, t.core = term.One, term.Mul(t.core, *side)
		}
	}
	return t
}

// onePoint returns n, which does not hold both points, as a product.
func onePoint(n *ast.Node) product {
	c, rest := splitConstant(n)
	if n.Uses(ast.UsesY) {
		return product{term.One, term.At(rest, term.X, term.X), c}
	}
	return product{rest, term.One, c}
}

// splitConstant writes n as a scalar constant times the rest.
func splitConstant(n *ast.Node) (c, rest *ast.Node) {
	if isConstant(n) && !n.IsVector() {
		return term.Folded(n), term.One
	}
	switch n.Op() {
	case ast.OpNeg:
		c, rest = splitConstant(n.Arg(0))
		return term.Neg(c), rest
	case ast.OpMul, ast.OpDiv:
		join := map[ast.Op]func(a, b *ast.Node) *ast.Node{ast.OpMul: term.Mul, ast.OpDiv: term.Div}[n.Op()]
		ca, a := splitConstant(n.Arg(0))
		cb, b := splitConstant(n.Arg(1))
		return join(ca, cb), join(a, b)
	case ast.OpPow:
		if _, whole := term.Whole(n.Arg(1)); whole {
			c, rest = splitConstant(n.Arg(0))
			return term.Pow(c, n.Arg(1)), term.Pow(rest, n.Arg(1))
		}
	}
	return term.One, n
}

func (v value) times(c *ast.Node) value {
	scaled := make(value, len(v))
	for i, t := range v {
		scaled[i] = product{t.left, t.right, term.Mul(c, t.core)}
	}
	return scaled
}

// sum merges the products that have the same sides, and drops those that are 0.
func (s *factorizer) sum(addends value) value {
	var total value
	places := map[[2]ast.Key]int{}
	for _, t := range addends {
		s.spend(1)
		t = s.withColumnsInCore(t).settled()
		key := [2]ast.Key{t.left.Key(), t.right.Key()}
		if i, ok := places[key]; ok {
			total[i].core = term.Add(total[i].core, t.core)
		} else {
			places[key], total = len(total), append(total, t)
		}
	}
	return slices.DeleteFunc(total, func(t product) bool { return term.Is(t.core, 0) })
}

func (s *factorizer) multiply(n *ast.Node, a, b value) value {
	a, b = s.withoutCrossTerms(n, a), s.withoutCrossTerms(n, b)
	if len(a)*len(b) > maxProducts {
		fail(n, fmt.Sprintf("multiplied out, this has more than %d terms", maxProducts))
	}
	var products value
	for _, t := range a {
		for _, u := range b {
			products = append(products, product{joined(t.left, u.left), joined(t.right, u.right), term.Mul(t.core, u.core)})
		}
	}
	if len(products) == 1 {
		return products
	}
	return s.sum(products)
}

// joined multiplies two sides in an order of its own, so that a*b merges with b*a.
func joined(a, b *ast.Node) *ast.Node {
	if a.Equal(b) {
		return term.Pow(a, term.Two)
	}
	if ka, kb := a.Key(), b.Key(); slices.Compare(ka[:], kb[:]) > 0 {
		a, b = b, a
	}
	return term.Mul(a, b)
}

// single returns v as one product.
func (s *factorizer) single(n *ast.Node, v value) product {
	if len(v) == 1 {
		return v[0]
	}
	if !slices.ContainsFunc(v, product.bare) {
		if merged := s.merged(v); len(merged) == 1 {
			return merged[0]
		}
	}
	return constant(s.inner(n, v))
}

// oneSides takes from v the addends that are functions of x alone and of y alone.
func oneSides(v value) (left, right *ast.Node, rest value) {
	left, right = term.Zero, term.Zero
	for _, t := range v {
		switch {
		case !t.oneSided() || t.varies():
			rest = append(rest, t)
		case isConstant(t.right):
			left = term.Add(left, term.Mul(t.core, t.left))
		default:
			right = term.Add(right, term.Mul(t.core, t.right))
		}
	}
	return left, right, rest
}

// cancelled drops the addends in one point if together they are 0.
func (s *factorizer) cancelled(v value) value {
	if left, right, rest := oneSides(v); len(rest) < len(v) && s.Equal(left, term.Zero) && s.Equal(right, term.Zero) {
		return rest
	}
	return v
}

// merged adds up the products whose sides are equal, however they are written.
func (s *factorizer) merged(v value) value {
	const comparePairsUpTo = 24 // more sides than this are matched by their simplest form alone
	var seen []*ast.Node
	byKey := map[ast.Key]*ast.Node{}
	same := func(side *ast.Node) *ast.Node {
		side = s.tidy(side)
		if byKey[side.Key()] == nil {
			byKey[side.Key()] = side
			if i := slices.IndexFunc(seen, func(other *ast.Node) bool { return s.Equal(side, other) }); i >= 0 {
				byKey[side.Key()] = seen[i]
			} else if len(seen) < comparePairsUpTo {
				seen = append(seen, side)
			}
		}
		return byKey[side.Key()]
	}
	renamed := make(value, len(v))
	for i, t := range v {
		cl, left := splitConstant(same(t.left))
		cr, right := splitConstant(same(t.right))
		renamed[i] = product{left, right, term.Mul(term.Mul(cl, cr), t.core)}
	}
	return s.sum(renamed)
}

// symmetric returns v with the same function on both sides of each product.
func (s *factorizer) symmetric(v value, k *ast.Node) value {
	v = s.merged(s.cancelled(v))
	var fixed, crossed value
	for _, t := range v {
		if !s.Equal(t.left, t.right) {
			crossed = append(crossed, t)
		}
	}
	for _, t := range v {
		shares := slices.ContainsFunc(crossed, func(u product) bool { return u.left.Equal(t.left) })
		switch {
		case len(crossed) > 0 && (t.bare() || shares || slices.Contains(crossed, t)):
			if !slices.Contains(crossed, t) {
				crossed = append(crossed, t)
			}
		case s.joinsCoordinates(t):
			fixed = append(fixed, constant(s.inner(k, value{t})))
		default:
			fixed = append(fixed, product{t.left, t.left, t.core})
		}
	}
	if len(crossed) > 0 {
		fixed = slices.Insert(fixed, 0, constant(s.inner(k, crossed)))
	}
	return s.sum(fixed)
}
