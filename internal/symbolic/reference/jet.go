package reference

import (
	"cmp"
	"math"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/budget"
)

// A nudge is a step h > 0 of one variable, smaller than every positive number and
// than every power of the nudges around it. Each derivative takes one.
type nudge struct {
	depth int     // how many lie around it
	order float64 // powers from this one on are dropped
	rough bool    // something was not analytic in h, so the other side may differ
	steps budget.Budget
}

// A jet is a truncated Taylor series in a nudge, in which powers may also be
// negative or fractional. Its coefficients are numbers in the nudges around that one.
type jet struct {
	by    *nudge
	terms []monomial // by rising power, and none is exactly 0
	rest  float64    // what is left out is O(h^rest)
}

type monomial struct {
	power float64
	c     number
}

// A number is its jet if it has one, and otherwise its ball. A jet is defined throughout.
type number struct {
	ball Ball
	jet  *jet
}

var (
	zero, one = number{}, float(1)
	unknown   = number{ball: doubtful(0)}
	inf       = math.Inf(1)
)

func float(v float64) number { return number{ball: Ball{Mid: v}} }

func (a number) defined() bool   { return a.jet != nil || a.ball.Defined() }
func (a number) undefined() bool { return a.jet == nil && a.ball.Undefined() }

// failure returns what comes of an operation on the numbers, if one of them may be undefined.
func failure(numbers ...number) (result number, failed bool) {
	for _, a := range numbers {
		if a.undefined() {
			return a, true
		}
		failed = failed || !a.defined()
	}
	return unknown, failed
}

// innermost returns the smallest nudge of a and b, or nil if they are balls.
func innermost(a, b number) *nudge {
	switch {
	case a.jet != nil && (b.jet == nil || a.jet.by.depth >= b.jet.by.depth):
		return a.jet.by
	case b.jet != nil:
		return b.jet.by
	}
	return nil
}

// in returns a as a jet in h, which is its innermost nudge or lies inside that.
func (a number) in(h *nudge) jet {
	switch {
	case a.jet != nil && a.jet.by == h:
		return *a.jet
	case a == zero:
		return jet{h, nil, inf}
	}
	return jet{h, []monomial{{0, a}}, inf}
}

// lowest returns a power of which the jet is O.
func (j jet) lowest() float64 {
	if len(j.terms) == 0 {
		return j.rest
	}
	return j.terms[0].power
}

func (j jet) coefficient(power float64) number {
	if power >= j.rest {
		return unknown
	}
	for _, t := range j.terms {
		if t.power == power {
			return t.c
		}
	}
	return zero
}

// sum collects terms, which it may reorder, into a number.
func (h *nudge) sum(terms []monomial, rest float64) number {
	if !h.steps.Spend(1 + len(terms)/2) {
		return unknown
	}
	slices.SortStableFunc(terms, func(s, t monomial) int { return cmp.Compare(s.power, t.power) })
	kept := terms[:0]
	for i := 0; i < len(terms) && terms[i].power < rest; {
		t := terms[i]
		if t.power >= h.order {
			rest = t.power
			break
		}
		for i++; i < len(terms) && terms[i].power == t.power; i++ {
			t.c = t.c.plus(terms[i].c)
		}
		if !t.c.defined() {
			return unknown
		} else if t.c != zero {
			kept = append(kept, t)
		}
	}
	if rest == inf && (len(kept) == 0 || len(kept) == 1 && kept[0].power == 0) {
		return jet{h, kept, rest}.coefficient(0)
	}
	return number{jet: &jet{h, kept, rest}}
}

// monomial returns c*h^power.
func (h *nudge) monomial(c number, power float64) number { return h.sum([]monomial{{power, c}}, inf) }

func (a number) plus(b number) number {
	h := innermost(a, b)
	if h == nil {
		return number{ball: guarded2(add, a.ball, b.ball)}
	} else if result, failed := failure(a, b); failed {
		return result
	}
	p, q := a.in(h), b.in(h)
	return h.sum(slices.Concat(p.terms, q.terms), min(p.rest, q.rest))
}

func (a number) times(b number) number {
	h := innermost(a, b)
	if h == nil {
		return number{ball: guarded2(mul, a.ball, b.ball)}
	} else if result, failed := failure(a, b); failed {
		return result
	}
	p, q := a.in(h), b.in(h)
	rest := min(p.rest+q.lowest(), q.rest+p.lowest())
	terms := make([]monomial, 0, len(p.terms)+len(q.terms))
	for _, s := range p.terms {
		for _, t := range q.terms {
			if power := s.power + t.power; power < min(rest, h.order) {
				terms = append(terms, monomial{power, s.c.times(t.c)})
			} else {
				rest = min(rest, power)
			}
		}
	}
	return h.sum(terms, rest)
}

func (a number) negated() number       { return a.times(float(-1)) }
func (a number) minus(b number) number { return a.plus(b.negated()) }

func (a number) over(b number) number {
	if innermost(a, b) == nil {
		return number{ball: guarded2(div, a.ball, b.ball)}
	}
	return a.times(b.to(float(-1)))
}

// sign returns -1, 0 or 1, if rounding and truncation leave no doubt which.
func (a number) sign() (sign int, known bool) {
	if a.jet == nil {
		return cmp.Compare(a.ball.Mid, 0), a.ball.isZero() || a.ball.excludes0()
	}
	if a.jet.lowest() != 0 {
		a.jet.by.rough = true
	}
	if len(a.jet.terms) == 0 {
		return 0, false
	}
	return a.jet.terms[0].c.sign()
}

// to returns a^b.
func (a number) to(b number) number {
	if innermost(a, b) == nil {
		return number{ball: guarded2(pow, a.ball, b.ball)}
	} else if result, failed := failure(a, b); failed {
		return result
	}
	if n := b.ball.Mid; b == float(math.Floor(n)) && n >= 0 && n < 1<<30 {
		result := one
		for n := int(n); n > 0; n >>= 1 {
			if n&1 == 1 {
				result = result.times(a)
			}
			if n > 1 {
				a = a.times(a)
			}
		}
		return result
	}
	switch sign, known := a.sign(); {
	case !known:
		return unknown
	case b.jet == nil:
		return a.jet.to(b)
	case sign == 0:
		if sign, known := b.sign(); known {
			return zero.to(float(float64(sign)))
		}
		return unknown
	case sign < 0: // all but a few of the exponents near b are not whole
		return unknown
	}
	if a.jet != nil && a.jet.lowest() > 0 && a.jet.by.depth >= b.jet.by.depth { // h^b has logarithms, but is small
		if low := b.standard().Interval().Lo; low > 0 {
			return a.jet.by.sum(nil, math.Floor(a.jet.lowest()*low*grain-1)/grain)
		}
	}
	return b.times(a.apply(ast.OpLog)).apply(ast.OpExp)
}

// Powers of a nudge are multiples of 1/grain, so that they add without rounding.
const grain = 1 << 20

// to is the binomial series, for a jet of known sign and a ball b.
func (j jet) to(b number) number {
	h, lead := j.by, j.terms[0]
	scale, inverse := lead.c.to(b), one.over(lead.c)
	if result, failed := failure(scale, inverse); failed {
		return result
	}
	power := mul(Ball{Mid: lead.power}, b.ball)
	if power.Rad != 0 || power.Mid*grain != math.Floor(power.Mid*grain) {
		return h.sum(nil, math.Floor(power.Interval().Lo*grain)/grain)
	}
	binomial := one
	return j.relative(inverse).series(func(k int) number {
		if k > 0 {
			binomial = binomial.times(b.minus(float(float64(k - 1)))).over(float(float64(k)))
		}
		return binomial
	}).times(h.monomial(scale, power.Mid))
}

// relative returns the u for which j is its first term times 1 + u, given the inverse of the first coefficient.
func (j jet) relative(inverse number) jet {
	u := jet{j.by, nil, j.rest - j.lowest()}
	for _, t := range j.terms[1:] {
		u.terms = append(u.terms, monomial{t.power - j.lowest(), t.c.times(inverse)})
	}
	return u
}

// reach returns how many powers of the small jet j count, from the power 0.
func (j jet) reach() int {
	const most = 24
	return int(max(1, min(most, math.Ceil(min(j.by.order, j.rest)/j.lowest()))))
}

// series returns the sum of c(k)*j^k for a small jet j. It asks for k = 0, 1, ... in turn.
func (j jet) series(c func(k int) number) number {
	h := j.by
	small, power, total := h.sum(slices.Clone(j.terms), j.rest), one, c(0)
	for k := 1; k < j.reach(); k++ {
		power = power.times(small)
		total = total.plus(power.times(c(k)))
	}
	return total.plus(h.sum(nil, float64(j.reach())*j.lowest()))
}

// standard returns the value with every nudge at 0.
func (a number) standard() Ball {
	if a.jet == nil {
		return a.ball
	} else if a.jet.lowest() < 0 {
		return doubtful(0)
	}
	return a.jet.coefficient(0).standard()
}
