package rt

import "slices"

// A Support is points with a row of weights for each, as a fitted model has them.
// It is immutable, and serves any number of products of the Kernel that made it.
type Support[T Float] struct {
	Points  Packed[T]
	Weights Matrix[T]
	factor  factor[T]
}

// NewSupport prepares the rows of y, and keeps v.
func (k *Kernel[T]) NewSupport(y, v Matrix[T]) Support[T] {
	return Support[T]{k.Pack(y), v, k.newFactor(v)}
}

// MulPoint sets sums to K·v for the one point x and each support in turn, whose weights have as
// many columns. It reports whether that is finite, starts no goroutine and allocates nothing.
func (k *Kernel[T]) MulPoint(sums []float64, x []T, supports []Support[T]) bool {
	w := newWorker(k)
	defer w.release()
	w.pack(k.Left, grow(&w.x, k.Left.Width*k.Left.Slots), Matrix[T]{}, Dense(x, 1, len(x)))
	clear(sums)
	step := roundUp(blockCols, k.Right.Width)
	for i := range supports {
		s := &supports[i]
		w.y = Packed[T]{Len: s.Points.Len, slots: s.Points.slots} // no norms: one point would not repay its own
		own := sums[i*s.Weights.Cols:][:s.Weights.Cols]
		for lo, all := 0, (span{0, s.Points.Len}); lo < all.hi; lo += step {
			w.multiply(own, span{0, 1}, all.from(lo, step), &s.factor, lo)
		}
	}
	return !slices.ContainsFunc(sums, func(sum float64) bool { return !Finite(sum) })
}
