package algebra

import (
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/interval"
)

// A ring reads only what is defined wherever its expressions are, and a branch need
// not be. So unless it is known which one is taken, a conditional is an opaque atom,
// and each branch is looked at in a ring of its own.

// takenWhere gives the signs of b - a for which a conditional takes its first branch.
var takenWhere = map[ast.Op]Sign{ast.OpIfLess: Positive, ast.OpIfEqual: Zero}

func gap(conditional *ast.Node) *ast.Node {
	return ast.New(ast.OpSub, conditional.Arg(1), conditional.Arg(0))
}

// taken returns the branch that gives every element of the conditional n, or nil if that is not known.
func (r *ring) taken(n *ast.Node) *ast.Node {
	switch s := r.signOfAll(gap(n)); {
	case s.within(takenWhere[n.Op()]), n.Arg(2).Equal(n.Arg(3)):
		return n.Arg(2)
	case s&takenWhere[n.Op()] == 0:
		return n.Arg(3)
	}
	return nil
}

func (r *ring) readConditional(n *ast.Node) value {
	if taken := r.taken(n); taken != nil && taken.IsVector() == n.IsVector() {
		return r.read(taken)
	} else if taken != nil {
		return value{[]run{{r.poly(taken), r.length(n)}}, r.read(taken).bounds}
	}
	v, signs := r.readLeaf(n), Sign(0)
	v.bounds = nothing
	for _, b := range r.branches(n) {
		inside := r.inside(b, b.element)
		s, bounds := inside.signOfAll(b.element), inside.read(b.element).bounds
		if inside.absurd {
			s, bounds = AnySign, interval.All
		}
		signs, v.bounds = signs|s, v.bounds.Hull(bounds)
	}
	for _, part := range v.runs {
		r.assume(part.element, signs)
	}
	return v
}

// branchesDefined proves that each branch of n is defined where it is taken.
func (r *ring) branchesDefined(n *ast.Node) bool {
	return !slices.ContainsFunc(r.branches(n), func(b branch) bool {
		return slices.ContainsFunc(b.vectors, func(v *ast.Node) bool { return !r.defined(v) }) || !r.inside(b).defined(b.element)
	})
}

// A branch is one element of a conditional, at which it goes one way. The other
// elements may go the other way, so fresh scalars stand in for those of vectors.
type branch struct {
	element *ast.Node
	given   []Condition
	vectors []*ast.Node // that were replaced
}

func (r *ring) branches(n *ast.Node) []branch {
	var branches []branch
	for i, s := range []Sign{takenWhere[n.Op()], AnySign &^ takenWhere[n.Op()]} {
		b := branch{given: slices.Clone(r.given)}
		var element func(n *ast.Node) *ast.Node
		element = func(n *ast.Node) *ast.Node {
			if r.spend(1); !n.IsVector() {
				return n
			} else if n.Op().ByElement() {
				return n.Map(element)
			}
			fresh := ast.NewCounter(fmt.Sprint(n.Key(), len(r.given)))
			b.vectors, b.given = append(b.vectors, n), append(b.given, Condition{fresh, r.declaredSign(n)})
			return fresh
		}
		b.element = element(n.Arg(2 + i))
		condition := Condition{element(gap(n)), s}
		b.given = append(b.given, condition)
		branches = append(branches, b)
	}
	return branches
}

// inside returns a ring for where the branch is taken and the nodes are defined.
func (r *ring) inside(b branch, nodes ...*ast.Node) *ring {
	inside := newRing(r.program, r.shapes, r.mode, r.budget)
	inside.enter(nodes, b.given)
	return inside
}
