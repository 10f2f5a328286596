package factorize

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// function factorizes a function by element of one scalar in both points.
func (s *factorizer) function(n *ast.Node) value {
	op := n.Op()
	switch {
	case function.IsSpecial(op):
		fail(n, "none is known for "+op.String()+" of both points")
	case !op.Takes(1): // min, max and the conditionals
		fail(n, op.String()+" of both points is not analytic")
	case op == ast.OpExpm1 && slices.ContainsFunc(s.walk(n.Arg(0)), product.oneSided):
		return s.walk(function.Definition(n))
	}
	arg := s.walk(n.Arg(0))
	left, right, rest := oneSides(arg)
	switch {
	case op == ast.OpExp:
		return value{{s.exp(left), s.exp(right), ast.New(op, s.inner(n, rest)).At(n.Pos())}}
	case (op == ast.OpCos || op == ast.OpCosh) && len(rest) == 0:
		return s.additionTheorem(n, left, right)
	case op == ast.OpAbs && len(arg) == 1 && !arg[0].varies():
		return value{{s.abs(arg[0].left), s.abs(arg[0].right), s.abs(arg[0].core)}}
	case op == ast.OpAbs:
		fail(n, "an absolute value of both points is not analytic")
	}
	return value{constant(ast.New(op, s.inner(n, arg)).At(n.Pos()))}
}

func (s *factorizer) exp(side *ast.Node) *ast.Node {
	if side = s.tidy(side); term.Is(side, 0) {
		return term.One
	}
	return ast.New(ast.OpExp, side)
}

func (s *factorizer) abs(n *ast.Node) *ast.Node {
	if algebra.SignOf(s.Program, n).Nonnegative() {
		return n
	}
	return ast.New(ast.OpAbs, n)
}

// additionTheorem factorizes cos or cosh of left(x) + right(y).
func (s *factorizer) additionTheorem(n, left, right *ast.Node) value {
	sine, sign := ast.OpSinh, 1
	if n.Op() == ast.OpCos {
		sine, sign = ast.OpSin, -1
	}
	if s.Equal(left, term.Neg(right)) {
		sign = -sign
	} else if !s.Equal(left, right) {
		fail(n, "it is not symmetric")
	}
	if left = s.tidy(left); term.Is(left, 0) {
		return value{constant(term.One)}
	}
	even, odd := ast.New(n.Op(), left), ast.New(sine, left)
	return value{{even, even, term.One}, {odd, odd, term.Int(sign)}}
}

func (s *factorizer) power(n, base, exponent *ast.Node) value {
	if !isConstant(exponent) {
		return s.walk(ast.New(ast.OpExp, ast.New(ast.OpMul, exponent, ast.New(ast.OpLog, base).At(n.Pos()))).At(n.Pos()))
	}
	times, whole := term.Whole(exponent)
	if square := s.square(base); square != nil && whole && times%2 == 0 {
		return s.power(n, square.At(n.Pos()), term.Int(times/2))
	}
	v := s.cancelled(s.walk(base))
	switch {
	case whole && times == 1:
		return v
	case len(v) == 1 && !s.isLinear(v[0]):
		return value{s.raised(n, v[0], exponent, whole)}
	case whole && times >= 0 && !s.isAffine(v):
		result := value{constant(term.One)}
		for range times {
			s.spend(1)
			result = s.multiply(n, result, v)
		}
		return result
	case whole && times >= 0:
		return value{constant(term.Pow(s.inner(n, v), exponent))}
	}
	return value{s.raised(n, s.single(n, v), exponent, whole)}
}

// raised returns t^exponent. Where a fractional power is defined, the two sides have one sign.
func (s *factorizer) raised(n *ast.Node, t product, exponent *ast.Node, whole bool) product {
	if !whole {
		t.left, t.right = s.abs(t.left), s.abs(t.right)
	}
	side := func(base *ast.Node) *ast.Node {
		if exponent.Equal(term.Ratio(1, 2)) && !isConstant(base) {
			return ast.New(ast.OpSqrt, base)
		}
		return term.Pow(base, exponent)
	}
	return product{side(t.left), side(t.right), term.Pow(t.core, exponent).At(n.Pos())}
}

// square returns n^2 in a form that can be factorized where n cannot, or nil.
func (s *factorizer) square(n *ast.Node) *ast.Node {
	c, n := splitConstant(n)
	var square *ast.Node
	switch n.Op() {
	case ast.OpSqrt:
		square = n.Arg(0)
	case ast.OpAbs:
		square = ast.New(ast.OpPow, n.Arg(0), term.Two)
	case ast.OpNorm:
		square = ast.New(ast.OpSqNorm, n.Args()...)
	case ast.OpDist:
		square = ast.New(ast.OpSqDist, n.Args()...)
	case ast.OpSin, ast.OpCos:
		if slices.ContainsFunc(s.walk(n.Arg(0)), product.varies) {
			return nil
		}
		cosine := ast.New(ast.OpCos, term.Mul(term.Two, n.Arg(0))).At(n.Pos())
		if n.Op() == ast.OpSin {
			cosine = term.Neg(cosine)
		}
		square = term.Div(term.Add(term.One, cosine), term.Two)
	default:
		return nil
	}
	return term.Mul(term.Pow(c, term.Two), square.At(n.Pos()))
}
