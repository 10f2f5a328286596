package eval_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
)

// checkWeighted compares WeightedGrad with the sums of Grad's matrices, and with itself on other threads.
func checkWeighted(t *testing.T, k *eval.Kernel, x, y *mat.Dense, w mat.Matrix) {
	t.Helper()
	got, again, planes := k.Values(), k.Values(), make([]mat.Dense, len(k.Values()))
	must(t, k.Grad(t.Context(), new(mat.Dense), planes, x, y))
	for threads, dst := range map[int][]float64{1: got, 5: again} {
		k, err := k.With(eval.Threads(threads))
		must(t, err)
		must(t, k.WeightedGrad(t.Context(), dst, x, y, w))
	}
	if !slices.Equal(got, again) {
		t.Errorf("one thread gives %v, and five give %v", got, again)
	}
	weights := mat.DenseCopyOf(w).RawMatrix().Data
	for p := range planes {
		var want, size float64
		for i, v := range planes[p].RawMatrix().Data {
			want, size = want+v*weights[i], size+math.Abs(v*weights[i])
		}
		if !(math.Abs(got[p]-want) <= 1e-13*size) {
			t.Errorf("entry %d is %v, want %v", p, got[p], want)
		}
	}
}

func TestWeightedGradSumsTheDerivatives(t *testing.T) {
	for _, source := range []string{
		"a*matern52(x,y,l)",
		"a*gaussian(x,y,l) + matern32(x,y,l) + rq(x,y,a,2)",
		"exp(-sum(abs(x-y)/l))*a",
		"(a + dot(l*x,y))^2",
		"normalize(a + dot(l*x,l*y))",
		"exp(-sum(sin((x-y)/l)^2)/a)",
		"prod(1 + l*x*y/9) + a",
		"gaussian(x[:2],y[:2],l[1:]) + l[0]*x[2] + a*sum(l*y)",
		"gaussian(x,y,[a,2*a,l[1]]) + sum(l)",
		"if(x[0] < y[0], gaussian(x,y,l), a)",
	} {
		t.Run(source, func(t *testing.T) {
			k := compile(t, "param l vector; "+source, eval.Param("a", 1.5), eval.Param("l", 0.5, 1, 2))
			x, y := normal(1, 431, 3), normal(2, 45, 3)
			checkWeighted(t, k, x, y, normal(3, 431, 45))
			checkWeighted(t, k, y, x, normal(3, 431, 45).T())
			checkWeighted(t, k, x, x, normal(3, 431, 431))
			checkWeighted(t, k, y, y, mat.NewSymDense(45, normal(3, 45, 45).RawMatrix().Data))
		})
	}
}

func TestWeightedGradAtAnyPlaceAndScale(t *testing.T) {
	for _, c := range []struct{ origin, scale float64 }{{0, 1}, {1.7e9, 1}, {0, 1e120}, {0, 1e-120}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			k := compile(t, "matern52(x,y,l)", eval.Param("l", 0.7*c.scale, 3*c.scale))
			x, y := normal(1, 7, 2), normal(2, 30000, 2)
			for _, m := range []*mat.Dense{x, y} {
				m.Apply(func(_, _ int, v float64) float64 { return c.origin + c.scale*v }, m)
			}
			checkWeighted(t, k, x, y, normal(3, 7, 30000))
		})
	}
}

func TestWeightedGradNamesABadWeight(t *testing.T) {
	k, x, w := compile(t, "gaussian(x,y,l)", eval.Param("l", 1e-3, 1e-3)), normal(1, 70, 2), normal(2, 70, 70)
	w.Set(68, 3, math.Inf(1))
	err := k.WeightedGrad(t.Context(), k.Values(), x, x, w)
	if bad, ok := errors.AsType[*eval.InputError](err); !ok || bad.Name != "w" || bad.Row != 68 || bad.Col != 3 {
		t.Errorf("the error is %v", err)
	}
}
