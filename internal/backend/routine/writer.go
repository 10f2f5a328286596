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

	// ShortChains trades an operation for half the latency of a long polynomial,
	// on a processor with more pipes than a bundle can fill.
	ShortChains bool
}

// op is Do on any machine, and for bundles of one among longer ones.
func (f *Writer) op(op Op, args ...Vec) Vec {
	if op >= Neg && !f.Has(op) {
		return f.substitute(op, args[0], args[1:]...)
	}
	n := longest(args)
	for i, arg := range args {
		args[i] = arg.Spread(n)
	}
	return f.Do(op, args...)
}

// substitute makes an optional operation from others.
func (f *Writer) substitute(op Op, a Vec, rest ...Vec) Vec {
	switch op {
	case Neg:
		return f.op(Xor, a, f.signBit())
	case Abs:
		return f.op(And, a, f.Bits(f.Precision.signBit()-1, "all but the sign"))
	case MulSub:
		return f.MulAdd(a, rest[0], f.neg(rest[1]))
	case Keep:
		return f.op(Select, a, rest[0], f.Const(0))
	case SelectBySign:
		return f.op(Select, f.op(Negative, a), rest[0], rest[1])
	case Min: // of the two orders, one yields the NaN, and no further bits can undo a NaN
		return f.op(Or, f.op(MinOrSecond, a, rest[0]), f.op(MinOrSecond, rest[0], a))
	case Max:
		return f.op(Or, f.op(MaxOrSecond, a, rest[0]), f.op(MaxOrSecond, rest[0], a))
	case MinOrSecond:
		return f.op(Select, f.op(Less, a, rest[0]), a, rest[0])
	case MaxOrSecond:
		return f.op(Select, f.op(Less, rest[0], a), a, rest[0])
	}
	return f.op(f.cheaper(Min, MinOrSecond), a, rest[0]) // MinPower; the rest are asked only of those that have them
}

// cheaper returns the first operation if the machine has it, and else the second.
func (f *Writer) cheaper(first, second Op) Op {
	if f.Has(first) {
		return first
	}
	return second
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

// minus returns x - n*c, rounded once.
func (f *Writer) minus(x, n Vec, c float64) Vec { return f.op(NegMulAdd, n, f.Const(c), x) }

// horner returns the polynomial in x with the given coefficients, lowest first.
func (f *Writer) horner(x Vec, coefficients []float64) Vec {
	last := len(coefficients) - 1
	if f.ShortChains && last >= 8 {
		var halves [2][]float64
		for i, c := range coefficients[1:] {
			halves[i%2] = append(halves[i%2], c)
		}
		square := f.Mul(x, x)
		return f.MulAdd(f.MulAdd(f.horner(square, halves[1]), x, f.horner(square, halves[0])), x, f.Const(coefficients[0]))
	}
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
func (f *Writer) neg(x Vec) Vec     { return f.op(Neg, x) }
func (f *Writer) abs(x Vec) Vec     { return f.op(Abs, x) }
func (f *Writer) min(a, b Vec) Vec  { return f.op(Min, a, b) }
func (f *Writer) max(a, b Vec) Vec  { return f.op(Max, a, b) }

func (f *Writer) signBit() Vec       { return f.Bits(f.Precision.signBit(), "the sign bit") }
func (f *Writer) flip(x, by Vec) Vec { return f.op(Xor, x, f.op(And, by, f.signBit())) }

// Larger returns the larger of a and b as cheaply as it can. It keeps a NaN in
// b, and may drop one in a.
func (f *Writer) Larger(a, b Vec) Vec { return f.op(f.cheaper(Max, MaxOrSecond), a, b) }

// atMost and atLeast clamp x, and keep a NaN.
func (f *Writer) atMost(x Vec, limit float64) Vec {
	return f.op(f.cheaper(Min, MinOrSecond), f.Const(limit), x)
}
func (f *Writer) atLeast(x Vec, limit float64) Vec { return f.Larger(f.Const(limit), x) }

// A mask is a bundle of truth values, one for each lane.
type mask Vec

func (f *Writer) compare(a Vec, relation Op, b Vec) mask { return mask(f.op(relation, a, b)) }
func (f *Writer) either(a, b mask) mask                  { return mask(f.op(Either, Vec(a), Vec(b))) }
func (f *Writer) keep(m mask, v Vec) Vec                 { return f.op(Keep, Vec(m), v) }
func (f *Writer) choose(m mask, yes, no Vec) Vec         { return f.op(Select, Vec(m), yes, no) }

// undefined returns v, but NaN where m is set.
func (f *Writer) undefined(m mask, v Vec) Vec { return f.choose(m, f.Const(math.NaN()), v) }

// rarely runs body when m is set in some lane. It must leave other lanes alone.
func (f *Writer) rarely(m mask, body func()) { f.Rarely(Vec(m), body) }

// iterate repeats step while its mask is set in some lane. Further steps must not change a lane's result.
func (f *Writer) iterate(limit int, step func() mask) {
	f.Iterate(limit, func() Vec { return Vec(step()) })
}

// beyond is set where x is NaN or at least limit in magnitude.
func (f *Writer) beyond(x Vec, limit float64) mask {
	return f.compare(f.abs(x), NotLess, f.Const(limit))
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
