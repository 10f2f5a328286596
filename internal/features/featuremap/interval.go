package featuremap

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/interval"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// enclose bounds a scalar formula where it is defined on the ball, for variables in the given intervals.
func (b *ball) enclose(n *ast.Node, variables []interval.Interval) interval.Interval {
	known := map[ast.Key]interval.Interval{}
	var of func(n *ast.Node) interval.Interval
	of = func(n *ast.Node) interval.Interval {
		r, ok := known[n.Key()]
		if !ok {
			if n.Op() == ast.OpCounter {
				return variables[powerseries.Number(n)]
			}
			r = b.encloseNode(term.Folded(n), of)
			known[n.Key()] = r
		}
		return r
	}
	return of(n)
}

func (b *ball) encloseNode(n *ast.Node, of func(*ast.Node) interval.Interval) interval.Interval {
	length := interval.Interval{Hi: b.radius}
	switch op := n.Op(); {
	case op == ast.OpNumber:
		return interval.Rat(n.Rat())
	case op == ast.OpPi:
		return interval.Pi
	case op == ast.OpIndex && n.Arg(0).Equal(term.X) && b.Program.Nonnegative():
		return length
	case op == ast.OpIndex && n.Arg(0).Equal(term.X):
		return length.Hull(length.Neg())
	case op == ast.OpSqNorm && n.Arg(0).Equal(term.X):
		return length.Mul(length)
	case op == ast.OpNorm:
		return of(term.Definition(n))
	case !op.ByElement():
		if written := b.WrittenOut(n); !written.Equal(n) {
			return of(written)
		}
		return interval.All
	}
	var args []interval.Interval
	for _, arg := range n.Args() {
		args = append(args, of(arg))
	}
	return function.Bounds(n.Op(), args...)
}
