package stabilize

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/internal/validity"
)

func atX(n *ast.Node) *ast.Node { return term.At(n, term.X, term.X) }
func atY(n *ast.Node) *ast.Node { return term.At(n, term.Y, term.Y) }

// cancelNormalize moves normalize inside exponentials and powers, which would
// overflow although their ratio does not.
func cancelNormalize(p *ast.Program, k *ast.Node, pos ast.Pos) *ast.Node {
	normalize := func(k *ast.Node) *ast.Node { return ast.New(ast.OpNormalize, k).At(pos) }
	outside, inside := term.One, term.One
	for f := range term.Factors(k, isProduct) {
		if f.Op() == ast.OpPow && !f.Arg(0).Uses(points) && algebra.SignOf(p, f.Arg(0)).Positive() {
			f = ast.New(ast.OpExp, term.Mul(ast.New(ast.OpLog, f.Arg(0)), f.Arg(1)))
		}
		switch {
		case !f.Uses(points) && algebra.SignOf(p, f).Positive():
		case f.Op() == ast.OpPow && splitsOff(p, f.Arg(0), f.Arg(1), f == k):
			outside = term.Mul(outside, term.Pow(cancelNormalize(p, f.Arg(0), pos), f.Arg(1)))
		case f.Op() == ast.OpExp:
			plain, rest := distances(p, f.Arg(0))
			if !term.Is(rest, 0) {
				outside = term.Mul(outside, normalize(ast.New(ast.OpExp, rest)))
			}
			outside = term.Mul(outside, ast.New(ast.OpExp, plain))
		default:
			inside = term.Mul(inside, f)
		}
	}
	if term.Is(inside, 1) {
		return outside.At(pos)
	}
	return term.Mul(normalize(inside), outside).At(pos)
}

// splitsOff reports whether normalize(base^power) is normalize(base)^power, and
// may leave the other factors, if any, without making them undefined.
func splitsOff(p *ast.Program, base, power *ast.Node, alone bool) bool {
	self := atX(base)
	return !power.Uses(points) && base.Uses(points) &&
		(algebra.SignOf(p, self).Positive() || alone && algebra.SignOf(p, self).Nonnegative() && algebra.SignOf(p, power).Positive())
}

// distances splits the exponent g. For the first part it returns
// g(x,y) - g(x,x)/2 - g(y,y)/2 in a form that is exactly 0 at equal points.
func distances(p *ast.Program, g *ast.Node) (plain, rest *ast.Node) {
	var done, left []summand
	for _, s := range summands(g) {
		switch u, v, inner := innerProduct(s.part); {
		case !s.part.Uses(points):
		case inner && mirrored(u, v):
			done = append(done, summand{term.Div(term.Neg(s.scale), term.Two), ast.New(ast.OpSqDist, u, v).At(s.part.Pos())})
		case term.Is(algebra.Tidy(p, atX(s.part)), 0):
			done = append(done, s)
		default:
			left = append(left, s)
		}
	}
	return total(done), total(left)
}

// innerProduct returns u and v if n is their inner product.
func innerProduct(n *ast.Node) (u, v *ast.Node, ok bool) {
	if n.Op() == ast.OpSum {
		n = n.Arg(0)
	}
	if n.Op() != ast.OpDot && n.Op() != ast.OpMul || n.Arg(0).IsVector() != n.Arg(1).IsVector() {
		return nil, nil, false
	}
	return n.Arg(0), n.Arg(1), true
}

// mirrored reports whether u and v are one function, each of one of the points.
func mirrored(u, v *ast.Node) bool {
	return u.Uses(ast.UsesX) != u.Uses(ast.UsesY) && u.Uses(ast.UsesX) != v.Uses(ast.UsesX) &&
		v.Uses(ast.UsesX) != v.Uses(ast.UsesY) && atX(u).Equal(atX(v))
}

// A Unit is a normalised kernel, ready to compute.
type Unit struct {
	Value        *ast.Node
	SelfX, SelfY *ast.Node // of one point each, and equal when the points are
	Bounded      bool      // Value is proved to lie in [-1, 1]
}

// AsUnit recognises normalize, a cosine, and either of them typed out.
func AsUnit(p *ast.Program, n *ast.Node) (Unit, bool) {
	if n.Op() == ast.OpNormalize {
		k := n.Arg(0)
		if k.Op() != ast.OpExp {
			return ratio(ast.OpDiv0, k, Rewrite(p, atX(k)), Rewrite(p, atY(k)), validity.Proved(p, k)), true
		}
		g := k.Arg(0)
		power := term.Sub(g, term.Div(term.Add(atX(g), atY(g)), term.Two))
		if tidied := algebra.Tidy(p, power); len(summands(tidied)) <= len(summands(g)) {
			power = tidied
		}
		return Unit{ast.New(ast.OpExp, Rewrite(p, power)), atX(g), atY(g), validity.Proved(p, k)}, true
	}
	if n.Op() != ast.OpDiv && n.Op() != ast.OpDiv0 || n.IsVector() || !n.Uses(points) {
		return Unit{}, false
	}
	k := n.Arg(0)
	a, b, ok := radicands(n.Arg(1))
	if !ok {
		return Unit{}, false
	}
	if u, v, inner := innerProduct(k); inner && (isSquare(a, u) && isSquare(b, v) || isSquare(a, v) && isSquare(b, u)) {
		return ratio(n.Op(), k, a, b, true), true // by Cauchy and Schwarz
	}
	if a.Uses(ast.UsesY) {
		a, b = b, a
	}
	if !k.Uses(ast.UsesX) || !k.Uses(ast.UsesY) || !algebra.Equal(p, a, atX(k)) || !algebra.Equal(p, b, atY(k)) {
		return Unit{}, false
	}
	return ratio(n.Op(), k, a, b, validity.Proved(p, k)), true
}

// ratio divides once a point, not once a pair. It writes 1/sqrt(a) as sqrt(a)/a
// so that a length that overflowed gives NaN, and not a silent 0.
func ratio(divide ast.Op, k, a, b *ast.Node, bounded bool) Unit {
	inverseRoot := func(a *ast.Node) *ast.Node { return ast.New(divide, ast.New(ast.OpSqrt, a), a) }
	return Unit{ast.New(ast.OpMul, k, ast.New(ast.OpMul, inverseRoot(a), inverseRoot(b))), a, b, bounded}
}

// radicands returns a and b if n is sqrt(a)*sqrt(b), or sqrt(a*b) with neither below 0.
func radicands(n *ast.Node) (a, b *ast.Node, ok bool) {
	radicand := func(n *ast.Node) *ast.Node {
		switch n.Op() {
		case ast.OpSqrt:
			return n.Arg(0)
		case ast.OpNorm:
			return ast.New(ast.OpSqNorm, n.Arg(0)).At(n.Pos())
		}
		return nil
	}
	switch {
	case n.Op() == ast.OpMul:
		a, b = radicand(n.Arg(0)), radicand(n.Arg(1))
	case n.Op() == ast.OpSqrt && n.Arg(0).Op() == ast.OpMul:
		if both := n.Arg(0).Args(); squared(both[0]) != nil && squared(both[1]) != nil {
			a, b = both[0], both[1]
		}
	}
	return a, b, a != nil && b != nil
}

// squared returns u if n is its squared length, and otherwise nil.
func squared(n *ast.Node) *ast.Node {
	if u, v, ok := innerProduct(n); ok && u.Equal(v) {
		return u
	}
	if n.Op() == ast.OpSqNorm {
		return n.Arg(0)
	}
	return nil
}

func isSquare(n, u *ast.Node) bool {
	root := squared(n)
	return root != nil && root.Equal(u)
}
