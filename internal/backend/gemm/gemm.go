// Package gemm is the inner part of a matrix product, C += A·B, on one goroutine.
//
// B is packed once, in panels a few vectors wide. A and C stay where they are.
// An entry of the product is summed in order from 0 and then added to C, so its
// bits do not depend on its place or on how the work is divided.
package gemm

//go:generate go run ./generate

import (
	"sync"

	"github.com/kexpr/kexpr/internal/rt"
)

// Rows is the height of a register tile. Products do best on a multiple of it.
const Rows = 6

// Depth is the most rows of B for which those of A stay in the first-level
// cache. It also keeps a call of assembly short.
const Depth = 256

// Unrolled is how many rows of B a micro-kernel takes in one turn of its loop.
const Unrolled = 4

// A microKernel adds to a tile of c the product of some rows of a and a panel b,
// which has Unrolled*turns + rest rows.
type microKernel[T rt.Float] func(c *T, cStride int, a *T, aStride int, b *T, turns, rest int)

// A kernelSet has the micro-kernels of one path, by their widths from one vector up.
type kernelSet[T rt.Float] struct {
	lanes     int
	tile, row []microKernel[T] // for Rows rows, and for one
}

// widest is the most numbers in a row of any register tile.
const widest = 64

// The generated files add the paths of their architecture.
var (
	kernels64 = map[rt.Path]*kernelSet[float64]{rt.Portable: portable[float64]()}
	kernels32 = map[rt.Path]*kernelSet[float32]{rt.Portable: portable[float32]()}
)

// A Packed is the right-hand factor of products. Those may run concurrently.
type Packed[T rt.Float] struct {
	kernels    *kernelSet[T]
	rows, cols int
	data       []T
}

// Pack sets p to scale times b, or times its transpose. It reuses the memory of p.
func (p *Packed[T]) Pack(path rt.Path, b rt.Matrix[T], transposed bool, scale T) {
	switch p := any(p).(type) {
	case *Packed[float64]:
		p.kernels = kernels64[path]
	case *Packed[float32]:
		p.kernels = kernels32[path]
	}
	if p.rows, p.cols = b.Rows, b.Cols; transposed {
		p.rows, p.cols = b.Cols, b.Rows
	}
	if size := p.rows * (p.cols + p.kernels.lanes); len(p.data) < size {
		p.data = make([]T, size)
	}
	for lo := 0; lo < p.cols; lo += p.width() {
		panel := p.panel(lo)
		if transposed {
			rt.Transpose(panel.Data, panel.Stride, b.Slice(lo, lo+panel.Cols), false)
		}
		for k := range p.rows {
			row := panel.Row(k)
			if !transposed {
				copy(row, b.Row(k)[lo:])
			}
			if scale != 1 {
				for j := range row {
					row[j] *= scale
				}
			}
			clear(row[len(row):panel.Stride])
		}
	}
}

// width returns that of every panel but the last.
func (p *Packed[T]) width() int { return len(p.kernels.tile) * p.kernels.lanes }

// panel returns the columns from lo on, whose stride is a whole number of vectors.
func (p *Packed[T]) panel(lo int) rt.Matrix[T] {
	cols, lanes := min(p.width(), p.cols-lo), p.kernels.lanes
	return rt.Matrix[T]{Data: p.data[lo*p.rows:], Rows: p.rows, Cols: cols, Stride: (cols + lanes - 1) / lanes * lanes}
}

// MulAdd adds to c the product of a and as many rows of p as a has columns,
// from the row first on. If c is narrower than p, it gets the last columns.
func (p *Packed[T]) MulAdd(c, a rt.Matrix[T], first int) {
	if a.Cols == 0 {
		return
	}
	skipped := p.cols - c.Cols
	for top := 0; top < a.Rows; {
		height, kernels := Rows, p.kernels.tile
		if a.Rows-top < Rows {
			height, kernels = 1, p.kernels.row
		}
		left, out := a.Slice(top, top+height), c.Slice(top, top+height)
		for lo := skipped - skipped%p.width(); lo < p.cols; lo += p.width() {
			panel := p.panel(lo).Slice(first, first+a.Cols)
			kernel := kernels[panel.Stride/p.kernels.lanes-1]
			if lo >= skipped && panel.Cols == panel.Stride {
				call(kernel, out.Data[lo-skipped:], c.Stride, left, panel)
			} else {
				edge(kernel, out, lo-skipped, left, panel)
			}
		}
		top += height
	}
}

// call checks the bounds that assembly does not, and is where the collector can stop a goroutine.
//
//go:noinline
func call[T rt.Float](kernel microKernel[T], c []T, stride int, a, panel rt.Matrix[T]) {
	_, _, _ = c[(a.Rows-1)*stride+panel.Stride-1], a.Row(a.Rows-1), panel.Data[panel.Rows*panel.Stride-1]
	kernel(&c[0], stride, &a.Data[0], a.Stride, &panel.Data[0], panel.Rows/Unrolled, panel.Rows%Unrolled)
}

// edge does a tile that starts at the column lo of c and juts out of it.
func edge[T rt.Float](kernel microKernel[T], c rt.Matrix[T], lo int, a, panel rt.Matrix[T]) {
	tile := spareTile[T]()
	defer idleTiles.Put(tile)
	clear(tile[:a.Rows*panel.Stride])
	call(kernel, tile[:], panel.Stride, a, panel)
	for i := range c.Rows {
		row := c.Row(i)
		for j := max(0, -lo); j < panel.Cols; j++ {
			row[lo+j] += tile[i*panel.Stride+j]
		}
	}
}

var idleTiles sync.Pool

func spareTile[T rt.Float]() *[Rows * widest]T {
	if tile, ok := idleTiles.Get().(*[Rows * widest]T); ok {
		return tile
	}
	return new([Rows * widest]T)
}
