package eval_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/internal/release/slow"
)

// Many points make a distance take its cheaper form, wherever the kernel bears that.
func TestCheaperDistanceKeepsTheDigits(t *testing.T) {
	sequential(t)
	for _, dim := range slow.Rows([]int{40, 6, 12, 300}) {
		// The error grows with the norms, until they are beyond the leeway.
		for offset, tolerance := range map[float64]float64{-0.5: 1e-14, 0: 1e-14, 0.8: 1e-14, 1.4: 2e-14, 2.2: 5e-14, 1e3: 1e-14} {
			checkDistances[float64](t, dim, offset, tolerance)
			checkDistances[float32](t, dim, offset, 5e-6)
		}
	}
}

func checkDistances[T float32 | float64](t *testing.T, dim int, offset, tolerance float64) {
	const rows, cols = 13, 600
	r, y, w := rand.New(rand.NewPCG(1, 2)), make([]T, cols*dim), make([]float64, dim)
	for i := range y {
		if y[i] = T(offset + r.Float64()); i/dim == 1 {
			y[i] = y[i-dim] * 1.0001
		}
	}
	for i := range w {
		w[i] = 0.75 + r.Float64()/2
	}
	square := func(gap, _ float64) float64 { return gap * gap }
	decay := func(mean float64) float64 { return math.Exp(-mean) }
	for _, c := range []struct {
		source  string
		term    func(gap, w float64) float64
		profile func(mean float64) float64
	}{
		{"rbf(x,y)", square, decay},
		{"1 - rbf(x,y)", square, func(d float64) float64 { return -math.Expm1(-d) }},
		{"sqdist(x,y)/dim(x)*rbf(x,y)", square, func(d float64) float64 { return d * math.Exp(-d) }},
		{"param w vector; exp(-sqnorm((x - y)/w)/dim(x))", func(gap, w float64) float64 { return gap * gap / (w * w) }, decay},
		{"param w vector; exp(-sum(w*(x - y)^2)/dim(x))", func(gap, w float64) float64 { return gap * gap * w }, decay},
		{"param w vector; sum(w*(x - y)^2)/dim(x)", func(gap, w float64) float64 { return gap * gap * w }, math.Abs},
		{"exp(-6*sum(sin(pi*(x - y))^2)/dim(x))", func(gap, _ float64) float64 { return 6 * square(math.Sin(math.Pi*gap), 0) }, decay},
	} {
		var options []eval.Option
		if strings.Contains(c.source, "w") {
			options = append(options, eval.Param("w", w...))
		}
		p, err := eval.Prepare(compile(t, c.source, options...), y, dim)
		must(t, err)
		got := make([]T, rows*cols)
		must(t, p.Gram(t.Context(), got, y[:rows*dim]))
		for at, v := range got {
			i, j, sum := at/cols, at%cols, 0.0
			for s := range dim {
				sum += c.term(float64(y[i*dim+s])-float64(y[j*dim+s]), w[s])
			}
			want := c.profile(sum / float64(dim))
			if !(math.Abs(float64(v)-want) <= tolerance*want) || i == j && float64(v) != want || j < rows && v != got[j*cols+i] {
				t.Fatalf("%s in %T, %d columns from %v: entry (%d, %d) is %v, want %v, as at (%[6]d, %[5]d)", c.source, v, dim, offset, i, j, v, want)
			}
		}
	}
}
