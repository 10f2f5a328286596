package vector

import (
	"github.com/kexpr/kexpr/internal/backend/routine"
	"github.com/kexpr/kexpr/internal/rt"
)

// A Target is a set of vector instructions: a register file, and an Encoder.
type Target struct {
	Name  string // of the constant Path, which also ends a function's name
	Path  rt.Path
	Bytes int // in a vector register

	RegisterFile [Classes]int // how many of each class are free to allocate

	ScalarConstants bool // a constant is stored as one number, not once for each lane
	SeparateAdders  bool // sums and multiply-adds run on different units
	ShortChains     bool // for routine.Writer
	Encoder
}

// An Encoder holds a target's instructions, what they ask of their operands, and its frame.
type Encoder interface {
	// Has reports whether there is an instruction for an optional operation.
	Has(op Op) bool
	// Lower may rewrite a function before its registers are allocated, with
	// operations of its own, numbered from Ops. Labels and jumps must stay.
	Lower(f *Func, code []Instr) []Instr
	// Overwrites returns which argument of op must share the result's register, or -1.
	Overwrites(op Op) int
	// InMemory returns a spilled argument that the instruction reads where it
	// is, or -1. It may swap arguments that commute.
	InMemory(in *Instr, spilled func(Reg) bool) int

	// Frame returns the size of a frame with room for so many spilled registers,
	// and the lines that start and end the function.
	Frame(slots int) (bytes int, enter, leave []Line)
	// Encode writes an instruction, by calls of f.Place and f.Write.
	Encode(f *Func, in Instr)
}

// Lanes returns how many numbers fit in a register.
func (t *Target) Lanes(p Precision) int { return t.Bytes / p.Bytes() }

// Registers returns how many vector registers there are.
func (t *Target) Registers() int { return t.RegisterFile[Vectors] }

// A Class is a kind of register.
type Class uint8

// A target with no Masks keeps them in Vectors.
const (
	Integers Class = iota
	Vectors
	Masks
	Classes
)

// An Instr is an operation on virtual registers.
type Instr struct {
	Op   Op
	Dst  Reg
	Args []Reg
	Imm  int
	Text string // a label, a comment, or an operand such as x+8(FP) or numbers<>+16(SB)
	Note string // a comment for its line

	weight float64
}

// The operations that a target has beside those of package routine. In the
// comments a and b are the arguments, i is Imm, and an address counts bytes.
const (
	OpShiftLeft = routine.Ops + iota // by i
	OpShiftRight
	OpLookup // the entry of the table b, c at the low bits of a; optional, and goes with routine.Scale

	OpSwap32 // exchanges neighbouring groups of so many bits; needed below a register's size
	OpSwap64
	OpSwap128
	OpSwap256

	OpMove // of any class; either side may be spilled, but not both
	OpZero
	OpConstant       // the vector at Text
	OpScalarConstant // the number at Text, in every lane

	OpLoad        // the vector at a + i
	OpBroadcast   // the number at a + i, in every lane
	OpOperand     // the same, but a is still there when it is used, so Lower may fold it in
	OpStore       // b at a + i
	OpStream      // the same, past the cache if the target can
	OpStoreFirst  // the first lane of b
	OpFence       // waits for OpStream
	OpPrefetch    // a + i, to the first-level cache
	OpPrefetchFar // to the second

	OpParam     // the word at Text
	OpAddress   // of Text
	OpLoadInt   // the word at a + i
	OpSetInt    // i
	OpAddInt    // a + i
	OpMulInt    // a * i
	OpIndex     // a + b*i, where i is 4 or 8
	OpAdvance   // a + i, into a
	OpCountDown // a - 1, into a

	OpReturnFirst // stores the first lane of a at Text
	OpReturnNone  // stores there, as a bool, whether the mask a is set in no lane

	OpLabel
	OpJump           // to the label Text
	OpJumpIfEqual    // if a is i
	OpJumpUnlessBits // unless a has a bit of i
	OpJumpUnlessAny  // unless the mask a is set in some lane
	OpRepeat         // back, unless a is 0; it follows OpCountDown of a
	opComment

	Ops
)

func branches(op Op) bool { return OpLabel <= op && op <= OpRepeat }
