package validity

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// The rules here read derivatives as they were typed. If k is the inner product of features that have
// derivatives, then each derivative of k by the points is an inner product of those. No other rule may
// see such a tree, since putting one point for the other would change its meaning. Its values are not yet put in.

func holdsDerivative(n *ast.Node) bool { return term.Find(n, term.IsDerivative) != nil }

// worked returns n with its derivatives worked out and its values put in, if that is defined everywhere, or nil.
func (p *prover) worked(n *ast.Node) *ast.Node {
	if !p.afford(n) {
		return nil
	}
	resolved, conditions, err := calculus.Resolve(p.program, n)
	if err != nil || len(conditions) > 0 || resolved.Size() > largest {
		return nil
	}
	if resolved = p.writtenOut(p.bind(resolved)); p.doubtful(resolved) != nil {
		return nil
	}
	return p.plain(resolved)
}

// kernel shows that n, which is defined everywhere, is positive semi-definite.
func (p *prover) kernel(n *ast.Node) *Step {
	if !holdsDerivative(n) {
		if k := p.worked(n); k != nil {
			return p.definite(k)
		}
		return nil
	}
	for _, try := range []rule{p.operators, p.shifted, p.builtFromKernels} {
		if step := try(n); step != nil {
			return about(n, step)
		}
	}
	return nil
}

func (p *prover) builtFromKernels(n *ast.Node) *Step {
	switch n.Op() {
	case ast.OpAdd:
		return byEach("a sum of kernels", p.kernel, n.Args()...)
	case ast.OpMul:
		return byEach(productRule, p.kernel, n.Args()...)
	case ast.OpDiv:
		return byEach(productRule, p.kernel, n.Arg(0), term.Div(term.One, n.Arg(1)))
	case ast.OpNormalize:
		return byEach("a normalised kernel", p.kernel, n.Arg(0))
	case ast.OpExp, ast.OpSinh, ast.OpCosh:
		return byEach(powerSeries, p.kernel, n.Arg(0))
	case ast.OpPow:
		if power := p.worked(n.Arg(1)); power != nil && p.natural(power) {
			return byEach(wholePower, p.kernel, n.Arg(0))
		}
	}
	return nil
}

// operators shows a sum of derivatives of one kernel, whose weights are a positive semi-definite
// form in the derivatives of the features. The same operator on both sides is one, and so is Stein's.
func (p *prover) operators(n *ast.Node) *Step {
	base := n
	for holdsDerivative(base) {
		base = term.Find(base, term.IsDerivative).Arg(0)
	}
	linear, others := split(summands(n), func(t *ast.Node) bool { return term.Contains(t, base) })
	actions := p.actions(sumOf(linear), base)
	if actions == nil || base.IsVector() || p.kernel(base) == nil {
		return nil
	}
	premises := []*Step{p.kernel(base)}
	if others != nil {
		premises = append(premises, p.kernel(sumOf(others)))
	}
	summed, plain := split(actions, func(a action) bool { return a.summed })
	if summed != nil {
		opened, closed := split(mapped(plain, p.opened), func(a action) bool { return a.summed })
		summed, plain = append(summed, opened...), closed
	}
	for _, group := range [][]action{summed, plain} {
		for _, f := range p.formsOf(group) {
			if !p.semidefinite(f) {
				return nil
			} else if !p.constant(f.shared) {
				premises = append(premises, p.definite(f.shared))
			}
		}
	}
	checked := map[ast.Key]bool{}
	for _, a := range actions {
		for _, steps := range a.by {
			if key := label(steps).Key(); !checked[key] && !p.differentiable(base, steps) {
				return nil
			}
			checked[label(steps).Key()] = true
		}
	}
	return by("matching derivatives on both sides of a kernel", premises...)
}

// formsOf sorts actions into forms. A feature is a function of the point, with a derivative.
func (p *prover) formsOf(actions []action) (forms []*form) {
	for _, a := range actions {
		for _, t := range p.spread(a.weight) {
			forms = p.entered(forms, t, func(side int, f *ast.Node) *ast.Node { return ast.New(ast.OpConcat, label(a.by[side]), f) })
		}
	}
	return forms
}

// shifted shows as many derivatives by s as by t of k(f(x) + c*s, f(y) + c*t), where s is t.
func (p *prover) shifted(n *ast.Node) *Step {
	orders := map[string]int{}
	var by1, by2 *ast.Node
	for ; n.Op() == ast.OpDiff && n.Arg(1).Op() == ast.OpParam; n = n.Arg(0) {
		if orders[n.Arg(1).Name()]++; by1 == nil || by1.Equal(n.Arg(1)) {
			by1 = n.Arg(1)
		} else {
			by2 = n.Arg(1)
		}
	}
	if len(orders) != 2 || orders[by1.Name()] != orders[by2.Name()] || !p.bind(by1).Equal(p.bind(by2)) || holdsDerivative(n) || n.Uses(ast.UsesCounter) {
		return nil
	}
	for _, pair := range [][2]*ast.Node{{by1, by2}, {by2, by1}} {
		s, t := pair[0], pair[1]
		f := term.Find(n, func(f *ast.Node) bool { return p.points(f) == ast.UsesX && isShift(f, s) && !term.Contains(f, t) })
		if f == nil || n.Uses(ast.UsesDim) && !f.Arg(0).Equal(term.X) {
			continue
		}
		k := outerKernel(n, f, term.Replace(term.Swapped(f), s, t))
		if k == nil || term.Contains(k, s) || term.Contains(k, t) {
			continue
		}
		wide := p.under(assuming(p.program.Params(), false))
		if !f.Arg(0).Equal(term.X) {
			wide.dim = 0
		}
		wide.sample = wide.sampleFor(p.bind(k))
		if premise := wide.kernel(k); premise != nil && wide.differentiable(k, slices.Repeat([]*ast.Node{eachCoordinate}, orders[s.Name()])) {
			return by("matching derivatives by shifts of both points of a kernel", premise)
		}
	}
	return nil
}

// isShift reports whether f is something free of s, plus or minus a constant multiple of s.
func isShift(f, s *ast.Node) bool {
	if f.Op() != ast.OpAdd && f.Op() != ast.OpSub {
		return false
	}
	rest, shift := f.Arg(0), f.Arg(1)
	if term.Contains(rest, s) {
		rest, shift = shift, rest
	}
	if shift.Op() == ast.OpMul && !shift.Uses(both) && term.Contains(shift.Arg(0), s) != term.Contains(shift.Arg(1), s) {
		return !term.Contains(rest, s) && slices.ContainsFunc(shift.Args(), s.Equal)
	}
	return !term.Contains(rest, s) && shift.Equal(s)
}

// differentiable shows that the features of the kernel k have these derivatives, one after the other.
func (p *prover) differentiable(k *ast.Node, steps []*ast.Node) bool {
	for _, step := range steps {
		for range order(step) {
			if !p.steady(k, step) {
				return false
			}
			k = onBothSides(k, step)
		}
	}
	return true
}

// steady shows that the difference quotients of the features of the kernel k are bounded. Their squared length is a
// second difference of k. That is a value of the mixed derivative nearby or, if k is stationary, it tends to one.
func (p *prover) steady(k, step *ast.Node) bool {
	if mixed := p.worked(onBothSides(k, step)); mixed == nil {
		return false
	} else if p.stationary(k) || term.Find(mixed, p.mayBlowUp) == nil {
		return true
	}
	return (k.Op() == ast.OpAdd || k.Op() == ast.OpMul) && !slices.ContainsFunc(k.Args(), func(part *ast.Node) bool {
		return p.kernel(part) == nil || !p.steady(part, step)
	})
}

// mayBlowUp reports whether n can be unbounded near a point, though its parts that are defined everywhere are not.
func (p *prover) mayBlowUp(n *ast.Node) bool {
	if function.IsConditional(n.Op()) {
		return p.doubtful(n.Arg(2)) != nil || p.doubtful(n.Arg(3)) != nil
	}
	return n.Uses(both) && mayJump(n)
}

// stationary reports whether n plainly depends on the points through x - y alone.
func (p *prover) stationary(n *ast.Node) bool {
	switch op := n.Op(); {
	case !n.Uses(both):
		return true
	case op == ast.OpX || op == ast.OpY:
		return false
	case term.IsDerivative(n):
		return p.stationary(n.Arg(0))
	case op == ast.OpSub || op == ast.OpDist || op == ast.OpSqDist || op == ast.OpL1Dist:
		if d, ok := degree(inside(n), ast.UsesX); ok && d == 1 && p.difference(inside(n)) {
			return true
		}
	}
	return !slices.ContainsFunc(n.Args(), func(arg *ast.Node) bool { return !p.stationary(arg) })
}
