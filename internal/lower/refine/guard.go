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
	nan         tape.ID
	witnesses   map[tape.ID]witness
}

// A witness is above 0 where the exact value is not 0, though the computed one may be.
type witness struct {
	id    tape.ID
	fades bool // the value may underflow; if not, id is its size
	loops bool // it takes a loop of its own for each pair
}

func (a *analysis) guard(results []tape.ID, values int) []tape.ID {
	g := guards{
		analysis: a, nan: a.Emit(tape.Div, a.Zero, a.Zero), witnesses: map[tape.ID]witness{},
		strict: a.tolerances(results[:values], a.Format.Tiny/a.Format.Slack),
		lax:    a.tolerances(results[:values], a.Format.Faint*(1<<10)),
	}
	return a.rebuild(results, func(id tape.ID, args []tape.ID) (tape.ID, bool) {
		in := a.Instr(id)
		if in.Stage == tape.Uniform || a.InRange[id] || g.strict.of[id] == inf || g.dividesBySum(in) {
			return 0, false
		}
		for i := range args {
			if g.hidesOverflow(id, i) {
				args[i] = g.unlessInfinite(in, args[i])
			}
			args[i] = g.unlessFaded(id, i, args[i])
		}
		return g.With(id, args...), true
	})
}

func (g guards) unlessInfinite(in tape.Instr, value tape.ID) tape.ID {
	if in.Stage == g.Instr(value).Stage {
		return g.Emit(tape.Add, g.Emit(tape.Mul, value, g.Zero), value) // one multiply-add
	}
	// A point's value may be finite until it goes into a slot.
	return g.Emit(tape.Select, g.Emit(tape.Abs, value), g.Constant(g.format(in).Huge), value, g.nan)
}

// dividesBySum spares the loop of chi2, whose divisor overflows only in the last binade.
func (a *analysis) dividesBySum(in tape.Instr) bool {
	sum := a.Instr(in.Args[1])
	return (in.Op == tape.Div || in.Op == tape.Div0) && in.Run && sum.Op == tape.Add &&
		!slices.ContainsFunc(sum.Operands(), func(arg tape.ID) bool { return a.most(arg) > a.Format.Huge })
}

// hidesOverflow reports whether an infinity in argument i may give a finite result that is noticeably wrong.
func (g guards) hidesOverflow(id tape.ID, i int) bool {
	in := g.Instr(id)
	size, other := g.spill(in, i), in.Args[1-min(i, 1)]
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
		return (i == 1 || g.bounds(other).Lo <= 0) && wrong > g.lax.of[id]
	case tape.Min, tape.Max, tape.CondLess, tape.CondEqual:
		return i < 2 && size <= g.most(other)
	}
	return !(wrong <= g.lax.of[id])
}

// unlessFaded returns argument i of id, for which value stands, or NaN where it has underflowed and that shows.
func (g guards) unlessFaded(id tape.ID, i int, value tape.ID) tape.ID {
	in := g.Instr(id)
	arg, other, f := in.Args[i], in.Args[1-min(i, 1)], g.format(in)
	if g.IsUniform(arg) || g.strict.allows(id, i) >= f.Tiny {
		return value
	}
	// A factor or a divisor magnifies only where it is extreme itself.
	var magnifies func(yes tape.ID) tape.ID
	switch op := in.Op; {
	case op == tape.Mul:
		if !g.large(other) || g.most(other) <= 1/f.Faint || g.related(arg, other) || g.Instr(arg).Op == tape.Exp || g.Instr(other).Op == tape.Exp {
			return value
		}
		magnifies = func(yes tape.ID) tape.ID {
			return g.Emit(tape.Select, g.Constant(1/f.Faint), g.Emit(tape.Abs, other), yes, g.Zero)
		}
	case (op == tape.Div || op == tape.Div0) && i == 0:
		if !g.small(other) || g.least(other) >= f.Faint {
			return value
		}
		magnifies = func(yes tape.ID) tape.ID {
			return g.Emit(tape.Select, g.Emit(tape.Abs, other), g.Constant(f.Faint), yes, g.Zero)
		}
	case op == tape.Pow && i == 0 && g.bounds(other).Lo < 1:
	case op == tape.Div, op == tape.Div0, op == tape.Sqrt, op == tape.Log, (op == tape.CondLess || op == tape.CondEqual) && i < 2:
	default:
		return value
	}
	w := g.witness(arg)
	if costly := w.loops || in.Run && in.Stage == tape.Pair; !w.fades || costly && (in.Op == tape.Mul || g.lax.allows(id, i) >= f.Tiny) {
		return value
	}
	if reach, ok := g.reach(arg); ok && in.Op != tape.Mul {
		return g.Emit(tape.Select, reach, g.Constant(f.Tiny), g.nan, value)
	}
	if both := g.Instr(w.id); magnifies == nil && both.Op == tape.Min && g.ofEachPoint(both.Args[0], both.Args[1]) {
		// The points settle the limit between them: it is Tiny, or 0 if either factor is.
		share := func(i int) tape.ID { return g.Emit(tape.Select, g.Zero, both.Args[i], g.Constant(f.Faint), g.Zero) }
		return g.Emit(tape.Select, g.Emit(tape.Abs, arg), g.Emit(tape.Mul, share(0), share(1)), g.nan, value)
	}
	lost := g.Emit(tape.Select, g.Emit(tape.Abs, arg), g.Constant(f.Tiny), w.id, g.Zero)
	if magnifies != nil {
		lost = magnifies(lost)
	}
	return g.Emit(tape.Select, g.Zero, lost, g.nan, value)
}

func (g guards) witness(id tape.ID) witness {
	w, ok := g.witnesses[id]
	if !ok {
		if w = g.findWitness(id); !w.fades {
			w = witness{id: g.Emit(tape.Abs, id)}
		}
		g.witnesses[id] = w
	}
	return w
}

func (g guards) findWitness(id tape.ID) witness {
	in := g.Instr(id)
	u, v := in.Args[0], in.Args[1]
	faded := func(w witness) witness { return witness{w.id, true, w.loops} }
	switch op := in.Op; {
	case in.Stage == tape.Uniform || g.least(id) >= g.Format.Tiny:
	case op == tape.Exp || op == tape.Erfc:
		return witness{id: g.One, fades: true}
	case op.ThroughZero():
		return g.witness(u)
	case op == tape.Mul && g.IsUniform(u) && g.least(u) > 0:
		return witness{g.witness(v).id, g.witness(v).fades || g.small(u), g.witness(v).loops}
	case (op == tape.Mul || op == tape.Div) && g.IsUniform(v) && g.least(v) > 0:
		return witness{g.witness(u).id, g.witness(u).fades || g.small(v) || g.large(v), g.witness(u).loops}
	case op == tape.Div || op == tape.Pow || op == tape.Mul && u == v:
		return faded(g.witness(u))
	case op == tape.Mul || op == tape.Div0:
		return faded(g.join(tape.Min, u, v))
	case op == tape.Min:
		return g.join(tape.Min, u, v)
	case (op == tape.Add || op == tape.Max) && g.Nonnegative(u, v):
		return g.join(tape.Add, u, v)
	case (op == tape.Add || op == tape.Sub) && !g.IsUniform(u) && !g.IsUniform(v):
		// Terms may cancel exactly, so only one that has underflowed speaks against a 0.
		// An exponential does that at ordinary distances, and stays 0.
		w := witness{id: g.Emit(tape.Abs, id)}
		for _, term := range in.Operands() {
			if part := g.witness(term); part.fades && !part.loops && part.id != g.One {
				lost := g.Emit(tape.Select, g.Emit(tape.Abs, term), g.Constant(g.format(in).Tiny), part.id, g.Zero)
				w = witness{id: g.Emit(tape.Add, w.id, lost), fades: true}
			}
		}
		return w
	case op == tape.Prod:
		size := g.Emit(tape.Select, g.Zero, g.witness(u).id, g.One, g.Zero)
		return witness{g.Reduce(tape.Prod, size, in.Span.Len), true, in.Stage == tape.Pair}
	case op == tape.Sum && g.Nonnegative(u):
		return witness{g.Reduce(tape.Sum, g.witness(u).id, in.Span.Len), g.witness(u).fades, in.Stage == tape.Pair}
	case op == tape.Sum:
		if reach, ok := g.reach(id); ok {
			return witness{id: g.Emit(tape.Select, reach, g.Constant(g.format(in).Tiny), g.One, g.Emit(tape.Abs, id)), fades: true}
		}
	}
	return witness{}
}

func (g guards) join(op tape.Op, u, v tape.ID) witness {
	a, b := g.witness(u), g.witness(v)
	return witness{g.Emit(op, a.id, b.id), a.fades || b.fades, a.loops || b.loops}
}

// reach bounds an inner product of the two points by their lengths, which tells the 0 of
// short vectors from that of orthogonal ones. It is large if either vector is 0.
func (g guards) reach(id tape.ID) (tape.ID, bool) {
	sum := g.Instr(id)
	product := g.Instr(sum.Args[0])
	if sum.Op != tape.Sum || product.Op != tape.Mul || product.Stage != tape.Pair ||
		slices.ContainsFunc(product.Operands(), func(arg tape.ID) bool { return g.Instr(arg).Stage == tape.Pair }) {
		return 0, false
	}
	length := func(i int) tape.ID {
		size := g.Reduce(tape.Sum, g.Emit(tape.Abs, product.Args[i]), product.Span.Len)
		return g.Emit(tape.Select, g.Zero, size, size, g.Constant(g.Format.Huge))
	}
	return g.Emit(tape.Mul, length(0), length(1)), true
}
