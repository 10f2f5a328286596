package algebra

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// The functions here restate a claim that n is 0, where the normal form cannot see it.

// byBranches takes each case of a comparison of scalars in a scope of its own.
func (s *Scope) byBranches(n *ast.Node, depth int) bool {
	const deepest = 8
	var open *ast.Node
	if shapes := s.shapes(n); shapes != nil && depth < deepest {
		s.in(shapes, 0, []*ast.Node{n}, func(r *ring) bool {
			return r.evaluated([]*ast.Node{n}, func(part *ast.Node) bool {
				if function.IsConditional(part.Op()) && !gap(part).IsVector() && !slices.ContainsFunc(s.given, func(c Condition) bool {
					return c.Value.Equal(gap(part))
				}) {
					open = part
				}
				return open == nil
			})
		})
	}
	if open == nil {
		return s.byArithmetic(n)
	}
	holds := func(sign Sign) bool {
		inner, n := *s, n
		inner.given = append(slices.Clip(s.given), Condition{gap(open), sign})
		if sign == Zero {
			n = equated(n, open.Arg(0), open.Arg(1))
		}
		_, proved := inner.vanishes(n)
		return proved || inner.byBranches(n, depth+1)
	}
	return holds(Zero) && holds(Positive) && holds(Negative)
}

// equated writes one of two equal scalars for the other, if that is a parameter or a coordinate.
func equated(n, a, b *ast.Node) *ast.Node {
	for _, pair := range [][2]*ast.Node{{a, b}, {b, a}} {
		if from, to := pair[0], pair[1]; (from.Op() == ast.OpParam || from.Op() == ast.OpIndex) && !term.Contains(to, from) {
			// The factor keeps the columns that the claim asks for, and where it is defined.
			kept := ast.New(ast.OpMul, term.Zero, ast.New(ast.OpSub, a, b))
			return ast.New(ast.OpAdd, kept, atThesePoints(n, func(n *ast.Node) *ast.Node {
				if n.Equal(from) {
					return to
				}
				return n
			}))
		}
	}
	return n
}

// atThesePoints rewrites n from the leaves up, but for the parts that read other values of the points or parameters.
func atThesePoints(n *ast.Node, f func(*ast.Node) *ast.Node) *ast.Node {
	return term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		if n.Op() == ast.OpNormalize || n.Op() == ast.OpSeries || term.IsDerivative(n) {
			return n
		}
		return f(n.Map(recur))
	})
}

// byArithmetic writes each comparison of vectors as a factor of 0 or 1, whose cases can
// be taken under a sum. That is right only if both branches are defined wherever the claim is.
func (s *Scope) byArithmetic(claim *ast.Node) bool {
	written := atThesePoints(claim, func(n *ast.Node) *ast.Node {
		if !function.IsConditional(n.Op()) || !gap(n).IsVector() || !s.Covers(n.Arg(2), claim) || !s.Covers(n.Arg(3), claim) {
			return n
		}
		first := ast.New(ast.OpDiv0, ast.New(ast.OpMax, gap(n), term.Zero), gap(n))
		if n.Op() == ast.OpIfEqual {
			first = ast.New(ast.OpSub, term.One, ast.New(ast.OpDiv0, gap(n), gap(n)))
		}
		return ast.New(ast.OpAdd, n.Arg(3), ast.New(ast.OpMul, first, ast.New(ast.OpSub, n.Arg(2), n.Arg(3))))
	})
	if written.Equal(claim) {
		return false
	}
	_, proved := s.vanishes(written)
	return proved
}

// reversed returns n for vectors whose elements are in reverse order, if its
// selections all count from the end. Otherwise it returns nil.
func reversed(n *ast.Node) *ast.Node {
	selects, ok := false, true
	result := term.Rewrite(n, func(n *ast.Node) *ast.Node {
		args := n.Args()
		switch op := n.Op(); {
		case op == ast.OpVector || op == ast.OpConcat:
			slices.Reverse(args)
			return ast.New(op, args...)
		case op != ast.OpIndex && op != ast.OpSlice:
			ok = ok && !term.IsDerivative(n)
			return n
		}
		from, whole := term.Whole(args[1])
		if selects = true; n.Op() == ast.OpIndex {
			ok = ok && whole && from < 0
			return ast.New(ast.OpIndex, args[0], term.Int(-1-from))
		}
		to := 0
		if ok = ok && whole && from <= 0; len(args) == 3 {
			to, whole = term.Whole(args[2])
			ok = ok && whole && to < 0
		}
		if from == 0 {
			return ast.New(ast.OpSlice, args[0], term.Int(-to))
		}
		return ast.New(ast.OpSlice, args[0], term.Int(-to), term.Int(-from))
	})
	if !selects || !ok {
		return nil
	}
	return result
}
