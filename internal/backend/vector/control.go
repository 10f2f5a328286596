package vector

import (
	"fmt"

	"github.com/kexpr/kexpr/internal/backend/routine"
)

// A Cond is a condition for If.
type Cond struct{ unless Instr }

// HasBits holds when n has any of the given bits; -1 asks whether n is not 0.
func HasBits(n Int, bits int) Cond {
	return Cond{Instr{Op: OpJumpUnlessBits, Args: []Reg{Reg(n)}, Imm: bits}}
}

// Differs holds when n is not c.
func Differs(n Int, c int) Cond {
	return Cond{Instr{Op: OpJumpIfEqual, Args: []Reg{Reg(n)}, Imm: c}}
}

// union returns a mask that is set where that of some vector of the bundle is.
func (f *Func) union(mask Vec) Vec {
	all := mask[:1]
	for i := 1; i < len(mask); i++ {
		all = f.Do(routine.Either, all, mask[i:i+1])
	}
	return all
}

// If runs then when c holds, and otherwise, which may be nil, when it does not.
func (f *Func) If(c Cond, then, otherwise func()) { f.branch(c, "else", 0.5, then, otherwise) }

// IfAtMost runs then when n, which is not negative, is at most limit, and otherwise when it is not.
func (f *Func) IfAtMost(n Int, limit int, then, otherwise func()) {
	const signs = -1 << 30 // above any count
	f.If(HasBits(f.Linear(n, 1, -limit-1), signs), then, otherwise)
}

// Rarely implements routine.Machine.
func (f *Func) Rarely(mask Vec, body func()) {
	f.branch(Cond{Instr{Op: OpJumpUnlessAny, Args: f.union(mask)}}, "usual", 0.001, body, nil)
}

func (f *Func) branch(c Cond, name string, odds float64, then, otherwise func()) {
	skip := f.newLabel(name)
	c.unless.Text = skip
	f.emit(c.unless)
	f.block(odds, then)
	if otherwise != nil {
		end := f.newLabel("end")
		f.emit(Instr{Op: OpJump, Text: end})
		f.emit(Instr{Op: OpLabel, Text: skip})
		f.block(1-odds, otherwise)
		skip = end
	}
	f.emit(Instr{Op: OpLabel, Text: skip})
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

// ForEach implements routine.Machine.
func (f *Func) ForEach(numbers []float64, note string, body func(Vec)) {
	cursor := Int(f.define(Integers, Instr{Op: OpAddress, Text: f.symbol(f.table(numbers, note))}))
	f.Repeat("piece", len(numbers), func() {
		body(f.Broadcast(cursor, 0))
		f.Advance(cursor, 1)
	})
}

// Iterate implements routine.Machine.
func (f *Func) Iterate(limit int, step func() Vec) {
	done := f.newLabel("converged")
	f.loop("step", f.Int(limit), func() {
		f.emit(Instr{Op: OpJumpUnlessAny, Args: f.union(step()), Text: done})
	})
	f.emit(Instr{Op: OpLabel, Text: done})
}

func (f *Func) loop(name string, count Int, body func()) {
	top := f.newLabel(name)
	f.emit(Instr{Op: OpLabel, Text: top})
	f.block(16, func() {
		body()
		f.emit(Instr{Op: OpCountDown, Dst: Reg(count), Args: []Reg{Reg(count)}})
	})
	f.emit(Instr{Op: OpRepeat, Args: []Reg{Reg(count)}, Text: top})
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
