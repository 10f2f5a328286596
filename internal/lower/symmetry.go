package lower

import (
	"cmp"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/sample"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// provedSymmetric reports whether swapping the points is proved to keep the
// value of n, and where it is defined. Part by part, a long sum of kernels stays
// within the prover's budget.
func provedSymmetric(p *ast.Program, n *ast.Node, dim int) bool {
	// The probe spares the prover, whose failures are what takes it long.
	const widest = 1 << 10 // a probe that does not fit the tree only leaves it to the prover
	at := sample.NewProbe(p, min(cmp.Or(dim, 4), widest), nil)
	failuresLeft := 4
	known := map[ast.Key]bool{}
	var symmetric func(n *ast.Node) bool
	symmetric = func(n *ast.Node) bool {
		if !n.Uses(ast.UsesX) || !n.Uses(ast.UsesY) {
			return !n.Uses(ast.UsesX | ast.UsesY)
		}
		if answer, ok := known[n.Key()]; ok {
			return answer
		}
		answer := mirrorsItself(n) || !slices.ContainsFunc(n.Args(), func(arg *ast.Node) bool { return !symmetric(arg) })
		if !answer && !n.IsVector() && failuresLeft > 0 && !at.Asymmetric(n) {
			if answer = algebra.Replaces(p, term.At(n, term.Y, term.X), n); !answer {
				failuresLeft--
			}
		}
		known[n.Key()] = answer
		return answer
	}
	return !at.Asymmetric(n) && symmetric(n)
}

// mirrorsItself reports whether n is f(x)*f(y) or its like. A sum of thousands of those needs no prover.
func mirrorsItself(n *ast.Node) bool {
	commutes := slices.Contains([]ast.Op{ast.OpMul, ast.OpDot, ast.OpMin, ast.OpMax}, n.Op())
	return commutes && n.Arg(0).Size() == n.Arg(1).Size() && term.At(n.Arg(0), term.Y, term.X).Equal(n.Arg(1))
}
