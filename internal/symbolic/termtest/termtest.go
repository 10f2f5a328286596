// Package termtest draws random programs and points for property tests.
package termtest

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

// MinDim is the least number of columns that every drawn expression accepts.
const MinDim = 3

// Params are values for the scalar parameters that drawn expressions may hold.
var Params = map[string][]float64{"a": {0.75}, "b": {1.5}}

// A Source draws the same sequence for the same seed.
type Source struct {
	*rand.Rand
	wide bool
}

// New returns a seeded Source.
func New(seed uint64) Source { return Source{Rand: rand.New(rand.NewPCG(seed, 0))} }

// NewWide returns a Source that also draws conditions, negative indices, matrices and special functions.
func NewWide(seed uint64) Source { return Source{New(seed).Rand, true} }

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
	wideScalarForms = []string{
		"if(S < S, S, S)", "if(S <= 0, S, S)", "if(S == S, S, S)", "if(x[0] > y[0], S, S)", "V[-1]", "dot(V[:-1], V[1:])", "sum(V[-2:])",
		"sqnorm([[1, 2], [0, -1]] @ V[:2])", "erf(S)", "gamma(S)", "lgamma(S)", "besselk(3/2, S)", "besselk(0.3, S)", "floor(S)", "mod(S, S)",
		"sign(S)", "tan(S)", "atan2(S, S)", "log1p(S)", "expm1(S)", "matern(V, V, 5/2, b)", "matern(V, V, 2.25)", "white(V, V)",
		"thinplate(V, V)", "wendland(V, V, 2)", "spherical(V, V, b)",
	}
	wideVectorForms = []string{"if(V < V, V, S)", "if(V == 0, S, V)", "floor(V)", "mod(V, 2)", "erf(V)", "concat(V[1:], V[-1])"}

	// In these, the operand is put for %s.
	derivatives = []string{"diff(%s, a)", "diff(%s, a)", "diff(%s, x[0])", "diff(%s, y[0])", "diff(%s, y[-1])", "sum(grad(%s, x))"}
	series      = []string{
		"series(S*(S)^n, n, 0, inf)", "series((S)^n/factorial(n), n, 1, inf)", "series(n*(S/4)^n, n, 0, inf)", "series(S*(S)^n/n, n, 1, inf)",
		"series(S*exp(-n*S), n, 0, inf)", "series((-1)^n*(S)^(2*n + 1)/factorial(2*n + 1), n, 0, inf)", "series(cos(n*S)*(S/3)^n, n, 0, inf)",
		"series((S)^n/n - (S)^(n + 1)/(n + 1), n, 1, inf)", "series(sin(n*S)/2^n, n, 2, inf)", "series((S)^(2*n + 1)/(2*n + 1), n, 0, inf)",
	}
)

// Scalar returns the text of a scalar expression at most depth operations deep.
// It may be undefined at some points, or at all.
func (s Source) Scalar(depth int) string {
	return s.draw(scalarLeaves, scalarForms, wideScalarForms, depth)
}

// Derivative returns a derivative of that order, by the parameter a and by the points, of a scalar in which a moves x.
func (s Source) Derivative(order, depth int) string {
	text := pointX.ReplaceAllString(s.Scalar(depth), s.pick([]string{"(x + a)", "(a*x)"}))
	for range order {
		text = fmt.Sprintf(s.pick(derivatives), text)
	}
	return text
}

var pointX = regexp.MustCompile(`\bx\b`)

// Series returns an infinite series, which may diverge.
func (s Source) Series(depth int) string { return s.fill(s.pick(series), depth) }

func (s Source) pick(texts []string) string { return texts[s.IntN(len(texts))] }

func (s Source) draw(leaves, forms, wideForms []string, depth int) string {
	if depth == 0 || s.IntN(8) == 0 {
		return s.pick(leaves)
	} else if s.wide && s.IntN(3) == 0 {
		forms = wideForms
	}
	return s.fill(s.pick(forms), depth-1)
}

func (s Source) fill(form string, depth int) string {
	var text strings.Builder
	for _, r := range form {
		switch r {
		case 'S':
			text.WriteString(s.Scalar(depth))
		case 'V':
			text.WriteString(s.draw(vectorLeaves, vectorForms, wideVectorForms, depth))
		default:
			text.WriteRune(r)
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
