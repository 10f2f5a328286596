package refine

import (
	"math"
	"slices"

	"github.com/kexpr/kexpr/internal/tape"
)

// complement computes a function's distance from a level that it nears, as in exp(t) - 1
// or 1 - tanh(t), without rounding the function first. It leaves a difference alone
// where the result can bear that rounding.
func (a *analysis) complement(results []tape.ID) []tape.ID {
	bears := a.tolerances(results, 0).of
	return a.rebuild(results, func(id tape.ID, args []tape.ID) (tape.ID, bool) {
		in, half := a.Instr(id), a.Constant(0.5)
		switch op, u := in.Op, in.Args[0]; {
		case a.InRange[id]:
		case op == tape.Add || op == tape.Sub:
			if s, ok := a.combination(id); ok && bears[id] < a.format(in).Ulp*s.size() {
				return a.cancelled(s, in)
			}
		case op == tape.Log && bears[id] < a.format(in).Ulp:
			if gap, ok := a.less(u, 1); ok {
				return a.Emit(tape.Select, a.Emit(tape.Abs, gap), half, a.Emit(tape.Log1p, gap), a.Emit(op, args[0])), true
			}
		case op == tape.Log1p && a.bounds(u).Lo < -0.5:
			if sum, ok := a.less(u, -1); ok {
				return a.Emit(tape.Select, sum, half, a.Emit(tape.Log, sum), a.Emit(op, args[0])), true
			}
		}
		return 0, false
	})
}

// A combination is a constant plus constant multiples of one or two values.
type combination struct {
	constant float64
	parts    []multiple
}

type multiple struct {
	scale float64
	of    tape.ID
}

// size returns that of the terms which may cancel.
func (s combination) size() float64 { return max(math.Abs(s.constant), math.Abs(s.parts[0].scale)) }

func (a *analysis) combination(id tape.ID) (s combination, ok bool) {
	var add func(id tape.ID, scale float64, depth int)
	add = func(id tape.ID, scale float64, depth int) {
		const deepest = 6 // so that a long sum is not walked again from each of its terms
		in := a.Instr(id)
		u, v := in.Args[0], in.Args[1]
		if _, first := a.Literal(u); first && in.Op == tape.Mul {
			u, v = v, u
		}
		c, scales := a.Literal(v)
		switch op := in.Op; {
		case op == tape.Const:
			s.constant += scale * in.Const
		case depth == deepest:
			s.parts = append(s.parts, multiple{scale, id})
		case op == tape.Add:
			add(u, scale, depth+1)
			add(v, scale, depth+1)
		case op == tape.Sub:
			add(u, scale, depth+1)
			add(v, -scale, depth+1)
		case op == tape.Neg:
			add(u, -scale, depth+1)
		case op == tape.Mul && scales:
			add(u, scale*c, depth+1)
		case op == tape.Div && scales:
			add(u, scale/c, depth+1)
		default:
			s.parts = append(s.parts, multiple{scale, id})
		}
	}
	add(id, 1, 0)
	extreme := func(m multiple) bool { return !a.Format.IsSafe(m.scale) }
	return s, 0 < len(s.parts) && len(s.parts) <= 2 && !slices.ContainsFunc(s.parts, extreme)
}

// less returns id - level, if that has a form which does not cancel.
func (a *analysis) less(id tape.ID, level float64) (tape.ID, bool) {
	s, ok := a.combination(id)
	if !ok {
		return 0, false
	}
	s.constant -= level
	return a.cancelled(s, a.Instr(id))
}

// cancelled returns such a form of s, the value of an instruction.
func (a *analysis) cancelled(s combination, whole tape.Instr) (gap tape.ID, ok bool) {
	switch part := s.parts[0]; {
	case len(s.parts) == 2:
		return a.twoSigmoids(s, whole)
	case s.constant == 0:
		gap, ok = a.images[part.of], true
	default:
		gap, ok = a.fromLevel(part.of, -s.constant/part.scale)
	}
	return a.times(s.parts[0].scale, gap), ok
}

func (a *analysis) times(scale float64, id tape.ID) tape.ID {
	if scale == -1 {
		return a.Emit(tape.Neg, id)
	}
	return a.Emit(tape.Mul, a.Constant(scale), id)
}

// fromLevel is less for a value that is no combination.
func (a *analysis) fromLevel(id tape.ID, level float64) (tape.ID, bool) {
	in := a.Instr(id)
	u, v, arg := in.Args[0], in.Args[1], a.images[in.Args[0]]
	switch op := in.Op; {
	case op.Sigmoid() && math.Abs(level) == limit(op):
		side := math.Copysign(1, level)
		return a.times(-side, a.shortfall(op, a.times(side, arg))), true
	case op == tape.Abs:
		return a.sizeLess(u, level)
	case op == tape.Mul && u == v && level > 0:
		root := math.Sqrt(level)
		gap, ok := a.sizeLess(u, root)
		if !ok {
			gap, ok = a.less(u, root)
		}
		return a.Emit(tape.Mul, gap, a.Emit(tape.Add, gap, a.Constant(2*root))), ok
	case op == tape.Sqrt && level > 0:
		gap, ok := a.less(u, level*level)
		root, c := a.images[id], a.Constant(level)
		near := a.Emit(tape.Div, a.Emit(tape.Min, gap, a.Constant(4*level*level)), a.Emit(tape.Add, root, c)) // far out, both may overflow
		return a.Emit(tape.Select, a.Constant(2*level), root, a.Emit(tape.Sub, root, c), near), ok
	case op == tape.Div && a.Instr(u).Op == tape.Const && a.bounds(v).Lo >= 0:
		start := a.Instr(u).Const / level
		gap, ok := a.less(v, start)
		// Far out the ratio is 1, though both may overflow. Intervals cannot see that it is never more.
		far := a.Constant(start * 0x1p60)
		ratio := a.Emit(tape.Div, a.Emit(tape.Min, gap, far), a.Emit(tape.Min, a.images[v], far))
		return a.times(-level, a.Emit(tape.Min, ratio, a.One)), ok && start > 0 && a.Format.IsSafe(start)
	case level != 1:
	case op == tape.Exp:
		return a.Emit(tape.Expm1, a.exponent(u)), true
	case op == tape.Cos:
		return a.times(-2, a.squareAtHalf(tape.Sin, arg)), true
	case op == tape.CosPi:
		return a.times(-2, a.squareAtHalf(tape.SinPi, arg)), true
	case op == tape.Cosh:
		return a.times(2, a.squareAtHalf(tape.Sinh, arg)), true
	case op == tape.Mul:
		return a.productLessOne(u, v)
	}
	return 0, false
}

// sizeLess returns |id| - level for a sigmoid that tends to that level.
func (a *analysis) sizeLess(id tape.ID, level float64) (tape.ID, bool) {
	in := a.Instr(id)
	if !in.Op.Sigmoid() || level != limit(in.Op) {
		return 0, false
	}
	return a.Emit(tape.Neg, a.shortfall(in.Op, a.Emit(tape.Abs, a.images[in.Args[0]]))), true
}

// exponent returns g, but with log1p if it is that of a power (1 + z)^p.
func (a *analysis) exponent(g tape.ID) tape.ID {
	if in := a.Instr(g); in.Op == tape.Mul && a.Instr(in.Args[1]).Op == tape.Log {
		base := a.Instr(in.Args[1]).Args[0]
		if z, ok := a.less(base, 1); ok && a.bounds(base).Lo >= 1 {
			return a.Emit(tape.Mul, a.images[in.Args[0]], a.Emit(tape.Log1p, z))
		}
	}
	return a.images[g]
}

func (a *analysis) squareAtHalf(op tape.Op, arg tape.ID) tape.ID {
	value := a.Emit(op, a.times(0.5, arg))
	return a.Emit(tape.Mul, value, value)
}

// productLessOne needs factors on one side of 1, or their gaps could cancel.
func (a *analysis) productLessOne(u, v tape.ID) (tape.ID, bool) {
	if both := a.bounds(u).Hull(a.bounds(v)); both.Lo < 1 && (both.Lo < 0 || both.Hi > 1) {
		return 0, false
	}
	first, ok := a.less(u, 1)
	if !ok {
		return 0, false
	}
	second, ok := a.less(v, 1)
	return a.Emit(tape.Add, a.Emit(tape.Add, first, second), a.Emit(tape.Mul, first, second)), ok
}

// limit returns the value that a sigmoid tends to.
func limit(op tape.Op) float64 { return op.Apply(inf, 0, 0, 0) }

// shortfall returns how far a sigmoid is below its limit at t.
func (a *analysis) shortfall(op tape.Op, t tape.ID) tape.ID {
	switch op {
	case tape.Erf:
		return a.Emit(tape.Erfc, t)
	case tape.Tanh:
		return a.Emit(tape.Div, a.Constant(2), a.Emit(tape.Add, a.One, a.Emit(tape.Exp, a.times(2, t))))
	}
	angle := a.Emit(tape.Atan, a.Emit(tape.Min, t, a.Emit(tape.Div, a.One, a.Emit(tape.Max, t, a.One))))
	return a.Emit(tape.Select, a.One, t, angle, a.Emit(tape.Sub, a.Constant(math.Pi/2), angle))
}

// twoSigmoids adds up the limits apart from the shortfalls, as erf(b) - erf(a) needs far out in one tail.
// A loop over values of each point stays as it is: that is a distance, which the back ends know.
func (a *analysis) twoSigmoids(s combination, whole tape.Instr) (tape.ID, bool) {
	var reaches [2]float64
	for i, part := range s.parts {
		in := a.Instr(part.of)
		if !in.Op.Sigmoid() || whole.Run && in.Stage != whole.Stage {
			return 0, false
		}
		reaches[i] = part.scale * limit(in.Op)
	}
	if c := math.Abs(s.constant); c != math.Abs(reaches[0]+reaches[1]) && c != math.Abs(reaches[0]-reaches[1]) {
		return 0, false
	}
	limits, rest := a.Constant(s.constant), a.Zero
	for i, part := range s.parts {
		in := a.Instr(part.of)
		t := a.images[in.Args[0]]
		size := a.Emit(tape.Abs, t)
		side := a.Emit(tape.Select, a.One, size, a.Emit(tape.Select, t, a.Zero, a.Constant(-1), a.One), a.Zero)
		tail := a.Emit(tape.Neg, a.Emit(tape.Mul, side, a.shortfall(in.Op, size)))
		limits = a.Emit(tape.Add, limits, a.times(reaches[i], side))
		rest = a.Emit(tape.Add, rest, a.times(part.scale, a.Emit(tape.Select, a.One, size, tail, a.images[part.of])))
	}
	return a.Emit(tape.Add, limits, rest), true
}
