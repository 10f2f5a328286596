package featuremap

import (
	"context"
	"math"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
)

// A pointBox is a box of actual points. Its rows hold log factor², then each variable.
type pointBox struct{ matrix }

// boundsOn returns the bounds for the rows of some matrices, less the centre if there is one.
func (e *Expansion) boundsOn(ctx context.Context, centre []float64, threads int, sets ...matrix) (*errorBounds, error) {
	return e.pointBounds(ctx, centre, threads, false, sets...)
}

// pointBounds is boundsOn. If lenient, it takes points at which a part is undefined, and knows no bound there.
func (e *Expansion) pointBounds(ctx context.Context, centre []float64, threads int, lenient bool, sets ...matrix) (*errorBounds, error) {
	rows := 0
	for _, x := range sets {
		rows += x.Rows
	}
	var formulas []*ast.Node
	pointBoxes, boxes := make([]pointBox, len(e.parts)), make([]box, len(e.parts))
	for i, part := range e.parts {
		point, sums := e.pointFormulas(part), diagonals(part)
		formulas = append(append(formulas, point.Factor.Node, point.LogFactor.Node), sums...)
		pointBoxes[i] = pointBox{newMatrix(rows, 1+len(sums))}
		boxes[i] = pointBoxes[i]
	}
	f, err := newPointFunction(e.Program, formulas, e.Dim, centre)
	if err != nil {
		return nil, err
	}
	top := 0
	for _, x := range sets {
		err := recurrence.InChunks(ctx, x.Rows, recurrence.ChunkRows(x.Cols), threads, func(lo, hi int) error {
			f := f.clone()
			for i := lo; i < hi; i++ {
				values := f.at(x.Row(i))
				if !lenient && slices.ContainsFunc(values, math.IsNaN) {
					return &fault.PointError{Row: i, Reason: recurrence.Fault(math.NaN(), 0, false)}
				}
				for _, b := range pointBoxes {
					row := b.Row(top + i)
					row[0] = 2 * (math.Log(math.Abs(values[0])) + values[1])
					values = values[2+copy(row[1:], values[2:]):]
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		top += x.Rows
	}
	return e.bounds(ctx, boxes)
}

func (b pointBox) extent() (logFactor float64, lo, hi []float64) {
	lo, hi = columnRanges(b.matrix)
	return hi[0], lo[1:], hi[1:]
}

// halves sorts the rows to either side of the middle of the widest variable.
func (b pointBox) halves() []box {
	_, lo, hi := b.extent()
	widest, ok := widestOf(lo, hi)
	if !ok {
		return nil
	}
	middle, below := lo[widest]/2+hi[widest]/2, 0
	for i := range b.Rows {
		if row := b.Row(i); row[1+widest] < middle {
			other := b.Row(below)
			for j := range row {
				row[j], other[j] = other[j], row[j]
			}
			below++
		}
	}
	if below == 0 || below == b.Rows {
		return nil
	}
	return []box{pointBox{b.Slice(0, below)}, pointBox{b.Slice(below, b.Rows)}}
}

// widestOf returns the variable with the widest range, unless splitting it would gain nothing.
func widestOf(lo, hi []float64) (widest int, ok bool) {
	for i := range hi {
		if hi[i]-lo[i] > hi[widest]-lo[widest] {
			widest = i
		}
	}
	return widest, len(hi) > 0 && hi[widest]-lo[widest] > 1e-3*min(1, hi[widest])
}
