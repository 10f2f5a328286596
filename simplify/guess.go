package simplify

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// The functions here guess the parameters of a family. Most divide a part of the
// formula by the same part of the definition, with the parameter set to 1.

func (m *matcher) noParameters(*family) [][]*ast.Node {
	if m.exponent() != nil {
		return nil
	}
	return [][]*ast.Node{nil}
}

// exponent returns the logarithm of the factors that have the points in their exponents, or nil.
func (m *matcher) exponent() *ast.Node {
	sum := term.Zero
	for _, f := range m.factors.Powers {
		if f.Exponent.Uses(ast.UsesX) {
			sum = term.Add(sum, term.Mul(f.Exponent, ast.New(ast.OpLog, f.Base)))
		}
	}
	if term.Is(sum, 0) {
		return nil
	}
	return sum
}

// argument returns the argument of the first op in n, or nil.
func argument(n *ast.Node, op ast.Op) *ast.Node {
	if part := term.Find(n, is(op)); part != nil {
		return part.Arg(0)
	}
	return nil
}

// ratio returns (a/b)^(1/root) if that is free of the points, and otherwise nil.
func (m *matcher) ratio(a, b *ast.Node, root int) *ast.Node {
	if a == nil || b == nil {
		return nil
	}
	if ratio := m.scope.Free(term.Div(a, b)); ratio != nil {
		return m.scope.Tidy(term.Pow(ratio, term.Ratio(1, root)))
	}
	return nil
}

// whole keeps a guess only if it has all its parts.
func whole(params ...*ast.Node) [][]*ast.Node {
	if slices.Contains(params, nil) {
		return nil
	}
	return [][]*ast.Node{params}
}

func (m *matcher) byRate(f *family) [][]*ast.Node {
	return whole(m.ratio(m.exponent(), argument(f.at(m.u, m.v, term.One), ast.OpExp), 1))
}

// byLength is for an exponent that falls with that power of the length.
func byLength(power int) func(*matcher, *family) [][]*ast.Node {
	return func(m *matcher, f *family) [][]*ast.Node {
		return whole(m.length(m.exponent(), power, func(l *ast.Node) *ast.Node { return argument(f.at(m.u, m.v, l), ast.OpExp) }))
	}
}

// length solves part = model(length), where the model falls with that power of
// the length. A length for each column is a multiple of a vector in the formula, or of a power of one.
func (m *matcher) length(part *ast.Node, power int, model func(*ast.Node) *ast.Node) *ast.Node {
	if part == nil {
		return nil
	}
	shapes := []*ast.Node{term.One}
	for n := range term.All(ast.New(ast.OpAdd, m.k, m.typed)) {
		if n.IsVector() && !n.Uses(ast.UsesX|ast.UsesY) && len(shapes) < 12 {
			shapes = append(shapes, n, term.Div(term.One, n), ast.New(ast.OpSqrt, n), term.Div(term.One, ast.New(ast.OpSqrt, n)))
		}
	}
	for _, shape := range shapes {
		if scale := m.ratio(model(shape), part, power); scale != nil {
			return m.scope.Tidy(term.Mul(scale, shape))
		}
	}
	return nil
}

// power returns the formula as base^exponent, if just one factor holds the points.
func (m *matcher) power() (base, exponent *ast.Node) {
	rest := m.factors.Coefficient
	var only algebra.Power
	for _, f := range m.factors.Powers {
		switch {
		case !f.Base.Uses(ast.UsesX | ast.UsesY):
			rest = term.Mul(rest, term.Pow(f.Base, f.Exponent))
		case only.Base != nil:
			return nil, nil
		default:
			only = f
		}
	}
	if only.Base == nil || m.exponent() != nil {
		return nil, nil
	}
	return term.Mul(term.Pow(rest, term.Div(term.One, only.Exponent)), only.Base), only.Exponent
}

func (m *matcher) rationalQuadratic(f *family) [][]*ast.Node {
	base, exponent := m.power()
	if base == nil {
		return nil
	}
	alpha := m.scope.Tidy(term.Neg(exponent))
	excess := func(base *ast.Node) *ast.Node { return term.Sub(base, term.One) }
	return whole(m.length(excess(base), 2, func(l *ast.Node) *ast.Node { return excess(f.at(m.u, m.v, l, alpha).Arg(0)) }), alpha)
}

func (m *matcher) periodic(f *family) [][]*ast.Node {
	var guesses [][]*ast.Node
	turn := term.Mul(term.Pi, term.Sub(m.u, m.v))
	for i, op := range []ast.Op{ast.OpSin, ast.OpCos} { // 2*sin(a)^2 is 1 - cos(2*a)
		if period := m.ratio(term.Mul(term.Int(i+1), turn), argument(m.k, op), 1); period != nil {
			period = m.scope.Tidy(ast.New(ast.OpAbs, period))
			length := m.length(m.exponent(), 2, func(l *ast.Node) *ast.Node { return f.at(m.u, m.v, period, l).Arg(0) })
			guesses = append(guesses, whole(period, length)...)
		}
	}
	return guesses
}

// affine returns gamma and coef0 such that n may be gamma*dot(u, v) + coef0.
func (m *matcher) affine(n *ast.Node) (gamma, coef0 *ast.Node) {
	if n == nil {
		return nil, nil
	}
	if coef0 = m.scope.Free(term.At(n, ast.New(ast.OpMul, term.Zero, term.X), term.Y)); coef0 == nil {
		return nil, nil
	}
	return m.ratio(term.Sub(n, coef0), ast.New(ast.OpDot, m.u, m.v), 1), coef0
}

func (m *matcher) polynomial(*family) [][]*ast.Node {
	base, degree := m.power()
	gamma, coef0 := m.affine(base)
	return whole(degree, gamma, coef0)
}

func (m *matcher) sigmoid(*family) [][]*ast.Node {
	return whole(m.affine(argument(m.k, ast.OpTanh)))
}

func (m *matcher) matern(f *family) [][]*ast.Node {
	call := term.Find(m.k, is(ast.OpMaternSq))
	if call == nil {
		return nil
	}
	nu := call.Arg(0)
	return whole(nu, m.length(call.Arg(1), 2, func(l *ast.Node) *ast.Node { return f.at(m.u, m.v, nu, l).Arg(1) }))
}

// compact is for a polynomial in min(r/length, 1).
func (m *matcher) compact(f *family) [][]*ast.Node {
	radius := argument(m.typed, ast.OpMin)
	if radius == nil || radius.IsVector() {
		return nil
	}
	return whole(m.length(radius, 1, func(l *ast.Node) *ast.Node { return argument(f.at(m.u, m.v, l), ast.OpMin) }))
}

// holding is for a kernel without parameters, which is worth trying only on a formula that has the op.
func holding(op ast.Op) func(*matcher, *family) [][]*ast.Node {
	return func(m *matcher, _ *family) [][]*ast.Node {
		if argument(m.typed, op) == nil {
			return nil
		}
		return [][]*ast.Node{nil}
	}
}
