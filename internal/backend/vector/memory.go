package vector

import (
	"fmt"

	"github.com/kexpr/kexpr/internal/backend/routine"
)

// Offsets in this file count numbers of the function's precision, unless they
// say otherwise.

// CacheLine is the size of one, in bytes.
const CacheLine = 64

// reserve returns the operand of the next argument or result.
func (f *Func) reserve(name string, size int) string {
	at := f.argBytes
	f.argBytes += size
	return fmt.Sprintf("%s+%d(FP)", name, at)
}

// WordParam declares the next parameter, an int or a pointer of the given Go type.
func (f *Func) WordParam(name, goType string) Int {
	f.params = append(f.params, name+" "+goType)
	return Int(f.define(Integers, Instr{Op: OpParam, Text: f.reserve(name, 8)}))
}

// IntParam declares the next parameter, an int.
func (f *Func) IntParam(name string) Int { return f.WordParam(name, "int") }

// PointerParam declares the next parameter, a pointer to numbers. It is a cursor.
func (f *Func) PointerParam(name string) Int { return f.WordParam(name, "*"+f.Precision.String()) }

// ReturnSum ends the function, which returns the sum of all the numbers in v.
func (f *Func) ReturnSum(v Vec) {
	f.result = f.Precision.String()
	f.emit(Instr{Op: OpReturnFirst, Args: []Reg{f.sumLanes(v)}, Text: f.reserve("ret", f.Precision.Bytes())})
}

// ReturnFinite ends the function, which returns whether all of v is finite.
// To watch many values cheaply, add them up and pass the sum.
func (f *Func) ReturnFinite(v Vec) {
	f.result = "bool"
	nan := f.Sub(v, v)
	f.emit(Instr{Op: OpReturnNone, Args: f.union(f.Do(routine.Unordered, nan, nan)), Text: f.reserve("ret", 1)})
}

func (f *Func) integer(op Op, imm int, args ...Int) Int {
	in := Instr{Op: op, Imm: imm}
	for _, a := range args {
		in.Args = append(in.Args, Reg(a))
	}
	return Int(f.define(Integers, in))
}

// Int returns the constant n.
func (f *Func) Int(n int) Int { return f.integer(OpSetInt, n) }

// LoadInt returns the word at so many bytes after p. The comment names it.
func (f *Func) LoadInt(p Int, bytes int, comment string) Int {
	return Int(f.define(Integers, Instr{Op: OpLoadInt, Args: []Reg{Reg(p)}, Imm: bytes, Note: comment}))
}

// Linear returns scale*n + constant.
func (f *Func) Linear(n Int, scale, constant int) Int {
	if scale != 1 {
		n = f.integer(OpMulInt, scale, n)
	}
	if constant != 0 {
		n = f.integer(OpAddInt, constant, n)
	}
	return n
}

// Offset returns the address n numbers after p. It is a cursor.
func (f *Func) Offset(p, n Int) Int {
	return f.integer(OpIndex, f.Precision.Bytes(), p, n)
}

// Cursor returns a copy of p that Advance and SetInt may change.
func (f *Func) Cursor(p Int) Int { return f.integer(OpMove, 0, p) }

// SetInt gives a cursor a new value.
func (f *Func) SetInt(cursor, p Int) { f.emit(move(Reg(cursor), Reg(p))) }

// Advance moves a cursor on by n numbers.
func (f *Func) Advance(cursor Int, n int) {
	if n != 0 {
		f.emit(Instr{Op: OpAdvance, Dst: Reg(cursor), Args: []Reg{Reg(cursor)}, Imm: n * f.Precision.Bytes()})
	}
}

// access returns an instruction on the memory at an offset from p.
func (f *Func) access(op Op, p Int, offset int, stored ...Reg) Instr {
	return Instr{Op: op, Args: append([]Reg{Reg(p)}, stored...), Imm: offset * f.Precision.Bytes()}
}

// Load returns n consecutive vectors, starting at an offset from p.
func (f *Func) Load(p Int, offset, n int) Vec {
	v := make(Vec, n)
	for i := range v {
		v[i] = f.define(Vectors, f.access(OpLoad, p, offset+i*f.Lanes()))
	}
	return v
}

// Broadcast returns the number at an offset from p in every lane.
func (f *Func) Broadcast(p Int, offset int) Vec {
	return Vec{f.define(Vectors, f.access(OpBroadcast, p, offset))}
}

// Operand is Broadcast for a number that is used before p moves, which lets a
// target do without an instruction for it. It does best as a second argument.
func (f *Func) Operand(p Int, offset int) Vec {
	return Vec{f.define(Vectors, f.access(OpOperand, p, offset))}
}

// Store writes the vectors of v one after the other, starting at an offset from p.
func (f *Func) Store(p Int, offset int, v Vec) { f.store(OpStore, p, offset, v) }

// Stream is a Store that bypasses the cache. The address must be a multiple of
// Target.Bytes, v should fill whole cache lines, and a Fence must follow the last.
func (f *Func) Stream(p Int, offset int, v Vec) { f.store(OpStream, p, offset, v) }

// Fence makes what was streamed visible to other processors.
func (f *Func) Fence() { f.emit(Instr{Op: OpFence}) }

// Prefetch serves a loop that reads n numbers at an offset from p, and moves on
// by as many. It asks for those of a few turns later, which need not exist.
func (f *Func) Prefetch(p Int, offset, n int) {
	const lead = 2048 // bytes
	for at := 0; at < n; at += CacheLine / f.Precision.Bytes() {
		f.emit(f.access(OpPrefetch, p, offset+at+lead/f.Precision.Bytes()))
	}
}

// PrefetchFar asks for the line at p in the second-level cache. It need not exist.
func (f *Func) PrefetchFar(p Int) {
	f.emit(f.access(OpPrefetchFar, p, 0))
}

// StoreSum writes one number, the sum of all those in v.
func (f *Func) StoreSum(p Int, offset int, v Vec) {
	f.store(OpStoreFirst, p, offset, Vec{f.sumLanes(v)})
}

func (f *Func) store(op Op, p Int, offset int, v Vec) {
	for i, r := range v {
		f.emit(f.access(op, p, offset+i*f.Lanes(), r))
	}
}

func (f *Func) sumLanes(v Vec) Reg {
	v = f.Total(v)
	for i, swap := range []Op{OpSwap32, OpSwap64, OpSwap128, OpSwap256} {
		if bits := 32 << i; bits >= int(f.Precision) && bits < 8*f.Target.Bytes {
			v = f.Add(v, f.Do(swap, v))
		}
	}
	return v[0]
}
