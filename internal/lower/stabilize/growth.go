package stabilize

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// An overflowCounter finds the operations that overflow on points of ordinary size.
type overflowCounter struct {
	p     *ast.Program
	known map[ast.Key]int
}

// count returns how many of them n holds.
func (c overflowCounter) count(n *ast.Node) int {
	count, ok := c.known[n.Key()]
	if ok || !n.Uses(points) {
		return count
	}
	for _, arg := range n.Args() {
		count += c.count(arg)
	}
	switch n.Op() {
	case ast.OpExp:
		if !algebra.SignOf(c.p, n.Arg(0)).Nonpositive() {
			count++
		}
	case ast.OpPow:
		if power, whole := term.Whole(n.Arg(1)); whole && power > 16 {
			count++
		}
	default:
		if row := function.Of(n.Op()); row != nil && row.Overflows {
			count++
		}
	}
	c.known[n.Key()] = count
	return count
}

// cancel takes the simplified form of n where two such operations meet and it
// has fewer of them, as tanh has for sinh/cosh, without more sums that may cancel.
func (c overflowCounter) cancel(n *ast.Node) *ast.Node {
	const largest = 100 // beyond which simplifying each part would take noticeable time
	meet := isSum(n) || slices.Contains([]ast.Op{ast.OpMul, ast.OpDiv, ast.OpDiv0, ast.OpLog}, n.Op())
	if !meet || n.IsVector() || n.Size() > largest || slices.ContainsFunc(n.Args(), func(arg *ast.Node) bool { return c.count(arg) == 0 }) {
		return n
	}
	if simple := algebra.Tidy(c.p, n); c.count(simple) < c.count(n) && cancellations(simple) <= cancellations(n) {
		return simple.At(n.Pos())
	}
	return n
}
