package vector

import "github.com/kexpr/kexpr/internal/tape"

// Apply returns an element-wise operation of the tape, from tape.Add to
// tape.Atan. Each is within a few ulp over its whole range, except that results
// below the smallest normal number may be 0. No lane affects another.
func (f *Func) Apply(op tape.Op, args ...Vec) Vec {
	n := 0
	for _, arg := range args {
		n = max(n, len(arg))
	}
	switch op.Arity() {
	case 1:
		return unary[op](f, args[0])
	case 2:
		return binaries[op](f, args[0].Spread(n), args[1])
	}
	return f.choose(f.compare(args[0], less, args[1]), args[2], args[3]) // tape.IfLess
}

var unary = map[tape.Op]func(f *Func, x Vec) Vec{
	tape.Neg: (*Func).neg, tape.Abs: (*Func).abs, tape.Sqrt: (*Func).sqrt,
	tape.Exp: (*Func).exp, tape.Expm1: (*Func).expm1, tape.Log: (*Func).log, tape.Log1p: (*Func).log1p,
	tape.Sin: (*Func).sin, tape.Cos: (*Func).cos, tape.SinPi: (*Func).sinPi, tape.CosPi: (*Func).cosPi,
	tape.Tanh: (*Func).tanh, tape.Sinh: (*Func).sinh, tape.Cosh: (*Func).cosh,
	tape.Asin: (*Func).asin, tape.Acos: (*Func).acos, tape.Atan: (*Func).atan,
}

var binaries = map[tape.Op]func(f *Func, a, b Vec) Vec{
	tape.Add: (*Func).Add, tape.Sub: (*Func).Sub, tape.Mul: (*Func).Mul, tape.Div: (*Func).div,
	tape.Div0: (*Func).div0, tape.Min: (*Func).min, tape.Max: (*Func).max, tape.Pow: (*Func).pow,
}

// Add returns a + b.
func (f *Func) Add(a, b Vec) Vec { return f.op(opAdd, a, b) }

// Sub returns a - b.
func (f *Func) Sub(a, b Vec) Vec { return f.op(opSub, a, b) }

// Mul returns a * b.
func (f *Func) Mul(a, b Vec) Vec { return f.op(opMul, a, b) }

// MulAdd returns a*b + c, rounded once.
func (f *Func) MulAdd(a, b, c Vec) Vec { return f.op(opFMA, a, b, c) }

// AddByMultiplier returns a + b, like Add. Where a processor's adders and
// multipliers are separate units, it relieves a loop that has only sums.
func (f *Func) AddByMultiplier(a, b Vec) Vec { return f.MulAdd(b, f.Const(1), a) }

// Larger returns the larger of a and b in one instruction. It may drop a NaN.
func (f *Func) Larger(a, b Vec) Vec { return f.op(opMax, a, b) }

// Above returns v where it exceeds floor, and elsewhere the result of
// otherwise, whose code runs only when some lane needs it.
func (f *Func) Above(v Vec, floor, otherwise func() Vec) Vec {
	v = f.Var(v)
	f.rarely(f.compare(floor(), notLess, v), func() {
		other := otherwise()
		f.Set(v, f.choose(f.compare(floor(), less, v), v, other))
	})
	return v
}

// Total adds up the vectors of a bundle, lane by lane.
func (f *Func) Total(v Vec) Vec {
	if len(v) == 1 {
		return v
	}
	return f.Add(f.Total(v[:len(v)/2]), f.Total(v[len(v)/2:]))
}

func (f *Func) div(a, b Vec) Vec  { return f.op(opDiv, a, b) }
func (f *Func) div0(a, b Vec) Vec { return f.keep(f.compare(b, notEqual, f.Const(0)), f.div(a, b)) }
func (f *Func) sqrt(x Vec) Vec    { return f.op(opSqrt, x) }
func (f *Func) round(x Vec) Vec   { return f.op(opRound, x) }

func (f *Func) signBit() Vec  { return f.constant(f.Precision.signBit(), "the sign bit") }
func (f *Func) neg(x Vec) Vec { return f.op(opXor, x, f.signBit()) }
func (f *Func) abs(x Vec) Vec {
	return f.op(opAnd, x, f.constant(f.Precision.signBit()-1, "all but the sign"))
}
func (f *Func) flip(x, by Vec) Vec { return f.op(opXor, x, f.op(opAnd, by, f.signBit())) }

// Of the two orders, one yields the NaN, and no further bits can undo a NaN.
func (f *Func) min(a, b Vec) Vec { return f.op(opOr, f.op(opMin, a, b), f.op(opMin, b, a)) }
func (f *Func) max(a, b Vec) Vec { return f.op(opOr, f.op(opMax, a, b), f.op(opMax, b, a)) }

// atMost and atLeast clamp x, and keep a NaN.
func (f *Func) atMost(x Vec, limit float64) Vec  { return f.op(opMin, f.Const(limit), x) }
func (f *Func) atLeast(x Vec, limit float64) Vec { return f.op(opMax, f.Const(limit), x) }

// minus returns x - n*c, rounded once.
func (f *Func) minus(x, n Vec, c float64) Vec { return f.op(opFNMA, n, f.Const(c), x) }

func (f *Func) shiftLeft(x Vec, n int) Vec { return f.each(vectors, opShiftLeft, n, x) }

// A mask is a bundle of truth values, one for each lane.
type mask []reg

func (f *Func) compare(a Vec, predicate int, b Vec) mask {
	return mask(f.each(f.Target.masks, opCompare, predicate, a, b))
}

// beyond is set where x is NaN or at least limit in magnitude.
func (f *Func) beyond(x Vec, limit float64) mask { return f.compare(f.abs(x), notLess, f.Const(limit)) }

func (f *Func) either(a, b mask) mask {
	return mask(f.each(f.Target.masks, opEither, 0, Vec(a), Vec(b)))
}

func (f *Func) keep(m mask, v Vec) Vec         { return f.op(opKeep, Vec(m), v) }
func (f *Func) choose(m mask, yes, no Vec) Vec { return f.op(opSelect, Vec(m), yes, no) }

// chooseBySign returns yes where the sign bit of x is set, else no.
func (f *Func) chooseBySign(x, yes, no Vec) Vec {
	if f.Target.has(opSignMask) {
		x = f.each(f.Target.masks, opSignMask, 0, x)
	}
	return f.choose(mask(x), yes, no)
}

// horner returns the polynomial in x with the given coefficients, lowest first.
func (f *Func) horner(x Vec, coefficients []float64) Vec {
	last := len(coefficients) - 1
	p := f.Const(coefficients[last])
	for i := last - 1; i >= 0; i-- {
		p = f.MulAdd(p, x, f.Const(coefficients[i]))
	}
	return p
}
