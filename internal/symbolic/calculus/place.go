package calculus

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A place is where one operation is not smooth: a kink, a jump or the end of a domain.
type place struct {
	node *ast.Node
	zero *ast.Node // is 0 just there
}

// placeOf returns where the operation of n may not be smooth, if there is such a place.
func (w *workspace) placeOf(n *ast.Node) (place, bool) {
	var zero *ast.Node
	switch n.Op() {
	case ast.OpNorm, ast.OpDist:
		zero = n
	case ast.OpDiv0:
		zero = n.Arg(1)
	case ast.OpMin, ast.OpMax, ast.OpIfLess, ast.OpIfEqual:
		zero = term.Sub(n.Arg(0), n.Arg(1))
	case ast.OpPow:
		if _, whole := term.Whole(n.Arg(1)); !whole {
			zero = n.Arg(0)
		}
	default:
		zero = function.Rough(n)
	}
	return place{n, zero}, zero != nil && !term.Is(zero, 1) && !w.sign(zero).Nonzero()
}

// kinked reports whether the operation has a finite slope on each side, and no jump.
func (at place) kinked() bool {
	return slices.Contains([]ast.Op{ast.OpAbs, ast.OpMin, ast.OpMax, ast.OpNorm, ast.OpDist}, at.node.Op())
}

// crossings returns how many of the variables can move n off a place where it is 0.
func (w *workspace) crossings(n *ast.Node, variables []*ast.Node) (count int) {
	for _, variable := range variables {
		if !w.still(n, variable) {
			count++
		}
	}
	return count
}

// placeFor returns the place of n if it matters to a derivative by the variables.
func (w *workspace) placeFor(n *ast.Node, variables []*ast.Node) (place, bool) {
	moved := func(n *ast.Node) bool {
		return slices.ContainsFunc(variables, func(variable *ast.Node) bool { return w.depends(n, variable) })
	}
	if !moved(n) {
		return place{}, false
	}
	at, rough := w.placeOf(n)
	if !rough {
		return at, false
	}
	order := w.crossings(at.zero, variables)
	switch base := n.Arg(0); {
	case function.Order(n) != nil && term.Is(w.shortfall(at, variables), 0):
		return at, false
	case n.Op() != ast.OpPow:
	case moved(n.Arg(1)) && order == 0: // only 0^0 is a jump
		at.zero = term.Add(abs(base), abs(n.Arg(1)))
		return at, !w.sign(n.Arg(1)).Nonzero()
	case moved(n.Arg(1)):
	case w.sign(term.Sub(n.Arg(1), term.Int(order))).Nonnegative():
		return at, false
	case !w.total && n.Arg(1).Uses(ast.UsesParam|ast.UsesCounter|ast.UsesDim) && !w.sign(base).Nonnegative():
		return at, false // the exponent may be whole, and if it is too small the formula itself is undefined
	}
	return at, order > 0 && w.joints[n.Key()] < order
}

// shortfall returns what is 1 if the order of a call is too low for a derivative at its place, and otherwise 0.
func (w *workspace) shortfall(at place, variables []*ast.Node) *ast.Node {
	order := function.Order(at.node)
	if order == nil {
		return term.One
	}
	for i, variable := range variables { // the slope by the order is no profile, so it bears only one more
		if w.depends(order, variable) && w.crossings(at.zero, variables[:i]) > 1 {
			return term.One
		}
	}
	needed := term.Int(w.crossings(at.zero, variables))
	if w.flat(at.zero, variables) {
		needed = term.Div(needed, term.Two)
	}
	switch spare := w.sign(term.Sub(order, needed)); {
	case spare.Positive():
		return term.Zero
	case spare.Nonpositive():
		return term.One
	}
	return ifLess(needed, order, term.Zero, term.One)
}

// variablesIn returns what the derivatives in n are taken by.
func variablesIn(n *ast.Node) (variables []*ast.Node) {
	for part := range term.All(n) {
		if term.IsDerivative(part) {
			variables = append(variables, part.Arg(1))
		}
	}
	return variables
}

// placesIn returns the places that matter to the derivatives in n.
func (w *workspace) placesIn(n *ast.Node) []place { return w.placesBy(n, variablesIn(n)...) }

func (w *workspace) placesBy(n *ast.Node, variables ...*ast.Node) (places []place) {
	for part := range term.All(n) {
		if part.Op() == ast.OpL1Dist {
			part = term.Definition(part).Arg(0)
		}
		if at, matters := w.placeFor(part, variables); matters {
			places = append(places, at)
		}
	}
	return places
}

// doubts returns what is above 0 at each place that matters to the derivatives in n, or
// by the variables around it, and elsewhere 0. It is a vector only if n is one.
func (w *workspace) doubts(n *ast.Node, variables []*ast.Node) *ast.Node {
	return term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		if term.IsDerivative(n) {
			inside := append(slices.Clip(variables), n.Arg(1))
			return w.gathered(w.doubts(n.Arg(0), inside), n.Arg(0), inside)
		}
		own, parts := term.Zero, n.Args()
		if f := w.profiles[n.Key()]; f != nil {
			if parts = f.args; !f.bears(w.crossings(f.args[0], variables)) {
				own = ifZero(f.radius, term.One, term.Zero)
			}
		} else if at, matters := w.placeFor(n, variables); matters {
			own = ifZero(at.zero, w.shortfall(at, variables), term.Zero)
		}
		switch op := n.Op(); {
		case w.profiles[n.Key()] != nil:
		case op == ast.OpDim:
			return term.Zero
		case function.IsConditional(op):
			if own, parts = term.Add(own, choose(op, n.Arg(0), n.Arg(1), recur(n.Arg(2)), recur(n.Arg(3)))), parts[:2]; continuous(parts...) {
				return own // away from a tie, what is compared need not be smooth
			}
		case op == ast.OpSeries:
			return summed(n, recur(n.Arg(0)))
		case isSelection(n) && recur(n.Arg(0)).IsVector():
			return w.selected(recur(n.Arg(0)), n)
		}
		for _, part := range parts {
			if doubt := recur(part); n.Op().ByElement() || w.profiles[n.Key()] != nil {
				own = either(own, doubt)
			} else {
				own = either(own, w.gathered(doubt, part, variables))
			}
		}
		return own
	})
}

// gathered sums the doubts of the elements of v that the variables reach.
func (w *workspace) gathered(doubt, v *ast.Node, variables []*ast.Node) *ast.Node {
	if !doubt.IsVector() {
		return doubt
	}
	reached := term.Zero
	for _, variable := range variables {
		others := func(input *ast.Node) bool { return !input.Equal(variable.Arg(0)) }
		switch inputs := w.by(variable).inputs(v); {
		case len(inputs) == 0:
		case variable.Op() != ast.OpIndex || slices.ContainsFunc(inputs, others):
			return ast.New(ast.OpSum, doubt)
		default:
			reached = either(reached, w.selected(doubt, variable))
		}
	}
	return reached
}

func either(a, b *ast.Node) *ast.Node {
	for addend := range term.Addends(a) {
		if addend.Equal(b) {
			return a
		}
	}
	return term.Add(a, b)
}

// trueKink reports whether the first derivative n surely fails to exist at its only place.
func (w *workspace) trueKink(n *ast.Node) bool {
	places := w.placesIn(n)
	if len(places) != 1 || n.Op() == ast.OpDivergence || n.Arg(0).IsVector() || places[0].zero.IsVector() || w.mayBeAtEnd(n.Arg(1)) {
		return false
	}
	squared := w.squareOf(places[0])
	if squared == nil || !places[0].kinked() {
		return false
	}
	t := w.radialTemplate(n.Arg(0), places[0].node, squared)
	e := t.expander()
	if slope := e.of(t.body).at(1); e.failed || !e.scope.SignOf(slope).Nonzero() {
		return false
	}
	variable := n.Arg(1)
	if variable.IsVector() {
		variable = ast.New(ast.OpIndex, variable, term.Zero)
	}
	d := w.by(variable)
	return w.sign(w.tidy(d.of(d.of(squared)))).Positive()
}

// mayBeAtEnd reports whether a variable can be at an end of its range.
func (w *workspace) mayBeAtEnd(variable *ast.Node) bool {
	if leaf := leafOf(variable); leaf.Op() == ast.OpParam {
		param, _ := w.p.Param(leaf.Name())
		return param.Sign == ast.Nonnegative
	}
	return w.p.Nonnegative()
}

// continuous reports whether the trees plainly have no jump where they are defined.
func continuous(trees ...*ast.Node) bool {
	for n := range term.All(trees...) {
		if function.IsConditional(n.Op()) || n.Op() == ast.OpDiv0 || function.Jumps(n.Op()) || term.IsDerivative(n) {
			return false
		}
	}
	return true
}
