package stabilize

import (
	"cmp"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// subtractFirst turns A @ x - A @ y into A @ (x - y), also within a distance.
// Far from the origin the two products would be rounded before they cancel.
func subtractFirst(n *ast.Node) *ast.Node {
	op := n.Op()
	if op != ast.OpSub && op != ast.OpDist && op != ast.OpSqDist && op != ast.OpL1Dist {
		return n
	}
	d := mappedDifference(n.Arg(0), n.Arg(1))
	switch {
	case d == nil:
		return n
	case op == ast.OpDist:
		d = ast.New(ast.OpNorm, d)
	case op == ast.OpSqDist:
		d = ast.New(ast.OpSqNorm, d)
	case op == ast.OpL1Dist:
		d = ast.New(ast.OpSum, ast.New(ast.OpAbs, d))
	}
	return d.At(n.Pos())
}

// mappedDifference returns u - v with the subtraction inside a matrix that both
// apply, perhaps scaled, shifted or selected from. If there is none it returns nil.
func mappedDifference(u, v *ast.Node) *ast.Node {
	if u.Op() != v.Op() || !u.Uses(points) || len(u.Args()) != len(v.Args()) {
		return nil
	}
	if rows, a := term.AsProduct(u); rows != nil {
		others, b := term.AsProduct(v)
		shared := func(r, s *ast.Node) bool { return r.Equal(s) && !r.Uses(points) }
		if !slices.EqualFunc(rows, others, shared) {
			return nil
		}
		return term.Product(rows, cmp.Or(mappedDifference(a, b), dropOffsets(ast.New(ast.OpSub, a, b).At(u.Pos()))), u.Pos())
	}
	op, args := u.Op(), u.Args()
	moving := slices.IndexFunc(args, func(arg *ast.Node) bool { return arg.Uses(points) })
	for i, arg := range args {
		if i != moving && (arg.Uses(points) || !arg.Equal(v.Arg(i))) {
			return nil
		}
	}
	switch {
	case op == ast.OpMul, op == ast.OpNeg, op == ast.OpIndex, op == ast.OpSlice, op == ast.OpDiv && moving == 0:
	case isSum(u):
		args[1-moving] = term.Mul(term.Zero, args[1-moving]) // the length of a vector is still checked
	default:
		return nil
	}
	if args[moving] = mappedDifference(args[moving], v.Arg(moving)); args[moving] == nil {
		return nil
	}
	return ast.New(op, args...).At(u.Pos())
}
