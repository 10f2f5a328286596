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

	"github.com/kexpr/kexpr/internal/fuse"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
	"github.com/kexpr/kexpr/internal/tile/primitive"
)

// A Program is a tape compiled for one path, one number of columns and one
// length of each parameter. It is immutable.
type Program[T rt.Float] struct {
	tape       *tape.Tape
	layout     *layout
	steps      []step
	primitives primitive.Set[T]
	tiles      int // in the scratch memory
	panels     int // in a tile of full height
	symmetric  bool
	frames     sync.Pool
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
	l := newLayout(t, dim, params, primitive.Width(path, size))
	p := &Program[T]{tape: t, layout: l, steps: compile(t, l), primitives: primitives[T](path)}
	p.symmetric = fuse.Symmetric(t)
	p.tiles = allocate(p.steps)
	p.panels = max(leastPanels, tileBytes/(max(p.tiles, 1)*primitive.Rows*l.width*size))
	for i := range p.steps {
		for _, o := range p.steps[i].tileOperands() {
			o.Offset *= p.tileLen()
		}
	}
	p.frames.New = func() any { return new(primitive.Frame[T]) }
	return p, nil
}

func (p *Program[T]) tileLen() int { return primitive.Rows * p.panels * p.layout.width }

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
		Scratch:   p.tiles * p.tileLen(),
		Cost:      fuse.Cost(p.tape),
		Symmetric: p.symmetric,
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
