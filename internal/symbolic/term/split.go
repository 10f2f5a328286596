package term

import (
	"iter"

	"github.com/kexpr/kexpr/ast"
)

// Addends yields the terms of a sum as typed, each with its sign, 1 or -1.
func Addends(n *ast.Node) iter.Seq2[*ast.Node, int] {
	return func(yield func(*ast.Node, int) bool) {
		var visit func(n *ast.Node, sign int) bool
		visit = func(n *ast.Node, sign int) bool {
			switch n.Op() {
			case ast.OpAdd:
				return visit(n.Arg(0), sign) && visit(n.Arg(1), sign)
			case ast.OpSub:
				return visit(n.Arg(0), sign) && visit(n.Arg(1), -sign)
			case ast.OpNeg:
				return visit(n.Arg(0), -sign)
			}
			return yield(n, sign)
		}
		visit(n, 1)
	}
}

// Factors yields the factors of a product as typed, each with its power, 1 or -1.
// It takes apart only the products, quotients and negations that pass the test,
// and a negation ends with the factor -1.
func Factors(n *ast.Node, opens func(*ast.Node) bool) iter.Seq2[*ast.Node, int] {
	return func(yield func(*ast.Node, int) bool) {
		var visit func(n *ast.Node, power int) bool
		visit = func(n *ast.Node, power int) bool {
			switch op := n.Op(); {
			case op == ast.OpMul && opens(n):
				return visit(n.Arg(0), power) && visit(n.Arg(1), power)
			case op == ast.OpDiv && opens(n):
				return visit(n.Arg(0), power) && visit(n.Arg(1), -power)
			case op == ast.OpNeg && opens(n):
				return visit(n.Arg(0), power) && yield(Int(-1), 1)
			}
			return yield(n, power)
		}
		visit(n, 1)
	}
}

// Join returns the nodes joined by op from the left, with nothing folded. With none it returns 0.
func Join(op ast.Op, nodes []*ast.Node) *ast.Node {
	if len(nodes) == 0 {
		return Zero
	}
	result := nodes[0]
	for _, n := range nodes[1:] {
		result = ast.New(op, result, n)
	}
	return result
}

// Summands takes n apart through sums and through factors that do not vary, and
// visits each scale*part of scale*n. The part of a summand that does not vary is 1.
func Summands(scale, n *ast.Node, varies func(*ast.Node) bool, visit func(scale, part *ast.Node)) {
	switch op := n.Op(); {
	case !varies(n):
		visit(Mul(scale, n), One)
	case op == ast.OpAdd || op == ast.OpSub || op == ast.OpNeg:
		for addend, sign := range Addends(n) {
			Summands(Mul(Int(sign), scale), addend, varies, visit)
		}
	case op == ast.OpMul && !varies(n.Arg(0)):
		Summands(Mul(scale, n.Arg(0)), n.Arg(1), varies, visit)
	case op == ast.OpMul && !varies(n.Arg(1)):
		Summands(Mul(scale, n.Arg(1)), n.Arg(0), varies, visit)
	case op == ast.OpDiv && !varies(n.Arg(1)):
		Summands(Div(scale, n.Arg(1)), n.Arg(0), varies, visit)
	default:
		visit(scale, n)
	}
}
