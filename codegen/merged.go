package codegen

import (
	"errors"
	"fmt"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/tape"
)

// A merged kernel takes a pair of points without the columns where both are 0.
type merged struct {
	Head int    // how many of the first columns stay all the same, since the kernel picks them by position
	Eval string // a body
}

const (
	maxHead = 256 // bounds the zeros that each pair visits
	maxFull = 2e9 // bytes of thin points that a predictor may hold in full

	// In a batch the tiles take some 300 columns in the time that merging takes for an
	// entry, or for the rest of the formula. The margin is for fuller points than the model's.
	columnsPerEntry = 512
)

// mergedKernel returns nil for a model whose points are to be held in full, for the tiles.
func (g *generator) mergedKernel(m *model.Model, p *ast.Program) (*merged, error) {
	points := m.Points.Sparse
	if points == nil {
		return nil, nil
	}
	full := float64(points.Rows) * float64(points.Cols)
	fits := points.Cols <= maxDim && 8*full <= maxFull
	if fits && columnsPerEntry*float64(points.Entries()+points.Rows) >= full {
		return nil, nil
	}
	k, err := g.newMerged(m, p)
	if err != nil && !fits {
		return nil, fmt.Errorf("the predictor must hold its points in full, since %w; but %d points of %d columns are past the limit of %d columns and %v GB",
			err, points.Rows, points.Cols, maxDim, maxFull/1e9)
	}
	return k, nil
}

// newMerged returns the code for a model with thin points, or why they must be held in full.
func (g *generator) newMerged(m *model.Model, p *ast.Program) (*merged, error) {
	switch {
	case g.std:
		return nil, fault.Errorf("%v is given", fault.Deviation)
	case m.Scaling != nil || m.Trend != nil:
		return nil, errors.New("the model has a scaling or a trend")
	}
	t, err := lower.Kernel(p, lower.Options{Bake: true})
	if err != nil {
		return nil, errors.New("the kernel's form depends on the number of columns")
	}
	short, head, ok := withoutZeros(t, m.Columns.Width)
	if !ok || head > maxHead {
		return nil, fmt.Errorf("the kernel tells columns apart by their position, beyond the first %d", maxHead)
	}
	return &merged{head, g.evalBody(short)}, nil
}

// withoutZeros rewrites t, a tape for any number of columns, for points of the given
// width that have lost columns where both are 0. They must keep the first head.
// Each reduction up to the last column makes up for those with its term at two zeros.
func withoutZeros(t *tape.Tape, width int) (short *tape.Tape, head int, ok bool) {
	for _, c := range t.Checks {
		if !c.Holds(width, nil) {
			return nil, 0, false
		}
	}
	b, all := tape.NewBuilder(), tape.Length{Scale: 1}
	lost := b.Emit(tape.Sub, b.Constant(float64(width)), b.Count(all))
	images, atZero := make([]tape.ID, len(t.Instrs)), make([]tape.ID, len(t.Instrs))
	pick := func(from, ids []tape.ID) (picked []tape.ID) {
		for _, id := range ids {
			picked = append(picked, from[id])
		}
		return picked
	}
	for id, in := range t.Instrs {
		start, length := in.Span.Start, in.Span.Len
		switch {
		case in.Op == tape.Const:
			images[id] = b.Constant(in.Const)
		case in.Op == tape.Count:
			images[id] = b.Constant(float64(length.At(width, nil)))
		case in.Op == tape.Load && in.Source.Kind == tape.FromTable && start.Known() && length.Known():
			table := t.Tables[in.Source.Index][start.Const:][:length.Const]
			if images[id] = images[table[0]]; in.Run {
				images[id] = b.Table(pick(images, table))
			}
		case in.Op == tape.Load:
			end := start.Add(length)
			if in.Source.Kind > tape.FromY || !start.Known() || !end.Known() && end != all {
				return nil, 0, false
			}
			head = max(head, start.Const, end.Const)
			images[id], atZero[id] = b.Load(in.Source, in.Span, t.Nonnegative[id]), b.Zero
		case in.Op.Reduces():
			images[id] = b.Reduce(in.Op, images[in.Args[0]], length)
			if !length.Known() {
				images[id] = withLost(b, in.Op, images[id], atZero[in.Args[0]], lost)
			}
		default:
			images[id] = b.Emit(in.Op, pick(images, in.Operands())...)
			if in.Run && !length.Known() {
				atZero[id] = b.Emit(in.Op, pick(atZero, in.Operands())...)
			}
		}
		switch {
		case !in.Run:
			atZero[id] = images[id]
		case in.Op != tape.Load && !sameLengths(t, in):
			return nil, 0, false
		}
	}
	short = &tape.Tape{Outputs: []tape.Output{{Value: images[t.Outputs[0].Value], Param: -1}}}
	return short, head, head <= width && b.Finish(short) == nil
}

// sameLengths reports whether the runs that meet at in are equally long for any number of columns.
func sameLengths(t *tape.Tape, in tape.Instr) bool {
	for _, id := range in.Operands() {
		if arg := t.Instrs[id]; arg.Run && arg.Span.Len != in.Span.Len {
			return false
		}
	}
	return true
}

// withLost takes a term into a sum or a product, lost times.
func withLost(b *tape.Builder, reduction tape.Op, total, term, lost tape.ID) tape.ID {
	fold, repeat, identity := tape.Add, tape.Mul, b.Zero
	if reduction == tape.Prod {
		fold, repeat, identity = tape.Mul, tape.Pow, b.One
	}
	if term == identity {
		return total
	}
	// A term that is undefined at two zeros does no harm to a pair that has none.
	return b.Emit(fold, total, b.Emit(tape.CondEqual, lost, b.Zero, identity, b.Emit(repeat, term, lost)))
}
