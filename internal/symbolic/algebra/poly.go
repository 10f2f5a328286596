package algebra

import (
	"math/big"
	"slices"
	"strconv"

	"github.com/kexpr/kexpr/ast"
)

// A poly is a sum of terms in descending order, no two alike. The empty poly is 0.
//
// Every poly that a ring holds is defined wherever the ring's expressions are,
// and so is each power in it by itself.
type poly []mono

// A mono is a coefficient times powers of distinct atoms, oldest atom first.
type mono struct {
	c      *big.Rat
	powers []power
}

type power struct {
	base *atom
	exp  poly
}

// An atom is what the normal form does not take apart. Its op says which kind:
// one of those below, or a function of arg.
type atom struct {
	id     int
	op     ast.Op
	node   *ast.Node // of a leaf or prime
	arg    poly
	length poly // of the vector that a sum or product runs over
	varies bool // it stands for each element of a vector in turn
	fixed  bool // it is a constant

	sign    Sign
	settled bool      // sign has been looked into
	typed   *typedSum // how a group first came, to write it that way again
}

const (
	opLeaf    = ast.OpParam  // a parameter, a coordinate or anything else opaque
	opE       = ast.OpExp    // the base of every exponential
	opPrime   = ast.OpNumber // the base of a surd
	opGroup   = ast.OpAdd    // arg in brackets
	opInverse = ast.OpDiv0   // div0(1, arg)
)

// inner returns the argument of an abs, an inverse or a product, which is one atom.
func (a *atom) inner() *atom { return a.arg[0].powers[0].base }

func (a *atom) reduces() bool { return a.op == ast.OpSum || a.op == ast.OpProd }

var (
	ratOne  = big.NewRat(1, 1)
	one     = whole(1)
	half    = fraction(1, 2)
	negated = whole(-1)
)

func whole(i int) poly              { return fraction(i, 1) }
func fraction(top, bottom int) poly { return number(big.NewRat(int64(top), int64(bottom))) }

func number(c *big.Rat) poly {
	if c.Sign() == 0 {
		return nil
	}
	return poly{{c: c}}
}

func (a *atom) poly() poly       { return a.to(one) }
func (a *atom) to(exp poly) poly { return poly{{ratOne, []power{{a, exp}}}} }

// constant returns the value of p, or nil unless it is rational.
func (p poly) constant() *big.Rat {
	switch {
	case len(p) == 0:
		return new(big.Rat)
	case len(p) == 1 && len(p[0].powers) == 0:
		return p[0].c
	}
	return nil
}

// integer returns the value of p, if it is whole and of modest size.
func (p poly) integer() (int, bool) {
	if c := p.constant(); c != nil && c.IsInt() && c.Num().BitLen() < 31 {
		return int(c.Num().Int64()), true
	}
	return 0, false
}

func (p poly) is(i int) bool {
	value, ok := p.integer()
	return ok && value == i
}

// offset returns the term of p that has no atoms.
func (p poly) offset() *big.Rat {
	for _, m := range p {
		if len(m.powers) == 0 {
			return m.c
		}
	}
	return new(big.Rat)
}

// lone returns the atom that m is a multiple of, or nil.
func (m mono) lone() *atom {
	if len(m.powers) == 1 && m.powers[0].exp.is(1) {
		return m.powers[0].base
	}
	return nil
}

func (m mono) exponent(a *atom) poly {
	for _, f := range m.powers {
		if f.base == a {
			return f.exp
		}
	}
	return nil
}

// split returns the powers that pass the test, and the others with the coefficient.
func (m mono) split(test func(power) bool) (chosen, rest mono) {
	chosen.c, rest.c = ratOne, m.c
	for _, f := range m.powers {
		if test(f) {
			chosen.powers = append(chosen.powers, f)
		} else {
			rest.powers = append(rest.powers, f)
		}
	}
	return chosen, rest
}

func (m mono) without(a *atom) mono {
	_, rest := m.split(func(f power) bool { return f.base == a })
	return rest
}

func (m mono) unit() mono { return mono{ratOne, m.powers} }

func (p poly) split(test func(mono) bool) (chosen, rest poly) {
	for _, m := range p {
		if test(m) {
			chosen = append(chosen, m)
		} else {
			rest = append(rest, m)
		}
	}
	return chosen, rest
}

func (m mono) has(test func(power) bool) bool { return slices.ContainsFunc(m.powers, test) }

func (p poly) has(test func(power) bool) bool {
	return slices.ContainsFunc(p, func(m mono) bool { return m.has(test) })
}

func varies(f power) bool { return f.base.varies || f.exp.has(varies) }
func moves(f power) bool  { return !f.base.fixed || f.exp.has(moves) }

func isOp(ops ...ast.Op) func(power) bool {
	return func(f power) bool { return slices.Contains(ops, f.base.op) }
}

// atoms returns the bases in p, oldest first.
func (p poly) atoms() []*atom {
	var all []*atom
	for _, m := range p {
		for _, f := range m.powers {
			all = append(all, f.base)
		}
	}
	slices.SortFunc(all, func(a, b *atom) int { return a.id - b.id })
	return slices.Compact(all)
}

// compareTerms orders terms by their exponents, so multiplying keeps the order.
func compareTerms(m, n mono) int {
	a, b := m.powers, n.powers
	for ; len(a) > 0 || len(b) > 0; a, b = a[1:], b[1:] {
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].base.id < b[0].base.id:
			return a[0].exp[0].c.Sign()
		case len(a) == 0 || b[0].base.id < a[0].base.id:
			return -b[0].exp[0].c.Sign()
		}
		if order := compare(a[0].exp, b[0].exp); order != 0 {
			return order
		}
	}
	return 0
}

// compare returns the sign of the first coefficient of p - q.
func compare(p, q poly) int {
	for ; len(p) > 0 && len(q) > 0; p, q = p[1:], q[1:] {
		switch order := compareTerms(p[0], q[0]); {
		case order > 0:
			return p[0].c.Sign()
		case order < 0:
			return -q[0].c.Sign()
		}
		if order := compareRats(p[0].c, q[0].c); order != 0 {
			return order
		}
	}
	switch {
	case len(p) > 0:
		return p[0].c.Sign()
	case len(q) > 0:
		return -q[0].c.Sign()
	}
	return 0
}

// The helpers below spare whole numbers the allocations of big.Rat's general case.

func compareRats(a, b *big.Rat) int {
	if a.IsInt() && b.IsInt() {
		return a.Num().Cmp(b.Num())
	}
	return a.Cmp(b)
}

func addRats(a, b *big.Rat) *big.Rat {
	sum := new(big.Rat)
	if a.IsInt() && b.IsInt() {
		sum.SetInt64(0).Num().Add(a.Num(), b.Num())
		return sum
	}
	return sum.Add(a, b)
}

func mulRats(a, b *big.Rat) *big.Rat {
	switch {
	case a == ratOne:
		return b
	case b == ratOne:
		return a
	}
	return new(big.Rat).Mul(a, b)
}

// collect sorts terms and adds those that are alike. It reuses the slice.
func collect(terms []mono) poly {
	slices.SortFunc(terms, func(m, n mono) int { return compareTerms(n, m) })
	sum := terms[:0]
	for _, m := range terms {
		if last := len(sum) - 1; last >= 0 && compareTerms(sum[last], m) == 0 {
			sum[last].c = addRats(sum[last].c, m.c)
		} else {
			sum = append(sum, m)
		}
	}
	return slices.DeleteFunc(sum, func(m mono) bool { return m.c.Sign() == 0 })
}

func add(p, q poly) poly {
	sum := make(poly, 0, len(p)+len(q))
	for len(p) > 0 && len(q) > 0 {
		switch order := compareTerms(p[0], q[0]); {
		case order > 0:
			sum, p = append(sum, p[0]), p[1:]
		case order < 0:
			sum, q = append(sum, q[0]), q[1:]
		default:
			if c := addRats(p[0].c, q[0].c); c.Sign() != 0 {
				sum = append(sum, mono{c, p[0].powers})
			}
			p, q = p[1:], q[1:]
		}
	}
	return append(append(sum, p...), q...)
}

func sub(p, q poly) poly { return add(p, neg(q)) }
func neg(p poly) poly    { return p.scale(negated[0].c) }
func halve(p poly) poly  { return p.scale(half[0].c) }

func (p poly) scale(c *big.Rat) poly {
	if c.Sign() == 0 {
		return nil
	}
	scaled := make(poly, len(p))
	for i, m := range p {
		scaled[i] = mono{mulRats(m.c, c), m.powers}
	}
	return scaled
}

// key is the same for two polys of one ring when they are.
func (p poly) key() string { return string(p.appendKey(nil)) }

func (p poly) appendKey(key []byte) []byte {
	for _, m := range p {
		key = appendInt(append(key, '+'), m.c.Num())
		if !m.c.IsInt() {
			key = appendInt(append(key, '/'), m.c.Denom())
		}
		for _, f := range m.powers {
			key = strconv.AppendInt(append(key, '*'), int64(f.base.id), 10)
			key = append(f.exp.appendKey(append(key, '(')), ')')
		}
	}
	return key
}

func appendInt(key []byte, i *big.Int) []byte {
	if i.IsInt64() {
		return strconv.AppendInt(key, i.Int64(), 16)
	}
	return i.Append(key, 16)
}
