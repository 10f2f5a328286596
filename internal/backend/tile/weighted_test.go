package tile

import (
	"slices"
	"testing"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
)

// Package eval checks the sums. It would hide it if they all came the slow way.
func TestLengthsNeedOneReduction(t *testing.T) {
	params := [][]float64{{1, 2, 3}}
	x := rt.Dense([]float64{0, 0, 0, 1, 2, 4}, 2, 3)
	for source, want := range map[string]string{
		"matern52(x, y, l)":       "sqdistTotals",
		"gaussian(x, y, l)":       "sqdistTotals",
		"exp(-sum(abs(x - y)/l))": "l1distTotals",
		"(1 + sum(l*x*y))^3":      "dotTotals",
	} {
		program, err := grammar.Parse("param l vector; " + source)
		if err == nil {
			program, err = program.Bind(map[string][]float64{"l": params[0]})
		}
		if err != nil {
			t.Fatal(err)
		}
		code, err := lower.Kernel(program, lower.Options{Dim: 3, Grad: true})
		if err != nil {
			t.Fatal(err)
		}
		w, err := CompileWeighted(code, 3, params, rt.Active)
		if err != nil {
			t.Fatal(err)
		}
		steps := w.program.direct.steps
		if !slices.ContainsFunc(steps, func(s step) bool { return s.primitive == named(want) }) || slices.ContainsFunc(steps, func(s step) bool { return s.loop > 0 }) {
			t.Errorf("%s takes a loop of passes, or no %s", source, want)
		}
		g, err := w.Bind(params)
		if err != nil {
			t.Fatal(err)
		}
		if sums, err := g.Sums(t.Context(), x, x, rt.Weights[float64]{Matrix: rt.Dense([]float64{1, 1, 1, 1}, 2, 2)}); len(sums) != 3 {
			t.Errorf("%s has the sums %v, and the error %v", source, sums, err)
		}
	}
}
