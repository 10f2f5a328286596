package term

import "github.com/kexpr/kexpr/ast"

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
