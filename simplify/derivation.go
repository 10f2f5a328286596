package simplify

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A derivation is a chain of steps. Each keeps the value, and is defined wherever its input is.
type derivation struct {
	steps []Step
	last  *ast.Node
}

// take adds a step. One that leads back to an earlier line erases the detour.
func (d *derivation) take(rule string, after *ast.Node) {
	if i := slices.IndexFunc(d.steps, func(s Step) bool { return s.Before.Equal(after) }); i >= 0 {
		d.steps = d.steps[:i]
	} else if !after.Equal(d.last) {
		d.steps = append(d.steps, Step{rule, d.last, after})
	}
	d.last = after
}

// A resolver works out derivatives and infinite series.
type resolver func(*ast.Program, *ast.Node) (*ast.Node, []calculus.Condition, error)

// begin works out the derivatives and series of p, and puts its bound values in.
func begin(p *ast.Program, dim int, resolve resolver) (*derivation, []calculus.Condition, error) {
	d := &derivation{steps: []Step{}, last: p.Body()}
	if _, err := shape.Of(p, dim, term.SetParams(p, d.last)); err != nil {
		return nil, nil, err
	}
	resolved, conditions, err := resolve(p, d.last)
	if err != nil {
		return nil, nil, err
	}
	switch {
	case term.Find(d.last, is(ast.OpInf)) == nil:
		d.take("take the derivative", resolved)
	case term.Find(d.last, term.IsDerivative) == nil:
		d.take("sum the series", resolved)
	default:
		d.take("sum the series and take the derivative", resolved)
	}
	d.take("put in the values", term.SetParams(p, d.last))
	conditions, err = calculus.Bound(p, conditions)
	return d, conditions, err
}

// tidy goes on until nothing changes, since a shorter tree may show more.
func tidy(scope *algebra.Scope, n *ast.Node) *ast.Node {
	if shorter := scope.Tidy(n); !shorter.Equal(n) {
		return tidy(scope, shorter)
	}
	return n
}

// simplify finds the short form first, and then the rules that lead there. If they
// lead somewhere longer, it takes the one step alone.
func (d *derivation) simplify(scope *algebra.Scope) {
	start := d.last
	goal := tidy(scope, start)
	if goal.Equal(start) {
		return
	}
	path := derivation{last: start}
	for _, rule := range rules {
		if path.last.Equal(goal) {
			break
		}
		if after := rule.apply(scope, path.last); rule.lengthens || progresses(path.last, after) {
			path.take(rule.name, after)
		}
	}
	if !path.last.Equal(goal) {
		path.take(byNormalForm, tidy(scope, path.last))
	}
	if algebra.Cost(path.last) > algebra.Cost(goal) {
		d.take(byNormalForm, goal)
		return
	}
	for _, step := range path.steps {
		d.take(step.Rule, step.After)
	}
}

// progresses reports whether after is no longer than before, and more than its parts in another order.
func progresses(before, after *ast.Node) bool {
	saved := algebra.Cost(before) - algebra.Cost(after)
	return saved > 0 || saved == 0 && after.Size() != before.Size()
}
