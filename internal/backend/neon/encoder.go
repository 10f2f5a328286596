package neon

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"github.com/kexpr/kexpr/internal/backend/routine"
	"github.com/kexpr/kexpr/internal/backend/vector"
)

type encoder struct{}

// A printer writes one instruction.
type printer struct {
	*vector.Func
	vector.Instr
}

func (encoder) Encode(f *vector.Func, in vector.Instr) {
	p, d := printer{f, in}, in.Dst
	switch in.Op {
	case vector.OpMove:
		p.move(f.Place(d), f.Place(in.Args[0]))
	case vector.OpConstant:
		offset := strings.TrimSuffix(strings.TrimPrefix(in.Text, "vectors<>+"), "(SB)")
		p.spell("FMOVQ " + offset + "(R16), %d")
	case vector.OpBroadcast, vector.OpOperand:
		p.spell("ADD $%i, %0, R17")
		p.word(opReplicate)
	case routine.Select:
		p.choose(in.Args[0], in.Args[1], in.Args[2])
	case routine.Less:
		p.word(routine.Less, in.Args[1], in.Args[0])
	case routine.NotLess:
		p.word(routine.Less, in.Args[1], in.Args[0])
		p.word(opNot, d)
	case routine.NotEqual:
		p.word(routine.Equal, in.Args...)
		p.word(opNot, d)
	case routine.Unordered:
		p.word(routine.Max, in.Args...)
		p.word(routine.Equal, d, d)
		p.word(opNot, d)
	default:
		p.plain()
	}
}

// plain writes what the tables have.
func (p printer) plain() {
	const farthestPrefetch = 1<<15 - 8
	text, known := mnemonics[p.Op]
	switch {
	case !known:
		p.word(p.Op, p.Args...)
		return
	case p.Op == vector.OpIndex:
		p.Imm = bits.TrailingZeros(uint(p.Imm))
	case p.Op == vector.OpJumpUnlessBits && p.Imm == -1:
		text = "CBZ %0, %s"
	case p.Op == vector.OpPrefetch && p.Imm&^farthestPrefetch != 0:
		text = "ADD $%i, %0, R17; PRFM (R17), PLDL1KEEP"
	}
	p.spell(text)
}

func (p printer) move(to, from vector.Place) {
	switch {
	case to.Class == vector.Integers:
		p.spell("MOVD %0, %d")
	case to.Spilled || from.Spilled:
		p.spell("FMOVQ %0, %d")
	default:
		p.spell(fmt.Sprintf("VMOV V%d.B16, V%d.B16", from.Index, to.Index))
	}
}

// choose picks among three forms, each of which overwrites another argument.
func (p printer) choose(mask, yes, no vector.Reg) {
	switch p.Place(p.Dst) {
	case p.Place(yes):
		p.word(opSelectInYes, no, mask)
	case p.Place(no):
		p.word(opSelectInNo, yes, mask)
	default:
		p.WriteMove(p.Dst, mask)
		p.word(opSelectInMask, yes, no)
	}
}

// word writes the encoding of op, with the instruction's result and the given arguments.
func (p printer) word(op vector.Op, args ...vector.Reg) {
	var n, m int
	if len(args) > 0 {
		n, m = p.Place(args[0]).Index, p.Place(args[min(1, len(args)-1)]).Index
	}
	word, text := encodings[op].assemble(p.Precision, p.Place(p.Dst).Index, n, m, p.Imm)
	p.Write(vector.Line{Text: fmt.Sprintf("WORD $%#08x", word), Note: text})
}

// assemble returns the instruction's bits and its text.
func (e encoding) assemble(p vector.Precision, d, n, m, shift int) (uint32, string) {
	word, lanes, lane := e.bits|uint32(d), "4s", "s"
	if p == vector.Float64 {
		word, lanes, lane = word|e.double, "2d", "d"
	}
	if strings.Contains(e.text, "%n") {
		word |= uint32(n) << 5
	}
	switch {
	case strings.Contains(e.text, "%m"):
		word |= uint32(m) << 16
	case e == encodings[vector.OpShiftLeft]:
		word |= uint32(int(p)+shift) << 16
	case e == encodings[vector.OpShiftRight]:
		word |= uint32(2*int(p)-shift) << 16
	}
	name := func(r int) string { return "v" + strconv.Itoa(r) }
	return word, strings.NewReplacer("%d", name(d), "%n", name(n), "%m", name(m), "%i", strconv.Itoa(shift), "#", lanes, "@", lane, "$", "#").Replace(e.text)
}

// spell writes lines in Go's assembly language, which semicolons part.
func (p printer) spell(text string) {
	pairs := []string{"%i", strconv.Itoa(p.Imm), "%s", p.Text, "@", map[vector.Precision]string{vector.Float32: "S", vector.Float64: "D"}[p.Precision]}
	if p.Dst != 0 {
		pairs = append(pairs, "%d", operand(p.Place(p.Dst)))
	}
	for i, arg := range p.Args {
		pairs = append(pairs, "%"+strconv.Itoa(i), operand(p.Place(arg)))
	}
	for line := range strings.SplitSeq(strings.NewReplacer(pairs...).Replace(text), "; ") {
		if line != "" {
			p.Write(vector.Line{Text: line, Note: p.Note})
		}
	}
}

func operand(at vector.Place) string {
	switch {
	case at.Spilled:
		return fmt.Sprintf("%d(RSP)", (at.Index+1)*bytes)
	case at.Class == vector.Integers:
		return integers[at.Index]
	}
	return "F" + strconv.Itoa(at.Index)
}
