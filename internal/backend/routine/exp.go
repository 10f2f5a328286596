package routine

import (
	"math"

	"github.com/kexpr/kexpr/internal/tape"
)

func init() {
	unary[tape.Exp] = (*Writer).exp
	unary[tape.Expm1] = (*Writer).expm1
	unary[tape.Tanh] = (*Writer).tanh
	unary[tape.Sinh] = (*Writer).sinh
	unary[tape.Cosh] = (*Writer).cosh
}

func (f *Writer) exp(x Vec) Vec { return f.expSum(x, nil, true) }

// ExpNonPositive returns e**x for an x that is never above 0, which saves a few
// instructions. The result is at most 1.
func (f *Writer) ExpNonPositive(x Vec) Vec { return f.expSum(x, nil, false) }

// expSum returns e**(x + tail). The tail is small, or nil for none.
func (f *Writer) expSum(x, tail Vec, mayOverflow bool) Vec {
	p, bias := f.Precision, float64(f.Precision.bias())
	if mayOverflow {
		x = f.atMost(x, (bias+1.2)*math.Ln2)
	}
	if tables, ok := f.Machine.(TableMachine); ok && tables.TableSize() > 0 && f.Has(Scale) {
		return f.expByScaling(tables, x, tail)
	}
	// At the lower limit the power of two has the bits of 0.
	shifted, _, r := f.reduceExp(f.atLeast(x, -bias*math.Ln2), tail, p.shifter()+bias)
	e := f.expNear0(r, math.Ln2/2, pick(p, 10, 6))
	power := f.Shift(shifted, p.fraction())
	if mayOverflow {
		// The power overflows before the result does, so e takes its last factor of 2.
		finite := f.op(MinPower, power, f.Const(math.Ldexp(1, p.bias())))
		e, power = f.MulAdd(e, f.keep(f.compare(finite, Less, power), f.Const(1)), e), finite
	}
	return f.Mul(e, power)
}

// expByScaling needs no lower limit, since it masks out what would be subnormal.
func (f *Writer) expByScaling(tables TableMachine, x, tail Vec) Vec {
	p := f.Precision
	// A table of 16 or 32 entries saves four terms of the polynomial.
	steps := float64(tables.TableSize())
	shifted, n, r := f.reduceExp(x, tail, p.shifter()/steps)
	root := tables.Lookup(shifted, rootsOfTwo(tables.TableSize()), "roots of 2")
	return f.scale(f.Mul(f.expNear0(r, math.Ln2/2/steps, pick(p, 6, 2)), root), n)
}

// scale returns v * 2**floor(n), or 0 where that power would be subnormal.
// It goes vector by vector, since there may be few mask registers.
func (f *Writer) scale(v, n Vec) (scaled Vec) {
	for i := range v {
		normal := f.compare(n[i:i+1], NotLess, f.Const(float64(1-f.Precision.bias())))
		scaled = append(scaled, f.op(Scale, Vec(normal), v[i:i+1], n[i:i+1])...)
	}
	return scaled
}

// reduceExp writes x + tail as n log 2 + r, where n is a multiple of the
// shifter's last place. It also returns shifter + n.
func (f *Writer) reduceExp(x, tail Vec, shifter float64) (shifted, n, r Vec) {
	hi, lo := f.Precision.ln2()
	shifted = f.MulAdd(x, f.Const(math.Log2E), f.Const(shifter))
	n = f.Sub(shifted, f.Const(shifter))
	r = f.minus(f.minus(x, n, hi), n, lo)
	if tail != nil {
		r = f.Add(r, tail)
	}
	return shifted, n, r
}

// expNear0 returns e**r for r within the radius. With an even degree the
// constant term comes out as exactly 1.
func (f *Writer) expNear0(r Vec, radius float64, degree int) Vec {
	return f.horner(r, economize(inverseFactorial, -radius, radius, degree))
}

// halfExpm1 returns (e**x - 1)/2, which is finite wherever sinh is, for x ≥ -50.
func (f *Writer) halfExpm1(x Vec) Vec {
	p, bias := f.Precision, float64(f.Precision.bias())
	shifted, _, r := f.reduceExp(f.atMost(x, (bias+2.2)*math.Ln2), nil, p.shifter()+bias-2)
	series := func(i int) float64 { return inverseFactorial(i + 2) }
	e := f.MulAdd(f.Mul(f.horner(r, economize(series, -math.Ln2/2, math.Ln2/2, pick(p, 10, 4))), r), r, r)
	power := f.Shift(shifted, p.fraction())
	quarter := f.MulAdd(e, power, f.Sub(power, f.Const(0.25)))
	return f.Add(quarter, quarter)
}

func (f *Writer) expm1(x Vec) Vec {
	half := f.halfExpm1(f.atLeast(x, -50))
	return f.Add(half, half)
}

func (f *Writer) tanh(x Vec) Vec {
	a := f.atMost(f.abs(x), 25)
	half := f.halfExpm1(f.Add(a, a))
	return f.flip(f.div(half, f.Add(half, f.Const(1))), x)
}

// sinh is (E + E/(E+1))/2 for E = e**|x| - 1.
func (f *Writer) sinh(x Vec) Vec {
	half := f.halfExpm1(f.abs(x))
	small := f.atMost(half, 1e20)
	return f.flip(f.Add(half, f.div(small, f.MulAdd(small, f.Const(2), f.Const(1)))), x)
}

func (f *Writer) cosh(x Vec) Vec {
	half := f.Add(f.halfExpm1(f.abs(x)), f.Const(0.5))
	return f.Add(half, f.div(f.Const(0.25), half))
}
