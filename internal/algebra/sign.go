package algebra

import (
	"math/big"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/reference"
)

// A Sign is the set of signs that a value may have.
type Sign uint8

const (
	negative Sign = 1 << iota
	zero
	positive

	nonnegative = zero | positive
	nonpositive = negative | zero
	nonzero     = negative | positive
	anySign     = negative | zero | positive
)

// Positive reports whether the value is always above 0.
func (s Sign) Positive() bool { return s.within(positive) }

// Negative reports whether the value is always below 0.
func (s Sign) Negative() bool { return s.within(negative) }

// Nonnegative reports whether the value is never below 0.
func (s Sign) Nonnegative() bool { return s.within(nonnegative) }

// Nonpositive reports whether the value is never above 0.
func (s Sign) Nonpositive() bool { return s.within(nonpositive) }

// Nonzero reports whether the value is never 0.
func (s Sign) Nonzero() bool { return s.within(nonzero) }

// Zero reports whether the value is always 0.
func (s Sign) Zero() bool { return s.within(zero) }

func (s Sign) within(t Sign) bool { return s&^t == 0 }
func (s Sign) oneSided() bool     { return s.Nonnegative() || s.Nonpositive() }
func (s Sign) strict() bool       { return s == positive || s == negative }
func (s Sign) flipped() Sign      { return s&zero | s&negative<<2 | s&positive>>2 }
func (s Sign) absolute() Sign     { return (s | s.flipped()) & nonnegative }

func signOfRat(c *big.Rat) Sign { return negative << (c.Sign() + 1) }

func (s Sign) times(t Sign) Sign {
	product := (s | t) & zero
	if s&positive != 0 {
		product |= t
	}
	if s&negative != 0 {
		product |= t.flipped()
	}
	return product
}

func (s Sign) plus(t Sign) Sign {
	if (s|t)&nonzero == nonzero {
		return anySign
	}
	return (s|t)&nonzero | s&t&zero
}

// The signs methods read off what is known already.

func (a *atom) signs() Sign {
	switch a.op {
	case ast.OpAbs:
		return a.inner().signs().absolute()
	case opInverse:
		return a.inner().signs()
	}
	return a.sign
}

func (f power) signs() Sign {
	s, exp := f.base.signs(), f.exp.constant()
	switch {
	case exp == nil && !s.Nonnegative():
		return s | nonzero
	case exp == nil && f.exp.signs().Positive():
		return s
	case exp == nil:
		return s | positive
	case !exp.IsInt() || exp.Num().Bit(0) == 0:
		s = s.absolute()
	}
	if exp.Sign() < 0 && s != zero {
		s &^= zero
	}
	return s
}

func (m mono) signs() Sign {
	s := signOfRat(m.c)
	for _, f := range m.powers {
		s = s.times(f.signs())
	}
	return s
}

func (p poly) signs() Sign {
	s := zero
	for _, m := range p {
		s = s.plus(m.signs())
	}
	return s
}

// signOf works to find the sign of p.
func (r *ring) signOf(p poly) Sign {
	if s := p.signs(); s.strict() || s == zero {
		return s
	}
	m := r.factor(p)
	for _, f := range m.powers {
		r.settle(f.base)
	}
	s := p.signs() & m.signs()
	if len(m.powers) > 1 {
		s = r.linearSign(m.poly(), s)
	}
	return s
}

// settle looks into the sign of a, once, and returns it.
func (r *ring) settle(a *atom) Sign {
	if a.op == ast.OpAbs || a.op == opInverse {
		r.settle(a.inner())
		return a.signs()
	}
	if a.settled || a.sign.strict() {
		return a.sign
	}
	a.settled = true
	for _, way := range []func(*atom) Sign{r.signByValue, r.signByTerms, r.signByProxy, r.signBySquares, r.signByFacts} {
		if a.sign &= way(a); a.sign.strict() {
			break
		}
	}
	r.absurd = r.absurd || a.sign == 0
	return a.sign
}

func (r *ring) signByValue(a *atom) Sign {
	if !a.fixed {
		return anySign
	}
	ball, err := reference.Eval(newWriter(r).plainAtom(a), reference.Values{})
	if err != nil || !ball.Defined() {
		return anySign
	}
	return around(ball).signs()
}

func (r *ring) signByTerms(a *atom) Sign {
	if a.op != opGroup {
		return anySign
	}
	for _, inner := range a.arg.atoms() {
		r.settle(inner)
	}
	return a.arg.signs()
}

func (r *ring) signByProxy(a *atom) Sign {
	if proxy, ok := r.proxy(a); ok {
		return r.signOf(proxy)
	}
	return anySign
}

func (r *ring) signBySquares(a *atom) Sign {
	if a.op != opGroup || a.sign.oneSided() || r.local {
		return anySign
	}
	return r.regroup(a.arg).signs() & r.completedSquare(a.arg).signs()
}

func (r *ring) signByFacts(a *atom) Sign { return r.linearSign(a.poly(), a.sign) }

// proxy returns something simpler that has the sign of a, by a function that only rises.
func (r *ring) proxy(a *atom) (poly, bool) {
	switch a.op {
	case ast.OpLog:
		return sub(a.arg, one), true
	case ast.OpSinh, ast.OpTanh, ast.OpAsin, ast.OpAtan:
		return a.arg, true
	case opGroup:
		r.spend(len(a.arg))
		for _, way := range []func(poly) (poly, bool){r.byLogs, r.byExps, r.bySquaring, r.byArguments} {
			if proxy, ok := way(a.arg); ok {
				return proxy, true
			}
		}
	}
	return nil, false
}

// opposed returns p as up - down, if it has two terms and they have opposite coefficients.
func opposed(p poly) (up, down mono, ok bool) {
	if len(p) != 2 || p[0].c.Sign() < 0 || p[1].c.Sign() > 0 {
		return up, down, false
	}
	return p[0], neg(p)[1], true
}

func (r *ring) byLogs(p poly) (poly, bool) {
	up, down, ok := opposed(p)
	if !ok || !up.signs().Positive() || !down.signs().Positive() || !p.has(func(f power) bool { return f.exp.constant() == nil }) {
		return nil, false
	}
	return sub(r.log(up.poly()), r.log(down.poly())), true
}

func (r *ring) byExps(p poly) (poly, bool) {
	if slices.ContainsFunc(p, func(m mono) bool { return m.lone() == nil || m.lone().op != ast.OpLog || m.c.Num().BitLen() > 4 }) {
		return nil, false
	}
	return sub(r.exp(p), one), true
}

// bySquaring rids p of its newest square root, if that part and the rest have opposite signs.
func (r *ring) bySquaring(p poly) (poly, bool) {
	for _, a := range slices.Backward(p.atoms()) {
		up, down := p.split(func(m mono) bool {
			exp := m.exponent(a).constant()
			return exp != nil && !exp.IsInt() && exp.Denom().Cmp(big.NewInt(2)) == 0
		})
		if len(up) == 0 || a.op == opPrime && p.has(moves) {
			continue
		}
		if r.signOf(up).Nonpositive() {
			up, down = down, up
		}
		if !r.signOf(up).Nonnegative() || !r.signOf(down).Nonpositive() {
			break
		}
		return sub(r.mul(up, up), r.mul(down, down)), true
	}
	return nil, false
}

// byArguments handles f(a) - f(b).
func (r *ring) byArguments(p poly) (poly, bool) {
	up, down, ok := opposed(p)
	if !ok || up.c.Cmp(down.c) != 0 || up.lone() == nil || down.lone() == nil {
		return nil, false
	}
	switch a, b := up.lone(), down.lone(); {
	case a.op == b.op:
		return sub(a.arg, b.arg), slices.Contains([]ast.Op{ast.OpSinh, ast.OpTanh, ast.OpAsin, ast.OpAtan}, a.op)
	case isArc(up.unit()) && isArc(down.unit()):
		return sub(r.sin(a.poly()), r.sin(b.poly())), true
	}
	return nil, false
}

// assume notes that the sign of p is within s.
func (r *ring) assume(p poly, s Sign) {
	if p.signs().within(s) {
		return
	}
	r.note(r.inequalities(p, s))
	r.mark(r.factor(p), s)
}

// mark draws what follows for the atoms of m, whose sign is within s.
func (r *ring) mark(m mono, s Sign) {
	if s == anySign {
		return
	}
	if m.signs()&s == 0 {
		r.absurd = true
		return
	}
	for _, f := range m.powers {
		if s.Nonzero() && f.exp.signs().Nonzero() {
			r.narrow(f.base, nonzero)
		}
	}
	open, known := m.split(func(f power) bool { return !f.signs().strict() })
	if len(open.powers) != 1 {
		return
	}
	f := open.powers[0]
	exp := f.exp.constant()
	switch s = s.times(known.signs()); {
	case s&f.signs() == zero:
		r.narrow(f.base, zero)
	case exp != nil && exp.IsInt() && exp.Num().Bit(0) == 1:
		r.narrow(f.base, s)
	}
}

func (r *ring) narrow(a *atom, s Sign) {
	if s &= a.signs(); s == a.signs() {
		return
	}
	a.sign &= s
	r.absurd = r.absurd || s == 0
	switch {
	case a.op == ast.OpAbs:
		r.narrow(a.inner(), s|s.flipped())
	case a.op == opInverse:
		r.narrow(a.inner(), s)
	case a.op == ast.OpProd && s.Nonzero():
		r.narrow(a.inner(), nonzero)
	case s == zero && (a.op == opGroup || a.op == ast.OpSum && !r.local) && a.arg.signs().oneSided():
		for _, m := range a.arg { // nothing can cancel, so each is 0
			r.mark(m, zero)
		}
	case a.op == opGroup && len(a.arg) == 1:
		r.mark(a.arg[0], s)
	case s.oneSided():
		if proxy, ok := r.proxy(a); ok {
			r.assume(proxy, s)
		}
	}
}
