package routine

import (
	"math"
	"math/big"
)

// Every coefficient and table is derived here, with the same bits on every
// machine: conversions keep the compiler from fusing a product into a sum.

// economize returns a polynomial of the given degree that is nearly the best
// for a power series on [lo, hi]. It trades each higher power for the rest of
// the Chebyshev polynomial that starts with it.
func economize(series func(i int) float64, lo, hi float64, degree int) []float64 {
	const terms = 32
	centre, quarter := (lo+hi)/2, float64((hi-lo)*(hi-lo))/16
	monic := [terms][terms]float64{{1}, {-centre, 1}}
	for n := 2; n < terms; n++ {
		back := quarter
		if n == 2 {
			back *= 2
		}
		for i := range n + 1 {
			monic[n][i] = -float64(centre*monic[n-1][i]) - float64(back*monic[n-2][i])
			if i > 0 {
				monic[n][i] += monic[n-1][i-1]
			}
		}
	}
	var change [terms]float64
	for n := terms - 1; n > degree; n-- {
		for i := range n {
			change[i] -= float64((series(n) + change[n]) * monic[n][i])
		}
	}
	for i := range degree + 1 {
		change[i] += series(i)
	}
	return change[:degree+1]
}

func inverseFactorial(n int) float64 {
	product := 1.0
	for i := 2; i <= n; i++ {
		product *= float64(i)
	}
	return 1 / product
}

// alternate returns (-1)**i.
func alternate(i int) float64 { return float64(1 - i%2*2) }

// wideBits is enough of π to reduce the largest float64.
const wideBits = 1400

func wide(v float64) *big.Float { return new(big.Float).SetPrec(wideBits).SetFloat64(v) }

// halfPi returns π/2, by the arithmetic-geometric mean.
func halfPi() *big.Float {
	a, b, t := wide(1), wide(0).Sqrt(wide(0.5)), wide(0.25)
	for i := range 10 {
		mean := wide(0).Add(a, b)
		mean.Quo(mean, wide(2))
		b.Sqrt(b.Mul(a, b))
		a.Sub(a, mean)
		t.Sub(t, a.SetMantExp(a.Mul(a, a), i))
		a = mean
	}
	return a.Quo(a.Mul(a, a), t.Add(t, t))
}

// split returns n numbers of precision p whose sum is nearly v.
func (p Precision) split(v *big.Float, n int) []float64 {
	rest, parts := wide(0).Set(v), make([]float64, n)
	for i := range parts {
		part, _ := rest.Float64()
		parts[i] = p.round(part)
		rest.Sub(rest, wide(parts[i]))
	}
	return parts
}

// rootsOfTwo returns 2**(i/n) for each i below n, a power of two.
func rootsOfTwo(n int) []float64 {
	roots := make([]float64, n)
	for i := range roots {
		root := big.NewFloat(math.Ldexp(1, i)).SetPrec(128)
		for left := n; left > 1; left /= 2 {
			root.Sqrt(root)
		}
		roots[i], _ = root.Float64()
	}
	return roots
}
