package main

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/kexpr/kexpr/internal/backend/routine"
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

// A side is a cursor at some points of a panel, and one at their norms or else 0.
type side struct{ slots, norms vector.Int }

func (w writer) side(p primitive.Primitive, slots vector.Int, norms primitive.Area) side {
	if p.Cheaper == nil {
		return side{slots, 0}
	}
	return side{slots, w.start(w.area(norms))}
}

func (w writer) copyOf(s side) side {
	if s.slots = w.Cursor(s.slots); s.norms != 0 {
		s.norms = w.Cursor(s.norms)
	}
	return s
}

func (w writer) skip(s side, points int) {
	if w.Advance(s.slots, points); s.norms != 0 {
		w.Advance(s.norms, points)
	}
}

func (w writer) microKernel(p primitive.Primitive) {
	out, x := w.operand(dst), w.side(p, w.operand(primitive.ArgX).at, primitive.XNorms)
	w.Comment("Whole register tiles, or a row at a time when there are few.")
	w.IfAtMost(w.rows(), primitive.FewRows-1, func() {
		w.Loop("row", w.rows(), func() {
			w.sumPanels(p, out, x, 1, shape{1, vectors})
			w.step(out.at, w.rowStep(out))
			w.skip(x, 1)
		})
	}, func() { w.sumPanels(p, out, x, primitive.Rows, w.shapeFor(cmp.Or(p.Cheaper, p.Args[0]))) })
}

// sumPanels does so many rows of every panel, in register tiles of shape s.
func (w writer) sumPanels(p primitive.Primitive, out operand, x side, rows int, s shape) {
	to, panel := w.Cursor(out.at), w.operand(primitive.ArgY)
	y := w.side(p, panel.at, primitive.YNorms)
	var next prefetch
	if s.rows == primitive.Rows {
		next.coming = w.Cursor(w.word(w.frame, unsafe.Offsetof(aFrame.Coming), "what the tile will need"))
		next.ahead = w.Offset(w.word(panel.layout, unsafe.Offsetof(aLayout.Data), ""), w.word(w.frame, unsafe.Offsetof(aFrame.Ahead), "what to prefetch"))
	}
	w.Loop("panel", w.panels(), func() {
		right := w.copyOf(y)
		w.Repeat("across", vectors/s.across, func() {
			row, left := operand{w.Cursor(to), out.layout}, w.copyOf(x)
			w.Repeat("down", rows/s.rows, func() {
				if p.Cheaper == nil {
					w.storeRows(row, w.sumTile(p.Args[0], left.slots, right.slots, 0, next, s), s)
				} else {
					w.shortcut(p, row, left, right, next, s)
				}
				w.skip(left, s.rows)
			})
			w.Advance(to, s.across*w.Lanes())
			w.skip(right, s.across*w.Lanes())
			if next.coming != 0 {
				w.Advance(next.coming, s.across*w.Lanes())
			}
		})
		if w.step(y.slots, w.panelStep(panel)); y.norms != 0 {
			w.Advance(y.norms, 2*w.width)
		}
	})
}

// storeRows writes a register tile, and moves on to the row below it.
func (w writer) storeRows(out operand, tile vector.Vec, s shape) {
	for row := range slices.Chunk(tile, s.across) {
		w.Store(out.at, 0, row)
		w.step(out.at, w.rowStep(out))
	}
}

// shortcut writes a register tile of distances in the cheaper form that rt.Distance
// describes. It tests each column's least against its highest floor, and each pair only if that fails.
func (w writer) shortcut(p primitive.Primitive, out operand, x, y side, next prefetch, s shape) {
	left, scales := x.slots, vector.Int(0)
	if p.Shortcut.HasWeights() {
		left, scales = w.Linear(x.norms, 1, 2*primitive.Rows*w.Precision.Bytes()), w.start(w.area(primitive.Scales))
	}
	sums, top := w.sumTile(p.Cheaper, left, y.slots, scales, next, s), operand{w.Cursor(out.at), out.layout}
	xFloor := func(x side, row int) vector.Vec { return w.Broadcast(x.norms, primitive.Rows+row) }
	floors := func(x vector.Vec) vector.Vec { return w.Add(x, w.Load(y.norms, w.width, s.across)) }
	minimum := routine.Min // a distance is NaN only if a floor is not finite, so either will do
	if !w.Has(minimum) {
		minimum = routine.MinOrSecond
	}
	least, highest := make(vector.Vec, s.across), xFloor(x, 0)
	for row := range s.rows {
		term := w.Broadcast(x.norms, row)
		for i := range s.across { // one by one, since few registers are free
			d := w.MulAdd(sums[row*s.across+i:][:1], w.Const(schedule.Factor(p.Shortcut)), w.Add(term, w.Load(y.norms, i*w.Lanes(), 1)))
			if w.Store(out.at, i*w.Lanes(), d); row > 0 {
				d = w.Do(minimum, least[i:i+1], d)
			}
			least[i] = d[0]
		}
		if w.step(out.at, w.rowStep(out)); row > 0 {
			highest = w.Apply(tape.Max, highest, xFloor(x, row))
		}
	}
	w.Rarely(w.Do(routine.NotLess, floors(highest), least), func() {
		x := w.copyOf(x)
		w.Repeat("row", s.rows, func() {
			w.storeRows(top, w.Above(
				w.Load(top.at, 0, s.across),
				func() vector.Vec { return floors(xFloor(x, 0)) },
				func() vector.Vec { return w.sumTile(p.Args[0], x.slots, y.slots, 0, prefetch{}, shape{1, s.across}) },
			), s)
			w.skip(x, 1)
		})
	})
}

// A prefetch has cursors at the fields of primitive.Frame with these names, or 0 to do without.
type prefetch struct{ ahead, coming vector.Int }

// sumTile returns the sums of a register tile, row by row. Scales is a cursor at a factor for each element of y, or 0.
func (w writer) sumTile(term *primitive.Formula, left, right, scales vector.Int, next prefetch, s shape) vector.Vec {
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
		if scales != 0 {
			columns = w.Mul(columns, w.Operand(scales, 0))
			w.Advance(scales, 1)
		}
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
