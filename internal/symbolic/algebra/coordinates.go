package algebra

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

const toEnd = -1

// maxWritten is the weight of the largest series that is written out.
const maxWritten = 10_000

// selection returns the half-open range of an index or slice, if it is constant.
func selection(n *ast.Node) (from, to int, ok bool) {
	from, ok = term.Whole(n.Arg(1))
	switch args := n.Args(); {
	case !ok || from < 0:
		return 0, 0, false
	case n.Op() == ast.OpIndex:
		return from, from + 1, true
	case len(args) == 2:
		return from, toEnd, true
	}
	to, ok = term.Whole(n.Arg(2))
	return from, to, ok && to > from
}

func index(v *ast.Node, i int) *ast.Node { return ast.New(ast.OpIndex, v, term.Int(i)) }

func slice(v *ast.Node, from, to int) *ast.Node {
	if to == toEnd {
		return ast.New(ast.OpSlice, v, term.Int(from))
	}
	return ast.New(ast.OpSlice, v, term.Int(from), term.Int(to))
}

// pushedDown moves an index or slice one step toward the leaves. It returns nil where it cannot.
func (r *ring) pushedDown(n *ast.Node) *ast.Node {
	from, to, ok := selection(n)
	if !ok {
		return nil
	}
	pick := func(v *ast.Node, from, to int) *ast.Node {
		switch {
		case !v.IsVector():
			return v
		case n.Op() == ast.OpIndex:
			return index(v, from)
		}
		return slice(v, from, to)
	}
	switch v := n.Arg(0); {
	case from == 0 && to == toEnd:
		return v
	case v.Op().ByElement():
		return v.Map(func(arg *ast.Node) *ast.Node { return pick(arg, from, to) })
	case v.Op() == ast.OpSlice:
		start, end, ok := selection(v)
		if to != toEnd {
			end = start + to
		}
		if ok {
			return pick(v.Arg(0), start+from, end)
		}
	case v.Op() == ast.OpVector || v.Op() == ast.OpConcat:
		if parts := r.pickParts(v.Args(), from, to, pick); len(parts) == 1 && parts[0].IsVector() == n.IsVector() {
			return parts[0]
		} else if len(parts) > 0 {
			return ast.New(ast.OpConcat, parts...)
		}
	case v.Op() == ast.OpSeries:
		if written := writtenOut(r.program, v); written != nil {
			return pick(written, from, to)
		}
	}
	return nil
}

// pickParts selects from parts laid end to end, if their lengths say where the ends fall.
func (r *ring) pickParts(parts []*ast.Node, from, to int, pick func(*ast.Node, int, int) *ast.Node) []*ast.Node {
	var picked []*ast.Node
	for i, part := range parts {
		form := r.shapes.length(r.program, part)
		if form == nil {
			return nil
		}
		length, exact := r.shapes.least(form), i == len(parts)-1
		if _, known := r.shapes.known(form); known {
			exact = true
		}
		switch {
		case to != toEnd && (to <= length || i == len(parts)-1):
			return append(picked, pick(part, from, to))
		case to == toEnd && (from < length || i == len(parts)-1):
			return append([]*ast.Node{pick(part, from, toEnd)}, parts[i+1:]...)
		case !exact:
			return nil
		case from < length:
			picked = append(picked, pick(part, from, toEnd))
		}
		if from = max(0, from-length); to != toEnd {
			to -= length
		}
	}
	return nil
}

// Weight estimates the size of n with its series written out. It stops growing at about a billion.
func Weight(n *ast.Node) int {
	const unknownEnds = 20 // terms
	if n.Size() > term.MaxSize || !n.Uses(ast.UsesCounter) {
		return n.Size()
	}
	weight := int64(1)
	for _, arg := range n.Args() {
		weight += int64(Weight(arg))
	}
	if n.Op() == ast.OpSeries {
		lo, _ := term.Whole(n.Arg(2))
		hi, known := term.Whole(n.Arg(3))
		if !known {
			hi = lo + unknownEnds
		}
		weight = min(weight, 1<<30) * max(1, int64(hi)-int64(lo)+1)
	}
	return int(min(weight, 1<<30))
}

// writtenOut returns a short series with constant ends as a sum, and otherwise nil.
func writtenOut(p *ast.Program, series *ast.Node) *ast.Node {
	if Weight(series) > maxWritten {
		return nil
	}
	terms, err := term.Terms(p, series)
	if err != nil || len(terms) == 0 && series.IsVector() {
		return nil
	}
	return fold(ast.OpAdd, terms)
}

// fold joins nodes by op. With none it returns 0.
func fold(op ast.Op, nodes []*ast.Node) *ast.Node {
	if len(nodes) == 0 {
		return term.Zero
	}
	result := nodes[0]
	for _, n := range nodes[1:] {
		result = ast.New(op, result, n)
	}
	return result
}

// AtDim writes the vectors of n out by coordinate, for points of dim columns. A
// vector parameter whose length stays free is left whole.
func AtDim(p *ast.Program, n *ast.Node, dim int) (*ast.Node, error) {
	shapes, err := ShapesOf(p, dim, n)
	if err != nil {
		return nil, err
	}
	if int64(n.Size())*int64(dim) > 4*term.MaxSize {
		return nil, term.Errorf(p, n, "written out for %d columns, this is over the limit of %d operations", dim, term.MaxSize)
	}
	return term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		length, known := shapes.known(shapes.length(p, n))
		switch op := n.Op(); {
		case term.Definition(n) != nil:
			return recur(term.Definition(n))
		case op == ast.OpSeries:
			if written := writtenOut(p, n.Map(func(end *ast.Node) *ast.Node { return knownDims(p, shapes, end) })); written != nil {
				return recur(written)
			}
			return n
		case (op == ast.OpX || op == ast.OpY || op == ast.OpParam) && n.IsVector() && known:
			return vectorOf(length, func(i int) *ast.Node { return index(n, i) })
		}
		return flattened(n.Map(recur))
	}), nil
}

// knownDims puts numbers for the lengths in n that are known.
func knownDims(p *ast.Program, shapes *Shapes, n *ast.Node) *ast.Node {
	return term.Rewrite(n, func(n *ast.Node) *ast.Node {
		if n.Op() == ast.OpDim {
			if length, ok := shapes.known(shapes.length(p, n.Arg(0))); ok {
				return term.Int(length)
			}
		}
		return n
	})
}

func vectorOf(length int, element func(int) *ast.Node) *ast.Node {
	elements := make([]*ast.Node, length)
	for i := range elements {
		elements[i] = element(i)
	}
	return ast.New(ast.OpVector, elements...)
}

// flattened does an operation whose vector arguments are all written out.
func flattened(n *ast.Node) *ast.Node {
	var elements []*ast.Node
	length := 0
	for _, arg := range n.Args() {
		switch {
		case arg.Op() == ast.OpVector && (length == 0 || length == len(arg.Args()) || n.Op() == ast.OpConcat):
			elements, length = append(elements, arg.Args()...), len(arg.Args())
		case arg.IsVector():
			return n
		case n.Op() != ast.OpIndex && n.Op() != ast.OpSlice:
			elements = append(elements, arg)
		}
	}
	switch op := n.Op(); {
	case op == ast.OpSum:
		return fold(ast.OpAdd, elements)
	case op == ast.OpProd:
		return fold(ast.OpMul, elements)
	case op == ast.OpDim:
		return term.Int(len(elements))
	case op == ast.OpConcat:
		return ast.New(ast.OpVector, elements...)
	case op == ast.OpIndex || op == ast.OpSlice:
		from, to, ok := selection(n)
		if to == toEnd {
			to = length
		}
		if ok && from < to && to <= length && op == ast.OpIndex {
			return elements[from]
		} else if ok && from < to && to <= length {
			return ast.New(ast.OpVector, elements[from:to]...)
		}
	case op.ByElement() && length > 0:
		return vectorOf(length, func(i int) *ast.Node {
			return n.Map(func(arg *ast.Node) *ast.Node {
				if arg.IsVector() {
					return arg.Arg(i)
				}
				return arg
			})
		})
	}
	return n
}
