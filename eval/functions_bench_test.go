package eval_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
)

// BenchmarkFunction times one function of a sum in (0, 1), on one thread. The
// result stays in cache, and the row "sum" has all that is not the function.
func BenchmarkFunction(b *testing.B) {
	const rows, cols = 60, 1024
	r := rand.New(rand.NewPCG(1, 0))
	uniform := func(n int) *mat.Dense {
		m := mat.NewDense(n, 1, nil)
		m.Apply(func(int, int, float64) float64 { return r.Float64() / 2 }, m)
		return m
	}
	x, y := uniform(rows), uniform(cols)
	for _, f := range [][2]string{
		{"sum", "t"}, {"exp", "exp(t)"}, {"log", "log(t)"}, {"log1p", "log1p(t)"}, {"pow", "t^3.7"},
		{"asin", "asin(t)"}, {"acos", "acos(t)"}, {"atan", "atan(t)"},
		{"gamma", "gamma(1 + t)"}, {"lgamma", "lgamma(1 + t)"}, {"matern", "maternsq(1.2, 100*t)"},
	} {
		b.Run(f[0], func(b *testing.B) {
			k, best := compile(b, "let t = x[0] + y[0]; "+f[1], eval.Threads(1)), time.Hour
			var dst mat.Dense
			for b.Loop() {
				start := time.Now()
				must(b, k.Gram(b.Context(), &dst, x, y))
				best = min(best, time.Since(start))
			}
			b.ReportMetric(float64(best)/(rows*cols), "best-ns/element")
		})
	}
}
