package lower_test

import (
	"maps"
	"math"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/internal/symbolic/termtest"
)

var none = math.NaN() // there is no derivative

// checkSlope checks diff and Grad by a, at x = (1, 2).
func checkSlope(t *testing.T, p *ast.Program, a float64, y []float64, want float64) {
	t.Helper()
	at := reference.Values{X: []float64{1, 2}, Y: y, Params: map[string][]float64{"a": {a}}}
	diff, err := term.WithBody(p, ast.New(ast.OpDiff, p.Body(), ast.NewParam("a", false)))
	if err != nil {
		t.Fatal(err)
	}
	for output, p := range []*ast.Program{diff, p} {
		name := []string{"the value", "Grad"}[output]
		results, err := run(p, lower.Options{Grad: output == 1}, at)
		if err != nil {
			t.Fatalf("%s of %v: %v", name, p, err)
		}
		if got := results[output]; rt.Finite(got) != rt.Finite(want) || rt.Finite(want) && math.Abs(got-want) > 1e-8 {
			t.Errorf("%s of %v at a = %v and y = %v is %v, want %v", name, p, a, y, got, want)
		}
	}
}

func TestEveryFunctionHasItsSlope(t *testing.T) {
	t.Parallel()
	const a, step = 0.3, 1e-6
	for _, op := range ast.Functions() {
		if row := function.Of(op); row != nil {
			want := (row.Value(2*(a+step)) - row.Value(2*(a-step))) / (2 * step)
			checkSlope(t, parse(t, op.String()+"(a*x[1]*y[0])"), a, []float64{1, 2}, want)
		}
	}
}

func TestSlopesAtSpecialPoints(t *testing.T) {
	t.Parallel()
	same, apart := []float64{1, 2}, []float64{1, 3}
	for _, c := range []struct {
		source string
		a      float64
		y      []float64
		want   float64
	}{
		{"exp(a*y[0]) - 1 + log(1 + a*y[0]) + sin(pi*a*y[0]) + cos(pi*a*y[0]/2)", 1, same, math.E + 0.5 - 1.5*math.Pi},

		{"abs(a - x[0]) + dist(a*x, y)", 1, same, 0},
		{"max(a, x[0]) + min(3*a, 3*y[0])", 1, same, 2},
		{"div0(a, x[0] - y[0])", 1, same, 0},

		{"matern12(x, y, a) + matern52(x, y, [a, 1]) + exp(-dist(x/a, y/a)^0.7)", 2, same, 0},
		{"sqrt(a*(x[0] - y[0]))", 2, same, 0},
		{"acos(gaussian(x, y, a))", 2, same, 0},
		{"sqrt(2 - 2*cosine([a, 1]*x, [a, 1]*y))", 2, []float64{2, 4}, 0},
		{"param a nonnegative; sqrt(a*sqdist(x, y))", 1, same, 0},
		{"max(0, 1 - dist(x, y)/a)^2.5", 1, apart, 0},
		{"sqrt(max(0, 1 - dist(x, y)/a))", 0.5, apart, 0},

		{"asin(a*x[0]*y[0])", 1, same, none},
		{"acos(-a*x[0]*y[0])", 1, same, none},
		{"sqrt(a - x[0]*y[0])", 1, same, none},
		{"(a - x[0]*y[0])^0.3", 1, same, none},
		{"sqrt(max(0, 1 - dist(x, y)/a))", 1, apart, none},
		{"param a nonnegative; sqrt(a)*dot(x, y)", 0, same, none},
		{"param a nonnegative; sqrt(a + sqdist(x, y))", 0, same, none},
	} {
		checkSlope(t, parse(t, c.source), c.a, c.y, c.want)
	}
}

func TestAnglesHaveGradientsAtEqualPoints(t *testing.T) {
	t.Parallel()
	at := reference.Values{X: []float64{1, 2}, Y: []float64{1, 2}, Params: map[string][]float64{"a": {2}}}
	if got, err := run(parse(t, "acos(normalize(a + dot(x, y)))"), lower.Options{Grad: true}, at); err != nil || got[1] != 0 {
		t.Errorf("got %v, %v; want the derivative 0", got, err)
	}
}

func TestSlopeOfTheBranchTaken(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		op    ast.Op
		parts string // compared, compared, then, else
		want  float64
	}{
		{ast.OpIfLess, "x[0], y[1], a^2, log(-a)", 4},
		{ast.OpIfLess, "y[1], a*x[0], a^2, 3*a + sqrt(a*x[1])", 3.5},
		{ast.OpIfLess, "0, x - y, a*log(a*(x - y)), sqrt(y - x)*a", 1},
		{ast.OpIfLess, "x[0], y[1], a*exp(999*x[0])/exp(998*y[0]), exp(999*a) + log(-1)", math.E},
		{ast.OpIfEqual, "x, y, a, a/(y - x)", 2},
		{ast.OpIfEqual, "x, y, sqrt([a - 1, -a]), [log(-a), a]", 1.5},
		{ast.OpIfEqual, "x[0], y[0], a, sqrt(2*x[0] - a)", 1},
		{ast.OpIfEqual, "x[0], y[0], sqrt(2*x[0] - a), a", none},
	} {
		p := parse(t, "sum(concat("+c.parts+"))")
		p, err := term.WithBody(p, ast.New(ast.OpSum, ast.New(c.op, p.Body().Arg(0).Args()...)))
		if err != nil {
			t.Fatal(err)
		}
		checkSlope(t, p, 2, []float64{1, 3}, c.want)
	}
}

// Small whole numbers put many arguments on a kink or at the end of a domain.
func TestDiffAgreesWithGrad(t *testing.T) {
	t.Parallel()
	random, compared := termtest.New(4), 0
	for i := range tries(60) {
		p := parse(t, "0*a + "+random.Scalar(2))
		diff, _ := term.WithBody(p, ast.New(ast.OpDiff, p.Body(), ast.NewParam("a", false)))
		at := reference.Values{X: []float64{1, 0, 2}, Y: []float64{1, float64(i % 2), 2}, Params: maps.Clone(termtest.Params)}
		at.Params["a"] = []float64{1}
		slope, errDiff := run(diff, lower.Options{}, at)
		grad, errGrad := run(p, lower.Options{Grad: true}, at)
		if errDiff != nil || errGrad != nil || !rt.Finite(grad[0]+grad[1]+slope[0]) {
			continue
		}
		if compared++; math.Abs(slope[0]-grad[1]) > 1e-9*(1+math.Abs(grad[1])) {
			t.Errorf("%v at %v: diff gives %v and Grad %v", p, at, slope[0], grad[1])
		}
	}
	if compared < tries(25) {
		t.Errorf("only %d derivatives were finite", compared)
	}
}
