package calculus

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// The derivative of a vector by a point is a matrix, which the language lacks. So it
// is only ever met with a weight for each element, on the way from a sum down to the point.

// spreads reports whether n is a vector that is computed by element.
func spreads(n *ast.Node) bool { return n.IsVector() && n.Op().ByElement() }

func isSelection(n *ast.Node) bool { return n.Op() == ast.OpIndex || n.Op() == ast.OpSlice }

// inputs returns the scalars and vectors that v is computed from by element, as far as they move.
func (d *differentiator) inputs(v *ast.Node) (inputs []*ast.Node) {
	term.Transform(v, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		switch {
		case d.constant(n):
		case spreads(n):
			n.Map(recur)
		default:
			inputs = append(inputs, n)
		}
		return n
	})
	return inputs
}

// partial returns the derivative of each element of v by the same element of an input.
func (d *differentiator) partial(v, input *ast.Node) *ast.Node {
	by := d.by(d.variable)
	by.input = input
	return by.of(v)
}

// pull returns the sum over the elements of the vector v of weight times the derivative.
func (d *differentiator) pull(v, weight *ast.Node) *ast.Node {
	sum := term.Zero
	switch op := v.Op(); {
	case d.constant(v) || term.Is(weight, 0):
	case v.Equal(d.variable):
		return weight
	case d.variable.Op() == ast.OpIndex && v.Equal(d.variable.Arg(0)):
		return d.selected(weight, d.variable)
	case v.Equal(leafOf(d.variable)):
		return d.selected(weight, flattened(d.variable))
	case spreads(v):
		for _, input := range d.inputs(v) {
			if share := times(weight, d.partial(v, input)); input.IsVector() {
				sum = term.Add(sum, d.pull(input, share))
			} else {
				sum = term.Add(sum, times(total(share, v), d.of(input)))
			}
		}
	case op == ast.OpVector || op == ast.OpConcat:
		for i, part := range v.Args() {
			if !d.constant(part) {
				sum = term.Add(sum, d.weighted(part, d.share(weight, v, i)))
			}
		}
	case op == ast.OpSeries && !term.Contains(weight, v.Arg(1)):
		return d.discrete(v, func(n *ast.Node) *ast.Node { return d.pull(n, weight) })
	case op == ast.OpSlice:
		return d.pullSelection(v, weight)
	default:
		return d.fail(v, "the derivative of this vector by %v is not known", d.variable)
	}
	return sum
}

// selection returns the derivative of an index or, in forward mode, of a slice.
func (d *differentiator) selection(n *ast.Node) *ast.Node {
	if v := n.Arg(0); d.forward() && !v.IsVector() {
		return d.of(v)
	} else if d.forward() {
		if !d.of(v).IsVector() {
			return d.of(v)
		}
		return selectionOf(d.of(v), n)
	}
	return d.pullSelection(n, term.One)
}

func (d *differentiator) pullSelection(n, weight *ast.Node) *ast.Node {
	v := n.Arg(0)
	direct := d.variable.Op() == ast.OpIndex && v.Equal(d.variable.Arg(0))
	if moved := d.selected(v, n); !direct && !moved.Equal(n) {
		return d.weighted(moved, weight)
	}
	if direct {
		i := d.variable.Arg(1)
		if n.Op() == ast.OpIndex {
			return choose(ast.OpIfEqual, position(v, n.Arg(1)), position(v, i), weight, term.Zero)
		}
		if from, to, plain := bounds(n); plain && from >= 0 && to >= 0 {
			if at, whole := term.Whole(i); whole && at >= 0 {
				return d.selected(weight, ast.New(ast.OpIndex, n, term.Int(at-from)))
			}
		}
	}
	return d.pull(v, d.pad(weight, n))
}

// position counts an index of v from the start.
func position(v, index *ast.Node) *ast.Node {
	if i, whole := term.Whole(index); whole && i >= 0 {
		return index
	}
	return ifLess(index, term.Zero, term.Add(ast.New(ast.OpDim, v), index), index)
}

// bounds returns the constant ends of a selection. An end of 0 is open, and a negative one counts from the end.
func bounds(n *ast.Node) (from, to int, constant bool) {
	from, constant = term.Whole(n.Arg(1))
	switch {
	case n.Op() == ast.OpIndex:
		return from, from + 1, constant
	case len(n.Args()) == 2:
		return from, 0, constant
	}
	to, whole := term.Whole(n.Arg(2))
	return from, to, constant && whole
}

// apart reports whether a selection surely misses an element of the same vector.
func apart(selection, element *ast.Node) bool {
	if matrix, row, _ := selection.AsRow(); matrix != nil {
		own, ownRow, _ := element.Arg(0).AsRow()
		return own != nil && row != ownRow
	}
	from, to, constant := bounds(selection)
	i, whole := term.Whole(element.Arg(1))
	return selection.Arg(0).Equal(element.Arg(0)) && constant && whole && (i < from && (i < 0) == (from < 0) || to != 0 && i >= to && (i < 0) == (to < 0))
}

// selectionOf returns the selection like, made from v.
func selectionOf(v, like *ast.Node) *ast.Node {
	return ast.New(like.Op(), append([]*ast.Node{v}, like.Args()[1:]...)...).At(like.Pos())
}

// selected is selectionOf, moved toward the leaves so that no other element need be defined.
func (w *workspace) selected(v, like *ast.Node) *ast.Node {
	switch {
	case !v.IsVector():
		return v
	case w.profiles[v.Key()] != nil:
		return w.remade(w.profiles[v.Key()], func(arg *ast.Node) *ast.Node { return w.selected(arg, like) })
	case spreads(v):
		moved := v.Map(func(arg *ast.Node) *ast.Node { return w.selected(arg, like) })
		w.fixed[moved.Key()] = w.fixed[moved.Key()] || w.fixed[v.Key()]
		return moved
	}
	n := selectionOf(v, like)
	if _, padded := w.pads[v.Key()]; !padded && w.lengths != nil {
		if moved := w.lengths.Selected(n); moved != nil {
			return moved
		}
	}
	return n
}

// share returns the part of a weight that lies beside part i of a literal or a concat.
func (w *workspace) share(weight, v *ast.Node, i int) *ast.Node {
	parts := v.Args()
	alike := func(a, b *ast.Node) bool {
		return a.IsVector() == b.IsVector() && slices.Equal(w.lengths.Resolved(w.lengths.Length(a)), w.lengths.Resolved(w.lengths.Length(b)))
	}
	switch {
	case !weight.IsVector():
		return weight
	case spreads(weight) && w.profiles[weight.Key()] == nil:
		return weight.Map(func(arg *ast.Node) *ast.Node { return w.share(arg, v, i) })
	case weight.Op() == v.Op() && slices.EqualFunc(weight.Args(), parts, alike):
		return weight.Arg(i)
	}
	// An end is counted from the start or, past a part of unknown length, from the end.
	end := func(i int) (*ast.Node, bool) {
		for sign, side := range [][]*ast.Node{parts[:i], parts[i:]} {
			if !slices.ContainsFunc(side, func(part *ast.Node) bool { return w.lengths.Len(part) == 0 }) {
				count := 0
				for _, part := range side {
					count += w.lengths.Len(part)
				}
				return term.Int((1 - 2*sign) * count), true
			}
		}
		return nil, false
	}
	from, knownFrom := end(i)
	to, knownTo := end(i + 1)
	switch {
	case !knownFrom || !knownTo:
		return w.fail(v, "this derivative needs to know where the parts of %v meet; give them fixed lengths with slices", v)
	case !parts[i].IsVector():
		return w.selected(weight, ast.New(ast.OpIndex, v, from))
	case i == len(parts)-1:
		return w.selected(weight, ast.New(ast.OpSlice, v, from))
	}
	return w.selected(weight, ast.New(ast.OpSlice, v, from, to))
}

// A padding is a vector that holds value at a selection, and 0 elsewhere.
type padding struct{ value, selection *ast.Node }

// pad returns a padding. No slice may be empty, so the zeros on a side that may have
// none get one more, which is cut off again.
func (w *workspace) pad(value, selection *ast.Node) *ast.Node {
	zeros, start := zerosLike(selection.Arg(0)), selection.Arg(1)
	from, to, constant := bounds(selection)
	parts, cut := []*ast.Node{shaped(value, selection)}, []*ast.Node{term.Zero}
	switch {
	case constant && from > 0:
		parts = slices.Insert(parts, 0, ast.New(ast.OpSlice, zeros, term.Zero, start))
	case !constant || from < 0:
		if !constant {
			start = term.Add(start, term.One)
		}
		parts, cut[0] = slices.Insert(parts, 0, ast.New(ast.OpSlice, ast.New(ast.OpConcat, term.Zero, zeros), term.Zero, start)), term.One
	}
	switch last := selection.Arg(len(selection.Args()) - 1); {
	case constant && to < 0:
		parts = append(parts, ast.New(ast.OpSlice, zeros, term.Int(to)))
	case constant && to == 0, selection.Op() == ast.OpSlice && len(selection.Args()) == 2:
	default:
		if selection.Op() == ast.OpSlice {
			last = term.Sub(last, term.One)
		}
		parts, cut = append(parts, ast.New(ast.OpSlice, zeros, last)), append(cut, term.Int(-1))
	}
	padded := parts[0]
	if len(parts) > 1 {
		padded = ast.New(ast.OpConcat, parts...)
		if len(cut) > 1 || !term.Is(cut[0], 0) {
			padded = ast.New(ast.OpSlice, append([]*ast.Node{padded}, cut...)...)
		}
		w.pads[padded.Key()] = padding{value, selection}
	}
	return padded
}

// divergence returns the sum of weight times the derivative of each element of
// v by the same element of window, which is the point or a slice of it.
func (d *differentiator) divergence(v, weight, window *ast.Node) *ast.Node {
	whole := window.Equal(d.variable)
	within := func(v *ast.Node) *ast.Node {
		if whole {
			return v
		}
		return d.selected(v, window)
	}
	sum := term.Zero
	switch padded, isPadded := d.pads[v.Key()]; {
	case d.constant(v) || term.Is(weight, 0):
	case !v.IsVector():
		return total(times(weight, within(d.of(v))), window)
	case v.Equal(window):
		return total(weight, window)
	case spreads(v):
		for _, input := range d.inputs(v) {
			sum = term.Add(sum, d.divergence(input, times(weight, d.partial(v, input)), window))
		}
	case isPadded && whole && padded.selection.Op() == ast.OpIndex:
		return times(d.selected(weight, padded.selection), d.by(selectionOf(window, padded.selection)).of(padded.value))
	case isPadded && whole:
		return d.divergence(padded.value, d.selected(weight, padded.selection), selectionOf(window, padded.selection))
	case v.Op() == ast.OpSeries && !term.Contains(weight, v.Arg(1)):
		return d.discrete(v, func(n *ast.Node) *ast.Node { return d.divergence(n, weight, window) })
	case d.lengths.Len(v) > 0:
		for i := range d.lengths.Len(v) {
			at := ast.New(ast.OpIndex, window, term.Int(i))
			sum = term.Add(sum, times(d.selected(weight, at), d.by(d.selected(window, at)).of(d.selected(v, at))))
		}
	default:
		return d.fail(v, "the divergence of this vector is not known in every dimension; give the number of columns, or write it out as [a, b, c]")
	}
	return sum
}
