//go:build linux

package cuda

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/rt"
)

func compile(t *testing.T, source string, options ...eval.Option) *eval.Kernel {
	program, err := grammar.Parse(source)
	check(t, err)
	k, err := eval.Compile(program, options...)
	check(t, err)
	return k
}

func normal[T rt.Float](n int) []T {
	r, all := rand.New(rand.NewPCG(uint64(n), 0)), make([]T, n)
	for i := range all {
		all[i] = T(r.NormFloat64())
	}
	return all
}

func random(rows, cols int) *mat.Dense { return mat.NewDense(rows, cols, normal[float64](rows*cols)) }

func lengths(dim int) eval.Option {
	return eval.Param("l", floats.Span(make([]float64, dim), 5, 9)...)
}

// A calculator is the card or the processor.
type calculator interface {
	Gram(ctx context.Context, k *eval.Kernel, dst *mat.Dense, x, y mat.Matrix) error
	Mul(ctx context.Context, k *eval.Kernel, dst *mat.Dense, x, y, v mat.Matrix) error
	WeightedGrad(ctx context.Context, k *eval.Kernel, grad []float64, x, y, w mat.Matrix) error
}

type processor struct{}

func (processor) Gram(ctx context.Context, k *eval.Kernel, dst *mat.Dense, x, y mat.Matrix) error {
	return k.Gram(ctx, dst, x, y)
}

func (processor) Mul(ctx context.Context, k *eval.Kernel, dst *mat.Dense, x, y, v mat.Matrix) error {
	return k.Mul(ctx, dst, x, y, v)
}

func (processor) WeightedGrad(ctx context.Context, k *eval.Kernel, grad []float64, x, y, w mat.Matrix) error {
	return k.WeightedGrad(ctx, grad, x, y, w)
}

// results returns a Gram matrix, a product and a gradient, and their errors.
func results(t *testing.T, c calculator, k *eval.Kernel, x, y *mat.Dense, columns int) ([3][]float64, [3]error) {
	var gram, product mat.Dense
	rows, cols, grad := x.RawMatrix().Rows, y.RawMatrix().Rows, make([]float64, len(k.Values()))
	faults := [3]error{
		c.Gram(t.Context(), k, &gram, x, y),
		c.Mul(t.Context(), k, &product, x, y, random(cols, columns)),
		c.WeightedGrad(t.Context(), k, grad, x, y, random(rows, cols)),
	}
	return [3][]float64{gram.RawMatrix().Data, product.RawMatrix().Data, grad}, faults
}

func agrees(t *testing.T, d *Device, k *eval.Kernel, x, y *mat.Dense, columns int) error {
	got, faults := results(t, d, k, x, y, columns)
	want, wantFaults := results(t, processor{}, k, x, y, columns)
	for i := range got {
		if fmt.Sprint(faults[i]) != fmt.Sprint(wantFaults[i]) {
			return fmt.Errorf("result %d has the error %v, want %v", i, faults[i], wantFaults[i])
		}
		if off := floats.Distance(got[i], want[i], 1); faults[i] == nil && !(off <= 1e-12*floats.Norm(want[i], 1)) {
			return fmt.Errorf("result %d is %g off, of %g", i, off, floats.Norm(want[i], 1))
		}
	}
	return nil
}

func TestAgreesWithTheProcessor(t *testing.T) {
	d, a := testDevice(t), eval.Param("a", 0.7)
	for _, c := range []struct {
		source                   string
		rows, cols, dim, columns int
		options                  []eval.Option
	}{
		{"a*rbf(x, y)", 1, 1, 1, 1, []eval.Option{a}},
		{"a*rbf(x, y)", 530, 70, 2, 3, []eval.Option{a}},
		{"a", 3, 5, 2, 1, []eval.Option{a}},
		{"dot(x, y)", 3, 5, 2, 1, nil},
		{"a*matern52(x, y, l)", 9, 131, 5, 35, []eval.Option{a, lengths(5)}},
		{"gaussian(x, y, l) + a*dot(x, y)", 5, 67, 32, 2, []eval.Option{a, lengths(32)}},
		{"a*gaussian(x, y, l)", 5, 515, 41, 5, []eval.Option{a, lengths(41)}},
		{"laplacian(x, y, a/999)", 3, 9, 1031, 1, []eval.Option{a}},
		{"param l vector; sum(sin(l*x - y*dot(x, y)/9))", 5, 11, 35, 1, []eval.Option{lengths(35)}},
		{"matern(x, y, 1.2, a) + if(x[0] < y[1], a, 2)", 3, 9, 2, 1, []eval.Option{a}},
		{"a*a*rbf(x, y)", 3, 9, 2, 1, []eval.Option{eval.Param("a", 1e-120)}},
		{"log(a + 2 + x[0]*y[1])", 40, 70, 2, 2, []eval.Option{a}},
		{"sqrt(abs(x[0]*y[0]) + a - 0.7) + sqrt(a - 0.7)", 3, 9, 2, 1, []eval.Option{a}},
		{"1.7e308 + a", 3, 99, 2, 1, []eval.Option{a}},
		{"domain nonnegative; dot(x, y)", 3, 9, 2, 1, nil},
	} {
		t.Run(c.source, func(t *testing.T) {
			check(t, agrees(t, d, compile(t, c.source, c.options...), random(c.rows, c.dim), random(c.cols, c.dim), c.columns))
		})
	}
}

func TestGradientsAssemble(t *testing.T) {
	for _, dim := range []int{3, 40} {
		assemble(t, modulesOf(t, func(d *Device) error {
			return d.WeightedGrad(t.Context(), compile(t, "gaussian(x, y, l)", lengths(dim)), make([]float64, dim), random(1, dim), random(2, dim), random(1, 2))
		})[0])
	}
}

func TestInterpreterMissesNoBarrier(t *testing.T) {
	for _, dim := range []int{3, 40} {
		for _, drop := range []func(string, string) int{strings.Index, strings.LastIndex} {
			f := newFake()
			f.edit = func(text string) string {
				i := drop(text, "bar.sync")
				return text[:i] + "//" + text[i:]
			}
			// So many points that a segment has two tiles.
			var got, want mat.Dense
			k, x, y := compile(t, "dot(x, y)"), random(8, dim), random(25000/dim, dim)
			check(t, k.Gram(t.Context(), &want, x, y))
			if f.open(t).Gram(t.Context(), k, &got, x, y) == nil && mat.EqualApprox(&got, &want, 1e-9) {
				t.Errorf("on %d columns, the result is right without a barrier", dim)
			}
		}
	}
}

func TestBandsChangeNoBit(t *testing.T) {
	for _, dim := range []int{3, 34} {
		k, x, y := compile(t, "gaussian(x, y, l)", lengths(dim)), random(35, dim), random(1200/dim+200, dim)
		small := newFake()
		small.capacity = 10000 + 800*dim
		got, faults := results(t, small.open(t), k, x, y, 2)
		want, _ := results(t, newFake().open(t), k, x, y, 2)
		for i := range got {
			if check(t, faults[i]); !slices.Equal(got[i], want[i]) {
				t.Errorf("on %d columns, result %d changes on a small card", dim, i)
			}
		}
	}
}

func TestLongSumFarFromTheOriginInFloat32(t *testing.T) {
	const n = 200_000
	y, v, got := slices.Repeat([]float32{1e5 + 0.5}, n), slices.Repeat([]float32{0.1}, n), []float32{0}
	v[0] = 1 << 21
	p, err := Prepare(testDevice(t), compile(t, "rbf(x, y)"), y, 1)
	check(t, err)
	check(t, p.Mul(t.Context(), got, []float32{1e5}, v))
	if want := math.Exp(-0.25) * (1<<21 + 0.1*(n-1)); math.Abs(float64(got[0])/want-1) > 1e-5 {
		t.Errorf("the sum is %v, want %v", got[0], want)
	}
}

func TestRowsAreSymmetric(t *testing.T) {
	const n = 11
	p, err := Prepare(testDevice(t), compile(t, "x[0]*y[1] + x[2]*y[2] + x[1]*y[0] + exp(x[0])*sin(x[1]*y[1])*exp(y[0])"), normal[float64](3*n), 3)
	check(t, err)
	gram := mat.NewDense(n, n, nil)
	for _, rows := range []span{{0, 4}, {4, 5}, {5, n}} {
		check(t, p.Rows(t.Context(), gram.RawMatrix().Data[rows.lo*n:rows.hi*n], rows.lo, rows.hi))
	}
	if p.engine.plan.RoundsSymmetrically() || !mat.Equal(gram, gram.T()) {
		t.Error("the kernel needs no mirror, or its matrix is not symmetric")
	}
}

func TestPointsAndModulesStay(t *testing.T) {
	f, k, y := newFake(), compile(t, "rbf(x, y, g)", eval.Param("g", 0.3)), normal[float64](200)
	d := f.open(t)
	for _, g := range []float64{0.3, 0.7} {
		k, err := k.WithValues([]float64{g})
		check(t, err)
		p, err := Prepare(d, k, y, 2)
		check(t, err)
		f.uploaded = 0
		got := make([]float64, 100)
		check(t, p.Gram(t.Context(), got, []float64{0, 0}))
		if want := math.Exp(-g * (y[0]*y[0] + y[1]*y[1])); math.Abs(got[0]-want) > 1e-15 || f.uploaded >= 8*len(y) {
			t.Errorf("it is %v after sending %d bytes, want %v", got[0], f.uploaded, want)
		}
		check(t, p.Close())
		check(t, p.Close())
		if err := p.Gram(t.Context(), got, []float64{0, 0}); err != errPointsClosed {
			t.Errorf("closed points give %v", err)
		}
	}
	if f.compiled != 1 || f.used != 0 {
		t.Errorf("%d modules were compiled, and %d bytes are left", f.compiled, f.used)
	}
}

func TestGoroutinesTakeTurns(t *testing.T) {
	d, k := testDevice(t), compile(t, "a*rbf(x, y)", eval.Param("a", 2))
	var all sync.WaitGroup
	for dim := range 24 { // which need more than mostModules
		all.Go(func() {
			if err := agrees(t, d, k, random(2, dim+1), random(3, dim+1), 1); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
}
