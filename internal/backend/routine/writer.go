package routine

import (
	"fmt"
	"math"
	"slices"
)

// A Writer writes routines on a machine.
type Writer struct {
	Machine
	Precision Precision
}

// op is Do for bundles of one among longer ones.
func (f *Writer) op(op Op, args ...Vec) Vec {
	n := longest(args)
	for i, arg := range args {
		args[i] = arg.Spread(n)
	}
	return f.Do(op, args...)
}

func longest(bundles []Vec) int {
	return len(slices.MaxFunc(bundles, func(a, b Vec) int { return len(a) - len(b) }))
}

// Const returns c in every lane.
func (f *Writer) Const(c float64) Vec {
	return f.Bits(f.Precision.Bits(c), fmt.Sprintf("%.*g", pick(f.Precision, 10, 7), c))
}

func (f *Writer) pattern(bits uint64) Vec { return f.Bits(bits, fmt.Sprintf("%#x", bits)) }

// Add returns a + b.
func (f *Writer) Add(a, b Vec) Vec { return f.op(Add, a, b) }

// Sub returns a - b.
func (f *Writer) Sub(a, b Vec) Vec { return f.op(Sub, a, b) }

// Mul returns a * b.
func (f *Writer) Mul(a, b Vec) Vec { return f.op(Mul, a, b) }

// MulAdd returns a*b + c, rounded once.
func (f *Writer) MulAdd(a, b, c Vec) Vec { return f.op(MulAdd, a, b, c) }

func (f *Writer) mulSub(a, b, c Vec) Vec {
	if f.Has(MulSub) {
		return f.op(MulSub, a, b, c)
	}
	return f.MulAdd(a, b, f.neg(c))
}

// minus returns x - n*c, rounded once.
func (f *Writer) minus(x, n Vec, c float64) Vec { return f.op(NegMulAdd, n, f.Const(c), x) }

// horner returns the polynomial in x with the given coefficients, lowest first.
func (f *Writer) horner(x Vec, coefficients []float64) Vec {
	last := len(coefficients) - 1
	p := f.Const(coefficients[last])
	for i := last - 1; i >= 0; i-- {
		p = f.MulAdd(p, x, f.Const(coefficients[i]))
	}
	return p
}

func (f *Writer) div(a, b Vec) Vec  { return f.op(Div, a, b) }
func (f *Writer) div0(a, b Vec) Vec { return f.keep(f.compare(b, NotEqual, f.Const(0)), f.div(a, b)) }
func (f *Writer) sqrt(x Vec) Vec    { return f.op(Sqrt, x) }
func (f *Writer) round(x Vec) Vec   { return f.op(Round, x) }

func (f *Writer) signBit() Vec       { return f.Bits(f.Precision.signBit(), "the sign bit") }
func (f *Writer) flip(x, by Vec) Vec { return f.op(Xor, x, f.op(And, by, f.signBit())) }

func (f *Writer) neg(x Vec) Vec {
	if f.Has(Neg) {
		return f.op(Neg, x)
	}
	return f.op(Xor, x, f.signBit())
}

func (f *Writer) abs(x Vec) Vec {
	if f.Has(Abs) {
		return f.op(Abs, x)
	}
	return f.op(And, x, f.Bits(f.Precision.signBit()-1, "all but the sign"))
}

// smaller is Larger's opposite.
func (f *Writer) smaller(a, b Vec) Vec { return f.extreme(Min, MinOrSecond, a, b) }

// Larger returns the larger of a and b as cheaply as it can. It keeps a NaN in
// b, and may drop one in a.
func (f *Writer) Larger(a, b Vec) Vec { return f.extreme(Max, MaxOrSecond, a, b) }

func (f *Writer) extreme(strict, loose Op, a, b Vec) Vec {
	switch {
	case f.Has(strict):
		return f.op(strict, a, b)
	case f.Has(loose):
		return f.op(loose, a, b)
	case strict == Min:
		return f.choose(f.compare(a, Less, b), a, b)
	}
	return f.choose(f.compare(b, Less, a), a, b)
}

func (f *Writer) min(a, b Vec) Vec { return f.keepingNaN(Min, f.smaller, a, b) }
func (f *Writer) max(a, b Vec) Vec { return f.keepingNaN(Max, f.Larger, a, b) }

func (f *Writer) keepingNaN(strict Op, loose func(a, b Vec) Vec, a, b Vec) Vec {
	if f.Has(strict) {
		return f.op(strict, a, b)
	}
	// Of the two orders, one yields the NaN, and no further bits can undo a NaN.
	return f.op(Or, loose(a, b), loose(b, a))
}

// atMost and atLeast clamp x, and keep a NaN.
func (f *Writer) atMost(x Vec, limit float64) Vec  { return f.smaller(f.Const(limit), x) }
func (f *Writer) atLeast(x Vec, limit float64) Vec { return f.Larger(f.Const(limit), x) }

// finitePower returns a power of two, or the largest one in place of +Inf.
func (f *Writer) finitePower(power Vec) Vec {
	largest := math.Ldexp(1, f.Precision.bias())
	if f.Has(MinPower) {
		return f.op(MinPower, power, f.Const(largest))
	}
	return f.atMost(power, largest)
}

// A mask is a bundle of truth values, one for each lane.
type mask Vec

func (f *Writer) compare(a Vec, relation Op, b Vec) mask { return mask(f.op(relation, a, b)) }
func (f *Writer) either(a, b mask) mask                  { return mask(f.op(Either, Vec(a), Vec(b))) }
func (f *Writer) choose(m mask, yes, no Vec) Vec         { return f.op(Select, Vec(m), yes, no) }

// rarely runs body when m is set in some lane. It must leave other lanes alone.
func (f *Writer) rarely(m mask, body func()) { f.Rarely(Vec(m), body) }

// beyond is set where x is NaN or at least limit in magnitude.
func (f *Writer) beyond(x Vec, limit float64) mask {
	return f.compare(f.abs(x), NotLess, f.Const(limit))
}

func (f *Writer) keep(m mask, v Vec) Vec {
	if f.Has(Keep) {
		return f.op(Keep, Vec(m), v)
	}
	return f.choose(m, v, f.Const(0))
}

// chooseBySign returns yes where the sign bit of x is set, else no.
func (f *Writer) chooseBySign(x, yes, no Vec) Vec {
	if f.Has(SelectBySign) {
		return f.op(SelectBySign, x, yes, no)
	}
	return f.choose(mask(f.op(Negative, x)), yes, no)
}

// Above returns v where it exceeds floor, and elsewhere the result of
// otherwise, whose code runs only when some lane needs it.
func (f *Writer) Above(v Vec, floor, otherwise func() Vec) Vec {
	v = f.Var(v)
	f.rarely(f.compare(floor(), NotLess, v), func() {
		other := otherwise()
		f.Set(v, f.choose(f.compare(floor(), Less, v), v, other))
	})
	return v
}
