package ptx

import (
	"fmt"
	"strings"

	"github.com/kexpr/kexpr/internal/backend/routine"
)

// An operand is a register or a literal, as the text has it.
type operand string

func integer(n int) operand { return operand(fmt.Sprint(n)) }

// A class is a kind of register. There is no limit to them: the driver allocates the real ones.
type class byte

const (
	number    class = 'f' // in the entry's precision
	predicate class = 'p'
	counter   class = 'r' // 32 bits
	address   class = 'a' // 64 bits
)

// An entry is a function that the host launches, as it is being written.
type entry struct {
	precision routine.Precision
	body      strings.Builder
	names     int // of registers and labels, so far
	shared    int // bytes of the array "tile"
}

// line writes an instruction. In its name, # stands for the bits of a number.
func (e *entry) line(name string, operands ...operand) {
	e.body.WriteString("\t" + strings.ReplaceAll(name, "#", string(integer(int(e.precision)))))
	if len(operands) > 0 {
		e.body.WriteString(" " + join(operands))
	}
	e.body.WriteString(";\n")
}

func join(operands []operand) string {
	words := make([]string, len(operands))
	for i, o := range operands {
		words[i] = string(o)
	}
	return strings.Join(words, ", ")
}

func (e *entry) register(c class) operand {
	e.names++
	return operand(fmt.Sprintf("%%%c%d", c, e.names))
}

// op writes an instruction, and returns the new register that has its result.
func (e *entry) op(c class, name string, args ...operand) operand {
	result := e.register(c)
	e.line(name, append([]operand{result}, args...)...)
	return result
}

func (e *entry) label() operand {
	e.names++
	return operand(fmt.Sprint("L", e.names))
}

func (e *entry) place(label operand) { e.body.WriteString(string(label) + ":\n") }

// branch jumps if a predicate holds, or with a leading ! if it does not.
func (e *entry) branch(when, to operand) { e.line("@"+string(when)+" bra", to) }

func (e *entry) barrier() { e.line("bar.sync", "0") }

func at(base operand, bytes int) operand { return operand(fmt.Sprintf("[%s+%d]", base, bytes)) }

func (e *entry) argument(i int) operand {
	return e.op(address, "ld.param.u64", at(operand(fmt.Sprint("arg", i)), 0))
}

func (e *entry) widen(n operand) operand  { return e.op(address, "cvt.u64.u32", n) }
func (e *entry) narrow(a operand) operand { return e.op(counter, "cvt.u32.u64", a) }
func (e *entry) special(name operand) operand {
	return e.op(counter, "mov.u32", name)
}

// thread returns the place of this thread along the grid's first axis.
func (e *entry) thread() operand {
	return e.widen(e.op(counter, "mad.lo.s32", e.special("%ctaid.x"), e.special("%ntid.x"), e.special("%tid.x")))
}

// offset returns base + index*scale, in a register of its own.
func (e *entry) offset(base, index, scale operand) operand {
	return e.op(address, "mad.lo.u64", index, scale, base)
}

func (e *entry) advance(cursor, bytes operand) { e.line("add.u64", cursor, cursor, bytes) }

// bytes returns the size of so many numbers.
func (e *entry) bytes(numbers int) operand { return integer(numbers * e.precision.Bytes()) }

// inSteps loops over a count above 0, and tells body how much of a step is there.
func (e *entry) inSteps(count operand, step int, body func(n operand)) {
	e.loop(count, step, func(left operand) { body(e.op(counter, "min.s32", left, integer(step))) })
}

// rolled is a loop that the driver must not unroll. It heeds that only before the loop's first instruction.
func (e *entry) rolled(count operand, step int, body func()) {
	e.loop(count, step, func(operand) {
		e.line(".pragma", `"nounroll"`)
		body()
	})
}

// loop runs body for each step of a count above 0, and tells it how much is left.
func (e *entry) loop(count operand, step int, body func(left operand)) {
	left, top := e.op(counter, "mov.u32", count), e.label()
	e.place(top)
	body(left)
	e.line("sub.s32", left, left, integer(step))
	e.branch(e.op(predicate, "setp.gt.s32", left, "0"), top)
}

// share has the block's threads copy count*each numbers into shared memory, from
// a place on. It returns their address there. Barriers are the caller's task.
func (e *entry) share(place int, source, count operand, most, each int) operand {
	e.shared = max(e.shared, (place+most*each)*e.precision.Bytes())
	start := e.op(address, "add.u64", e.op(address, "mov.u64", "tile"), e.bytes(place))
	i, end := e.special("%tid.x"), e.op(counter, "mul.lo.s32", count, integer(each))
	top, done := e.label(), e.label()
	e.place(top)
	e.branch(e.op(predicate, "setp.ge.s32", i, end), done)
	index := e.widen(i)
	value := e.op(number, "ld.global.nc.f#", at(e.offset(source, index, e.bytes(1)), 0))
	e.line("st.shared.f#", at(e.offset(start, index, e.bytes(1)), 0), value)
	e.line("add.s32", i, i, e.special("%ntid.x"))
	e.line("bra", top)
	e.place(done)
	return start
}

// text returns the entry with its declarations. It has so many arguments of 64
// bits, and then so many uniform numbers.
func (e *entry) text(name string, arguments, uniforms int) string {
	var params []string
	for i := range arguments {
		params = append(params, fmt.Sprint(".param .u64 arg", i))
	}
	if uniforms > 0 {
		params = append(params, fmt.Sprintf(".param .align 8 .b8 uniform[%s]", e.bytes(uniforms)))
	}
	return fmt.Sprintf(`
.visible .entry %s(%s)
.maxntid %d, 1, 1
{
	.shared .align %d .b8 tile[%d];
	.reg .b%d %%f<%[7]d>;
	.reg .pred %%p<%[7]d>;
	.reg .b32 %%r<%[7]d>;
	.reg .b64 %%a<%[7]d>;
%s	ret;
}
`, name, strings.Join(params, ", "), Threads, vectorSize, max(e.shared, vectorSize), int(e.precision), e.names+1, &e.body)
}
