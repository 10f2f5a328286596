package algebra

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
)

// A Condition says that the sign of each element of Value is within Sign.
type Condition struct {
	Value *ast.Node
	Sign  Sign
}

// needs returns what must hold for n to be defined, given that its arguments are.
// Where no sign says it all, exact is false, and the needs are only necessary.
func (r *ring) needs(n *ast.Node) (needs []Condition, exact bool) {
	switch n.Op() {
	case ast.OpDiv:
		return []Condition{{n.Arg(1), Nonzero}}, true
	case ast.OpFactorial:
		return []Condition{{n.Arg(0), Nonnegative}}, isWhole(r.expand(r.poly(n.Arg(0))))
	case ast.OpPow:
		return r.needsOfPower(n.Arg(0), n.Arg(1))
	}
	return Needs(n), true
}

// Needs returns what the call of a function asks of its arguments.
func Needs(n *ast.Node) (needs []Condition) {
	signs := [...]Sign{function.AboveZero: Positive, function.FromZero: Nonnegative, function.NotZero: Nonzero}
	for _, need := range function.Needs(n) {
		needs = append(needs, Condition{need.Of, signs[need.In]})
	}
	return needs
}

func (r *ring) needsOfPower(base, exponent *ast.Node) ([]Condition, bool) {
	allowed, s, exp := AnySign, r.signOfAll(exponent), r.poly0(exponent)
	if s.Negative() {
		allowed &^= Zero
	}
	fractional := exp.constant() != nil && !exp.constant().IsInt()
	if fractional {
		allowed &^= Negative
	}
	known := r.signOfAll(base)
	atZero := s.Negative() || s.Nonnegative() || known.Nonzero()
	belowZero := fractional || known.Nonnegative() || !exponent.IsVector() && isWhole(r.expand(exp))
	return []Condition{{base, allowed}}, atZero && belowZero
}

// isWhole reports whether p is plainly a whole number.
func isWhole(p poly) bool {
	for _, m := range p {
		if !m.c.IsInt() || m.has(func(f power) bool {
			k, _ := f.exp.integer()
			return k <= 0 || f.base.op != ast.OpFactorial && (f.base.op != opLeaf || f.base.node.Op() != ast.OpDim && f.base.node.Op() != ast.OpFloor)
		}) {
			return false
		}
	}
	return true
}

func (r *ring) signOfAll(n *ast.Node) Sign {
	var s Sign
	for _, part := range r.read(n).runs {
		s |= r.signOf(part.element)
	}
	return s
}

// evaluated visits the parts of the nodes that are defined whenever the nodes are,
// innermost first, until visit returns false. What is opaque is visited whole.
func (r *ring) evaluated(nodes []*ast.Node, visit func(n *ast.Node) bool) bool {
	seen := map[ast.Key]bool{}
	var walk func(nodes ...*ast.Node) bool
	walk = func(nodes ...*ast.Node) bool {
		for _, n := range nodes {
			if seen[n.Key()] {
				continue
			}
			seen[n.Key()] = true
			r.spend(1)
			meaning := r.meaning(n)
			if function.IsConditional(n.Op()) {
				if !walk(n.Arg(0), n.Arg(1)) {
					return false
				}
				meaning = r.taken(n)
			}
			if meaning != nil {
				if !walk(meaning) {
					return false
				}
			} else if !opaque(n) && !walk(n.Args()...) || !visit(n) {
				return false
			}
		}
		return true
	}
	return walk(nodes...)
}

// opaque reports whether n may be defined where its arguments are not, or at other points.
func opaque(n *ast.Node) bool {
	switch n.Op() {
	case ast.OpDim, ast.OpIndex, ast.OpSlice, ast.OpSeries, ast.OpDiff, ast.OpGrad, ast.OpDivergence, ast.OpNormalize, ast.OpIfLess, ast.OpIfEqual:
		return true
	}
	return false
}

// enter assumes that the nodes are defined. It reads them twice, since what it
// learns last may simplify what it read first.
func (r *ring) enter(nodes []*ast.Node, given []Condition) {
	for range 2 {
		r.forget()
		r.given = nil // a branch within the conditions must not be asked to read them again
		r.grant(given...)
		r.given = given
		r.evaluated(nodes, func(n *ast.Node) bool {
			r.read(n)
			needs, _ := r.needs(n)
			r.grant(needs...)
			return true
		})
	}
	if len(r.facts) > 0 {
		r.forget()
	}
}

// defined proves each need of n before it reads anything that rests on it.
func (r *ring) defined(n *ast.Node) bool {
	return r.evaluated([]*ast.Node{n}, func(n *ast.Node) bool {
		if function.IsConditional(n.Op()) {
			return r.branchesDefined(n)
		}
		if opaque(n) && n.Op() != ast.OpDim {
			return (n.Op() == ast.OpIndex || n.Op() == ast.OpSlice) && r.defined(n.Arg(0))
		}
		needs, exact := r.needs(n)
		for _, need := range needs {
			exact = exact && r.signOfAll(need.Value).within(need.Sign)
		}
		return exact && !r.absurd
	})
}

// Conditions returns what the nodes need to be defined, as far as signs can say it
// and it is not proved already.
func (s *Scope) Conditions(nodes ...*ast.Node) []Condition {
	var open []Condition
	if shapes := s.shapes(nodes...); shapes != nil {
		s.in(shapes, 0, nil, func(r *ring) bool {
			return r.evaluated(nodes, func(n *ast.Node) bool {
				needs, _ := r.needs(n)
				for _, need := range needs {
					if !r.signOfAll(need.Value).within(need.Sign) {
						open = append(open, need)
						r.grant(need)
					}
				}
				return true
			})
		})
	}
	return open
}

func (r *ring) grant(conditions ...Condition) {
	for _, c := range conditions {
		for _, part := range r.read(c.Value).runs {
			r.assume(part.element, c.Sign)
		}
	}
}
