package routine

import (
	"math"
	"math/big"

	"github.com/kexpr/kexpr/internal/tape"
)

func init() { unary[tape.Erf] = (*Writer).erf }

// erf is its series below 1, and 1 - exp(-x²)·erfcx(x) from there. The last
// factor is nearly a polynomial in t = (x - centre)/(x + centre).
func (f *Writer) erf(x Vec) Vec {
	const centre, last = 2.5, 6.0 // erf(last) rounds to 1
	p, a := f.Precision, f.atMost(f.abs(x), last)
	z := f.Mul(a, a)
	series := func(i int) float64 { return 2 / math.SqrtPi * alternate(i) * inverseFactorial(i) / float64(2*i+1) }
	near := f.Mul(a, f.horner(z, economize(series, 0, 1, pick(p, 12, 6))))

	t := f.div(f.Sub(a, f.Const(centre)), f.Add(a, f.Const(centre)))
	inT := func(t float64) *big.Float { return erfcx(wide(0).Quo(wide(centre*(1+t)), wide(1-t))) }
	scaled := f.horner(t, interpolate(inT, (1-centre)/(1+centre), (last-centre)/(last+centre), pick(p, 14, 7)))
	far := f.op(NegMulAdd, f.ExpNonPositive(f.neg(z)), scaled, f.Const(1))
	return f.flip(f.choose(f.compare(a, Less, f.Const(1)), near, far), x)
}

// erfcx returns exp(x²)·(1 - erf(x)) for x up to 6, as the sum of (-x)**n/Γ(n/2 + 1).
func erfcx(x *big.Float) *big.Float {
	terms := [2]*big.Float{wide(1), wide(0).Quo(x, wide(0).Sqrt(wide(0).Quo(halfPi(), wide(2))))}
	terms[1].Neg(terms[1])
	sum, square := wide(0), wide(0).Mul(x, x)
	for n := range 400 {
		term := terms[n%2]
		sum.Add(sum, term)
		term.Quo(term.Mul(term, square), wide(float64(n)/2+1))
	}
	return sum
}

// interpolate returns the polynomial of the given degree that meets f at the
// Chebyshev nodes of [lo, hi], for a function with no handy power series.
func interpolate(f func(float64) *big.Float, lo, hi float64, degree int) []float64 {
	nodes, c := make([]float64, degree+1), make([]*big.Float, degree+1)
	for i := range nodes {
		// Short nodes are the same on every machine, and keep arithmetic on them exact.
		node := (lo+hi)/2 + (hi-lo)/2*math.Cos(math.Pi*(float64(i)+0.5)/float64(degree+1))
		nodes[i] = math.Round(node*0x1p12) / 0x1p12
		c[i] = f(nodes[i])
	}
	for order := 1; order <= degree; order++ { // Newton's divided differences
		for i := degree; i >= order; i-- {
			c[i].Quo(c[i].Sub(c[i], c[i-1]), wide(nodes[i]-nodes[i-order]))
		}
	}
	coefficients := make([]float64, degree+1)
	for order := degree - 1; order >= 0; order-- { // multiplied out
		for i := order; i < degree; i++ {
			c[i].Sub(c[i], wide(0).Mul(c[i+1], wide(nodes[order])))
		}
	}
	for i := range c {
		coefficients[i], _ = c[i].Float64()
	}
	return coefficients
}
