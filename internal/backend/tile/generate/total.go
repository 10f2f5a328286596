package main

import (
	"fmt"

	"github.com/kexpr/kexpr/internal/backend/tile/primitive"
	"github.com/kexpr/kexpr/internal/backend/vector"
	"github.com/kexpr/kexpr/internal/tape"
)

// total adds up the products of two tiles.
func (w writer) total() {
	out, a, b, sums := w.operand(dst), w.operand(0), w.operand(1), w.Zeros(vectors)
	w.Loop("row", w.rows(), func() {
		left, right := w.Cursor(a.at), w.Cursor(b.at)
		w.Loop("panel", w.panels(), func() {
			w.Set(sums, w.MulAdd(w.Load(left, 0, vectors), w.Load(right, 0, vectors), sums))
			w.step(left, w.panelStep(a))
			w.step(right, w.panelStep(b))
		})
		w.step(a.at, w.rowStep(a))
		w.step(b.at, w.rowStep(b))
	})
	w.Store(out.at, 0, w.Add(w.Load(out.at, 0, vectors), sums))
}

// totals adds up, for each element, a term times a tile of weights.
func (w writer) totals(term *primitive.Formula) {
	out, x, y, weights := w.operand(dst), w.operand(primitive.ArgX), w.operand(primitive.ArgY), w.operand(primitive.ArgWeight)
	down := w.rowStep(weights)
	w.Loop("element", w.count(), func() {
		sums, right, top := w.Zeros(vectors), w.Cursor(y.at), w.Cursor(weights.at)
		w.Loop("panel", w.panels(), func() {
			columns, left, row := w.Load(right, 0, vectors), w.Cursor(x.at), w.Cursor(top)
			w.Loop("row", w.rows(), func() {
				number := w.Broadcast(left, 0)
				for i := range vectors {
					args := [...]vector.Vec{primitive.ArgX: number, primitive.ArgY: columns[i : i+1]}
					value := w.compute(term, func(f *primitive.Formula) vector.Vec { return args[f.Arg] }, nil)
					w.Set(sums[i:i+1], w.MulAdd(value, w.Load(row, i*w.Lanes(), 1), sums[i:i+1]))
				}
				w.Advance(left, 1)
				w.step(row, down)
			})
			w.step(right, w.panelStep(y))
			w.Advance(top, w.width)
		})
		w.Store(out.at, 0, w.Add(w.Load(out.at, 0, vectors), sums))
		w.Advance(out.at, w.width)
		w.Advance(x.at, primitive.Rows)
		w.Advance(y.at, w.width)
	})
}

// portableTotal returns the body of a total of either kind.
func portableTotal(p primitive.Primitive) string {
	elements, x, y, weight, term := "1", "", "call.Args[0]", "call.Args[1]", "y[%d]"
	if p.Op == tape.Sum {
		elements, y, weight = "call.Count", "call.Args[primitive.ArgY]", "call.Args[primitive.ArgWeight]"
		x = "xs, _ := frame.At(call.Args[primitive.ArgX], row)\nx := xs[element*primitive.Rows]\n"
		term = expression(p.Args[0], []string{"x", "y[%[1]d]"})
	}
	var body string
	for i := range width {
		body += fmt.Sprintf("s%d += %s * w[%d]\n", i%4, fmt.Sprintf(term, i), i)
	}
	return fmt.Sprintf(`dst, _ := frame.At(call.Dst, 0)
		for element := range %s {
			var s0, s1, s2, s3 T
			for row := range frame.Rows {
				%sy, yNext := frame.At(%s, row)
				w, wNext := frame.At(%s, row)
				for panel := range frame.Panels {
					y, w := (*[%d]T)(y[panel*yNext+element*%[5]d:]), (*[%[5]d]T)(w[panel*wNext:])
					%s}
			}
			dst[element*%[5]d] += (s0 + s1) + (s2 + s3)
		}
		`, elements, x, y, weight, width, body)
}
