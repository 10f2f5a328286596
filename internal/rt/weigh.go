package rt

import "context"

// Weights hold a number for each pair of points.
type Weights[T Float] struct {
	Matrix[T]

	// Fold says that the outputs are symmetric and that x and y are the same
	// points, so a pair above the diagonal can stand for its mirror image too.
	Fold bool

	// Upper says that the weights are symmetric, and that only those on and above
	// the diagonal are stored. It needs Fold.
	Upper bool
}

// Weigh returns so many weighted sums over all pairs. It is for a Tile that
// finds the weights of a job's row i at V[i*Stride:], and adds to sum s by adding
// to any of the Right.Width numbers from Out[s*Right.Width] on.
func (k *Kernel[T]) Weigh(ctx context.Context, sums int, x, points Matrix[T], weights Weights[T]) ([]float64, error) {
	y := k.packFor(x.Rows, points)
	defer y.release()

	// The shape alone decides the tasks, so the sums do not depend on the threads.
	width := k.Right.Width
	s := sweep[T]{k: k, x: x, y: y, rows: span{0, x.Rows}, width: blockCols, segment: roundUp(segmentCols, width), extra: 2 * sums}
	if s.height = blockRows; !y.lazy() {
		s.height = min(blockRows, ceilDiv(x.Rows, 32))
	}
	if weights.Fold {
		s.needs, s.width = func(row int) span { return span{row, y.Len} }, 2*mirrorCols
	}
	s.height = roundUp(s.height, k.Left.Width)
	segments := ceilDiv(y.Len, s.segment)
	shares := make([]float64, ceilDiv(x.Rows, s.height)*segments*sums)
	s.visit = func(w *worker[T], rows, cols span) *NotFiniteError {
		lanes := grow(&w.totals, sums*width)
		if cols.lo == w.cols.lo {
			clear(lanes)
		}
		whole := cols.from(cols.lo, cols.len()-cols.len()%width)
		for _, part := range []span{whole, {whole.hi, cols.hi}} {
			if part.len() > 0 {
				w.weigh(lanes, weights, rows, part)
			}
		}
		if cols.hi == w.cols.hi {
			share := shares[(rows.lo/s.height*segments+w.part)*sums:]
			for i, v := range lanes {
				share[i/width] += float64(v)
			}
		}
		return nil
	}
	if err := s.run(ctx); err != nil {
		return nil, err
	}
	// In pairs, so that the error grows with the logarithm of their number.
	for tasks := len(shares) / sums; tasks > 1; tasks -= tasks / 2 {
		for i, v := range shares[(tasks-tasks/2)*sums : tasks*sums] {
			shares[i] += v
		}
	}
	for i := 0; i < sums && weights.Upper; i++ {
		shares[i] *= 2
	}
	return shares[:sums], nil
}

// weigh does a block of whole panels, or of less than one.
func (w *worker[T]) weigh(lanes []T, weights Weights[T], rows, cols span) {
	block := weights.block(rows.lo, rows.len(), cols)
	if padded := roundUp(cols.len(), w.k.Right.Width); padded > cols.len() || weights.Fold && (!weights.Upper || cols.lo < rows.hi) {
		own := Matrix[T]{grow(&w.buffer, rows.len()*(padded+8)), rows.len(), padded, padded + 8}
		weights.copyBlock(own, rows, cols)
		block = own
	}
	for lo, step := rows.lo, w.k.Left.Width; lo < rows.hi; lo += step {
		w.job.V, w.job.Stride = block.Data[(lo-rows.lo)*block.Stride:], block.Stride
		w.tile(lanes, rows.from(lo, step), cols)
	}
}

// copyBlock sets dst to the weights of a block, with 0 for pairs that do not count.
// Where only the upper triangle is stored, they are half of what they should be.
func (w Weights[T]) copyBlock(dst Matrix[T], rows, cols span) {
	if w.Fold && !w.Upper {
		Transpose(dst.Data, dst.Stride, w.block(cols.lo, cols.len(), rows), false)
	}
	for i := rows.lo; i < rows.hi; i++ {
		to, from := dst.Row(i-rows.lo), w.Row(i)[cols.lo:cols.hi]
		clear(to[len(from):])
		if w.Fold && !w.Upper {
			addInto(to[:len(from)], to, from)
		} else {
			copy(to, from)
		}
		if diagonal := i - cols.lo; w.Fold && diagonal >= 0 {
			if clear(to[:min(diagonal, len(from))]); diagonal < len(from) {
				to[diagonal] /= 2
			}
		}
	}
}
