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

// SetParams returns n with the bound values of p in place of their parameters.
// Every diff by one of them must have been worked out first.
func SetParams(p *ast.Program, n *ast.Node) *ast.Node {
	return SetSomeParams(p, n, func(string) bool { return true })
}

// SetSomeParams is SetParams for the parameters that are chosen by name.
func SetSomeParams(p *ast.Program, n *ast.Node, chosen func(string) bool) *ast.Node {
	return Substitute(n, func(n *ast.Node) *ast.Node {
		leaf, i, rows := n.AsRow()
		if leaf == nil {
			leaf, rows = n, 1
		}
		if leaf.Op() != ast.OpParam || !chosen(leaf.Name()) {
			return nil
		}
		param, _ := p.Param(leaf.Name())
		if param.Value == nil {
			return nil
		}
		columns := len(param.Value) / rows
		return Value(param.Value[i*columns:][:columns], param.Vector).At(n.Pos())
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
