package rt

import "sync"

// A worker holds the memory of one task.
type worker[T Float] struct {
	k   *Kernel[T]
	job Job[T]
	y   Packed[T]
	x   []T // the panels of the task's rows
	top int // the first of those rows

	xNorms Matrix[T] // a row for each of those panels, if y has norms

	cols span // of the task
	part int  // its place among the tasks of its rows
	left int  // the first column that y holds

	norms, scaled, buffer, scratch, panels, totals []T
	sums                                           []float64
}

var idleWorkers sync.Pool

func newWorker[T Float](k *Kernel[T]) *worker[T] {
	w, ok := idleWorkers.Get().(*worker[T])
	if !ok {
		w = new(worker[T])
	}
	w.k, w.top, w.left, w.xNorms = k, 0, 0, Matrix[T]{}
	w.job = Job[T]{Uniform: k.Uniform, Vars: k.Vars, Scratch: grow(&w.scratch, k.Scratch)}
	return w
}

func (w *worker[T]) release() {
	w.k, w.y, w.job = nil, Packed[T]{}, Job[T]{}
	idleWorkers.Put(w)
}

// tile runs the job on one panel of rows and on whole panels of columns.
// The collector cannot stop assembly; it can stop a goroutine on entry here.
//
//go:noinline
func (w *worker[T]) tile(out []T, rows, cols span) bool {
	left, right, job := &w.k.Left, &w.k.Right, &w.job
	job.Out, job.Rows, job.Panels = out, rows.len(), ceilDiv(cols.len(), right.Width)
	job.X = w.x[(rows.lo-w.top)*left.Slots:][:left.Width*left.Slots]
	job.Y = w.y.slots[(cols.lo-w.left)*right.Slots:][:job.Panels*right.Width*right.Slots]
	job.Ahead = len(job.Y) + (rows.lo-w.top)/left.Width%AheadRatio*len(job.Y)/AheadRatio
	if w.y.norms != nil {
		job.XNorms, job.YNorms, job.Scales = w.xNorms.Row((rows.lo-w.top)/left.Width), w.y.norms[2*cols.lo:], w.y.scales
	}
	return w.k.Tile(job)
}

// compute writes a block to out, and reports whether it is surely finite.
func (w *worker[T]) compute(out []T, stride int, rows, cols span, stream bool) bool {
	w.job.Stride, w.job.Stream, w.job.V = stride, stream, nil
	finite, step := true, w.k.Left.Width
	for lo := rows.lo; lo < rows.hi; lo += step {
		finite = w.tile(out[(lo-rows.lo)*stride:], rows.from(lo, step), cols) && finite
	}
	return finite
}

// buffered computes a block of each output in the worker's own memory, one
// below the other.
func (w *worker[T]) buffered(outputs int, rows, cols span) (block Matrix[T], finite bool) {
	stride := roundUp(cols.len(), w.k.Right.Width)
	if stride%128 == 0 {
		stride += 16 // or a column would crowd into a few cache sets
	}
	w.job.Plane = rows.len() * stride
	block = Matrix[T]{grow(&w.buffer, outputs*w.job.Plane), outputs * rows.len(), cols.len(), stride}
	return block, w.compute(block.Data, stride, rows, cols, false)
}
