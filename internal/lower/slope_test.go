package lower_test

import (
	"math"
	"testing"

	"github.com/kexpr/kexpr/internal/release/slow"
)

// The values are from mpmath, at p = 0.7.
func TestSlopesOfNormalisedExponentials(t *testing.T) {
	slow.Only(t)
	t.Parallel()
	for _, c := range []struct {
		k, by      string
		x, y, want float64
	}{
		{"normalize(exp(p*dot(x,y)) + 1)", "p", 1000.1, 1000.6, -0.11452735895635971},
		{"normalize((1 + exp(p*dot(x,y)))^2)", "p p", 1000.1, 1000.6, 0.05246606379807546},
		{"normalize(exp(p*dot(x,y)) + exp(dot(x,y)/2))", "x[0] y[0]", 30.3, 30.1, 0.6709407691164514},
		{"normalize(sinh(p*dot(x,y)))", "p", 30.3, 30.1, -0.0197219508852571},
		{"cosh(p*dot(x,y))/sqrt(cosh(p*sqnorm(x))*cosh(p*sqnorm(y)))", "p p", 1000.1, 1000.6, 0.014315919869544964},
		{"normalize(cosh(p*dot(x,y)))", "p", 0.001, 0.003, -2.2399999999458518e-11},
		{"normalize(exp(-p*dot(x,y)) + 1)", "x[0]", 20, 20.5, 3.4935501907236474e-121},
		{"normalize(sum(exp(p*x*y)))", "p", 1000.1, 1000.6, math.NaN()},
	} {
		source := nested(c.k, c.by)
		got := compiled(t, source, 1)(0.7, []float64{c.x}, []float64{c.y})
		if math.IsNaN(got) != math.IsNaN(c.want) || math.Abs(got-c.want) > 1e-12*math.Abs(c.want) {
			t.Errorf("%s at %v and %v is %v, want %v", source, c.x, c.y, got, c.want)
		}
	}
}
