package routine

import (
	"math"

	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// These follow the functions of the same names in package rt, which explains the method.
func init() {
	binary[tape.BesselK] = (*Writer).besselK
	binary[tape.DLogBesselK] = (*Writer).dLogBesselK
	binary[tape.MaternSq] = (*Writer).maternSq
}

// A saddle is the integrand of K about its peak, as in package rt.
type saddle struct{ a, b, area, mean Vec }

// integrateSaddle is given w = √(ν² + z²). It takes as many steps as the lane with the widest peak needs: some
// 40 in float64 near z = 1, and 18 more for each factor of 10 below at a small order.
func (f *Writer) integrateSaddle(nu, z, w Vec, withMean bool) (s saddle) {
	const mostSteps = 1 << 13
	p := f.Precision
	scale, last := pick(p, 0x1p1000, 0x1p100), pick(p, 37.5, 17.5)
	s.a = f.Mul(f.Add(w, nu), f.Const(0.5))
	ratio := f.div(f.Mul(z, f.Const(0.25)), s.a)
	s.b = f.Mul(z, ratio)
	h := f.div(f.Const(2*math.Pi), f.sqrt(f.MulAdd(w, f.Const(pick(p, 85.0, 42)), f.Const(pick(p, 500.0, 140)))))
	hh := f.Mul(h, h)
	from := func(first int) Vec {
		series := func(i int) float64 { return inverseFactorial(2*i + first) }
		return f.Mul(hh, f.horner(hh, economize(series, 0, pick(p, 0.08, 0.29), pick(p, 4, 2))))
	}
	even, odd := from(2), f.Mul(h, from(3))
	up, down := f.Add(f.Add(even, f.Add(h, odd)), f.Const(1)), f.Add(f.Sub(even, f.Add(h, odd)), f.Const(1))
	bend := f.Add(even, even)
	shareA, shareB := f.Mul(bend, s.a), f.Mul(f.Mul(f.Mul(bend, z), f.Const(scale)), ratio)
	curve, skew := f.Mul(w, even), f.Mul(nu, odd)

	sum, moment := f.Var(f.Const(1).Spread(len(z))), f.Const(0)
	if withMean {
		moment = f.Var(moment.Spread(len(z)))
	}
	sweep := func(first, up, down Vec, side float64) {
		slope, exponent := f.Var(first), f.Var(f.neg(first))
		a, b, k := f.Var(shareA), f.Var(shareB), f.Const(0)
		if withMean {
			k = f.Var(k)
		}
		f.iterate(mostSteps, func() mask {
			term := f.ExpNonPositive(exponent)
			f.Set(sum, f.Add(sum, term)) // which a lane that is done no longer feels
			if withMean {
				f.Set(k, f.Add(k, f.Const(side)))
				f.Set(moment, f.MulAdd(k, f.keep(f.compare(f.Const(-last), Less, exponent), term), moment))
			}
			f.Set(a, f.Mul(a, up))
			f.Set(b, f.Mul(b, down))
			f.Set(slope, f.MulAdd(b, f.Const(1/scale), f.Add(slope, a)))
			f.Set(exponent, f.Sub(exponent, slope))
			return f.compare(f.Const(-last), Less, exponent)
		})
	}
	sweep(f.Add(curve, skew), up, down, 1)
	sweep(f.Sub(curve, skew), down, up, -1)
	s.area = f.Mul(h, sum)
	if withMean {
		s.mean = f.div(f.Mul(h, moment), sum)
	}
	return s
}

const maxArgument = 1e18

// bessel returns |ν|, the peak of the integrand and the integral. Outside the domain, all are NaN.
func (f *Writer) bessel(nu, z Vec, withMean bool) (order, peak Vec, s saddle) {
	least := pick(f.Precision, 0x1p-1000, 0x1p-110)
	order = f.abs(nu)
	z = f.undefined(f.either(f.beyond(nu, rt.MaxOrder), f.compare(f.Const(least), NotLess, z)), f.atMost(z, maxArgument))
	zoom := f.choose(f.compare(f.Add(order, z), Less, f.Const(0x1p-50)), f.Const(pick(f.Precision, 0x1p550, 0x1p100)), f.Const(1))
	long, high := f.Mul(order, zoom), f.Mul(z, zoom) // whose squares do not underflow
	s = f.integrateSaddle(order, z, f.div(f.sqrt(f.MulAdd(long, long, f.Mul(high, high))), zoom), withMean)
	// The peak is at log(1 + excess/z). Where that would overflow, the 1 is nothing.
	excess := f.MulAdd(order, f.div(order, f.Add(f.Add(s.a, s.b), z)), order)
	huge := f.compare(f.Mul(z, f.Const(1/least)), Less, excess)
	peak = f.log1p(f.div(f.choose(huge, f.Mul(excess, f.Const(0x1p-50)), excess), z))
	return order, f.Add(peak, f.keep(huge, f.Const(50*math.Ln2))), s
}

func (f *Writer) besselK(nu, z Vec) Vec {
	order, peak, s := f.bessel(nu, z, false)
	root := f.exp(f.Mul(f.op(MulSub, order, peak, f.Add(s.a, s.b)), f.Const(0.5)))
	return f.Mul(f.Mul(root, f.Mul(s.area, f.Const(0.5))), root)
}

func (f *Writer) dLogBesselK(nu, z Vec) Vec {
	order, peak, s := f.bessel(nu, z, true)
	return f.flip(f.abs(f.Add(peak, f.keep(f.compare(order, NotEqual, f.Const(0)), s.mean))), nu)
}

func (f *Writer) maternSq(nu, square Vec) Vec {
	p := f.Precision
	nu = f.undefined(f.either(f.beyond(nu, rt.MaxOrder), f.compare(f.Const(0), NotLess, nu)), nu)
	// At 0 any argument will do, and a large one takes the fewest steps.
	inner := f.choose(f.compare(square, Equal, f.Const(0)), f.Const(1e4), f.atMost(square, maxArgument*maxArgument))
	s := f.integrateSaddle(nu, f.sqrt(inner), f.sqrt(f.MulAdd(nu, nu, inner)), false)

	shift := pick(p, 8.0, 4)
	y := f.Add(nu, f.Const(shift))
	inverse := f.div(f.Const(1), y)
	factor := f.Mul(s.area, f.sqrt(f.Mul(y, f.Const(1/(2*math.Pi)))))
	for k := range int(shift) {
		factor = f.Mul(factor, f.Mul(f.Add(nu, f.Const(float64(k))), inverse))
	}
	growth := f.log1p(f.atLeast(f.Mul(f.Sub(s.b, f.Const(shift)), inverse), pick(p, 0x1p-53, 0x1p-24)-1))
	exponent := f.minus(f.Sub(f.MulAdd(nu, growth, f.Const(shift)), f.stirlingRest(inverse)), s.b, 2)
	// At 0, y stands in for 1: it is above that limit, and NaN where ν is.
	value := f.choose(f.compare(square, Equal, f.Const(0)), y, f.Mul(factor, f.exp(exponent)))
	return f.atMost(value, 1)
}
