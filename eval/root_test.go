package eval_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/kexpr/kexpr/eval"
)

// Some lanes take a root by Newton's method, and must round as the divider does.
func TestRootsAreExactlyRounded(t *testing.T) {
	sequential(t)
	r := rand.New(rand.NewPCG(1, 2))
	for name, draw := range map[string]func() float64{
		"any size":   func() float64 { return math.Float64frombits(r.Uint64N(0x7fe << 52)) },
		"tiny":       func() float64 { return math.Ldexp(r.Float64(), -940-r.IntN(140)) },
		"squares":    func() float64 { return math.Pow(float64(r.IntN(1<<26)), 2) },
		"near a tie": func() float64 { return math.Ldexp(1+float64(r.IntN(1<<r.IntN(20))-9)*0x1p-52, r.IntN(9)) },
	} {
		y := make([]float64, 1<<15)
		for i := range y {
			y[i] = draw()
		}
		p, err := eval.Prepare(compile(t, "sqrt(x[0] + y[0])"), y, 1)
		must(t, err)
		got := make([]float64, len(y))
		must(t, p.Gram(t.Context(), got, []float64{0}))
		for i, v := range y {
			if got[i] != math.Sqrt(v) {
				t.Fatalf("%s: the root of %x is %x, want %x", name, v, got[i], math.Sqrt(v))
			}
		}
	}
}
