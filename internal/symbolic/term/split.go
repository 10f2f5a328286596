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
