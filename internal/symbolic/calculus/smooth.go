package calculus

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Limits on a part that is examined as a whole, well above those of any named kernel.
const (
	largestPart = 400
	mostPlaces  = 6
)

const shortProduct = 4 // elements

// An opening is a place inside some part, and the first power of the distance from there that is not smooth.
type opening struct {
	place
	rough float64
}

// A smoother rewrites the least parts in which a kink cancels, so that their derivatives hold at the kink too.
type smoother struct {
	*workspace
	variables []*ast.Node
	done      map[ast.Key]smoothedPart
}

type smoothedPart struct {
	node *ast.Node
	open []opening
}

// smoothed prepares n for the derivatives in it, and by the variables around it.
func (w *workspace) smoothed(n *ast.Node, variables []*ast.Node) *ast.Node {
	return (&smoother{w, variables, map[ast.Key]smoothedPart{}}).node(n)
}

func (s *smoother) node(n *ast.Node) *ast.Node { return s.part(n).node }

func (s *smoother) part(n *ast.Node) smoothedPart {
	part, known := s.done[n.Key()]
	if !known {
		part = s.visit(n)
		s.done[n.Key()] = part
	}
	return part
}

func (s *smoother) visit(n *ast.Node) smoothedPart {
	if term.IsDerivative(n) {
		operand := s.smoothed(n.Arg(0), append(slices.Clip(s.variables), n.Arg(1)))
		return smoothedPart{node: ast.New(n.Op(), operand, n.Arg(1)).At(n.Pos())}
	}
	moved := slices.ContainsFunc(s.variables, func(variable *ast.Node) bool { return s.depends(n, variable) })
	if !moved {
		return smoothedPart{node: n.Map(s.node)}
	} else if plain := s.withoutIdleKink(n); plain != nil {
		return s.part(plain)
	}
	part := smoothedPart{node: n.Map(s.node)}
	if n.Op().ByElement() {
		for _, arg := range n.Args() {
			for _, o := range s.part(arg).open {
				part.add(o)
			}
		}
	}
	if at, matters := s.placeFor(n, s.variables); matters || s.dividesByRoot(n) {
		part.add(opening{at, 1})
	}
	if n.Size() > largestPart || len(part.open) > mostPlaces {
		return part
	}
	for i, o := range part.open {
		if s.passesThrough(n, o) {
			continue
		}
		if f := s.profileOf(n, o.place); f != nil && f.bears(s.crossings(f.args[0], s.variables)) && f.rough > 1 {
			return smoothedPart{node: s.remade(f, s.node)}
		} else if joined := s.joined(n, o); joined.node != nil {
			return joined
		} else if f != nil && f.rough > o.rough { // not smooth enough at the place, but accurate near it
			part.node, part.open[i].rough = s.remade(f, s.node), f.rough
		}
	}
	return part
}

func (p *smoothedPart) add(o opening) {
	if i := slices.IndexFunc(p.open, func(other opening) bool { return other.node.Equal(o.node) }); i >= 0 {
		p.open[i].rough = min(p.open[i].rough, o.rough)
	} else {
		p.open = append(p.open, o)
	}
}

// withoutIdleKink returns n without a kink that lies at the end of its range, or nil.
// An L1 distance is written out, to show its kinks, and so is a short product.
func (s *smoother) withoutIdleKink(n *ast.Node) *ast.Node {
	switch op := n.Op(); op {
	case ast.OpL1Dist:
		return term.Definition(n)
	case ast.OpProd:
		if count := s.lengths.Len(n.Arg(0)); 0 < count && count <= shortProduct {
			return term.Join(ast.OpMul, s.lengths.Elements(n.Arg(0)))
		}
	case ast.OpAbs:
		if sign := s.sign(n.Arg(0)); sign.Nonnegative() {
			return n.Arg(0)
		} else if sign.Nonpositive() {
			return term.Neg(n.Arg(0))
		}
	case ast.OpMin, ast.OpMax:
		if sign := s.sign(term.Sub(n.Arg(0), n.Arg(1))); !s.fixed[n.Key()] && (sign.Nonnegative() || sign.Nonpositive()) {
			if sign.Nonnegative() == (op == ast.OpMax) {
				return shaped(n.Arg(0), n)
			}
			return shaped(n.Arg(1), n)
		}
	}
	return nil
}

// dividesByRoot reports whether n is a norm whose derivative is a quotient. A profile
// spares that division, as for Matérn kernels with a length for each column.
func (s *smoother) dividesByRoot(n *ast.Node) bool {
	if n.Op() != ast.OpNorm && n.Op() != ast.OpDist || s.sign(n).Nonzero() {
		return false
	}
	return slices.ContainsFunc(s.variables, func(variable *ast.Node) bool {
		return s.depends(n, variable) && s.by(variable).rate(n) == nil
	})
}

// passesThrough reports whether n only adds to or scales the part that holds o, which makes that no smoother.
func (s *smoother) passesThrough(n *ast.Node, o opening) bool {
	holders := 0
	for _, arg := range n.Args() {
		if len(s.part(arg).open) > 0 {
			holders++
		}
	}
	switch n.Op() {
	case ast.OpAdd, ast.OpSub, ast.OpNeg:
		return holders < 2
	case ast.OpMul:
		return n.Arg(0).Op() == ast.OpNumber
	}
	return n.Equal(o.node) && o.kinked() && holders == 0
}

// A fork is an operation that is one formula where a < b, and another elsewhere.
type fork struct{ node, a, b, below, above *ast.Node }

func forkOf(n *ast.Node) (fork, bool) {
	switch n.Op() {
	case ast.OpAbs:
		gap := n.Arg(0)
		if gap.Op() == ast.OpSub {
			return fork{n, gap.Arg(0), gap.Arg(1), term.Neg(gap), gap}, true
		}
		return fork{n, gap, term.Zero, term.Neg(gap), gap}, true
	case ast.OpMin:
		return fork{n, n.Arg(0), n.Arg(1), n.Arg(0), n.Arg(1)}, true
	case ast.OpMax:
		return fork{n, n.Arg(0), n.Arg(1), n.Arg(1), n.Arg(0)}, true
	case ast.OpIfLess:
		return fork{n, n.Arg(0), n.Arg(1), n.Arg(2), n.Arg(3)}, true
	}
	return fork{}, false
}

// side returns n on one side of f, and of each kink at the same place, as abs(a - b) is with min(a, b).
// It stays out of sums over elements, which may lie on either side.
func (f fork) side(n *ast.Node, below bool) *ast.Node {
	return term.Transform(n, func(part *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		if g, ok := forkOf(part); ok && (part.Op() != ast.OpIfLess || part.Equal(f.node)) {
			if same := g.a.Equal(f.a) && g.b.Equal(f.b); same || g.a.Equal(f.b) && g.b.Equal(f.a) {
				if same == below {
					return shaped(recur(g.below), part)
				}
				return shaped(recur(g.above), part)
			}
		}
		if (f.a.IsVector() || f.b.IsVector()) && !part.Op().ByElement() {
			return part
		}
		return part.Map(recur)
	})
}

// joined returns n as a conditional of two formulas, one for each side of a kink, if they
// meet there with enough derivatives, as in max(0, 1 - r)^4. Otherwise it returns no node.
func (s *smoother) joined(n *ast.Node, at opening) smoothedPart {
	kink := at.node
	f, ok := forkOf(kink)
	if !ok || !n.IsVector() && at.zero.IsVector() {
		return smoothedPart{}
	}
	a, b := f.a, f.b
	below, above := f.side(n, true), f.side(n, false)
	if below.Equal(n) { // the kink is in a part that was written out
		return smoothedPart{}
	}
	mover, base := a, b
	if s.crossings(term.Sub(a, term.One), s.variables) == 0 || a.Op() == ast.OpNumber {
		mover, base = b, a
	}

	// The moving operand is the other plus a step, which is r on one side and -r on the other.
	t := s.newTemplate()
	tie, step := t.abstract(base, func(*ast.Node) *ast.Node { return nil }), ast.NewParam("step", false)
	side := func(n *ast.Node, sign int) *ast.Node {
		if mover == b {
			sign = -sign
		}
		body := t.abstract(n, func(part *ast.Node) *ast.Node {
			if part.Equal(mover) {
				return term.Add(tie, step)
			} else if part.Equal(base) {
				return tie
			}
			return nil
		})
		return term.Replace(body, step, term.Mul(term.Int(sign), radius))
	}
	left, right := side(below, -1), side(above, 1)
	e, order := t.expander(), s.crossings(at.zero, s.variables)
	meet := e.contact(e.of(left), e.of(right), order) > float64(order) && !e.failed

	// A root of max(0, t) is split even so: where t is negative, its infinite slope at 0 must not count.
	clipped := s.numeric && s.squareOf(place{node: n}) != nil && s.isRough(n) && (kink.Op() == ast.OpMin || kink.Op() == ast.OpMax)
	if !meet && !clipped {
		return smoothedPart{}
	}
	joint := smoothedPart{node: ast.New(ast.OpIfLess, a, b, s.node(below), s.node(above))}
	if !meet {
		return joint
	}
	s.joints[joint.node.Key()] = max(s.joints[joint.node.Key()], order)

	// A place in a branch may yet cancel against a factor outside, as r = 0 does
	// in max(0, 1 - r)^4*(1 + 4*r). So the kink stays open, to split the larger part too.
	if inside := slices.Concat(s.part(below).open, s.part(above).open); len(inside) > 0 {
		for _, o := range append(inside, at) {
			joint.add(o)
		}
	}
	return joint
}
