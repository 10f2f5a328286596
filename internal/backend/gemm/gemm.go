// Package gemm is the inner part of a matrix product, C += A·B, on one goroutine.
//
// B is packed once, in panels a few vectors wide. A and C stay where they are.
// An entry of the product is summed in order from 0 and then added to C, so its
// bits do not depend on its place or on how the work is divided.
package gemm

//go:generate go run -tags purego ./generate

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

// Stints is how many loops share a micro-kernel's turns. Each prefetches a row of
// c, since asking for all at once would keep the loop's own loads waiting.
const Stints = 8

// A microKernel adds to a tile of c scale times the product of some rows of a and a
// panel b of Stints*Unrolled*turns + rest rows. It may prefetch a row that is ahead of a by so much.
type microKernel[T rt.Float] func(c *T, cStride int, a *T, aStride int, b *T, turns, rest int, scale *T, ahead int)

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
	kernels *kernelSet[T]
	cols    int
	scale   T
	panels  []panel[T]
	data    []T
}

// A panel holds the columns from lo to hi, in rows of a whole number of vectors.
type panel[T rt.Float] struct {
	lo, hi, vectors, stride int
	data                    []T
}

// Pack sets p to scale times b, or times its transpose. It reuses the memory of p.
func (p *Packed[T]) Pack(path rt.Path, b rt.Matrix[T], transposed bool, scale T) {
	if transposed {
		p.Reset(path, b.Cols, b.Rows, scale)
		for _, panel := range p.panels {
			rt.Transpose(panel.data, panel.stride, b.Slice(panel.lo, panel.hi), false)
		}
		return
	}
	p.Reset(path, b.Rows, b.Cols, scale)
	for k := range b.Rows {
		p.SetRow(k, b.Row(k))
	}
}

// Reset gives p a shape, for a caller that sets each row before a product reads it.
func (p *Packed[T]) Reset(path rt.Path, rows, cols int, scale T) {
	switch p := any(p).(type) {
	case *Packed[float64]:
		p.kernels = kernels64[path]
	case *Packed[float32]:
		p.kernels = kernels32[path]
	}
	lanes := p.kernels.lanes
	if size := rows * (cols + lanes); len(p.data) < size {
		p.data = make([]T, size)
	}
	p.cols, p.scale, p.panels = cols, scale, p.panels[:0]
	for lo, width := 0, len(p.kernels.tile)*lanes; lo < cols; lo += width {
		vectors := (min(width, cols-lo) + lanes - 1) / lanes
		p.panels = append(p.panels, panel[T]{lo, min(lo+width, cols), vectors, vectors * lanes, p.data[lo*rows:][:rows*vectors*lanes]})
	}
	if cols%lanes != 0 {
		clear(p.panels[len(p.panels)-1].data) // what is left there might be subnormal, and slow
	}
}

// SetRow sets row k of p to its scale times row.
func (p *Packed[T]) SetRow(k int, row []T) {
	for i := range p.panels {
		panel := &p.panels[i]
		copy(panel.data[k*panel.stride:], row[panel.lo:panel.hi])
	}
}

// MulAdd adds to c the product of a and as many rows of p as a has columns,
// from the row first on. If c is narrower than p, it gets the last columns.
func (p *Packed[T]) MulAdd(c, a rt.Matrix[T], first int) {
	skipped := p.cols - c.Cols
	for top := 0; top < a.Rows && a.Cols > 0; {
		height, kernels := Rows, p.kernels.tile
		if a.Rows-top < Rows {
			height, kernels = 1, p.kernels.row
		}
		left, out := a.Slice(top, top+height), c.Slice(top, top+height)
		for i := range p.panels {
			panel := &p.panels[i]
			// Each panel fetches one of the next rows of a.
			kernel, b, ahead := kernels[panel.vectors-1], panel.data[first*panel.stride:][:a.Cols*panel.stride], (height+i%Rows)*a.Stride
			if lo := panel.lo - skipped; lo >= 0 && panel.hi-panel.lo == panel.stride {
				p.call(kernel, out.Data[lo:][:(height-1)*c.Stride+panel.stride], c.Stride, &left, b, ahead)
			} else if panel.hi > skipped { // the tile juts out of c
				tile := spareTile[T]()
				clear(tile[:height*panel.stride])
				p.call(kernel, tile[:], panel.stride, &left, b, ahead)
				addPart(out, lo, rt.Matrix[T]{Data: tile[:], Rows: height, Cols: panel.hi - panel.lo, Stride: panel.stride})
				idleTiles.Put(tile)
			}
		}
		top += height
	}
}

// call is where the collector can stop a goroutine, which it cannot in assembly.
//
//go:noinline
func (p *Packed[T]) call(kernel microKernel[T], c []T, stride int, a *rt.Matrix[T], b []T, ahead int) {
	left := a.Data[:(a.Rows-1)*a.Stride+a.Cols]
	kernel(&c[0], stride, &left[0], a.Stride, &b[0], a.Cols/(Stints*Unrolled), a.Cols%(Stints*Unrolled), &p.scale, ahead)
}

// addPart adds a tile to c from the column lo on, which may be negative.
func addPart[T rt.Float](c rt.Matrix[T], lo int, tile rt.Matrix[T]) {
	for i := range c.Rows {
		row, sums := c.Row(i), tile.Row(i)
		for j := max(0, -lo); j < len(sums); j++ {
			row[lo+j] += sums[j]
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
