// Package check tests the tile functions that TestTiles adds to it.
package check

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/backend/fuse"
	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
)

var checks []func(*testing.T)

func register[T rt.Float](source string, dim int, tile fuse.Tile, function func(*rt.Job[T]) bool) {
	checks = append(checks, func(t *testing.T) {
		t.Run(tile.Name, func(t *testing.T) {
			if tile.Path > rt.Supported() {
				t.Skip("the processor lacks it")
			}
			check(t, source, dim, tile, function)
			checkShortcut(t, source, dim, tile, function)
		})
	})
}

func TestTiles(t *testing.T) {
	for _, check := range checks {
		check(t)
	}
}

// kernel returns the tile as a kernel for so many columns, and its reference.
func kernel[T rt.Float](t testing.TB, source string, dim, columns int, tile fuse.Tile, function func(*rt.Job[T]) bool) (*rt.Kernel[T], func(x, y []T) float64) {
	program, err := grammar.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	_, single := any(T(0)).(float32)
	tp, err := lower.Kernel(program, lower.Options{Dim: dim, Float32: single})
	if err != nil {
		t.Fatal(err)
	}
	k := &rt.Kernel[T]{Tile: function, Vars: []int{columns}, Multiplies: true, Cost: tp.Cost(), Symmetric: tp.RoundsSymmetrically()}
	k.Distance = fuse.Distance(tp)
	var params [][]float64
	for _, p := range tp.Params {
		n := 3
		if p.Len.Known() || p.Len.Var == 0 {
			n = p.Len.At(columns, nil)
		}
		params, k.Vars = append(params, slices.Repeat([]float64{0.75, 1.5, 2}, n)[:n]), append(k.Vars, n)
	}
	machine, err := tp.NewMachine(columns, params)
	if err != nil {
		t.Fatal(err)
	}
	bound, err := schedule.Bind[T](schedule.New(tp), columns, params, tile.Rows, tile.Cols)
	if err != nil {
		t.Fatal(err)
	}
	k.Left, k.Right, k.Uniform = bound.Left, bound.Right, bound.Uniform
	return k, func(x, y []T) float64 {
		machine.Left(convert[float64](x))
		machine.Right(convert[float64](y))
		machine.Pair()
		return machine.Value(tp.Outputs[0].Value)[0]
	}
}

func convert[To, From rt.Float](from []From) []To {
	to := make([]To, len(from))
	for i, v := range from {
		to[i] = To(v)
	}
	return to
}

func random[T rt.Float](r *rand.Rand, rows, cols int) rt.Matrix[T] {
	m := rt.Dense(make([]T, rows*cols), rows, cols)
	for i := range m.Data {
		m.Data[i] = T(r.NormFloat64() / 2)
	}
	return m
}

func check[T rt.Float](t *testing.T, source string, dim int, tile fuse.Tile, function func(*rt.Job[T]) bool) {
	r, ctx, columns, tolerance := rand.New(rand.NewPCG(1, 2)), t.Context(), dim, 1e-13
	if dim == 0 {
		columns = 3 + len(source)%7
	}
	if _, single := any(T(0)).(float32); single {
		tolerance = 1e-5
	}
	k, reference := kernel(t, source, dim, columns, tile, function)
	n, m := 2*tile.Rows+3, 2*tile.Cols+5
	x, y, v := random[T](r, n, columns), random[T](r, m, columns), random[T](r, m, 1)
	gram, product, packed := random[T](r, n, m), random[T](r, n, 1), k.Pack(y)
	if err := errors.Join(k.Gram(ctx, x, packed, gram), k.MulVec(ctx, product, x, packed, v)); err != nil {
		t.Fatal(err)
	}
	near := func(what string, got T, want, scale float64) {
		if !(math.Abs(float64(got)-want) <= tolerance*(1+scale)) {
			t.Fatalf("%s: %s is %v, want %v", source, what, got, want)
		}
	}
	for i := range n {
		sum, size := 0.0, 0.0
		for j, got := range gram.Row(i) {
			want := reference(x.Row(i), y.Row(j))
			near(fmt.Sprint("entry ", i, j), got, want, math.Abs(want))
			sum, size = sum+want*float64(v.Data[j]), size+math.Abs(want)
		}
		near(fmt.Sprint("the product's row ", i), product.Data[i], sum, size)
	}

	// The same bits come from other places in a tile, and from streaming.
	streaming := *k
	streaming.Tile = func(job *rt.Job[T]) bool {
		job.Stream = true
		return function(job)
	}
	moved, movedProduct := random[T](r, n-2, 2*tile.Cols), random[T](r, n-2, 1)
	err := streaming.Gram(ctx, x.Slice(2, n), k.Pack(y.Slice(5, m)), moved)
	if err := errors.Join(err, k.MulVec(ctx, movedProduct, x.Slice(2, n), packed, v)); err != nil {
		t.Fatal(err)
	}
	for i := range moved.Rows {
		if !slices.Equal(moved.Row(i), gram.Row(i + 2)[5:]) || movedProduct.Data[i] != product.Data[i+2] {
			t.Fatalf("%s: row %d changes when it moves", source, i+2)
		}
	}

	if k.Symmetric {
		swapped := random[T](r, m, n)
		if err := k.Gram(ctx, y, k.Pack(x), swapped); err != nil {
			t.Fatal(err)
		}
		for at, got := range swapped.Data {
			if got != gram.Row(at % n)[at/n] {
				t.Fatalf("%s: entry (%d, %d) changes when the points are swapped", source, at%n, at/n)
			}
		}
	}

	// A NaN is found in a whole panel of rows and in the last, short one.
	for _, row := range []int{n - 1, 1} {
		for c := range columns {
			x.Row(row)[c] = T(math.NaN())
		}
		var bad *rt.NotFiniteError
		if err := k.Gram(ctx, x, packed, gram); math.IsNaN(reference(x.Row(row), y.Row(0))) && !(errors.As(err, &bad) && bad.Row == row) {
			t.Errorf("%s: got %v for a NaN in row %d", source, err, row)
		}
	}
}

// checkShortcut hides near-duplicates, far from the origin too, among points
// that are scattered enough for the cheaper form of a distance.
func checkShortcut[T rt.Float](t *testing.T, source string, dim int, tile fuse.Tile, function func(*rt.Job[T]) bool) {
	const columns, m = 64, 515
	if dim != 0 && dim != columns {
		return
	}
	r, ctx, tolerance, offered := rand.New(rand.NewPCG(3, 4)), t.Context(), 1e-13, false
	if _, single := any(T(0)).(float32); single {
		tolerance = 1e-5
	}
	k, reference := kernel(t, source, dim, columns, tile, func(job *rt.Job[T]) bool {
		offered = job.XNorms != nil
		return function(job)
	})
	if k.Threads = 1; k.Distance == rt.NoDistance {
		return
	}
	y, n := random[T](r, m, columns), tile.Rows+3
	for c, v := range y.Row(0) {
		y.Row(1)[c], y.Row(2)[c] = v+1e5, v*1e15
		y.Row(3)[c] = y.Row(1)[c] + 0.125
		y.Row(n - 1)[c] = v * 1.001
	}
	gram, moved, packed := random[T](r, n, m), random[T](r, n, m), k.Pack(y)
	err := errors.Join(k.Gram(ctx, y.Slice(0, n), packed, gram), k.Gram(ctx, y.Slice(3, 3+n), packed, moved))
	if err != nil || !offered {
		t.Fatalf("%s: error %v, norms offered %v", source, err, offered)
	}
	for i := range n {
		for j := 0; j < m; j += 1 + j/16 {
			got, want := gram.Row(i)[j], reference(y.Row(i), y.Row(j))
			if math.Abs(float64(got)-want) > tolerance*math.Abs(want)+1e-30 || j < n && got != gram.Row(j)[i] || i >= 3 && got != moved.Row(i - 3)[j] {
				t.Fatalf("%s: entry (%d, %d) is %v, want %v and the same bits in every place", source, i, j, got, want)
			}
		}
	}
	for i := range y.Data {
		y.Data[i] += 3
	}
	if err := k.Gram(ctx, y.Slice(0, n), k.Pack(y), gram); err != nil || offered {
		t.Errorf("%s away from the origin: error %v, norms offered %v", source, err, offered)
	}
}
