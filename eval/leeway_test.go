package eval_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kexpr/kexpr/eval"
)

// Many points make a distance take its cheaper form, wherever the kernel bears that.
func TestCheaperDistanceKeepsTheDigits(t *testing.T) {
	sequential(t)
	for _, dim := range []int{12, 40, 300} {
		for _, offset := range []float64{0, 0.8, 1.4, 1e3} {
			checkDistances[float64](t, dim, offset, 1e-14)
			checkDistances[float32](t, dim, offset, 5e-6)
		}
	}
}

func checkDistances[T float32 | float64](t *testing.T, dim int, offset, tolerance float64) {
	const rows, cols = 13, 600
	r, y, wide := rand.New(rand.NewPCG(1, 2)), make([]T, cols*dim), make([]float64, cols*dim)
	for i := range y {
		if y[i] = T(offset + r.Float64()); i/dim == 1 {
			y[i] = y[i-dim] * 1.0001
		}
		wide[i] = float64(y[i])
	}
	for source, profile := range map[string]func(float64) float64{
		"rbf(x,y)":                    func(d float64) float64 { return math.Exp(-d) },
		"1 - rbf(x,y)":                func(d float64) float64 { return -math.Expm1(-d) },
		"sqdist(x,y)/dim(x)*rbf(x,y)": func(d float64) float64 { return d * math.Exp(-d) },
	} {
		p, err := eval.Prepare(compile(t, source), y, dim)
		must(t, err)
		got := make([]T, rows*cols)
		must(t, p.Gram(t.Context(), got, y[:rows*dim]))
		for at, v := range got {
			i, j := at/cols, at%cols
			want := profile(math.Pow(floats.Distance(wide[i*dim:][:dim], wide[j*dim:][:dim], 2), 2) / float64(dim))
			if !(math.Abs(float64(v)-want) <= tolerance*want) || i == j && float64(v) != want {
				t.Fatalf("%s in %T, %d columns from %v: entry (%d, %d) is %v, want %v", source, v, dim, offset, i, j, v, want)
			}
		}
	}
}
