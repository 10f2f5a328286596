package term

import "github.com/kexpr/kexpr/ast"

// Swapped returns n(y, x). Unlike At, it leaves each normalize and dim as it is.
func Swapped(n *ast.Node) *ast.Node {
	return Substitute(n, func(part *ast.Node) *ast.Node {
		switch {
		case !part.Uses(ast.UsesX | ast.UsesY):
			return part
		case part.Op() == ast.OpX:
			return Y
		case part.Op() == ast.OpY:
			return X
		}
		return nil
	})
}

// At returns n with x and y put in place of the two points. Each normalize is
// written out, since it would swap the new points and not the old ones.
func At(n, x, y *ast.Node) *ast.Node {
	return Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		switch n.Op() {
		case ast.OpX:
			return x
		case ast.OpY:
			return y
		case ast.OpNormalize:
			return recur(Normalized(n.Arg(0)).At(n.Pos()))
		}
		return n.Map(recur)
	})
}

// Normalized returns the definition of normalize(k).
func Normalized(k *ast.Node) *ast.Node {
	length := func(point *ast.Node) *ast.Node { return ast.New(ast.OpSqrt, At(k, point, point)) }
	return ast.New(ast.OpDiv0, k, ast.New(ast.OpMul, length(X), length(Y)))
}

// SetParams returns n with the bound values of p in place of their parameters.
// Every diff by one of them must have been worked out first.
func SetParams(p *ast.Program, n *ast.Node) *ast.Node {
	return SetSomeParams(p, n, func(string) bool { return true })
}

// SetSomeParams is SetParams for the parameters that are chosen by name.
func SetSomeParams(p *ast.Program, n *ast.Node, chosen func(string) bool) *ast.Node {
	return Substitute(n, func(n *ast.Node) *ast.Node {
		leaf, i, rows := n.AsRow()
		if leaf == nil {
			leaf, rows = n, 1
		}
		if leaf.Op() != ast.OpParam || !chosen(leaf.Name()) {
			return nil
		}
		param, _ := p.Param(leaf.Name())
		if param.Value == nil {
			return nil
		}
		columns := len(param.Value) / rows
		return Value(param.Value[i*columns:][:columns], param.Vector).At(n.Pos())
	})
}
