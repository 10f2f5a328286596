package fuse

import (
	"slices"

	"github.com/kexpr/kexpr/internal/tape"
)

// Symmetric reports whether swapping the points changes no bit of any output,
// but for the sign of a zero. It is a value for rt.Kernel.Symmetric, and holds
// for any back end that fuses only as package tape allows.
func Symmetric(t *tape.Tape) bool {
	index := make(map[tape.Instr]tape.ID, len(t.Instrs))
	for id, in := range t.Instrs {
		index[key(in)] = tape.ID(id)
	}
	mirrors := make([]mirror, len(t.Instrs))
	for id, in := range t.Instrs {
		mirrors[id] = mirror{id: tape.ID(id)}
		if in.Stage != tape.Uniform {
			mirrors[id] = mirrorOf(t, in, mirrors, index)
		}
	}
	return !slices.ContainsFunc(t.Outputs, func(out tape.Output) bool { return mirrors[out.Value] != mirror{id: out.Value} })
}

// A mirror names the value that another becomes when the points are swapped.
type mirror struct {
	id      tape.ID
	negated bool
}

var noMirror = mirror{id: -1}

func key(in tape.Instr) tape.Instr {
	in.Stage = 0
	clear(in.Args[in.Op.Arity():])
	return in
}

func mirrorOf(t *tape.Tape, in tape.Instr, mirrors []mirror, index map[tape.Instr]tape.ID) mirror {
	image, negated := key(in), 0
	for i, arg := range in.Operands() {
		if image.Args[i] = mirrors[arg].id; mirrors[arg].negated {
			negated++
		}
	}
	if in.Op == tape.Load {
		image.Source.Kind = tape.FromX + tape.FromY - in.Source.Kind
	}
	odd, ok := parity(in.Op, negated)
	if !ok {
		return noMirror
	}
	// Which of two products is fused into their sum changes the rounding.
	isProduct := func(id tape.ID) bool { return t.Instrs[id].Op == tape.Mul && t.Instrs[id].Stage == tape.Pair }
	if (in.Op == tape.Add || in.Op == tape.Sum) && slices.ContainsFunc(in.Operands(), func(arg tape.ID) bool { return isProduct(arg) && mirrors[arg].id != arg }) {
		return noMirror
	}
	if id, ok := index[image]; ok {
		return mirror{id, odd}
	}
	image.Args[0], image.Args[1] = image.Args[1], image.Args[0]
	if id, ok := index[image]; ok && slices.Contains([]tape.Op{tape.Add, tape.Sub, tape.Mul, tape.Min, tape.Max}, in.Op) {
		return mirror{id, odd != (in.Op == tape.Sub)}
	}
	return noMirror
}

// parity says whether negating so many arguments of op negates its result,
// when that is all that it does.
func parity(op tape.Op, negated int) (odd, ok bool) {
	switch op {
	case tape.Mul, tape.Div, tape.Div0, tape.Neg, tape.Sum, tape.Sin, tape.SinPi, tape.Tanh, tape.Sinh, tape.Asin, tape.Atan:
		return negated == 1, true
	case tape.Abs, tape.Cos, tape.CosPi, tape.Cosh:
		return false, true
	case tape.Add, tape.Sub:
		return negated == 2, negated != 1
	}
	return false, negated == 0
}
