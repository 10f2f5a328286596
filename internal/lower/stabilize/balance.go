package stabilize

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A balanced kernel is pair(x, y)*exp(size(x) + size(y)), where pair is of moderate
// size however large the kernel is. Normalising cancels the rest. Size is a formula in x.
// A vector is balanced by element.
type balanced struct{ pair, size *ast.Node }

func (b balanced) plain() bool { return term.Is(b.size, 0) }

// atBoth returns f(x)*f(y), for a formula f in x.
func atBoth(f *ast.Node) *ast.Node { return ast.New(ast.OpMul, f, atY(f)) }

func balance(p *ast.Program, k *ast.Node) balanced {
	b := balanced{k, term.Zero}
	if !k.Uses(points) {
		return b
	}
	switch op := k.Op(); op {
	case ast.OpExp:
		b = balanceExp(p, k.Arg(0))
	case ast.OpCosh, ast.OpSinh:
		parts := hyperbolic(k)
		b = balance(p, term.Mul(parts.factor, term.Add(parts.rising, parts.falling)))
	case ast.OpExpm1:
		b = balance(p, function.Definition(k))
	case ast.OpPow:
		b = balancePower(p, k)
	case ast.OpMul:
		u, v := balance(p, k.Arg(0)), balance(p, k.Arg(1))
		b = balanced{term.Mul(u.pair, v.pair), term.Add(u.size, v.size)}
	case ast.OpDiv:
		u := balance(p, k.Arg(0))
		b = balanced{ast.New(op, u.pair, k.Arg(1)), u.size}
	case ast.OpAdd, ast.OpSub:
		b = balanceSum(p, k)
	case ast.OpSum, ast.OpProd:
		b = balanceReduction(p, k)
	case ast.OpSeries:
		if written := exponentialTerms(p, k); written != nil {
			b = balance(p, written)
		}
	}
	if b.plain() {
		b.pair = k
	}
	return b
}

// balanceSum weighs each term by its share of the largest.
func balanceSum(p *ast.Program, k *ast.Node) balanced {
	var terms []balanced
	var sizes []*ast.Node
	seen := map[ast.Key]bool{}
	for addend, sign := range term.Addends(withoutCancelling(p, k)) {
		b := balance(p, addend)
		terms = append(terms, balanced{term.Mul(term.Int(sign), b.pair), b.size})
		if !seen[b.size.Key()] {
			seen[b.size.Key()], sizes = true, append(sizes, b.size)
		}
	}
	sum := balanced{term.Zero, term.Join(ast.OpMax, sizes)}
	for _, b := range terms {
		if len(sizes) > 1 {
			b.pair = term.Mul(b.pair, atBoth(exp(term.Sub(b.size, sum.size))))
		}
		sum.pair = term.Add(sum.pair, b.pair)
	}
	return sum
}

// balanceReduction does the same for the elements of a vector. In a product their sizes add up.
func balanceReduction(p *ast.Program, k *ast.Node) balanced {
	b := balance(p, k.Arg(0))
	switch {
	case !b.pair.IsVector() || !b.size.IsVector():
		return balanced{k, term.Zero}
	case k.Op() == ast.OpProd:
		return balanced{ast.New(ast.OpProd, b.pair), ast.New(ast.OpSum, b.size)}
	}
	size := nearLargest(b.size, 512, 1<<14, 1<<19) // a point's own values are in float64
	return balanced{ast.New(ast.OpSum, term.Mul(b.pair, atBoth(exp(term.Sub(b.size, size))))), size}
}

// balanceExp completes the square of each inner product in g, which leaves a distance that does not cancel.
func balanceExp(p *ast.Program, g *ast.Node) balanced {
	power, size := term.Zero, term.Zero
	for _, s := range summands(g) {
		half, self := term.Div(s.scale, term.Two), atX(s.part)
		weighted := weightedDistance(s.part)
		switch u, v, inner := innerProduct(s.part); {
		case inner && mirrored(u, v):
			if algebra.SignOf(p, s.scale).Negative() {
				half, v = term.Neg(half), term.Neg(v)
			}
			apart := ast.New(ast.OpSqDist, u, v)
			if s.part.IsVector() {
				apart = term.Pow(term.Sub(u, v), term.Two)
			}
			power = term.Sub(power, term.Mul(half, apart.At(s.part.Pos())))
		case weighted != nil:
			power = term.Sub(power, term.Mul(half, weighted))
		case term.Is(algebra.Tidy(p, self), 0):
			power, half = term.Add(power, term.Mul(s.scale, s.part)), term.Zero
		case s.part.Uses(points):
			power = term.Add(power, term.Mul(s.scale, term.Sub(s.part, term.Div(term.Add(self, atY(s.part)), term.Two))))
		}
		size = term.Add(size, term.Mul(half, self))
	}
	return balanced{exp(power), size}
}

// weightedDistance returns w*(f(x) - f(y))^2 for the product w*f(x)*f(y), however its factors
// are grouped, and likewise for a sum over one. For anything else it returns nil.
func weightedDistance(n *ast.Node) *ast.Node {
	if n.Op() == ast.OpDot {
		n = ast.New(ast.OpSum, ast.New(ast.OpMul, n.Args()...))
	}
	if n.Op() == ast.OpSum {
		if each := weightedDistance(n.Arg(0)); each != nil {
			return ast.New(ast.OpSum, each)
		}
		return nil
	}
	w, u, v := term.One, term.One, term.One
	for factors := []*ast.Node{n}; len(factors) > 0; factors = factors[1:] {
		switch f := factors[0]; {
		case !f.Uses(points):
			w = term.Mul(w, f)
		case f.Op() == ast.OpMul:
			factors = append(factors, f.Args()...)
		case f.Op() == ast.OpNeg:
			w, factors = term.Neg(w), append(factors, f.Arg(0))
		case f.Op() == ast.OpDiv && !f.Arg(1).Uses(points):
			w, factors = term.Div(w, f.Arg(1)), append(factors, f.Arg(0))
		case f.Uses(ast.UsesX):
			u = term.Mul(u, f)
		default:
			v = term.Mul(v, f)
		}
	}
	if !mirrored(u, v) {
		return nil
	}
	return term.Mul(w, term.Pow(term.Sub(u, v), term.Two).At(n.Pos()))
}

// balancePower divides the base by the root of its diagonal, unless the power is too low to leave the range on ordinary points.
func balancePower(p *ast.Program, k *ast.Node) balanced {
	base, power := k.Arg(0), k.Arg(1)
	if !base.Uses(points) && algebra.SignOf(p, base).Positive() {
		return balanceExp(p, term.Mul(ast.New(ast.OpLog, base), power))
	}
	if power.Uses(points) {
		return balanced{k, term.Zero}
	}
	b := balance(p, base)
	if whole, ok := term.Whole(power); b.plain() && !k.IsVector() && (ok && whole > 3 || !ok && algebra.SignOf(p, power).Positive()) {
		self := abs(atX(base))
		if !algebra.SignOf(p, self).Positive() {
			self = ast.New(ast.OpIfLess, term.Zero, self, self, term.One)
		}
		b = balanced{ast.New(ast.OpMul, base, atBoth(ast.New(ast.OpDiv, ast.New(ast.OpSqrt, self), self))), term.Div(ast.New(ast.OpLog, self), term.Two)}
		if cosine, ok := byChord(p, k); ok {
			b.pair = cosine
		}
	}
	return balanced{ast.New(ast.OpPow, b.pair, power).At(k.Pos()), term.Mul(power, b.size)}
}
