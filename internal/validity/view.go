package validity

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// This file reads a tree as a sum or a product. Unlike the algebra's normal
// form, it leaves whole the distances and kernels that the rules look for.

const both = ast.UsesX | ast.UsesY

var (
	half     = term.Ratio(1, 2)
	minusOne = term.Int(-1)
)

// points returns which of the two points n depends on.
func (p *prover) points(n *ast.Node) (uses ast.Uses) {
	if p.variable != nil && n.Uses(ast.UsesParam) && term.Contains(n, p.variable.node) {
		return both
	}
	for _, point := range []ast.Uses{ast.UsesX, ast.UsesY} {
		if n.Uses(point) {
			uses |= point
		}
	}
	return uses
}

func (p *prover) constant(n *ast.Node) bool { return p.points(n) == 0 }
func (p *prover) paired(n *ast.Node) bool   { return p.points(n) == both }

// diagonal returns n(x, x).
func (p *prover) diagonal(n *ast.Node) *ast.Node {
	return term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		switch {
		case p.variable != nil && n.Equal(p.variable.node):
			return p.variable.diagonal
		case n.Op() == ast.OpY:
			return term.X
		case n.Op() == ast.OpNormalize:
			return ast.New(ast.OpDiv0, recur(n.Arg(0)), recur(n.Arg(0)))
		}
		return n.Map(recur)
	})
}

// plain drops what hides structure and does nothing: a factor 1, a div0 that never
// meets 0, the abs of what is never negative, and a function of its own inverse.
func (p *prover) plain(n *ast.Node) *ast.Node {
	return term.Rewrite(n, func(n *ast.Node) *ast.Node {
		switch op := n.Op(); {
		case n.Uses(ast.UsesCounter):
		case op == ast.OpDiv && term.Is(n.Arg(1), 1):
			return n.Arg(0)
		case op == ast.OpMul && term.Is(n.Arg(0), 1):
			return n.Arg(1)
		case op == ast.OpMul && term.Is(n.Arg(0), -1):
			return term.Neg(n.Arg(1))
		case op == ast.OpDim:
			return term.At(n, term.X, term.X)
		case op == ast.OpDiv0 && p.sign(n.Arg(1)).Nonzero():
			return ast.New(ast.OpDiv, n.Args()...)
		case op == ast.OpAbs && p.sign(n.Arg(0)).Nonnegative():
			return n.Arg(0)
		case op == ast.OpCos && n.Arg(0).Op() == ast.OpAcos, op == ast.OpSin && n.Arg(0).Op() == ast.OpAsin,
			op == ast.OpExp && n.Arg(0).Op() == ast.OpLog, op == ast.OpLog && n.Arg(0).Op() == ast.OpExp:
			return n.Arg(0).Arg(0)
		case op == ast.OpSin && n.Arg(0).Op() == ast.OpAcos, op == ast.OpCos && n.Arg(0).Op() == ast.OpAsin:
			return ast.New(ast.OpSqrt, term.Sub(term.One, square(n.Arg(0).Arg(0))))
		}
		return n
	})
}

func square(n *ast.Node) *ast.Node { return term.Pow(n, term.Two) }

// negated returns -n, with the sign taken into the first factor if that has one.
func negated(n *ast.Node) *ast.Node {
	if op := n.Op(); op == ast.OpMul || op == ast.OpDiv {
		if first := negated(n.Arg(0)); first.Size() <= n.Arg(0).Size() {
			return ast.New(op, first, n.Arg(1))
		}
	}
	return term.Neg(n)
}

// opposite returns -n, with the sign taken into each term.
func opposite(n *ast.Node) *ast.Node { return sumOf(mapped(summands(n), negated)) }

// summands returns the terms of a sum, with their signs.
func summands(n *ast.Node) (terms []*ast.Node) {
	for t, sign := range term.Addends(n) {
		if sign < 0 {
			t = negated(t)
		}
		terms = append(terms, t)
	}
	return terms
}

// spread is summands, with constant factors multiplied into brackets that hold both points.
func (p *prover) spread(n *ast.Node) (terms []*ast.Node) {
	for _, t := range summands(n) {
		switch op := t.Op(); {
		case !p.paired(t):
			terms = append(terms, t)
		case op == ast.OpMul && p.constant(t.Arg(0)):
			terms = append(terms, mapped(p.spread(t.Arg(1)), func(n *ast.Node) *ast.Node { return term.Mul(t.Arg(0), n) })...)
		case (op == ast.OpMul || op == ast.OpDiv) && p.constant(t.Arg(1)):
			terms = append(terms, mapped(p.spread(t.Arg(0)), func(n *ast.Node) *ast.Node { return ast.New(op, n, t.Arg(1)) })...)
		case op == ast.OpNeg:
			terms = append(terms, mapped(p.spread(t.Arg(0)), negated)...)
		default:
			terms = append(terms, t)
		}
	}
	return terms
}

func sumOf(terms []*ast.Node) *ast.Node {
	total := term.Zero
	for _, t := range terms {
		if flipped := negated(t); flipped.Size() < t.Size() || t.Op() == ast.OpNumber && t.Rat().Sign() < 0 {
			total = term.Sub(total, flipped)
		} else {
			total = term.Add(total, t)
		}
	}
	return total
}

func mapped[A, B any](items []A, f func(A) B) []B {
	results := make([]B, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// split returns the items that pass the test, and the others.
func split[T any](items []T, test func(T) bool) (passed, failed []T) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		} else {
			failed = append(failed, item)
		}
	}
	return passed, failed
}

// A factor is base^power, where the power is constant. The base of an
// exponential is exp(t) for a single term t, and its power is 1.
type factor struct{ base, power *ast.Node }

func (f factor) node() *ast.Node {
	if f.power.Equal(half) {
		return ast.New(ast.OpSqrt, f.base)
	}
	return term.Pow(f.base, f.power)
}

func productOf(factors []factor) *ast.Node {
	top, bottom := term.One, term.One
	for _, f := range factors {
		if f.power.Op() == ast.OpNumber && f.power.Rat().Sign() < 0 {
			bottom = term.Mul(bottom, factor{f.base, term.Neg(f.power)}.node())
		} else {
			top = term.Mul(top, f.node())
		}
	}
	return term.Div(top, bottom)
}

// factors reads n as a product, with numeric powers of one base merged.
func (p *prover) factors(n *ast.Node) (merged []factor) {
	for _, f := range p.unmerged(n) {
		i := slices.IndexFunc(merged, func(g factor) bool { return g.base.Equal(f.base) && g.power.Op() == ast.OpNumber })
		if i >= 0 && f.power.Op() == ast.OpNumber && f.base.Op() != ast.OpExp {
			merged[i].power = term.Add(merged[i].power, f.power)
		} else {
			merged = append(merged, f)
		}
	}
	return slices.DeleteFunc(merged, func(f factor) bool { return term.Is(f.power, 0) || term.Is(f.base, 1) })
}

func (p *prover) unmerged(n *ast.Node) []factor {
	if p.constant(n) {
		return []factor{{n, term.One}}
	}
	switch n.Op() {
	case ast.OpMul:
		return append(p.unmerged(n.Arg(0)), p.unmerged(n.Arg(1))...)
	case ast.OpDiv:
		return append(p.unmerged(n.Arg(0)), p.raised(n.Arg(1), minusOne)...)
	case ast.OpDiv0:
		return append(p.unmerged(n.Arg(0)), mapped(p.factors(n.Arg(1)), p.inverted)...)
	case ast.OpNeg:
		return append([]factor{{minusOne, term.One}}, p.unmerged(n.Arg(0))...)
	case ast.OpSqrt:
		return p.raised(n.Arg(0), half)
	case ast.OpNorm:
		return []factor{{ast.New(ast.OpSqNorm, n.Args()...), half}}
	case ast.OpDist:
		return []factor{{ast.New(ast.OpSqDist, n.Args()...), half}}
	case ast.OpAbs:
		return mapped(p.unmerged(n.Arg(0)), p.magnitude)
	case ast.OpExp:
		return mapped(p.spread(n.Arg(0)), exponential)
	case ast.OpPow:
		if p.constant(n.Arg(1)) {
			return p.raised(n.Arg(0), n.Arg(1))
		}
		if p.sign(n.Arg(0)).Positive() {
			return p.unmerged(ast.New(ast.OpExp, term.Mul(ast.New(ast.OpLog, n.Arg(0)), n.Arg(1))))
		}
	}
	return []factor{{n, term.One}}
}

func exponential(t *ast.Node) factor { return factor{ast.New(ast.OpExp, t), term.One} }

// raised returns the factors of base^power.
func (p *prover) raised(base, power *ast.Node) []factor {
	parts := p.factors(base)
	if !whole(power) {
		if !fractional(power) && base.Op() != ast.OpExp && !p.sign(base).Nonnegative() {
			return []factor{{base, power}}
		}
		if len(parts) != 1 || !term.Is(parts[0].power, 1) {
			parts = mapped(parts, p.magnitude)
		}
	}
	return mapped(parts, func(f factor) factor {
		if f.base.Op() == ast.OpExp {
			return exponential(term.Mul(term.Mul(power, f.power), f.base.Arg(0)))
		}
		return factor{f.base, term.Mul(f.power, power)}
	})
}

// magnitude returns |f|.
func (p *prover) magnitude(f factor) factor {
	if !fractional(f.power) && !p.sign(f.base).Nonnegative() {
		f.base = term.Folded(ast.New(ast.OpAbs, f.base))
	}
	return f
}

// inverted returns div0(1, f).
func (p *prover) inverted(f factor) factor {
	if f.base.Op() != ast.OpExp && p.sign(f.base).Nonzero() {
		return factor{f.base, term.Neg(f.power)}
	}
	return factor{ast.New(ast.OpDiv0, term.One, f.node()), term.One}
}

// whole reports whether n is plainly a whole number.
func whole(n *ast.Node) bool {
	switch n.Op() {
	case ast.OpAdd, ast.OpSub, ast.OpMul, ast.OpNeg:
		return !slices.ContainsFunc(n.Args(), func(arg *ast.Node) bool { return !whole(arg) })
	}
	return n.Op() == ast.OpDim || n.Op() == ast.OpNumber && n.Rat().IsInt()
}

func fractional(n *ast.Node) bool { return n.Op() == ast.OpNumber && !n.Rat().IsInt() }

func even(n *ast.Node) bool {
	return n.Op() == ast.OpNumber && n.Rat().IsInt() && n.Rat().Num().Bit(0) == 0
}

// scaled reads n as a constant times the factors that depend on the points.
func (p *prover) scaled(n *ast.Node) (scale *ast.Node, rest []factor) {
	constants, rest := split(p.factors(n), func(f factor) bool { return p.constant(f.base) })
	return productOf(constants), rest
}

// squared returns r^2, with the root of a length undone.
func (p *prover) squared(r *ast.Node) *ast.Node { return productOf(p.factors(square(r))) }
