package term

import "github.com/kexpr/kexpr/ast"

// Row returns row i of m, a matrix of so many rows, selected at the leaves.
func Row(m *ast.Node, i, rows int) *ast.Node {
	return Transform(m, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		switch {
		case !n.IsVector():
			return n
		case n.Op().ByElement():
			return n.Map(recur)
		case n.Op() == ast.OpVector && len(n.Args())%rows == 0:
			columns := len(n.Args()) / rows
			return ast.New(ast.OpVector, n.Args()[i*columns:][:columns]...).At(n.Pos())
		}
		return n.Row(i, rows).At(n.Pos())
	})
}

// AsProduct takes A @ v apart into the rows of A, and v. For any other node it returns nil.
func AsProduct(n *ast.Node) (rows []*ast.Node, v *ast.Node) {
	if n.Op() != ast.OpVector {
		return nil, nil
	}
	for _, item := range n.Args() {
		if item.Op() != ast.OpDot || !item.Arg(0).IsVector() || !item.Arg(1).IsVector() || v != nil && !item.Arg(1).Equal(v) {
			return nil, nil
		}
		rows, v = append(rows, item.Arg(0)), item.Arg(1)
	}
	return rows, v
}

// Product returns A @ v for the rows of A.
func Product(rows []*ast.Node, v *ast.Node, pos ast.Pos) *ast.Node {
	items := make([]*ast.Node, len(rows))
	for i, row := range rows {
		items[i] = ast.New(ast.OpDot, row, v).At(pos)
	}
	return ast.New(ast.OpVector, items...).At(pos)
}
