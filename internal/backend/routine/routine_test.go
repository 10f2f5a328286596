package routine

import (
	"math"
	"testing"

	"github.com/kexpr/kexpr/internal/backend/suite"
	"github.com/kexpr/kexpr/internal/tape"
)

// scalar is the least that a machine can be: one lane of float64 and no optional
// operation. It computes as it is told, and its NaN has the bits of x86's.
type scalar struct{ regs []uint64 }

func (m *scalar) Bits(bits uint64, _ string) Vec {
	m.regs = append(m.regs, bits)
	return Vec{Reg(len(m.regs) - 1)}
}

func (m *scalar) number(v float64) Vec {
	if v != v {
		return m.Bits(0xfff8<<48, "")
	}
	return m.Bits(math.Float64bits(v), "")
}

func (m *scalar) Do(op Op, args ...Vec) Vec {
	var bits [3]uint64
	for i, arg := range args {
		bits[i] = m.regs[arg[0]]
	}
	i, j := bits[0], bits[1]
	a, b, c := math.Float64frombits(i), math.Float64frombits(j), math.Float64frombits(bits[2])
	switch {
	case op <= NegMulAdd:
		return m.number([...]float64{a + b, a - b, a * b, a / b, math.Sqrt(a), math.RoundToEven(a), math.FMA(a, b, c), math.FMA(-a, b, c)}[op])
	case op <= SubBits:
		return m.Bits([...]uint64{i & j, i | j, i ^ j, i + j, i - j}[op-And], "")
	case op == Select:
		return m.Bits(bits[2-i], "")
	case [...]bool{a == b, a < b, a != b, !(a < b), a != a || b != b, math.Signbit(a), i|j != 0}[op-Equal]:
		return m.Bits(1, "")
	}
	return m.Bits(0, "")
}

func (m *scalar) Shift(x Vec, n int) Vec { return m.Bits(m.regs[x[0]]<<max(n, 0)>>max(-n, 0), "") }
func (m *scalar) Var(v Vec) Vec          { return m.Shift(v, 0) }
func (m *scalar) Set(variable, v Vec)    { m.regs[variable[0]] = m.regs[v[0]] }
func (*scalar) Has(Op) bool              { return false }
func (*scalar) Comment(string, ...any)   {}

// Rarely always runs its body, as a machine may.
func (*scalar) Rarely(_ Vec, body func()) { body() }

func (m *scalar) ForEach(numbers []float64, _ string, body func(Vec)) {
	for _, v := range numbers {
		body(m.number(v))
	}
}

// Iterate takes a step more than it must, as a lane does for its neighbours.
func (m *scalar) Iterate(limit int, step func() Vec) {
	for limit > 1 && m.regs[step()[0]] != 0 {
		limit--
	}
	step()
}

// strict adds a minimum and maximum that keep NaN, as most processors have.
type strict struct{ *scalar }

func (strict) Has(op Op) bool { return op == Min || op == Max }

func (m strict) Do(op Op, args ...Vec) Vec {
	if !m.Has(op) {
		return m.scalar.Do(op, args...)
	}
	a, b := math.Float64frombits(m.regs[args[0][0]]), math.Float64frombits(m.regs[args[1][0]])
	return m.number([...]float64{min(a, b), max(a, b)}[op-Min])
}

func TestRequiredOperationsSuffice(t *testing.T) {
	values := []float64{0, 0.3, -0.9, 1, -2, 37.5, 709.7, -800, 1e-310, 3e22, math.Inf(1), math.Inf(-1), math.NaN()}
	for _, op := range tape.ByElement() {
		seconds := values
		if op.Arity() == 1 {
			seconds = values[:1]
		}
		for _, a := range values {
			for _, b := range seconds {
				m, want := &scalar{}, op.Apply(a, b, 5, 7)
				for _, machine := range []Machine{m, strict{m}} {
					args := []Vec{m.number(a), m.number(b), m.number(5), m.number(7)}
					result := (&Writer{Machine: machine, Precision: Float64}).Apply(op, args[:op.Arity()]...)
					got := math.Float64frombits(m.regs[result[0]])
					near := math.Abs(got-want) <= 5e-16*suite.Limit(op, a, b, want)*math.Abs(want)+0x1p-1022 && !math.IsInf(want, 0)
					if !near && got != want && (got == got || want == want) {
						t.Errorf("%v(%v, %v) on %T is %v, want %v", op, a, b, machine, got, want)
					}
				}
			}
		}
	}
}
