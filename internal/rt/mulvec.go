package rt

import (
	"context"
	"sync/atomic"
)

const (
	productDepth = 256     // columns of K that meet v at a time, so that they stay in the first-level cache
	productSlots = 1 << 15 // entries of v that meet a block, to fit a second-level cache beside it
	splitRows    = 1024    // the most rows of x for which tasks share the columns too
)

// A factor is one segment of the rows of v, in the form that suits their length.
type factor[T Float] struct {
	columns Matrix[T] // a row for each column of v, with zeros for the last panel's copies
	mulAdd  MulAdd[T] // or else this
}

func (k *Kernel[T]) newFactor(v Matrix[T]) factor[T] {
	if k.PackFactor != nil {
		if mulAdd := k.PackFactor(v); mulAdd != nil {
			return factor[T]{mulAdd: mulAdd}
		}
	}
	padded := roundUp(v.Rows, k.Right.Width)
	columns := Dense(make([]T, v.Cols*padded), v.Cols, padded)
	Transpose(columns.Data, padded, v, false)
	return factor[T]{columns: columns}
}

// MulVec sets dst to K·v, where K is the Gram matrix of x and y, which it never
// holds. Tile must have one output, and dst must not overlap x.
//
// Each segment of the columns is summed from 0, and the segments are added in
// order. So the bits do not depend on whether one task has them all.
func (k *Kernel[T]) MulVec(ctx context.Context, dst, x Matrix[T], y Packed[T], v Matrix[T]) error {
	segment := roundUp(segmentCols, k.Right.Width)
	factors := make([]factor[T], ceilDiv(y.Len, segment))
	Parallel(len(factors), k.threads(float64(v.Rows*v.Cols)*packCost), func(i int) {
		factors[i] = k.newFactor(v.Slice(i*segment, min((i+1)*segment, v.Rows)))
	})
	s := sweep[T]{k: k, x: x, y: y, rows: span{0, x.Rows}, segment: segment, whole: x.Rows > splitRows || len(factors) == 1}
	s.width, s.extra = min(max(productSlots/max(v.Cols, 1), productDepth), blockCols), v.Cols
	var shares []float64 // of each segment, if tasks have one each
	if !s.whole {
		shares = make([]float64, len(factors)*x.Rows*v.Cols)
	}
	var overflows atomic.Bool
	deliver := func(top int, sums []float64) {
		for i := top; len(sums) > 0; i, sums = i+1, sums[v.Cols:] {
			row := dst.Row(i)
			for c := range row {
				if row[c] = T(sums[c]); !Finite(row[c]) {
					overflows.Store(true)
				}
			}
		}
	}
	s.visit = func(w *worker[T], rows, cols span) (bad *NotFiniteError) {
		size, part, first := rows.len()*v.Cols, cols.lo/segment, cols.lo%segment
		sums := grow(&w.sums, 2*size)[:size]
		if first == 0 {
			clear(sums)
		}
		for lo := rows.lo; lo < rows.hi; lo += k.Left.Width {
			panel := rows.from(lo, k.Left.Width)
			if !w.multiply(sums[(lo-rows.lo)*v.Cols:][:panel.len()*v.Cols], panel, cols, &factors[part], first) {
				block, _ := w.buffered(1, panel, cols)
				bad = earlier(bad, s.search(block, panel, cols))
			}
		}
		switch before := w.sums[size:][:size]; {
		case cols.hi%segment != 0 && cols.hi != y.Len:
		case !s.whole:
			copy(shares[(part*x.Rows+rows.lo)*v.Cols:], sums)
		default:
			if part > 0 {
				addInto(sums, before, sums)
			}
			if cols.hi == y.Len {
				deliver(rows.lo, sums)
			} else {
				copy(before, sums)
			}
		}
		return bad
	}
	if err := s.run(ctx); err != nil {
		return err
	}
	if y.Len == 0 || !s.whole {
		sums := make([]float64, x.Rows*v.Cols)
		for part := range factors {
			addInto(sums, sums, shares[part*len(sums):])
		}
		deliver(0, sums)
	}
	for i := 0; overflows.Load(); i++ {
		for _, sum := range dst.Row(i) {
			if !Finite(sum) {
				return &NotFiniteError{Row: i, Col: -1, Value: float64(sum)}
			}
		}
	}
	return nil
}

// MulVecOnce is MulVec for points y that serve no other call.
func (k *Kernel[T]) MulVecOnce(ctx context.Context, dst, x, y, v Matrix[T]) error {
	if k.swaps(x, y) && v.Cols <= 4 && k.mulVecSwapped(ctx, dst, x, y, v) {
		return ctx.Err()
	}
	packed := k.packFor(x.Rows, y)
	defer packed.release()
	return k.MulVec(ctx, dst, x, packed, v)
}

// mulVecSwapped reports whether the product is finite.
func (k *Kernel[T]) mulVecSwapped(ctx context.Context, dst, x, y, v Matrix[T]) bool {
	return k.swapped(ctx, x, y, func(w *worker[T], block Matrix[T], rows span) bool {
		sums, finite := grow(&w.sums, block.Cols), true
		for c := range v.Cols {
			clear(sums)
			for j := range block.Rows {
				weight := float64(v.Row(j)[c])
				for i, value := range block.Row(j)[:len(sums)] {
					sums[i] += weight * float64(value)
				}
			}
			for i, sum := range sums {
				dst.Data[(rows.lo+i)*dst.Stride+c], finite = T(sum), finite && Finite(T(sum))
			}
		}
		return finite
	})
}

// multiply adds to sums the product of a block and the factor's rows from first
// on, and reports whether that is finite.
func (w *worker[T]) multiply(sums []float64, rows, cols span, f *factor[T], first int) bool {
	k, padded := w.k, roundUp(cols.len(), w.k.Right.Width)
	product := Dense(grow(&w.totals, len(sums)), rows.len(), len(sums)/rows.len())
	switch {
	case f.mulAdd != nil:
		clear(product.Data)
		for lo, depth := cols.lo, roundUp(productDepth, k.Right.Width); lo < cols.hi; lo += depth {
			block, _ := w.buffered(1, rows, cols.from(lo, depth))
			f.mulAdd(product, block, first+lo-cols.lo)
		}
	case k.Multiplies && product.Cols == 1:
		w.job.V = f.columns.Data[first:][:padded]
		w.tile(product.Data, rows, cols)
	default:
		dot := k.Dot
		if dot == nil {
			dot = plainDot[T]
		}
		block, _ := w.buffered(1, rows, span{cols.lo, cols.lo + padded})
		for c := range product.Cols {
			for i := range block.Rows {
				product.Row(i)[c] = dot(block.Row(i), f.columns.Row(c)[first:][:padded])
			}
		}
	}
	var total T
	for i, sum := range product.Data {
		sums[i] += float64(sum)
		total += sum
	}
	return Finite(total)
}

func addInto[T Float](dst, a, b []T) {
	for ; len(dst) >= 4 && len(a) >= 4 && len(b) >= 4; dst, a, b = dst[4:], a[4:], b[4:] {
		dst[0], dst[1], dst[2], dst[3] = a[0]+b[0], a[1]+b[1], a[2]+b[2], a[3]+b[3]
	}
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
}

func plainDot[T Float](a, b []T) T {
	var s0, s1, s2, s3 T
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0 += a[0] * b[0]
		s1 += a[1] * b[1]
		s2 += a[2] * b[2]
		s3 += a[3] * b[3]
	}
	for i := range a {
		s0 += a[i] * b[i]
	}
	return (s0 + s1) + (s2 + s3)
}
