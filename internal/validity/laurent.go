package validity

import (
	"math/big"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A laurent is a sum of rational multiples of whole powers of u, by rising degree. None of them is 0.
type laurent []monomial

type monomial struct {
	degree int
	c      *big.Rat
}

func (f laurent) with(degree int, c *big.Rat) laurent {
	if c.Sign() == 0 {
		return f
	}
	return append(f, monomial{degree, c})
}

// descent returns -f'(u)/u^power.
func (f laurent) descent(power int) (g laurent) {
	for _, m := range f {
		g = g.with(m.degree-1-power, new(big.Rat).Mul(m.c, big.NewRat(int64(-m.degree), 1)))
	}
	return g
}

func (f laurent) signAtOne() int {
	sum := new(big.Rat)
	for _, m := range f {
		sum.Add(sum, m.c)
	}
	return sum.Sign()
}

// dimensions returns a number of dimensions in which f is a kernel, as a function of a distance
// u up to 1 and as 0 beyond. It is one in m dimensions if -f'(u)/u is one in m + 2 (Matheron).
func (f laurent) dimensions() (most int) {
	for lost := 0; len(f) > 0 && f[0].degree >= 0 && f.signAtOne() == 0; lost += 2 {
		most, f = max(most, f.hats()-lost), f.descent(1)
	}
	return most
}

// hats returns an odd number of dimensions in which f is a mixture of Euclid's hats, or 0. The slopes
// of those in 2k + 1 dimensions are (c - u^2)^k for u^2 below c, so -f' must be a mixture of these:
// k times continuously monotone in u^2, and once more with a jump.
func (f laurent) hats() (most int) {
	for k, g := 0, f.descent(0); len(g) > 0 && g.signAtOne() >= 0; k, g = k+1, g.descent(1) {
		if g.descent(1).nonnegative() {
			most = 2*k + 1
		}
		if g.signAtOne() > 0 {
			break
		}
	}
	return most
}

// nonnegative reports whether f is shown not to be negative from 0 to 1, by its coefficients in Bernstein's basis.
func (f laurent) nonnegative() bool {
	if len(f) == 0 {
		return true
	}
	low := f[0].degree
	n := int64(f[len(f)-1].degree - low)
	points := make([]*big.Rat, n+1)
	for i := range points {
		points[i] = new(big.Rat)
		for _, m := range f {
			if j := int64(m.degree - low); j <= int64(i) {
				share := new(big.Rat).SetFrac(new(big.Int).Binomial(int64(i), j), new(big.Int).Binomial(n, j))
				points[i].Add(points[i], share.Mul(share, m.c))
			}
		}
	}
	return above(points, 5)
}

// above reports whether a Bézier curve stays at or above 0, halving it up to so many times.
func above(points []*big.Rat, halvings int) bool {
	last := len(points) - 1
	switch {
	case !slices.ContainsFunc(points, func(c *big.Rat) bool { return c.Sign() < 0 }):
		return true
	case halvings == 0 || points[0].Sign() < 0 || points[last].Sign() < 0:
		return false
	}
	left, right := make([]*big.Rat, last+1), slices.Clone(points)
	for i := range left {
		left[i] = right[0]
		for j := range last - i {
			mean := new(big.Rat).Add(right[j], right[j+1])
			right[j] = mean.Mul(mean, half.Rat())
		}
	}
	return above(left, halvings-1) && above(right, halvings-1)
}

// polynomial returns f/scale as a polynomial in u with rational coefficients, or nil.
func (p *prover) polynomial(f, u, scale *ast.Node) laurent {
	const highest = 80
	coefficients := map[int]*ast.Node{}
	for _, t := range p.multipliedOut(f) {
		degree, weight := 0, term.One
		for base, power := range term.Factors(t, func(*ast.Node) bool { return true }) {
			k, whole := 1, base.Equal(u)
			if base.Op() == ast.OpPow && base.Arg(0).Equal(u) {
				k, whole = term.Whole(base.Arg(1))
			}
			switch {
			case whole:
				degree += k * power
			case term.Contains(base, u):
				return nil
			default:
				weight = term.Mul(weight, term.Pow(base, term.Int(power)))
			}
		}
		if degree < 0 || degree > highest {
			return nil
		}
		if sum := coefficients[degree]; sum != nil {
			weight = term.Add(sum, weight)
		}
		coefficients[degree] = weight
	}
	var result laurent
	for degree := range highest + 1 {
		if coefficients[degree] == nil {
			continue
		}
		c := term.Folded(term.Div(coefficients[degree], scale))
		if c.Op() != ast.OpNumber {
			if c = p.ratio(coefficients[degree], scale); c == nil || c.Op() != ast.OpNumber {
				return nil
			}
		}
		result = result.with(degree, c.Rat())
	}
	return result
}
