// Package neon is the vector target of arm64: its instructions, its registers
// and the frame of a function.
//
// Go's assembler has almost no floating-point vector instructions, so those are
// written as words, each with its name in Arm's own syntax beside it.
package neon

import (
	"strings"

	"github.com/kexpr/kexpr/internal/backend/routine"
	"github.com/kexpr/kexpr/internal/backend/vector"
	"github.com/kexpr/kexpr/internal/rt"
)

// NEON is part of every arm64 processor.
var NEON = &vector.Target{
	Name: "NEON", Path: rt.NEON, Bytes: bytes, Encoder: encoder{}, ShortChains: true,
	RegisterFile: [...]int{vector.Integers: len(integers), vector.Vectors: 32, vector.Masks: 0},
}

const bytes = 16

// R16 points at the constants and R17 is scratch. R18 is the platform's, and
// from R26 on they are Go's.
var integers = strings.Fields("R0 R1 R2 R3 R4 R5 R6 R7 R8 R9 R10 R11 R12 R13 R14 R15 R19 R20 R21 R22 R23 R24 R25")

// Operations that Lower or Encode brings in.
const (
	opMulByLane = vector.Ops + iota // like those of package routine, but with the first lane of b
	opMulAddByLane
	opNegMulAddByLane
	opLoadFirst // the number at a + i, in the first lane
	opReplicate // the number at R17, in every lane
	opFoldMask  // a mask whose first 64 bits are 0 only if all of a is
	opNot
	opSelectInMask // routine.Select, by which argument the result replaces
	opSelectInYes
	opSelectInNo
	opFindConstants
)

// An encoding is an instruction on registers d, n and m, in their usual places.
// In text they are %d, %n and %m, %i is the immediate, and # stands for 2d or 4s
// and @ for d or s, by the precision.
type encoding struct {
	text   string
	bits   uint32
	double uint32 // the bits that float64 adds
}

const size = 1 << 22

var encodings = map[vector.Op]encoding{
	routine.Add:       {"fadd %d.#, %n.#, %m.#", 0x4e20d400, size},
	routine.Sub:       {"fsub %d.#, %n.#, %m.#", 0x4ea0d400, size},
	routine.Mul:       {"fmul %d.#, %n.#, %m.#", 0x6e20dc00, size},
	routine.Div:       {"fdiv %d.#, %n.#, %m.#", 0x6e20fc00, size},
	routine.Min:       {"fmin %d.#, %n.#, %m.#", 0x4ea0f400, size},
	routine.Max:       {"fmax %d.#, %n.#, %m.#", 0x4e20f400, size},
	routine.MulAdd:    {"fmla %d.#, %n.#, %m.#", 0x4e20cc00, size},
	routine.NegMulAdd: {"fmls %d.#, %n.#, %m.#", 0x4ea0cc00, size},
	opMulByLane:       {"fmul %d.#, %n.#, %m.@[0]", 0x4f809000, size},
	opMulAddByLane:    {"fmla %d.#, %n.#, %m.@[0]", 0x4f801000, size},
	opNegMulAddByLane: {"fmls %d.#, %n.#, %m.@[0]", 0x4f805000, size},
	routine.Sqrt:      {"fsqrt %d.#, %n.#", 0x6ea1f800, size},
	routine.Round:     {"frintn %d.#, %n.#", 0x4e218800, size},
	routine.Neg:       {"fneg %d.#, %n.#", 0x6ea0f800, size},
	routine.Abs:       {"fabs %d.#, %n.#", 0x4ea0f800, size},

	routine.Equal:    {"fcmeq %d.#, %n.#, %m.#", 0x4e20e400, size},
	routine.Less:     {"fcmgt %d.#, %n.#, %m.#", 0x6ea0e400, size}, // with the arguments swapped
	routine.Negative: {"cmlt %d.#, %n.#, $0", 0x4ea0a800, size},
	routine.Either:   {"orr %d.16b, %n.16b, %m.16b", 0x4ea01c00, 0},
	routine.Keep:     {"and %d.16b, %n.16b, %m.16b", 0x4e201c00, 0},
	opNot:            {"mvn %d.16b, %n.16b", 0x6e205800, 0},
	opSelectInMask:   {"bsl %d.16b, %n.16b, %m.16b", 0x6e601c00, 0},
	opSelectInNo:     {"bit %d.16b, %n.16b, %m.16b", 0x6ea01c00, 0},
	opSelectInYes:    {"bif %d.16b, %n.16b, %m.16b", 0x6ee01c00, 0},
	opFoldMask:       {"umaxp %d.4s, %n.4s, %m.4s", 0x6ea0a400, 0},

	routine.And:         {"and %d.16b, %n.16b, %m.16b", 0x4e201c00, 0},
	routine.Or:          {"orr %d.16b, %n.16b, %m.16b", 0x4ea01c00, 0},
	routine.Xor:         {"eor %d.16b, %n.16b, %m.16b", 0x6e201c00, 0},
	routine.AddBits:     {"add %d.#, %n.#, %m.#", 0x4ea08400, size},
	routine.SubBits:     {"sub %d.#, %n.#, %m.#", 0x6ea08400, size},
	vector.OpShiftLeft:  {"shl %d.#, %n.#, $%i", 0x4f005400, 0},
	vector.OpShiftRight: {"ushr %d.#, %n.#, $%i", 0x6f000400, 0},
	vector.OpSwap32:     {"rev64 %d.4s, %n.4s", 0x4ea00800, 0},
	vector.OpSwap64:     {"ext %d.16b, %n.16b, %m.16b, $8", 0x6e004000, 0},

	vector.OpZero: {"movi %d.2d, $0x0", 0x6f00e400, 0},
	opReplicate:   {"ld1r {%d.#}, [x17]", 0x4d40ca20, 1 << 10},
}

// mnemonics has what Go's assembler knows. In the text %d is the result, %0 and
// %1 are the arguments, %i is the immediate, %s is Instr.Text, and @ is D or S.
var mnemonics = map[vector.Op]string{
	vector.OpLoad:        "FMOVQ %i(%0), %d",
	opLoadFirst:          "FMOV@ %i(%0), %d",
	vector.OpStore:       "FMOVQ %1, %i(%0)",
	vector.OpStream:      "FMOVQ %1, %i(%0)", // these processors notice by themselves when whole lines are written
	vector.OpStoreFirst:  "FMOV@ %1, %i(%0)",
	vector.OpFence:       "",
	vector.OpPrefetch:    "PRFM %i(%0), PLDL1KEEP",
	vector.OpPrefetchFar: "PRFM %i(%0), PLDL2KEEP",
	opFindConstants:      "MOVD $vectors<>(SB), R16",

	vector.OpParam:     "MOVD %s, %d",
	vector.OpAddress:   "MOVD $%s, %d",
	vector.OpLoadInt:   "MOVD %i(%0), %d",
	vector.OpSetInt:    "MOVD $%i, %d",
	vector.OpAddInt:    "ADD $%i, %0, %d",
	vector.OpMulInt:    "MOVD $%i, R17; MUL R17, %0, %d",
	vector.OpIndex:     "ADD %1<<%i, %0, %d",
	vector.OpAdvance:   "ADD $%i, %0, %d",
	vector.OpCountDown: "SUB $1, %0, %d",

	vector.OpReturnFirst:    "FMOV@ %0, %s",
	vector.OpReturnNone:     "FMOVD %0, R17; CMP $0, R17; CSET EQ, R17; MOVB R17, %s",
	vector.OpJump:           "JMP %s",
	vector.OpJumpIfEqual:    "CMP $%i, %0; BEQ %s",
	vector.OpJumpUnlessBits: "TST $%i, %0; BEQ %s",
	vector.OpJumpUnlessAny:  "FMOVD %0, R17; CBZ R17, %s",
	vector.OpRepeat:         "CBNZ %0, %s",
}
