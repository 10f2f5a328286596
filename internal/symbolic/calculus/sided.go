package calculus

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// fromBothSides returns the first derivative n from its slopes to the right and to the left,
// which obey the chain rule through any number of kinks. By a parameter it is
// their mean, and by a point they must agree. At the end of a range only one counts.
func (w *workspace) fromBothSides(n *ast.Node) *ast.Node {
	variable := n.Arg(1)
	toward := func(side int) *ast.Node {
		plain := newWorkspace(w.p, true) // without the profiles, which hide the kinks
		plain.lengths, plain.signs = w.lengths, w.signs
		d := plain.by(variable)
		d.side = term.Int(side)
		return shaped(times(d.side, d.of(n.Arg(0))), n.Arg(0))
	}
	right, left := toward(1), toward(-1)
	both := ifSame(right, left, right)
	if leafOf(variable).Op() == ast.OpParam {
		both = term.Div(term.Add(right, left), term.Two)
	}
	if w.mayBeAtEnd(variable) {
		return ifZero(variable, right, both)
	}
	return both
}

// ifSame returns then where a and b differ by no more than float64's rounding, and is undefined elsewhere.
func ifSame(a, b, then *ast.Node) *ast.Node {
	return ifLess(times(term.Decimal(1e-15), abs(a)), abs(term.Sub(a, b)), undefined, then)
}

// oneSided returns how fast n changes toward d.side, given how fast it does away from its place.
func (d *differentiator) oneSided(n, usual *ast.Node) *ast.Node {
	at, rough := d.placeOf(n)
	if !rough || n.Op() == ast.OpDist || d.still(at.zero, d.variable) {
		return usual
	}
	a, there := n.Arg(0), undefined
	switch op := n.Op(); op {
	case ast.OpAbs, ast.OpNorm:
		there = ast.New(op, shaped(d.of(a), a))
	case ast.OpMin, ast.OpMax:
		there = ast.New(op, d.of(a), d.of(n.Arg(1)))
	case ast.OpIfLess, ast.OpIfEqual:
		there = d.atTie(n)
	case ast.OpSqrt:
		there = d.atExtreme(a, a, func(bend *ast.Node) *ast.Node { return sqrt(term.Div(abs(bend), term.Two)) })
	case ast.OpPow:
		half, b := term.Ratio(1, 2), n.Arg(1)
		root := d.atExtreme(a, a, func(bend *ast.Node) *ast.Node {
			return ifLess(half, b, term.Zero, choose(ast.OpIfEqual, b, half, sqrt(term.Div(abs(bend), term.Two)), undefined))
		})
		there = ifLess(term.One, b, term.Zero, choose(ast.OpIfEqual, b, term.One, d.of(a), root))
	case ast.OpAsin, ast.OpAcos:
		there = d.atExtreme(a, at.zero, func(bend *ast.Node) *ast.Node { return term.Mul(a, sqrt(abs(bend))) })
		if function.Of(op).Trend == function.Rising {
			there = term.Neg(there)
		}
	case ast.OpMaternSq: // of the order 1/2 it is exp(-sqrt(s))
		half := term.Ratio(1, 2)
		there = ifLess(term.One, a, usual, d.atExtreme(at.zero, at.zero, func(bend *ast.Node) *ast.Node {
			return ifLess(half, a, term.Zero, choose(ast.OpIfEqual, a, half, term.Neg(sqrt(term.Div(abs(bend), term.Two))), undefined))
		}))
	}
	return ifZero(at.zero, there, usual)
}

// merged returns a sum or product as one conditional, if both its operands branch on the
// same comparison of scalars, and otherwise nil. Their jumps may cancel, as in atan2.
func (d *differentiator) merged(n *ast.Node) *ast.Node {
	if op := n.Op(); op != ast.OpAdd && op != ast.OpSub && op != ast.OpMul || n.Arg(0).Op() != ast.OpIfLess {
		return nil
	}
	a, b := n.Arg(0).Arg(0), n.Arg(0).Arg(1)
	alike := func(part *ast.Node) bool {
		return part.Op() == ast.OpIfLess && part.Arg(0).Equal(a) && part.Arg(1).Equal(b)
	}
	if a.IsVector() || b.IsVector() || !holds(n.Arg(1), alike) {
		return nil
	}
	branch := func(i int) *ast.Node {
		return term.Rewrite(n, func(part *ast.Node) *ast.Node {
			if alike(part) {
				return shaped(part.Arg(i), part)
			}
			return part
		})
	}
	return ifLess(a, b, branch(2), branch(3))
}

// atExtreme returns the slope of a root of margin where that is 0. It is finite only if a is
// level there, as it must be when margin is never negative. Then it follows from how a bends.
func (d *differentiator) atExtreme(a, margin *ast.Node, slope func(bend *ast.Node) *ast.Node) *ast.Node {
	smooth := d.by(d.variable)
	if !smooth.forward() && a.IsVector() {
		return undefined
	}
	level := slope(smooth.of(smooth.of(a)))
	if !d.sign(margin).Nonnegative() || d.mayBeAtEnd(d.variable) {
		level = ifZero(d.of(a), level, undefined)
	}
	if doubt := d.doubts(a, []*ast.Node{d.variable, d.variable}); !term.Is(doubt, 0) {
		return unless(doubt, undefined, level)
	}
	return level
}

// atTie returns the slope of a conditional at a tie: that of the branch that it moves into, if there is no jump.
func (d *differentiator) atTie(n *ast.Node) *ast.Node {
	stay, leave := n.Arg(2), n.Arg(3)
	if n.Op() == ast.OpIfLess {
		stay, leave = leave, stay
	}
	drift := term.Sub(d.of(n.Arg(1)), d.of(n.Arg(0)))
	leaving := ifSame(stay, leave, d.of(leave))
	unsure := ifSame(d.of(stay), d.of(leave), leaving)
	if n.Op() == ast.OpIfLess {
		leaving = ifLess(term.Zero, drift, leaving, d.of(stay))
	}
	return ifZero(drift, unsure, leaving)
}
