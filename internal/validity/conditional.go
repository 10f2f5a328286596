package validity

import (
	"context"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

const highestOrder = 8

// Conditional returns the least order, from 1, at which the program is shown to be conditionally
// positive semi-definite, or 0. At the order m it is defined everywhere and symmetric, and c'Kc >= 0
// for all weights c under which each polynomial of degree below m sums to 0 over the points.
func Conditional(ctx context.Context, program *ast.Program, dim int) int {
	p, typed := newProver(ctx, program, dim, Brief), program.Body()
	k, needs, err := p.resolve(typed)
	if err != nil || k.Size() > largest || term.Contains(typed, ast.New(ast.OpInf)) {
		return 0
	}
	if p.sample = p.sampleFor(k); p.differ(k, term.Swapped(k)) || slices.ContainsFunc(needs, func(n *ast.Node) bool { return p.doubtful(n) != nil }) {
		return 0
	}
	p.thorough = true
	return p.order(p.plain(k))
}

// order returns the least order of n, from 1, that the rules show, or 0.
func (p *prover) order(n *ast.Node) int {
	if p.distance(opposite(n)) != nil {
		return 1
	}
	least := p.micchelli(n)
	if terms := p.spread(n); len(terms) > 1 || least == 0 {
		if order := p.orderByTerms(terms); order > 0 && (least == 0 || order < least) {
			least = order
		}
	}
	return least
}

// orderByTerms takes the highest order among the terms. A term that is
// a polynomial in one point adds nothing at the orders above its degree.
func (p *prover) orderByTerms(terms []*ast.Node) (highest int) {
	var trend []*ast.Node
	for _, t := range terms {
		order := 0
		if p.paired(t) && len(terms) > 1 {
			order = p.order(t)
		}
		shown := order
		for _, point := range []ast.Uses{ast.UsesX, ast.UsesY} {
			if d, ok := degree(t, point); ok && d < highestOrder && (order == 0 || d+1 < order) {
				order = d + 1
			}
		}
		if order != shown {
			trend = append(trend, t)
		}
		if order == 0 {
			return 0
		}
		highest = max(highest, order)
	}
	if !p.symmetric(sumOf(trend)) {
		return 0
	}
	return highest
}

// micchelli returns the least m for which n is F(t), t is the squared length of a linear map
// of x - y, and (-1)^m times the m-th derivative of F is completely monotone. Otherwise it returns 0.
func (p *prover) micchelli(n *ast.Node) int {
	t := term.Find(n, func(t *ast.Node) bool { return p.euclidean(t) || squareOf(t) != nil && p.euclidean(squareOf(t)) })
	if t == nil {
		return 0
	} else if !p.euclidean(t) {
		t = squareOf(t)
	}
	inner := p.withVariable(Distance, nil)
	v := inner.variable.node
	f := p.inVariable(n, t, v)
	if f == nil {
		return 0
	}
	if term.Branches(f) {
		origin := term.Replace(f, v, term.Zero)
		if f = inner.decided(f); f == nil {
			return 0
		}
		if limit := inner.limit(f); limit == nil || !p.defined(origin) || !p.atMost(limit, origin) {
			return 0
		}
	}
	if inner.doubtful(f) != nil {
		return 0
	}
	f = inner.plain(f)
	for m := 1; m <= highestOrder; m++ {
		size := f.Size()
		if f = inner.next(f); f == nil || m > 2 && f.Size() > size+10 {
			break
		}
		if inner.byDerivatives(Definite, f) {
			return m
		}
	}
	return 0
}

// euclidean reports whether t is the squared length of a linear map of x - y.
func (p *prover) euclidean(t *ast.Node) bool {
	d, ok := degree(t, ast.UsesX)
	return p.paired(t) && !t.IsVector() && ok && d == 2 && p.coordinates(t) != nil
}

// limit returns that of f as the variable falls to 0, or nil. A positive power outweighs any power of a logarithm.
func (p *prover) limit(f *ast.Node) *ast.Node {
	v, terms := p.variable.node, p.multipliedOut(f)
	if terms == nil {
		return nil
	}
	total := term.Zero
	for _, t := range terms {
		if at := term.Replace(t, v, term.Zero); p.defined(at) {
			total = term.Add(total, at)
			continue
		}
		_, rest := p.scaled(t)
		powers, others := split(rest, func(f factor) bool { return f.base.Equal(v) && p.sign(f.power).Positive() })
		if powers == nil || slices.ContainsFunc(others, func(f factor) bool { return !f.base.Equal(ast.New(ast.OpLog, v)) }) {
			return nil
		}
	}
	return total
}

// degree returns a bound on the degree of n, if it is plainly a polynomial in the coordinates of the point.
func degree(n *ast.Node, point ast.Uses) (d int, ok bool) {
	const highest = 64
	if !n.Uses(point) {
		return 0, true
	}
	switch op := n.Op(); op {
	case ast.OpX, ast.OpY:
		return 1, true
	case ast.OpSqNorm, ast.OpSqDist:
		return degree(term.Definition(n), point)
	case ast.OpPow:
		k, whole := term.Whole(n.Arg(1))
		d, ok = degree(n.Arg(0), point)
		return d * k, ok && whole && k >= 0 && k <= highest && d <= highest
	case ast.OpDiv, ast.OpIndex, ast.OpSlice:
		d, ok = degree(n.Arg(0), point)
		return d, ok && !n.Arg(1).Uses(point)
	case ast.OpAdd, ast.OpSub, ast.OpNeg, ast.OpSum, ast.OpVector, ast.OpConcat, ast.OpMul, ast.OpDot:
		for _, arg := range n.Args() {
			each, ok := degree(arg, point)
			if !ok {
				return 0, false
			} else if op == ast.OpMul || op == ast.OpDot {
				each += d
			}
			d = max(d, each)
		}
		return d, true
	}
	return 0, false
}
