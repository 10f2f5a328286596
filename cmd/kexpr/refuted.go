package main

import (
	"strings"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/simplify"
)

// warnIfRefuted shows the witness if p is no valid kernel on points of dim
// columns, or of some number of columns when dim is 0.
func (s *session) warnIfRefuted(p *ast.Program, dim int) error {
	v, err := simplify.Check(s.ctx, p, simplify.Dim(dim))
	if err != nil || v.Witness == nil {
		return s.ctx.Err() // a question that cannot be asked refutes nothing
	}
	var witness page
	(&checkWitness{v.Witness.Points, paramValues(p, v.Witness.Params), v.Witness.Gram}).write(&witness)
	s.notef("warning: this is not a valid (positive semi-definite) kernel: %s\n%s", v.Reason, strings.TrimSuffix(witness.String(), "\n"))
	return nil
}
