package term

import (
	"iter"

	"github.com/kexpr/kexpr/ast"
)

// All yields each distinct subtree of the trees once, parents first.
func All(trees ...*ast.Node) iter.Seq[*ast.Node] {
	return func(yield func(*ast.Node) bool) {
		seen := map[ast.Key]bool{}
		var visit func(n *ast.Node) bool
		visit = func(n *ast.Node) bool {
			if seen[n.Key()] {
				return true
			}
			seen[n.Key()] = true
			if !yield(n) {
				return false
			}
			for _, arg := range n.Args() {
				if !visit(arg) {
					return false
				}
			}
			return true
		}
		for _, tree := range trees {
			if !visit(tree) {
				return
			}
		}
	}
}

// Find returns the first subtree of n, parents first, that passes the test, or nil.
func Find(n *ast.Node, test func(*ast.Node) bool) *ast.Node {
	for sub := range All(n) {
		if test(sub) {
			return sub
		}
	}
	return nil
}

// Contains reports whether part is a subtree of n.
func Contains(n, part *ast.Node) bool { return Find(n, part.Equal) != nil }

// Branches reports whether n holds a conditional, so that it may be defined where a part of it is not.
func Branches(n *ast.Node) bool { return Find(n, isConditional) != nil }

func isConditional(n *ast.Node) bool { return n.Op() == ast.OpIfLess || n.Op() == ast.OpIfEqual }

// Names returns the names of the parameters (for ast.OpParam) or counters in the trees.
func Names(op ast.Op, trees ...*ast.Node) map[string]bool {
	names := map[string]bool{}
	for n := range All(trees...) {
		if n.Op() == op {
			names[n.Name()] = true
		}
	}
	return names
}

// Rewrite applies f to each distinct subtree once, after its arguments were rewritten.
func Rewrite(n *ast.Node, f func(*ast.Node) *ast.Node) *ast.Node {
	return Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node { return f(n.Map(recur)) })
}

// Transform applies f to n. Through recur, which remembers its answers, f
// transforms whichever subtrees it chooses.
func Transform(n *ast.Node, f func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node) *ast.Node {
	done := map[ast.Key]*ast.Node{}
	var recur func(*ast.Node) *ast.Node
	recur = func(n *ast.Node) *ast.Node {
		result := done[n.Key()]
		if result == nil {
			result = f(n, recur)
			done[n.Key()] = result
		}
		return result
	}
	return recur(n)
}

// Substitute returns n with value(part) in place of each outermost part for which that is not nil.
func Substitute(n *ast.Node, value func(part *ast.Node) *ast.Node) *ast.Node {
	return Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		if other := value(n); other != nil {
			return other
		}
		return n.Map(recur)
	})
}

// Replace returns n with another tree in place of each occurrence of part.
func Replace(n, part, other *ast.Node) *ast.Node {
	return Substitute(n, func(sub *ast.Node) *ast.Node {
		if sub.Equal(part) {
			return other
		}
		return nil
	})
}

// Swapped returns n(y, x). Unlike At, it leaves each normalize and dim as it is.
func Swapped(n *ast.Node) *ast.Node {
	return Substitute(n, func(part *ast.Node) *ast.Node {
		switch {
		case !part.Uses(ast.UsesX | ast.UsesY):
			return part
		case part.Op() == ast.OpX:
			return Y
		case part.Op() == ast.OpY:
			return X
		}
		return nil
	})
}

// At returns n with x and y put in place of the two points. Each normalize is
// written out, since it would swap the new points and not the old ones.
func At(n, x, y *ast.Node) *ast.Node {
	return Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		switch n.Op() {
		case ast.OpX:
			return x
		case ast.OpY:
			return y
		case ast.OpNormalize:
			return recur(Normalized(n.Arg(0)).At(n.Pos()))
		}
		return n.Map(recur)
	})
}

// Normalized returns the definition of normalize(k).
func Normalized(k *ast.Node) *ast.Node {
	length := func(point *ast.Node) *ast.Node { return ast.New(ast.OpSqrt, At(k, point, point)) }
	return ast.New(ast.OpDiv0, k, ast.New(ast.OpMul, length(X), length(Y)))
}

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

// Operand returns what must be defined for n to be, though its closed form may not
// show it: the operand of a derivative, or the first term of an infinite series. Otherwise it returns nil.
func Operand(n *ast.Node) *ast.Node {
	switch {
	case n.Op() == ast.OpDiff:
		return n.Arg(0)
	case n.Op() == ast.OpSeries && n.Arg(3).Op() == ast.OpInf:
		return SetCounter(n.Arg(0), n.Arg(1), n.Arg(2))
	}
	return nil
}

// Folded returns n as a number if Rational can work it out, and otherwise n.
func Folded(n *ast.Node) *ast.Node {
	if r, ok := Rational(n); ok && n.Op() != ast.OpNumber {
		return ast.NewNumber(r).At(n.Pos())
	}
	return n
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

// SetParams returns n with the bound values of p in place of their parameters.
// Every diff by one of them must have been worked out first.
func SetParams(p *ast.Program, n *ast.Node) *ast.Node {
	return Rewrite(n, func(n *ast.Node) *ast.Node {
		if n.Op() == ast.OpParam {
			if param, _ := p.Param(n.Name()); param.Value != nil {
				return Value(param.Value, param.Vector).At(n.Pos())
			}
		}
		return n
	})
}

// Definition returns a norm, distance or inner product in terms of sum and
// functions by element. For any other node it returns nil.
func Definition(n *ast.Node) *ast.Node {
	build := func(op ast.Op, args ...*ast.Node) *ast.Node { return ast.New(op, args...).At(n.Pos()) }
	switch n.Op() {
	case ast.OpDot:
		return build(ast.OpSum, build(ast.OpMul, n.Args()...))
	case ast.OpSqNorm:
		return build(ast.OpSum, build(ast.OpPow, n.Arg(0), Two))
	case ast.OpNorm:
		return build(ast.OpSqrt, build(ast.OpSqNorm, n.Arg(0)))
	case ast.OpSqDist:
		return build(ast.OpSqNorm, build(ast.OpSub, n.Args()...))
	case ast.OpDist:
		return build(ast.OpNorm, build(ast.OpSub, n.Args()...))
	case ast.OpL1Dist:
		return build(ast.OpSum, build(ast.OpAbs, build(ast.OpSub, n.Args()...)))
	}
	return nil
}

// SpelledOut replaces every normalize, norm, distance and inner product by its definition.
func SpelledOut(n *ast.Node) *ast.Node {
	return Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		if n.Op() == ast.OpNormalize {
			return recur(Normalized(n.Arg(0)))
		}
		if meaning := Definition(n); meaning != nil {
			return recur(meaning)
		}
		return n.Map(recur)
	})
}
