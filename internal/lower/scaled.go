package lower

import (
	"math"

	"github.com/kexpr/kexpr/internal/lower/refine"
	"github.com/kexpr/kexpr/internal/tape"
)

// A scaled value is core times a uniform factor, ±top/bottom and perhaps pi,
// that has not been applied yet. Holding the factor back pulls it out of sums,
// lets kernels with different lengths share one distance, and turns x/l - y/l
// into (x - y)/l, which stays accurate far from the origin.
type scaled struct {
	factor
	core tape.ID // the constant 1 when the whole value is uniform
}

type factor struct {
	top, bottom  tape.ID
	negative, pi bool
}

// An arithmetic computes with scaled values.
type arithmetic struct {
	*tape.Builder
	float32 bool
}

func (a arithmetic) unit() factor { return factor{top: a.One, bottom: a.One} }

func (a arithmetic) wrap(id tape.ID) scaled {
	if !a.IsUniform(id) {
		return scaled{a.unit(), id}
	}
	if v, ok := a.Literal(id); ok && v < 0 {
		return a.wrap(a.Constant(-v)).negated()
	}
	return scaled{factor{top: id, bottom: a.One}, a.One}
}

func (v scaled) negated() scaled {
	v.negative = !v.negative
	return v
}

func (a arithmetic) signedTop(f factor) tape.ID {
	top := f.top
	if f.pi {
		top = a.Emit(tape.Mul, top, a.Constant(math.Pi))
	}
	if f.negative {
		top = a.Emit(tape.Neg, top)
	}
	return top
}

// quick applies the factor with one multiplication.
func (a arithmetic) quick(v scaled) tape.ID {
	switch {
	case !a.inSafeRange(v.bottom):
		return a.exact(v)
	case v.negative && v.negated().factor == a.unit():
		return a.Emit(tape.Neg, v.core)
	}
	return a.Emit(tape.Mul, a.Emit(tape.Div, a.signedTop(v.factor), v.bottom), v.core)
}

// exact divides where the program does, for uses that would magnify the rounding
// of a reciprocal: 1 - r/49 must be 0 at r = 49.
func (a arithmetic) exact(v scaled) tape.ID {
	if bottom, ok := a.Literal(v.bottom); ok && a.inSafeRange(v.bottom) {
		if mantissa, _ := math.Frexp(bottom); mantissa == 0.5 {
			return a.quick(v)
		}
	}
	return a.Emit(tape.Div, a.Emit(tape.Mul, a.signedTop(v.factor), v.core), v.bottom)
}

// InSafeRange reports whether a few factors like v, held back, leave a value in range.
// A tape assumes so of the parameters that it reads.
func InSafeRange(v float64, float32 bool) bool { return refine.FormatOf(float32).IsSafe(v) }

func (a arithmetic) inSafeRange(id tape.ID) bool {
	v, ok := a.Value(id)
	return !ok || InSafeRange(v, a.float32)
}

func (a arithmetic) movable(v scaled) bool { return a.inSafeRange(v.top) && a.inSafeRange(v.bottom) }

func (a arithmetic) perElement(v scaled) bool { return a.Instr(v.top).Run || a.Instr(v.bottom).Run }

// loose applies a factor that cannot be moved out of a product or a reduction.
func (a arithmetic) loose(v scaled) scaled {
	if !a.movable(v) || a.perElement(v) {
		return scaled{a.unit(), a.quick(v)}
	}
	return v
}

// rewrap restores the rule that a uniform value has the core 1.
func (a arithmetic) rewrap(f factor, core tape.ID) scaled {
	if a.IsUniform(core) {
		f.top, core = a.Emit(tape.Mul, f.top, core), a.One
	}
	return scaled{f, core}
}

// join readies two operands of a product or quotient for their factors to be multiplied.
func (a arithmetic) join(u, v scaled) (scaled, scaled) {
	if u.core != a.One && v.core != a.One {
		return a.loose(u), a.loose(v)
	}
	if u.factor != a.unit() && v.factor != a.unit() && !(a.movable(u) && a.movable(v)) {
		return scaled{a.unit(), a.quick(u)}, scaled{a.unit(), a.quick(v)}
	}
	return u, v
}

func (a arithmetic) mul(u, v scaled) scaled {
	u, v = a.join(u, v)
	if u.pi && v.pi {
		v.top = a.Emit(tape.Mul, v.top, a.Constant(math.Pi))
	}
	f := factor{a.Emit(tape.Mul, u.top, v.top), a.Emit(tape.Mul, u.bottom, v.bottom), u.negative != v.negative, u.pi || v.pi}
	return a.rewrap(f, a.Emit(tape.Mul, u.core, v.core))
}

func (a arithmetic) div(u, v scaled) scaled {
	u, v = a.join(u, v)
	if v.pi {
		v.top = a.Emit(tape.Mul, v.top, a.Constant(math.Pi))
	}
	f := factor{a.Emit(tape.Mul, u.top, v.bottom), a.Emit(tape.Mul, u.bottom, v.top), u.negative != v.negative, u.pi}
	return a.rewrap(f, a.Emit(tape.Div, u.core, v.core))
}

func (a arithmetic) isNonnegative(v scaled) bool {
	return a.Nonnegative(v.top, v.bottom, v.core)
}

func (a arithmetic) add(u, v scaled) scaled {
	subtract := u.negative != v.negative
	if subtract && u.negative {
		u, v = v, u
	}
	common := a.unit()
	common.negative, u.negative, v.negative = u.negative, false, false

	var left, right tape.ID
	switch {
	case u.factor == v.factor && a.movable(u):
		u.negative = common.negative
		common, left, right = u.factor, u.core, v.core
	case !subtract && a.isNonnegative(u) && a.isNonnegative(v):
		left, right = a.quick(u), a.quick(v)
	default:
		left, right = a.exact(u), a.exact(v)
	}
	if subtract {
		return a.rewrap(common, a.Emit(tape.Sub, left, right))
	}
	return a.rewrap(common, a.Emit(tape.Add, left, right))
}

func (a arithmetic) sum(v scaled, n tape.Length) scaled {
	v = a.loose(v)
	return a.rewrap(v.factor, a.Reduce(tape.Sum, v.core, n))
}

func (a arithmetic) abs(v scaled) scaled {
	return scaled{factor{a.Emit(tape.Abs, v.top), a.Emit(tape.Abs, v.bottom), false, v.pi}, a.Emit(tape.Abs, v.core)}
}

func (a arithmetic) sqrt(v scaled) scaled {
	if v.negative || v.pi || v.core == a.One || !a.isNonnegative(v) {
		return a.wrap(a.Emit(tape.Sqrt, a.exact(v)))
	}
	return scaled{factor{top: a.Emit(tape.Sqrt, v.top), bottom: a.Emit(tape.Sqrt, v.bottom)}, a.Emit(tape.Sqrt, v.core)}
}

// upToSign returns id or its negative, without an absolute value that hides a difference of the points from refine.
func (a arithmetic) upToSign(id tape.ID) tape.ID {
	switch in := a.Instr(id); {
	case in.Op == tape.Abs:
		return in.Args[0]
	case in.Op == tape.Sin || in.Op == tape.SinPi || in.Op == tape.Neg:
		return a.Emit(in.Op, a.upToSign(in.Args[0]))
	case in.Op == tape.Mul && a.IsUniform(in.Args[0]):
		return a.Emit(in.Op, in.Args[0], a.upToSign(in.Args[1]))
	case (in.Op == tape.Mul || in.Op == tape.Div) && a.IsUniform(in.Args[1]):
		return a.Emit(in.Op, a.upToSign(in.Args[0]), in.Args[1])
	}
	return id
}

// call applies a function of one argument.
func (a arithmetic) call(op tape.Op, v scaled) scaled {
	if op == tape.Cos {
		v.core = a.upToSign(v.core)
	}
	switch {
	case op == tape.Neg:
		return v.negated()
	case op == tape.Abs:
		return a.abs(v)
	case op == tape.Sqrt:
		return a.sqrt(v)
	case op == tape.Sin && v.pi:
		op, v.pi = tape.SinPi, false
	case op == tape.Cos && v.pi:
		op, v.pi = tape.CosPi, false
	case op.Smooth():
		return a.wrap(a.Emit(op, a.quick(v)))
	}
	arg := a.exact(v)
	if z, ok := a.overOne(arg); ok && op == tape.Log {
		op, arg = tape.Log1p, z
	}
	return a.wrap(a.Emit(op, arg))
}
