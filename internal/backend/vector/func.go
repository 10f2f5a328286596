// Package vector writes Go assembly for the vector instructions of any
// processor. A function is written once, as calls on a [Func], and comes out
// for any [Target] and [Precision], with its registers allocated and spilled as
// needed. Arithmetic and the bundles that it works on are package routine's.
//
// Values never change, except those from [Func.Var] and [Func.Cursor]. A value
// that is made in the body of a loop or a branch must not be used outside it.
package vector

import (
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/internal/backend/routine"
)

// These are package routine's, under the names that callers of a Func use.
type (
	Vec       = routine.Vec
	Reg       = routine.Reg
	Op        = routine.Op
	Precision = routine.Precision
)

// The precisions.
const Float32, Float64 = routine.Float32, routine.Float64

// An Int is a 64-bit integer or an address.
type Int Reg

// A Func is an assembly function being written. It is the machine of its Writer.
type Func struct {
	routine.Writer
	Target *Target

	file     *File
	params   []string // as Go declares them
	result   string
	argBytes int

	code      []Instr
	values    []value // by register; entry 0 is unused
	labels    int
	weight    float64           // how often the current block runs, roughly
	constants map[uint64]recent // those that the current block has loaded
}

type value struct {
	class    Class
	constant *constant // where it lives when it has no register
	spilled  bool
	brief    bool // carries a spilled value to or from one instruction
	place    int  // the physical register or, when spilled, the stack slot
}

// Lanes returns how many numbers one vector holds.
func (f *Func) Lanes() int { return f.Target.Lanes(f.Precision) }

// Comment writes a line of comment before the next instruction.
func (f *Func) Comment(format string, args ...any) {
	f.emit(Instr{Op: opComment, Text: fmt.Sprintf(format, args...)})
}

func (f *Func) emit(in Instr) {
	in.weight = f.weight
	f.code = append(f.code, in)
}

// NewReg returns a register that no instruction has written yet.
func (f *Func) NewReg(c Class) Reg {
	f.values = append(f.values, value{class: c})
	return Reg(len(f.values) - 1)
}

// define emits an instruction with a new register for its result.
func (f *Func) define(c Class, in Instr) Reg {
	in.Dst = f.NewReg(c)
	f.emit(in)
	return in.Dst
}

// each emits op for each vector of bundles of one length.
func (f *Func) each(op Op, imm int, bundles ...Vec) Vec {
	class, out := Vectors, make(Vec, len(bundles[0]))
	if op.GivesMask() && f.Target.RegisterFile[Masks] > 0 {
		class = Masks
	}
	for i := range out {
		args := make([]Reg, len(bundles))
		for j, b := range bundles {
			args[j] = b[i]
		}
		out[i] = f.define(class, Instr{Op: op, Args: args, Imm: imm})
	}
	return out
}

// Has implements routine.Machine.
func (f *Func) Has(op Op) bool { return f.Target.Has(op) }

// Do implements routine.Machine.
func (f *Func) Do(op Op, args ...Vec) Vec { return f.each(op, 0, args...) }

// Shift implements routine.Machine.
func (f *Func) Shift(x Vec, n int) Vec {
	if n < 0 {
		return f.each(OpShiftRight, -n, x)
	}
	return f.each(OpShiftLeft, n, x)
}

// AddByMultiplier returns a + b, like Add. Where a processor's adders and
// multipliers are separate units, it relieves a loop that has only sums.
func (f *Func) AddByMultiplier(a, b Vec) Vec {
	if f.Target.SeparateAdders {
		return f.MulAdd(b, f.Const(1), a)
	}
	return f.Add(a, b)
}

// Total adds up the vectors of a bundle, lane by lane.
func (f *Func) Total(v Vec) Vec {
	if len(v) == 1 {
		return v
	}
	return f.Add(f.Total(v[:len(v)/2]), f.Total(v[len(v)/2:]))
}

// Var returns a copy of v that Set may change. Copying a variable once its loop
// is over lets the copy go to the stack while the loop keeps its registers.
func (f *Func) Var(v Vec) Vec { return f.Do(OpMove, v) }

// Zeros returns a variable of n vectors of zeros.
func (f *Func) Zeros(n int) Vec {
	v := make(Vec, n)
	for i := range v {
		v[i] = f.define(Vectors, Instr{Op: OpZero})
	}
	return v
}

// Set gives a variable a new value.
func (f *Func) Set(variable, v Vec) {
	for i, r := range v.Spread(len(variable)) {
		f.emit(move(variable[i], r))
	}
}

func move(dst, src Reg) Instr { return Instr{Op: OpMove, Dst: dst, Args: []Reg{src}} }

// A recent constant is one that can be shared with the code that follows.
type recent struct {
	reg Reg
	at  int // where it was last asked for
}

// After so many instructions, loading a constant again is cheaper than keeping it.
const constantReach = 24

// Bits implements routine.Machine.
func (f *Func) Bits(bits uint64, note string) Vec {
	last, ok := f.constants[bits]
	if !ok || len(f.code)-last.at > constantReach {
		c := &constant{lanes: []uint64{bits}, note: note}
		if !f.Target.ScalarConstants {
			c.lanes = slices.Repeat(c.lanes, f.Lanes())
		}
		last.reg = f.loadConstant(c)
	}
	f.constants[bits] = recent{last.reg, len(f.code)}
	return Vec{last.reg}
}

func (f *Func) loadConstant(c *constant) Reg {
	r := f.define(Vectors, Instr{Op: OpConstant})
	f.values[r].constant = c
	return r
}

// table returns a constant with a number for each lane.
func (f *Func) table(numbers []float64, note string) *constant {
	c := &constant{note: note}
	for _, v := range numbers {
		c.lanes = append(c.lanes, f.Precision.Bits(v))
	}
	return c
}

// TableSize implements routine.TableMachine: a table fills two registers.
func (f *Func) TableSize() int {
	if f.Has(OpLookup) {
		return 2 * f.Lanes()
	}
	return 0
}

// Lookup implements routine.TableMachine.
func (f *Func) Lookup(index Vec, table []float64, note string) Vec {
	low := f.loadConstant(f.table(table[:f.Lanes()], note))
	high := f.loadConstant(f.table(table[f.Lanes():], "more "+note))
	entries := f.Var(index)
	for _, r := range entries {
		f.emit(Instr{Op: OpLookup, Dst: r, Args: []Reg{r, low, high}})
	}
	return entries
}
