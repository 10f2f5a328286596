package shape

import (
	"cmp"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A Range is the elements of a vector from From, up to but without To.
type Range struct {
	From, To int
	Index    bool // it is one element, as a scalar
}

// End is the To of a range that takes all the rest.
const End = -1

// At returns the range of the index i.
func At(i int) Range { return Range{i, i + 1, true} }

// RangeOf returns what an index or slice selects, and whether that is constant,
// counted from the front and not empty.
func RangeOf(n *ast.Node) (Range, bool) {
	from, ok := term.Whole(n.Arg(1))
	switch ok = ok && from >= 0; {
	case n.Op() == ast.OpIndex:
		return At(from), ok
	case len(n.Args()) == 2:
		return Range{From: from, To: End}, ok
	}
	to, whole := term.Whole(n.Arg(2))
	return Range{From: from, To: to}, ok && whole && to > from
}

// Of returns the index or slice that selects r from v.
func (r Range) Of(v *ast.Node) *ast.Node {
	switch {
	case r.Index:
		return ast.New(ast.OpIndex, v, term.Int(r.From))
	case r.To == End:
		return ast.New(ast.OpSlice, v, term.Int(r.From))
	}
	return ast.New(ast.OpSlice, v, term.Int(r.From), term.Int(r.To))
}

// Elements returns the elements of v as Select gives them, or none if its length is
// not known. A scalar has one. The caller must not change the list.
func (s *System) Elements(v *ast.Node) []*ast.Node {
	if known := s.listed[v.Key()]; len(known) > 0 {
		return known
	}
	elements := make([]*ast.Node, s.Len(v))
	var lists [][]*ast.Node // so that a concat is taken apart once, and not for each element
	joins := v.Op() == ast.OpConcat || v.Op() == ast.OpVector
	if len(elements) > 1 && (joins || v.Op().ByElement()) {
		for _, arg := range v.Args() {
			lists = append(lists, s.Elements(arg))
		}
	}
	switch {
	case lists == nil || slices.ContainsFunc(lists, func(list []*ast.Node) bool { return len(list) == 0 }):
		for i := range elements {
			elements[i] = s.Select(v, At(i))
		}
	case joins:
		elements = slices.Concat(lists...)
	default:
		args := make([]*ast.Node, len(lists))
		for i := range elements {
			for j, list := range lists {
				args[j] = list[min(i, len(list)-1)]
			}
			elements[i] = ast.New(v.Op(), args...).At(v.Pos())
		}
	}
	s.listed[v.Key()] = elements
	return elements
}

// Selected returns an index or slice moved toward the leaves, or nil if it cannot move.
func (s *System) Selected(n *ast.Node) *ast.Node {
	moved, v := n, n.Arg(0)
	if r, ok := s.Range(n); ok {
		moved = s.Select(v, r)
	} else if v.Op().ByElement() {
		moved = v.Map(func(arg *ast.Node) *ast.Node {
			if !arg.IsVector() {
				return arg
			}
			part := ast.New(n.Op(), append([]*ast.Node{arg}, n.Args()[1:]...)...)
			return cmp.Or(s.Selected(part), part)
		})
	}
	if moved.Equal(n) {
		return nil
	}
	return moved
}

// Select returns the range r of v, selected as near to the leaves as the lengths
// allow. Scalars stay as typed, so an element of x/norm(x) is x[0]/norm(x).
func (s *System) Select(v *ast.Node, r Range) *ast.Node {
	switch op := v.Op(); {
	case op == ast.OpIndex:
		return cmp.Or(s.Selected(v), v)
	case !v.IsVector() || r.From == 0 && r.To == End:
		return v
	case op.ByElement():
		return v.Map(func(arg *ast.Node) *ast.Node { return s.Select(arg, r) })
	case op == ast.OpSlice:
		if inner, ok := s.Range(v); ok {
			if r.To != End {
				inner.To = inner.From + r.To
			}
			return s.Select(v.Arg(0), Range{inner.From + r.From, inner.To, r.Index})
		}
		if from, ok := term.Whole(v.Arg(1)); ok && from >= 0 && r.To != End {
			return s.Select(v.Arg(0), Range{from + r.From, from + r.To, r.Index})
		}
		if moved := s.Selected(v); moved != nil {
			return s.Select(moved, r)
		}
	case op == ast.OpVector && r.Index && r.From < s.Len(v):
		return s.Select(v.Arg(r.From), r)
	case op == ast.OpVector || op == ast.OpConcat:
		if parts := s.selectParts(v.Args(), r); len(parts) == 1 && parts[0].IsVector() != r.Index {
			return parts[0]
		} else if len(parts) > 0 {
			return ast.New(ast.OpConcat, parts...)
		}
	case op == ast.OpSeries && s.Sum(v) != nil:
		return s.Select(s.Sum(v), r)
	}
	return r.Of(v)
}

// selectParts selects from parts laid end to end, if their lengths say where the ends fall.
func (s *System) selectParts(parts []*ast.Node, r Range) (selected []*ast.Node) {
	for i, part := range parts {
		if s.Length(part) == nil {
			return nil
		}
		length, last := s.Least(s.Length(part)), i == len(parts)-1
		switch {
		case r.To != End && (r.To <= length || last):
			return append(selected, s.Select(part, r))
		case r.To == End && (r.From < length || last):
			return append([]*ast.Node{s.Select(part, r)}, parts[i+1:]...)
		case s.Len(part) == 0:
			return nil
		case r.From < length:
			selected = append(selected, s.Select(part, Range{From: r.From, To: End}))
		}
		if r.From = max(0, r.From-length); r.To != End {
			r.To -= length
		}
	}
	return nil
}

// AtDim writes the vectors of n out by coordinate, for points of dim columns. A
// vector parameter whose length stays free is left whole.
func AtDim(p *ast.Program, n *ast.Node, dim int) (*ast.Node, error) {
	s, err := Of(p, dim, n)
	if err != nil {
		return nil, err
	}
	if int64(n.Size())*int64(dim) > 4*term.MaxSize {
		return nil, term.Errorf(p, n, "written out for %d columns, this is over the limit of %d operations", dim, term.MaxSize)
	}
	return term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		elements := func(v *ast.Node) []*ast.Node { return ast.New(ast.OpVector, s.Elements(v)...).Map(recur).Args() }
		var meaning *ast.Node
		switch op := n.Op(); {
		case term.Definition(n) != nil:
			meaning = term.Definition(n)
		case op == ast.OpSeries:
			meaning = s.Sum(n)
		case op == ast.OpIndex:
			meaning = s.Selected(n)
		case op == ast.OpDim:
			return s.WithDims(n)
		case op == ast.OpSum && s.Len(n.Arg(0)) > 0:
			return term.Join(ast.OpAdd, elements(n.Arg(0)))
		case op == ast.OpProd && s.Len(n.Arg(0)) > 0:
			return term.Join(ast.OpMul, elements(n.Arg(0)))
		case n.IsVector() && s.Len(n) > 0:
			return ast.New(ast.OpVector, elements(n)...)
		default:
			return n.Map(recur)
		}
		if meaning == nil {
			return n
		}
		return recur(meaning)
	}), nil
}

// WithDims puts a number in place of each dim in n that is known.
func (s *System) WithDims(n *ast.Node) *ast.Node {
	if !n.Uses(ast.UsesDim) {
		return n
	}
	return term.Rewrite(n, func(n *ast.Node) *ast.Node {
		if n.Op() == ast.OpDim && s.Len(n.Arg(0)) > 0 {
			return term.Int(s.Len(n.Arg(0)))
		}
		return n
	})
}
