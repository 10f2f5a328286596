package calculus

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// radius is the variable of a template: how far a formula is from one of its places.
var radius = ast.NewParam("r", false)

// A template is a formula by element in the radius, with a symbol for each other part.
type template struct {
	w      *workspace
	body   *ast.Node
	params []ast.Param // the radius, then the symbols
	parts  []*ast.Node // that the symbols stand for
}

func (w *workspace) newTemplate() *template {
	return &template{w: w, params: []ast.Param{{Name: radius.Name(), Sign: ast.Positive}}}
}

func (t *template) program() *ast.Program {
	p, _ := ast.NewProgram(term.One, t.params, false, "") // the body 1 passes every check
	return p
}

func (t *template) expander() *expander {
	return &expander{scope: algebra.NewScope(context.Background(), t.program(), 0), done: map[ast.Key]*expansion{}}
}

// abstract returns n with known(part) in place of each part for which that is
// not nil, and a symbol in place of each largest part that holds none of those.
func (t *template) abstract(n *ast.Node, known func(part *ast.Node) *ast.Node) *ast.Node {
	var holds func(n *ast.Node) bool
	holds = func(n *ast.Node) bool {
		return known(n) != nil || n.Op().ByElement() && slices.ContainsFunc(n.Args(), holds)
	}
	return term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		switch {
		case known(n) != nil:
			return known(n)
		case !n.Uses(^ast.Uses(0)) && !n.IsVector():
			return n
		case holds(n), n.Op().ByElement() && !n.Uses(ast.UsesX|ast.UsesY) && term.Find(n, t.w.isRough) == nil:
			return n.Map(recur) // so that sqrt(5)/l and 5/l^2 are seen to be related
		}
		return t.symbol(n)
	})
}

func (w *workspace) isRough(n *ast.Node) bool {
	_, rough := w.placeOf(n)
	return rough
}

func (t *template) symbol(part *ast.Node) *ast.Node {
	i := slices.IndexFunc(t.parts, part.Equal)
	if i < 0 {
		param := ast.Param{Name: fmt.Sprint("c", len(t.parts)), Sign: ast.Real}
		if sign := t.w.sign(part); sign.Positive() {
			param.Sign = ast.Positive
		} else if sign.Nonnegative() {
			param.Sign = ast.Nonnegative
		}
		i, t.params, t.parts = len(t.parts), append(t.params, param), append(t.parts, part)
	}
	return ast.NewParam(t.params[i+1].Name, false)
}

// squareOf returns the square of the radius at a place that is a root, and otherwise nil.
func (w *workspace) squareOf(at place) *ast.Node {
	switch n := at.node; n.Op() {
	case ast.OpNorm:
		return ast.New(ast.OpSqNorm, n.Args()...)
	case ast.OpDist:
		return ast.New(ast.OpSqDist, n.Args()...)
	case ast.OpAbs:
		return square(n.Arg(0))
	case ast.OpSqrt, ast.OpPow:
		return n.Arg(0)
	}
	return nil
}

// radialTemplate reads n as a formula in the root of squared, however the two are spelled.
func (w *workspace) radialTemplate(n, root, squared *ast.Node) *template {
	t, spelled := w.newTemplate(), term.SpelledOut(squared)
	t.body = t.abstract(n, func(part *ast.Node) *ast.Node {
		if part.Equal(root) && (place{node: root}.kinked() || root.Op() == ast.OpSqrt) {
			return radius
		} else if term.Definition(part) != nil {
			part = term.SpelledOut(part)
		}
		switch {
		case part.Equal(spelled), part.Equal(squared):
			return square(radius)
		case part.Op() == ast.OpSqrt && part.Arg(0).Equal(spelled):
			return radius
		}
		return nil
	})
	return t
}

// A profile is a formula in a radius, taken as a function of the radius squared. That is
// smooth where the radius is not, so the chain rule through it holds at radius 0, if the
// formula's first odd power is high enough. Without root, the profile is a function
// of a signed radius itself, with a hole at 0, as if(t == 0, 1, sin(t)/t) is.
type profile struct {
	*template
	formula *ast.Node   // for a radius other than 0
	args    []*ast.Node // what it is a function of, then the template's parts
	radius  *ast.Node
	root    bool
	flat    bool    // the square has the slope 0 where it is 0
	rough   float64 // no lower power of the radius has a kink or a pole
}

// bears reports whether the profile has derivatives of this order at radius 0.
func (f *profile) bears(order int) bool { return order == 0 || f.rough > f.needs(order) }

func (f *profile) needs(order int) float64 {
	if f.root && !f.flat {
		order *= 2
	}
	return float64(order)
}

// profileOf reads n as a profile about a place, or returns nil.
func (s *smoother) profileOf(n *ast.Node, at place) *profile {
	f := &profile{radius: at.node}
	arg := s.squareOf(at)
	if op := at.node.Op(); (op == ast.OpIfEqual || op == ast.OpDiv0) && s.flat(at.zero, s.variables) {
		arg = at.zero
	}
	switch op := at.node.Op(); {
	case arg != nil:
		f.template, f.root, f.flat = s.radialTemplate(n, at.node, arg), true, at.kinked()
		if !f.flat {
			f.radius = sqrt(arg)
			f.flat = s.flat(arg, s.variables)
		}
	case op == ast.OpIfEqual, op == ast.OpDiv0:
		arg, f.radius, f.template = at.zero, at.zero, s.newTemplate()
		f.body = f.abstract(n, func(part *ast.Node) *ast.Node {
			if part.Equal(arg) {
				return radius
			} else if op == ast.OpIfEqual && part.Equal(at.node.Arg(0)) {
				return term.Add(f.abstract(at.node.Arg(1), func(*ast.Node) *ast.Node { return nil }), radius)
			}
			return nil
		})
	default:
		return nil
	}
	f.args = append([]*ast.Node{arg}, f.parts...)
	if !term.Contains(f.body, radius) { // the place is in a part that was written out, such as a short product
		return nil
	}
	if !n.IsVector() && arg.IsVector() || !f.examine(f.needs(s.crossings(arg, s.variables))) {
		return nil
	}
	return f
}

// flat reports whether n is smooth, and has its least value where it is 0. Then its root grows no faster than a distance.
func (w *workspace) flat(n *ast.Node, variables []*ast.Node) bool {
	reachesEnd := func(variable *ast.Node) bool { return w.mayBeAtEnd(variable) && !w.still(n, variable) }
	return w.sign(n).Nonnegative() && len(w.placesBy(n, variables...)) == 0 && (w.sumOfSquares(n) || !slices.ContainsFunc(variables, reachesEnd))
}

func (w *workspace) sumOfSquares(n *ast.Node) bool {
	switch n.Op() {
	case ast.OpSqNorm, ast.OpSqDist:
		return true
	case ast.OpAdd, ast.OpMul, ast.OpDiv:
		return !slices.ContainsFunc(n.Args(), func(arg *ast.Node) bool { return !w.sign(arg).Positive() && !w.sumOfSquares(arg) })
	}
	return n.Op() == ast.OpPow && term.Is(n.Arg(1), 2)
}

// examine finds how smooth the profile is at 0, up to a little beyond an order. It
// reports false if the formula has a jump there, another place, or no known series.
func (f *profile) examine(order float64) bool {
	inner := newWorkspace(f.program(), false)
	for part := range term.All(f.body) {
		if at, rough := inner.placeOf(part); rough && term.Contains(at.zero, radius) {
			return false
		}
	}
	e := f.expander()
	series, mirrored := e.of(f.body), f.body
	if !f.root {
		mirrored = term.Replace(f.body, radius, term.Neg(radius))
	}
	f.rough = e.contact(series, e.of(mirrored), int(max(order, 2)))
	if f.formula = f.body; !continuous(f.body) {
		if f.rough <= 0 || !e.scope.Equal(decided(e.scope, term.Replace(f.body, radius, term.Zero)), series.at(0)) {
			return false
		}
		f.formula = decided(e.scope, f.body)
	}
	if !f.root { // the formula must then serve for a negative radius too
		f.params[0].Sign = ast.Real
		signed := newWorkspace(f.program(), false)
		if term.Find(f.formula, func(part *ast.Node) bool { return signed.isRough(part) && term.Contains(part, radius) }) != nil {
			return false
		}
	}
	return !e.failed && f.rough > 0
}

// decided takes the branch of each conditional and div0 in n whose signs are known.
func decided(scope *algebra.Scope, n *ast.Node) *ast.Node {
	return term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		switch n.Op() {
		case ast.OpIfEqual:
			if sign := scope.SignOf(term.Sub(n.Arg(0), n.Arg(1))); sign.Zero() {
				return recur(n.Arg(2))
			} else if sign.Nonzero() {
				return recur(n.Arg(3))
			}
		case ast.OpDiv0:
			if sign := scope.SignOf(n.Arg(1)); sign.Zero() {
				return term.Zero
			} else if sign.Nonzero() {
				return term.Div(recur(n.Arg(0)), recur(n.Arg(1)))
			}
		}
		return n.Map(recur)
	})
}

// alongProfile applies the chain rule to a profile.
func (d *differentiator) alongProfile(f *profile) *ast.Node {
	sum := term.Zero
	for i, arg := range f.args {
		if inner := d.of(arg); !term.Is(inner, 0) {
			sum = term.Add(sum, times(d.remade(f.slope(i), nil), inner))
		}
	}
	return sum
}

// slope returns the derivative of a profile by its argument i.
func (f profile) slope(i int) *profile {
	p := f.program()
	f.formula = newWorkspace(p, false).by(ast.NewParam(f.params[i].Name, false)).of(f.formula)
	if i == 0 && f.root {
		f.formula, f.rough = over(f.formula, term.Mul(term.Two, radius)), f.rough-2
	} else if i == 0 {
		f.rough--
	}
	f.formula = f.lowestTerms(f.formula)
	return &f
}

// lowestTerms cancels all that it can, even if the result is longer, since that decides what is finite at radius 0.
// The algebra may write atan(r) as pi/2 - atan(1/r), which is undefined there, so a symbol stands for each arctangent meanwhile.
func (t *template) lowestTerms(n *ast.Node) *ast.Node {
	hiding := &template{w: newWorkspace(t.program(), false), params: slices.Clone(t.params), parts: make([]*ast.Node, len(t.parts))}
	for i, param := range t.params[1:] {
		hiding.parts[i] = ast.NewParam(param.Name, false)
	}
	n = term.Substitute(n, func(part *ast.Node) *ast.Node {
		if row := function.Of(part.Op()); row == nil || row.Arc != function.Tangent {
			return nil
		}
		return hiding.symbol(part)
	})
	scope := algebra.NewScope(context.Background(), hiding.program(), 0)
	if factored, ok := scope.Factors(n); ok && factored.Node().Size() < 4*n.Size() {
		n = factored.Node()
	}
	n = scope.Tidy(n)
	for _, call := range hiding.parts[len(t.parts):] {
		n = term.Replace(n, hiding.symbol(call), call)
	}
	return n
}

// remade returns the tree of a profile, with change applied to its arguments unless that is nil.
// The differentiator knows the tree again, and never looks inside.
func (w *workspace) remade(old *profile, change func(*ast.Node) *ast.Node) *ast.Node {
	f := *old
	if change != nil {
		f.args = slices.Clone(f.args)
		for i, arg := range f.args {
			f.args[i] = change(arg)
		}
		if f.radius = f.args[0]; f.root && !f.args[0].Equal(old.args[0]) {
			f.radius = sqrt(f.args[0])
		} else if f.root {
			f.radius = old.radius
		}
	}
	whole := f.everywhere(w.numeric)
	evenPower := func(n *ast.Node) (int, bool) {
		if !f.root || n.Op() != ast.OpPow || !n.Arg(0).Equal(radius) {
			return 0, false
		}
		power, whole := term.Whole(n.Arg(1))
		return power / 2, whole && power%2 == 0
	}
	special := !continuous(whole)
	tree := term.Substitute(whole, func(n *ast.Node) *ast.Node {
		if half, even := evenPower(n); even {
			return term.Pow(f.args[0], term.Int(half))
		} else if n.Equal(radius) {
			special = special || f.root
			return f.radius
		} else if n.Op() == ast.OpParam {
			return f.args[slices.IndexFunc(f.params, func(p ast.Param) bool { return p.Name == n.Name() })]
		}
		return nil
	})
	if special || term.Find(whole, func(n *ast.Node) bool { return n.Op() == ast.OpSqrt && term.Contains(n, radius) }) != nil {
		w.profiles[tree.Key()] = &f
	}
	return tree
}

// everywhere returns the formula with its limit at radius 0. In place of a pole it is 0, since
// the chain rule multiplies that by what vanishes faster, wherever the profile bears the derivative.
// For numbers a series stands in near 0, where the formula cancels.
func (f *profile) everywhere(numeric bool) *ast.Node {
	e := f.expander()
	series := e.of(f.formula)
	if !e.divided && !e.failed {
		return f.formula
	}
	limit, first := term.Zero, series.lo
	for first < int(math.Ceil(f.rough)) && first < 0 || first < 0 && float64(first) < series.rough && e.zero(series.at(first)) {
		first++
	}
	if first >= 0 && series.rough > 0 {
		limit = series.at(0)
	}
	if e.failed {
		return ifZero(radius, undefined, f.formula)
	}
	if numeric && math.IsInf(series.rough, 1) {
		if near := e.nearZero(f.formula, first); near != nil && first >= 0 {
			return near
		} else if near != nil {
			return ifZero(radius, limit, near)
		}
	}
	return ifZero(radius, limit, f.formula)
}
