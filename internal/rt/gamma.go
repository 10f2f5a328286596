package rt

import "math"

// Bernoulli has the Bernoulli numbers B₂, B₄, ..., which make the asymptotic
// series of this file exact to rounding from an argument of 10.
var Bernoulli = [...]float64{1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30, 5.0 / 66, -691.0 / 2730, 7.0 / 6, -3617.0 / 510}

func isPole(x float64) bool { return x <= 0 && x == math.Floor(x) }

// Gamma returns Γ(x), and NaN at its poles.
func Gamma(x float64) float64 {
	// Beyond 33, math.Gamma takes a power that loses digits. The factors here are exact.
	steps := math.Ceil(math.Abs(x) - 33)
	switch {
	case isPole(x):
		return math.NaN()
	case !(steps > 0 && steps < 200):
		return math.Gamma(x)
	}
	at := x - math.Copysign(steps, x)
	value := math.Gamma(at)
	for ; at < x; at++ {
		value *= at
	}
	for ; at > x; at-- {
		value /= at - 1
	}
	return value
}

// Lgamma returns log |Γ(x)|, and NaN at its poles.
func Lgamma(x float64) float64 {
	switch {
	case isPole(x):
		return math.NaN()
	case math.Abs(x) < 0x1p-70:
		return -Log(math.Abs(x))
	case x > 0.19 && x < 0.24, x > 1.19 && x < 1.24: // math.Lgamma loses two digits here
		if x > 1 {
			x = x + 1 - 1 // so that both terms see one number
		}
		return Lgamma(x+1) - math.Log(x)
	}
	value, _ := math.Lgamma(x)
	return value
}

// Digamma returns the derivative of Lgamma.
func Digamma(x float64) float64 {
	switch {
	case isPole(x):
		return math.NaN()
	case x < 0:
		return Digamma(1-x) - math.Pi*CosPi(x)/SinPi(x)
	}
	sum, y := 0.0, x+10
	for i := len(Bernoulli); i > 0; i-- {
		sum = (sum + Bernoulli[i-1]/float64(2*i)) / (y * y)
	}
	sum += 0.5 / y
	for k := 9.0; k >= 0; k-- {
		sum += 1 / (x + k)
	}
	return math.Log(y) - sum
}

// Trigamma returns the derivative of Digamma.
func Trigamma(x float64) float64 {
	switch {
	case isPole(x):
		return math.NaN()
	case x < 0:
		cosecant := math.Pi / SinPi(x)
		return cosecant*cosecant - Trigamma(1-x)
	}
	sum, y := 0.0, x+10
	for i := len(Bernoulli); i > 0; i-- {
		sum = (sum + Bernoulli[i-1]) / (y * y)
	}
	sum = (sum + 0.5/y + 1) / y
	for k := 9.0; k >= 0; k-- {
		sum += 1 / (x + k) / (x + k)
	}
	return sum
}

// stirlingRest returns log Γ(y) - (y - ½)log y + y - ½log 2π, for y ≥ 8.
func stirlingRest(y float64) float64 {
	sum, z := 0.0, 1/(y*y)
	for i := len(Bernoulli); i > 0; i-- {
		sum = sum*z + Bernoulli[i-1]/float64(2*i*(2*i-1))
	}
	return sum / y
}
