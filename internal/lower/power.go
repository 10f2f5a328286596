package lower

import (
	"math"

	"github.com/kexpr/kexpr/internal/tape"
)

// pow multiplies where it can, and takes a high power of 1 + z from log1p(z).
func (a arithmetic) pow(base, exponent scaled) scaled {
	power := a.exact(exponent)
	p, constant := a.Literal(power)
	switch {
	case constant && p == 1:
		return base
	case constant && p == 2:
		if op := a.Instr(base.core).Op; op == tape.Sin || op == tape.SinPi {
			base.core = a.upToSign(base.core)
		}
		return a.mul(base, base)
	case constant && p == 0.5:
		return a.sqrt(base)
	}
	b := a.exact(base)

	// Rounding 1 + z costs as many ulp as the power is large.
	mild := constant && (math.Abs(p) <= 8 || math.Abs(p) <= 256 && !a.float32)
	z, isOverOne := a.overOne(a.withoutFloor(b))
	aboveOne := isOverOne && a.Nonnegative(z)
	byLog1p := func() tape.ID { return a.Emit(tape.Exp, a.Emit(tape.Mul, power, a.Emit(tape.Log1p, z))) }
	var result tape.ID
	switch {
	case aboveOne && !mild:
		return a.wrap(byLog1p())
	case constant && 2*p == math.Floor(2*p) && math.Abs(p) <= 1024:
		result = a.halfPowers(b, int(2*p))
	case aboveOne:
		result = a.Emit(tape.Exp, a.Emit(tape.Mul, power, a.Emit(tape.Log, b)))
	default:
		result = a.Emit(tape.Pow, b, power)
	}
	// A base of either sign needs both forms, which is worth it only for a power that is high indeed.
	if isOverOne && !(constant && (math.Abs(p) <= 32 || math.Abs(p) <= 1024 && !a.float32)) {
		result = a.Emit(tape.CondLess, a.Emit(tape.Abs, z), a.Constant(0.5), byLog1p(), result)
	}
	return a.wrap(result)
}

// withoutFloor returns v if id is max(v, 0), and otherwise id.
func (a arithmetic) withoutFloor(id tape.ID) tape.ID {
	if in := a.Instr(id); in.Op == tape.Max && in.Args[1] == a.Zero {
		return in.Args[0]
	} else if in.Op == tape.Max && in.Args[0] == a.Zero {
		return in.Args[1]
	}
	return id
}

// halfPowers returns base^(halves/2) by squaring.
func (a arithmetic) halfPowers(base tape.ID, halves int) tape.ID {
	if halves < 0 {
		return a.Emit(tape.Div, a.One, a.halfPowers(base, -halves))
	}
	result := a.One
	if halves%2 == 1 {
		result = a.Emit(tape.Sqrt, base)
	}
	for n := halves / 2; n > 0; n /= 2 {
		if n%2 == 1 {
			result = a.Emit(tape.Mul, result, base)
		}
		base = a.Emit(tape.Mul, base, base)
	}
	return result
}

// overOne returns z if id is 1 + z or 1 - (-z).
func (a arithmetic) overOne(id tape.ID) (tape.ID, bool) {
	switch in := a.Instr(id); {
	case in.Op == tape.Add && in.Args[0] == a.One:
		return in.Args[1], true
	case in.Op == tape.Add && in.Args[1] == a.One:
		return in.Args[0], true
	case in.Op == tape.Sub && in.Args[0] == a.One:
		return a.Emit(tape.Neg, in.Args[1]), true
	}
	return 0, false
}
