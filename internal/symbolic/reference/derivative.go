package reference

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/kexpr/kexpr/ast"
)

// orders are how far jets are carried, in turn. The first does wherever all is smooth.
var orders = []float64{2, 5, 9}

// diff returns the derivative of n by a scalar parameter, or by an entry of a parameter or a point.
func (f frame) diff(n, by *ast.Node) ([]number, error) {
	if by.Op() != ast.OpIndex {
		return f.partial(n, by, 0)
	}
	args, err := f.evalAll(by.Args())
	if err != nil {
		return nil, err
	}
	i, _, err := selected(ast.OpIndex, len(args[0]), args[1:])
	for by = by.Arg(0); err == nil && by.Op() == ast.OpSlice; by = by.Arg(0) { // such as a row of a matrix
		from := 0
		if args, err = f.evalAll(by.Args()); err == nil {
			from, _, err = selected(ast.OpSlice, len(args[0]), args[1:])
		}
		i += from
	}
	if err != nil {
		return nil, err
	}
	return f.partial(n, by, i)
}

// byPoint returns a gradient or a divergence.
func (f frame) byPoint(n *ast.Node) ([]number, error) {
	point, err := f.eval(n.Arg(1))
	if err != nil {
		return nil, err
	}
	slopes, total := make([]number, len(point)), zero
	for i := range point {
		slope, err := f.partial(n.Arg(0), n.Arg(1), i)
		if err != nil {
			return nil, err
		} else if n.Arg(0).IsVector() && len(slope) != len(point) {
			return nil, fmt.Errorf("vectors of %d and %d elements meet", len(slope), len(point))
		}
		slopes[i] = element(slope, i)
		total = total.plus(slopes[i])
	}
	if n.Op() == ast.OpDivergence {
		return []number{total}, nil
	}
	return slopes, nil
}

// partial returns the derivative of n by element i of a point or a parameter.
func (f frame) partial(n, variable *ast.Node, i int) (slopes []number, err error) {
	values, err := f.eval(variable)
	if err != nil {
		return nil, err
	}
	var here []number
	for _, order := range orders {
		h := &nudge{depth: len(f.nudges), order: order, steps: f.steps}
		side := func(direction float64) ([]number, error) {
			moved := slices.Clone(values)
			moved[i] = moved[i].plus(h.monomial(float(direction), 1))
			inner, err := f.with(variable, moved)
			if err != nil {
				return nil, err
			}
			inner.nudges = append(slices.Clip(f.nudges), h)
			return inner.eval(n)
		}
		above, err := side(1)
		if err != nil {
			return nil, err
		}
		slopes = make([]number, len(above))
		if !h.rough {
			for j, a := range above {
				if slopes[j] = a; a.defined() {
					slopes[j] = a.in(h).coefficient(1)
				}
			}
			return slopes, nil
		}
		if here == nil {
			if here, err = f.eval(n); err != nil {
				return nil, err
			}
		}
		below := slices.Repeat([]number{{ball: undefined}}, len(above))
		if !f.atEnd(variable, values[i]) {
			if below, err = side(-1); err != nil {
				return nil, err
			}
		}
		for j := range slopes {
			slopes[j] = h.slope(below[j], here[j], above[j])
		}
		if !slices.ContainsFunc(slopes, func(s number) bool { return !s.defined() && !s.undefined() }) {
			break
		}
	}
	return slopes, nil
}

// with returns the frame with other values for a point or a parameter.
func (f frame) with(variable *ast.Node, values []number) (frame, error) {
	switch f.known = map[ast.Key][]number{}; variable.Op() {
	case ast.OpX:
		f.x = values
	case ast.OpY:
		f.y = values
	case ast.OpParam:
		f.params = maps.Clone(f.params)
		f.params[variable.Name()] = values
	default:
		return f, fmt.Errorf("there is no derivative by %v", variable)
	}
	return f, nil
}

// atEnd reports whether the program allows the variable no lower value.
func (f frame) atEnd(variable *ast.Node, value number) bool {
	if f.Program == nil || value != zero {
		return false
	} else if variable.Op() != ast.OpParam {
		return f.Program.Nonnegative()
	}
	param, ok := f.Program.Param(variable.Name())
	return ok && param.Sign != ast.Real
}

// slope returns the derivative, given the values at a point and on each side of it.
// A side on which the function is undefined does not count.
func (h *nudge) slope(below, here, above number) number {
	switch {
	case !here.defined():
		return here
	case below.undefined():
		return h.oneSided(here, above)
	case above.undefined():
		return h.oneSided(here, below).negated()
	}
	left, right := h.oneSided(here, below).negated(), h.oneSided(here, above)
	gap := right.minus(left)
	if verdict := vanishes(gap); verdict != zero {
		return verdict
	}
	return right.minus(gap.times(float(0.5)))
}

// oneSided returns the limit of (moved - here)/h.
func (h *nudge) oneSided(here, moved number) number {
	change := moved.minus(here)
	if !change.defined() {
		return change
	}
	j, checks := change.in(h), []number{}
	for _, t := range j.terms {
		if t.power < 1 {
			checks = append(checks, vanishes(t.c))
		}
	}
	if result, failed := failure(checks...); failed {
		return result
	}
	return j.coefficient(1)
}

// vanishes returns 0 if a is 0 but for rounding, the undefined value if it is not 0, and otherwise doubt.
// No arithmetic that rounds can show more than that a jump or a kink is this small.
func vanishes(a number) number {
	const rounding = 1e-8
	switch {
	case !a.defined():
		return a
	case a.jet != nil:
		checks := make([]number, len(a.jet.terms))
		for i, t := range a.jet.terms {
			checks[i] = vanishes(t.c)
		}
		if result, failed := failure(checks...); failed {
			return result
		}
	case math.Abs(a.ball.Mid) > a.ball.Rad:
		return number{ball: undefined}
	case a.ball.Rad > rounding:
		return unknown
	}
	return zero
}
