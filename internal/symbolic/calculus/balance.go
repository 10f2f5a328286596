package calculus

import (
	"math"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A Balancer writes out a normalised kernel with exp(size(x) + size(y)) cancelled from it, and returns nil for any
// other tree or if the size does not move. The value is the same for every size, so no max that it adds is a kink.
type Balancer func(p *ast.Program, n *ast.Node, moves func(*ast.Node) bool) (balanced, size *ast.Node)

// balanced returns the derivative n, given its plain formula. Where a normalised kernel in it
// is large, the terms of that overflow or cancel, so there it differentiates the balanced form.
func (r *resolver) balanced(n, plain *ast.Node) *ast.Node {
	if r.balance == nil {
		return plain
	}
	w, sizes := newWorkspace(r.p, true), term.Zero
	w.asWritten = true
	moves := func(n *ast.Node) bool {
		return slices.ContainsFunc(r.variables, func(v *ast.Node) bool { return w.depends(n, v) })
	}
	rewritten := term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		balanced, size := r.balance(r.p, n, moves)
		if balanced == nil || size.Uses(ast.UsesCounter) {
			return n.Map(recur)
		}
		typed := term.Normalized(n)
		for part := range term.All(balanced) {
			if part.Op() == ast.OpMax && !term.Contains(typed, part) {
				w.joints[part.Key()], w.fixed[part.Key()] = math.MaxInt, true
			}
		}
		sizes = term.Add(sizes, term.Add(abs(size), abs(term.Swapped(size))))
		return balanced
	})
	if term.Is(sizes, 0) {
		return plain
	}
	far, _, err := w.derivative(term.At(rewritten, term.X, term.Y), r.dim)
	if err != nil || far.Size()+plain.Size() > term.MaxSize/2 {
		far = ifLess(sizes, term.Int(16), plain, undefined)
	}
	return ifLess(sizes, term.Two, plain, far)
}
