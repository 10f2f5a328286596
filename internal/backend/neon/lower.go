package neon

import (
	"slices"

	"github.com/kexpr/kexpr/internal/backend/routine"
	"github.com/kexpr/kexpr/internal/backend/vector"
)

var byLane = map[vector.Op]vector.Op{routine.Mul: opMulByLane, routine.MulAdd: opMulAddByLane, routine.NegMulAdd: opNegMulAddByLane}

func (encoder) Lower(f *vector.Func, code []vector.Instr) (lowered []vector.Instr) {
	multiplyByLane(code)
	if slices.ContainsFunc(code, func(in vector.Instr) bool { return in.Op == vector.OpConstant }) {
		lowered = append(lowered, vector.Instr{Op: opFindConstants})
	}
	for _, in := range code {
		if fold := in; in.Op == vector.OpJumpUnlessAny || in.Op == vector.OpReturnNone {
			fold.Op, fold.Dst, fold.Text = opFoldMask, f.NewReg(vector.Vectors), ""
			lowered, in.Args = append(lowered, fold), []vector.Reg{fold.Dst}
		}
		lowered = append(lowered, in)
	}
	return lowered
}

// multiplyByLane does without the broadcast of a number that is only ever a
// factor, since a broadcast takes one of the four floating-point pipes.
func multiplyByLane(code []vector.Instr) {
	broadcasts := func(in vector.Instr) bool { return in.Op == vector.OpOperand || in.Op == vector.OpBroadcast }
	factors := map[vector.Reg]bool{}
	for _, in := range code {
		for i, arg := range in.Args {
			if byLane[in.Op] == 0 || i > 1 || i == 0 && factors[in.Args[1]] {
				delete(factors, arg)
			}
		}
		if broadcasts(in) {
			factors[in.Dst] = true
		}
	}
	for i, in := range code {
		if broadcasts(in) && factors[in.Dst] {
			code[i].Op = opLoadFirst
		} else if byLane[in.Op] != 0 && (factors[in.Args[0]] || factors[in.Args[1]]) {
			if code[i].Op = byLane[in.Op]; factors[in.Args[0]] {
				in.Args[0], in.Args[1] = in.Args[1], in.Args[0]
			}
		}
	}
}

func (encoder) Has(op vector.Op) bool { return encodings[op].text != "" }

func (encoder) Overwrites(op vector.Op) int {
	if op == routine.MulAdd || op == routine.NegMulAdd || op == opMulAddByLane || op == opNegMulAddByLane {
		return 2
	}
	return -1
}

func (encoder) InMemory(*vector.Instr, func(vector.Reg) bool) int { return -1 }

// Frame leaves room below the slots for the return address, which keeps them aligned.
func (encoder) Frame(slots int) (size int, enter, leave []vector.Line) {
	if slots > 0 {
		size = (slots + 1) * bytes
	}
	return size, nil, []vector.Line{{Text: "RET"}}
}
