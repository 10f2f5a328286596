package rt

import "context"

// MulVec sets dst to K·v, where K is the Gram matrix of x and y, which it never
// holds. Tile must have one output, and dst must not overlap x.
func (k *Kernel[T]) MulVec(ctx context.Context, dst, x Matrix[T], y Packed[T], v Matrix[T]) error {
	// A row of weights for each column of v, with zeros for the last panel's copies.
	padded := roundUp(y.Len, k.Right.Width)
	weights := Dense(make([]T, v.Cols*padded), v.Cols, padded)
	Transpose(weights.Data, padded, v, false)

	s := sweep[T]{k: k, x: x, y: y, rows: span{0, x.Rows}, width: blockCols, segment: y.Len}
	s.visit = func(w *worker[T], rows, cols span) (bad *NotFiniteError) {
		sums := grow(&w.sums, rows.len()*v.Cols)
		if cols.lo == 0 {
			clear(sums)
		}
		for lo := rows.lo; lo < rows.hi; lo += k.Left.Width {
			panel := rows.from(lo, k.Left.Width)
			if !w.multiply(sums[(lo-rows.lo)*v.Cols:], panel, cols, weights) {
				block, _ := w.buffered(1, panel, cols)
				bad = earlier(bad, s.search(block, panel, cols))
			}
		}
		if cols.hi == y.Len {
			for i, sum := range sums {
				dst.Row(rows.lo + i/v.Cols)[i%v.Cols] = T(sum)
			}
		}
		return bad
	}
	if err := s.run(ctx); err != nil {
		return err
	}
	for i := range x.Rows {
		if y.Len == 0 {
			clear(dst.Row(i))
		}
		for _, sum := range dst.Row(i) {
			if !Finite(float64(sum)) {
				return &NotFiniteError{Row: i, Col: -1, Value: float64(sum)}
			}
		}
	}
	return nil
}

// multiply adds the products of a block with each row of weights to sums, and
// reports whether they are finite.
func (w *worker[T]) multiply(sums []float64, rows, cols span, weights Matrix[T]) bool {
	k, total := w.k, 0.0
	cols.hi = roundUp(cols.hi, k.Right.Width)
	if k.Multiplies && weights.Rows == 1 {
		out := grow(&w.buffer, rows.len())
		w.job.V = weights.Data[cols.lo:cols.hi]
		w.tile(out, rows, cols)
		for i, sum := range out {
			sums[i] += float64(sum)
			total += float64(sum)
		}
		return Finite(total)
	}
	dot := k.Dot
	if dot == nil {
		dot = plainDot[T]
	}
	block, _ := w.buffered(1, rows, cols)
	for c := range weights.Rows {
		for i := range block.Rows {
			sum := float64(dot(block.Row(i), weights.Row(c)[cols.lo:cols.hi]))
			sums[i*weights.Rows+c] += sum
			total += sum
		}
	}
	return Finite(total)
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
