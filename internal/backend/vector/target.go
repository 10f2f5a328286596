package vector

import (
	"fmt"
	"maps"
	"strings"

	"github.com/kexpr/kexpr/internal/rt"
)

// A Target is a set of vector instructions.
type Target struct {
	Name  string // as it ends a function's name
	Bytes int    // in a vector register
	Path  rt.Path

	registers [classes][]string
	masks     class // where a comparison leaves its result
	embeds    bool  // a memory operand may be one number, which is broadcast
	table     map[opcode]form
}

// Targets lists every target, fastest first.
var Targets = []*Target{AVX512, AVX2}

// Lanes returns how many numbers fit in a register.
func (t *Target) Lanes(p Precision) int { return t.Bytes / p.Bytes() }

// Registers returns how many vector registers there are.
func (t *Target) Registers() int { return len(t.registers[vectors]) }

func (t *Target) has(op opcode) bool { return t.table[op].text != "" }

// A class is a kind of register.
type class uint8

const (
	integers class = iota
	vectors
	predicates
	classes
)

// An opcode is an operation that every target has, unless it says otherwise.
// In the comments a, b and c are the arguments and i is the immediate.
type opcode uint8

const (
	opAdd opcode = iota
	opSub
	opMul
	opDiv
	opSqrt
	opMin   // b where either is NaN
	opMax   // b where either is NaN
	opRound // to the nearest whole number, ties to even
	opFMA   // a*b + c, rounded once
	opFMS   // a*b - c
	opFNMA  // c - a*b

	opAnd
	opOr
	opXor
	opAddBits // as integers
	opSubBits
	opShiftLeft
	opShiftRight
	opMinHigh // of the upper 32 bits, unsigned; targets without opScale

	opCompare  // a mask, by the predicate i
	opSignMask // a mask of sign bits, for opSelect alone; optional where masks are vectors
	opEither   // of two masks
	opSelect   // b where the mask a is set, else c
	opKeep     // b where the mask a is set, else 0
	opScale    // b * 2**floor(c) where the mask a is set, else 0; optional
	opLookup   // in place: the entry of the table b, c at the low bits of a; goes with opScale

	opSubNumber // b minus the number at the address that the operand text makes of a; optional
	opMaxNumber

	opSwap32 // exchanges neighbouring groups of so many bits
	opSwap64
	opSwap128
	opSwap256

	opZero
	opLoad // at the address that the operand text makes of a
	opBroadcast
	opStore // of b
	opStream
	opStoreFirst
	opFence
	opPrefetch    // to the first-level cache
	opPrefetchFar // to the second
	opConstant    // loads the result from its home

	opLoadInt
	opSetInt
	opAddress
	opMulInt
	opAdvance // in place, by i
	opCountDown

	opTestMask // these set the flags: "zero" means false
	opTestBits
	opTestEqual
	opReturnNone // stores whether the last test was false

	opMove // with the next two, it has a form for each class
	opMoveInt
	opMoveMask

	opLabel
	opJump
	opJumpZero
	opJumpNonzero
	opComment
)

// A form is how a target writes an opcode. In text, %d is the result, %0 to %2
// are the arguments, %x is the low part of argument 1, %i is the immediate and
// %s is the operand text; # is S or D and @ is D or Q, by the precision.
type form struct {
	text   string
	memory memoryRule
}

// A memoryRule says which argument may be in memory. At most one is.
type memoryRule uint8

const (
	noMemory memoryRule = iota
	secondInMemory
	lastInMemory
	eitherInMemory // the two arguments commute
	anyInMemory    // the printer picks among the three fused forms
)

var amd64 = map[opcode]form{
	opAdd:  {"VADDP# %1, %0, %d", eitherInMemory},
	opSub:  {"VSUBP# %1, %0, %d", lastInMemory},
	opMul:  {"VMULP# %1, %0, %d", eitherInMemory},
	opDiv:  {"VDIVP# %1, %0, %d", lastInMemory},
	opSqrt: {"VSQRTP# %0, %d", lastInMemory},
	opMin:  {"VMINP# %1, %0, %d", lastInMemory},
	opMax:  {"VMAXP# %1, %0, %d", lastInMemory},
	opFMA:  {"VFMADD%sP# %2, %1, %d", anyInMemory},
	opFMS:  {"VFMSUB%sP# %2, %1, %d", anyInMemory},
	opFNMA: {"VFNMADD%sP# %2, %1, %d", anyInMemory},

	opAnd:        {"VANDP# %1, %0, %d", eitherInMemory},
	opOr:         {"VORP# %1, %0, %d", eitherInMemory},
	opXor:        {"VXORP# %1, %0, %d", eitherInMemory},
	opAddBits:    {"VPADD@ %1, %0, %d", eitherInMemory},
	opSubBits:    {"VPSUB@ %1, %0, %d", lastInMemory},
	opShiftLeft:  {"VPSLL@ %i, %0, %d", noMemory},
	opShiftRight: {"VPSRL@ %i, %0, %d", noMemory},
	opCompare:    {"VCMPP# %i, %1, %0, %d", lastInMemory},
	opSwap32:     {"VPERMILPS $0xb1, %0, %d", noMemory},
	opSwap64:     {"VPERMILPS $0x4e, %0, %d", noMemory},

	opZero:        {"VXORP# %d, %d, %d", noMemory},
	opLoad:        {"VMOVUP# %s, %d", noMemory},
	opBroadcast:   {"VBROADCASTS# %s, %d", noMemory},
	opStore:       {"VMOVUP# %1, %s", noMemory},
	opStream:      {"VMOVNTP# %1, %s", noMemory},
	opStoreFirst:  {"VMOVS# %x, %s", noMemory},
	opFence:       {"SFENCE", noMemory},
	opPrefetch:    {"PREFETCHT0 %s", noMemory},
	opPrefetchFar: {"PREFETCHT1 %s", noMemory},
	opMove:        {"VMOVAP# %0, %d", lastInMemory},

	opLoadInt:    {"MOVQ %s, %d", noMemory},
	opSetInt:     {"MOVQ %i, %d", noMemory},
	opAddress:    {"LEAQ %s, %d", noMemory},
	opMulInt:     {"IMUL3Q %i, %0, %d", lastInMemory},
	opAdvance:    {"ADDQ %i, %d", noMemory},
	opCountDown:  {"DECQ %d", noMemory},
	opMoveInt:    {"MOVQ %0, %d", lastInMemory},
	opTestBits:   {"TESTQ %i, %0", lastInMemory},
	opTestEqual:  {"CMPQ %0, %i", lastInMemory},
	opReturnNone: {"SETEQ %s", noMemory},

	opJump:        {"JMP %s", noMemory},
	opJumpZero:    {"JZ %s", noMemory},
	opJumpNonzero: {"JNZ %s", noMemory},
}

// The predicates of opCompare. The last three hold for NaN.
const (
	equal, less                  = 0x00, 0x11
	notEqual, notLess, unordered = 0x04, 0x15, 0x03
)

// R13 points at the spill slots, and the dynamic linker may overwrite R15.
var amd64Integers = strings.Fields("AX BX CX DX SI DI R8 R9 R10 R11 R12 R14")

// AVX2 needs FMA too.
var AVX2 = &Target{
	Name: "AVX2", Path: rt.AVX2, Bytes: 32, masks: vectors,
	registers: [classes][]string{amd64Integers, numbered("Y", 0, 16)},
	table: extend(amd64, map[opcode]form{
		opRound:    {"VROUNDP# $8, %0, %d", lastInMemory},
		opMinHigh:  {"VPMINUD %1, %0, %d", eitherInMemory},
		opEither:   {"VORP# %1, %0, %d", eitherInMemory},
		opSelect:   {"VBLENDVP# %0, %1, %2, %d", secondInMemory},
		opKeep:     {"VANDP# %1, %0, %d", eitherInMemory},
		opSwap128:  {"VPERM2F128 $1, %0, %0, %d", noMemory},
		opTestMask: {"VTESTP# %0, %0", noMemory},
	}),
}

// AVX512 needs the F and DQ subsets.
var AVX512 = &Target{
	Name: "AVX512", Path: rt.AVX512, Bytes: 64, masks: predicates, embeds: true,
	registers: [classes][]string{amd64Integers, numbered("Z", 0, 32), numbered("K", 1, 8)},
	table: extend(amd64, map[opcode]form{
		opRound:     {"VRNDSCALEP# $8, %0, %d", lastInMemory},
		opSignMask:  {"VPMOV@2M %0, %d", noMemory},
		opEither:    {"KORW %1, %0, %d", noMemory},
		opSelect:    {"VBLENDMP# %1, %2, %0, %d", secondInMemory},
		opKeep:      {"VMOVAP#.Z %1, %0, %d", noMemory},
		opScale:     {"VSCALEFP#.Z %2, %1, %0, %d", noMemory},
		opLookup:    {"VPERMI2P# %2, %1, %d", lastInMemory},
		opSubNumber: {"VSUBP#.BCST %s, %1, %d", noMemory},
		opMaxNumber: {"VMAXP#.BCST %s, %1, %d", noMemory},
		opSwap128:   {"VSHUFF64X2 $0xb1, %0, %0, %d", noMemory},
		opSwap256:   {"VSHUFF64X2 $0x4e, %0, %0, %d", noMemory},
		opTestMask:  {"KORTESTW %0, %0", noMemory},
		opMoveMask:  {"KMOVW %0, %d", lastInMemory},
	}),
}

func extend(base, more map[opcode]form) map[opcode]form {
	maps.Copy(more, base)
	return more
}

func numbered(prefix string, lo, hi int) (names []string) {
	for i := lo; i < hi; i++ {
		names = append(names, fmt.Sprint(prefix, i))
	}
	return names
}
