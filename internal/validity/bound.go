package validity

import (
	"context"

	"github.com/kexpr/kexpr/ast"
)

// Nonnegative reports whether a short derivation shows that n is never below 0.
// Beyond signs it knows that a valid kernel is bounded by its diagonal.
func Nonnegative(program *ast.Program, n *ast.Node) bool {
	p := newProver(context.Background(), program, 0, Brief/2)
	return p.bounded(p.plain(n)).Nonnegative()
}
