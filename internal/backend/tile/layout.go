package tile

import (
	"slices"

	"github.com/kexpr/kexpr/internal/backend/tile/primitive"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A layout says where the Pair stage finds the values of the other stages.
type layout struct {
	dim     int
	params  [][]float64 // only their lengths count
	width   int         // of a panel of y
	chunk   int         // the most elements that a micro-kernel sums at a time
	places  map[tape.ID]primitive.Operand
	uniform []tape.ID
	left    side
	right   side
}

// A side lists what is packed for each point.
type side struct {
	values []tape.ID // nil when the slots are the first coordinates
	slots  int
}

// constants come before the uniform values of the tape.
var constants = []float64{0, 1}

func (l *layout) zero() primitive.Operand { return primitive.Operand{Area: primitive.Uniform} }
func (l *layout) one() primitive.Operand {
	return primitive.Operand{Area: primitive.Uniform, Offset: l.width}
}

func newLayout(t *tape.Tape, dim int, params [][]float64, width, size int) *layout {
	inputs := t.Inputs()
	l := &layout{dim: dim, params: params, width: width, places: map[tape.ID]primitive.Operand{}, uniform: inputs.Uniform}
	// In chunks, a long sum's rounding error grows slowly. float32 has less to spare.
	if l.chunk = 1024; size == 4 {
		l.chunk = 256
	}
	l.inOrder(t, inputs.Uniform, primitive.Uniform, width, len(constants))
	l.left = l.side(t, inputs.Left, primitive.X, primitive.Rows)
	l.right = l.side(t, inputs.Right, primitive.Y, width)
	return l
}

func (l *layout) length(n tape.Length) int { return n.At(l.dim, l.params) }

func (l *layout) size(in tape.Instr) int {
	if in.Run {
		return l.length(in.Span.Len)
	}
	return 1
}

// side packs the coordinates as they are, when that takes no more room.
func (l *layout) side(t *tape.Tape, values []tape.ID, area primitive.Area, width int) side {
	slots, end := l.inOrder(t, values, area, width, 0), 0
	for _, id := range values {
		end = max(end, l.length(t.Instrs[id].Span.Start)+l.size(t.Instrs[id]))
	}
	if end > slots || slices.ContainsFunc(values, func(id tape.ID) bool { return t.Instrs[id].Op != tape.Load }) {
		return side{values, slots}
	}
	for _, id := range values {
		l.place(t, id, area, width, l.length(t.Instrs[id].Span.Start))
	}
	return side{nil, end}
}

// inOrder places values one after another from slot on, and returns the next slot.
func (l *layout) inOrder(t *tape.Tape, values []tape.ID, area primitive.Area, width, slot int) int {
	for _, id := range values {
		l.place(t, id, area, width, slot)
		slot += l.size(t.Instrs[id])
	}
	return slot
}

func (l *layout) place(t *tape.Tape, id tape.ID, area primitive.Area, width, slot int) {
	at := primitive.Operand{Area: area, Offset: slot * width}
	if t.Instrs[id].Run {
		at.Step = width
	}
	l.places[id] = at
}

// gather writes the machine's values to dst, one after another.
func gather[T rt.Float](dst []T, m *tape.Machine, values []tape.ID) {
	for _, id := range values {
		for _, v := range m.Value(id) {
			dst[0], dst = T(v), dst[1:]
		}
	}
}
