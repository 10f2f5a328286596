package validity

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// This file reads a tree as a differential operator, applied to one kernel.

// An action is a weight times a derivative of the kernel.
type action struct {
	weight *ast.Node
	by     [2][]*ast.Node // the steps at x and at y, each written at x
	summed bool           // over the coordinates, of which the weight and eachCoordinate then speak
}

// A step is a coordinate such as x[0], a direction dot(w, x), or one of these.
var (
	eachCoordinate = term.X
	laplacian      = ast.New(ast.OpSqNorm, term.X)
)

// label returns a tree that stands for the steps.
func label(steps []*ast.Node) *ast.Node {
	return ast.New(ast.OpConcat, append([]*ast.Node{term.Zero, term.Zero}, steps...)...)
}

func order(step *ast.Node) int {
	if step.Equal(laplacian) {
		return 2
	}
	return 1
}

// onBothSides returns a kernel whose features hold a first derivative of those of k, as the step needs it.
func onBothSides(k, step *ast.Node) *ast.Node {
	if step.Op() == ast.OpIndex {
		return ast.New(ast.OpDiff, ast.New(ast.OpDiff, k, step), term.Swapped(step))
	}
	return ast.New(ast.OpDivergence, ast.New(ast.OpGrad, k, term.X), term.Y)
}

// sideOf returns 0 for what is said of x, and 1 for y.
func sideOf(n *ast.Node) int {
	if n.Uses(ast.UsesY) {
		return 1
	}
	return 0
}

func (a action) then(side int, step *ast.Node) action {
	a.by[side] = append(slices.Clip(a.by[side]), step)
	return a
}

func (a action) times(weight *ast.Node) action {
	a.weight = term.Mul(weight, a.weight)
	return a
}

// actions returns the terms of n as an operator on base, or nil.
func (p *prover) actions(n, base *ast.Node) []action {
	const most = 64
	of := func(i int) []action { return p.actions(n.Arg(i), base) }
	scaled := func(actions []action, weight *ast.Node) []action {
		if weight = p.worked(weight); weight == nil || actions == nil {
			return nil
		}
		return mapped(actions, func(a action) action { return a.times(weight) })
	}
	switch op := n.Op(); {
	case n.Equal(base):
		return []action{{weight: term.One}}
	case !p.afford(term.One):
	case op == ast.OpNeg:
		return scaled(of(0), minusOne)
	case op == ast.OpAdd || op == ast.OpSub:
		left, right := of(0), of(1)
		if op == ast.OpSub {
			right = scaled(right, minusOne)
		}
		if left != nil && right != nil && len(left)+len(right) <= most {
			return append(left, right...)
		}
	case op == ast.OpMul && !term.Contains(n.Arg(0), base):
		return scaled(of(1), n.Arg(0))
	case op == ast.OpMul:
		return scaled(of(0), n.Arg(1))
	case op == ast.OpDiv:
		return scaled(of(0), term.Div(term.One, n.Arg(1)))
	case op == ast.OpDot:
		return p.actions(ast.New(ast.OpSum, ast.New(ast.OpMul, n.Args()...)), base)
	case op == ast.OpSum && p.perCoordinate(n.Arg(0)):
		return p.contracted(of(0))
	case term.IsDerivative(n):
		return p.differentiated(n, of(0))
	}
	return nil
}

// perCoordinate reports whether v has an element for each coordinate.
func (p *prover) perCoordinate(v *ast.Node) bool {
	return v.IsVector() && (term.Find(v, func(n *ast.Node) bool { return n.Op() == ast.OpGrad }) != nil && gradientShaped(v) ||
		!holdsDerivative(v) && p.equal(ast.New(ast.OpDim, v), ast.New(ast.OpDim, term.X)))
}

func gradientShaped(v *ast.Node) bool {
	return v.Op() == ast.OpGrad || v.Op().ByElement() && slices.ContainsFunc(v.Args(), gradientShaped)
}

// differentiated applies the derivative n to the actions of its operand.
func (p *prover) differentiated(n *ast.Node, operand []action) (actions []action) {
	variable := n.Arg(1)
	side := sideOf(variable)
	step := term.At(variable, term.X, term.X)
	if !variable.Uses(both) || n.Op() == ast.OpDivergence && !p.perCoordinate(n.Arg(0)) || n.Op() == ast.OpGrad && n.Arg(0).IsVector() {
		return nil
	}
	for _, a := range operand {
		if a.summed && n.Op() != ast.OpDiff {
			return nil
		}
		actions = append(actions, a.then(side, step))
		if a.weight.Uses([]ast.Uses{ast.UsesX, ast.UsesY}[side]) {
			if n.Op() == ast.OpDivergence {
				return nil
			}
			if a.weight = p.worked(ast.New(n.Op(), a.weight, variable)); a.weight == nil {
				return nil
			}
			actions = append(actions, a)
		}
	}
	if n.Op() == ast.OpDivergence {
		return p.contracted(actions)
	}
	return actions
}

// contracted sums the actions over the coordinates. Where that sum lies within one side, it becomes a step there.
func (p *prover) contracted(actions []action) []action {
	if slices.ContainsFunc(actions, func(a action) bool { return a.summed }) {
		return nil
	}
	for i := range actions {
		a := &actions[i]
		a.summed = true
		for side, steps := range a.by {
			at := slices.IndexFunc(steps, eachCoordinate.Equal)
			if at < 0 || slices.ContainsFunc(a.by[1-side], eachCoordinate.Equal) {
				continue
			}
			vectors, scalars := split(multiplicands(a.weight), func(f factor) bool { return f.base.IsVector() })
			switch direction := productOf(vectors); {
			case at == len(steps)-1 && p.constant(direction):
				a.by[side], a.weight, a.summed = append(steps[:at:at], ast.New(ast.OpDot, direction, term.X)), productOf(scalars), false
			case at == len(steps)-2 && steps[at+1].Equal(eachCoordinate) && vectors == nil:
				a.by[side], a.summed = append(steps[:at:at], laplacian), false
			}
		}
	}
	return actions
}

// opened returns the action as a sum over the coordinates, if a factor of its weight is one.
func (p *prover) opened(a action) action {
	factors := multiplicands(a.weight)
	for i, f := range factors {
		sum := f.base
		if sum.Op() == ast.OpDot {
			sum = term.Definition(sum)
		}
		if sum.Op() == ast.OpSum && term.Is(f.power, 1) && p.perCoordinate(sum.Arg(0)) {
			factors[i].base = sum.Arg(0)
			a.weight, a.summed = productOf(factors), true
			break
		}
	}
	return a
}
