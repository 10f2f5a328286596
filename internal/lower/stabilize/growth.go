package stabilize

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A gauge finds the operations that overflow on points of ordinary size.
type gauge struct {
	p     *ast.Program
	known map[ast.Key]int
}

func newGauge(p *ast.Program) gauge { return gauge{p, map[ast.Key]int{}} }

// count returns how many of them n holds.
func (g gauge) count(n *ast.Node) int {
	count, ok := g.known[n.Key()]
	if ok || !n.Uses(points) {
		return count
	}
	for _, arg := range n.Args() {
		count += g.count(arg)
	}
	switch n.Op() {
	case ast.OpSinh, ast.OpCosh:
		count++
	case ast.OpExp:
		if !algebra.SignOf(g.p, n.Arg(0)).Nonpositive() {
			count++
		}
	case ast.OpPow:
		if power, whole := term.Whole(n.Arg(1)); whole && power > 16 {
			count++
		}
	}
	g.known[n.Key()] = count
	return count
}

// cancel takes the simplified form of n where two such operations meet and it
// has fewer of them, as tanh has for sinh/cosh, without more sums that may cancel.
func (g gauge) cancel(n *ast.Node) *ast.Node {
	const largest = 100 // beyond which simplifying each part would take noticeable time
	meet := isSum(n) || slices.Contains([]ast.Op{ast.OpMul, ast.OpDiv, ast.OpDiv0, ast.OpLog}, n.Op())
	if !meet || n.IsVector() || n.Size() > largest || slices.ContainsFunc(n.Args(), func(arg *ast.Node) bool { return g.count(arg) == 0 }) {
		return n
	}
	if simple := algebra.Tidy(g.p, n); g.count(simple) < g.count(n) && cancellations(simple) <= cancellations(n) {
		return simple.At(n.Pos())
	}
	return n
}
