package featuremap

import (
	"errors"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/features/spectral"
	"github.com/kexpr/kexpr/internal/prove/examine"
	"github.com/kexpr/kexpr/internal/release/slow"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
)

func contradicts(t *testing.T, what string, err error) {
	t.Helper()
	if !errors.As(err, new(*examine.Contradiction)) || !strings.Contains(err.Error(), "at x = [") {
		t.Errorf("%s: got %v, want a contradiction that shows its point", what, err)
	}
}

// A wrong rule is planted by deriving from another formula than the program's.
func TestTrialCatchesWrongRules(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ rule, kernel, read string }{
		{"sqrt(a^2) is a", "sqrt((1 + dot(x,y))^2)", "1 + dot(x,y)"},
		{"div0 is a division", "div0(exp(dot(x,y)) - 1, dot(x,y))", "(exp(dot(x,y)) - 1)/dot(x,y)"},
		{"cos(0) is 2", "exp(cos(x[0] - y[0]) + 1)", "exp(cos(x[0] - y[0]) + 2)"},
		{"sinh is its argument", "sinh(dot(x,y))", "dot(x,y)"},
		{"a scale may be rounded", "gaussian(x,y,a)", "gaussian(x,y,1.001*a)"},
	} {
		e := expanded(c.read)
		e.Program = must(grammar.Parse(c.kernel))
		_, err := e.Cut(examine.Planted(t.Context()), 4, Symbolic)
		contradicts(t, c.rule, err)
	}
	for kernel, read := range map[string]string{
		"gaussian(x,y) + white(x,y)/2": "1.5*gaussian(x,y)",
		"matern12(x,y,1e6)":            "matern32(x,y,1e6)",
		"gaussian(x,y)":                "1.001*gaussian(x,y)",
	} {
		spectrum := must(spectrumOf(t.Context(), must(grammar.Parse(read)), 2))
		frequencies := must(draw(t.Context(), spectrum, trialDraws(2), 2, 0))
		contradicts(t, kernel, examineFrequencies(examine.Planted(t.Context()), newTrial(must(grammar.Parse(kernel)), 2), spectrum.Mass, frequencies, spectral.MostBias))
	}
}

// These need no proof of validity, which a user's kernel does. Each is valid up to its dimension, and not above.
func TestNumericalSpectra(t *testing.T) {
	t.Parallel()
	const draws, r = 50_000, "let r = dist(x,y); "
	const stricter = -0.02 // these seeded draws stay within half of what a trial allows
	for i, c := range []struct {
		source string
		dim    int
		valid  bool
	}{
		{"wendland(x,y,2)", 3, true}, {"wendland(x,y,[1,5])", 2, true}, {"spherical(x,y,1e-3)", 3, true}, {"max(0, 1 - abs(x[0] - y[0]))", 2, true},
		{r + "if(r == 0, 1, sin(r)/r)", 3, true}, {r + "exp(-r)*cos(r)", 2, true}, {r + "max(0, 1 - r)^5", 8, true}, {r + "1/cosh(r)", 5, true},
		{"1 + wendland(x[:2], y[:2])*matern(x[2], y[2], 0.3)", 3, true}, {"prod(max(0, 1 - abs(x - y)/[1,2,3]))", 3, true},
		{r + "max(0, 1 - r)", 2, false}, {"gaussian(x,y) + white(x,y)", 1, false},
	} {
		if slow.Skips(i) {
			continue
		}
		t.Run(c.source, func(t *testing.T) {
			t.Parallel()
			p := must(grammar.Parse(c.source))
			spectrum, ok := spectral.Of(t.Context(), must(profileOf(algebra.NewScope(t.Context(), p, c.dim), p, c.dim)), c.dim, compileProfile)
			if ok != c.valid {
				t.Fatalf("it has a spectrum: %v", ok)
			}
			if !ok {
				return
			}
			if err := examineFrequencies(t.Context(), newTrial(p, c.dim), spectrum.Mass, must(draw(t.Context(), spectrum, draws, c.dim, 1)), stricter); err != nil {
				t.Error(err)
			}
		})
	}
}
