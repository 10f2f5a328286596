package algebra

import (
	"math/big"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
)

// signOf works to find the sign of p.
func (r *ring) signOf(p poly) Sign {
	if s := p.signs(); s.strict() || s == Zero {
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
		return AnySign
	}
	ball, err := reference.Eval(newWriter(r).plainAtom(a), reference.Values{})
	if err != nil || !ball.Defined() {
		return AnySign
	}
	return signsIn(ball.Interval())
}

func (r *ring) signByTerms(a *atom) Sign {
	if a.op != opGroup {
		return AnySign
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
	return AnySign
}

func (r *ring) signBySquares(a *atom) Sign {
	if a.op != opGroup || a.sign.oneSided() || r.local {
		return AnySign
	}
	return r.regroup(a.arg).signs() & r.completedSquare(a.arg).signs()
}

func (r *ring) signByFacts(a *atom) Sign { return r.linearSign(a.poly(), a.sign) }

// proxy returns something simpler that has the sign of a, by a function that only rises.
func (r *ring) proxy(a *atom) (poly, bool) {
	if a.op != opGroup {
		return signedLike(a.op, a.arg)
	}
	r.spend(len(a.arg))
	for _, way := range []func(poly) (poly, bool){r.byLogs, r.byExps, r.bySquaring, r.byArguments} {
		if proxy, ok := way(a.arg); ok {
			return proxy, true
		}
	}
	return nil, false
}

// signedLike returns what has the sign of op(p), if op rises through a known root.
func signedLike(op ast.Op, p poly) (poly, bool) {
	if !rises(op) {
		return nil, false
	}
	root, ok := function.Of(op).Root()
	return sub(p, float(root)), ok
}

func rises(op ast.Op) bool { return function.Of(op) != nil && function.Of(op).Trend == function.Rising }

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
		return sub(a.arg, b.arg), rises(a.op)
	case isArc(up.unit()) && isArc(down.unit()):
		return sub(r.sin(a.poly()), r.sin(b.poly())), true
	}
	return nil, false
}
