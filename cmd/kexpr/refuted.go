package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/files/kx"
	"github.com/kexpr/kexpr/internal/solve/estimator"
	"github.com/kexpr/kexpr/internal/validity"
	"github.com/kexpr/kexpr/simplify"
)

// longPoint matches a vector of more than 16 elements, and captures those.
var longPoint = regexp.MustCompile(`(\[(?:[^],]*, ){16})[^]]*]`)

// warnIfRefuted shows the witness if p is no valid kernel on points of dim
// columns, or of some number of columns when dim is 0.
func (s *session) warnIfRefuted(p *ast.Program, dim int) error {
	dim = estimator.SymbolicDim(dim)
	v, err := simplify.Check(s.ctx, p, simplify.Dim(dim))
	if err != nil || v.Witness == nil {
		return s.ctx.Err() // a question that cannot be asked refutes nothing
	}
	var witness page
	(&checkWitness{v.Witness.Points, kx.AllShaped(p, v.Witness.Params), v.Witness.Gram}).write(&witness)
	text := longPoint.ReplaceAllString(strings.TrimSuffix(witness.String(), "\n"), "$1...] (kexpr check shows it all)")
	s.notef("warning: this is not a valid (positive semi-definite) kernel: %s\n%s", v.Reason, text)
	s.suggestDomain(p, dim, v)
	return nil
}

// suggestDomain says so if a kernel that is refuted is valid on points with no negative coordinate.
func (s *session) suggestDomain(p *ast.Program, dim int, v *simplify.Validity) {
	if v.Witness == nil || slices.Min(slices.Concat(v.Witness.Points...)) >= 0 {
		return
	}
	narrow, err := ast.NewProgram(p.Body(), p.Params(), true, p.Source())
	if err != nil {
		return
	}
	if proof, _ := validity.Derive(s.ctx, narrow, dim, validity.Brief); proof.Steps != nil {
		s.notef("note: it is valid where no coordinate is below 0; if that holds of your data, start the program with \"domain nonnegative;\"")
	}
}
