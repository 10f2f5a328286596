package algebra

import (
	"math/big"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

func (r *ring) pi() poly { return r.leaf(term.Pi, Positive).poly() }

func isWave(f power) bool {
	return (f.base.op == ast.OpSin || f.base.op == ast.OpCos) && f.exp.is(1)
}

func (r *ring) cos(p poly) poly { return r.factor(r.wave(p)).poly() }
func (r *ring) sin(p poly) poly { return r.cos(sub(p, halve(r.pi()))) }

// wave returns cos(p) as a sum with at most one sine or cosine in each term.
func (r *ring) wave(p poly) poly {
	pi := r.pi()
	turn, angle := r.reduce(p).split(func(m mono) bool { return compareTerms(m, pi[0]) == 0 })
	phase := new(big.Rat) // in quarter turns
	if len(turn) > 0 {
		phase.Add(turn[0].c, turn[0].c)
	}
	_, angle = angle.split(func(m mono) bool { // whole turns
		return m.exponent(pi[0].lone()).is(1) && isWhole(halve(m.without(pi[0].lone()).poly()))
	})
	if len(angle) > 0 && angle[0].c.Sign() < 0 {
		angle = neg(angle)
		phase.Neg(phase)
	}
	if i := slices.IndexFunc(angle, isArc); i >= 0 {
		return r.peelArc(angle[i], add(angle, halve(pi).scale(phase)))
	}
	quarters := term.Floor(phase)
	phase.Sub(phase, quarters)
	quarter := new(big.Int).Mod(quarters.Num(), big.NewInt(4)).Int64()
	cos, sin := r.firstQuarter(angle, phase)
	return []func() poly{cos, func() poly { return neg(sin()) }, func() poly { return neg(cos()) }, sin}[quarter]()
}

// firstQuarter returns the cosine and the sine of angle + phase*pi/2, for a phase from 0 up to 1.
func (r *ring) firstQuarter(angle poly, phase *big.Rat) (cos, sin func() poly) {
	of := func(op ast.Op, angle poly) poly { return r.apply(op, angle, AnySign).poly() }
	right := halve(r.pi())
	if steps, ok := whole(6).scale(phase).integer(); ok {
		c, s := one, poly(nil)
		if len(angle) > 0 {
			c, s = of(ast.OpCos, angle), of(ast.OpSin, angle)
		}
		turnCos, turnSin := r.sinOfSteps(6-steps), r.sinOfSteps(steps)
		return func() poly { return sub(r.distribute(c, turnCos), r.distribute(s, turnSin)) },
			func() poly { return add(r.distribute(s, turnCos), r.distribute(c, turnSin)) }
	}
	full := add(angle, right.scale(phase))
	cos = func() poly { return of(ast.OpCos, full) }
	if len(angle) == 0 {
		return cos, func() poly { return of(ast.OpCos, sub(right, full)) }
	}
	return cos, func() poly { return of(ast.OpSin, full) }
}

// sinOfSteps returns the sine of 0 to 6 steps of 15 degrees.
func (r *ring) sinOfSteps(steps int) poly {
	halfRoot := func(n int) poly { return halve(r.pow(whole(n), half)) }
	switch steps {
	case 0:
		return nil
	case 1:
		return halve(sub(halfRoot(6), halfRoot(2)))
	case 5:
		return halve(add(halfRoot(6), halfRoot(2)))
	case 6:
		return one
	}
	return halfRoot(steps - 1)
}

// isArc reports whether m is a small whole multiple of an inverse function.
func isArc(m mono) bool {
	a := m.lone()
	return a != nil && function.Of(a.op) != nil && function.Of(a.op).Arc != 0 && m.c.IsInt() && m.c.Num().BitLen() <= 3
}

// peelArc returns cos(angle) by the law for a sum, with one asin or atan as the first part.
func (r *ring) peelArc(m mono, angle poly) poly {
	arc, direction := m.lone(), big.NewRat(int64(m.c.Sign()), 1)
	square := r.mul(arc.arg, arc.arg)
	var cos, sin poly
	if function.Of(arc.op).Arc == function.Sine {
		cos, sin = r.pow(sub(one, square), half), arc.arg
	} else {
		cos = r.pow(add(one, square), neg(half))
		sin = r.mul(arc.arg, cos)
	}
	rest := sub(angle, arc.poly().scale(direction))
	return r.expand(sub(r.mul(cos, r.cos(rest)), r.mul(sin.scale(direction), r.sin(rest))))
}

// productToSum multiplies two terms that each have a wave.
func (r *ring) productToSum(m, n mono) poly {
	angle := func(m mono) (poly, mono) {
		a := m.powers[slices.IndexFunc(m.powers, isWave)].base
		if a.op == ast.OpSin {
			return sub(a.arg, halve(r.pi())), m.without(a)
		}
		return a.arg, m.without(a)
	}
	alpha, m := angle(m)
	beta, n := angle(n)
	r.spend(10)
	return r.distribute(r.times(m, n).poly(), halve(add(r.wave(add(alpha, beta)), r.wave(sub(alpha, beta)))))
}

// arc returns an inverse circular function of p, in terms of asin and atan.
func (r *ring) arc(op ast.Op, p poly) poly {
	ratio := function.Of(op).Arc
	if ratio == function.Cosine {
		return sub(halve(r.pi()), r.arc(ast.OpAsin, p))
	}
	p = r.reduce(p)
	for steps := 1; steps <= 6 && !p.has(moves); steps++ {
		sin, side := r.sinOfSteps(steps), p
		if ratio == function.Tangent {
			side = r.distribute(p, r.sinOfSteps(6-steps))
		}
		for _, direction := range []poly{one, negated} {
			if len(r.together(sub(side, r.mul(direction, sin)))) == 0 {
				return r.mul(direction, r.pi()).scale(big.NewRat(int64(steps), 12))
			}
		}
	}
	if m := r.factor(p); ratio == function.Tangent && len(p) > 0 && compareTerms(m, one[0]) < 0 && m.signs().strict() {
		right := halve(r.pi())
		if m.signs().Negative() {
			right = neg(right)
		}
		return sub(right, r.tabled(op, r.pow(p, negated)))
	}
	return r.tabled(op, p)
}

func isHyperbolic(op ast.Op) bool { return op == ast.OpSinh || op == ast.OpCosh || op == ast.OpTanh }

// byExponentials writes out a hyperbolic function of p.
func (r *ring) byExponentials(op ast.Op, p poly) poly {
	switch op {
	case ast.OpCosh:
		p = r.reduce(p)
		return halve(add(r.exp(p), r.exp(neg(p))))
	case ast.OpTanh:
		return r.div(r.byExponentials(ast.OpSinh, p), r.byExponentials(ast.OpCosh, p))
	}
	sinh := r.factor(halve(sub(r.exp(p), r.exp(neg(p)))))
	r.mark(sinh, p.signs())
	return sinh.poly()
}
