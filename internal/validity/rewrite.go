package validity

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// The rules here show a claim of another expression with the same value.

// rewritten tries each rewrite on n. They are costly, so one does not follow another.
func (p *prover) rewritten(n *ast.Node, judge rule, rewrites ...func(*ast.Node) *ast.Node) *Step {
	if !p.thorough || p.rewriting || !p.paired(n) || p.variable != nil {
		return nil
	}
	p.rewriting = true
	defer func() { p.rewriting = false }()
	for _, rewrite := range rewrites {
		if other := rewrite(n); !other.Equal(n) {
			if step := judge(p.plain(other)); step != nil {
				return step
			}
		}
	}
	return nil
}

func (p *prover) definiteRewritten(n *ast.Node) *Step {
	return p.rewritten(n, p.definite, p.withCosines, p.withAnglesApart, p.withIndicators, p.withQuotient, p.cancelled, p.tidy)
}

func (p *prover) distanceRewritten(n *ast.Node) *Step { return p.rewritten(n, p.distance, p.tidy) }

// withCosines writes sin(a)^2 by cos(a), and tanh(a)^2 by cosh(a).
func (p *prover) withCosines(n *ast.Node) *ast.Node {
	return term.Rewrite(n, func(n *ast.Node) *ast.Node {
		switch {
		case n.Op() != ast.OpPow || !term.Is(n.Arg(1), 2) || !p.paired(n):
		case n.Arg(0).Op() == ast.OpSin:
			return term.Sub(term.One, square(ast.New(ast.OpCos, n.Arg(0).Arg(0))))
		case n.Arg(0).Op() == ast.OpTanh:
			return term.Sub(term.One, term.Div(term.One, square(ast.New(ast.OpCosh, n.Arg(0).Arg(0)))))
		}
		return n
	})
}

// withAnglesApart applies the addition formulas to cos and cosh of f(x) + g(y).
func (p *prover) withAnglesApart(n *ast.Node) *ast.Node {
	return term.Rewrite(n, func(n *ast.Node) *ast.Node {
		if n.Op() != ast.OpCos && n.Op() != ast.OpCosh || !p.paired(n) {
			return n
		}
		left, right := split(p.spread(n.Arg(0)), func(t *ast.Node) bool { return p.points(t) == ast.UsesX })
		if left == nil || p.paired(sumOf(right)) {
			return n
		}
		each := func(op ast.Op) *ast.Node { return term.Mul(ast.New(op, sumOf(left)), ast.New(op, sumOf(right))) }
		if n.Op() == ast.OpCos {
			return term.Sub(each(ast.OpCos), each(ast.OpSin))
		}
		return term.Add(each(ast.OpCosh), each(ast.OpSinh))
	})
}

// withQuotient writes a as b*(a/b) if n holds that quotient, as an arc-cosine
// kernel holds both dot(x, y) and cosine(x, y).
func (p *prover) withQuotient(n *ast.Node) *ast.Node {
	for q := range term.All(n) {
		if q.Op() != ast.OpDiv && q.Op() != ast.OpDiv0 || !p.paired(q.Arg(0)) || p.constant(q.Arg(1)) || p.doubtful(q) != nil {
			continue
		}
		a, product := q.Arg(0), term.Mul(q.Arg(1), q)
		table := map[ast.Key]*ast.Node{a.Key(): product, q.Key(): q}
		other := term.Substitute(n, func(n *ast.Node) *ast.Node { return table[n.Key()] })
		if !other.Equal(n) && a.IsVector() == q.IsVector() && (p.equal(a, product) || p.vanishesWith(a, q.Arg(1))) {
			return other
		}
	}
	return n
}

// vanishesWith reports whether k is a kernel, and b*b is k(x, x)*k(y, y), so that k is 0 where b is.
func (p *prover) vanishesWith(k, b *ast.Node) bool {
	return p.definite(k) != nil && p.equal(square(b), term.Mul(p.diagonal(k), term.Swapped(p.diagonal(k))))
}

// commonFactor takes out of a sum what all its terms share.
func (p *prover) commonFactor(n *ast.Node) *Step {
	terms := mapped(p.spread(n), multiplicands)
	if len(terms) < 2 {
		return nil
	}
	var common []factor
	for _, f := range slices.Clone(terms[0]) {
		same := func(g factor) bool { return g.base.Equal(f.base) && g.power.Equal(f.power) }
		if p.constant(f.base) || slices.ContainsFunc(terms, func(t []factor) bool { return !slices.ContainsFunc(t, same) }) {
			continue
		}
		common = append(common, f)
		for i, t := range terms {
			at := slices.IndexFunc(t, same)
			terms[i] = slices.Delete(t, at, at+1)
		}
	}
	if common == nil {
		return nil
	}
	return p.definite(term.Mul(productOf(common), sumOf(mapped(terms, productOf))))
}

// multiplicands reads n as a product, and leaves each factor as it was typed.
func multiplicands(n *ast.Node) (factors []factor) {
	opens := func(n *ast.Node) bool { return n.Uses(both) && (n.Op() != ast.OpDiv || !n.Arg(1).Uses(both)) }
	for base, power := range term.Factors(n, opens) {
		factors = append(factors, factor{base, term.Int(power)})
	}
	return factors
}

// onePower reads (1 - t)^p*(1 + t)^p as (1 - t^2)^p, for a variable t.
func (p *prover) onePower(factors []factor) *Step {
	base, power := term.One, factors[0].power
	for _, f := range factors {
		if p.variable == nil || !f.power.Equal(power) || !whole(power) && !p.sign(f.base).Nonnegative() {
			return nil
		}
		base = term.Mul(base, f.base)
	}
	terms := p.multipliedOut(base)
	if len(terms) < 3 {
		return nil
	}
	return p.factor(factor{sumOf(terms), power})
}

// oneProduct reads prod(u)*exp(c*sum(v)) as prod(u*exp(c*v)).
func (p *prover) oneProduct(factors []factor) *Step {
	var each []factor
	for _, f := range factors {
		v := p.byElement(f)
		if v == nil || !v.IsVector() || len(each) > 0 && !p.equal(ast.New(ast.OpDim, v), ast.New(ast.OpDim, each[0].base)) {
			return nil
		}
		each = append(each, factor{v, term.One})
	}
	return byEach(overCoordinates, p.definite, productOf(each))
}

// byElement returns a v with f = prod(v), or nil.
func (p *prover) byElement(f factor) *ast.Node {
	if f.base.Op() == ast.OpProd && !f.power.IsVector() && (whole(f.power) || p.sign(f.base.Arg(0)).Nonnegative()) {
		return factor{f.base.Arg(0), f.power}.node()
	}
	if f.base.Op() != ast.OpExp || f.base.IsVector() {
		return nil
	}
	scale, rest := p.scaled(f.base.Arg(0))
	if len(rest) != 1 || !term.Is(rest[0].power, 1) {
		return nil
	}
	sum := rest[0].base
	for term.Definition(sum) != nil {
		sum = term.Definition(sum)
	}
	if sum.Op() != ast.OpSum {
		return nil
	}
	return ast.New(ast.OpExp, term.Mul(scale, sum.Arg(0)))
}
