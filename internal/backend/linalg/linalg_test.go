package linalg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"
)

func random(rng *rand.Rand, rows, cols int) *mat.Dense {
	m := mat.NewDense(rows, cols+3, nil)
	m.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, m)
	return m.Slice(0, rows, 1, cols+1).(*mat.Dense)
}

// gram returns a Gaussian's matrix on a line, with a ridge, and NaN below the diagonal.
func gram(n int, length float64) *mat.SymDense {
	data := make([]float64, n*n)
	for i := range data {
		gap := float64(i%n-i/n) / length
		if data[i] = math.Exp(-gap * gap); gap < 0 {
			data[i] = math.NaN()
		} else if gap == 0 {
			data[i] += 0.1
		}
	}
	return mat.NewSymDense(n, data)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func near(t *testing.T, what string, got, want mat.Matrix) {
	t.Helper()
	if !mat.EqualApprox(got, want, 1e-10) {
		t.Errorf("%s differs from gonum's", what)
	}
}

func TestProducts(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, size := range [][3]int{{1, 1, 1}, {7, 3, 33}, {250, 300, 5}, {13, 520, 270}, {301, 9, 301}} {
		rows, depth, cols := size[0], size[1], size[2]
		for _, a := range []mat.Matrix{random(rng, rows, depth), random(rng, depth, rows).T()} {
			for _, b := range []mat.Matrix{random(rng, depth, cols), random(rng, cols, depth).T()} {
				got, want := random(rng, rows, cols), new(mat.Dense)
				want.Mul(a, b)
				want.Scale(-2, want)
				want.Add(want, got)
				must(t, Threads(3).MulAdd(t.Context(), got, -2, a, b))
				near(t, fmt.Sprint("the product of ", size), got, want)
			}
			got, want := gram(rows, 2), gram(rows, 2)
			want.SymRankK(want, 0.5, a)
			must(t, Threads(3).RankK(t.Context(), got, 0.5, a))
			near(t, fmt.Sprint("the update of ", size), got, want)
		}
	}
}

func TestCholesky(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, n := range []int{1, 2, 12, 13, 61, 257, 540} {
		for _, length := range []float64{0.7, 30} {
			var want mat.Cholesky
			if !want.Factorize(gram(n, length)) {
				t.Fatal("gonum finds no factor")
			}
			c, err := Threads(3).Cholesky(t.Context(), gram(n, length))
			must(t, err)
			if math.Abs(c.LogDet()-want.LogDet()) > 1e-9 || math.Abs(c.Cond()/want.Cond()-1) > 0.5 {
				t.Errorf("order %d: log det %v and condition %v, want %v and %v", n, c.LogDet(), c.Cond(), want.LogDet(), want.Cond())
			}
			for _, cols := range []int{1, 5, 260} {
				got, solution := random(rng, n, cols), new(mat.Dense)
				must(t, want.SolveTo(solution, got))
				must(t, c.Solve(t.Context(), got))
				near(t, fmt.Sprint("the solution of ", n, " × ", cols), got, solution)
			}
			got, inverse := random(rng, n, n), new(mat.SymDense)
			must(t, want.InverseTo(inverse))
			must(t, c.Inverse(t.Context(), got))
			near(t, fmt.Sprint("the inverse of order ", n), got, inverse)
		}
	}
}

func TestThreadsChangeNoBit(t *testing.T) {
	const n = 700
	inverse := func(threads Threads) *mat.Dense {
		c, err := threads.Cholesky(t.Context(), gram(n, 40))
		must(t, err)
		dst := mat.NewDense(n, n, nil)
		must(t, c.Inverse(t.Context(), dst))
		return dst
	}
	if one := inverse(1); !mat.Equal(one, inverse(5)) || !mat.Equal(one, one.T()) {
		t.Error("the inverse depends on the threads, or is not symmetric")
	}
}

func TestCholeskyFails(t *testing.T) {
	for _, bad := range []float64{-1, 0, math.NaN(), math.Inf(1)} {
		a := gram(300, 3)
		a.SetSym(290, 290, bad)
		if _, err := Threads(0).Cholesky(t.Context(), a); !errors.Is(err, ErrNotDefinite) {
			t.Errorf("with %v on the diagonal: %v", bad, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Threads(0).Cholesky(ctx, gram(300, 3)); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func BenchmarkCholesky(b *testing.B) {
	const n = 4000
	original, a, best := gram(n, 1000), mat.NewSymDense(n, nil), time.Hour
	for b.Loop() {
		b.StopTimer()
		a.CopySym(original)
		b.StartTimer()
		start := time.Now()
		_, err := Threads(0).Cholesky(b.Context(), a)
		must(b, err)
		best = min(best, time.Since(start))
	}
	b.ReportMetric(best.Seconds()*1e3, "best-ms")
}

func BenchmarkInverse(b *testing.B) {
	const n = 2000
	dst := mat.NewDense(n, n, nil)
	for b.Loop() {
		b.StopTimer()
		c, err := Threads(0).Cholesky(b.Context(), gram(n, 500))
		must(b, err)
		b.StartTimer()
		must(b, c.Inverse(b.Context(), dst))
	}
}
