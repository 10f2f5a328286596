package rt

import (
	"cmp"
	"context"
	"runtime"
	"sync/atomic"
)

const (
	blockRows   = 96      // rows of x that meet a block of y while it is in cache
	blockCols   = 1024    // at most: assembly is not preempted, so calls stay short
	blockSlots  = 3 << 13 // slots in a block of y, to fit a second-level cache
	segmentCols = 3 << 12 // of a sum over columns, the part that one task may take
	threadWork  = 1 << 21 // operations that pay for starting a goroutine
	streamAbove = 1 << 21 // entries of a result that would only evict the inputs
)

// threads returns how many goroutines so many operations can keep busy.
func (k *Kernel[T]) threads(work float64) int {
	if work < 2*threadWork {
		return 1
	}
	limit := k.Threads
	if limit <= 0 {
		limit = runtime.GOMAXPROCS(0)
	}
	return int(min(float64(limit), work/threadWork))
}

// cost returns the operations for one pair, which reads each slot at least once.
func (k *Kernel[T]) cost() int { return 1 + k.Cost + k.Right.Slots }

// A span is a half-open range of rows or columns.
type span struct{ lo, hi int }

func (s span) len() int { return s.hi - s.lo }

// from returns the part of s that starts at lo and has at most n elements.
func (s span) from(lo, n int) span { return span{lo, lo + min(n, s.hi-lo)} }

// A sweep visits a part of the Gram matrix in blocks. A task is a range of
// rows or, when there are few, a part of their columns.
type sweep[T Float] struct {
	k     *Kernel[T]
	x     Matrix[T]
	y     Packed[T]
	rows  span
	needs func(row int) span // the columns of a row; nil for all
	width int                // of a block, before the limits that the kernel sets

	// The number of threads decides on the tasks, as far as these are not set.
	height  int  // of a task
	segment int  // its columns, in whole panels, which it visits in order
	whole   bool // it has all the segments of its rows instead

	extra int // the operations that visit adds for a pair

	// visit does one block, whose columns start at a panel, and returns its
	// first entry that is not finite.
	visit func(w *worker[T], rows, cols span) *NotFiniteError

	first atomic.Pointer[NotFiniteError]
}

func (s *sweep[T]) run(ctx context.Context) error {
	if s.rows.len() == 0 || s.y.Len == 0 {
		return ctx.Err()
	}
	k := s.k
	// Two panels share the fixed costs of a job, however long the points are.
	panels := min(s.width, max(blockSlots/max(k.Right.Slots, 1), 2*k.Right.Width)) / k.Right.Width
	s.width = max(panels, 1) * k.Right.Width

	work := float64(s.rows.len()) * float64(s.y.Len) * float64(k.cost()+s.extra)
	work += float64(s.rows.len()*k.Left.Slots+s.y.points.Rows*k.Right.Slots) * packCost
	threads, height, parts := k.threads(work), cmp.Or(s.height, blockRows), 1
	if s.segment > 0 && !s.whole {
		parts = ceilDiv(s.y.Len, s.segment)
	}
	if threads > 1 && s.segment > 0 && s.height == 0 && (!s.y.lazy() || parts < threads) {
		height = min(height, ceilDiv(s.rows.len()*parts, 4*threads))
	}
	height = roundUp(height, k.Left.Width)
	bands := ceilDiv(s.rows.len(), height)
	if threads > 1 && s.segment == 0 {
		parts = ceilDiv(8*threads, bands)
	}
	Parallel(bands*parts, threads, func(task int) {
		s.band(ctx, s.rows.from(s.rows.lo+task/parts*height, height), task%parts, parts)
	})
	if err := ctx.Err(); err != nil {
		return err
	}
	if first := s.first.Load(); first != nil {
		return first
	}
	return nil
}

// band does one of several parts of the columns of rows.
func (s *sweep[T]) band(ctx context.Context, rows span, part, parts int) {
	k, cols := s.k, span{s.columns(rows.lo).lo, s.columns(rows.hi - 1).hi}
	cols.lo -= cols.lo % k.Right.Width
	share := cmp.Or(s.segment, roundUp(ceilDiv(cols.len(), parts), k.Right.Width))
	if !s.whole {
		cols = cols.from(cols.lo+part*share, share)
	}
	if first := s.first.Load(); cols.len() <= 0 || first != nil && first.Row < rows.lo || ctx.Err() != nil {
		return
	}
	w := newWorker(k)
	defer w.release()
	w.y, w.top, w.cols, w.part = s.y, rows.lo, cols, part
	padded := roundUp(rows.len(), k.Left.Width)
	if slots := 2 + len(s.y.scales); s.y.norms != nil {
		w.xNorms = Dense(grow(&w.norms, padded*slots), padded/k.Left.Width, k.Left.Width*slots)
	}
	w.pack(k.Left, grow(&w.x, padded*k.Left.Slots), w.xNorms, s.x.Slice(rows.lo, rows.hi))
	for block := (span{hi: cols.lo}); block.hi < cols.hi && ctx.Err() == nil; {
		block = cols.from(block.hi, min(s.width, share-(block.hi-cols.lo)%share))
		if s.y.lazy() {
			w.y.slots, w.left = grow(&w.panels, s.width*k.Right.Slots), block.lo
			w.pack(k.Right, w.y.slots, Matrix[T]{}, s.y.points.Slice(block.lo, block.hi))
		}
		bad := s.visit(w, rows, block)
		for bad != nil {
			if first := s.first.Load(); earlier(first, bad) != bad || s.first.CompareAndSwap(first, bad) {
				break
			}
		}
	}
}

func (s *sweep[T]) columns(row int) span {
	if s.needs == nil {
		return span{0, s.y.Len}
	}
	return s.needs(row)
}

// search returns the first needed entry of a block that is not finite.
// The block may hold several outputs, one below the other.
func (s *sweep[T]) search(block Matrix[T], rows, cols span) (first *NotFiniteError) {
	for r := range block.Rows {
		row := rows.lo + r%rows.len()
		needed := s.columns(row)
		for col := max(cols.lo, needed.lo); col < min(cols.hi, needed.hi); col++ {
			if v := float64(block.Row(r)[col-cols.lo]); !Finite(v) {
				first = earlier(first, &NotFiniteError{row, col, r / rows.len(), v})
				break
			}
		}
	}
	return first
}

// earlier returns the error that comes first row by row. Either may be nil.
func earlier(a, b *NotFiniteError) *NotFiniteError {
	if a == nil || b != nil && (b.Row < a.Row || b.Row == a.Row && b.Col < a.Col) {
		return b
	}
	return a
}
