package validity

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// The rules here are for the covariance of a process in a time f(x) that is not
// negative. They read it as a smooth function k(a, b) of the earlier and the later time.

// process shows n by its form where f(x) is at most f(y), if it is symmetric.
func (p *prover) process(n *ast.Node) *Step {
	if p.variable != nil || len(p.spread(n)) < 2 && !p.thorough {
		return nil
	}
	f := p.time(n)
	if f == nil || !p.sign(f).Nonnegative() {
		return nil
	}
	inner, a := p.withParam(ast.Param{Name: "a", Sign: ast.Nonnegative})
	inner, b := inner.withParam(ast.Param{Name: "b", Sign: ast.Nonnegative})
	inner = inner.given(term.Sub(b, a), false)
	var end *ast.Node
	if p.atMost(f, term.One) {
		end = term.Sub(term.One, b)
		inner = inner.given(end, false)
	}
	typed := p.inTimes(n, f, a, b)
	if typed == nil {
		return nil
	}
	k := inner.given(term.Sub(b, a), true).decided(typed)
	if k == nil || inner.doubtful(k) != nil || !inner.equal(term.Replace(typed, a, b), term.Replace(k, a, b)) || !p.symmetric(n) {
		return nil
	}
	return inner.integrated(k, a, b, end)
}

// time returns an f for which n holds the min, the max, the distance or a comparison of f(x) and f(y), or nil.
func (p *prover) time(n *ast.Node) *ast.Node {
	for part := range term.All(n) {
		if part.Op() == ast.OpAbs {
			if part = part.Arg(0); part.Op() != ast.OpSub {
				continue
			}
		} else if op := part.Op(); op != ast.OpMin && op != ast.OpMax && op != ast.OpIfLess {
			continue
		}
		if at := slices.IndexFunc(part.Args()[:2], func(f *ast.Node) bool { return p.points(f) == ast.UsesX }); at >= 0 &&
			part.Arg(1-at).Equal(term.Swapped(part.Arg(at))) && p.doubtful(part) == nil {
			return part.Arg(at)
		}
	}
	return nil
}

// inTimes returns n with a in place of f(x) and b in place of f(y), or nil if that leaves a point in it.
func (p *prover) inTimes(n, f, a, b *ast.Node) *ast.Node {
	other := term.Swapped(f)
	k := term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		switch {
		case n.Equal(f):
			return a
		case n.Equal(other):
			return b
		case n.Op().ByElement():
			return n.Map(recur)
		}
		return n
	})
	if k.Uses(both) {
		return nil
	}
	return k
}

// integrated shows k(a, b). Once the part that the value at time 0 explains is taken out, a process is the
// integral of its slope. The slope's covariance is the mixed derivative of k, plus white noise where k has a kink.
func (p *prover) integrated(k, a, b, end *ast.Node) *Step {
	const deepest = 10
	for range deepest {
		if p.sign(k).Zero() {
			return by("an iterated integral of white noise, from time 0 and with independent starting values")
		}
		if p.markov(k, a, b, end) {
			return by("u(min)*v(max) for a rising u/v, as for a Markov process, or an iterated integral of that")
		}
		edge := p.tidy(term.Replace(k, a, term.Zero))
		if corner := term.Replace(edge, b, term.Zero); p.sign(corner).Positive() {
			k = term.Sub(k, term.Div(term.Mul(edge, term.Replace(edge, b, a)), corner))
		} else if !p.sign(corner).Nonnegative() || !p.equal(edge, corner) {
			return nil
		}
		if _, _, k = p.slopes(k, a, b); k == nil {
			return nil
		}
	}
	return nil
}

// slopes returns the derivatives of k by a, by b and by both, or nil unless
// the slope by a falls, if anything, as a passes b.
func (p *prover) slopes(k, a, b *ast.Node) (before, after, mixed *ast.Node) {
	before, after = p.partial(k, a), p.partial(k, b)
	if before == nil || after == nil || !p.sign(term.Replace(term.Sub(before, after), a, b)).Nonnegative() {
		return nil, nil, nil
	}
	return before, after, p.partial(before, b)
}

// markov reports whether k is u(a)*v(b), is positive between the ends of time, and has a rising u/v.
// It is then v(a)*v(b) times the lesser value of u/v.
func (p *prover) markov(k, a, b, end *ast.Node) bool {
	between := p.given(a, true).given(b, true)
	if end != nil {
		between = between.given(end, true)
	}
	if !between.sign(k).Positive() {
		return false
	}
	before, after, mixed := p.slopes(k, a, b)
	return mixed != nil && p.equal(term.Mul(k, mixed), term.Mul(before, after))
}
