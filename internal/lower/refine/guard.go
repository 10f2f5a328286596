package refine

import (
	"math"
	"slices"

	"github.com/kexpr/kexpr/internal/tape"
)

// A guards puts NaN in place of an argument that has left the range, where the
// operation would turn it into a finite and wrong number.
type guards struct {
	*analysis
	strict, lax tolerance // for a result that can bear an error near Tiny, and near Faint
	held        tolerance // the first if the tape is careful, and else the second
	careful     bool
	nan         tape.ID
	witnesses   map[tape.ID]witness
}

func (a *analysis) guard(results []tape.ID, values int, careful bool) []tape.ID {
	g := guards{analysis: a, careful: careful, nan: a.Emit(tape.Div, a.Zero, a.Zero), witnesses: map[tape.ID]witness{}}
	g.strict = a.tolerances(results[:values], a.Format.Tiny/a.Format.Slack)
	g.lax = a.tolerances(results[:values], a.Format.Faint*(1<<10))
	if g.held = g.lax; careful {
		g.held = g.strict
	}
	return a.rebuild(results, func(id tape.ID, args []tape.ID) (tape.ID, bool) {
		in, spared := a.Instr(id), a.whollyInRange(id) || a.InRange[id] && !careful
		if in.Stage == tape.Uniform || spared || g.strict.of[id] == inf || g.dividesBySum(in) {
			return 0, false
		}
		for i := range args {
			if g.hidesOverflow(id, i) {
				args[i] = g.unlessInfinite(id, i, args[i])
			}
			args[i] = g.unlessFaded(id, i, args[i])
		}
		return g.With(id, args...), true
	})
}

// whollyInRange is InRange, but not for a product with a factor that may have underflowed already.
func (a *analysis) whollyInRange(id tape.ID) bool {
	in := a.Instr(id)
	return a.InRange[id] && (in.Op != tape.Mul || a.InRange[in.Args[0]] && a.InRange[in.Args[1]])
}

// dividesBySum spares the loop of chi2, whose divisor overflows only in the last binade.
func (a *analysis) dividesBySum(in tape.Instr) bool {
	sum := a.Instr(in.Args[1])
	return divides(in.Op) && in.Run && sum.Op == tape.Add &&
		!slices.ContainsFunc(sum.Operands(), func(arg tape.ID) bool { return a.most(arg) > a.Format.Huge })
}

func divides(op tape.Op) bool { return op == tape.Div || op == tape.Div0 }

// hidesOverflow reports whether an infinity in argument i may give a finite result that is noticeably wrong.
func (g guards) hidesOverflow(id tape.ID, i int) bool {
	in := g.Instr(id)
	size, other := g.spill(in, i), in.Other(i)
	if size == inf {
		return false
	}
	if in.Op.Sigmoid() || in.Op == tape.Expm1 || in.Op == tape.Erfc {
		return size < 1/g.Format.Slack
	}
	var wrong float64
	switch in.Op {
	case tape.Div, tape.Div0:
		if i == 1 {
			wrong = min(g.most(other), math.MaxFloat64) / size
		}
	case tape.Exp:
		if g.bounds(in.Args[0]).Lo < 0 {
			wrong = math.Exp(-size)
		}
	case tape.Pow:
		if wrong = 1; i == 0 {
			wrong = math.Pow(size, min(g.bounds(other).Hi, 0))
		}
		return (i == 1 || g.bounds(other).Lo <= 0) && wrong > g.held.of[id]
	case tape.Min, tape.Max, tape.CondLess, tape.CondEqual:
		return i < 2 && size <= g.most(other)
	}
	return !(wrong <= g.held.of[id])
}

// unlessInfinite returns argument i of id, for which value stands, or NaN where it is infinite.
func (g guards) unlessInfinite(id tape.ID, i int, value tape.ID) tape.ID {
	in := g.Instr(id)
	finite := g.Emit(tape.Add, g.Emit(tape.Mul, value, g.Zero), value) // one multiply-add
	if in.Stage != g.Instr(value).Stage {
		// A point's value may be finite until it goes into a slot.
		finite = g.Emit(tape.Select, g.Emit(tape.Abs, value), g.Constant(g.format(in).Huge), value, g.nan)
	}
	if g.careful && divides(in.Op) { // so that r/sinh(r) is still 0 far out
		harmless := g.Constant(min(g.held.of[id]*g.spill(in, i), g.Format.Huge))
		return g.Emit(tape.Select, harmless, g.Emit(tape.Abs, g.images[in.Args[0]]), finite, value)
	}
	return finite
}

// unlessFaded returns argument i of id, for which value stands, or NaN where it has underflowed and that shows.
func (g guards) unlessFaded(id tape.ID, i int, value tape.ID) tape.ID {
	in := g.Instr(id)
	arg, f := in.Args[i], g.format(in)
	if g.IsUniform(arg) || g.strict.allows(id, i) >= f.Tiny {
		return value
	}
	below, above, magnifies := g.magnifier(id, i)
	if !magnifies {
		return value
	}
	w := g.witness(arg)
	if !w.fades || g.spares(id, i) {
		return value
	}
	if reach, ok := g.reach(arg); ok && in.Op != tape.Mul {
		return g.Emit(tape.Select, reach, g.Constant(f.Tiny), g.nan, value)
	}
	if sum := g.Instr(arg); in.Op == tape.Mul && !g.careful && sum.Stage == tape.Pair && (sum.Op == tape.Add || sum.Op == tape.Sub) {
		// Its witness would cost every pair ten operations. Beside an extreme factor, a 0 is distrusted instead.
		return g.Emit(tape.Select, g.Emit(tape.Abs, arg), g.Emit(tape.Select, below, above, g.Constant(f.Tiny), g.Zero), g.nan, value)
	}
	always := below == g.Zero && above == g.One
	if both := g.Instr(w.id); always && both.Op == tape.Min && g.ofEachPoint(both.Args[0], both.Args[1]) {
		// The points settle the limit between them: it is Tiny, or 0 if either factor is.
		share := func(i int) tape.ID { return g.Emit(tape.Select, g.Zero, both.Args[i], g.Constant(f.Faint), g.Zero) }
		return g.Emit(tape.Select, g.Emit(tape.Abs, arg), g.Emit(tape.Mul, share(0), share(1)), g.nan, value)
	}
	if w.decays { // the terms that were flushed to 0 still show in a sum that is not far above them
		f.Tiny /= f.Slack
	}
	lost := g.lost(arg, f)
	if !always {
		lost = g.Emit(tape.Select, below, above, lost, g.Zero)
	}
	return g.Emit(tape.Select, g.Zero, lost, g.nan, value)
}

// spares reports whether a test of argument i would take a loop, or lie in one, and is not worth that.
func (g guards) spares(id tape.ID, i int) bool {
	in := g.Instr(id)
	switch w := g.witness(in.Args[i]); {
	case !w.loops && !(in.Run && in.Stage == tape.Pair):
		return false
	case g.careful && !w.decays: // an exponential underflows on ordinary points too, and one extreme point must not make that an error
		return false
	case in.Op == tape.Mul: // a growing exponential is huge on ordinary points
		return g.Instr(in.Other(i)).Op != tape.Exp
	}
	return g.lax.allows(id, i) >= g.format(in).Tiny
}

// magnifier reports whether instruction id may magnify an underflow in its argument i. It does
// where below < above: a root always, and a factor or a divisor only where it is extreme itself.
func (g guards) magnifier(id tape.ID, i int) (below, above tape.ID, ok bool) {
	in := g.Instr(id)
	arg, other, f := in.Args[i], in.Other(i), g.format(in)
	gain := 1 / f.Faint
	if g.careful {
		least := 1 / f.Slack
		if g.witness(arg).decays {
			least = math.Sqrt(gain)
		}
		gain = min(gain, max(least, g.strict.of[id]/f.Tiny))
	}
	switch op := in.Op; {
	case op == tape.Mul:
		if g.Instr(other).Op == tape.Exp { // which spread has halved
			gain = min(gain, math.Sqrt(1/f.Faint))
		}
		ok = !g.ofParams(other) && g.most(other) > gain && !g.related(arg, other) && g.Instr(arg).Op != tape.Exp &&
			(g.Instr(other).Op != tape.Exp || g.careful || g.witness(arg).decays)
		return g.Constant(gain), g.Emit(tape.Abs, other), ok
	case divides(op) && i == 0:
		return g.Emit(tape.Abs, other), g.Constant(1 / gain), !g.ofParams(other) && g.least(other) < 1/gain
	case op == tape.Pow:
		ok = i == 0 && g.bounds(other).Lo < 1
	case op == tape.CondLess || op == tape.CondEqual:
		ok = i < 2
	default:
		ok = divides(op) || op == tape.Sqrt || op == tape.Log
	}
	return g.Zero, g.One, ok
}

// rescale takes the root of a sum of squares in a second loop, on elements that a power of two has brought into range.
func (a *analysis) rescale(results []tape.ID) []tape.ID {
	return a.rebuild(results, func(id tape.ID, args []tape.ID) (tape.ID, bool) {
		if in := a.Instr(id); in.Op != tape.Sqrt || in.Stage == tape.Uniform || a.InRange[id] {
			return 0, false
		}
		sum := a.Instr(args[0])
		square := a.Instr(sum.Args[0])
		if sum.Op != tape.Sum || square.Op != tape.Mul || square.Args[0] != square.Args[1] {
			return 0, false
		}
		scale := a.Format.IntoRange(a.Builder, args[0])
		element := a.Emit(tape.Mul, square.Args[0], scale)
		root := a.Emit(tape.Sqrt, a.Reduce(tape.Sum, a.Emit(tape.Mul, element, element), sum.Span.Len))
		length := a.Emit(tape.Div, root, scale)
		a.InRange[length] = a.spill(square, 0) >= a.Format.Huge // intervals cannot see that the scale cancels
		return length, true
	})
}
