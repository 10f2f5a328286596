// Package term builds and takes apart expression trees for the other packages.
package term

import (
	"fmt"
	"math"
	"math/big"
	"strconv"

	"github.com/kexpr/kexpr/ast"
)

// The leaves that every package needs.
var (
	X    = ast.New(ast.OpX)
	Y    = ast.New(ast.OpY)
	Pi   = ast.New(ast.OpPi)
	Zero = Int(0)
	One  = Int(1)
	Two  = Int(2)
)

// Int returns the number i.
func Int(i int) *ast.Node { return Ratio(i, 1) }

// Ratio returns the number top/bottom.
func Ratio(top, bottom int) *ast.Node { return ast.NewNumber(big.NewRat(int64(top), int64(bottom))) }

// Decimal returns the shortest decimal that rounds to the finite v, so 0.1 is one tenth.
func Decimal(v float64) *ast.Node {
	r, _ := new(big.Rat).SetString(strconv.FormatFloat(v, 'g', -1, 64))
	return ast.NewNumber(r)
}

// meant is Decimal, except for what a simple fraction rounds to, so that binding 1/3 gives one third.
func meant(v float64) *ast.Node {
	const fullDigits, largest = len("1.23456789012345e+00"), 1000
	if len(strconv.FormatFloat(math.Abs(v), 'e', -1, 64)) >= fullDigits && math.Abs(v) < largest {
		for bottom := 3.0; bottom < largest; bottom++ {
			if top := math.Round(v * bottom); top/bottom == v {
				return Ratio(int(top), int(bottom))
			}
		}
	}
	return Decimal(v)
}

// Value returns a parameter's value as a number, or as a vector of numbers.
func Value(value []float64, vector bool) *ast.Node {
	if !vector {
		return meant(value[0])
	}
	items := make([]*ast.Node, len(value))
	for i, v := range value {
		items[i] = meant(v)
	}
	return ast.New(ast.OpVector, items...)
}

// Is reports whether n is the number i.
func Is(n *ast.Node, i int) bool {
	return n.Op() == ast.OpNumber && n.Rat().Cmp(big.NewRat(int64(i), 1)) == 0
}

// Errorf returns an error at the place of n in the text of p.
func Errorf(p *ast.Program, n *ast.Node, format string, args ...any) error {
	return &ast.Error{Pos: n.Pos(), Message: fmt.Sprintf(format, args...), Source: p.Source()}
}

// WithBody returns a program with the assumptions of p and another expression.
func WithBody(p *ast.Program, body *ast.Node) (*ast.Program, error) {
	return ast.NewProgram(body, p.Params(), p.Nonnegative(), p.Source())
}

// The arithmetic below folds numbers and drops 0 and 1. It keeps the shape, and
// may widen where an expression is defined (0*log(a) is 0) but never narrows it.

// Add returns a + b.
func Add(a, b *ast.Node) *ast.Node {
	switch {
	case Is(a, 0):
		return b
	case Is(b, 0):
		return a
	}
	return fold(ast.OpAdd, a, b)
}

// Sub returns a - b.
func Sub(a, b *ast.Node) *ast.Node {
	switch {
	case Is(b, 0):
		return a
	case Is(a, 0):
		return Neg(b)
	}
	return fold(ast.OpSub, a, b)
}

// Neg returns -a.
func Neg(a *ast.Node) *ast.Node {
	if a.Op() == ast.OpNeg {
		return a.Arg(0)
	}
	return ast.New(ast.OpNeg, a)
}

// Mul returns a*b.
func Mul(a, b *ast.Node) *ast.Node {
	switch {
	case Is(a, 1), Is(b, 0) && !a.IsVector():
		return b
	case Is(b, 1), Is(a, 0) && !b.IsVector():
		return a
	case Is(a, -1):
		return Neg(b)
	}
	return fold(ast.OpMul, a, b)
}

// Div returns a/b.
func Div(a, b *ast.Node) *ast.Node {
	if Is(b, 1) {
		return a
	}
	return ast.New(ast.OpDiv, a, b)
}

// Pow returns a^b.
func Pow(a, b *ast.Node) *ast.Node {
	switch {
	case Is(b, 1), Is(a, 1) && !b.IsVector():
		return a
	case Is(b, 0) && !a.IsVector():
		return One
	}
	return fold(ast.OpPow, a, b)
}

func fold(op ast.Op, a, b *ast.Node) *ast.Node {
	n := ast.New(op, a, b)
	if a.Op() == ast.OpNumber && b.Op() == ast.OpNumber {
		if r, ok := Rational(n); ok {
			return ast.NewNumber(r)
		}
	}
	return n
}
