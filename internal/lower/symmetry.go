package lower

import (
	"cmp"
	"math"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// provedSymmetric reports whether swapping the points is proved to keep the
// value of n, and where it is defined. Part by part, a long sum of kernels stays
// within the prover's budget.
func provedSymmetric(p *ast.Program, n *ast.Node, dim int) bool {
	at := probe(p, cmp.Or(dim, 4))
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
		answer := !slices.ContainsFunc(n.Args(), func(arg *ast.Node) bool { return !symmetric(arg) })
		if !answer && !n.IsVector() && failuresLeft > 0 && !visiblyAsymmetric(n, at) {
			if answer = algebra.Replaces(p, term.At(n, term.Y, term.X), n); !answer {
				failuresLeft--
			}
		}
		known[n.Key()] = answer
		return answer
	}
	return !visiblyAsymmetric(n, at) && symmetric(n)
}

// probe returns some values that every declaration allows.
func probe(p *ast.Program, dim int) reference.Values {
	spread := func(n int, step float64) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = (1 + math.Mod(float64(i+1)*step, 1)) / 4
		}
		return values
	}
	at := reference.Values{X: spread(dim, math.Phi), Y: spread(dim, math.Pi), Params: map[string][]float64{}}
	for _, param := range p.Params() {
		n := 1
		if param.Vector {
			n = cmp.Or(len(param.Value), dim)
		}
		at.Params[param.Name] = spread(n, math.E)
	}
	return at
}

// visiblyAsymmetric spares the prover, whose failures are what takes it long.
func visiblyAsymmetric(n *ast.Node, at reference.Values) bool {
	forth, errForth := reference.Eval(n, at)
	at.X, at.Y = at.Y, at.X
	back, errBack := reference.Eval(n, at)
	return errForth == nil && errBack == nil && math.Abs(forth.Mid-back.Mid) > forth.Rad+back.Rad
}
