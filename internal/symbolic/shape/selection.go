package shape

import (
	"fmt"
	"math/big"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Ends returns where an index or slice starts and stops, counted from the front.
// Both are nil unless they are linear in the unknowns.
func (s *System) Ends(n *ast.Node) (from, to Length) {
	whole := s.Length(n.Arg(0))
	if whole == nil {
		return nil, nil
	}
	switch from, to = s.position(n.Arg(1), whole), whole; {
	case from != nil && n.Op() == ast.OpIndex:
		to = from.Plus(1, s.Fixed(1))
	case len(n.Args()) == 3:
		to = s.position(n.Arg(2), whole)
	}
	if from == nil || to == nil {
		return nil, nil
	}
	return s.Resolved(from), s.Resolved(to)
}

func (s *System) position(index *ast.Node, whole Length) Length {
	if isNegative(index) {
		return whole.Plus(1, s.linear(index))
	}
	return s.linear(index)
}

// linear returns arithmetic on whole numbers and dims as a Length, or nil if it is none.
func (s *System) linear(n *ast.Node) Length {
	if i, ok := term.Whole(n); ok {
		return s.Fixed(i)
	}
	switch op := n.Op(); op {
	case ast.OpDim:
		return s.Length(n.Arg(0))
	case ast.OpAdd, ast.OpSub:
		a, b := s.linear(n.Arg(0)), s.linear(n.Arg(1))
		if a == nil || b == nil {
			return nil
		} else if op == ast.OpSub {
			return a.Plus(-1, b)
		}
		return a.Plus(1, b)
	case ast.OpMul, ast.OpDiv:
		if k, ok := term.Rational(n.Arg(0)); ok && op == ast.OpMul {
			return s.scaled(n.Arg(1), k)
		}
		if k, ok := term.Rational(n.Arg(1)); ok && op == ast.OpMul {
			return s.scaled(n.Arg(0), k)
		} else if ok && k.Sign() != 0 {
			return s.scaled(n.Arg(0), k.Inv(k))
		}
	}
	return nil
}

func (s *System) scaled(n *ast.Node, by *big.Rat) Length {
	l := s.linear(n)
	if l == nil {
		return nil
	}
	l = s.Resolved(l)
	for i, k := range l {
		product := new(big.Rat).Mul(big.NewRat(int64(k), 1), by)
		if !product.IsInt() || product.Num().BitLen() > 30 {
			return nil
		}
		l[i] = int(product.Num().Int64())
	}
	return l
}

// Range is RangeOf, also for negative indices and the rows of a matrix once the lengths say where they fall.
func (s *System) Range(n *ast.Node) (Range, bool) {
	if r, ok := RangeOf(n); ok {
		return r, true
	}
	from, to := s.Ends(n)
	first, known := s.Known(from)
	last, ends := s.Known(to)
	if !known || first < 0 || !ends || last <= first {
		return Range{}, false
	}
	return Range{first, last, n.Op() == ast.OpIndex}, true
}

// selected returns the length of an index or slice, and demands that it lies within its vector.
func (s *System) selected(n *ast.Node) Length {
	whole := s.Length(n.Arg(0))
	from, to := s.Ends(n)
	if from == nil {
		return nil
	}
	what := "index " + n.Arg(1).String()
	if n.Op() == ast.OpSlice {
		what = fmt.Sprintf("the selection [%v:]", n.Arg(1))
		if len(n.Args()) == 3 {
			what = fmt.Sprintf("the selection [%v:%v]", n.Arg(1), n.Arg(2))
		}
	}
	// Where a longer vector would mend it, say how long.
	require := func(spare Length, growing bool, otherwise string) {
		if need, known := s.Known(whole.Plus(-1, spare)); known && growing {
			s.demand(whole, need, what+" is past the end: "+lengthOf(n.Arg(0))+" and needs %d")
		} else {
			s.demand(spare, 0, what+otherwise)
		}
	}
	size, fromEnd := to.Plus(-1, from), isNegative(n.Arg(1))
	toEnd := n.Op() == ast.OpSlice && (len(n.Args()) == 2 || isNegative(n.Arg(2)))
	require(from, fromEnd, " starts at element %d, and the first is %d")
	require(whole.Plus(-1, to), !toEnd && !fromEnd, " is past the end: %d elements follow it, fewer than %d")
	require(size.Plus(-1, s.Fixed(1)), toEnd && !fromEnd, " is empty: its last element less its first is %d, below %d")
	return size
}

func isNegative(index *ast.Node) bool {
	i, ok := term.Whole(index)
	return ok && i < 0
}

// lengthOf starts a message about the length of v, with a %d for it.
func lengthOf(v *ast.Node) string {
	switch matrix, _, _ := v.AsRow(); {
	case matrix != nil:
		return "a row of the matrix " + matrix.Name() + " has length %d"
	case v.Op() == ast.OpParam:
		return "parameter " + v.Name() + " has length %d"
	}
	return "the vector has length %d"
}

const differentLengths = "a vector of length %d meets one of length %d"

// mismatch returns what to say when the vectors u and v differ in length, with
// a %d for each. Both lengths are to be multiplied by scale.
func mismatch(u, v *ast.Node) (message string, scale int) {
	message = differentLengths
	sources := [2]*ast.Node{source(u), source(v)}
	for i, n := range sources {
		if matrix, _, rows := n.AsRow(); matrix != nil {
			return fmt.Sprintf("the matrix %v has %%[%d]d entries and needs %%[%d]d, for %d rows as long as the vector that they meet", matrix, 1+i, 2-i, rows), rows
		}
	}
	if sources[0].Op() == ast.OpParam || sources[1].Op() == ast.OpParam {
		message += ": " + describe(sources[0]) + " and " + describe(sources[1])
	}
	return message, 1
}

func describe(v *ast.Node) string {
	switch {
	case v.Op() == ast.OpParam:
		return "parameter " + v.Name()
	case v.Op() == ast.OpX || v.Op() == ast.OpY:
		return "the columns of " + v.String()
	case v.Size() < 8:
		return v.String()
	}
	return "a formula"
}

// source returns the first vector under the functions by element of v, which has the length of v.
func source(v *ast.Node) *ast.Node {
	if v.Op().ByElement() {
		for _, arg := range v.Args() {
			if arg.IsVector() {
				return source(arg)
			}
		}
	}
	return v
}
