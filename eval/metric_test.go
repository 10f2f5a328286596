package eval_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
)

func metricKernel(t testing.TB, formula string, rows int, entries []float64) *eval.Kernel {
	return compile(t, fmt.Sprintf("param A real matrix(%d); %s", rows, formula), eval.Param("A", entries...))
}

func scattered(seed uint64, count int, centre, spread float64) []float64 {
	random, values := rand.New(rand.NewPCG(seed, 1)), make([]float64, count)
	for i := range values {
		values[i] = centre + spread*random.NormFloat64()
	}
	return values
}

// mappedExactly returns A(x - y), with each element rounded once.
func mappedExactly(a, x, y []float64) (image []float64) {
	exact := func(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }
	for ; len(a) > 0; a = a[len(x):] {
		total := new(big.Rat)
		for j := range x {
			d := new(big.Rat).Sub(exact(x[j]), exact(y[j]))
			total.Add(total, d.Mul(d, exact(a[j])))
		}
		v, _ := total.Float64()
		image = append(image, v)
	}
	return image
}

func TestMetricFarFromTheOrigin(t *testing.T) {
	sequential(t)
	const n = 9
	for _, size := range [][2]int{{2, 3}, {7, 12}} {
		rows, dim := size[0], size[1]
		a := scattered(1, rows*dim, 0, 0.3)
		for _, formula := range []string{"dist(A @ x, A @ y)", "-log(matern12(A @ (x/3) + 1, A @ (y/3) + 1, 1/3))", "norm(2*A @ x - 2*A @ y)/2"} {
			k := metricKernel(t, formula, rows, a)
			for _, centre := range []float64{0, 1.7e9, 1e15} {
				x := mat.NewDense(n, dim, scattered(2, n*dim, centre, 1))
				var gram mat.Dense
				if err := k.Gram(t.Context(), &gram, x, x); err != nil {
					t.Fatal(err)
				}
				for i := range n * n {
					image := mappedExactly(a, x.RawRowView(i/n), x.RawRowView(i%n))
					if got, want := gram.At(i/n, i%n), mat.Norm(mat.NewVecDense(rows, image), 2); math.Abs(got-want) > 1e-13*want {
						t.Fatalf("%s, %d×%d, around %g: got %v, want %v", formula, rows, dim, centre, got, want)
					}
				}
			}
		}
	}
}

func TestMetricFarFromTheOriginInFloat32(t *testing.T) {
	const n, rows, dim = 9, 7, 12
	a, x, single := scattered(1, rows*dim, 0, 0.3), scattered(2, n*dim, 1e6, 1), make([]float32, n*dim)
	for i, v := range x {
		single[i], x[i] = float32(v), float64(float32(v))
	}
	prepared, err := eval.Prepare(metricKernel(t, "dist(A @ x, A @ y)", rows, a), single, dim)
	if err != nil {
		t.Fatal(err)
	}
	gram := make([]float32, n*n)
	if err := prepared.Gram(t.Context(), gram, single); err != nil {
		t.Fatal(err)
	}
	for i, got := range gram {
		image := mappedExactly(a, x[i/n*dim:][:dim], x[i%n*dim:][:dim])
		if want := mat.Norm(mat.NewVecDense(rows, image), 2); math.Abs(float64(got)-want) > 1e-6*want {
			t.Fatalf("entry %d is %v, want %v", i, got, want)
		}
	}
}

func TestDerivativesByTheEntriesOfAMatrix(t *testing.T) {
	sequential(t)
	const rows, dim = 3, 5
	a, x, y := scattered(1, rows*dim, 0, 0.3), scattered(2, dim, 1e9, 1), scattered(3, dim, 1e9, 1)
	k := metricKernel(t, "sqdist(A @ x, A @ y)/2", rows, a)
	var value mat.Dense
	planes, weighted := make([]mat.Dense, len(a)), make([]float64, len(a))
	left, right := mat.NewDense(1, dim, x), mat.NewDense(1, dim, y)
	if err := k.Grad(t.Context(), &value, planes, left, right); err != nil {
		t.Fatal(err)
	}
	if err := k.WeightedGrad(t.Context(), weighted, left, right, mat.NewDense(1, 1, []float64{1})); err != nil {
		t.Fatal(err)
	}
	image := mappedExactly(a, x, y)
	for e := range a {
		want := image[e/dim] * (x[e%dim] - y[e%dim])
		if got := planes[e].At(0, 0); math.Abs(got-want) > 1e-13 || math.Abs(weighted[e]-want) > 1e-13 {
			t.Errorf("by entry %d: Grad gives %v and WeightedGrad %v, want %v", e, got, weighted[e], want)
		}
	}
}

func BenchmarkFullMetric(b *testing.B) {
	const dim = 30
	k := metricKernel(b, "gaussian(A @ x, A @ y)", dim, scattered(1, dim*dim, 0, 0.03))
	for _, n := range []int{200, 3000} {
		x, y := mat.NewDense(n, dim, scattered(2, n*dim, 0, 1)), mat.NewDense(n, dim, scattered(3, n*dim, 0, 1))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var gram mat.Dense
			for b.Loop() {
				if err := k.Gram(b.Context(), &gram, x, y); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
