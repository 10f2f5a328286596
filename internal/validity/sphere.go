package validity

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// arc returns c if n is c times the angle between two places on a sphere, and otherwise nil.
// That angle is a distance: it is pi/2 - asin(k) for the inner product k of the places.
func (p *prover) arc(n *ast.Node) *ast.Node {
	if op := n.Op(); p.variable != nil || !p.paired(n) || op != ast.OpAsin && op != ast.OpAtan && op != ast.OpAbs {
		return nil
	}
	switch a := n.Arg(0); {
	case n.Op() == ast.OpAbs && a.Op() == ast.OpSub && a.Arg(0).Op() == ast.OpMod:
		// The shorter way round a circle of length 2c, which is a sphere's equator.
		c, turned := a.Arg(1), a.Arg(0)
		if p.constant(c) && p.sign(c).Positive() && p.equal(turned.Arg(1), term.Mul(term.Two, c)) && p.difference(term.Sub(turned.Arg(0), c)) {
			return term.Div(c, term.Pi)
		}
	case n.Op() == ast.OpAsin && p.sign(a).Nonnegative() && p.haversine(square(a)):
		return half
	case n.Op() != ast.OpAtan || a.Op() != ast.OpDiv:
	default:
		// The tangent of half an angle is its sine over one more than its cosine.
		sine, cosine := a.Arg(0), sumOf(append(summands(a.Arg(1)), minusOne))
		if b := a.Arg(1); b.Op() == ast.OpAdd && term.Is(b.Arg(0), 1) {
			cosine = b.Arg(1)
		}
		if p.sign(sine).Nonnegative() && p.sign(cosine).Nonnegative() && p.haversine(square(sine)) && p.equal(term.Add(square(sine), square(cosine)), term.One) {
			return term.Ratio(1, 4)
		}
	}
	return nil
}

// haversine reports whether h is the squared sine of half the angle between two places, whose
// latitude and longitude are any functions of a point. So it is a distance, from 0 to 1.
func (p *prover) haversine(h *ast.Node) bool {
	var halves []*ast.Node // of the differences in latitude and longitude
	for part := range term.All(h) {
		if part.Op() == ast.OpSin && p.paired(part) && !part.IsVector() && p.doubtful(part) == nil && p.difference(part.Arg(0)) {
			halves = append(halves, part.Arg(0))
		}
	}
	if len(halves) != 2 || p.variable != nil {
		return false
	}
	return slices.ContainsFunc([]int{0, 1}, func(i int) bool {
		cosine := ast.New(ast.OpCos, term.Mul(term.Two, term.At(halves[i], term.X, term.Mul(term.Zero, term.X))))
		north, east := square(ast.New(ast.OpSin, halves[i])), square(ast.New(ast.OpSin, halves[1-i]))
		return p.equal(h, term.Add(north, term.Mul(term.Mul(cosine, term.Swapped(cosine)), east)))
	})
}

// antipodal returns the value of n at antipodes, if n is a multiple of the angle between two places, and otherwise nil.
func (p *prover) antipodal(n *ast.Node) *ast.Node {
	scale, rest := p.scaled(n)
	if len(rest) != 1 || !term.Is(rest[0].power, 1) {
		return nil
	}
	if c := p.arc(rest[0].base); c != nil {
		return term.Mul(term.Mul(scale, c), term.Pi)
	}
	return nil
}

// shortArc reports whether r is the angle between two places, over a reach of at most pi.
func (p *prover) shortArc(r *ast.Node) bool {
	farthest := p.antipodal(r)
	return farthest != nil && p.atMost(term.One, farthest)
}

// fallingArc shows a constant minus a multiple of the angle, if that is not negative at a right angle.
func (p *prover) fallingArc(n *ast.Node) *Step {
	constants, rest := split(summands(n), p.constant)
	if constants == nil || len(rest) != 1 {
		return nil
	}
	if drop := p.antipodal(negated(rest[0])); drop == nil || !p.sign(drop).Nonnegative() || !p.atMost(term.Mul(half, drop), sumOf(constants)) {
		return nil
	}
	return by("a constant, and pi/2 less the angle between two places, which is the asin of their inner product")
}

// onSphere shows the angle between two places, and their chord.
func (p *prover) onSphere(n *ast.Node) *Step {
	switch {
	case p.arc(n) != nil:
		return by("a multiple of the angle between two places on a sphere or a circle")
	case p.paired(n) && p.halfChord(n):
		return by("half the chord between two places on a sphere")
	}
	return nil
}

func (p *prover) chord(n *ast.Node) *Step {
	if n.Op() != ast.OpAdd || !p.haversine(n) {
		return nil
	}
	return by(chordRule)
}

const chordRule = "the square of half the chord between two places on a sphere"

// halfChord reports whether n is the sine of half the angle between two places.
func (p *prover) halfChord(n *ast.Node) bool {
	if n.Op() != ast.OpSin {
		return false
	}
	farthest := p.antipodal(n.Arg(0))
	return farthest != nil && p.equal(farthest, term.Mul(half, term.Pi))
}
