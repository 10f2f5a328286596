package eval_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/internal/release/slow"
	"github.com/kexpr/kexpr/internal/rt"
)

// sequential skips a test with -short, which is for the race detector: it has only one goroutine to watch.
func sequential(t *testing.T) {
	if testing.Short() {
		t.Skip("nothing here is concurrent")
	}
}

func onEveryPath(t *testing.T, test func(*testing.T)) {
	defer func(active rt.Path) { rt.Active = active }(rt.Active)
	for rt.Active = range rt.Supported() + 1 {
		t.Run(rt.Active.String(), test)
	}
}

// hardCases have the exact values, rounded, at x and each point of y.
var hardCases = []struct {
	name, source string
	x, y, want   []float64
	single       bool // the points and the values are within float32
}{
	{"as typed it overflows", "normalize(exp(dot(x,y)))", []float64{20}, []float64{20, 21, 30, 31},
		[]float64{1, 0.6065306597126334, 1.9287498479639178e-22, 5.311092249679095e-27}, true},
	{"Unix times", "gaussian(x,y,10)", []float64{1700000000}, []float64{1700000010, 1700000060},
		[]float64{0.6065306597126334, 1.522997974471263e-08}, false},
	{"near-duplicates", "matern12(x,y)", []float64{15.1}, []float64{15.10000001, 15.1}, []float64{0.9999999899999992, 1}, false},
	{"lengths far from the origin", "gaussian(x,y,[3,0.7])", []float64{1700000000, 333611.1}, []float64{1700000001, 333611.4, 1700000007, 333610.2},
		[]float64{0.8629553820001595, 0.028760486385361706}, false},
	{"a day's period on Unix times", "periodic(x,y,86400)", []float64{1700003600}, []float64{1700000000, 1700090001},
		[]float64{0.9664998131009733, 0.9999999973557516}, false},
	{"many columns far from the origin", "rbf(x,y,1/16)", slices.Repeat([]float64{1 << 20}, 1024), slices.Repeat([]float64{1<<20 + 0.125}, 1024),
		[]float64{0.36787944117144233}, true},
	{"a zero vector", "cosine(x,y)", []float64{3, 4}, []float64{0, 0, 3, 4, 1, 1}, []float64{0, 1, 0.9899494936611666}, true},
	{"a zero vector, normalised", "normalize(dot(x,y))", []float64{0, 0}, []float64{0, 0, 3, 4}, []float64{0, 0}, true},
	{"0/0 in chi2", "chi2(x,y)", []float64{1, 0, 3}, []float64{1, 0, 3, 3, 0, 1}, []float64{1, 0.1353352832366127}, true},
	{"a power of a power", "(dot(x,y)^2)^0.5", []float64{1}, []float64{1, -2}, []float64{1, 2}, true},
	{"a normalised high power", "normalize((1 + dot(x,y))^200)", []float64{30, 1}, []float64{30, 1, 31, 2}, []float64{1, 0.907741839947217}, false},
	{"an angle with itself", "1 - acos(cosine(x,y))/pi", []float64{1, 1, 1}, []float64{1, 1, 1, 1, 2, 3}, []float64{1, 0.8766241427855751}, true},
	{"exp over its range", "exp(dot(x,y))", []float64{1}, []float64{-800, -708, -30.5, -1e-9, 0, 88.8, 709.7},
		[]float64{0, 3.307553003638408e-308, 5.675685232632723e-14, 0.999999999, 1, 3.6757840844711625e+38, 1.6549840276802644e+308}, false},
	{"a distance that overflows", "rbf(x,y)", []float64{1e200}, []float64{-1e200}, []float64{0}, false},
	{"near a root", "(1 - dist(x,y))^8", []float64{0}, []float64{0.99}, []float64{1.0000000000000071e-16}, false},
	{"no kernel, so not clamped", "normalize(tanh(dot(x,y)))", []float64{0.5}, []float64{0.5, 3}, []float64{1, 1.8289792778737837}, true},
}

func TestHardCases(t *testing.T) {
	sequential(t)
	onEveryPath(t, func(t *testing.T) {
		for _, c := range hardCases {
			k, dim := compile(t, c.source), len(c.x)
			var one []float64
			for y := range slices.Chunk(c.y, dim) {
				value, err := k.Eval(c.x, y)
				must(t, err)
				one = append(one, value)
			}
			relative(t, c.name+", one value", one, c.want, 1e-12)
			relative(t, c.name, row(t, k, c.x, c.y), c.want, 1e-12)
			if c.single {
				relative(t, c.name+", in float32", row(t, k, narrow(c.x), narrow(c.y)), c.want, 1e-5)
			}
		}
	})
}

func row[T float32 | float64](t *testing.T, k *eval.Kernel, x, y []T) []float64 {
	t.Helper()
	p, err := eval.Prepare(k, y, len(x))
	must(t, err)
	values := make([]T, len(y)/len(x))
	must(t, p.Gram(t.Context(), values, x))
	return widen(values)
}

func relative(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance*math.Abs(b) }) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestUnitDiagonal(t *testing.T) {
	sequential(t)
	onEveryPath(t, func(t *testing.T) {
		for _, source := range []string{
			"cosine(x,y)", "normalize(polynomial(x,y))", "normalize(1 + dot(x,y) + rbf(x,y))", "normalize(intersection(x*x, y*y))",
			"matern52(x,y)", "rq(x,y,2,0.3)", "periodic(x,y,3)",
		} {
			for _, dim := range []int{3, 1100} {
				k, x := compile(t, source), normal(1, 8, dim)
				var diagonal mat.VecDense
				must(t, k.Diag(t.Context(), &diagonal, x))
				ones := slices.Repeat([]float64{1}, 8)
				what := fmt.Sprint(source, " on ", dim, " columns")
				relative(t, what+", Diag", diagonal.RawVector().Data, ones, 0)
				var double, single []float64
				for i := range ones {
					point := x.RawRowView(i)
					double, single = append(double, row(t, k, point, point)...), append(single, row(t, k, narrow(point), narrow(point))...)
				}
				relative(t, what, double, ones, 0)
				relative(t, what+", in float32", single, ones, 0)
			}
		}
	})
}

// The backward pass runs on the vector path, and diff is checked against the reference elsewhere.
func TestGradOfEveryFormIsItsDiff(t *testing.T) {
	sequential(t)
	x := mat.NewDense(3, 2, []float64{0.5, 1, 0.5, 1.001, 1.3, 2})
	for _, source := range slow.Rows([]string{
		"matern(x, y, a, l)", "gamma(a + dot(l*x, y)) + lgamma(a*y[-1]) + digamma(a*x[0]) + erf(l[-1]*y[0])", "besselk(a*x[0], dot(l, y))",
		"mod(a*y[0], l[0]) + floor(a*y[0])*l[1] + atan2(a*y[1], l[0]*x[0]) + tan(a*y[0])", "matern32([[a, 1], [l[0], l[1]]] @ x, [[a, 1], [l[0], l[1]]] @ y)",
		"if(x[-1] == y[-1], 1, a)*wendland(x, y, l) + thinplate(x/l, y/l)", "normalize(sum(exp(3*a*l*x*y)))", "exp(-greatcircle(l*x, l*y)/a)",
	}) {
		values := []eval.Option{eval.Param("a", 1.3), eval.Param("l", 0.7, 2)}
		k, want := compile(t, "param a; param l vector; "+source, values...), make([]mat.Dense, 3)
		for i, by := range []string{"a", "l[0]", "l[1]"} {
			must(t, compile(t, fmt.Sprintf("param l vector; diff(%s, %s)", source, by), values...).Gram(t.Context(), &want[i], x, x))
		}
		got := make([]mat.Dense, 3)
		must(t, k.Grad(t.Context(), new(mat.Dense), got, x, x))
		for i := range got {
			if !mat.EqualApprox(&got[i], &want[i], 1e-11) {
				t.Errorf("%s by entry %d is %v, want %v", source, i, got[i].RawMatrix().Data, want[i].RawMatrix().Data)
			}
		}
		checkWeighted(t, k, x, x, normal(1, 3, 3))
	}
}
