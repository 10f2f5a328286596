package validity

import (
	"context"

	"github.com/kexpr/kexpr/ast"
)

// RulesProve leaves the rules on their own, since the sample would hide most of their mistakes.
func RulesProve(program *ast.Program, dim int, effort Effort) bool {
	p := newProver(context.Background(), program, dim, effort)
	p.unsampled = true
	result, err := p.derive(program.Body())
	return err == nil && result.Steps != nil
}
