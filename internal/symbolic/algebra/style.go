package algebra

import (
	"strings"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Cost is how long n looks: its characters and operations, and more for what a person would not write.
func Cost(n *ast.Node) int {
	text := n.String()
	return len(text) - strings.Count(text, " ") - strings.Count(text, ")") + n.Size() + awkwardness(n)
}

var oneHalf = term.Ratio(1, 2)

func awkwardness(n *ast.Node) int {
	args, total := n.Args(), 0
	for _, arg := range args {
		total += awkwardness(arg)
	}
	switch op := n.Op(); {
	case isProduct(n) && withoutMinus(args[1]) != nil, op == ast.OpAdd && withoutMinus(args[1]) != nil: // a*-b, a + -b
		total += 4
	case op == ast.OpDiv && (args[0].Op() == ast.OpDiv || startsWithFraction(args[0])): // a/b/c, 1/2*a/b
		total += 3
	case op == ast.OpPow && (args[0].Op() == ast.OpPow || args[0].Op() == ast.OpExp): // (a^b)^c
		total += 6
	case op == ast.OpPow && args[1].Equal(oneHalf), (op == ast.OpSqNorm || op == ast.OpNorm) && !args[0].IsVector(): // a^(1/2), sqnorm(x[0])
		total += 6
	case (op == ast.OpSqNorm || op == ast.OpNorm) && args[0].Op() == ast.OpDiv && !args[0].Arg(1).IsVector(): // norm(v/a)
		total += 4
	case op == ast.OpMul && args[1].Op() == ast.OpDiv: // a*(b/c)
		total += 4
	case op == ast.OpMul && (args[1].Op() == ast.OpNumber || args[0].Op() == ast.OpDiv): // a*2, a/b*c
		total++
	case op == ast.OpSub && withoutMinus(args[0]) != nil: // -a - b
		total += 3
	}
	if n.IsVector() && n.Op().ByElement() {
		total += 2 // sqdist(x, y)/s^2 and not sqnorm((x - y)/s)
	}
	return total
}

func isProduct(n *ast.Node) bool { return n.Op() == ast.OpMul || n.Op() == ast.OpDiv }

func startsWithFraction(n *ast.Node) bool {
	for n.Op() == ast.OpMul {
		n = n.Arg(0)
	}
	return n.Op() == ast.OpNumber && !n.Rat().IsInt()
}

// withoutMinus returns -n if n is written with a leading minus, and otherwise nil.
func withoutMinus(n *ast.Node) *ast.Node {
	switch {
	case n.Op() == ast.OpNeg, n.Op() == ast.OpNumber && n.Rat().Sign() < 0:
		return term.Neg(n)
	case isProduct(n):
		if first := withoutMinus(n.Arg(0)); first != nil {
			return Neat(ast.New(n.Op(), first, n.Arg(1)))
		}
	}
	return nil
}

// Neat does at the root of n what nobody would call a step: it drops a 0 or a 1,
// a double minus and needless brackets. The result is defined wherever n is.
func Neat(n *ast.Node) *ast.Node {
	switch n.Op() {
	case ast.OpAdd:
		return joined(n.Arg(0), n.Arg(1))
	case ast.OpSub:
		if positive := withoutMinus(n.Arg(1)); positive != nil {
			return joined(n.Arg(0), positive)
		}
		return term.Sub(n.Arg(0), n.Arg(1))
	case ast.OpMul:
		return chained(n.Arg(0), n.Arg(1))
	case ast.OpDiv:
		if a := n.Arg(0); a.Op() == ast.OpDiv {
			return term.Div(a.Arg(0), chained(n.Arg(1), a.Arg(1)))
		}
		return term.Div(n.Arg(0), n.Arg(1))
	case ast.OpNeg:
		return opposite(n.Arg(0))
	case ast.OpPow:
		return term.Pow(n.Arg(0), n.Arg(1))
	case ast.OpExp:
		if term.Is(n.Arg(0), 0) {
			return term.One
		}
	}
	return n
}

// opposite returns -n, with the minus on the first factor.
func opposite(n *ast.Node) *ast.Node {
	if positive := withoutMinus(n); positive != nil {
		return positive
	}
	if isProduct(n) {
		return ast.New(n.Op(), opposite(n.Arg(0)), n.Arg(1))
	}
	return term.Neg(n)
}

// joined returns a + b, without brackets around b.
func joined(a, b *ast.Node) *ast.Node {
	switch positive := withoutMinus(b); {
	case term.Is(a, 0):
		return b
	case b.Op() == ast.OpAdd || b.Op() == ast.OpSub:
		return ast.New(b.Op(), joined(a, b.Arg(0)), b.Arg(1))
	case positive != nil:
		return term.Sub(a, positive)
	}
	return term.Add(a, b)
}

// chained returns a*b, without brackets around b.
func chained(a, b *ast.Node) *ast.Node {
	switch positive := withoutMinus(b); {
	case term.Is(a, 1):
		return b
	case positive != nil:
		return chained(opposite(a), positive)
	case isProduct(b):
		return ast.New(b.Op(), chained(a, b.Arg(0)), b.Arg(1))
	}
	return term.Mul(a, b)
}
