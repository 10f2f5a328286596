package refine

import (
	"slices"

	"github.com/kexpr/kexpr/internal/tape"
)

// factor takes a function of a product apart, where that leaves fewer calls for each pair.
func (a *analysis) factor(results []tape.ID) []tape.ID {
	delicate := a.delicate(results)
	return a.rebuild(results, func(id tape.ID, args []tape.ID) (tape.ID, bool) {
		switch in := a.Instr(id); {
		case in.Stage != tape.Pair || a.InRange[id]:
		case in.Op == tape.Sqrt && !delicate[id]:
			return a.rootOfPoints(a.Instr(args[0]))
		case in.Op == tape.Prod:
			return a.oneDecay(args[0], in.Span.Len)
		}
		return 0, false
	})
}

// delicate marks the values in which one more rounding might show, since something after them cancels or jumps.
func (a *analysis) delicate(results []tape.ID) []bool {
	delicate := make([]bool, a.Len())
	for _, id := range slices.Backward(a.Needed(results...)) {
		in := a.Instr(id)
		keeps := slices.Contains([]tape.Op{tape.Mul, tape.Div, tape.Neg, tape.Sqrt}, in.Op) || in.Op.Smooth() ||
			(in.Op == tape.Add || in.Op == tape.Sum) && a.Nonnegative(id)
		for _, arg := range in.Operands() {
			delicate[arg] = delicate[arg] || delicate[id] || !keeps
		}
	}
	return delicate
}

// rootOfPoints returns the root of a product of a value of each point, as the product of their roots.
func (a *analysis) rootOfPoints(product tape.Instr) (tape.ID, bool) {
	u, v := product.Args[0], product.Args[1]
	if product.Op != tape.Mul || !a.ofEachPoint(u, v) || !a.Nonnegative(u, v) {
		return 0, false
	}
	return a.Emit(tape.Mul, a.Emit(tape.Sqrt, u), a.Emit(tape.Sqrt, v)), true
}

// ofEachPoint reports whether one value depends on x alone, and the other on y.
func (a *analysis) ofEachPoint(u, v tape.ID) bool {
	return a.Instr(u).Stage^a.Instr(v).Stage == tape.Pair && !a.IsUniform(u) && !a.IsUniform(v)
}

// oneDecay returns the product of n terms m*exp(g) with one exponential, if neither factor is ever above 1.
func (a *analysis) oneDecay(term tape.ID, n tape.Length) (tape.ID, bool) {
	m, exp := a.One, term
	if in := a.Instr(term); in.Op == tape.Mul {
		if m, exp = in.Args[0], in.Args[1]; a.Instr(m).Op == tape.Exp {
			m, exp = exp, m
		}
	}
	if in := a.Instr(exp); in.Op != tape.Exp || !in.Run || a.most(exp) > 1 || a.most(m) > 1 || m != a.One && !a.Instr(m).Run {
		return 0, false
	}
	decay := a.Emit(tape.Exp, a.Reduce(tape.Sum, a.Instr(exp).Args[0], n))
	if m == a.One {
		return decay, true
	}
	return a.Emit(tape.Mul, a.Reduce(tape.Prod, m, n), decay), true
}
