package rt

import (
	"context"
	"sync/atomic"
)

// Gram sets dst[o] to output o for each pair of a row of x and a point of y.
// There is a dst for each output of k.Tile.
func (k *Kernel[T]) Gram(ctx context.Context, x Matrix[T], y Packed[T], dst ...Matrix[T]) error {
	return k.gram(ctx, x, y, 0, dst)
}

// GramOnce is Gram for points y that serve no other call.
func (k *Kernel[T]) GramOnce(ctx context.Context, x, y Matrix[T], dst ...Matrix[T]) error {
	place := func(_ *worker[T], block Matrix[T], rows span) bool {
		Transpose(dst[0].Data[rows.lo*dst[0].Stride:], dst[0].Stride, block, false)
		return true
	}
	if len(dst) == 1 && k.swaps(x, y) && k.swapped(ctx, x, y, place) {
		return ctx.Err()
	}
	packed := k.packFor(x.Rows, y)
	defer packed.release()
	return k.gram(ctx, x, packed, 0, dst)
}

// swaps reports whether y is a handful of points, which would leave many lanes
// idle, and can trade places with x.
func (k *Kernel[T]) swaps(x, y Matrix[T]) bool {
	return k.Symmetric && y.Rows > 0 && y.Rows < min(k.Right.Width, x.Rows/1024)
}

// swapped calls use with the transposes of some rows of the Gram matrix, until it
// has had them all. It reports whether they are surely finite and use agreed.
func (k *Kernel[T]) swapped(ctx context.Context, x, y Matrix[T], use func(w *worker[T], block Matrix[T], rows span) bool) bool {
	var failed atomic.Bool
	s := sweep[T]{k: k, x: y, y: Packed[T]{Len: x.Rows, points: x}, rows: span{0, y.Rows}, width: mirrorCols}
	s.visit = func(w *worker[T], rows, cols span) *NotFiniteError {
		if block, finite := w.buffered(1, rows, cols); !finite || !use(w, block, cols) {
			failed.Store(true)
		}
		return nil
	}
	return s.run(ctx) != nil || !failed.Load()
}

// gram computes as many rows as dst has, from row top of x on.
func (k *Kernel[T]) gram(ctx context.Context, x Matrix[T], y Packed[T], top int, dst []Matrix[T]) error {
	stream := dst[0].Rows*y.Len > streamAbove
	s := sweep[T]{k: k, x: x, y: y, rows: span{top, top + dst[0].Rows}, width: blockCols / len(dst)}
	s.visit = func(w *worker[T], rows, cols span) (bad *NotFiniteError) {
		// Whole panels of a single output go straight to their place.
		if direct := cols.from(cols.lo, cols.len()-cols.len()%k.Right.Width); len(dst) == 1 && direct.len() > 0 {
			block := dst[0].block(rows.lo-top, rows.len(), direct)
			if !w.compute(block.Data, block.Stride, rows, direct, stream) {
				bad = s.search(block, rows, direct)
			}
			if cols.lo = direct.hi; cols.len() == 0 {
				return bad
			}
		}
		block, finite := w.buffered(len(dst), rows, cols)
		if !finite {
			bad = earlier(bad, s.search(block, rows, cols))
		}
		for r := range block.Rows {
			copy(dst[r/rows.len()].Row(rows.lo - top + r%rows.len())[cols.lo:], block.Row(r))
		}
		return bad
	}
	return s.run(ctx)
}

// block returns the given columns of n rows from top.
func (m Matrix[T]) block(top, n int, cols span) Matrix[T] {
	return Matrix[T]{m.Data[top*m.Stride+cols.lo:], n, cols.len(), m.Stride}
}

const (
	mirrorCost = 64  // the cost of a pair below which computing an entry beats copying it
	mirrorCols = 192 // the width of a block that is read again, for its mirror image
)

// GramSym is Gram for a symmetric kernel and one set of points, of which y is
// the packed form. It computes as many rows as dst has, from row top on.
// Entries (i, j) and (j, i) have the same bits, even from separate calls.
func (k *Kernel[T]) GramSym(ctx context.Context, x Matrix[T], y Packed[T], top int, dst ...Matrix[T]) error {
	want := span{top, top + dst[0].Rows}
	cheap := Active != Portable && k.cost() < mirrorCost
	if want.len() == 0 || k.Symmetric && (cheap || want.len() < max(x.Rows/2, blockRows)) {
		return k.gram(ctx, x, y, top, dst)
	}
	// Only the upper triangle is computed. Rows above those wanted supply
	// the wanted rows' first columns.
	needs := func(row int) span {
		if row < top {
			return want
		}
		return span{row, y.Len}
	}
	stream := want.len()*y.Len > streamAbove
	s := sweep[T]{k: k, x: x, y: y, rows: span{0, want.hi}, width: mirrorCols, needs: needs}
	s.visit = func(w *worker[T], rows, cols span) *NotFiniteError {
		var block Matrix[T]
		var finite bool
		inPlace := len(dst) == 1 && rows.lo >= top && cols.lo >= rows.hi && cols.len()%k.Right.Width == 0
		if inPlace {
			block = dst[0].block(rows.lo-top, rows.len(), cols)
			finite = w.compute(block.Data, block.Stride, rows, cols, false)
		} else {
			block, finite = w.buffered(len(dst), rows, cols)
		}
		for o, m := range dst {
			output := block.Slice(o*rows.len(), (o+1)*rows.len())
			for i := max(rows.lo, top); !inPlace && i < min(rows.hi, cols.hi); i++ {
				j := max(i, cols.lo)
				copy(m.Row(i - top)[j:], output.Row(i - rows.lo)[j-cols.lo:])
			}
			mirror(m, want, output, rows, cols, stream)
		}
		if finite {
			return nil
		}
		return s.search(block, rows, cols)
	}
	return s.run(ctx)
}

// mirror copies what a block holds above the diagonal to its place below, as
// far as that is among the wanted rows, which are those of dst.
func mirror[T Float](dst Matrix[T], want span, block Matrix[T], rows, cols span, stream bool) {
	j, end := max(cols.lo, want.lo), min(cols.hi, want.hi)
	for ; j < min(end, rows.hi); j++ { // where the diagonal crosses the block
		row := dst.Row(j - want.lo)
		for i := rows.lo; i < j; i++ {
			row[i] = block.Data[(i-rows.lo)*block.Stride+j-cols.lo]
		}
	}
	if j < end {
		rest := block.block(0, block.Rows, span{j - cols.lo, end - cols.lo})
		Transpose(dst.Data[(j-want.lo)*dst.Stride+rows.lo:], dst.Stride, rest, stream)
	}
}

// Transpose sets dst[j*stride+i] to entry (i, j) of src.
func Transpose[T Float](dst []T, stride int, src Matrix[T], stream bool) {
	rows, cols := transposeVector(dst, stride, src, stream)
	for top := 0; top < src.Rows; top += 8 { // a cache line of dst at a time
		first := 0
		if top < rows {
			first = cols
		}
		for j := first; j < src.Cols; j++ {
			line, at := dst[j*stride+top:][:min(8, src.Rows-top)], top*src.Stride+j
			for i := range line {
				line[i] = src.Data[at+i*src.Stride]
			}
		}
	}
}
