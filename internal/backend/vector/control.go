package vector

import "fmt"

// A Cond is a condition for If.
type Cond struct{ test instr }

// HasBits holds when n has any of the given bits; -1 asks whether n is not 0.
func HasBits(n Int, bits int) Cond {
	return Cond{instr{op: opTestBits, args: []reg{reg(n)}, imm: bits}}
}

// Differs holds when n is not c.
func Differs(n Int, c int) Cond {
	return Cond{instr{op: opTestEqual, args: []reg{reg(n)}, imm: c}}
}

// anyLane holds when m is set in some lane of some vector.
func (f *Func) anyLane(m mask) Cond {
	all := m[:1]
	for i := 1; i < len(m); i++ {
		all = f.either(all, m[i:i+1])
	}
	return Cond{instr{op: opTestMask, args: all}}
}

// If runs then when c holds, and otherwise, which may be nil, when it does not.
func (f *Func) If(c Cond, then, otherwise func()) { f.branch(c, "else", 0.5, then, otherwise) }

// rarely runs body when m is set in some lane. It must leave other lanes alone.
func (f *Func) rarely(m mask, body func()) { f.branch(f.anyLane(m), "usual", 0.001, body, nil) }

func (f *Func) branch(c Cond, name string, odds float64, then, otherwise func()) {
	skip := f.newLabel(name)
	f.emit(c.test)
	f.emit(instr{op: opJumpZero, text: skip})
	f.block(odds, then)
	if otherwise != nil {
		end := f.newLabel("end")
		f.emit(instr{op: opJump, text: end})
		f.emit(instr{op: opLabel, text: skip})
		f.block(1-odds, otherwise)
		skip = end
	}
	f.emit(instr{op: opLabel, text: skip})
}

// Loop runs body n times; n may be 0. The name goes into the loop's label.
func (f *Func) Loop(name string, n Int, body func()) {
	f.branch(HasBits(n, -1), "done", 1, func() { f.loop(name, f.Cursor(n), body) }, nil)
}

// Repeat is Loop for a known count.
func (f *Func) Repeat(name string, n int, body func()) {
	switch {
	case n == 1:
		body()
	case n > 1:
		f.loop(name, f.Int(n), body)
	}
}

func (f *Func) loop(name string, count Int, body func()) {
	top := f.newLabel(name)
	f.emit(instr{op: opLabel, text: top})
	f.block(16, func() {
		body()
		f.emit(instr{op: opCountDown, dst: reg(count), args: []reg{reg(count)}})
	})
	f.emit(instr{op: opJumpNonzero, text: top})
}

// block emits code that runs so many times as often as its surroundings.
func (f *Func) block(times float64, body func()) {
	weight, constants := f.weight, f.constants
	f.weight, f.constants = weight*times, map[uint64]recent{}
	body()
	f.weight, f.constants = weight, constants
}

func (f *Func) newLabel(name string) string {
	f.labels++
	return fmt.Sprint(name, f.labels)
}
