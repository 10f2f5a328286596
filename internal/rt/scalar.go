package rt

import "math"

// The functions of this file stand in where package math overflows early,
// loses digits or has no such function. Each is NaN when an argument is.

// Exp returns e**x, as 2**(n/32) times a short series. That takes a fraction of
// the time of math.Exp, which on amd64 also overflows before 709.78.
func Exp(x float64) float64 {
	const (
		shift  = 0x1.8p52 // adding it rounds to a whole number
		stepHi = 0x1.62e42fefp-6
		stepLo = math.Ln2/32 - stepHi
	)
	if !(x > -708 && x < 709) {
		if x > 0 {
			return math.Exp(x-1) * math.E
		}
		return math.Exp(x)
	}
	n := float64(x*(32/math.Ln2)) + shift
	bits := math.Float64bits(n)
	n -= shift
	r := x - n*stepHi - n*stepLo
	r2 := r * r
	rest := r + r2*(1.0/2+r*(1.0/6)+r2*(1.0/24+r*(1.0/120)+r2*(1.0/720)))
	root := rootsOfTwo[bits%32]
	return (root + root*rest) * math.Float64frombits((bits/32+1023)<<52)
}

// rootsOfTwo[j] is 2**(j/32).
var rootsOfTwo = [32]float64{
	0x1.0000000000000p0, 0x1.059b0d3158574p0, 0x1.0b5586cf9890fp0, 0x1.11301d0125b51p0,
	0x1.172b83c7d517bp0, 0x1.1d4873168b9aap0, 0x1.2387a6e756238p0, 0x1.29e9df51fdee1p0,
	0x1.306fe0a31b715p0, 0x1.371a7373aa9cbp0, 0x1.3dea64c123422p0, 0x1.44e086061892dp0,
	0x1.4bfdad5362a27p0, 0x1.5342b569d4f82p0, 0x1.5ab07dd485429p0, 0x1.6247eb03a5585p0,
	0x1.6a09e667f3bcdp0, 0x1.71f75e8ec5f74p0, 0x1.7a11473eb0187p0, 0x1.82589994cce13p0,
	0x1.8ace5422aa0dbp0, 0x1.93737b0cdc5e5p0, 0x1.9c49182a3f090p0, 0x1.a5503b23e255dp0,
	0x1.ae89f995ad3adp0, 0x1.b7f76f2fb5e47p0, 0x1.c199bdd85529cp0, 0x1.cb720dcef9069p0,
	0x1.d5818dcfba487p0, 0x1.dfc97337b9b5fp0, 0x1.ea4afa2a490dap0, 0x1.f50765b6e4540p0,
}

// Log returns the natural logarithm of x. On amd64, math.Log misreads subnormal numbers.
func Log(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p54) - 54*math.Ln2
	}
	return math.Log(x)
}

// Sinh returns the hyperbolic sine of x, which is finite a little beyond e**x.
func Sinh(x float64) float64 {
	if math.Abs(x) > 709 {
		return math.Copysign(Cosh(x), x)
	}
	return math.Sinh(x)
}

// Cosh returns the hyperbolic cosine of x, which is finite a little beyond e**x.
func Cosh(x float64) float64 {
	if x = math.Abs(x); x > 709 {
		return math.Exp(x-2) * (math.E * math.E / 2)
	}
	return math.Cosh(x)
}

// Asin returns the arcsine of x, accurately near ±1 too.
func Asin(x float64) float64 { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) }

// Acos returns the arccosine of x, accurately near ±1 too.
func Acos(x float64) float64 { return math.Atan2(math.Sqrt((1-x)*(1+x)), x) }

// Sin returns the sine of x. Unlike math.Sin it stays accurate near its zeros,
// up to |x| = 2**40; beyond that the absolute error is below 2**-51.
func Sin(x float64) float64 { return nearZero(x, math.Sin(x), 0) }

// Cos is to math.Cos as Sin is to math.Sin.
func Cos(x float64) float64 { return nearZero(x, math.Cos(x), 0.5) }

// nearZero improves a small value of a wave with zeros at (n - phase)π.
func nearZero(x, value, phase float64) float64 {
	if size := math.Abs(x); !(math.Abs(value) < 0.25 && size > 1 && size < 0x1p40) {
		return value
	}
	n := math.RoundToEven(x/math.Pi + phase)
	for _, part := range [...]float64{0x1.921fb54442d18p1, 0x1.1a62633145c07p-53, -0x1.f1976b7ed8fbcp-109} {
		x = math.FMA(phase-n, part, x)
	}
	return math.Sin(x) * float64(1-2*(int64(n)&1))
}

// SinPi returns sin(πx). It reduces x exactly.
func SinPi(x float64) float64 { return sinHalfTurns(x, 0) }

// CosPi returns cos(πx). It reduces x exactly.
func CosPi(x float64) float64 { return sinHalfTurns(x, 1) }

// sinHalfTurns returns the sine of πx and so many quarter turns. Tables stand in
// for branches, since no processor predicts which series a point needs.
func sinHalfTurns(x float64, quarters int) float64 {
	x -= 2 * math.RoundToEven(x/2)
	n := math.RoundToEven(2 * x)
	r, quarter := math.Pi*(x-n/2), (int(n)+quarters)&3
	z, first, c := r*r, [...]float64{r, 1, 0 - r, -1}[quarter], &waveSeries[quarter&1]
	return first + first*z*(c[0]+z*(c[1]+z*(c[2]+z*(c[3]+z*(c[4]+z*(c[5]+z*(c[6]+z*c[7])))))))
}

// waveSeries has the coefficients of the sine and of the cosine, after the first.
var waveSeries = [2][8]float64{
	{-1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000},
	{-1.0 / 2, 1.0 / 24, -1.0 / 720, 1.0 / 40320, -1.0 / 3628800, 1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000},
}

// Mod returns a - b*floor(a/b), which has the sign of b, with at most one rounding.
// It is NaN unless both are finite and b is not 0.
func Mod(a, b float64) float64 {
	r := Remainder(a, b)
	if !(math.Abs(a/b) < 0x1p50) {
		r = math.Mod(a, b) + 0*b
	}
	if r != 0 && (r < 0) != (b < 0) {
		return r + b
	}
	return r + 0 // never -0
}

// Remainder returns a less the nearest multiple of b. It is exact while |a/b| is below 2**53.
func Remainder(a, b float64) float64 { return math.FMA(-math.RoundToEven(a/b), b, a) }

// Div0 returns a/b, or 0 where b is 0, whatever a is.
func Div0[T Float](a, b T) T {
	if b == 0 {
		return 0
	}
	return a / b
}

// IfLess returns c where a < b, and d otherwise.
func IfLess[T Float](a, b, c, d T) T {
	if a < b {
		return c
	}
	return d
}

// CondLess returns c where a < b, d where a >= b, and NaN where a or b is.
func CondLess[T Float](a, b, c, d T) T {
	if a < b {
		return c
	}
	if a >= b {
		return d
	}
	return a + b
}

// CondEqual returns c where a == b, d where they differ, and NaN where a or b is.
func CondEqual[T Float](a, b, c, d T) T {
	if a == b {
		return c
	}
	return CondLess(a, b, d, d)
}

// Pow returns x**y. 0**0 is 1, and a negative x needs a whole y.
// The error of math.Pow grows with y; this one's does not.
func Pow(x, y float64) float64 {
	switch {
	case math.IsNaN(x) || math.IsNaN(y) || x < 0 && y != math.Trunc(y):
		return math.NaN()
	case x == 0 || math.IsInf(x, 0) || math.IsInf(y, 0):
		return math.Pow(x, y)
	}
	logHi, logLo := wideLog(math.Abs(x))
	hi := float64(y * logHi)
	p := Exp(hi)
	if p > 0 && p <= math.MaxFloat64 {
		p += p * (math.FMA(y, logHi, -hi) + y*logLo)
	}
	if x < 0 && y/2 != math.Trunc(y/2) {
		p = -p
	}
	// Whole powers of short numbers are exact by repeated multiplication.
	if y == math.Trunc(y) && math.Abs(y) <= 64 {
		if q := math.Pow(x, y); math.Abs(q-p) <= 0x1p-51*math.Abs(p) {
			return q
		}
	}
	return p
}

// wideLog returns log x as hi + lo, good to about 64 bits, from the series
// log m = 2s + 2s³/3 + ... in s = (m-1)/(m+1). The conversions forbid fusing.
func wideLog(x float64) (hi, lo float64) {
	const ln2Hi, third = 0x1.62e42fefp-1, 0x1.5555555555555p-2
	m, k := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, k = 2*m, k-1
	}
	f := m - 1
	s := f / (m + 1)
	sLo := math.FMA(-s, f, f-2*s) / (m + 1)
	z := float64(s * s)
	cube := float64(z * s)
	term := float64(cube * third)
	cubeLo := math.FMA(z, s, -cube) + math.FMA(s, s, -z)*s
	rest := 0.0
	for n := 25.0; n >= 5; n -= 2 {
		rest = (rest + 1/n) * z
	}
	rest = cube*(rest+(1.0/3-third)) + math.FMA(cube, third, -term) + cubeLo*third + sLo/(1-z)

	hi, lo = float64(k)*ln2Hi, float64(k)*(math.Ln2-ln2Hi)
	for _, part := range [...]float64{2 * s, 2 * term, 2 * rest} {
		sum := hi + part
		hi, lo = sum, lo+(part-(sum-hi))
	}
	sum := hi + lo
	return sum, lo - (sum - hi)
}

// Finite reports whether v is neither NaN nor infinite.
func Finite[T Float](v T) bool { return v-v == 0 }
