package lower_test

import (
	"math"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/release/slow"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
)

// compiled returns a program as a function of its parameter p, if it has one, and of the points.
func compiled(t *testing.T, source string, dim int) func(p float64, x, y []float64) float64 {
	t.Helper()
	tp, err := lower.Kernel(parse(t, source), lower.Options{Dim: dim})
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return func(p float64, x, y []float64) float64 {
		m, err := tp.NewMachine(dim, [][]float64{{p}}[:len(tp.Params)])
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		m.Left(x)
		m.Right(y)
		m.Pair()
		return m.Value(tp.Outputs[0].Value)[0]
	}
}

func within(got, want, tolerance float64) bool {
	if math.IsNaN(want) {
		return !rt.Finite(got)
	}
	return math.Abs(got-want) <= tolerance*max(1, math.Abs(want))
}

// nested returns the derivative of k by each of the variables in turn.
func nested(k, variables string) string {
	for variable := range strings.FieldsSeq(variables) {
		k = "diff(" + k + ", " + variable + ")"
	}
	return k
}

func TestDerivativesAtSpecialPoints(t *testing.T) {
	t.Parallel()
	x := []float64{0, 1, 2}
	for i, c := range []struct {
		sign, k, by string
		p, want     float64
	}{
		{"real", "abs(p)^2", "p p", 0, 2},
		{"real", "abs(p)^3", "p p", 0, 0},
		{"real", "abs(p)^3", "p p p", 0, none},
		{"real", "p*abs(p)", "p", 0, 0},
		{"real", "p*abs(p)", "p p", 0, none},
		{"real", "p^3*abs(p) + p^3", "p p p", 0, 6},
		{"real", "abs(p)", "p p", 0, none},
		{"real", "abs(sqrt(p^2) + p) - sqrt(p^2)", "p", 0, 1},
		{"real", "cos(abs(p))", "p p p p", 0, 1},
		{"real", "max(p, 0)^2", "p p", 0, none},
		{"real", "max(p, 0)^2.5", "p p", 0, 0},
		{"real", "max(p, 0)^2.5", "p p p", -1, 0},
		{"real", "max(min(p, 1), 1)", "p", 1, 0},
		{"real", "max(p, 1) + min(p, 1)", "p p", 1, 0},
		{"real", "max(abs(p), 2*p)", "p", 0, 0.5},
		{"real", "if(p < 0, p, sin(p))", "p p", 0, 0},
		{"real", "if(p < 0, p, sin(p))", "p p p", 0, none},
		{"real", "if(p < 0, 0, 1)", "p", 0, none},
		{"real", "if(p == 0, 1, sin(p)/p)", "p p", 0, -1.0 / 3},
		{"real", "if(p == 0, 1, sin(p)/p)", "p p", 1e-7, -1.0 / 3},
		{"real", "if(p == 0, 2, sin(p)/p)", "p", 0, none},
		{"real", "div0(p^2, p)", "p", 0, 1},
		{"real", "div0(p, p)", "p", 0, none},
		{"real", "atan2(p, 1)", "p", 1, 0.5},
		{"real", "sign(p)*p^2", "p", 0, 0},
		{"real", "floor(p)", "p", 1, none},
		{"real", "mod(3*p, 2)", "p", 1, 3},
		{"real", "series(p^n/factorial(n + 1), n, 0, inf)", "p", 0, 0.5},
		{"real", "series(p^n/factorial(n + 1), n, 0, inf)", "p p", 1e-13, 1.0 / 3},
		{"real", "prod(x + p)", "p p", 0, 6},
		{"real", "prod(x + p)", "p p", 1e-10, 6 + 6e-10},
		{"real", "prod(x*[1, 0, 1] + p)", "p p", 0, 4},
		{"real", "prod(0*x + p)", "p p p", 0, 6},
		{"real", "prod(0*x + p)", "p p", 0, 0},
		{"real", "matern52(x + p, y)", "p p p p", 0, 225},
		{"real", "matern52(x + p, y)", "p p p p p", 0, none},
		{"real", "sum(abs(x + p)^3)", "p p", 0, 18},
		{"nonnegative", "dot(sqrt(p)*x, sqrt(p)*y)", "p", 0, 5},
		{"nonnegative", "gaussian(sqrt(p)*x, 0*y)", "p p", 0, 6.25},
		{"nonnegative", "cos(sqrt(p))", "p", 0, -0.5},
		{"nonnegative", "cos(sqrt(p))", "p p", 1e-14, 1.0 / 12},
		{"nonnegative", "abs(p - x[0])", "p", 0, 1},
		{"nonnegative", "p^1.5", "p", 0, 0},
		{"nonnegative", "p^1.5", "p p", 0, none},
		{"nonnegative", "sqrt(p)", "p", 0, none},
		{"positive", "sqrt(((x[0]*y[0])^p)^p)", "p", 0.75, 0},
		{"positive", "acos(normalize(p + dot(x, y)))", "p", 2, 0},
		{"positive", "matern12(x, y, [p, 1, 2])", "p p", 2, 0},
		{"positive", "matern(x, y, 0.3, p)", "p", 2, 0},
		{"positive", "normalize(exp(p*x[0]*y[0]) - 1)", "p", 2, 0},

		{"", "matern12(x, y)", "x[0]", 0, none},
		{"", "matern32(x, y)", "x[0] y[0]", 0, 3},
		{"", "matern32(x, y)", "x[0] x[0] y[0]", 0, none},
		{"", "matern52(x, y, 2)", "x[1] y[1]", 0, 5.0 / 12},
		{"", "matern52(x, y)", "x[0] y[0] x[1] y[1]", 0, 25.0 / 3},
		{"", "matern52(x, y)", "x[-3] y[0]", 0, 5.0 / 3},
		{"", "matern(x, y, 1.2)", "x[0] y[0]", 0, 6},
		{"", "matern(x, y, 1)", "x[0] y[0]", 0, none},
		{"", "matern(x, y, 0.7)", "x[0]", 0, 0},
		{"positive", "matern(x, y, p)", "x[0] y[0]", 3, 1.5},
		{"positive", "matern(x, y, p)", "x[0] y[0]", 0.9, none},
		{"positive", "matern(x, y, p)", "x[0] y[0] p", 3, -0.25},
		{"positive", "wendland(x, y, p)", "x[0] y[0]", 2, 5},
		{"positive", "matern32(x, y, p)", "x[0] y[0] p", 2, -0.75},
		{"positive", "(x[0]*y[0])^p", "x[0] y[0]", 1, 1},
		{"positive", "(x[0] + y[0])^p", "x[0] y[0] x[0]", 2, 0},
		{"positive", "(x[0] + y[0])^p", "x[0] y[0]", 1.5, none},
		{"real", "exp(-prod(abs(x + p - 0.5)))", "p", 0, -0.25 * math.Exp(-0.375)},
		{"real", "exp(prod(if(x + p == 0.5, 1, x + p + 1)))", "p", 0, 11 * math.Exp(6)},
		{"nonnegative", "if(prod(x + p) == cosine(x + p, y), dot((x + p)[1:], (x + p)[1:]), 1^p)", "p", 1, 0},
		{"", "spherical(x, y)", "x[0]", 0, none},
		{"", "greatcircle(x, y)", "x[0]", 0, none},
		{"", "exp(-greatcircle(x, y)^2)", "x[0] y[0]", 0, 2 * math.Pi * math.Pi / (180 * 180)},
		{"", "atan(dist(x, y)/(1 + norm(x)))^2", "x[0]", 0, 0},
		{"", "min(x[1], y[1])^3/3 + abs(x[1] - y[1])*min(x[1], y[1])^2/2", "x[1] y[1]", 0, 1},
		{"", "min(x[1], y[1]) + abs(y[1] - x[1])", "x[1] y[1]", 0, none},
		{"real", "sum(max(x - 0.5 + p, 0)/sum(max(x - 0.5 + p, 0))*max(x - 0.5 + p, 0))", "p", 0, 0.75},
		{"", "thinplate(x, y)", "x[0]", 0, 0},
		{"", "thinplate(x, y)", "x[0] y[0]", 0, none},
		{"", "white(x, y)", "x[0]", 0, none},
		{"", "dist(x, y)^3", "x[0] y[0]", 0, 0},
		{"", "exp(-dist(x, y)^1.5)", "x[0]", 0, 0},
		{"positive", "exp(-dist(x, y)^p)", "x[0]", 1.5, 0},
		{"", "dist(x, y)*(x[0] - y[0])", "x[0]", 0, 0},
		{"", "laplacian(x + [1, 0, 0], y, 1)", "x[0] y[0]", 0, -1 / math.E},
		{"", "laplacian(x + [1, 0, 0], y, 1)", "x[1]", 0, none},
		{"", "matern32(x[0], y[0])*matern52(x[1:], y[1:])", "x[0] y[0] x[2] y[2]", 0, 5},
		{"", "divergence(grad(matern52(x, y), x), y)", "", 0, 5},
		{"", "divergence(grad(matern12(x, y), x), y)", "", 0, none},
		{"", "sum(grad(matern12(x, y), x))", "", 0, none},
		{"", "normalize(diff(diff(matern32(x, y), x[0]), y[0]))", "", 0, 1},
	} {
		if slow.Skips(i) {
			continue
		}
		source := nested(c.k, c.by)
		if c.sign != "" {
			source = "param p " + c.sign + "; " + source
		}
		if got := compiled(t, source, 3)(c.p, x, x); !within(got, c.want, 1e-13) {
			t.Errorf("%s at p = %v and equal points is %v, want %v", source, c.p, got, c.want)
		}
	}
}

// In one column, each of these derivatives has a form that does not cancel.
func TestDerivativesNearDistanceZero(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ k, by, want string }{
		{"matern32(x, y)", "x[0] y[0]", "let z = sqrt(3)*r; 3*(1 - z)*exp(-z)"},
		{"matern52(x, y)", "x[0] y[0]", "let z = sqrt(5)*r; 5/3*(1 + z - z^2)*exp(-z)"},
		{"matern52(x, y)", "x[0] y[0] x[0] y[0]", "let z = sqrt(5)*r; 25/3*(3 - 5*z + z^2)*exp(-z)"},
		{"matern(x, y, 2.5)", "x[0] y[0] x[0] y[0]", "let z = sqrt(5)*r; 25/3*(3 - 5*z + z^2)*exp(-z)"},
		{"(1 + p*dist(x, y) + (p*dist(x, y))^2/3)*exp(-p*dist(x, y))", "x[0] y[0]", "let z = p*r; p^2/3*(1 + z - z^2)*exp(-z)"},
		{"cos(dist(x, y))", "x[0] y[0]", "cos(r)"},
		{"cos(p*dist(x, y))", "x[0] y[0] x[0] y[0]", "p^4*cos(p*r)"},
		{"1/cosh(dist(x, y)/p)", "x[0] y[0]", "(1 - sinh(r/p)^2)/cosh(r/p)^3/p^2"},
		{"if(dist(x, y) == 0, 1, sin(dist(x, y))/dist(x, y))", "x[0] y[0]", "series((-r^2)^n/(factorial(2*n)*(2*n + 3)), n, 0, 20)"},
		{"wendland(x, y, p)", "x[0] y[0]", "let t = min(r/p, 1); 20*(1 - t)^2*(1 - 4*t)/p^2"},
	} {
		derivative, formula := compiled(t, nested(c.k, c.by), 1), compiled(t, "let r = x[0]; "+c.want, 1)
		for _, r := range []float64{0, 1e-30, 1e-9, 1e-4, 0.01, 0.2, 0.7, 1.5, 2.1, 4} {
			x, y := []float64{r}, []float64{0}
			if got, want := derivative(1.5, x, y), formula(1.5, x, y); !within(got, want, 1e-13) {
				t.Errorf("%s at distance %v is %v, want %v", nested(c.k, c.by), r, got, want)
			}
		}
	}
}

func TestGradientsAndDivergencesInAnyDimension(t *testing.T) {
	slow.Only(t)
	t.Parallel()
	at := reference.Values{
		X: []float64{0.3, -0.7, 1.1}, Y: []float64{0.5, 0.2, -0.4},
		Params: map[string][]float64{"l": {0.5, 2, 3}, "A": {1, -2, 0.5, 3, 0.25, -1}},
	}
	for i, k := range []string{
		"gaussian(x, y)", "dot(x, y)^3*sum(x)", "cosine(x, y)", "prod(x + y)", "matern32(x[1:], y[1:])*x[0]*y[0]", "gaussian(x[:-1], y[:-1])*sin(x[-1]*y[-1])",
		"dot(concat(sin(x), x[0], x^2), concat(sin(y), y[1], y^2))", "exp(sum(concat(x, 1)*concat(2, y)))", "dot([x[0], x[1]^2], [y[1], y[0]])^2",
		"series(x[n]^2*y[n]^3, n, 0, 2)", "normalize(1 + dot(x, y))", "sum(abs(x - y)^3)", "sum(if(x < y, x*y^2, sin(x*y)))",
		"param l vector; matern52(x, y, l)", "param A real matrix(2); matern52(A @ x, A @ y)", "gaussian([[2, 1, 0], [1, 2, 1]] @ x, [[2, 1, 0], [1, 2, 1]] @ y)",
	} {
		declared, k, found := strings.Cut(k, "; ")
		if !found {
			declared, k = "", declared
		}
		forms := []string{
			"dot(grad(K, x), y)", "grad(K, y)[1]", "divergence(grad(K, x), y)", "divergence(y*grad(K, x), x)", "divergence(x*(K), x)",
			"diff(K, x[0])", "diff(diff(K, x[2]), y[-1])", "diff(dot(grad(K, x), x), y[1])",
		}
		if strings.Contains(declared, "l vector") {
			forms = append(forms, "diff(K, l[1])", "diff(divergence(grad(K, x), y), l[-1])")
		} else if found {
			forms = append(forms, "diff(K, A[1, 2])", "diff(K, A[4])", "diff(diff(K, A[0, -1]), x[0])")
		}
		for j, form := range forms {
			if (i+j)%3 != 0 && !*long {
				continue
			}
			p := parse(t, declared+"\n"+strings.ReplaceAll(form, "K", k))
			flat := strings.NewReplacer("K", k, "A[1, 2]", "A[5]", "A[0, -1]", "A[2]")
			want, err := reference.Eval(parse(t, declared+"\n"+flat.Replace(form)).Body(), at)
			if err != nil {
				t.Fatalf("%v: %v", p, err)
			}
			dim := 3 * ((i + j) % 2) // each kernel and each form is lowered for these columns, and for any
			if strings.Contains(k, "-1]") || strings.Contains(k, "concat(2") || strings.Contains(k, "A @") {
				dim = 3 // in these, where an element stands depends on the number of columns
			}
			if got, err := run(p, lower.Options{Dim: dim}, at); err != nil || !within(got[0], want.Mid, 1e-11) {
				t.Errorf("%v for %d columns is %v (%v), want %v", p, dim, got, err, want.Mid)
			}
		}
	}
}

func TestSeriesWhereTheirTestFails(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		source  string
		x, want float64
	}{
		{"series(x[0]^2/(1 + x[0]^2)^n, n, 0, inf)", 0, 0},
		{"series(x[0]^2/(1 + x[0]^2)^n, n, 0, inf)", 2, 5},
		{"series(x[0]*2^n, n, 0, inf)", 0, 0},
		{"series(x[0]*2^n, n, 0, inf)", 1, none},
		{"series(x[0]^n/n - x[0]^(n + 1)/(n + 1), n, 1, inf)", 1, 1},
		{"series(x[0]^n/n - x[0]^(n + 1)/(n + 1), n, 1, inf)", 2, none},
		{"series(x[0]^n - 0.5^n*x[0]^(2*n), n, 0, inf)", 0.5, 2 - 8.0/7},
		{"if(abs(x[0]) < 1, series(x[0]^n, n, 0, inf), 7)", 3, 7},
		{"if(x[0] < 1, series(x[0]^n, n, 0, inf), 7)", -3, none},
		{"if(x[0] < 1, series(2^n, n, 0, inf), 7)", 3, 7},
		{"sum(if(x < 1, series(x^n, n, 0, inf), x))", 3, 3},
		{"series(sin(n*x[0])*2^n, n, 0, inf)", 0, 0},
		{"series(cos(n*x[0])*(2 + x[0])^n, n, 0, inf)", 0, none},
		{"series(cos(n*x[0])*0.999999^n, n, 0, inf)/1e6", 0, 1},
	} {
		if got := compiled(t, c.source, 1)(0, []float64{c.x}, []float64{0}); !within(got, c.want, 1e-12) {
			t.Errorf("%s at %v is %v, want %v", c.source, c.x, got, c.want)
		}
	}
}
