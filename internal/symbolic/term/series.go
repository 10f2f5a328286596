package term

import "github.com/kexpr/kexpr/ast"

// SetCounter returns n with value in place of the free uses of a series index.
// Indices of vectors that become constant are worked out.
func SetCounter(n, counter, value *ast.Node) *ast.Node {
	return Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		switch {
		case !n.Uses(ast.UsesCounter):
			return n
		case n.Equal(counter):
			return value
		case n.Op() == ast.OpSeries && n.Arg(1).Equal(counter):
			return ast.New(ast.OpSeries, n.Arg(0), counter, recur(n.Arg(2)), recur(n.Arg(3))).At(n.Pos())
		case n.Op() == ast.OpIndex || n.Op() == ast.OpSlice:
			return n.Map(func(arg *ast.Node) *ast.Node { return Folded(recur(arg)) })
		}
		return n.Map(recur)
	})
}

// Linear reports whether n is plainly a number plus multiples of series indices.
func Linear(n *ast.Node) bool {
	switch op := n.Op(); {
	case op == ast.OpAdd, op == ast.OpSub, op == ast.OpMul && !(n.Arg(0).Uses(ast.UsesCounter) && n.Arg(1).Uses(ast.UsesCounter)):
		return Linear(n.Arg(0)) && Linear(n.Arg(1))
	}
	return n.Op() == ast.OpCounter || n.Op() == ast.OpNumber
}

// Terms returns the terms of a finite series whose ends are constant. It is an
// error if they are not whole, or if the terms together exceed MaxSize.
func Terms(p *ast.Program, series *ast.Node) ([]*ast.Node, error) {
	lo, wholeLo := Whole(series.Arg(2))
	hi, wholeHi := Whole(series.Arg(3))
	if !wholeLo || !wholeHi {
		return nil, Errorf(p, series, "the ends of a series must be whole numbers within the limit of 2^30, not %v and %v",
			series.Arg(2), series.Arg(3))
	}
	if count := int64(hi) - int64(lo) + 1; count*writtenSize(series.Arg(0), 0) > MaxSize {
		return nil, Errorf(p, series, "written out, this series of %d terms is over the limit of %d operations", count, MaxSize)
	}
	var terms []*ast.Node
	for i := lo; i <= hi; i++ {
		terms = append(terms, SetCounter(series.Arg(0), series.Arg(1), Int(i)))
	}
	return terms, nil
}

// Weight estimates the size of n with its series written out. It stops growing at about a billion.
func Weight(n *ast.Node) int { return int(writtenSize(n, 20)) }

// writtenSize is Weight, where a series whose end is not known has so many terms after its first.
func writtenSize(n *ast.Node, unknown int) int64 {
	if n.Size() > MaxSize || !n.Uses(ast.UsesCounter) {
		return int64(n.Size())
	}
	size := int64(1)
	if n.Op() == ast.OpSeries {
		lo, _ := Whole(n.Arg(2))
		hi, known := Whole(n.Arg(3))
		if !known {
			hi = lo + unknown
		}
		size = max(int64(n.Size()), writtenSize(n.Arg(0), unknown)*max(1, int64(hi)-int64(lo)+1))
	} else {
		for _, arg := range n.Args() {
			size += writtenSize(arg, unknown)
		}
	}
	return min(size, 1<<30)
}
