package powerseries

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Endless is the degree of what is not plainly a polynomial.
const Endless = 1 << 30

// Degree returns a degree that the series of n does not go beyond.
func Degree(n *ast.Node) int {
	known := map[ast.Key]int64{}
	var degree func(n *ast.Node) int64
	degree = func(n *ast.Node) int64 {
		d, ok := known[n.Key()]
		if ok || !Varies(n) {
			return d
		}
		d = Endless
		switch n.Op() {
		case ast.OpCounter:
			d = 1
		case ast.OpNeg:
			d = degree(n.Arg(0))
		case ast.OpAdd, ast.OpSub:
			d = max(degree(n.Arg(0)), degree(n.Arg(1)))
		case ast.OpMul:
			d = degree(n.Arg(0)) + degree(n.Arg(1))
		case ast.OpDiv:
			if !Varies(n.Arg(1)) {
				d = degree(n.Arg(0))
			}
		case ast.OpPow:
			if exponent, ok := term.Whole(n.Arg(1)); ok && exponent >= 0 {
				d = degree(n.Arg(0)) * int64(exponent)
			}
		}
		known[n.Key()] = min(d, Endless)
		return min(d, Endless)
	}
	return int(degree(n))
}
