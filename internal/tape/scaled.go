package tape

import "math"

// A scaled value is core times a uniform factor, ±top/bottom and perhaps pi,
// that has not been applied yet. Holding the factor back pulls it out of sums,
// lets kernels with different lengths share one distance, and turns x/l - y/l
// into (x - y)/l, which stays accurate far from the origin.
type scaled struct {
	factor
	core ID // the constant 1 when the whole value is uniform
}

type factor struct {
	top, bottom  ID
	negative, pi bool
}

// An arithmetic computes with scaled values.
type arithmetic struct {
	*builder
	float32 bool
}

func (a arithmetic) unit() factor { return factor{top: a.one, bottom: a.one} }

func (a arithmetic) wrap(id ID) scaled {
	if !a.uniform(id) {
		return scaled{a.unit(), id}
	}
	if v, ok := a.constValue(id); ok && v < 0 {
		return a.wrap(a.constant(-v)).negated()
	}
	return scaled{factor{top: id, bottom: a.one}, a.one}
}

func (v scaled) negated() scaled {
	v.negative = !v.negative
	return v
}

func (a arithmetic) signedTop(f factor) ID {
	top := f.top
	if f.pi {
		top = a.emit(Mul, top, a.constant(math.Pi))
	}
	if f.negative {
		top = a.emit(Neg, top)
	}
	return top
}

// quick applies the factor with one multiplication.
func (a arithmetic) quick(v scaled) ID {
	switch {
	case !a.tame(v.bottom):
		return a.exact(v)
	case v.negative && v.negated().factor == a.unit():
		return a.emit(Neg, v.core)
	}
	return a.emit(Mul, a.emit(Div, a.signedTop(v.factor), v.bottom), v.core)
}

// exact divides where the program does, for uses that would magnify the rounding
// of a reciprocal: 1 - r/49 must be 0 at r = 49.
func (a arithmetic) exact(v scaled) ID {
	if bottom, ok := a.constValue(v.bottom); ok && a.tame(v.bottom) {
		if mantissa, _ := math.Frexp(bottom); mantissa == 0.5 {
			return a.quick(v)
		}
	}
	return a.emit(Div, a.emit(Mul, a.signedTop(v.factor), v.core), v.bottom)
}

// Tame reports whether a few factors like v, held back, leave a value in range.
// A tape assumes so of the parameters that it reads.
func Tame(v float64, float32 bool) bool {
	limit := 0x1p100
	if float32 {
		limit = 0x1p20
	}
	return 1/limit <= math.Abs(v) && math.Abs(v) <= limit
}

func (a arithmetic) tame(id ID) bool {
	v, ok := a.values[id]
	return !ok || Tame(v, a.float32)
}

func (a arithmetic) tamed(v scaled) bool { return a.tame(v.top) && a.tame(v.bottom) }

func (a arithmetic) perElement(v scaled) bool { return a.instrs[v.top].Run || a.instrs[v.bottom].Run }

// loose applies a factor that cannot be moved out of a product or a reduction.
func (a arithmetic) loose(v scaled) scaled {
	if !a.tamed(v) || a.perElement(v) {
		return scaled{a.unit(), a.quick(v)}
	}
	return v
}

// rewrap restores the rule that a uniform value has the core 1.
func (a arithmetic) rewrap(f factor, core ID) scaled {
	if a.uniform(core) {
		f.top, core = a.emit(Mul, f.top, core), a.one
	}
	return scaled{f, core}
}

// join readies two operands of a product or quotient for their factors to be multiplied.
func (a arithmetic) join(u, v scaled) (scaled, scaled) {
	if u.core != a.one && v.core != a.one {
		return a.loose(u), a.loose(v)
	}
	if u.factor != a.unit() && v.factor != a.unit() && !(a.tamed(u) && a.tamed(v)) {
		return scaled{a.unit(), a.quick(u)}, scaled{a.unit(), a.quick(v)}
	}
	return u, v
}

func (a arithmetic) mul(u, v scaled) scaled {
	u, v = a.join(u, v)
	if u.pi && v.pi {
		v.top = a.emit(Mul, v.top, a.constant(math.Pi))
	}
	f := factor{a.emit(Mul, u.top, v.top), a.emit(Mul, u.bottom, v.bottom), u.negative != v.negative, u.pi || v.pi}
	return a.rewrap(f, a.emit(Mul, u.core, v.core))
}

func (a arithmetic) div(u, v scaled) scaled {
	u, v = a.join(u, v)
	if v.pi {
		v.top = a.emit(Mul, v.top, a.constant(math.Pi))
	}
	f := factor{a.emit(Mul, u.top, v.bottom), a.emit(Mul, u.bottom, v.top), u.negative != v.negative, u.pi}
	return a.rewrap(f, a.emit(Div, u.core, v.core))
}

func (a arithmetic) isNonnegative(v scaled) bool {
	return a.allNonnegative([]ID{v.top, v.bottom, v.core})
}

func (a arithmetic) add(u, v scaled) scaled {
	subtract := u.negative != v.negative
	if subtract && u.negative {
		u, v = v, u
	}
	common := a.unit()
	common.negative, u.negative, v.negative = u.negative, false, false

	var left, right ID
	switch {
	case u.factor == v.factor && a.tamed(u):
		u.negative = common.negative
		common, left, right = u.factor, u.core, v.core
	case !subtract && a.isNonnegative(u) && a.isNonnegative(v):
		left, right = a.quick(u), a.quick(v)
	default:
		left, right = a.exact(u), a.exact(v)
	}
	switch {
	case !subtract:
		return a.rewrap(common, a.emit(Add, left, right))
	case right == a.one && a.instrs[left].Op == Exp:
		return a.rewrap(common, a.emit(Expm1, a.instrs[left].Args[0]))
	case left == a.one && a.instrs[right].Op == Exp:
		return a.rewrap(common, a.emit(Expm1, a.instrs[right].Args[0])).negated()
	case left == a.one && (a.instrs[right].Op == Cos || a.instrs[right].Op == CosPi):
		return a.rewrap(common, a.versine(a.instrs[right]))
	}
	return a.rewrap(common, a.emit(Sub, left, right))
}

// versine returns 1 - cos(t) as 2*sin(t/2)², which does not cancel for a small t.
func (a arithmetic) versine(cos Instr) ID {
	sin := Sin
	if cos.Op == CosPi {
		sin = SinPi
	}
	s := a.emit(sin, a.emit(Mul, a.constant(0.5), cos.Args[0]))
	return a.emit(Mul, a.constant(2), a.emit(Mul, s, s))
}

func (a arithmetic) sum(v scaled, n Length) scaled {
	v = a.loose(v)
	return a.rewrap(v.factor, a.reduce(Sum, v.core, n))
}

func (a arithmetic) abs(v scaled) scaled {
	return scaled{factor{a.emit(Abs, v.top), a.emit(Abs, v.bottom), false, v.pi}, a.emit(Abs, v.core)}
}

func (a arithmetic) sqrt(v scaled) scaled {
	if v.negative || v.pi || v.core == a.one || !a.isNonnegative(v) {
		return a.wrap(a.emit(Sqrt, a.exact(v)))
	}
	return scaled{factor{top: a.emit(Sqrt, v.top), bottom: a.emit(Sqrt, v.bottom)}, a.emit(Sqrt, v.core)}
}

// overOne returns z if id is 1 + z or 1 - (-z).
func (a arithmetic) overOne(id ID) (ID, bool) {
	switch in := a.instrs[id]; {
	case in.Op == Add && in.Args[0] == a.one:
		return in.Args[1], true
	case in.Op == Add && in.Args[1] == a.one:
		return in.Args[0], true
	case in.Op == Sub && in.Args[0] == a.one:
		return a.emit(Neg, in.Args[1]), true
	}
	return 0, false
}

// call applies a function of one argument.
func (a arithmetic) call(op Op, v scaled) scaled {
	switch {
	case op == Neg:
		return v.negated()
	case op == Abs:
		return a.abs(v)
	case op == Sqrt:
		return a.sqrt(v)
	case op == Sin && v.pi:
		op, v.pi = SinPi, false
	case op == Cos && v.pi:
		op, v.pi = CosPi, false
	case op == Exp || op == Tanh || op == Sinh || op == Cosh || op == Atan:
		return a.wrap(a.emit(op, a.quick(v)))
	}
	arg := a.exact(v)
	if z, ok := a.overOne(arg); ok && op == Log {
		op, arg = Log1p, z
	}
	return a.wrap(a.emit(op, arg))
}

func (a arithmetic) pow(base, exponent scaled) scaled {
	power := a.exact(exponent)
	p, constant := a.constValue(power)
	switch {
	case constant && p == 1:
		return base
	case constant && p == 2:
		return a.mul(base, base)
	case constant && p == 0.5:
		return a.sqrt(base)
	}
	b := a.exact(base)

	// Rounding 1 + z costs as many ulp as the power is large.
	mild := constant && (math.Abs(p) <= 8 || math.Abs(p) <= 256 && !a.float32)
	z, isOverOne := a.overOne(b)
	aboveOne := isOverOne && a.nonnegative[z]
	switch {
	case aboveOne && !mild:
		return a.wrap(a.emit(Exp, a.emit(Mul, power, a.emit(Log1p, z))))
	case constant && 2*p == math.Floor(2*p) && math.Abs(p) <= 1024:
		return a.wrap(a.halfPowers(b, int(2*p)))
	case aboveOne:
		return a.wrap(a.emit(Exp, a.emit(Mul, power, a.emit(Log, b))))
	}
	return a.wrap(a.emit(Pow, b, power))
}

// halfPowers returns base^(halves/2) by squaring.
func (a arithmetic) halfPowers(base ID, halves int) ID {
	if halves < 0 {
		return a.emit(Div, a.one, a.halfPowers(base, -halves))
	}
	result := a.one
	if halves%2 == 1 {
		result = a.emit(Sqrt, base)
	}
	for n := halves / 2; n > 0; n /= 2 {
		if n%2 == 1 {
			result = a.emit(Mul, result, base)
		}
		base = a.emit(Mul, base, base)
	}
	return result
}
