package main

import (
	"slices"
	"unsafe"

	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/backend/tile/primitive"
	"github.com/kexpr/kexpr/internal/backend/vector"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A shape is the size of a register tile.
type shape struct{ rows, across int }

func (w writer) shapeFor(term *primitive.Formula) shape {
	switch {
	case w.Target.Registers() >= 32:
		return shape{primitive.Rows, vectors}
	case term.Op == tape.Mul && term.Arity() <= primitive.ArgWeight:
		return shape{primitive.Rows, vectors / 2} // which leaves the term two of 16 registers
	}
	return shape{2, vectors}
}

func (w writer) microKernel(term *primitive.Formula) {
	w.Comment("Whole register tiles, or a row at a time when there are few.")
	w.IfAtMost(w.rows(), primitive.FewRows-1, func() {
		out, x := w.operand(dst), w.operand(primitive.ArgX)
		w.Loop("row", w.rows(), func() {
			w.sumPanels(term, out, x.at, 1, shape{1, vectors})
			w.step(out.at, w.rowStep(out))
			w.Advance(x.at, 1)
		})
	}, func() {
		w.sumPanels(term, w.operand(dst), w.operand(primitive.ArgX).at, primitive.Rows, w.shapeFor(term))
	})
}

// sumPanels does so many rows of every panel, in register tiles of shape s.
func (w writer) sumPanels(term *primitive.Formula, out operand, x vector.Int, rows int, s shape) {
	to, y := w.Cursor(out.at), w.operand(primitive.ArgY)
	var next prefetch
	if s.rows == primitive.Rows {
		next.coming = w.Cursor(w.word(w.frame, unsafe.Offsetof(aFrame.Coming), "what the tile will need"))
		next.ahead = w.Offset(w.word(y.layout, unsafe.Offsetof(aLayout.Data), ""), w.word(w.frame, unsafe.Offsetof(aFrame.Ahead), "what to prefetch"))
	}
	w.Loop("panel", w.panels(), func() {
		right := w.Cursor(y.at)
		w.Repeat("across", vectors/s.across, func() {
			row, left := w.Cursor(to), w.Cursor(x)
			w.Repeat("down", rows/s.rows, func() {
				for sums := range slices.Chunk(w.sumTile(term, left, right, next, s), s.across) {
					w.Store(row, 0, sums)
					w.step(row, w.rowStep(out))
				}
				w.Advance(left, s.rows)
			})
			w.Advance(to, s.across*w.Lanes())
			w.Advance(right, s.across*w.Lanes())
			if next.coming != 0 {
				w.Advance(next.coming, s.across*w.Lanes())
			}
		})
		w.step(y.at, w.panelStep(y))
	})
}

// A prefetch has cursors at the fields of primitive.Frame with these names, or 0 to do without.
type prefetch struct{ ahead, coming vector.Int }

// sumTile returns the sums of a register tile, row by row.
func (w writer) sumTile(term *primitive.Formula, left, right vector.Int, next prefetch, s shape) vector.Vec {
	weighted, weights := term.Arity() > primitive.ArgWeight, operand{}
	if weighted {
		weights = w.operand(primitive.ArgWeight)
	}
	x, y, sums := w.Cursor(left), w.Cursor(right), w.Zeros(s.rows*s.across)
	element := func() {
		var args [primitive.ArgWeight + 1]vector.Vec
		if weighted {
			args[primitive.ArgWeight] = w.Load(weights.at, 0, 1)
			w.step(weights.at, w.operandField(primitive.ArgWeight, unsafe.Offsetof(aCall.Dst.Step), "step"))
		}
		if next.ahead != 0 {
			w.Prefetch(y, 0, s.across*w.Lanes())
			w.PrefetchFar(next.ahead)
			w.Advance(next.ahead, s.across*w.Lanes()/rt.AheadRatio)
		}
		columns := w.Load(y, 0, s.across)
		for row := range s.rows {
			args[primitive.ArgX] = w.Operand(x, row)
			for i := range s.across {
				args[primitive.ArgY] = columns[i : i+1]
				sum := sums[row*s.across+i:][:1]
				w.Set(sum, w.compute(term, func(f *primitive.Formula) vector.Vec { return args[f.Arg] }, sum))
			}
		}
		w.Advance(x, primitive.Rows)
		w.Advance(y, w.width)
	}
	block, longest := schedule.Blocks(w.Precision.Bytes(), term.Bare())
	w.IfAtMost(w.count(), longest, func() {
		rest := w.Cursor(w.count())
		if next.coming != 0 {
			w.stints(next.coming, s.across*w.Lanes(), rest, element)
		}
		w.Loop("element", rest, element)
	}, func() { w.LongSum("element", w.count(), block, sums, element) })
	return sums
}

// stints does elements in turn with prefetching so many columns of a row, if the
// frame asks for that, and sets rest to how many are left. Asking for all rows at
// once would keep the loop's own loads waiting.
func (w writer) stints(coming vector.Int, columns int, rest vector.Int, element func()) {
	w.If(vector.HasBits(w.word(w.frame, unsafe.Offsetof(aFrame.Coming), ""), -1), func() {
		row := w.Cursor(coming)
		w.Loop("stint", w.word(w.call, unsafe.Offsetof(aCall.Prefetched), "rows to prefetch"), func() {
			for at := 0; at < columns; at += vector.CacheLine / w.Precision.Bytes() {
				w.PrefetchFar(w.Linear(row, 1, at*w.Precision.Bytes()))
			}
			w.step(row, w.word(w.frame, unsafe.Offsetof(aFrame.ComingStride), "to the next row"))
			w.Loop("element", w.word(w.call, unsafe.Offsetof(aCall.Stint), "elements for each row"), element)
		})
		w.SetInt(rest, w.word(w.call, unsafe.Offsetof(aCall.Rest), "the other elements"))
	}, nil)
}

// guard completes a distance's cheaper form, as rt.Distance describes it.
func (w writer) guard(term *primitive.Formula, factor float64) {
	const normTerm, normFloor = 0, 1
	norms := func(area primitive.Area) vector.Int { return w.start(w.area(area)) }
	out, sums, x, xNorms := w.operand(dst), w.operand(primitive.ArgSums), w.operand(primitive.ArgX), norms(primitive.XNorms)
	w.Loop("row", w.rows(), func() {
		to, from, y, yNorms := w.Cursor(out.at), w.Cursor(sums.at), w.operand(primitive.ArgY), norms(primitive.YNorms)
		both := func(slot int) vector.Vec {
			return w.Add(w.Broadcast(xNorms, slot*primitive.Rows), w.Load(yNorms, slot*w.width, vectors))
		}
		w.Loop("panel", w.panels(), func() {
			w.Store(to, 0, w.Above(
				w.MulAdd(w.Load(from, 0, vectors), w.Const(factor), both(normTerm)),
				func() vector.Vec { return both(normFloor) },
				func() vector.Vec { return w.sumTile(term, x.at, y.at, prefetch{}, shape{1, vectors}) },
			))
			w.Advance(to, w.width)
			w.Advance(from, w.width)
			w.Advance(yNorms, 2*w.width)
			w.step(y.at, w.panelStep(y))
		})
		w.step(out.at, w.rowStep(out))
		w.step(sums.at, w.rowStep(sums))
		w.Advance(x.at, 1)
		w.Advance(xNorms, 1)
	})
}
