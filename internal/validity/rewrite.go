package validity

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// The rules here show a claim of another expression with the same value.

// rewritten tries each rewrite on n. They are costly, so one does not follow another.
func (d *deriver) rewritten(n *ast.Node, judge rule, rewrites ...func(*ast.Node) *ast.Node) *Step {
	if !d.thorough || d.rewriting || !d.paired(n) || d.variable != nil {
		return nil
	}
	d.rewriting = true
	defer func() { d.rewriting = false }()
	for _, rewrite := range rewrites {
		if other := rewrite(n); !other.Equal(n) {
			if step := judge(d.plain(other)); step != nil {
				return step
			}
		}
	}
	return nil
}

func (d *deriver) definiteRewritten(n *ast.Node) *Step {
	return d.rewritten(n, d.definite, d.withCosines, d.withAnglesApart, d.withHinges, d.withQuotient, d.cancelled, d.tidy)
}

func (d *deriver) distanceRewritten(n *ast.Node) *Step { return d.rewritten(n, d.distance, d.tidy) }

// withCosines writes sin(a)^2 by cos(a), and tanh(a)^2 by cosh(a).
func (d *deriver) withCosines(n *ast.Node) *ast.Node {
	return term.Rewrite(n, func(n *ast.Node) *ast.Node {
		switch {
		case n.Op() != ast.OpPow || !term.Is(n.Arg(1), 2) || !d.paired(n):
		case n.Arg(0).Op() == ast.OpSin:
			return term.Sub(term.One, square(ast.New(ast.OpCos, n.Arg(0).Arg(0))))
		case n.Arg(0).Op() == ast.OpTanh:
			return term.Sub(term.One, term.Div(term.One, square(ast.New(ast.OpCosh, n.Arg(0).Arg(0)))))
		}
		return n
	})
}

// withAnglesApart applies the addition formulas to cos and cosh of f(x) + g(y).
func (d *deriver) withAnglesApart(n *ast.Node) *ast.Node {
	return term.Rewrite(n, func(n *ast.Node) *ast.Node {
		if n.Op() != ast.OpCos && n.Op() != ast.OpCosh || !d.paired(n) {
			return n
		}
		left, right := split(d.spread(n.Arg(0)), func(t *ast.Node) bool { return d.points(t) == ast.UsesX })
		if left == nil || d.paired(sumOf(right)) {
			return n
		}
		each := func(op ast.Op) *ast.Node { return term.Mul(ast.New(op, sumOf(left)), ast.New(op, sumOf(right))) }
		if n.Op() == ast.OpCos {
			return term.Sub(each(ast.OpCos), each(ast.OpSin))
		}
		return term.Add(each(ast.OpCosh), each(ast.OpSinh))
	})
}

// withHinges writes min(r, c) as c - max(0, c - r).
func (d *deriver) withHinges(n *ast.Node) *ast.Node {
	return term.Rewrite(n, func(n *ast.Node) *ast.Node {
		if c, _ := split(n.Args(), d.constant); n.Op() == ast.OpMin && len(c) == 1 && d.paired(n) {
			r := n.Arg(1 - slices.Index(n.Args(), c[0]))
			return term.Sub(c[0], ast.New(ast.OpMax, term.Zero, term.Sub(c[0], r)))
		}
		return n
	})
}

// withQuotient writes a as b*(a/b) if n holds that quotient, as an arc-cosine
// kernel holds both dot(x, y) and cosine(x, y).
func (d *deriver) withQuotient(n *ast.Node) *ast.Node {
	for q := range term.All(n) {
		if q.Op() != ast.OpDiv && q.Op() != ast.OpDiv0 || !d.paired(q.Arg(0)) || d.constant(q.Arg(1)) {
			continue
		}
		a, product := q.Arg(0), term.Mul(q.Arg(1), q)
		other := term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
			switch {
			case n.Equal(q):
				return q
			case n.Equal(a):
				return product
			}
			return n.Map(recur)
		})
		if !other.Equal(n) && a.IsVector() == q.IsVector() && (d.equal(a, product) || d.vanishesWith(a, q.Arg(1))) {
			return other
		}
	}
	return n
}

// vanishesWith reports whether k is a kernel, and b*b is k(x, x)*k(y, y), so that k is 0 where b is.
func (d *deriver) vanishesWith(k, b *ast.Node) bool {
	return d.definite(k) != nil && d.equal(square(b), term.Mul(d.diagonal(k), swapped(d.diagonal(k))))
}

// commonFactor takes out of a sum what all its terms share.
func (d *deriver) commonFactor(n *ast.Node) *Step {
	terms := mapped(d.spread(n), multiplicands)
	if len(terms) < 2 {
		return nil
	}
	var common []factor
	for _, f := range slices.Clone(terms[0]) {
		same := func(g factor) bool { return g.base.Equal(f.base) && g.power.Equal(f.power) }
		if d.constant(f.base) || slices.ContainsFunc(terms, func(t []factor) bool { return !slices.ContainsFunc(t, same) }) {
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
	return d.definite(term.Mul(productOf(common), sumOf(mapped(terms, productOf))))
}

// multiplicands reads n as a product, and leaves each factor as it was typed.
func multiplicands(n *ast.Node) []factor {
	switch n.Op() {
	case ast.OpMul:
		return append(multiplicands(n.Arg(0)), multiplicands(n.Arg(1))...)
	case ast.OpNeg:
		return append(multiplicands(n.Arg(0)), factor{minusOne, term.One})
	case ast.OpDiv:
		if !n.Arg(1).Uses(both) {
			return append(multiplicands(n.Arg(0)), factor{n.Arg(1), minusOne})
		}
	}
	return []factor{{n, term.One}}
}

// onePower reads (1 - t)^p*(1 + t)^p as (1 - t^2)^p, for a variable t.
func (d *deriver) onePower(factors []factor) *Step {
	base, power := term.One, factors[0].power
	for _, f := range factors {
		if d.variable == nil || !f.power.Equal(power) || !whole(power) && !d.sign(f.base).nonnegative {
			return nil
		}
		base = term.Mul(base, f.base)
	}
	terms := d.multipliedOut(base)
	if len(terms) < 3 {
		return nil
	}
	return d.factor(factor{sumOf(terms), power})
}

// oneProduct reads prod(u)*exp(c*sum(v)) as prod(u*exp(c*v)).
func (d *deriver) oneProduct(factors []factor) *Step {
	var each []factor
	for _, f := range factors {
		v := d.byElement(f)
		if v == nil || !v.IsVector() || len(each) > 0 && !d.equal(ast.New(ast.OpDim, v), ast.New(ast.OpDim, each[0].base)) {
			return nil
		}
		each = append(each, factor{v, term.One})
	}
	return byEach(overCoordinates, d.definite, productOf(each))
}

// byElement returns a v with f = prod(v), or nil.
func (d *deriver) byElement(f factor) *ast.Node {
	if f.base.Op() == ast.OpProd && !f.power.IsVector() && (whole(f.power) || d.sign(f.base.Arg(0)).nonnegative) {
		return factor{f.base.Arg(0), f.power}.node()
	}
	if f.base.Op() != ast.OpExp || f.base.IsVector() {
		return nil
	}
	scale, rest := d.scaled(f.base.Arg(0))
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
