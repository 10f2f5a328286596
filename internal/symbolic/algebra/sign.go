package algebra

import (
	"math/big"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/interval"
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

func signsIn(a interval.Interval) Sign {
	var s Sign
	if a.Lo < 0 {
		s |= negative
	}
	if a.Has(0) {
		s |= zero
	}
	if a.Hi > 0 {
		s |= positive
	}
	return s
}

// trim returns the part of a that may have these signs.
func (s Sign) trim(a interval.Interval) interval.Interval {
	if s.Nonnegative() {
		a.Lo = max(a.Lo, 0)
	}
	if s.Nonpositive() {
		a.Hi = min(a.Hi, 0)
	}
	return a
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
	case s == zero && (a.op == opGroup || a.op == ast.OpSum && !r.local) && r.markEachTermZero(a):
	case a.op == opGroup && len(a.arg) == 1:
		r.mark(a.arg[0], s)
	case s.oneSided():
		if proxy, ok := r.proxy(a); ok {
			r.assume(proxy, s)
		}
	}
}

// markEachTermZero is for a sum that is 0. If its terms cannot cancel, each of them is 0.
func (r *ring) markEachTermZero(a *atom) bool {
	terms := a.arg
	if !terms.signs().oneSided() && a.op == opGroup && !r.local {
		terms = r.regroup(terms)
	}
	if !terms.signs().oneSided() {
		return false
	}
	for _, m := range terms {
		r.mark(m, zero)
	}
	return true
}
