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
