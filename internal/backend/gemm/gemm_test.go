package gemm

import (
	"math/rand/v2"
	"testing"

	"github.com/kexpr/kexpr/internal/rt"
)

func TestMulAdd(t *testing.T) {
	for _, path := range rt.Supported().Included() {
		t.Run(path.String(), func(t *testing.T) {
			testMulAdd[float64](t, path)
			testMulAdd[float32](t, path)
		})
	}
}

// Small whole numbers make every sum exact, and a margin shows any stray write.
func testMulAdd[T rt.Float](t *testing.T, path rt.Path) {
	rng := rand.New(rand.NewPCG(1, 2))
	random := func(rows, cols int) rt.Matrix[T] {
		m := rt.Matrix[T]{Data: make([]T, rows*(cols+2)), Rows: rows, Cols: cols, Stride: cols + 2}
		for i := range m.Data {
			m.Data[i] = T(rng.IntN(9) - 4)
		}
		return m
	}
	var packed Packed[T]
	for trial := range 300 {
		rows, depth, cols, first := 1+rng.IntN(14), 1+rng.IntN(70), 1+rng.IntN(140), rng.IntN(3)
		skipped := trial % 3 / 2 * rng.IntN(cols)
		a, b, c := random(rows, depth), random(first+depth, cols), random(rows, cols-skipped)
		want := c
		want.Data = append([]T(nil), c.Data...)
		for i := range rows {
			for j := range c.Cols {
				for k, v := range a.Row(i) {
					want.Row(i)[j] += 2 * v * b.Row(first + k)[skipped+j]
				}
			}
		}
		if trial%2 == 1 {
			transposed := random(b.Cols, b.Rows)
			rt.Transpose(transposed.Data, transposed.Stride, b, false)
			b = transposed
		}
		packed.Pack(path, b, trial%2 == 1, 2)
		packed.MulAdd(c, a, first)
		for i := range c.Data {
			if c.Data[i] != want.Data[i] {
				t.Fatalf("%T, %d × %d × %d: number %d is %v, want %v", c.Data, rows, depth, c.Cols, i, c.Data[i], want.Data[i])
			}
		}
	}
}
