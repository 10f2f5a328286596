package eval_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/grammar"
)

func gram(t *testing.T, k *eval.Kernel, x, y mat.Matrix) *mat.Dense {
	t.Helper()
	dst := new(mat.Dense)
	must(t, k.Gram(t.Context(), dst, x, y))
	return dst
}

func near(t *testing.T, what string, got, want mat.Matrix, tolerance float64) {
	t.Helper()
	if !mat.EqualApprox(got, want, tolerance) {
		t.Errorf("%s is\n%v\nwant\n%v", what, mat.Formatted(got, mat.Excerpt(3)), mat.Formatted(want, mat.Excerpt(3)))
	}
}

func data(m *mat.Dense) []float64 { return m.RawMatrix().Data }

func narrow(values []float64) (single []float32) {
	for _, v := range values {
		single = append(single, float32(v))
	}
	return single
}

func widen[T float32 | float64](values []T) (double []float64) {
	for _, v := range values {
		double = append(double, float64(v))
	}
	return double
}

func TestMethodsAgree(t *testing.T) {
	ctx := t.Context()
	for _, source := range []string{"matern52(x, y, 2)", "cosine(x, y)", "3", "x[0]*y[1] + sum(sin(x - 2*y))"} {
		k, x, y, v := compile(t, source), normal(1, 37, 5), normal(2, 67, 5), normal(3, 67, 3)
		want := mat.NewDense(37, 67, nil)
		want.Apply(func(i, j int, _ float64) float64 {
			value, err := k.Eval(x.RawRowView(i), y.RawRowView(j))
			must(t, err)
			return value
		}, want)
		near(t, source+": Gram", gram(t, k, x, y), want, 1e-13)

		var diagonal, column mat.VecDense
		must(t, k.Diag(ctx, &diagonal, x))
		near(t, source+": Diag", mat.NewDiagDense(37, diagonal.RawVector().Data), gram(t, k, x, x).DiagView(), 1e-13)

		var product, wantProduct mat.Dense
		wantProduct.Mul(want, v)
		must(t, k.Mul(ctx, &product, x, y, v))
		near(t, source+": Mul", &product, &wantProduct, 1e-12)
		must(t, k.MulVec(ctx, &column, x, y, v.ColView(1)))
		near(t, source+": MulVec", &column, wantProduct.ColView(1), 1e-12)
		must(t, k.MulVec(ctx, &column, x, y, mat.TransposeVec{Vector: v.ColView(2)}))
		near(t, source+": MulVec of a row", &column, wantProduct.ColView(2), 1e-12)

		checkPrepared(t, k, data(x), data(y), data(v), want, &wantProduct, 1e-12)
		checkPrepared(t, k, narrow(data(x)), narrow(data(y)), narrow(data(v)), want, &wantProduct, 2e-5)
	}
}

func checkPrepared[T float32 | float64](t *testing.T, k *eval.Kernel, x, y, v []T, want, product *mat.Dense, tolerance float64) {
	t.Helper()
	rows, cols := want.Dims()
	dim, own := len(x)/rows, slices.Clone(y)
	p, err := eval.Prepare(k, own, dim)
	must(t, err)
	clear(own)

	got := make([]T, rows*cols)
	must(t, p.Gram(t.Context(), got[:cols], x[:dim]))
	must(t, p.Gram(t.Context(), got[cols:], x[dim:]))
	near(t, "Prepared.Gram", mat.NewDense(rows, cols, widen(got)), want, tolerance)

	got = got[:len(data(product))]
	must(t, p.Mul(t.Context(), got, x, v))
	near(t, "Prepared.Mul", mat.NewDense(rows, len(v)/cols, widen(got)), product, tolerance)
}

func TestMulWithin(t *testing.T) {
	const tolerance = 1e-7
	x, v := normal(1, 4000, 1), normal(2, 4000, 2)
	for source, features := range map[string]bool{"gaussian(x, y, s)": true, "laplacian(x, y, s)": false} {
		k, err := compile(t, source, eval.Param("s", 1)).With(eval.Param("s", 3))
		must(t, err)
		var got, want mat.Dense
		route, err := k.MulWithin(t.Context(), &got, x, x, v, tolerance)
		must(t, errors.Join(err, k.Mul(t.Context(), &want, x, x, v)))
		if gap := floats.Distance(data(&got), data(&want), math.Inf(1)); gap > tolerance*mat.Norm(v, 1) || (route.Features > 0) != features {
			t.Errorf("%s %v, and is off by %v", source, route, gap)
		}
	}
}

// opaque hides how a matrix is stored.
type opaque struct{ mat.Matrix }

func TestAnyMatrix(t *testing.T) {
	k, wide := compile(t, "rbf(x, y) + x[0]"), normal(1, 20, 30)
	view := wide.Slice(2, 11, 3, 7)
	x, y := mat.DenseCopyOf(view), normal(2, 19, 4)
	want := gram(t, k, x, y)
	for name, m := range map[string]mat.Matrix{"a view": view, "a transpose": mat.DenseCopyOf(x.T()).T(), "any type": opaque{x}} {
		near(t, name, gram(t, k, m, y), want, 0)
	}
	near(t, "a column", gram(t, k, x.ColView(1), y.ColView(2)), gram(t, k, mat.DenseCopyOf(x.ColView(1)), mat.DenseCopyOf(y.ColView(2))), 0)

	// The destination lies beside x in one matrix, and nothing else there changes.
	after := mat.DenseCopyOf(wide)
	after.Slice(2, 11, 7, 26).(*mat.Dense).Copy(want)
	must(t, k.Gram(t.Context(), wide.Slice(2, 11, 7, 26).(*mat.Dense), view, y))
	near(t, "a strided destination", wide, after, 0)
}

func TestExactSymmetry(t *testing.T) {
	const n, dim = 203, 70
	x := normal(1, n, dim)
	for _, source := range []string{
		"rbf(x, y)", "cosine(x, y)", "polynomial(x, y)", "dot(x, y*y) + dot(x*x, y)", "x[0]*y[1] + x[1]*y[0] + x[2]*y[2]",
		"(x[0]*dot(x, y))*y[0]", "normalize(1 + dot(x, y)^2)",
	} {
		k := compile(t, source)
		var sym mat.SymDense
		must(t, k.GramSym(t.Context(), &sym, x))
		whole := gram(t, k, x, mat.DenseCopyOf(x))
		near(t, source+": Gram of equal points", whole, &sym, 0)

		p, err := eval.Prepare(k, data(x), dim)
		must(t, err)
		for _, height := range []int{1, 50, 150} {
			sliced := make([]float64, n*n)
			for lo := 0; lo < n; lo += height {
				hi := min(lo+height, n)
				must(t, p.Rows(t.Context(), sliced[lo*n:hi*n], lo, hi))
			}
			near(t, fmt.Sprint(source, ": slices of ", height), mat.NewDense(n, n, sliced), &sym, 0)
		}
	}
}

func TestSymmetryWithoutProof(t *testing.T) {
	var sym mat.SymDense
	k, x := compile(t, "max(x[0]*y[1], 100) + dot(x, y)"), normal(1, 9, 2)
	must(t, k.GramSym(t.Context(), &sym, x))
	near(t, "a kernel that is symmetric on these points", &sym, gram(t, k, x, x), 0)
}

func TestThreadsChangeNoBit(t *testing.T) {
	x, y, v := normal(1, 700, 9), normal(2, 1300, 9), normal(3, 1300, 2)
	var results [2][3]mat.Dense
	for i, threads := range []int{1, 5} {
		k := compile(t, "rq(x, y, 2, 0.7)", eval.Threads(threads))
		must(t, errors.Join(k.Gram(t.Context(), &results[i][0], x, y), k.Gram(t.Context(), &results[i][1], x, x), k.Mul(t.Context(), &results[i][2], x, y, v)))
	}
	for i := range results[0] {
		near(t, "the result on five threads", &results[1][i], &results[0][i], 0)
	}
}

func TestConcurrentUse(t *testing.T) {
	k := compile(t, "a*cosine(x, y)", eval.Param("a", 1))
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			x, a := normal(1, 10, 2+i%3), float64(1+i)
			var dst mat.Dense
			own, err := k.With(eval.Param("a", a))
			if err = errors.Join(err, k.Gram(t.Context(), &dst, x, x), own.Gram(t.Context(), &dst, x, x)); err != nil || dst.At(3, 3) != a {
				t.Errorf("a = %v gives %v and the error %v", a, dst.At(3, 3), err)
			}
		})
	}
	group.Wait()
}

func TestRebinding(t *testing.T) {
	x, y := normal(1, 7, 3), normal(2, 9, 3)
	for _, test := range []struct {
		source string
		values [][]float64 // of a, in turn
	}{
		{"gaussian(x, y, a)", [][]float64{{1}, {2}, {1, 2, 3}, {3, 2, 1}}},
		{"(2 + abs(dot(x, y)))^a", [][]float64{{2}, {3}, {0.5}, {2}}},
		{"series(dot(x, y)^n, n, 0, a)", [][]float64{{1}, {4}}},
		{"abs(a)*exp(-a*sqdist(x, y))", [][]float64{{1}, {-1}, {0}, {2}}},
		{"gaussian(a*x, a*y, a)", [][]float64{{1}, {1e200}, {1e-200}, {3}}},
	} {
		k := compile(t, test.source, eval.Param("a", test.values[0]...))
		for _, value := range test.values {
			var err error
			k, err = k.With(eval.Param("a", value...))
			must(t, err)
			near(t, fmt.Sprint(test.source, " at ", value), gram(t, k, x, y), gram(t, compile(t, test.source, eval.Param("a", value...)), x, y), 1e-14)
		}
	}
}

func TestParameterOrder(t *testing.T) {
	k := compile(t, "param l vector = [1, 2]; param c real = -1; a*gaussian(x, y, l) + b*c", eval.Param("b", 5), eval.Param("a", 4))
	var names []string
	for _, p := range k.Params() {
		names = append(names, p.Name)
	}
	next, err := k.WithValues([]float64{6, 7, 8, 9, 10})
	must(t, err)
	if got, want := fmt.Sprint(names, k.Values(), next.Params()[0].Value, next.Params()[3].Value), "[l c a b] [1 2 -1 4 5] [6 7] [10]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDerivatives(t *testing.T) {
	sequential(t)
	x := normal(1, 21, 3)
	for _, source := range []string{
		"param l vector = [1, 2, 3]; param a = 2; a*matern32(x, y, l)",
		"param l = 2; param p = 3; param alpha = 0.7; rq(x, y, l, alpha)*periodic(x, y, p)",
		"param c real = -1; param d = 2; param u vector = [1, 2]; c + u[0]*x[0] + (9 + abs(dot(x, y)))^d",
		"param s = 2; normalize(exp(dot(x, y)/s)) + diff(rbf(x, y, s), s)",
		"rbf(x, y)",
	} {
		for _, y := range []*mat.Dense{x, normal(2, 35, 3)} {
			checkDerivatives(t, source, x, y)
		}
	}
}

func checkDerivatives(t *testing.T, source string, x, y *mat.Dense) {
	const step = 1e-6
	k, w := compile(t, source), normal(3, x.RawMatrix().Rows, y.RawMatrix().Rows)
	value, grad, sums := new(mat.Dense), make([]mat.Dense, len(k.Values())), k.Values()
	must(t, k.Grad(t.Context(), value, grad, x, y))
	must(t, k.WeightedGrad(t.Context(), sums, x, y, w))
	near(t, source, value, gram(t, k, x, y), 1e-13)
	for p := range grad {
		shifted := func(by float64) *mat.Dense {
			values := k.Values()
			values[p] += by
			next, err := k.WithValues(values)
			must(t, err)
			return gram(t, next, x, y)
		}
		var want mat.Dense
		want.Sub(shifted(step), shifted(-step))
		want.Scale(0.5/step, &want)
		near(t, fmt.Sprint(source, ": derivative ", p), &grad[p], &want, 1e-6)
		if want := floats.Dot(data(&grad[p]), data(w)); math.Abs(sums[p]-want) > 1e-10*max(1, math.Abs(want)) {
			t.Errorf("%s: weighted derivative %d is %v, want %v", source, p, sums[p], want)
		}
	}
}

func second[V any](_ V, err error) error { return err }

func TestErrors(t *testing.T) {
	ctx, k, x := t.Context(), compile(t, "rbf(x, y, g)", eval.Param("g", 1)), normal(1, 3, 3)
	try := func(source string, options ...eval.Option) error {
		p, err := grammar.Parse(source)
		must(t, err)
		return second(eval.Compile(p, options...))
	}
	on := func(source string, points ...float64) error {
		x := mat.NewDense(len(points), 1, points)
		return compile(t, source).Gram(ctx, new(mat.Dense), x, x)
	}
	prepared, err := eval.Prepare(k, data(x), 3)
	must(t, err)
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	shared, v, reset := mat.NewDense(3, 3, nil), mat.NewVecDense(3, nil), *x
	reset.Reset()
	huge := mat.NewVecDense(3, []float64{1e308, 1e308, 0})

	for _, test := range []struct {
		err  error
		want string
	}{
		{second(eval.Compile(nil)), "no program"},
		{try("a*rbf(x, y, g)"), "parameters a, g have no value"},
		{try("rbf(x, y)", eval.Param("g", 1)), "does not use a parameter named g"},
		{try("param g positive; rbf(x, y, g)", eval.Param("g", -1)), "g must be positive"},
		{try("rbf(x, y, g)", eval.Param("g")), "g has no value"},
		{try("rbf(x, y)", eval.Threads(-1)), "threads is -1"},
		{try("dot(x, y) + log(0)"), "1:13: .* undefined"},
		{second(k.WithValues([]float64{1, 2})), "2 values, .* take 1"},
		{second(k.WithValues([]float64{math.NaN()})), "g must be finite"},
		{new(eval.Kernel).Gram(ctx, new(mat.Dense), x, x), "did not come from Compile"},
		{new(eval.Prepared[float32]).Gram(ctx, nil, nil), "did not come from Prepare"},

		{second(k.Eval([]float64{1}, []float64{1, 2})), "x has 1 .* y has 2"},
		{second(k.Eval(nil, nil)), "x is empty"},
		{k.Gram(ctx, new(mat.Dense), x, normal(1, 3, 2)), "x has 3 columns and y has 2"},
		{k.Gram(ctx, new(mat.Dense), x, (*mat.Dense)(nil)), "y is empty"},
		{k.Gram(ctx, nil, x, x), "destination is nil"},
		{k.Gram(ctx, mat.NewDense(3, 2, nil), x, x), "is 3×2, and the result is 3×3"},
		{k.GramSym(ctx, mat.NewSymDense(2, nil), x), "is 2×2, and the result is 3×3"},
		{k.MulVec(ctx, new(mat.VecDense), x, x, mat.NewVecDense(2, nil)), "v has 2 rows and y has 3"},
		{k.MulVec(ctx, new(mat.VecDense), x, x, nil), "v has 0 rows"},
		{k.Grad(ctx, new(mat.Dense), nil, x, x), "room for 0 derivatives"},
		{k.WeightedGrad(ctx, []float64{0}, x, x, v), "w is 3×1"},
		{on("x[1]*y[0]", 1), "1:2: .*1"},
		{second(eval.Prepare(k, []float32{1, 2, 3}, 2)), "3 numbers, .* rows of 2"},
		{prepared.Gram(ctx, make([]float64, 4), data(x)[:3]), "4 numbers, and the result is 1×3"},
		{prepared.Rows(ctx, make([]float64, 6), 2, 4), "rows 2 to 4"},
		{prepared.Mul(ctx, make([]float64, 3), data(x), make([]float64, 4)), "v has 4 numbers"},

		{k.Gram(ctx, x, x, x), "shares memory"},
		{k.Gram(ctx, &reset, x, x), "shares memory"},
		{k.GramSym(ctx, mat.NewSymDense(3, data(x)), x), "shares memory"},
		{k.Diag(ctx, x.ColView(1).(*mat.VecDense), x), "shares memory"},
		{k.MulVec(ctx, v, x, x, v), "shares memory"},
		{k.Grad(ctx, shared, []mat.Dense{*shared}, x, x), "shares memory"},
		{prepared.Gram(ctx, data(x), data(x)), "shares memory"},

		{on("rbf(x, y)", 1, math.Inf(1)), `x has \+Inf in row 1, column 0`},
		{on("domain nonnegative; chi2(x, y)", 1, 0, -2), "-2 in row 2, .* nonnegative"},
		{k.MulVec(ctx, new(mat.VecDense), x, x, mat.NewVecDense(3, []float64{0, math.NaN(), 0})), "v has NaN in row 1"},
		{on("exp(dot(x, y))", 1, 20, 30, 40), `\+Inf\) at the pair \(1, 3\)`},
		{on("sqrt(x[0] - y[0])", 2, 1), `NaN\) at the pair \(1, 0\)`},
		{on("series(dot(x, y)^n, n, 0, inf)", 0.5, 3), `\(0, 1\).* converges only`},
		{compile(t, "log(x[0]*y[0])").Diag(ctx, new(mat.VecDense), huge), `pair \(0, 0\)`},
		{compile(t, "1").MulVec(ctx, new(mat.VecDense), x, x, huge), "product is not finite .* row 0"},
		{compile(t, "param a nonnegative = 0; sqrt(a)*dot(x, y)").Grad(ctx, new(mat.Dense), make([]mat.Dense, 1), x, x), "derivative by a is not finite"},
		{compile(t, "x[0]*y[1]").GramSym(ctx, new(mat.SymDense), x), `not symmetric.* \(0, 1\)`},

		{k.Gram(cancelled, new(mat.Dense), x, x), "canceled"},
		{k.GramSym(cancelled, new(mat.SymDense), x), "canceled"},
		{k.Diag(cancelled, new(mat.VecDense), x), "canceled"},
		{k.MulVec(cancelled, new(mat.VecDense), x, x, v), "canceled"},
		{k.WeightedGrad(cancelled, []float64{0}, x, x, x), "canceled"},
	} {
		if test.err == nil || !regexp.MustCompile(test.want).MatchString(test.err.Error()) {
			t.Errorf("got the error %v, want /%s/", test.err, test.want)
		}
	}
	near(t, "x after all those errors", x, normal(1, 3, 3), 0)
}
