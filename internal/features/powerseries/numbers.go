package powerseries

import (
	"context"
	"math"
	"math/big"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
	"github.com/kexpr/kexpr/internal/symbolic/budget"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

type wide = recurrence.Wide

// Numbers is the ring of floating-point coefficients, which have no limit to
// their exponent. It takes formulas without parameters.
type Numbers struct{}

// noise is the part of its largest addend below which a sum is only rounding error.
const noise = 0x1p-44

func (Numbers) Constant(n *ast.Node) wide { return Evaluate(n, nil) }
func (Numbers) Mul(a, b wide) wide        { return a.Mul(b) }
func (Numbers) SumCost([]wide) int        { return 0 }
func (Numbers) IsZero(a wide) bool        { return a.Frac == 0 }

func (Numbers) Scale(a wide, top, bottom int) wide {
	return a.Mul(recurrence.Widen(float64(top) / float64(bottom)))
}

func (Numbers) Sum(terms []wide) wide {
	var sum, size wide
	for _, t := range terms {
		sum, size = sum.Add(t), size.Add(t.Abs())
	}
	if sum.Abs().Less(size.Mul(recurrence.Widen(noise))) && sum.Finite() {
		return wide{}
	}
	return sum
}

func (Numbers) Node(a wide) *ast.Node {
	if !a.Finite() {
		return ast.New(ast.OpLog, term.Int(-1))
	}
	frac := term.Decimal(a.Frac)
	if a.Exp == 0 {
		return frac
	}
	return ast.New(ast.OpMul, frac, ast.New(ast.OpPow, term.Two, ast.NewNumber(new(big.Rat).SetFloat64(a.Exp))))
}

// Evaluate returns a formula without points or parameters at the given values of
// its variables, or NaN where it is undefined.
func Evaluate(n *ast.Node, variables []wide) wide {
	known := map[ast.Key]wide{}
	var value func(n *ast.Node) wide
	value = func(n *ast.Node) wide {
		v, ok := known[n.Key()]
		if !ok {
			v = evaluate(n, variables, value)
			known[n.Key()] = v
		}
		return v
	}
	return value(n)
}

func evaluate(n *ast.Node, variables []wide, value func(*ast.Node) wide) wide {
	if !Varies(n) {
		if r, ok := term.Rational(n); ok {
			return recurrence.WideRat(r)
		}
	}
	switch n.Op() {
	case ast.OpCounter:
		return variables[Number(n)]
	case ast.OpNeg:
		return value(n.Arg(0)).Neg()
	case ast.OpAdd:
		return value(n.Arg(0)).Add(value(n.Arg(1)))
	case ast.OpSub:
		return value(n.Arg(0)).Add(value(n.Arg(1)).Neg())
	case ast.OpMul:
		return value(n.Arg(0)).Mul(value(n.Arg(1)))
	case ast.OpDiv:
		return value(n.Arg(0)).Div(value(n.Arg(1)))
	case ast.OpDiv0:
		if bottom := value(n.Arg(1)); bottom.Frac != 0 {
			return value(n.Arg(0)).Div(bottom)
		}
		return wide{}
	case ast.OpPow:
		return value(n.Arg(0)).Pow(value(n.Arg(1)).Float())
	case ast.OpSqrt:
		return value(n.Arg(0)).Sqrt()
	case ast.OpExp:
		return recurrence.WideExp(value(n.Arg(0)).Float())
	case ast.OpLog:
		return recurrence.Widen(value(n.Arg(0)).Log())
	}
	if function.IsSpecial(n.Op()) {
		var args []float64
		for _, arg := range n.Args() {
			args = append(args, value(arg).Float())
		}
		return recurrence.Widen(function.Value(n.Op(), args...))
	}
	if Varies(n) {
		n = n.Map(func(arg *ast.Node) *ast.Node { return Numbers{}.Node(value(arg)) })
	}
	plain, err := reference.Constant(n)
	if err != nil {
		return recurrence.Widen(math.NaN())
	}
	return recurrence.Widen(plain[0])
}

// ColumnOf returns i if n is x[i], counted from the start.
func ColumnOf(n *ast.Node) (i int, ok bool) {
	if n.Op() != ast.OpIndex || n.Arg(0).Op() != ast.OpX {
		return 0, false
	}
	i, ok = term.Whole(n.Arg(1))
	return i, ok && i >= 0
}

// OfColumns returns n with variable i in place of column i of x.
func OfColumns(n *ast.Node) *ast.Node {
	return term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		if i, ok := ColumnOf(n); ok {
			return Variable(i)
		}
		return n.Map(recur)
	})
}

// Polynomial returns the terms of n, if it is plainly a polynomial of at most
// that degree in the variables, and holds no point.
func Polynomial(n *ast.Node, degree int) ([]Term[wide], bool) {
	if n.Uses(ast.UsesX|ast.UsesY) || Degree(n) > degree {
		return nil, false
	}
	terms, err := New(Numbers{}, degree, budget.New(context.Background(), 1<<26)).Terms(n)
	return terms, err == nil
}
