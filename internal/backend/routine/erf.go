package routine

import (
	"math"
	"math/big"

	"github.com/kexpr/kexpr/internal/tape"
)

func init() {
	unary[tape.Erf] = (*Writer).erf
	unary[tape.Erfc] = (*Writer).erfc
}

// erf is its series below 1, and 1 - exp(-x²)·erfcx(x) from there. The last
// factor is nearly a polynomial in t = (x - centre)/(x + centre).
func (f *Writer) erf(x Vec) Vec {
	const centre, last = 2.5, 6.0 // erf(last) rounds to 1
	a := f.atMost(f.abs(x), last)
	z := f.Mul(a, a)
	near := f.erfSeries(a, z)

	t := f.div(f.Sub(a, f.Const(centre)), f.Add(a, f.Const(centre)))
	inT := func(t float64) *big.Float { return erfcx(wide(0).Quo(wide(centre*(1+t)), wide(1-t))) }
	scaled := f.horner(t, interpolate(inT, (1-centre)/(1+centre), (last-centre)/(last+centre), pick(f.Precision, 14, 7)))
	far := f.op(NegMulAdd, f.ExpNonPositive(f.neg(z)), scaled, f.Const(1))
	return f.flip(f.choose(f.compare(a, Less, f.Const(1)), near, far), x)
}

// erfSeries returns erf(a) up to 1, given z = a².
func (f *Writer) erfSeries(a, z Vec) Vec {
	series := func(i int) float64 { return 2 / math.SqrtPi * alternate(i) * inverseFactorial(i) / float64(2*i+1) }
	return f.Mul(a, f.horner(z, economize(series, 0, 1, pick(f.Precision, 12, 6))))
}

// erfc keeps its relative accuracy until it underflows. So the exponential takes the
// rounding error of x² too, and the polynomial is for (x + ½)·erfcx(x), which levels off.
func (f *Writer) erfc(x Vec) Vec {
	const centre, first = 3.0, 0.5
	last := pick(f.Precision, 28.0, 11)
	a := f.atMost(f.abs(x), last)
	z := f.Mul(a, a)
	near := f.Sub(f.Const(1), f.erfSeries(a, z))

	t := f.div(f.Sub(a, f.Const(centre)), f.Add(a, f.Const(centre)))
	inT := func(t float64) *big.Float {
		x := wide(0).Quo(wide(centre*(1+t)), wide(1-t))
		return x.Mul(erfcx(x), wide(0).Add(x, wide(0.5)))
	}
	level := f.horner(t, interpolate(inT, (first-centre)/(first+centre), (last-centre)/(last+centre), pick(f.Precision, 21, 9)))
	far := f.Mul(f.expSum(f.neg(z), f.op(NegMulAdd, a, a, z), false), f.div(level, f.Add(a, f.Const(0.5))))
	tail := f.choose(f.compare(a, Less, f.Const(first)), near, far)
	return f.choose(f.compare(x, Less, f.Const(0)), f.Sub(f.Const(2), tail), tail)
}

// erfcx returns exp(x²)·(1 - erf(x)) from x = ½ up, by Laplace's continued fraction, to over 100 bits.
func erfcx(x *big.Float) *big.Float {
	size, _ := x.Float64()
	rest := new(big.Float).SetPrec(160).Set(x)
	for n := 50 + math.Floor(900/(size*size)); n > 0; n-- {
		rest.Add(x, rest.Quo(big.NewFloat(n/2), rest))
	}
	pi := wide(0).Mul(halfPi(), wide(2))
	return pi.Quo(wide(1), rest.Mul(rest, pi.Sqrt(pi)))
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
