package rt

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// skew is symmetric but for its rounding, and infinite where the points' first
// coordinates add up to 1000.
func skew[T Float](x, y []T, output int) T {
	sum := T(output)
	for i := range x {
		sum = T(sum+x[i]) + y[i]
	}
	return sum / (x[0] + y[0] - 1000)
}

// skewKernel computes skew from slots that are the doubled coordinates.
func skewKernel[T Float](rows, cols, dim, outputs, threads int) *Kernel[T] {
	double := func(slots, points Matrix[T]) {
		for i := range points.Rows {
			for s, v := range points.Row(i) {
				slots.Row(i)[s] = 2 * v
			}
		}
	}
	tile := func(job *Job[T]) bool {
		x, y, finite := job.Scratch[:dim], job.Scratch[dim:], true
		for i := range job.Rows {
			var product T
			for j := range job.Panels * cols {
				for s := range dim {
					x[s], y[s] = job.X[s*rows+i]/2, job.Y[(j/cols*dim+s)*cols+j%cols]
				}
				if job.V != nil {
					product += skew(x, y, 0) * job.V[j]
					job.Out[i] = product
					continue
				}
				for o := range outputs {
					v := skew(x, y, o)
					job.Out[o*job.Plane+i*job.Stride+j] = v
					finite = finite && Finite(float64(v))
				}
			}
		}
		return finite
	}
	return &Kernel[T]{
		Left: Side[T]{rows, dim, double}, Right: Side[T]{cols, dim, nil},
		Tile: tile, Scratch: 2 * dim, Cost: 1 << 20, Threads: threads,
	}
}

const gap = -77 // what lies between the rows of a test's matrices

func randomMatrix[T Float](r *rand.Rand, rows, cols int) Matrix[T] {
	m := Matrix[T]{Rows: rows, Cols: cols, Stride: cols + r.IntN(3)}
	m.Data = slices.Repeat([]T{gap}, max(0, (rows-1)*m.Stride+cols))
	for i := range rows {
		for j := range cols {
			m.Row(i)[j] = T(r.NormFloat64())
		}
	}
	return m
}

func checkMatrix[T Float](t *testing.T, m Matrix[T], tolerance float64, want func(i, j int) T) {
	t.Helper()
	for at, got := range m.Data {
		i, j, w := at/m.Stride, at%m.Stride, T(gap)
		if j < m.Cols {
			w = want(i, j)
		}
		if !(math.Abs(float64(got-w)) <= tolerance) {
			t.Fatalf("entry (%d, %d) of %d×%d is %v, want %v", i, j, m.Rows, m.Cols, got, w)
		}
	}
}

func TestDriver(t *testing.T) {
	t.Run("float64", testDriver[float64])
	t.Run("float32", testDriver[float32])
}

func testDriver[T Float](t *testing.T) {
	r, ctx := rand.New(rand.NewPCG(1, 2)), t.Context()
	for range 60 {
		n, m, dim, outputs := 1+r.IntN(1<<r.IntN(9)), 1+r.IntN(1<<r.IntN(12)), 1+r.IntN(9), 1+r.IntN(2)
		rows, cols, threads := 1+r.IntN(8), 1<<r.IntN(6), 1+r.IntN(4)
		k := skewKernel[T](rows, cols, dim, outputs, threads)
		x, y := randomMatrix[T](r, n, dim), randomMatrix[T](r, m, dim)
		results := func(rows, cols int) []Matrix[T] {
			return []Matrix[T]{randomMatrix[T](r, rows, cols), randomMatrix[T](r, rows, cols)}[:outputs]
		}

		dst := results(n, m)
		if err := k.Gram(ctx, x, k.Pack(y), dst...); err != nil {
			t.Fatal(err)
		}
		for o := range dst {
			checkMatrix(t, dst[o], 0, func(i, j int) T { return skew(x.Row(i), y.Row(j), o) })
		}

		top := r.IntN(n)
		for _, want := range []span{{0, n}, {top, top + 1 + r.IntN(n-top)}} {
			dst := results(want.len(), n)
			if err := k.GramSym(ctx, x, k.Pack(x), want.lo, dst...); err != nil {
				t.Fatal(err)
			}
			for o := range dst {
				checkMatrix(t, dst[o], 0, func(i, j int) T {
					return skew(x.Row(min(i+want.lo, j)), x.Row(max(i+want.lo, j)), o)
				})
			}
		}

		k = skewKernel[T](rows, cols, dim, 1, threads)
		k.Multiplies = r.IntN(2) == 0
		v := randomMatrix[T](r, m, 1+r.IntN(2)*r.IntN(5))
		product, serial := randomMatrix[T](r, n, v.Cols), randomMatrix[T](r, n, v.Cols)
		err := k.MulVec(ctx, product, x, k.Pack(y), v)
		k.Threads = 1
		if err := errors.Join(err, k.MulVec(ctx, serial, x, k.Pack(y), v)); err != nil {
			t.Fatal(err)
		}
		checkMatrix(t, product, 0, func(i, c int) T { return serial.Row(i)[c] })
		sums, support := make([]float64, 2*v.Cols), k.NewSupport(y, v)
		if !k.MulPoint(sums, x.Row(0), []Support[T]{support, support}) {
			t.Fatal("the product for one point is not finite")
		}
		checkMatrix(t, Dense(sums, 2, v.Cols), 1e-5, func(_, c int) float64 { return float64(product.Row(0)[c]) })
		checkMatrix(t, product, 1e-5, func(i, c int) (sum T) {
			for j := range m {
				sum += dst[0].Row(i)[j] * v.Row(j)[c]
			}
			return sum
		})
	}
}

func TestFirstNotFinitePair(t *testing.T) {
	r, ctx := rand.New(rand.NewPCG(3, 4)), t.Context()
	const n = 400
	x, v := randomMatrix[float64](r, n, 2), randomMatrix[float64](r, n, 1)
	for i, first := range map[int]float64{101: 100, 390: 900, 395: 900, 103: 300, 110: 700} {
		x.Row(i)[0] = first
	}
	for threads := 1; threads <= 4; threads++ {
		k := skewKernel[float64](6, 8, 2, 1, threads)
		k.Multiplies = threads > 2
		y, dst := k.Pack(x), randomMatrix[float64](r, n, n)
		for name, test := range map[string]struct {
			err      error
			row, col int
		}{
			"Gram":          {k.Gram(ctx, x, y, dst), 101, 390},
			"GramSym":       {k.GramSym(ctx, x, y, 0, dst), 101, 390},
			"GramSym slice": {k.GramSym(ctx, x, y, 104, dst.Slice(0, 10)), 103, 110},
			"MulVec":        {k.MulVec(ctx, randomMatrix[float64](r, n, 1), x, y, v), 101, 390},
		} {
			var bad *NotFiniteError
			if !errors.As(test.err, &bad) || bad.Row != test.row || bad.Col != test.col {
				t.Errorf("%s on %d threads: %v, want the pair (%d, %d)", name, threads, test.err, test.row, test.col)
			}
		}
	}
}

func TestProductEdges(t *testing.T) {
	k := skewKernel[float64](2, 4, 1, 1, 1)
	x, dst := Dense([]float64{1, 499.9}, 2, 1), Dense([]float64{5, 5}, 2, 1)
	none := Dense([]float64{}, 0, 1)
	if err := k.MulVec(t.Context(), dst, x, k.Pack(none), none); err != nil || dst.Data[0] != 0 || dst.Data[1] != 0 {
		t.Errorf("the product with no points is %v, %v", dst.Data, err)
	}
	err := k.MulVec(t.Context(), dst, x, k.Pack(x), Dense([]float64{1, 1e306}, 2, 1))
	if want := "the product is -Inf at row 1"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestOverflowBetweenBlocks(t *testing.T) {
	k, y, v := skewKernel[float64](2, 4, 1, 1, 1), make([]float64, 2*blockCols), make([]float64, 2*blockCols)
	v[0], v[blockCols] = 1e308, 1e308 // for entries of -1
	if sum := []float64{0}; k.MulPoint(sum, []float64{500}, []Support[float64]{k.NewSupport(Dense(y, len(y), 1), Dense(v, len(v), 1))}) {
		t.Errorf("%v passes for finite", sum)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	k, calls := skewKernel[float64](4, 8, 1, 1, 1), 0
	k.Tile = func(job *Job[float64]) bool {
		clear(job.Out)
		calls++
		cancel()
		return true
	}
	x := Dense(make([]float64, 5000), 5000, 1)
	err := k.MulVec(ctx, Dense(make([]float64, 5000), 5000, 1), x, k.Pack(x), x)
	if !errors.Is(err, context.Canceled) || calls > blockRows/4 {
		t.Errorf("got %v after %d tiles", err, calls)
	}
}

func TestCapPath(t *testing.T) {
	// For the test, AVX2 stands for a path of another architecture.
	pathTable[AVX2].arch = "other"
	foreign := capPath(AVX512, "avx2")
	if pathTable[AVX2].arch = pathTable[AVX512].arch; foreign != AVX512 {
		t.Errorf("another architecture's cap leaves %v", foreign)
	}
	for _, test := range []struct {
		best  Path
		limit string
		want  Path
	}{
		{AVX512, "", AVX512}, {AVX512, "avx2", AVX2}, {AVX512, "portable", Portable},
		{AVX2, "avx512", AVX2}, {Portable, "avx2", Portable}, {AVX2, "other", AVX2},
	} {
		if got := capPath(test.best, test.limit); got != test.want {
			t.Errorf("%v capped by %q is %v, want %v", test.best, test.limit, got, test.want)
		}
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("the caller recovers %v", cause)
		}
	}()
	Parallel(100, 4, func(int) { panic("broken") })
}
