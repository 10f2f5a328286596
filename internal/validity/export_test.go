package validity

import (
	"context"

	"github.com/kexpr/kexpr/ast"
)

// RulesProve leaves the rules on their own, since the sample would hide most of their mistakes.
func RulesProve(p *ast.Program, dim int, effort Effort) bool {
	d := newDeriver(context.Background(), p, dim, effort)
	d.unsampled = true
	result, err := d.derive(p.Body(), unbound)
	return err == nil && result.Steps != nil
}
