package rt

import "math"

// The Bessel function K is half the integral of exp(νt - z·cosh t) over all t. The
// trapezoidal rule converges on that geometrically, and has only positive terms. So
// one method serves every order and argument, and the derivative by the order too.

// Beyond these limits the functions of this file are NaN, or flat.
const (
	MaxOrder     = 1e15
	maxArgument  = 1e18
	minArgument  = 0x1p-1000
	lastExponent = 37.5 // e**-37.5 no longer changes a sum of at least 1
)

// A saddle is the integrand about its peak. At the distance s from there, it
// is smaller by the factor exp(-a(e**s - 1 - s) - b(e**-s - 1 + s)).
type saddle struct {
	a, b float64 // a - b is ν, and 4ab is z²
	area float64 // the integral of that factor
	mean float64 // of s under it
}

func integrateSaddle(nu, z float64) saddle {
	const scale = 0x1p1000 // keeps b's share from underflowing
	w := math.Hypot(nu, z)
	a := (w + nu) / 2
	ratio := z / (4 * a)
	h := 2 * math.Pi / math.Sqrt(500+85*w) // the step that aliases less than a rounding
	even, odd := 0.0, 0.0                  // cosh h - 1 and sinh h - h
	for n := 13.0; n > 1; n -= 2 {
		even, odd = (even+1)*(h*h/((n-1)*(n-2))), (odd+1)*(h*h/(n*(n-1)))
	}
	odd *= h
	sum, moment := 1.0, 0.0
	for _, side := range [...]float64{1, -1} {
		// The exponent advances by its differences, so nothing large cancels.
		up, down := 1+(even+side*(h+odd)), 1+(even-side*(h+odd))
		p, q := 2*even*a, 2*even*z*scale*ratio
		slope := w*even + side*nu*odd
		for drop, k := slope, side; drop < lastExponent; drop, k = drop+slope, k+side {
			term := Exp(-drop)
			sum, moment = sum+term, moment+k*term
			p, q = p*up, q*down
			slope += p + q/scale
		}
	}
	return saddle{a, z * ratio, h * sum, h * moment / sum}
}

// peak returns the t at which the integrand is largest.
func (s saddle) peak(nu, z float64) float64 {
	if nu < z {
		return math.Log1p((nu + nu*nu/(s.a+s.b+z)) / z)
	}
	if ratio := 2 * s.a / z; Finite(ratio) {
		return math.Log(ratio)
	}
	return math.Log(2*s.a) - math.Log(z)
}

// BesselK returns the modified Bessel function of the second kind, of any real order, for z > 0.
func BesselK(nu, z float64) float64 {
	nu, z = math.Abs(nu), min(z, maxArgument)
	if !(nu < MaxOrder && z > minArgument) {
		return math.NaN()
	}
	s := integrateSaddle(nu, z)
	root := Exp((nu*s.peak(nu, z) - (s.a + s.b)) / 2)
	return root * (s.area / 2) * root
}

// DLogBesselK returns the derivative of the logarithm of BesselK by the order.
func DLogBesselK(nu, z float64) float64 {
	size, z := math.Abs(nu), min(z, maxArgument)
	if !(size < MaxOrder && z > minArgument) {
		return math.NaN()
	}
	if nu == 0 {
		return 0
	}
	s := integrateSaddle(size, z)
	return math.Copysign(s.peak(size, z)+s.mean, nu)
}

// MaternSq returns 2(z/2)**ν·K(ν, z)/Γ(ν) at z = √square, for ν > 0. That falls from
// 1 to 0. The large parts of its three factors cancel before anything is computed.
func MaternSq(nu, square float64) float64 {
	switch {
	case !(nu > 0 && nu < MaxOrder && square >= 0):
		return math.NaN()
	case square == 0:
		return 1
	}
	s := integrateSaddle(nu, min(math.Sqrt(square), maxArgument))
	const shift = 8 // Γ(ν) is Γ(y) over so many factors, and Stirling's series gives Γ(y)
	y := nu + shift
	factor := s.area * math.Sqrt(y/(2*math.Pi))
	for k := range shift {
		factor *= (nu + float64(k)) / y
	}
	growth := math.Log1p(max((s.b-shift)/y, 0x1p-53-1))
	return min(factor*Exp(nu*growth+shift-2*s.b-stirlingRest(y)), 1)
}
