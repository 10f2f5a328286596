package refine

import (
	"slices"

	"github.com/kexpr/kexpr/internal/tape"
)

// A witness is above 0 where the exact value is not 0, though the computed one may be.
type witness struct {
	id     tape.ID
	fades  bool // the value may underflow; if not, id is its size
	decays bool // it may on ordinary points, as an exponential does
	loops  bool // it takes a loop of its own for each pair
}

// with returns the witness id of a value that is made of those of w and other.
func (w witness) with(other witness, id tape.ID) witness {
	return witness{id, w.fades || other.fades, w.decays || other.decays, w.loops || other.loops}
}

// fading returns w for a value that may underflow in its own right, if so.
func (w witness) fading(so bool) witness {
	w.fades = w.fades || so
	return w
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

// lost returns a value that is above 0 where id has underflowed.
func (g guards) lost(id tape.ID, f Format) tape.ID {
	return g.Emit(tape.Select, g.Emit(tape.Abs, id), g.Constant(f.Tiny), g.witness(id).id, g.Zero)
}

func (g guards) findWitness(id tape.ID) witness {
	in := g.Instr(id)
	u, v := in.Args[0], in.Args[1]
	switch op := in.Op; {
	case in.Stage == tape.Uniform || g.least(id) >= g.Format.Tiny || g.whollyInRange(id):
	case op == tape.Exp || op == tape.Erfc:
		return witness{id: g.One, fades: true, decays: true}
	case op.ThroughZero():
		return g.witness(u)
	case op == tape.Mul && g.IsUniform(u) && g.least(u) > 0:
		return g.witness(v).fading(g.small(u))
	case (op == tape.Mul || op == tape.Div) && g.IsUniform(v) && g.least(v) > 0:
		return g.witness(u).fading(g.small(v) || g.large(v))
	case op == tape.Div || op == tape.Pow || op == tape.Mul && u == v:
		return g.witness(u).fading(true)
	case op == tape.Mul || op == tape.Div0:
		return g.join(tape.Min, u, v).fading(true)
	case op == tape.Min:
		return g.join(tape.Min, u, v)
	case (op == tape.Add || op == tape.Max) && g.Nonnegative(u, v):
		return g.join(tape.Add, u, v)
	case op == tape.Add && g.Instr(v).Op == tape.Mul && g.Instr(v).Args[0] == g.Zero: // only a test that u is finite
		return g.witness(u)
	case (op == tape.Add || op == tape.Sub) && !g.IsUniform(u) && !g.IsUniform(v):
		return g.ofSignedSum(id)
	case op.Chooses():
		yes, no := g.witness(in.Args[2]), g.witness(in.Args[3])
		return yes.with(no, g.Emit(op, u, v, yes.id, no.id))
	case op.Reduces():
		return g.ofReduction(id)
	}
	return witness{}
}

func (g guards) join(op tape.Op, u, v tape.ID) witness {
	a, b := g.witness(u), g.witness(v)
	return a.with(b, g.Emit(op, a.id, b.id))
}

// ofSignedSum is for terms that may cancel exactly, so that only one that has underflowed
// speaks against a 0. An exponential does that at ordinary distances, and stays 0.
func (g guards) ofSignedSum(id tape.ID) witness {
	in, w := g.Instr(id), witness{id: g.Emit(tape.Abs, id)}
	for _, term := range in.Operands() {
		if part := g.witness(term); part.fades && (g.careful || !part.loops) && part.id != g.One {
			w = w.with(part, g.Emit(tape.Add, w.id, g.lost(term, g.format(in))))
		}
	}
	return w
}

func (g guards) ofReduction(id tape.ID) witness {
	in := g.Instr(id)
	if in.Op == tape.Sum && !g.Nonnegative(in.Args[0]) {
		reach, ok := g.reach(id)
		if !ok {
			return witness{}
		}
		return witness{id: g.Emit(tape.Select, reach, g.Constant(g.format(in).Tiny), g.One, g.Emit(tape.Abs, id)), fades: true}
	}
	w := g.witness(in.Args[0])
	if in.Op == tape.Prod {
		w.id, w.fades = g.Emit(tape.Select, g.Zero, w.id, g.One, g.Zero), true
	}
	w.id, w.loops = g.Reduce(in.Op, w.id, in.Span.Len), in.Stage == tape.Pair
	return w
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
