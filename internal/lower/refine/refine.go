// Package refine improves finished instructions by what intervals show of them.
//
// A forward pass bounds each value, and a backward pass finds the absolute error
// that it can bear. Where that error is large enough, sines and cosines of
// differences become functions of each point. Where it is small, 1 - tanh(t) and its
// kin get forms that do not cancel. Where it is so small that overflow or underflow
// would show in the result, a guard yields NaN. Derivatives are taken first, so
// they never pass through any of this.
package refine

import (
	"slices"

	"github.com/kexpr/kexpr/internal/symbolic/interval"
	"github.com/kexpr/kexpr/internal/tape"
)

// Facts are what the instructions themselves do not say.
type Facts struct {
	Format  Format              // of the Pair stage; the others compute in float64
	Params  []interval.Interval // by parameter; one that is missing is within Format.Safe
	InRange map[tape.ID]bool    // operations that were written so that they need no guard, and no other form
	Careful bool                // the points may lie beyond Format.Ordinary, so guards are worth any cost
}

// Apply returns better instructions for the results. The first few are values, and the rest their derivatives.
// It reports whether Facts.Careful would add a guard, or spare one an alarm.
func Apply(b *tape.Builder, f Facts, results []tape.ID, values int) (better []tape.ID, lenient bool) {
	a := &analysis{Builder: b, Facts: f}
	for _, pass := range []func([]tape.ID) []tape.ID{a.prune, a.complement, a.factor, a.spread, a.lift} {
		results = pass(results)
	}
	if f.Careful {
		return a.guard(a.rescale(results), values, true), false
	}
	better = a.guard(results, values, false)
	if !slices.Equal(better, results) {
		results = a.rescale(results)
	}
	return better, !slices.Equal(better, a.guard(results, values, true))
}

// Cost returns roughly how many instructions a pair takes, for vectors of middling length.
func Cost(b *tape.Builder, results []tape.ID) (cost int) {
	for _, id := range b.Needed(results...) {
		if in := b.Instr(id); in.Stage == tape.Pair && in.Run {
			cost += 8 * in.Op.Cost()
		} else if in.Stage == tape.Pair {
			cost += in.Op.Cost()
		}
	}
	return cost
}

// rebuild is Builder.Rebuild for a pass that most instructions go through unchanged.
func (a *analysis) rebuild(results []tape.ID, replace func(id tape.ID, args []tape.ID) (tape.ID, bool)) []tape.ID {
	a.images = make([]tape.ID, a.Len())
	return a.Rebuild(results, func(id tape.ID, args []tape.ID) tape.ID {
		a.images[id] = a.With(id, args...)
		if better, ok := replace(id, args); ok {
			a.images[id] = better
		}
		if a.InRange[id] {
			a.InRange[a.images[id]] = true
		}
		return a.images[id]
	})
}

// prune drops each clamp and each second form of a power that intervals show to be idle.
func (a *analysis) prune(results []tape.ID) []tape.ID {
	return a.rebuild(results, func(id tape.ID, args []tape.ID) (tape.ID, bool) {
		in := a.Instr(id)
		if a.mildPower(in) {
			return args[3], true
		}
		if in.Op != tape.CondLess || !slices.Contains(in.Args[:2], in.Args[3]) || a.Instr(args[3]).Stage != in.Stage || a.Instr(args[3]).Run != in.Run {
			return 0, false
		}
		_, low := a.Value(args[0])
		_, high := a.Value(args[1])
		return args[3], (low || high) && a.bounds(in.Args[0]).Lo >= a.bounds(in.Args[1]).Hi
	})
}

// mildPower reports whether in chooses exp(p*log1p(z)) over (1 + z)^p for a small z,
// although p is too small to magnify the rounding of that sum.
func (a *analysis) mildPower(in tape.Instr) bool {
	if in.Op != tape.CondLess || in.Stage != tape.Pair || a.Instr(in.Args[2]).Op != tape.Exp || a.Instr(in.Args[3]).Op != tape.Pow {
		return false
	}
	size, base, p := a.Instr(in.Args[0]), a.Instr(in.Args[3]).Args[0], a.Instr(in.Args[3]).Args[1]
	z := size.Args[0]
	return size.Op == tape.Abs && a.most(in.Args[1]) <= 0.5 && a.most(p)*a.Format.Ulp <= a.Format.Slack/2 &&
		base == a.Emit(tape.Add, a.One, z) && a.Instr(in.Args[2]).Args[0] == a.Emit(tape.Mul, p, a.Emit(tape.Log1p, z))
}

// spread computes m*exp(g) as m*exp(g/2)*exp(g/2) where m may make up for an
// exponential that is out of range.
func (a *analysis) spread(results []tape.ID) []tape.ID {
	return a.rebuild(results, func(id tape.ID, args []tape.ID) (tape.ID, bool) {
		in := a.Instr(id)
		if in.Op != tape.Mul || in.Stage == tape.Uniform {
			return 0, false
		}
		for i, exp := range in.Operands() {
			m := in.Args[1-i]
			if a.Instr(args[i]).Op != tape.Exp || a.IsUniform(exp) || !a.large(m) && !a.small(m) || a.related(m, exp) {
				continue
			}
			if a.large(m) && a.least(exp) < a.Format.Tiny || a.small(m) && a.most(exp) > a.Format.Huge {
				half := a.Emit(tape.Exp, a.Emit(tape.Mul, a.Constant(0.5), a.Instr(args[i]).Args[0]))
				return a.Emit(tape.Mul, a.Emit(tape.Mul, args[1-i], half), half), true
			}
		}
		return 0, false
	})
}

// large and small report whether a factor may be beyond the safe range. Parameters are taken not to be.
func (a *analysis) large(id tape.ID) bool { return !a.ofParams(id) && a.most(id) > a.Format.Safe }
func (a *analysis) small(id tape.ID) bool { return !a.ofParams(id) && a.least(id) < 1/a.Format.Safe }

func (a *analysis) ofParams(id tape.ID) bool {
	_, constant := a.Value(id)
	return a.IsUniform(id) && !constant
}
