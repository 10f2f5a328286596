// Package termtest draws random programs and points for property tests.
package termtest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// MinDim is the least number of columns that every drawn expression accepts.
const MinDim = 3

// Params are values for the scalar parameters that drawn expressions may hold.
var Params = map[string][]float64{"a": {0.75}, "b": {1.5}}

// A Source draws the same sequence for the same seed.
type Source struct{ *rand.Rand }

// New returns a seeded Source.
func New(seed uint64) Source { return Source{rand.New(rand.NewPCG(seed, 0))} }

// In a form, S and V stand for a scalar and for a vector as long as a point.
var (
	scalarLeaves = []string{"a", "b", "2", "1/3", "0.5", "1", "x[0]", "y[0]", "x[2]", "y[1]", "dot(x, y)", "sqdist(x, y)", "dot(x, y)", "dist(x, y)"}
	vectorLeaves = []string{"x", "y", "x", "y", "(x - y)", "(x*y)"}
	scalarForms  = []string{
		"(S + S)", "(S - S)", "(S*S)", "(S/S)", "(S + S)", "(S*S)", "(-S)", "(S)^2", "(S)^3", "(S)^-1", "(S)^0.5", "(S)^a", "(1 + (S)^2)^-b",
		"exp(S)", "exp(-S)", "log(S)", "sqrt(S)", "abs(S)", "sin(S)", "cos(pi*S)", "tanh(S)", "sinh(S)", "cosh(S)", "atan(S)",
		"asin(S/4)", "acos(S/4)", "min(S, S)", "max(S, S)", "div0(S, S)", "normalize(S)", "series((S)^n/factorial(n), n, 0, 2)",
		"sum(V)", "prod(V)", "norm(V)", "sqnorm(V)", "dot(V, V)", "dist(V, V)", "sqdist(V, V)", "l1dist(V, V)", "V[1]", "(S/dim(V))",
		"dot(V[1:], V[1:])", "sqdist(V[:2], [S, S])", "dot(concat(V, S), concat(V, [S]))",
		"gaussian(V, V, a)", "cosine(V, V)", "matern32(V, V, b)", "rq(V, V, a, b)", "periodic(V, V, 3)", "polynomial(V, V)",
	}
	vectorForms = []string{
		"(V + V)", "(V - V)", "(V*V)", "(S*V)", "(V/b)", "(V + S)", "(V^2)", "exp(V)", "sin(V)", "abs(V)", "tanh(V)", "min(V, V)", "div0(V, V)",
	}
)

// Scalar returns the text of a scalar expression at most depth operations deep.
// It may be undefined at some points, or at all.
func (s Source) Scalar(depth int) string { return s.draw(scalarLeaves, scalarForms, depth) }

func (s Source) draw(leaves, forms []string, depth int) string {
	if depth == 0 || s.IntN(8) == 0 {
		return leaves[s.IntN(len(leaves))]
	}
	var text strings.Builder
	for _, r := range forms[s.IntN(len(forms))] {
		switch r {
		case 'S':
			text.WriteString(s.Scalar(depth - 1))
		case 'V':
			text.WriteString(s.draw(vectorLeaves, vectorForms, depth-1))
		default:
			fmt.Fprintf(&text, "%c", r)
		}
	}
	return text.String()
}

// Point returns coordinates in (-1, 1), and now and then the origin.
func (s Source) Point(dim int) []float64 {
	point := make([]float64, dim)
	if s.IntN(10) > 0 {
		for i := range point {
			point[i] = 2*s.Float64() - 1
		}
	}
	return point
}
