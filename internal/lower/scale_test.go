package lower_test

import (
	"testing"

	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
)

// A scale that is carried apart has kinks where the kernel has none, and a lifted wave hides its angle.
func TestGradientOfRewrittenForms(t *testing.T) {
	t.Parallel()
	for _, source := range []string{
		"log(1 + exp(a - 1 + x[0]))", "exp(a - 1 + x[0])/(3 + exp(a - 1 + x[0]))", "sinh(a - 1 + x[0])/(2 + cosh(a - 1 + x[0]))",
		"log(cosh(a*y[0] - b))", "normalize(b + exp(a*dot(x,y)))", "normalize(cosh(a*dot(x,y)) + b*dot(x,y)^5)", "normalize((b + a*dot(x,y))^40)",
		"(1 + a*dot(x,y)/100)^(100*b)", "cos(2*pi*a*(x[0] - y[0]))*periodic(x, y, b, a)", "cosine(x + a, y*b)", "dot(x,y)*gaussian(x, y, a)",
		"log(sum(exp(a*x*y + b)))", "normalize(sum(exp(a*x*y)) + b*prod(cosh(x*y)))", "cos(greatcircle(90*a*x, 720*b*y))", "sin(a*abs(x[0] - b))^2",
	} {
		for _, x := range [][]float64{{0, 0}, {0.3, -0.4}, {0.5, 0.25}} {
			at := reference.Values{X: x, Y: []float64{0.5, 0.25}, Params: map[string][]float64{"a": {1}, "b": {0.5}}}
			checkGradient(t, parse(t, source), lower.Options{}, at)
		}
	}
}
