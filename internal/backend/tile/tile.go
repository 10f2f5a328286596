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
	"sync"
	"unsafe"

	"github.com/kexpr/kexpr/internal/backend/gemm"
	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/backend/tile/primitive"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// The generated files add the paths of their architecture.
var (
	primitives64 = map[rt.Path]primitive.Set[float64]{rt.Portable: portable[float64]()}
	primitives32 = map[rt.Path]primitive.Set[float32]{rt.Portable: portable[float32]()}
)

func primitives[T rt.Float](path rt.Path) primitive.Set[T] {
	if set, ok := any(primitives64[path]).(primitive.Set[T]); ok {
		return set
	}
	return any(primitives32[path]).(primitive.Set[T])
}

// A Program is a tape compiled for one path, one number of columns and one
// length of each parameter. It is immutable.
type Program[T rt.Float] struct {
	layout
	primitives primitive.Set[T]
	path       rt.Path
	symmetric  bool
	distance   rt.Distance

	direct, withNorms sequence // the second is for jobs that have norms
	frames            sync.Pool
}

// A layout is a schedule at known lengths.
type layout struct {
	*schedule.Schedule
	dim      int
	params   [][]float64 // only their lengths count
	width    int         // of a panel of y
	size     int         // of a number, in bytes
	ySlots   int
	portable bool
}

// A sequence is steps, and the scratch memory that they work in.
type sequence struct {
	steps   []step
	panels  int // in a tile of full height
	scratch int
}

// tileBytes is how much of the first-level cache the tiles of a program take,
// unless that would leave each less than leastPanels.
const (
	tileBytes   = 18 << 10
	leastPanels = 4
)

// Compile returns the program for parameters that are as long as params. Every
// output of t must be a scalar, and each has a matrix of the result.
func Compile[T rt.Float](t *tape.Tape, dim int, params [][]float64, path rt.Path) (*Program[T], error) {
	return newProgram[T](t, dim, params, path, (*compiler).planes)
}

func newProgram[T rt.Float](t *tape.Tape, dim int, params [][]float64, path rt.Path, results func(*compiler)) (*Program[T], error) {
	if _, err := t.NewMachine(dim, params); err != nil {
		return nil, err
	}
	size := int(unsafe.Sizeof(T(0)))
	l := layout{Schedule: schedule.New(t), dim: dim, params: params, width: primitive.Width(path, size), size: size, portable: path == rt.Portable}
	l.ySlots = l.Slots[tape.Right].Size.At(dim, params)
	p := &Program[T]{layout: l, path: path, primitives: primitives[T](path), symmetric: t.RoundsSymmetrically()}
	p.frames.New = func() any { return new(primitive.Frame[T]) }
	p.direct = newSequence(compile(l, false, results), l.width, size)
	if l.Distance != rt.NoDistance && !l.portable {
		p.distance, p.withNorms = l.Distance, newSequence(compile(l, true, results), l.width, size)
	}
	return p, nil
}

// newSequence gives the tiles of steps their size and their places.
func newSequence(steps []step, width, size int) sequence {
	tiles := allocate(steps)
	panels := max(leastPanels, tileBytes/(max(tiles, 1)*primitive.Rows*width*size))
	tileLen := primitive.Rows * panels * width
	for i := range steps {
		for _, o := range steps[i].tileOperands() {
			o.Offset *= tileLen
		}
	}
	return sequence{steps, panels, tiles * tileLen}
}

// Bind returns the kernel for these values of the parameters.
func (p *Program[T]) Bind(params [][]float64) (*rt.Kernel[T], error) {
	k, err := schedule.Bind[T](p.Schedule, p.dim, params, primitive.Rows, p.width)
	if err != nil {
		return nil, err
	}
	values := append([]T{0, 1}, k.Uniform...)
	k.Uniform = make([]T, len(values)*p.width)
	for i := range k.Uniform {
		k.Uniform[i] = values[i/p.width]
	}
	k.Tile, k.Dot, k.Scratch = p.run, p.primitives.Dot, max(p.direct.scratch, p.withNorms.scratch)
	k.Symmetric, k.Distance, k.Multiplies, k.PackFactor = p.symmetric, p.distance, !p.portable, p.packFactor
	return k, nil
}

// packFactor is for rt.Kernel. A matrix product spreads the columns of v over
// the lanes, so with few of them inner products do better.
func (p *Program[T]) packFactor(v rt.Matrix[T]) rt.MulAdd[T] {
	if v.Cols <= max(p.width/primitive.Vectors*3/4, 3) {
		return nil
	}
	packed := new(gemm.Packed[T])
	packed.Pack(p.path, v, false, 1)
	return packed.MulAdd
}
