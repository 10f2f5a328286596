package estimator

import (
	"context"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/validity"
	"github.com/kexpr/kexpr/simplify"
)

// Refuted starts the warning about a kernel that has a witness.
const Refuted = "this is not a valid (positive semi-definite) kernel"

// Refute returns the verdict if p is no valid kernel on points of dim columns, or of some number
// of columns when dim is 0. Otherwise it returns nil: a question that cannot be asked refutes nothing.
func Refute(ctx context.Context, p *ast.Program, dim int) *simplify.Validity {
	v, err := simplify.Check(ctx, p, simplify.Dim(symbolicDim(dim)))
	if err != nil || v.Witness == nil {
		return nil
	}
	return v
}

// DomainAdvice says so if a kernel that v refutes is valid on points with no negative coordinate. Otherwise it is empty.
func DomainAdvice(ctx context.Context, p *ast.Program, dim int, v *simplify.Validity) string {
	if v.Witness == nil || slices.Min(slices.Concat(v.Witness.Points...)) >= 0 {
		return ""
	}
	narrow, err := ast.NewProgram(p.Body(), p.Params(), true, p.Source())
	if err != nil {
		return ""
	}
	if proof, _ := validity.Derive(ctx, narrow, symbolicDim(dim), validity.Brief); proof.Steps == nil {
		return ""
	}
	return `it is valid where no coordinate is below 0; if that holds of your data, start the program with "domain nonnegative;"`
}

// symbolicDim returns the number of columns to reason about. Answers are tried on
// whole points, so for very long ones that is 0, which stands for any.
func symbolicDim(dim int) int {
	if dim > 1<<12 {
		return 0
	}
	return dim
}
