package routine

import (
	"math"
	"sync"

	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

func init() {
	unary[tape.Gamma] = (*Writer).gamma
	unary[tape.Lgamma] = (*Writer).lgamma
	unary[tape.Digamma] = (*Writer).digamma
	unary[tape.Trigamma] = (*Writer).trigamma
}

func (f *Writer) gamma(x Vec) Vec {
	const last = 200 // beyond which every product has overflowed
	near, product := f.reduceGamma(f.atMost(x, last), last)
	inverse := f.Add(near, f.Const(1))
	low := f.compare(x, Less, f.Const(0.5))
	value := f.div(f.choose(low, f.Const(1), product), f.choose(low, f.Mul(inverse, product), inverse))
	return f.undefined(f.isPole(x), value)
}

// reduceGamma takes x to the 1 + r that is nearest 1, in at most so many whole steps. It
// returns 1/Γ(1 + r) - 1, and the product of the numbers passed, all of them exact. That
// is Γ(x)/Γ(1 + r) from x = ½ up, and its inverse below.
func (f *Writer) reduceGamma(x Vec, steps int) (near, product Vec) {
	r := f.Sub(x, f.floor(f.Add(x, f.Const(0.5))))
	r = f.choose(f.compare(f.abs(x), Less, f.Const(0.5)), x, r) // where that sum may round up
	near = f.Mul(r, f.horner(r, economize(func(i int) float64 { return inverseGamma()[i+1] }, -0.5, 0.5, pick(f.Precision, 16, 8))))
	low := f.compare(x, Less, f.Const(0.5))
	step := f.choose(low, f.Const(-1), f.Const(1))
	end := f.Mul(f.Sub(x, f.Const(0.5)), step)
	product, factor := f.Var(f.choose(low, r, f.Const(1))), f.Var(r)
	f.iterate(steps, func() mask {
		f.Set(factor, f.Add(factor, step))
		more := f.compare(f.Mul(factor, step), Less, end)
		f.Set(product, f.choose(more, f.Mul(product, factor), product))
		return more
	})
	return near, product
}

func (f *Writer) isPole(x Vec) mask { return f.compare(x, Equal, f.atMost(f.round(x), 0)) }

// lgamma keeps its relative accuracy at 1 and 2, where the product less 1 is exact.
func (f *Writer) lgamma(x Vec) Vec {
	const far = 16
	one := f.Const(1)
	near, product := f.reduceGamma(f.keep(f.compare(f.abs(x), Less, f.Const(far)), x), far+1)
	low := f.compare(x, Less, f.Const(0.5))
	value := f.Var(f.log1p(f.choose(low, near, f.div(f.Sub(f.Sub(product, one), near), f.Add(near, one)))))
	f.rarely(f.either(f.compare(x, Less, f.Const(0.5)), f.beyond(x, far)), func() {
		f.Comment("The logarithm of Γ below ½, or by Stirling's series.")
		for i := range x {
			x, value, product := x[i:i+1], value[i:i+1], product[i:i+1]
			a := f.abs(x)
			stirling := f.MulAdd(f.Sub(a, f.Const(0.5)), f.Sub(f.log(a), f.Const(1)),
				f.Add(f.stirlingRest(f.div(f.Const(1), a)), f.Const(0.4189385332046727417803297364056176398614))) // (log 2π - 1)/2
			large := f.beyond(x, far)
			size := f.choose(large, stirling, value)
			divisor := f.choose(large, f.Mul(f.sinPi(x), f.Mul(x, f.Const(1/math.Pi))), product) // by reflection
			f.Set(value, f.choose(f.compare(x, Less, f.Const(0.5)), f.neg(f.Add(size, f.log(f.abs(divisor)))), size))
		}
	})
	return f.undefined(f.isPole(x), value)
}

// bernoulli returns the sum over n = 2, 4, ... of B(n)/divisor(n)·inverse**(n - 2).
func (f *Writer) bernoulli(inverse Vec, divisor func(n int) int) Vec {
	coefficients := make([]float64, pick(f.Precision, len(rt.Bernoulli), 4))
	for i := range coefficients {
		coefficients[i] = rt.Bernoulli[i] / float64(divisor(2*i+2))
	}
	return f.horner(f.Mul(inverse, inverse), coefficients)
}

// stirlingRest returns log Γ(y) - (y - ½)log y + y - ½log 2π, given 1/y.
func (f *Writer) stirlingRest(inverse Vec) Vec {
	return f.Mul(inverse, f.bernoulli(inverse, func(n int) int { return n * (n - 1) }))
}

// shiftGamma moves x, or 1 - x if x is negative, up to a y that suits the asymptotic
// series. It adds up the term of 1/a for each a that it passes.
func (f *Writer) shiftGamma(x Vec, term func(inverse Vec) Vec) (y, sum Vec) {
	shift := pick(f.Precision, 10, 5)
	a := f.choose(f.compare(x, Less, f.Const(0)), f.Sub(f.Const(1), x), x)
	offsets := make([]float64, shift)
	for i := range offsets {
		offsets[i] = float64(shift - 1 - i)
	}
	sum = f.Var(f.Const(0).Spread(len(x)))
	f.ForEach(offsets, "whole numbers", func(k Vec) { f.Set(sum, f.Add(sum, term(f.div(f.Const(1), f.Add(a, k))))) })
	return f.Add(a, f.Const(float64(shift))), sum
}

// reflect replaces value, where x is negative, by a function of it and of π/sin(πx).
func (f *Writer) reflect(x, value Vec, formula func(x, value, cosecant Vec) Vec) Vec {
	value = f.Var(value)
	f.rarely(f.compare(x, Less, f.Const(0)), func() {
		f.Comment("Reflection, for a negative argument.")
		for i := range x {
			x, value := x[i:i+1], value[i:i+1]
			reflected := formula(x, value, f.div(f.Const(math.Pi), f.sinPi(x)))
			f.Set(value, f.choose(f.compare(x, Less, f.Const(0)), reflected, value))
		}
	})
	return f.undefined(f.isPole(x), value)
}

func (f *Writer) digamma(x Vec) Vec {
	y, sum := f.shiftGamma(x, func(inverse Vec) Vec { return inverse })
	inverse := f.div(f.Const(1), y)
	rest := f.MulAdd(f.bernoulli(inverse, func(n int) int { return n }), inverse, f.Const(0.5))
	return f.reflect(x, f.Sub(f.log(y), f.MulAdd(rest, inverse, sum)), func(x, value, cosecant Vec) Vec {
		return f.op(NegMulAdd, cosecant, f.cosPi(x), value)
	})
}

func (f *Writer) trigamma(x Vec) Vec {
	y, sum := f.shiftGamma(x, func(inverse Vec) Vec { return f.Mul(inverse, inverse) })
	inverse := f.div(f.Const(1), y)
	rest := f.MulAdd(f.MulAdd(f.bernoulli(inverse, func(int) int { return 1 }), inverse, f.Const(0.5)), inverse, f.Const(1))
	return f.reflect(x, f.MulAdd(rest, inverse, sum), func(_, value, cosecant Vec) Vec {
		return f.op(MulSub, cosecant, cosecant, value)
	})
}

// inverseGamma returns the power series of 1/Γ(1 + r), whose logarithm has the
// derivative γ - ζ(2)r + ζ(3)r² - ...
var inverseGamma = sync.OnceValue(func() (series [40]float64) {
	slope := [len(series)]float64{0.5772156649015328606065120900824024310422}
	series[0] = 1
	for n := 1; n < len(series); n++ {
		slope[n] = alternate(n) * zeta(n+1)
		for k := range n {
			series[n] += float64(slope[k] * series[n-1-k])
		}
		series[n] /= float64(n)
	}
	return series
})

// zeta returns ζ(s) for s ≥ 2, by the Euler-Maclaurin formula.
func zeta(s int) float64 {
	const from = 16
	power := func(base int) float64 {
		p := 1.0
		for range s {
			p *= float64(base)
		}
		return 1 / p
	}
	tail, weight := from/float64(s-1)+0.5, float64(s)/(2*from)
	for i, b := range rt.Bernoulli {
		tail += float64(b * weight)
		weight *= float64((s+2*i+1)*(s+2*i+2)) / float64((2*i+3)*(2*i+4)*from*from)
	}
	sum := float64(tail * power(from))
	for base := from - 1; base > 0; base-- {
		sum += power(base)
	}
	return sum
}
