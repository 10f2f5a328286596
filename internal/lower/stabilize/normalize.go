package stabilize

import (
	"math/big"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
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
			outside = term.Mul(outside, term.Pow(normalizedBase(p, f, pos), f.Arg(1)))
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

// normalizedBase returns normalize of the base of a power.
func normalizedBase(p *ast.Program, power *ast.Node, pos ast.Pos) *ast.Node {
	if cosine, ok := byChord(p, power); ok {
		return cosine
	}
	return cancelNormalize(p, power.Arg(0), pos)
}

// byChord normalises the base of a high power, if that is a sum of inner products and constants.
// It gives 1 less half the squared distance between unit vectors, as the power would magnify the rounding of a cosine near 1.
func byChord(p *ast.Program, power *ast.Node) (*ast.Node, bool) {
	base := power.Arg(0)
	self := atX(base)
	if r, ok := term.Rational(power.Arg(1)); !ok || r.Cmp(big.NewRat(32, 1)) <= 0 || !algebra.SignOf(p, self).Positive() {
		return nil, false
	}
	shrinkX := ast.New(ast.OpDiv, ast.New(ast.OpSqrt, self), self)
	shrinkY, chord := atY(shrinkX), term.Zero
	for _, s := range summands(base) {
		u, v, inner := innerProduct(s.part)
		if !s.part.Uses(points) {
			u, v = term.One, term.One
		} else if !inner || !mirrored(u, v) {
			return nil, false
		}
		if !algebra.SignOf(p, s.scale).Nonnegative() {
			return nil, false
		}
		if u.Uses(ast.UsesY) {
			u, v = v, u
		}
		chord = term.Add(chord, term.Mul(s.scale, ast.New(ast.OpSqDist, term.Mul(u, shrinkX), term.Mul(v, shrinkY)).At(s.part.Pos())))
	}
	return term.Sub(term.One, ast.New(ast.OpMin, term.Div(chord, term.Two), term.Two)), true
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
