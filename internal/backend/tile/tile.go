// Package tile runs the Pair stage of a tape on vector instructions.
//
// A tape becomes a short list of steps. Each calls a primitive on a tile, a few
// rows by some hundred columns that stay in the first-level cache: a
// micro-kernel for a common reduction, or a pass for one or a few operations.
// Any other reduction is a loop of passes. Package rt drives the tiles, and the
// other stages run on tape.Machine, since they cost little.
package tile

//go:generate go run ./generate

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/kexpr/kexpr/internal/backend/tile/primitive"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A Program is a tape compiled for one path, one number of columns and one
// length of each parameter. It is immutable.
type Program[T rt.Float] struct {
	tape       *tape.Tape
	layout     *layout
	primitives primitive.Set[T]
	symmetric  bool
	distance   rt.Distance

	direct, withNorms schedule // the second is for jobs that have norms
	frames            sync.Pool
}

// A schedule is steps, and the scratch memory that they work in.
type schedule struct {
	steps   []step
	panels  int // in a tile of full height
	scratch int
}

// tileBytes is how much of the first-level cache the tiles of a program take,
// unless that would leave each less than leastPanels.
const (
	tileBytes   = 16 << 10
	leastPanels = 4
)

// Compile returns the program for parameters that are as long as params. Every
// output of t must be a scalar, and each has a matrix of the result.
func Compile[T rt.Float](t *tape.Tape, dim int, params [][]float64, path rt.Path) (*Program[T], error) {
	if _, err := t.NewMachine(dim, params); err != nil {
		return nil, err
	}
	size := int(unsafe.Sizeof(T(0)))
	l := newLayout(t, dim, params, primitive.Width(path, size), size)
	p := &Program[T]{tape: t, layout: l, primitives: primitives[T](path), symmetric: t.RoundsSymmetrically()}
	p.frames.New = func() any { return new(primitive.Frame[T]) }
	steps, distance := compile(t, l, path != rt.Portable)
	if p.distance = distance; distance != rt.NoDistance {
		p.withNorms = newSchedule(steps, l.width, size)
		steps, _ = compile(t, l, false)
	}
	p.direct = newSchedule(steps, l.width, size)
	return p, nil
}

// newSchedule gives the tiles of steps their size and their places.
func newSchedule(steps []step, width, size int) schedule {
	tiles := allocate(steps)
	panels := max(leastPanels, tileBytes/(max(tiles, 1)*primitive.Rows*width*size))
	tileLen := primitive.Rows * panels * width
	for i := range steps {
		for _, o := range steps[i].tileOperands() {
			o.Offset *= tileLen
		}
	}
	return schedule{steps, panels, tiles * tileLen}
}

// Bind returns the kernel for these values of the parameters.
func (p *Program[T]) Bind(params [][]float64) (*rt.Kernel[T], error) {
	l := p.layout
	m, err := p.tape.NewMachine(l.dim, params)
	if err != nil {
		return nil, err
	}
	values := slices.Clone(constants)
	for _, id := range l.uniform {
		values = append(values, m.Value(id)...)
	}
	uniform := make([]T, len(values)*l.width)
	for i := range uniform {
		uniform[i] = T(values[i/l.width])
	}
	return &rt.Kernel[T]{
		Left:      rt.Side[T]{Width: primitive.Rows, Slots: l.left.slots, Fill: filler[T](m, l.left, (*tape.Machine).Left)},
		Right:     rt.Side[T]{Width: l.width, Slots: l.right.slots, Fill: filler[T](m, l.right, (*tape.Machine).Right)},
		Tile:      p.run,
		Dot:       p.primitives.Dot,
		Uniform:   uniform,
		Scratch:   max(p.direct.scratch, p.withNorms.scratch),
		Cost:      p.tape.Cost(),
		Symmetric: p.symmetric,
		Distance:  p.distance,
	}, nil
}

// filler returns the function that computes a side's slots, on copies of m.
func filler[T rt.Float](m *tape.Machine, s side, stage func(*tape.Machine, []float64)) func(slots, points rt.Matrix[T]) {
	if s.values == nil {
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
			gather(slots.Row(i), w.Machine, s.values)
		}
	}
}
