// Package vector writes Go assembly for vector instructions. A routine is
// written once, as calls on a [Func], and comes out for any [Target] and
// [Precision], with its registers allocated and spilled as needed.
//
// A [Vec] is a bundle of registers, and an operation applies to each in turn.
// So a bundle of four is four independent chains, interleaved, which is what
// keeps a processor's pipelines full. A bundle of one goes with any other.
//
// Values never change, except those from [Func.Var] and [Func.Cursor]. A value
// that is made in the body of a loop or a branch must not be used outside it.
package vector

import (
	"fmt"
	"slices"
)

// A Func is an assembly function being written.
type Func struct {
	Target    *Target
	Precision Precision

	file     *File
	params   []string // as Go declares them
	result   string
	argBytes int

	code      []instr
	values    []value // by register; entry 0 is unused
	labels    int
	weight    float64           // how often the current block runs, roughly
	constants map[uint64]recent // those that the current block has loaded
}

// A reg is a virtual register, or 0 for none.
type reg int32

type value struct {
	class    class
	constant *constant // where it lives when it has no register
	origin   *instr    // the load of an Operand
	spilled  bool
	brief    bool // carries a spilled value to or from one instruction
	place    int  // the physical register or, when spilled, the stack slot
}

type instr struct {
	op     opcode
	dst    reg
	args   []reg
	imm    int
	text   string // an operand, which may mention arguments, or a label or comment
	note   string // a comment for its line
	weight float64
}

// A Vec is a bundle of vectors. Slice and concatenate bundles at will.
type Vec []reg

// An Int is a 64-bit integer or an address.
type Int reg

// Lanes returns how many numbers one vector holds.
func (f *Func) Lanes() int { return f.Target.Lanes(f.Precision) }

// Comment writes a line of comment before the next instruction.
func (f *Func) Comment(format string, args ...any) {
	f.emit(instr{op: opComment, text: fmt.Sprintf(format, args...)})
}

func (f *Func) emit(in instr) {
	in.weight = f.weight
	f.code = append(f.code, in)
}

func (f *Func) newReg(v value) reg {
	f.values = append(f.values, v)
	return reg(len(f.values) - 1)
}

// define emits an instruction with a new register for its result.
func (f *Func) define(c class, in instr) reg {
	in.dst = f.newReg(value{class: c})
	f.emit(in)
	return in.dst
}

// each emits op for each vector of the longest bundle.
func (f *Func) each(c class, op opcode, imm int, bundles ...Vec) Vec {
	n := 0
	for _, b := range bundles {
		n = max(n, len(b))
	}
	out := make(Vec, n)
	for i := range out {
		args := make([]reg, len(bundles))
		for j, b := range bundles {
			args[j] = b.at(i)
		}
		out[i] = f.define(c, f.embed(instr{op: op, args: args, imm: imm}))
	}
	return out
}

// embed lets an instruction read its second argument from memory, if that is an Operand.
func (f *Func) embed(in instr) instr {
	op, ok := embedding[in.op]
	if !ok || !f.Target.has(op) || f.values[in.args[1]].origin == nil {
		return in
	}
	load := f.values[in.args[1]].origin
	return instr{op: op, args: []reg{load.args[0], in.args[0]}, text: load.text}
}

var embedding = map[opcode]opcode{opSub: opSubNumber, opMax: opMaxNumber}

func (v Vec) at(i int) reg {
	if len(v) == 1 {
		return v[0]
	}
	return v[i]
}

// Spread returns v as a bundle of n; it must be one already, or a bundle of one.
func (v Vec) Spread(n int) Vec { return slices.Repeat(v, n/len(v)) }

func (f *Func) op(op opcode, args ...Vec) Vec { return f.each(vectors, op, 0, args...) }

// Var returns a copy of v that Set may change. Copying a variable once its loop
// is over lets the copy go to the stack while the loop keeps its registers.
func (f *Func) Var(v Vec) Vec { return f.op(opMove, v) }

// Zeros returns a variable of n vectors of zeros.
func (f *Func) Zeros(n int) Vec {
	v := make(Vec, n)
	for i := range v {
		v[i] = f.define(vectors, instr{op: opZero})
	}
	return v
}

// Set gives a variable a new value.
func (f *Func) Set(variable, v Vec) {
	for i, r := range variable {
		f.emit(instr{op: opMove, dst: r, args: []reg{v.at(i)}})
	}
}

// Const returns c in every lane.
func (f *Func) Const(c float64) Vec {
	return f.constant(f.Precision.bits(c), fmt.Sprintf("%.*g", pick(f.Precision, 10, 7), c))
}

// pattern returns the given bits in every lane.
func (f *Func) pattern(bits uint64) Vec { return f.constant(bits, fmt.Sprintf("%#x", bits)) }

// A recent constant is one that can be shared with the code that follows.
type recent struct {
	reg reg
	at  int // where it was last asked for
}

// After so many instructions, loading a constant again is cheaper than keeping it.
const constantReach = 24

func (f *Func) constant(bits uint64, note string) Vec {
	last, ok := f.constants[bits]
	if !ok || len(f.code)-last.at > constantReach {
		c := &constant{lanes: []uint64{bits}, note: note}
		if !f.Target.embeds {
			c.lanes = slices.Repeat(c.lanes, f.Lanes())
		}
		last.reg = f.loadConstant(c)
	}
	f.constants[bits] = recent{last.reg, len(f.code)}
	return Vec{last.reg}
}

func (f *Func) loadConstant(c *constant) reg {
	r := f.define(vectors, instr{op: opConstant})
	f.values[r].constant = c
	return r
}

// table returns a constant with a number for each lane.
func (f *Func) table(numbers []float64, note string) *constant {
	c := &constant{note: note}
	for _, v := range numbers {
		c.lanes = append(c.lanes, f.Precision.bits(v))
	}
	return c
}
