// Package suite is the one set of tests that every back end passes. A back end
// says how it runs a Case, and calls Run. One that must be compiled first writes
// code for the tapes of Cases, and calls Run from the package that Emitted tests.
package suite

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A Case is a tape with one output, and what to run it with.
type Case[T rt.Float] struct {
	Name   string // an identifier, which the cases of one tape share
	Tape   *tape.Tape
	Dim    int
	Params [][]float64

	check func(*testing.T, Runner[T])
}

// A Runner computes a case. Gram's error is an *rt.NotFiniteError for the first
// such entry; even then it must fill a single row of up to 64 entries.
type Runner[T rt.Float] struct {
	Gram   func(dst, x, y rt.Matrix[T]) error
	MulVec func(dst, x, y, v rt.Matrix[T]) error // nil if there is none
}

// Cases returns every operation by element, the chosen kernels and so many random
// ones, the same on each call. They keep their right answers for later runs.
func Cases[T rt.Float](t *testing.T, random int) []Case[T] {
	return slices.Concat(operations[T](t), kernels[T](t, random))
}

// Run checks a back end on the cases.
func Run[T rt.Float](t *testing.T, cases []Case[T], backend func(*testing.T, Case[T]) Runner[T]) {
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) { c.check(t, backend(t, c)) })
	}
}

// Tiled returns the runner of a back end that package rt drives. Every other
// matrix may bypass the cache.
func Tiled[T rt.Float](t *testing.T, k *rt.Kernel[T]) Runner[T] {
	tile, stream := k.Tile, false
	k.Threads, k.Tile = 1, func(job *rt.Job[T]) bool {
		job.Stream = stream
		return tile(job)
	}
	return Runner[T]{
		Gram: func(dst, x, y rt.Matrix[T]) error {
			stream = !stream
			return k.Gram(t.Context(), x, k.Pack(y), dst)
		},
		MulVec: func(dst, x, y, v rt.Matrix[T]) error { return k.MulVec(t.Context(), dst, x, k.Pack(y), v) },
	}
}

// gram returns a whole matrix, and checks that an error names its first entry that is not finite.
func (r Runner[T]) gram(t *testing.T, x, y rt.Matrix[T]) (got rt.Matrix[T], finite bool) {
	got = rt.Dense(make([]T, x.Rows*y.Rows), x.Rows, y.Rows)
	err := r.Gram(got, x, y)
	for i := 0; i < x.Rows && err != nil; i++ {
		for j := 0; j < y.Rows; j += 64 {
			n := min(64, y.Rows-j)
			_ = r.Gram(rt.Dense(got.Row(i)[j:], 1, n), x.Slice(i, i+1), y.Slice(j, j+n)) // err is the one to check
		}
	}
	first := slices.IndexFunc(got.Data, func(v T) bool { return !rt.Finite(v) })
	if bad, ok := errors.AsType[*rt.NotFiniteError](err); (first >= 0 || err != nil) && !(ok && bad.Row*y.Rows+bad.Col == first) {
		t.Fatalf("the first entry that is not finite is %d, in rows of %d, but the error is %v", first, y.Rows, err)
	}
	return got, err == nil
}

func single[T rt.Float]() bool { return float64(T(0.1)) != 0.1 }

// ULPs returns the error of got in units of its type's last place. Below the
// smallest normal number, 0 is right too.
func ULPs[T rt.Float](got T, want float64) float64 {
	digits, smallest := 53, 0x1p-1022
	if single[T]() {
		digits, smallest = 24, 0x1p-126
	}
	if got == T(want) || got != got && want != want || got == 0 && math.Abs(want) < smallest {
		return 0
	}
	_, exponent := math.Frexp(max(math.Abs(want), smallest))
	if ulps := math.Ldexp(math.Abs(float64(got)-want), digits-exponent); ulps >= 0 {
		return ulps
	}
	return math.Inf(1)
}
