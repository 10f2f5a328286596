package x86

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kexpr/kexpr/internal/backend/routine"
	"github.com/kexpr/kexpr/internal/backend/vector"
)

type encoder struct {
	table     map[vector.Op]form
	registers [vector.Classes][]string
	bytes     int
}

func (e *encoder) Has(op vector.Op) bool { return e.table[op].text != "" }

var (
	// withNumber has the operations that broadcast their second argument from memory.
	// On AMD's processors, a broadcast of its own would compete with them for an adder.
	withNumber = map[vector.Op]vector.Op{routine.Sub: opSubNumber, routine.MaxOrSecond: opMaxNumber}

	// tests has what sets the flags for each operation that reads them.
	tests = map[vector.Op]vector.Op{
		vector.OpJumpIfEqual: opTestEqual, vector.OpJumpUnlessBits: opTestBits,
		vector.OpJumpUnlessAny: opTestMask, vector.OpReturnNone: opTestMask,
	}
)

func (e *encoder) Lower(_ *vector.Func, code []vector.Instr) (lowered []vector.Instr) {
	operands := map[vector.Reg]vector.Instr{}
	for _, in := range code {
		if op, ok := withNumber[in.Op]; ok && e.Has(op) {
			if load, ok := operands[in.Args[1]]; ok {
				in.Op, in.Args, in.Imm = op, []vector.Reg{load.Args[0], in.Args[0]}, load.Imm
			}
		}
		switch test := in; {
		case tests[in.Op] != 0:
			test.Op, in.Args = tests[in.Op], nil
			lowered = append(lowered, test)
		case in.Op == vector.OpRepeat:
			in.Args = nil // counting down has set the flags, and a spill keeps them
		case in.Op == vector.OpOperand:
			operands[in.Dst] = in
		}
		lowered = append(lowered, in)
	}
	return lowered
}

func (e *encoder) Overwrites(op vector.Op) int {
	if op == vector.OpLookup || op == vector.OpAdvance || op == vector.OpCountDown {
		return 0
	}
	return -1
}

func (e *encoder) InMemory(in *vector.Instr, spilled func(vector.Reg) bool) int {
	switch rule, last := e.table[in.Op].memory, len(in.Args)-1; {
	case rule == anyInMemory:
		for last >= 0 && !spilled(in.Args[last]) {
			last--
		}
		return last
	case rule == secondInMemory && spilled(in.Args[1]):
		return 1
	case rule == eitherInMemory && spilled(in.Args[0]):
		slices.Reverse(in.Args)
		return last
	case (rule == lastInMemory || rule == eitherInMemory) && spilled(in.Args[last]):
		return last
	}
	return -1
}

func (e *encoder) Frame(slots int) (bytes int, enter, leave []vector.Line) {
	leave = []vector.Line{{Text: "VZEROUPPER"}, {Text: "RET"}}
	if slots == 0 {
		return 0, nil, leave
	}
	return (slots + 1) * e.bytes, []vector.Line{
		{Text: fmt.Sprintf("LEAQ %d(SP), R13", e.bytes-1), Note: "aligned room for what the registers cannot hold"},
		{Text: fmt.Sprintf("ANDQ $-%d, R13", e.bytes)},
	}, leave
}

var (
	moves    = [...]vector.Op{vector.Integers: opMoveInt, vector.Vectors: vector.OpMove, vector.Masks: opMoveMask}
	suffixes = map[vector.Precision]*strings.Replacer{
		vector.Float32: strings.NewReplacer("#", "S", "@", "D"),
		vector.Float64: strings.NewReplacer("#", "D", "@", "Q"),
	}
)

func (e *encoder) Encode(f *vector.Func, in vector.Instr) {
	if in.Op == vector.OpMove {
		in.Op = moves[f.Place(in.Dst).Class]
	} else if e.table[in.Op].memory == anyInMemory {
		in = fusedForm(f, in)
	}
	address := "%i(%0)"
	if in.Imm == 0 {
		address = "(%0)"
	}
	text := strings.ReplaceAll(strings.ReplaceAll(e.table[in.Op].text, "%s", in.Text), "%a", address)
	mnemonic, operands, _ := strings.Cut(text, " ")
	mnemonic = suffixes[f.Precision].Replace(mnemonic)
	for _, arg := range in.Args {
		if at := f.Place(arg); at.Symbol != "" {
			if in.Note = at.Note; at.Scalar {
				mnemonic += ".BCST"
			}
		}
	}
	parts := strings.Split(operands, "%")
	for i, part := range parts[1:] {
		var operand string
		switch part[0] {
		case 'd':
			operand = e.operand(f.Place(in.Dst))
		case 'i':
			operand = strconv.Itoa(in.Imm)
		case 'x':
			operand = fmt.Sprint("X", f.Place(in.Args[len(in.Args)-1]).Index)
		default:
			operand = e.operand(f.Place(in.Args[part[0]-'0']))
		}
		parts[i+1] = operand + part[1:]
	}
	f.Write(vector.Line{Text: mnemonic + " " + strings.Join(parts, ""), Note: in.Note})
}

// fusedForm picks the order of a multiply-add, which overwrites one argument
// and can read only its last from memory.
func fusedForm(f *vector.Func, in vector.Instr) vector.Instr {
	a, b, c := in.Args[0], in.Args[1], in.Args[2]
	inMemory := func(r vector.Reg) bool { return f.Place(r).Spilled }
	kept := slices.IndexFunc(in.Args, func(r vector.Reg) bool { return f.Place(r) == f.Place(in.Dst) })
	if kept < 0 {
		kept = max(slices.IndexFunc(in.Args, inMemory), 0)
		f.WriteMove(in.Dst, in.Args[kept])
	}
	if kept == 1 || kept == 2 && inMemory(a) {
		a, b = b, a
	}
	switch {
	case kept == 2:
		in.Text, in.Args = "231", []vector.Reg{a, b}
	case inMemory(b):
		in.Text, in.Args = "132", []vector.Reg{c, b}
	default:
		in.Text, in.Args = "213", []vector.Reg{b, c}
	}
	return in
}

func (e *encoder) operand(at vector.Place) string {
	switch {
	case at.Symbol != "":
		return at.Symbol
	case at.Spilled:
		return fmt.Sprintf("%d(R13)", at.Index*e.bytes)
	}
	return e.registers[at.Class][at.Index]
}
