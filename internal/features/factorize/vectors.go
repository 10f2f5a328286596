package factorize

import (
	"fmt"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Vectors takes vectors apart, for points of Dim columns. It leaves the scalars in
// them as typed, so an element of x/norm(x) is x[0]/norm(x). Lengths must have been checked.
type Vectors struct {
	Program *ast.Program
	Dim     int
}

// Prepare returns the kernel without diff, series, dim and bound parameters.
func (v Vectors) Prepare() (k *ast.Node, err error) {
	if k, _, err = calculus.Resolve(v.Program, v.Program.Body()); err != nil {
		return nil, err
	}
	return v.Plain(term.SetParams(v.Program, k))
}

// Plain is Prepare for a formula that has no diff, infinite series or bound parameter.
func (v Vectors) Plain(k *ast.Node) (_ *ast.Node, err error) {
	k = term.Transform(k, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		switch {
		case err != nil:
			return n
		case n.Op() == ast.OpDim:
			return term.Int(v.Len(recur(n.Arg(0))))
		case n.Op() != ast.OpSeries:
			return v.withoutEvenAbs(term.Folded(n.Map(recur)))
		}
		terms, failure := term.Terms(v.Program, ast.New(ast.OpSeries, n.Arg(0), n.Arg(1), recur(n.Arg(2)), recur(n.Arg(3))).At(n.Pos()))
		if failure != nil {
			err = failure
		}
		total := term.Zero
		for _, t := range terms {
			total = term.Add(total, recur(t))
		}
		return total
	})
	if err == nil && k.Size() > term.MaxSize {
		return nil, fmt.Errorf("written out, the kernel is over the limit of %d operations", term.MaxSize)
	}
	return k, err
}

// Equal reports whether a and b are proved equal in this dimension.
func (v Vectors) Equal(a, b *ast.Node) bool { return v.equal(a, b, v.newProbe()) }

func (v Vectors) equal(a, b *ast.Node, at *probe) bool {
	if a.Equal(b) || a.Op() == ast.OpNumber && b.Op() == ast.OpNumber || isColumn(a) && isColumn(b) {
		return a.Equal(b)
	}
	if at.differ(a, b) {
		return false
	}
	return algebra.Equal(v.Program, a, b) || algebra.Equal(v.Program, v.WrittenOut(a), v.WrittenOut(b))
}

// WrittenOut returns the scalar n with its reductions written out, if that is within the limits.
func (v Vectors) WrittenOut(n *ast.Node) *ast.Node {
	if written, err := algebra.AtDim(v.Program, n, v.Dim); err == nil {
		return written
	}
	return n
}

// Len returns the number of elements of n. A parameter with no value has as many
// as the vector that it meets, and otherwise one for each column.
func (v Vectors) Len(n *ast.Node) int {
	if length := v.knownLen(n); length > 0 {
		return length
	}
	return v.Dim
}

func (v Vectors) knownLen(n *ast.Node) (length int) {
	if !n.IsVector() {
		return 1
	}
	switch n.Op() {
	case ast.OpX, ast.OpY:
		return v.Dim
	case ast.OpParam:
		param, _ := v.Program.Param(n.Name())
		return len(param.Default)
	case ast.OpSlice:
		from, _ := term.Whole(n.Arg(1))
		if len(n.Args()) == 2 {
			return v.Len(n.Arg(0)) - from
		}
		to, _ := term.Whole(n.Arg(2))
		return to - from
	case ast.OpVector, ast.OpConcat:
		for _, arg := range n.Args() {
			length += v.Len(arg)
		}
		return length
	}
	for _, arg := range n.Args() {
		if arg.IsVector() && length == 0 {
			length = v.knownLen(arg)
		}
	}
	return length
}

// Elements returns the elements of n; a scalar has one.
func (v Vectors) Elements(n *ast.Node) []*ast.Node {
	elements := make([]*ast.Node, v.Len(n))
	for i := range elements {
		elements[i] = v.Element(n, i)
	}
	return elements
}

// Element returns element i of n, or n if that is a scalar.
func (v Vectors) Element(n *ast.Node, i int) *ast.Node {
	if n.Op() == ast.OpIndex {
		i, _ = term.Whole(n.Arg(1))
		return v.Element(n.Arg(0), i)
	}
	if !n.IsVector() {
		return n
	}
	switch n.Op() {
	case ast.OpX, ast.OpY, ast.OpParam:
		return ast.New(ast.OpIndex, n, term.Int(i))
	case ast.OpVector:
		return v.Element(n.Arg(i), 0)
	case ast.OpSlice:
		from, _ := term.Whole(n.Arg(1))
		return v.Element(n.Arg(0), from+i)
	case ast.OpConcat:
		for _, arg := range n.Args() {
			if i < v.Len(arg) {
				return v.Element(arg, i)
			}
			i -= v.Len(arg)
		}
	}
	return n.Map(func(arg *ast.Node) *ast.Node { return v.Element(arg, i) })
}

// Column returns x[i].
func Column(i int) *ast.Node { return ast.New(ast.OpIndex, term.X, term.Int(i)) }

func isColumn(n *ast.Node) bool { return n.Op() == ast.OpIndex && n.Arg(0).Op() == ast.OpX }

// Columns returns the column that each warp stands for, or nil unless each has
// one of its own. That is the only column that it names, as in x[0]/norm(x).
func Columns(warps []*ast.Node) []int {
	columns, taken := make([]int, len(warps)), map[int]bool{}
	for i, warp := range warps {
		named := 0
		for n := range term.All(warp) {
			if isColumn(n) {
				columns[i], _ = term.Whole(n.Arg(1))
				named++
			}
		}
		if named != 1 || taken[columns[i]] {
			return nil
		}
		taken[columns[i]] = true
	}
	return columns
}
