package main

import (
	"regexp"
	"strings"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/files/kx"
	"github.com/kexpr/kexpr/internal/solve/estimator"
	"github.com/kexpr/kexpr/simplify"
)

// longPoint matches a vector of more than 16 elements, and captures those.
var longPoint = regexp.MustCompile(`(\[(?:[^],]*, ){16})[^]]*]`)

// warnIfRefuted shows the witness if p is no valid kernel on points of dim
// columns, or of some number of columns when dim is 0.
func (s *session) warnIfRefuted(p *ast.Program, dim int) error {
	v := estimator.Refute(s.ctx, p, dim)
	if v == nil {
		return s.ctx.Err()
	}
	var witness page
	(&checkWitness{v.Witness.Points, kx.AllShaped(p, v.Witness.Params), v.Witness.Gram}).write(&witness)
	text := longPoint.ReplaceAllString(strings.TrimSuffix(witness.String(), "\n"), "$1...] (kexpr check shows it all)")
	s.notef("warning: %s: %s\n%s", estimator.Refuted, v.Reason, text)
	s.suggestDomain(p, dim, v)
	return nil
}

func (s *session) suggestDomain(p *ast.Program, dim int, v *simplify.Validity) {
	if advice := estimator.DomainAdvice(s.ctx, p, dim, v); advice != "" {
		s.notef("note: %s", advice)
	}
}
