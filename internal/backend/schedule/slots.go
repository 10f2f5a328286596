package schedule

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// Slots hold what the Pair stage reads of another stage, which is computed
// beforehand. A scalar takes one slot and a run takes Span.Len.
type Slots struct {
	Values      []tape.ID // constants are among the Uniform ones
	Size        Place
	Coordinates bool // the slots are the point's first coordinates, so nothing is computed
}

// A Place is a count of slots: a constant, and a multiple of each of rt.Job's Vars.
type Place struct {
	Const  int
	Scales []int
}

func (p Place) plus(l tape.Length) Place {
	p.Const += l.Const
	if !l.Known() {
		p.Scales = append(slices.Clone(p.Scales), make([]int, max(0, l.Var+1-len(p.Scales)))...)
		p.Scales[l.Var] += l.Scale
	}
	return p
}

func (p Place) is(l tape.Length) bool {
	q := Place{}.plus(l)
	return p.Const == q.Const && slices.Equal(p.Scales, q.Scales)
}

// At returns p for points of dim columns and the given parameter values.
func (p Place) At(dim int, params [][]float64) int {
	for i, scale := range p.Scales {
		p.Const += tape.Length{Scale: scale, Var: i}.At(dim, params)
	}
	return p.Const
}

func (s *Schedule) addSlot(id tape.ID) {
	in, size := s.Instrs[id], tape.Fixed(1)
	if in.Run {
		size = in.Span.Len
	}
	slots := &s.Slots[in.Stage]
	s.Places[id], slots.Size, slots.Values = slots.Size, slots.Size.plus(size), append(slots.Values, id)
}

// useCoordinates leaves a point as it is, if its slots only load from it and that takes no more room.
func (s *Schedule) useCoordinates(slots *Slots) {
	var end Place
	for _, id := range slots.Values {
		switch in := s.Instrs[id]; {
		case in.Op != tape.Load:
			return
		case !in.Span.Start.Known() || !in.Span.Len.Known():
			end = Place{Scales: []int{1}} // the whole point
		case end.Scales == nil:
			end.Const = max(end.Const, in.Span.Start.Const+in.Span.Len.Const)
		}
	}
	if size := slots.Size; end.Const > size.Const || end.Scales != nil && (size.Scales == nil || size.Scales[0] < 1) {
		return
	}
	slots.Size, slots.Coordinates = end, true
	for _, id := range slots.Values {
		s.Places[id] = Place{}.plus(s.Instrs[id].Span.Start)
	}
}

// Bind returns a kernel whose slots the scalar machine fills, since they cost
// little. It is for panels of so many rows and columns, and lacks its Tile.
func Bind[T rt.Float](s *Schedule, dim int, params [][]float64, rows, cols int) (*rt.Kernel[T], error) {
	m, err := s.NewMachine(dim, params)
	if err != nil {
		return nil, err
	}
	side := func(width int, slots Slots, stage func(*tape.Machine, []float64)) rt.Side[T] {
		return rt.Side[T]{Width: width, Slots: slots.Size.At(dim, params), Fill: filler[T](m, slots, stage)}
	}
	k := &rt.Kernel[T]{
		Left:    side(rows, s.Slots[tape.Left], (*tape.Machine).Left),
		Right:   side(cols, s.Slots[tape.Right], (*tape.Machine).Right),
		Uniform: gather[T](nil, m, s.Slots[tape.Uniform]),
		Vars:    []int{dim},
		Cost:    s.Cost(),
		Leeway:  s.Leeway(int(unsafe.Sizeof(T(0))), func(id tape.ID) float64 { return m.Value(id)[0] }),
	}
	if s.Distance.HasWeights() {
		k.Metric = k.Uniform[s.Places[s.Metric].At(dim, params):]
	}
	for _, values := range params {
		k.Vars = append(k.Vars, len(values))
	}
	return k, nil
}

// filler returns the function that computes a side's slots, on copies of m.
func filler[T rt.Float](m *tape.Machine, s Slots, stage func(*tape.Machine, []float64)) func(slots, points rt.Matrix[T]) {
	if s.Coordinates {
		return nil
	}
	type worker struct {
		*tape.Machine
		point []float64
	}
	idle := &sync.Pool{New: func() any { return &worker{Machine: m.Clone()} }}
	return func(slots, points rt.Matrix[T]) {
		w := idle.Get().(*worker)
		defer idle.Put(w)
		for i := range points.Rows {
			w.point = w.point[:0]
			for _, v := range points.Row(i) {
				w.point = append(w.point, float64(v))
			}
			stage(w.Machine, w.point)
			gather(slots.Row(i)[:0], w.Machine, s)
		}
	}
}

// gather appends the machine's values of the slots to dst.
func gather[T rt.Float](dst []T, m *tape.Machine, s Slots) []T {
	for _, id := range s.Values {
		for _, v := range m.Value(id) {
			dst = append(dst, T(v))
		}
	}
	return dst
}
