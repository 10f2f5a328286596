// Package x86 has the vector targets of amd64: their instructions, their
// registers and the frame of a function.
package x86

import (
	"fmt"
	"maps"
	"strings"

	"github.com/kexpr/kexpr/internal/backend/routine"
	"github.com/kexpr/kexpr/internal/backend/vector"
	"github.com/kexpr/kexpr/internal/rt"
)

// Operations that Lower brings in.
const (
	opSubNumber = vector.Ops + iota // b minus the number at a + i
	opMaxNumber
	opTestMask // these set the flags for the next instruction: "zero" means false
	opTestBits
	opTestEqual
	opMoveInt // Encode picks these for vector.OpMove
	opMoveMask
)

// A form is how a target writes an operation. In text, %d is the result, %0 to
// %2 are the arguments, %x is the low part of the last, %i is the immediate, %a
// is the address %i(%0) and %s is Instr.Text; # is S or D and @ is D or Q, by the precision.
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
	anyInMemory    // Encode picks among the three fused forms
)

var common = map[vector.Op]form{
	routine.Add:         {"VADDP# %1, %0, %d", eitherInMemory},
	routine.Sub:         {"VSUBP# %1, %0, %d", lastInMemory},
	routine.Mul:         {"VMULP# %1, %0, %d", eitherInMemory},
	routine.Div:         {"VDIVP# %1, %0, %d", lastInMemory},
	routine.Sqrt:        {"VSQRTP# %0, %d", lastInMemory},
	routine.MinOrSecond: {"VMINP# %1, %0, %d", lastInMemory},
	routine.MaxOrSecond: {"VMAXP# %1, %0, %d", lastInMemory},
	routine.MulAdd:      {"VFMADD%sP# %1, %0, %d", anyInMemory},
	routine.MulSub:      {"VFMSUB%sP# %1, %0, %d", anyInMemory},
	routine.NegMulAdd:   {"VFNMADD%sP# %1, %0, %d", anyInMemory},

	routine.Equal:     {"VCMPP# $0, %1, %0, %d", lastInMemory},
	routine.Less:      {"VCMPP# $17, %1, %0, %d", lastInMemory},
	routine.NotEqual:  {"VCMPP# $4, %1, %0, %d", lastInMemory},
	routine.NotLess:   {"VCMPP# $21, %1, %0, %d", lastInMemory},
	routine.Unordered: {"VCMPP# $3, %1, %0, %d", lastInMemory},

	routine.And:         {"VANDP# %1, %0, %d", eitherInMemory},
	routine.Or:          {"VORP# %1, %0, %d", eitherInMemory},
	routine.Xor:         {"VXORP# %1, %0, %d", eitherInMemory},
	routine.AddBits:     {"VPADD@ %1, %0, %d", eitherInMemory},
	routine.SubBits:     {"VPSUB@ %1, %0, %d", lastInMemory},
	vector.OpShiftLeft:  {"VPSLL@ $%i, %0, %d", noMemory},
	vector.OpShiftRight: {"VPSRL@ $%i, %0, %d", noMemory},
	vector.OpSwap32:     {"VPERMILPS $0xb1, %0, %d", noMemory},
	vector.OpSwap64:     {"VPERMILPS $0x4e, %0, %d", noMemory},

	vector.OpMove:           {"VMOVAP# %0, %d", lastInMemory},
	vector.OpZero:           {"VXORP# %d, %d, %d", noMemory},
	vector.OpConstant:       {"VMOVUP# %s, %d", noMemory},
	vector.OpScalarConstant: {"VBROADCASTS# %s, %d", noMemory},
	vector.OpLoad:           {"VMOVUP# %a, %d", noMemory},
	vector.OpBroadcast:      {"VBROADCASTS# %a, %d", noMemory},
	vector.OpOperand:        {"VBROADCASTS# %a, %d", noMemory},
	vector.OpStore:          {"VMOVUP# %1, %a", noMemory},
	vector.OpStream:         {"VMOVNTP# %1, %a", noMemory},
	vector.OpStoreFirst:     {"VMOVS# %x, %a", noMemory},
	vector.OpFence:          {"SFENCE", noMemory},
	vector.OpPrefetch:       {"PREFETCHT0 %a", noMemory},
	vector.OpPrefetchFar:    {"PREFETCHT1 %a", noMemory},

	vector.OpParam:     {"MOVQ %s, %d", noMemory},
	vector.OpAddress:   {"LEAQ %s, %d", noMemory},
	vector.OpLoadInt:   {"MOVQ %i(%0), %d", noMemory},
	vector.OpSetInt:    {"MOVQ $%i, %d", noMemory},
	vector.OpAddInt:    {"LEAQ %a, %d", noMemory},
	vector.OpMulInt:    {"IMUL3Q $%i, %0, %d", lastInMemory},
	vector.OpIndex:     {"LEAQ (%0)(%1*%i), %d", noMemory},
	vector.OpAdvance:   {"ADDQ $%i, %d", noMemory},
	vector.OpCountDown: {"DECQ %d", noMemory},
	opMoveInt:          {"MOVQ %0, %d", lastInMemory},
	opTestBits:         {"TESTQ $%i, %0", lastInMemory},
	opTestEqual:        {"CMPQ %0, $%i", lastInMemory},

	vector.OpReturnFirst:    {"VMOVS# %x, %s", noMemory},
	vector.OpReturnNone:     {"SETEQ %s", noMemory},
	vector.OpJump:           {"JMP %s", noMemory},
	vector.OpJumpIfEqual:    {"JZ %s", noMemory},
	vector.OpJumpUnlessBits: {"JZ %s", noMemory},
	vector.OpJumpUnlessAny:  {"JZ %s", noMemory},
	vector.OpRepeat:         {"JNZ %s", noMemory},
}

// AVX2 needs FMA too.
var AVX2 = newTarget("AVX2", rt.AVX2, numbered("Y", 0, 16), nil, map[vector.Op]form{
	routine.Round:        {"VROUNDP# $8, %0, %d", lastInMemory},
	routine.MinPower:     {"VPMINUD %1, %0, %d", eitherInMemory},
	routine.Either:       {"VORP# %1, %0, %d", eitherInMemory},
	routine.Select:       {"VBLENDVP# %0, %1, %2, %d", secondInMemory},
	routine.SelectBySign: {"VBLENDVP# %0, %1, %2, %d", secondInMemory},
	routine.Keep:         {"VANDP# %1, %0, %d", eitherInMemory},
	vector.OpSwap128:     {"VPERM2F128 $1, %0, %0, %d", noMemory},
	opTestMask:           {"VTESTP# %0, %0", noMemory},
})

// AVX512 needs the F and DQ subsets.
var AVX512 = newTarget("AVX512", rt.AVX512, numbered("Z", 0, 32), numbered("K", 1, 8), map[vector.Op]form{
	routine.Round:        {"VRNDSCALEP# $8, %0, %d", lastInMemory},
	routine.Negative:     {"VPMOV@2M %0, %d", noMemory},
	routine.Either:       {"KORW %1, %0, %d", noMemory},
	routine.Select:       {"VBLENDMP# %1, %2, %0, %d", secondInMemory},
	routine.Keep:         {"VMOVAP#.Z %1, %0, %d", noMemory},
	routine.Scale:        {"VSCALEFP#.Z %2, %1, %0, %d", noMemory},
	routine.Exponent:     {"VGETEXPP# %0, %d", lastInMemory},
	routine.Mantissa:     {"VGETMANTP# $15, %0, %d", lastInMemory},
	routine.RootEstimate: {"VRSQRT14P# %0, %d", lastInMemory},
	vector.OpLookup:      {"VPERMI2P# %2, %1, %d", lastInMemory},
	vector.OpSwap128:     {"VSHUFF64X2 $0xb1, %0, %0, %d", noMemory},
	vector.OpSwap256:     {"VSHUFF64X2 $0x4e, %0, %0, %d", noMemory},
	opSubNumber:          {"VSUBP#.BCST %a, %1, %d", noMemory},
	opMaxNumber:          {"VMAXP#.BCST %a, %1, %d", noMemory},
	opTestMask:           {"KORTESTW %0, %0", noMemory},
	opMoveMask:           {"KMOVW %0, %d", lastInMemory},
})

// R13 points at the spill slots, and the dynamic linker may overwrite R15.
var integers = strings.Fields("AX BX CX DX SI DI R8 R9 R10 R11 R12 R14")

func newTarget(name string, path rt.Path, vectors, masks []string, table map[vector.Op]form) *vector.Target {
	maps.Copy(table, common)
	e := &encoder{table, [...][]string{integers, vectors, masks}, path.VectorBytes()}
	return &vector.Target{
		Name: name, Path: path, Bytes: e.bytes, Encoder: e,
		RegisterFile:    [...]int{len(integers), len(vectors), len(masks)},
		ScalarConstants: e.Has(opSubNumber), // a memory operand can be broadcast
		SeparateAdders:  true,
	}
}

func numbered(prefix string, lo, hi int) (names []string) {
	for i := lo; i < hi; i++ {
		names = append(names, fmt.Sprint(prefix, i))
	}
	return names
}
