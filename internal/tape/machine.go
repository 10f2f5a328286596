package tape

import (
	"fmt"
	"slices"
)

// A Machine runs a tape on one pair of points at a time, in float64. It computes
// the stages that cost little, and is the plain statement of what a tape means.
// It is not safe for concurrent use.
type Machine struct {
	tape   *Tape
	dim    int
	params [][]float64
	stages [Pair + 1][]ID
	values [][]float64 // by ID; a scalar has one element
}

// NewMachine checks the lengths and runs the Uniform stage. Params holds the
// values of t.Params, and must not change while the machine is in use.
func (t *Tape) NewMachine(dim int, params [][]float64) (*Machine, error) {
	for _, c := range t.Checks {
		if !c.Holds(dim, params) {
			return nil, fmt.Errorf(c.Message, c.Have.At(dim, params), c.Want.At(dim, params))
		}
	}
	if t.Dim != 0 && dim != t.Dim {
		return nil, fmt.Errorf("the points have %d columns, and the kernel takes %d", dim, t.Dim)
	}
	for i, p := range t.Params {
		if want := p.Len.At(dim, params); len(params[i]) != want {
			return nil, fmt.Errorf("parameter %s has %d values, and needs %d", p.Name, len(params[i]), want)
		}
	}
	m := &Machine{tape: t, dim: dim, params: params, values: make([][]float64, len(t.Instrs))}
	for id, in := range t.Instrs {
		m.stages[in.Stage] = append(m.stages[in.Stage], ID(id))
	}
	m.allocate(Uniform, Left, Right, Pair)
	m.run(Uniform, nil)
	return m, nil
}

// Clone returns a machine for another goroutine, with only the Uniform stage done.
func (m *Machine) Clone() *Machine {
	clone := *m
	clone.values = slices.Clone(m.values)
	clone.allocate(Left, Right, Pair)
	return &clone
}

func (m *Machine) allocate(stages ...Stage) {
	size := func(id ID) int {
		switch in := m.tape.Instrs[id]; {
		case in.Op == Load && in.Source.Kind != FromTable:
			return 0 // it borrows its source
		case in.Run:
			return in.Span.Len.At(m.dim, m.params)
		}
		return 1
	}
	for _, stage := range stages {
		total := 0
		for _, id := range m.stages[stage] {
			total += size(id)
		}
		free := make([]float64, total)
		for _, id := range m.stages[stage] {
			m.values[id], free = free[:size(id)], free[size(id):]
		}
	}
}

// Left runs the stage of x, and keeps the slice.
func (m *Machine) Left(x []float64) { m.run(Left, x) }

// Right runs the stage of y, and keeps the slice.
func (m *Machine) Right(y []float64) { m.run(Right, y) }

// Pair runs the last stage, on the points last given.
func (m *Machine) Pair() { m.run(Pair, nil) }

// Value returns the elements of a result, valid until its stage runs again.
func (m *Machine) Value(id ID) []float64 { return m.values[id] }

func (m *Machine) run(stage Stage, point []float64) {
	for _, id := range m.stages[stage] {
		in, dst := &m.tape.Instrs[id], m.values[id]
		switch in.Op {
		case Const:
			dst[0] = in.Const
		case Count:
			dst[0] = float64(in.Span.Len.At(m.dim, m.params))
		case Load:
			m.load(id, in, point)
		case Sum:
			dst[0] = Total(m.values[in.Args[0]])
		case Prod:
			total := 1.0
			for _, v := range m.values[in.Args[0]] {
				total *= v
			}
			dst[0] = total
		default:
			in.ByElement(dst, m.values)
		}
	}
}

func (m *Machine) load(id ID, in *Instr, point []float64) {
	start := in.Span.Start.At(m.dim, m.params)
	end := start + in.Span.Len.At(m.dim, m.params)
	switch in.Source.Kind {
	case FromParam:
		m.values[id] = m.params[in.Source.Index][start:end]
	case FromTable:
		for i, entry := range m.tape.Tables[in.Source.Index][start:end] {
			m.values[id][i] = m.values[entry][0]
		}
	default:
		m.values[id] = point[start:end]
	}
}

// ByElement sets dst to the result of an element-wise instruction, given the values by ID. One of a single element broadcasts.
func (in *Instr) ByElement(dst []float64, values [][]float64) {
	a, b := values[in.Args[0]], values[in.Args[1]]
	at := func(elements []float64, i int) float64 { return elements[min(i, len(elements)-1)] }
	switch info := &ops[in.Op]; {
	case in.Op == Mul: // these are the bulk of norms and matrices, so they are spared a call an element
		for i := range dst {
			dst[i] = at(a, i) * at(b, i)
		}
	case in.Op == Add:
		for i := range dst {
			dst[i] = at(a, i) + at(b, i)
		}
	case in.Op == Sub:
		for i := range dst {
			dst[i] = at(a, i) - at(b, i)
		}
	case info.arity == 1:
		for i := range dst {
			dst[i] = info.unary(a[i])
		}
	case info.arity == 2:
		for i := range dst {
			dst[i] = info.binary(at(a, i), at(b, i))
		}
	default:
		c, d := values[in.Args[2]], values[in.Args[3]]
		for i := range dst {
			dst[i] = info.choice(at(a, i), at(b, i), at(c, i), at(d, i))
		}
	}
}

// Total adds a long run by halves, so that a large element does not swallow many small ones.
func Total(v []float64) (total float64) {
	if len(v) > 256 {
		return Total(v[:len(v)/2]) + Total(v[len(v)/2:])
	}
	for _, element := range v {
		total += element
	}
	return total
}
