package learn_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/learn"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// smooth returns normal points, and a function of all their columns with noise of deviation 0.1.
func smooth(rows, cols int) learn.Data {
	random := rand.New(rand.NewPCG(uint64(rows), 2))
	x, y := mat.NewDense(rows, cols, nil), make([]float64, rows)
	x.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, x)
	for i := range y {
		at := func(j int) float64 { return x.At(i, j%cols) }
		y[i] = math.Sin(at(0)) + at(1)*at(2)/2 + math.Cos(at(3)+at(4)) + 0.3*(math.Tanh(at(5))+math.Tanh(at(6))+math.Tanh(at(7))) + 0.1*random.NormFloat64()
	}
	return learn.Data{X: x, Values: y}
}

// These are for profiles. bench/commands.py has the comparison with scikit-learn.
func BenchmarkFit(b *testing.B) {
	for _, c := range []struct {
		kind    learn.Kind
		kernel  string
		rows    int
		options []learn.Option
	}{
		{learn.GP, "param a = 1; param l vector = [1,1,1,1,1,1,1,1]; a*matern52(x, y, l)", 2000, nil},
		{learn.Ridge, "rbf(x, y)", 200_000, []learn.Option{learn.Lambda(0.001), learn.Centers(2000)}},
		{learn.PCA, "rbf(x, y)", 1500, []learn.Option{learn.Components(100)}},
	} {
		b.Run(string(c.kind), func(b *testing.B) {
			d := smooth(c.rows, 8)
			for b.Loop() {
				if _, _, err := learn.Fit(b.Context(), c.kind, must(grammar.Parse(c.kernel)), d, c.options...); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
