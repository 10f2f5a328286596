package tape

import "slices"

// RoundsSymmetrically reports whether swapping the points changes no bit of any
// output, but for the sign of a zero. It holds for any back end that fuses only
// as this package allows.
func (t *Tape) RoundsSymmetrically() bool {
	index := make(map[Instr]ID, len(t.Instrs))
	for id, in := range t.Instrs {
		index[mirrorKey(in)] = ID(id)
	}
	mirrors := make([]mirror, len(t.Instrs))
	for id, in := range t.Instrs {
		mirrors[id] = mirror{id: ID(id)}
		if in.Stage != Uniform {
			mirrors[id] = mirrorOf(t, in, mirrors, index)
		}
	}
	return !slices.ContainsFunc(t.Outputs, func(out Output) bool { return mirrors[out.Value] != mirror{id: out.Value} })
}

// A mirror names the value that another becomes when the points are swapped.
type mirror struct {
	id      ID
	negated bool
}

var noMirror = mirror{id: -1}

func mirrorKey(in Instr) Instr {
	in.Stage = 0
	clear(in.Args[in.Op.Arity():])
	return in
}

func mirrorOf(t *Tape, in Instr, mirrors []mirror, index map[Instr]ID) mirror {
	image, negated := mirrorKey(in), 0
	for i, arg := range in.Operands() {
		if image.Args[i] = mirrors[arg].id; mirrors[arg].negated {
			negated++
		}
	}
	if in.Op == Load {
		image.Source.Kind = FromX + FromY - in.Source.Kind
	}
	flips, ok := parity(in.Op, negated)
	if !ok {
		return noMirror
	}
	// Which of two products is fused into their sum changes the rounding.
	isProduct := func(id ID) bool { return t.Instrs[id].Op == Mul && t.Instrs[id].Stage == Pair }
	if (in.Op == Add || in.Op == Sum) && slices.ContainsFunc(in.Operands(), func(arg ID) bool { return isProduct(arg) && mirrors[arg].id != arg }) {
		return noMirror
	}
	if id, ok := index[image]; ok {
		return mirror{id, flips}
	}
	image.Args[0], image.Args[1] = image.Args[1], image.Args[0]
	if id, ok := index[image]; ok && (in.Op.Commutes() || in.Op == Sub) {
		return mirror{id, flips != (in.Op == Sub)}
	}
	return noMirror
}

// parity says whether negating so many arguments of op negates its result,
// when that is all that it does.
func parity(op Op, negated int) (flips, ok bool) {
	switch {
	case op.is(odd):
		return negated == 1, true
	case op.is(even):
		return false, true
	case op.is(additive):
		return negated == 2, negated != 1
	}
	return false, negated == 0
}
