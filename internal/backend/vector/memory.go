package vector

import "fmt"

// Offsets in this file count numbers of the function's precision, unless they
// say otherwise.

// CacheLine is the size of one, in bytes.
const CacheLine = 64

// param declares the next parameter and returns its operand.
func (f *Func) param(name, goType string, size int) string {
	f.params = append(f.params, name+" "+goType)
	return f.reserve(name, size, size)
}

func (f *Func) reserve(name string, size, align int) string {
	at := (f.argBytes + align - 1) / align * align
	f.argBytes = at + size
	return fmt.Sprintf("%s+%d(FP)", name, at)
}

// WordParam declares the next parameter, an int or a pointer of the given Go type.
func (f *Func) WordParam(name, goType string) Int {
	return f.integer(opLoadInt, 0, f.param(name, goType, 8))
}

// IntParam declares the next parameter, an int.
func (f *Func) IntParam(name string) Int { return f.WordParam(name, "int") }

// PointerParam declares the next parameter, a pointer to numbers. It is a cursor.
func (f *Func) PointerParam(name string) Int { return f.WordParam(name, "*"+f.Precision.String()) }

// NumberParam declares the next parameter, a number, and returns it in every lane.
func (f *Func) NumberParam(name string) Vec {
	operand := f.param(name, f.Precision.String(), f.Precision.Bytes())
	return Vec{f.define(vectors, instr{op: opBroadcast, text: operand})}
}

// ReturnSum ends the function, which returns the sum of all the numbers in v.
func (f *Func) ReturnSum(v Vec) {
	f.result = f.Precision.String()
	f.emit(instr{op: opStoreFirst, args: []reg{0, f.sumLanes(v)}, text: f.reserve("ret", f.Precision.Bytes(), 8)})
}

// ReturnFinite ends the function, which returns whether all of v is finite.
// To watch many values cheaply, add them up and pass the sum.
func (f *Func) ReturnFinite(v Vec) {
	f.result = "bool"
	nan := f.Sub(v, v)
	f.emit(f.anyLane(f.compare(nan, unordered, nan)).test)
	f.emit(instr{op: opReturnNone, text: f.reserve("ret", 1, 8)})
}

func (f *Func) integer(op opcode, imm int, text string, args ...Int) Int {
	in := instr{op: op, imm: imm, text: text}
	for _, a := range args {
		in.args = append(in.args, reg(a))
	}
	return Int(f.define(integers, in))
}

// Int returns the constant n.
func (f *Func) Int(n int) Int { return f.integer(opSetInt, n, "") }

// LoadInt returns the word at so many bytes after p. The comment names it.
func (f *Func) LoadInt(p Int, bytes int, comment string) Int {
	return Int(f.define(integers, instr{op: opLoadInt, args: []reg{reg(p)}, text: fmt.Sprintf("%d(%%0)", bytes), note: comment}))
}

// Linear returns scale*n + constant.
func (f *Func) Linear(n Int, scale, constant int) Int {
	if scale != 1 {
		n = f.integer(opMulInt, scale, "", n)
	}
	if constant != 0 {
		n = f.integer(opAddress, 0, fmt.Sprintf("%d(%%0)", constant), n)
	}
	return n
}

// Offset returns the address n numbers after p. It is a cursor.
func (f *Func) Offset(p, n Int) Int {
	return f.integer(opAddress, 0, fmt.Sprintf("(%%0)(%%1*%d)", f.Precision.Bytes()), p, n)
}

// Cursor returns a copy of p that Advance and SetInt may change.
func (f *Func) Cursor(p Int) Int { return f.integer(opMoveInt, 0, "", p) }

// SetInt gives a cursor a new value.
func (f *Func) SetInt(cursor, p Int) {
	f.emit(instr{op: opMoveInt, dst: reg(cursor), args: []reg{reg(p)}})
}

// Advance moves a cursor on by n numbers.
func (f *Func) Advance(cursor Int, n int) {
	if n != 0 {
		f.emit(instr{op: opAdvance, dst: reg(cursor), args: []reg{reg(cursor)}, imm: n * f.Precision.Bytes()})
	}
}

func (f *Func) address(offset int) string {
	if offset == 0 {
		return "(%0)"
	}
	return fmt.Sprintf("%d(%%0)", offset*f.Precision.Bytes())
}

// Load returns n consecutive vectors, starting at an offset from p.
func (f *Func) Load(p Int, offset, n int) Vec {
	v := make(Vec, n)
	for i := range v {
		v[i] = f.define(vectors, instr{op: opLoad, args: []reg{reg(p)}, text: f.address(offset + i*f.Lanes())})
	}
	return v
}

// Broadcast returns the number at an offset from p in every lane.
func (f *Func) Broadcast(p Int, offset int) Vec {
	return Vec{f.define(vectors, instr{op: opBroadcast, args: []reg{reg(p)}, text: f.address(offset)})}
}

// Operand is Broadcast for a number that is used before p moves. As the second
// argument of Sub or Larger it may need no instruction of its own, which on
// AMD's processors would compete with them for an adder.
func (f *Func) Operand(p Int, offset int) Vec {
	v := f.Broadcast(p, offset)
	load := f.code[len(f.code)-1]
	f.values[v[0]].origin = &load
	return v
}

// Store writes the vectors of v one after the other, starting at an offset from p.
func (f *Func) Store(p Int, offset int, v Vec) { f.store(opStore, p, offset, v) }

// Stream is a Store that bypasses the cache. The address must be a multiple of
// Target.Bytes, v should fill whole cache lines, and a Fence must follow the last.
func (f *Func) Stream(p Int, offset int, v Vec) { f.store(opStream, p, offset, v) }

// Fence makes what was streamed visible to other processors.
func (f *Func) Fence() { f.emit(instr{op: opFence}) }

// Prefetch serves a loop that reads n numbers at an offset from p, and moves on
// by as many. It asks for those of a few turns later, which need not exist.
func (f *Func) Prefetch(p Int, offset, n int) {
	const lead = 2048 // bytes
	for at := 0; at < n; at += CacheLine / f.Precision.Bytes() {
		f.emit(instr{op: opPrefetch, args: []reg{reg(p)}, text: f.address(offset + at + lead/f.Precision.Bytes())})
	}
}

// PrefetchFar asks for the line at p in the second-level cache. It need not exist.
func (f *Func) PrefetchFar(p Int) {
	f.emit(instr{op: opPrefetchFar, args: []reg{reg(p)}, text: f.address(0)})
}

// StoreSum writes one number, the sum of all those in v.
func (f *Func) StoreSum(p Int, offset int, v Vec) {
	f.store(opStoreFirst, p, offset, Vec{f.sumLanes(v)})
}

func (f *Func) store(op opcode, p Int, offset int, v Vec) {
	for i, r := range v {
		f.emit(instr{op: op, args: []reg{reg(p), r}, text: f.address(offset + i*f.Lanes())})
	}
}

func (f *Func) sumLanes(v Vec) reg {
	v = f.Total(v)
	for i, swap := range []opcode{opSwap32, opSwap64, opSwap128, opSwap256} {
		if bits := 32 << i; bits >= int(f.Precision) && bits < 8*f.Target.Bytes {
			v = f.Add(v, f.op(swap, v))
		}
	}
	return v[0]
}
