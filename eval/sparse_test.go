package eval_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
)

// text returns rows with a few common columns and many rare ones. Row 1 is empty,
// and rows 2 and 3 are near-duplicates that share a large entry.
func text(t *testing.T, rows, cols, stretch int) mat.Matrix {
	r, starts := rand.New(rand.NewPCG(1, 2)), []int{0}
	var columns []int
	var values []float64
	for i := range rows {
		switch i {
		case 1:
		case 2, 3:
			columns, values = append(columns, 700*stretch, 5*stretch, (900+i)*stretch), append(values, 1e7, 0.5, 1e-3)
		default:
			for range 12 {
				columns, values = append(columns, stretch*int(math.Pow(float64(cols), r.Float64())-1)), append(values, r.Float64())
			}
		}
		starts = append(starts, len(values))
	}
	m, err := eval.Sparse(cols*stretch, starts, columns, values)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func agree(t *testing.T, what string, err error, got, want mat.Matrix) {
	t.Helper()
	if err != nil {
		t.Fatal(what, err)
	}
	rows, cols := want.Dims()
	for at := range rows * cols {
		if a, b := got.At(at/cols, at%cols), want.At(at/cols, at%cols); !(math.Abs(a-b) <= 1e-12*math.Abs(b)+1e-300) {
			t.Fatalf("%s: entry (%d, %d) is %v, want %v", what, at/cols, at%cols, a, b)
		}
	}
}

func TestSparseAgreesWithDense(t *testing.T) {
	const rows, cols = 50, 6000
	x, ctx := text(t, rows, cols, 1), t.Context()
	full, ones := mat.DenseCopyOf(x), mat.NewDense(rows, 1, slices.Repeat([]float64{1}, rows))
	for _, source := range []string{
		"rbf(x, y)", "a*rbf(x, y, a)", "(dot(x, y) + a)^2", "laplacian(x, y, a)", "chi2(x, y)", "intersection(x, y)", "cosine(x, y)",
		"matern32(x, y, a)", "periodic(x, y, 3)", "sum(x*y + 1)", "sum(exp(-(x - y)^2))", "prod(1 + x*y/4)", "dot(x[1:], y[:5999]) + x[0]*y[2]",
		"div0(sum(min(x, y)), sum(max(x, y)))", "sqdist(x - sum(x)/dim(x), y - sum(y)/dim(y))", "sum(abs(x - y)*dot(x, y))",
		"gaussian(x, y, w)", "sum(w*abs(x - y))", "sum(x*y + w)", "dot(x[:2] + [1, 2], y[:2] + [1, 2])",
	} {
		t.Run(source, func(t *testing.T) {
			var options []eval.Option
			if strings.Contains(source, "w") {
				options = append(options, eval.Param("w", slices.Repeat([]float64{1, 2, 3}, cols/3)...))
			} else if strings.Contains(source, "a)") {
				options = append(options, eval.Param("a", 0.5))
			}
			k := compile(t, source, options...)
			var got, want, mixed, product, sums mat.Dense
			agree(t, "Gram", cmp.Or(k.Gram(ctx, &want, full, full), k.Gram(ctx, &got, x, x)), &got, &want)
			if mat.Equal(&want, want.T()) && !mat.Equal(&got, got.T()) {
				t.Error("the matrix is not exactly symmetric")
			}
			for i := range rows {
				if v := want.At(i, i); (v == 0 || v == 1) && got.At(i, i) != v {
					t.Errorf("the diagonal has %v for %v", got.At(i, i), v)
				}
			}
			agree(t, "mixed", k.Gram(ctx, &mixed, full.Slice(0, 7, 0, cols), x), &mixed, want.Slice(0, 7, 0, rows))
			sums.Mul(&want, ones)
			agree(t, "Mul", k.Mul(ctx, &product, x, x, ones), &product, &sums)
			var diagonal, wantDiagonal mat.VecDense
			agree(t, "Diag", cmp.Or(k.Diag(ctx, &diagonal, x), k.Diag(ctx, &wantDiagonal, full)), &diagonal, &wantDiagonal)
			if len(k.Values()) == 1 {
				a, b := mat.NewVecDense(1, nil), mat.NewVecDense(1, nil)
				err := cmp.Or(k.WeightedGrad(ctx, a.RawVector().Data, x, x, &want), k.WeightedGrad(ctx, b.RawVector().Data, full, full, &want))
				agree(t, "WeightedGrad", err, a, b)
			}
		})
	}
}

func TestSparseWidthAndThreadsChangeNothing(t *testing.T) {
	for _, source := range []string{"rbf(x, y, 0.3)", "chi2(x, y)", "cosine(x, y)"} {
		var narrow, wide mat.Dense
		x, y := text(t, 1100, 1000, 1), text(t, 1100, 1000, 100_000)
		err := cmp.Or(compile(t, source, eval.Threads(1)).Gram(t.Context(), &narrow, x, x), compile(t, source, eval.Threads(3)).Gram(t.Context(), &wide, y, y))
		if err != nil || !mat.Equal(&narrow, &wide) || !mat.Equal(&wide, wide.T()) {
			t.Errorf("%s differs or is not symmetric (%v)", source, err)
		}
	}
}

func TestSparseFaults(t *testing.T) {
	for want, err := range map[string]error{
		"no rows":      second(eval.Sparse(3, []int{0}, nil, nil)),
		"column 3":     second(eval.Sparse(3, []int{0, 1}, []int{3}, []float64{1})),
		"row 0 runs":   second(eval.Sparse(3, []int{0, 2, 1}, []int{0}, []float64{1})),
		"pair (0, 1)":  compile(t, "dot(x/norm(x), y/norm(y))").Gram(t.Context(), new(mat.Dense), text(t, 9, 1000, 99), text(t, 9, 1000, 99)),
		"and y has 10": compile(t, "dot(x, y)").Gram(t.Context(), new(mat.Dense), text(t, 9, 2000, 1), text(t, 9, 1000, 1)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestSignFollowsOnlyAnUndeclaredParameter(t *testing.T) {
	k, err := compile(t, "a*dot(x, y)", eval.Param("a", 2)).WithValues([]float64{-1})
	if err != nil || k.Params()[0].Sign.String() != "real" || !strings.HasSuffix(fmt.Sprint(k), "a*dot(x, y)  # a = -1") {
		t.Errorf("got %v, %v", k, err)
	}
	if _, err := compile(t, "param a = 2; a*dot(x, y)").WithValues([]float64{-1}); err == nil {
		t.Error("a declared parameter took a negative value")
	}
}
