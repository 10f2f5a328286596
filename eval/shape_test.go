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

func TestLongSumKeepsSmallElements(t *testing.T) {
	sequential(t)
	for _, dim := range []int{17, 40, 256, 1001, 5000} {
		checkLongSum[float32](t, dim, 0.00097, 1e-5)
	}
	checkLongSum[float64](t, 100000, 4e-8, 1e-12)
}

// checkLongSum takes a point with one large coordinate, beside which each of the others rounds away.
func checkLongSum[T float32 | float64](t *testing.T, dim int, small T, tolerance float64) {
	x, rest := slices.Repeat([]T{small}, 7*dim), float64(dim-1)*float64(small)*float64(small)
	for i := range 7 {
		x[i*dim+i*(dim-1)/6] = 4
	}
	for _, source := range []string{"gaussian(x,y)", "exp(-sum((x-y)^2*(1 + x*y))/2)"} {
		p, err := eval.Prepare(compile(t, source), make([]T, dim), dim)
		must(t, err)
		got, want := make([]T, 7), math.Exp(-(16+rest)/2)
		must(t, p.Gram(t.Context(), got, x))
		for i, v := range got {
			if !(math.Abs(float64(v)/want-1) <= tolerance) {
				t.Errorf("%s on %d columns is %v in row %d, want %v", source, dim, v, i, want)
			}
		}
	}
}

func TestLongSumMayOverflow(t *testing.T) {
	p, err := eval.Prepare(compile(t, "gaussian(x,y)"), slices.Repeat([]float32{1e30}, 300), 300)
	must(t, err)
	got := []float32{1}
	if must(t, p.Gram(t.Context(), got, make([]float32, 300))); got[0] != 0 {
		t.Errorf("the Gaussian of distant points is %v", got[0])
	}
}

func TestHandfulAgainstMany(t *testing.T) {
	k, few, many := compile(t, "matern32(x,y)"), normal(1, 5, 3), normal(2, 50001, 3)
	var tall, wide mat.Dense
	must(t, k.Gram(t.Context(), &tall, many, few))
	must(t, k.Gram(t.Context(), &wide, few, many))
	p, err := eval.Prepare(k, many.RawMatrix().Data, 3)
	must(t, err)
	want := mat.NewDense(5, 50001, nil)
	must(t, p.Gram(t.Context(), want.RawMatrix().Data, few.RawMatrix().Data))
	if !mat.Equal(&wide, want) || !mat.Equal(&tall, want.T()) {
		t.Error("the entries depend on the shape")
	}

	var product, sums mat.Dense
	v := normal(3, 5, 2)
	must(t, k.Mul(t.Context(), &product, many, few, v))
	if sums.Mul(&tall, v); !mat.EqualApprox(&product, &sums, 1e-14) {
		t.Error("the product is wrong")
	}

	many.SetRow(40000, few.RawRowView(3))
	many.SetRow(45000, few.RawRowView(1))
	err = compile(t, "1/sqdist(x,y)").Gram(t.Context(), &tall, many, few)
	if bad, ok := errors.AsType[*eval.NotFiniteError](err); !ok || bad.Row != 40000 || bad.Col != 3 {
		t.Errorf("the error is %v", err)
	}
	many.Set(49000, 0, math.NaN())
	many.Set(30000, 2, math.Inf(1))
	err = k.Gram(t.Context(), &tall, many, few)
	if bad, ok := errors.AsType[*eval.InputError](err); !ok || bad.Name != "x" || bad.Row != 30000 || bad.Col != 2 {
		t.Errorf("the error is %v", err)
	}
}

func TestProductOfAnyWidth(t *testing.T) {
	k, x, y := compile(t, "rbf(x,y)", eval.Threads(3)), normal(1, 1031, 2), normal(2, 25001, 2)
	var gram mat.Dense
	top := x.Slice(0, 7, 0, 2)
	must(t, k.Gram(t.Context(), &gram, top, y))
	single, err := eval.Prepare(k, narrow(data(y)), 2)
	must(t, err)
	for _, width := range []int{1, 3, 13, 16, 70} {
		t.Run(fmt.Sprint(width), func(t *testing.T) {
			v, rough := normal(3, 25001, width), make([]float32, 7*width)
			var got, all, want mat.Dense
			must(t, k.Mul(t.Context(), &got, top, y, v))
			must(t, single.Mul(t.Context(), rough, narrow(data(x)[:7*2]), narrow(data(v))))
			if want.Mul(&gram, v); !mat.EqualApprox(&got, &want, 1e-11) {
				t.Error("the product is wrong")
			}
			for i, value := range want.RawMatrix().Data {
				if math.Abs(float64(rough[i])-value) > 1e-3 {
					t.Fatalf("entry %d is %v in float32, want %v", i, rough[i], value)
				}
			}
			if width > 13 {
				return
			}
			if must(t, k.Mul(t.Context(), &all, x, y, v)); !mat.Equal(all.Slice(0, 7, 0, width), &got) {
				t.Error("a row of the product depends on how the work is shared")
			}
		})
	}
}
