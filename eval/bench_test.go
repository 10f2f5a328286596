package eval_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/grammar"
)

const co2 = "66^2*gaussian(x,y,67) + 2.4^2*gaussian(x,y,90)*periodic(x,y,1,1.3) + 0.66^2*rq(x,y,1.2,0.78) + 0.18^2*gaussian(x,y,0.134)"

var workloads = []struct {
	name, source string
	dim          int
}{
	{"gauss-3", "normalize(exp(2*dot(x,y)/3))", 3},
	{"gauss-16", "rbf(x,y)", 16},
	{"gauss-64", "rbf(x,y)", 64},
	{"gauss-784", "rbf(x,y)", 784},
	{"poly-64", "(dot(x,y)/64 + 1)^3", 64},
	{"matern-8", "matern52(x,y,2)", 8},
	{"laplace-32", "laplacian(x,y)", 32},
	{"co2-1", co2, 1},
	{"lengths-8", "gaussian(x,y,[1,2,3,4,5,6,7,8])", 8},
	{"cosine-16", "cosine(x,y)", 16},
	{"chi2-16", "chi2(abs(x),abs(y))", 16},
	{"periodic-4", "periodic(x,y,3)", 4},
}

func compile(t testing.TB, source string, options ...eval.Option) *eval.Kernel {
	t.Helper()
	p, err := grammar.Parse(source)
	must(t, err)
	k, err := eval.Compile(p, options...)
	must(t, err)
	return k
}

func must(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func normal(seed uint64, rows, cols int) *mat.Dense {
	r, m := rand.New(rand.NewPCG(seed, 0)), mat.NewDense(rows, cols, nil)
	m.Apply(func(int, int, float64) float64 { return r.NormFloat64() }, m)
	return m
}

// measure adds the best time, which other work on the machine disturbs least.
func measure(b *testing.B, run func() error) {
	must(b, run())
	best := time.Hour
	for b.Loop() {
		start := time.Now()
		must(b, run())
		best = min(best, time.Since(start))
	}
	b.ReportMetric(best.Seconds()*1e3, "best-ms")
}

func BenchmarkGram(b *testing.B) {
	var dst mat.Dense
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			k, x, y := compile(b, w.source), normal(1, 4096, w.dim), normal(2, 4096, w.dim)
			measure(b, func() error { return k.Gram(b.Context(), &dst, x, y) })
		})
	}
}

func BenchmarkGramSym(b *testing.B) {
	var dst mat.SymDense
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			k, x := compile(b, w.source), normal(1, 4096, w.dim)
			measure(b, func() error { return k.GramSym(b.Context(), &dst, x) })
		})
	}
}

func BenchmarkMul(b *testing.B) {
	k, x, y := compile(b, "rbf(x,y)"), normal(1, 4096, 3), normal(2, 16384, 3)
	for _, cols := range []int{1, 2, 4, 7, 16, 64, 100} {
		b.Run(fmt.Sprint(cols), func(b *testing.B) {
			dst, v := new(mat.Dense), normal(3, 16384, cols)
			measure(b, func() error { return k.Mul(b.Context(), dst, x, y, v) })
		})
	}
}

func BenchmarkOneRow(b *testing.B) {
	for _, n := range []int{100, 10000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			p, err := eval.Prepare(compile(b, "rbf(x,y)"), normal(1, n, 32).RawMatrix().Data, 32)
			must(b, err)
			dst, x := make([]float64, n), normal(2, 1, 32).RawMatrix().Data
			b.ReportAllocs()
			for b.Loop() {
				must(b, p.Gram(b.Context(), dst, x))
			}
		})
	}
}

func BenchmarkRebind(b *testing.B) {
	k, x, dst := compile(b, "a*matern52(x,y,l)", eval.Param("a", 2), eval.Param("l", 1, 2, 3)), normal(1, 8, 3), new(mat.SymDense)
	for values := k.Values(); b.Loop(); values[0]++ {
		next, err := k.WithValues(values)
		must(b, err)
		must(b, next.GramSym(b.Context(), dst, x))
	}
}

func BenchmarkWeightedGrad(b *testing.B) {
	w := normal(3, 4096, 4096)
	for _, dim := range []int{8, 32} {
		k := compile(b, "matern52(x,y,l)", eval.Param("l", slices.Repeat([]float64{3}, dim)...))
		x, y, grad := normal(1, 4096, dim), normal(2, 4096, dim), k.Values()
		run := func(name string, y, w mat.Matrix) {
			b.Run(fmt.Sprint(name, dim), func(b *testing.B) {
				measure(b, func() error { return k.WeightedGrad(b.Context(), grad, x, y, w) })
			})
		}
		run("two-sets-", y, w)
		run("one-set-", x, w)
		run("symmetric-", x, mat.NewSymDense(4096, w.RawMatrix().Data))
	}
}

func BenchmarkShapes(b *testing.B) {
	for _, s := range [][3]int{{3001, 5003, 200}, {3001, 5003, 100}, {2047, 2049, 301}, {4095, 4097, 3}, {1000000, 5, 8}, {5, 1000000, 8}, {200000, 20, 64}, {20, 200000, 64}} {
		b.Run(fmt.Sprintf("%dx%dx%d", s[0], s[1], s[2]), func(b *testing.B) {
			k, x, y := compile(b, "rbf(x,y)"), normal(1, s[0], s[2]), normal(2, s[1], s[2])
			dst, product, v := new(mat.Dense), new(mat.Dense), normal(3, s[1], 1)
			b.Run("gram", func(b *testing.B) { measure(b, func() error { return k.Gram(b.Context(), dst, x, y) }) })
			b.Run("mul", func(b *testing.B) { measure(b, func() error { return k.Mul(b.Context(), product, x, y, v) }) })
		})
	}
}
