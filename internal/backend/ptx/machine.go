package ptx

import (
	"fmt"
	"math"

	"github.com/kexpr/kexpr/internal/backend/routine"
)

type vec = routine.Vec

// A machine is the routine.Machine of an entry.
type machine struct {
	entry
	values []value // by routine.Reg
}

// A value is in a register or, with none, is a constant.
type value struct {
	register operand
	bits     uint64
}

func newMachine(p routine.Precision) *machine {
	return &machine{entry: entry{precision: p}, values: make([]value, 1)}
}

// An encoding is the instruction for an operation. Each says how it rounds, which
// forbids the driver to fuse it with a neighbour.
type encoding struct {
	name string
	bits bool // it takes its literals as integers
}

var encodings = map[routine.Op]encoding{
	routine.Add:    {name: "add.rn.f#"},
	routine.Sub:    {name: "sub.rn.f#"},
	routine.Mul:    {name: "mul.rn.f#"},
	routine.Div:    {name: "div.rn.f#"},
	routine.Sqrt:   {name: "sqrt.rn.f#"},
	routine.Round:  {name: "cvt.rni.f#.f#"},
	routine.MulAdd: {name: "fma.rn.f#"},

	routine.And:     {"and.b#", true},
	routine.Or:      {"or.b#", true},
	routine.Xor:     {"xor.b#", true},
	routine.AddBits: {"add.u#", true},
	routine.SubBits: {"sub.u#", true},

	routine.Equal:     {name: "setp.eq.f#"},
	routine.Less:      {name: "setp.lt.f#"},
	routine.NotEqual:  {name: "setp.neu.f#"},
	routine.NotLess:   {name: "setp.geu.f#"},
	routine.Unordered: {name: "setp.nan.f#"},
	routine.Negative:  {"setp.lt.s#", true},
	routine.Either:    {name: "or.pred"},
	routine.Select:    {name: "selp.f#"},

	// These cost nothing, as parts of the next instruction. Of NaN they give some NaN.
	routine.Neg: {name: "neg.f#"},
	routine.Abs: {name: "abs.f#"},
}

func (m *machine) Has(op routine.Op) bool { return encodings[op].name != "" }

func (m *machine) Do(op routine.Op, args ...vec) vec {
	switch op {
	case routine.NegMulAdd:
		return m.Do(routine.MulAdd, m.Do(routine.Neg, args[0]), args[1], args[2])
	case routine.Negative:
		args = []vec{args[0], m.Bits(0, "").Spread(len(args[0]))}
	case routine.Select:
		args = []vec{args[1], args[2], args[0]}
	}
	if op.GivesMask() {
		return m.each(predicate, encodings[op], args)
	}
	return m.each(number, encodings[op], args)
}

// each writes an instruction for each register of the bundles.
func (m *machine) each(c class, e encoding, args []vec, last ...operand) (result vec) {
	for i := range args[0] {
		var operands []operand
		for _, arg := range args {
			operands = append(operands, m.operand(arg[i], e.bits))
		}
		result = append(result, m.hold(m.op(c, e.name, append(operands, last...)...)))
	}
	return result
}

func (m *machine) hold(register operand) routine.Reg {
	m.values = append(m.values, value{register: register})
	return routine.Reg(len(m.values) - 1)
}

func (m *machine) operand(r routine.Reg, asInteger bool) operand {
	v, format := m.values[r], "0d%016X"
	switch {
	case v.register != "":
		return v.register
	case asInteger:
		format = "0x%X"
	case m.precision == routine.Float32:
		format = "0f%08X"
	}
	return operand(fmt.Sprintf(format, v.bits))
}

func (m *machine) Shift(x vec, n int) vec {
	if n < 0 {
		return m.each(number, encoding{"shr.u#", true}, []vec{x}, integer(-n))
	}
	return m.each(number, encoding{"shl.b#", true}, []vec{x}, integer(n))
}

func (m *machine) Bits(bits uint64, _ string) vec {
	m.values = append(m.values, value{bits: bits & (math.MaxUint64 >> (64 - m.precision))})
	return vec{routine.Reg(len(m.values) - 1)}
}

func (m *machine) Var(v vec) vec { return m.each(number, encoding{name: "mov.f#"}, []vec{v}) }

func (m *machine) Set(variable, v vec) {
	for i, r := range v.Spread(len(variable)) {
		m.line("mov.f#", m.operand(variable[i], false), m.operand(r, false))
	}
}

// some returns the predicate that a mask is set somewhere in its bundle.
func (m *machine) some(mask vec) operand {
	either := mask[:1]
	for i := range mask[1:] {
		either = m.Do(routine.Either, either, mask[i+1:i+2])
	}
	return m.operand(either[0], false)
}

// Rarely lets threads part ways, so its body must have no barrier.
func (m *machine) Rarely(mask vec, body func()) {
	done := m.label()
	m.branch("!"+m.some(mask), done)
	body()
	m.place(done)
}

func (m *machine) ForEach(numbers []float64, _ string, body func(vec)) {
	for _, v := range numbers {
		body(m.Bits(m.precision.Bits(v), ""))
	}
}

func (m *machine) Iterate(limit int, step func() vec) {
	done := m.label()
	m.rolled(integer(limit), 1, func() { m.branch("!"+m.some(step()), done) })
	m.place(done)
}

// Comment escapes all but ASCII, since the assembler may refuse anything else even there.
func (m *machine) Comment(format string, args ...any) {
	fmt.Fprintf(&m.body, "\t// %+q\n", fmt.Sprintf(format, args...))
}

// A cursor is an address in one of the card's memories.
type cursor struct {
	space string // as a load names it
	base  operand
}

const (
	inConstant = "global.nc" // global memory that no thread writes
	inGlobal   = "global"
	inShared   = "shared"
	inParam    = "param"
)

// load returns n neighbouring numbers, a power of two, whose place is a multiple of n.
func (m *machine) load(from cursor, place, n int) (v vec) {
	size := m.precision.Bytes()
	for width := min(n, vectorSize/size); len(v) < n; {
		source, registers := at(from.base, (place+len(v))*size), make([]operand, width)
		for i := range registers {
			registers[i] = m.register(number)
			v = append(v, m.hold(registers[i]))
		}
		if width == 1 {
			m.line("ld."+from.space+".f#", registers[0], source)
		} else {
			m.line(fmt.Sprintf("ld.%s.v%d.f#", from.space, width), operand("{"+join(registers)+"}"), source)
		}
	}
	return v
}

// store writes neighbouring numbers to global memory.
func (m *machine) store(to operand, v vec) {
	for i, r := range v {
		m.line("st.global.f#", at(to, i*m.precision.Bytes()), m.operand(r, false))
	}
}

// decay returns e**x for an x that is never above 0. In float32 the card has 2**t
// to 2 ulp in one instruction, and what rounding took from t is put back.
func (m *machine) decay(f *routine.Writer, x vec) vec {
	if m.precision == routine.Float64 {
		return f.ExpNonPositive(x)
	}
	const underflow, ln2 = -104, float64(float32(math.Ln2))
	x = f.Larger(f.Const(underflow), x)
	t := f.Mul(x, f.Const(math.Log2E))
	rest := f.MulAdd(t, f.Const(ln2-math.Ln2), f.MulAdd(t, f.Const(-ln2), x))
	power := m.each(number, encoding{name: "ex2.approx.ftz.f32"}, []vec{t})
	return f.MulAdd(power, rest, power)
}
