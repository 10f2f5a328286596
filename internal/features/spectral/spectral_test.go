package spectral_test

import (
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/factorize"
	"github.com/kexpr/kexpr/internal/features/spectral"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

func TestRefusesConditional(t *testing.T) {
	square := term.Pow(factorize.Column(0), term.Two)
	gaussian := func(square *ast.Node) *ast.Node { return ast.New(ast.OpExp, term.Neg(square)) }
	if s, ok := spectral.Of(t.Context(), gaussian(square), 1, nil); !ok || s.Mass != 1 {
		t.Errorf("the Gaussian has the mass %v, %v", s.Mass, ok)
	}
	// Near the origin, both look like the Gaussian.
	for _, profile := range []*ast.Node{
		gaussian(ast.New(ast.OpIfLess, square, term.One, square, term.One)),
		ast.New(ast.OpIfLess, square, term.One, gaussian(square), term.Zero),
	} {
		if _, ok := spectral.Of(t.Context(), profile, 1, nil); ok {
			t.Errorf("%v has a spectrum", profile)
		}
	}
}
