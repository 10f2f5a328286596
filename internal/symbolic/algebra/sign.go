package algebra

import (
	"math/big"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/interval"
)

// A Sign is the set of signs that a value may have.
type Sign uint8

// The signs, and their unions.
const (
	Negative Sign = 1 << iota
	Zero
	Positive

	Nonnegative = Zero | Positive
	Nonpositive = Negative | Zero
	Nonzero     = Negative | Positive
	AnySign     = Negative | Zero | Positive
)

// Positive reports whether the value is always above 0.
func (s Sign) Positive() bool { return s.within(Positive) }

// Negative reports whether the value is always below 0.
func (s Sign) Negative() bool { return s.within(Negative) }

// Nonnegative reports whether the value is never below 0.
func (s Sign) Nonnegative() bool { return s.within(Nonnegative) }

// Nonpositive reports whether the value is never above 0.
func (s Sign) Nonpositive() bool { return s.within(Nonpositive) }

// Nonzero reports whether the value is never 0.
func (s Sign) Nonzero() bool { return s.within(Nonzero) }

// Zero reports whether the value is always 0.
func (s Sign) Zero() bool { return s.within(Zero) }

func (s Sign) within(t Sign) bool { return s&^t == 0 }
func (s Sign) oneSided() bool     { return s.Nonnegative() || s.Nonpositive() }
func (s Sign) strict() bool       { return s == Positive || s == Negative }
func (s Sign) flipped() Sign      { return s&Zero | s&Negative<<2 | s&Positive>>2 }
func (s Sign) absolute() Sign     { return (s | s.flipped()) & Nonnegative }

// SignOfRat returns the sign of c.
func SignOfRat(c *big.Rat) Sign { return Negative << (c.Sign() + 1) }

// Times returns the signs that a product may have.
func (s Sign) Times(t Sign) Sign {
	product := (s | t) & Zero
	if s&Positive != 0 {
		product |= t
	}
	if s&Negative != 0 {
		product |= t.flipped()
	}
	return product
}

func (s Sign) plus(t Sign) Sign {
	if (s|t)&Nonzero == Nonzero {
		return AnySign
	}
	return (s|t)&Nonzero | s&t&Zero
}

func signsIn(a interval.Interval) Sign {
	var s Sign
	if a.Lo < 0 {
		s |= Negative
	}
	if a.Has(0) {
		s |= Zero
	}
	if a.Hi > 0 {
		s |= Positive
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
		return s | Nonzero
	case exp == nil && f.exp.signs().Positive():
		return s
	case exp == nil:
		return s | Positive
	case !exp.IsInt() || exp.Num().Bit(0) == 0:
		s = s.absolute()
	}
	if exp.Sign() < 0 && s != Zero {
		s &^= Zero
	}
	return s
}

func (m mono) signs() Sign {
	s := SignOfRat(m.c)
	for _, f := range m.powers {
		s = s.Times(f.signs())
	}
	return s
}

func (p poly) signs() Sign {
	s := Zero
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
	if s == AnySign {
		return
	}
	if m.signs()&s == 0 {
		r.absurd = true
		return
	}
	for _, f := range m.powers {
		if s.Nonzero() && f.exp.signs().Nonzero() {
			r.narrow(f.base, Nonzero)
		}
	}
	open, known := m.split(func(f power) bool { return !f.signs().strict() })
	if len(open.powers) != 1 {
		return
	}
	f := open.powers[0]
	exp := f.exp.constant()
	switch s = s.Times(known.signs()); {
	case s&f.signs() == Zero:
		r.narrow(f.base, Zero)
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
		r.narrow(a.inner(), Nonzero)
	case s == Zero && (a.op == opGroup || a.op == ast.OpSum && !r.local) && r.markEachTermZero(a):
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
		r.mark(m, Zero)
	}
	return true
}
