// Package operands checks the arguments of a kernel's methods, alike for the processor and the card.
package operands

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/lower/refine"
	"github.com/kexpr/kexpr/internal/rt"
)

type matrix = rt.Matrix[float64]

// A Checker has what the checks must know of a kernel. One that is nil stands for no kernel.
type Checker struct {
	Nonnegative bool // the domain is
	Threads     int
	Outside     func(name string, row, col int, value float64) error // the error for an entry
}

// The errors for a value that its constructor did not make.
var (
	ErrNotCompiled = errors.New("the kernel did not come from Compile")
	ErrNotPrepared = errors.New("the points did not come from Prepare")
)

// Points returns an error unless the rows of m lie in the kernel's domain. The name is that of the argument.
func Points[T rt.Float](c *Checker, name string, m rt.Matrix[T]) error {
	switch {
	case c == nil:
		return ErrNotCompiled
	case m.Rows == 0 || m.Cols == 0:
		return fmt.Errorf("%s is empty", name)
	}
	return entries(c, name, m, c.Nonnegative)
}

// Finite returns an error unless every entry of m is.
func Finite[T rt.Float](c *Checker, name string, m rt.Matrix[T]) error {
	return entries(c, name, m, false)
}

func entries[T rt.Float](c *Checker, name string, m rt.Matrix[T], nonnegative bool) error {
	if m.Rows*m.Cols < partEntries { // spares a small call the closure
		return entriesFrom(c, name, m, 0, nonnegative)
	}
	return c.EachPart(m.Rows, m.Cols, func(lo, hi int) error { return entriesFrom(c, name, m.Slice(lo, hi), lo, nonnegative) })
}

func entriesFrom[T rt.Float](c *Checker, name string, band rt.Matrix[T], top int, nonnegative bool) error {
	if i, j, found := dense.Outside(band, nonnegative); found {
		return c.Outside(name, top+i, j, float64(band.Row(i)[j]))
	}
	return nil
}

// Extreme reports whether some coordinate is so large, or so near 0, that a lenient tape will not do.
func Extreme[T rt.Float](points ...rt.Matrix[T]) bool {
	most := refine.FormatOf(unsafe.Sizeof(T(0)) == 4).Ordinary
	least := math.Float64bits(1/most) - 1
	for _, m := range points {
		for i := range m.Rows {
			for _, v := range m.Row(i) {
				// The bits of 0 wrap around, so that it takes no branch of its own.
				if size := math.Abs(float64(v)); size > most || math.Float64bits(size)-1 < least {
					return true
				}
			}
		}
	}
	return false
}

// A Pair is two checked sets of points.
type Pair struct {
	X, Y matrix
	Same bool // they are equal, so the Gram matrix is that of one data set
}

// Pair checks x and y.
func (c *Checker) Pair(x, y mat.Matrix) (Pair, error) {
	p := Pair{X: dense.View(x), Y: dense.View(y)}
	if err := Points(c, "x", p.X); err != nil {
		return p, err
	}
	if p.Same = c.equal(p.X, p.Y); p.Same {
		return p, nil
	}
	return p, cmp.Or(Points(c, "y", p.Y), Columns(p.X.Cols, p.Y.Cols))
}

// Extreme is that of both sets.
func (p Pair) Extreme() bool { return Extreme(p.X) || !p.Same && Extreme(p.Y) }

// Columns returns an error unless x and y have as many.
func Columns(x, y int) error {
	if x != y {
		return fmt.Errorf("x has %d columns and y has %d", x, y)
	}
	return nil
}

// Factor checks the v of K·v, for so many points y.
func (c *Checker) Factor(v matrix, points int) error {
	if v.Rows != points {
		return fmt.Errorf("v has %d rows and y has %d", v.Rows, points)
	}
	return Finite(c, "v", v)
}

// Derivatives returns an error unless there is room for just one by each entry of the parameters.
func Derivatives(room, entries int) error {
	if room != entries {
		return fmt.Errorf("there is room for %d derivatives, and the kernel's parameters have %d entries", room, entries)
	}
	return nil
}

// Weights returns an error unless w has the shape of the Gram matrix.
func Weights(w matrix, rows, cols int) error {
	if w.Rows != rows || w.Cols != cols {
		return fmt.Errorf("w is %d×%d, and the Gram matrix is %d×%d", w.Rows, w.Cols, rows, cols)
	}
	return nil
}

// Gradient returns sums of finite terms, or an error if one has overflowed.
func Gradient(sums []float64) ([]float64, error) {
	if p := slices.IndexFunc(sums, func(v float64) bool { return !rt.Finite(v) }); p >= 0 {
		return nil, fmt.Errorf("entry %d of the gradient is not finite (%v): its sum overflows", p, sums[p])
	}
	return sums, nil
}

var errDiffer = errors.New("the matrices differ")

func (c *Checker) equal(a, b matrix) bool {
	if a.Rows != b.Rows || a.Cols != b.Cols || !slices.Equal(a.Row(0), b.Row(0)) {
		return false
	}
	return &a.Data[0] == &b.Data[0] && a.Stride == b.Stride || nil == c.EachPart(a.Rows, a.Cols, func(lo, hi int) error {
		for i := lo; i < hi; i++ {
			if !slices.Equal(a.Row(i), b.Row(i)) {
				return errDiffer
			}
		}
		return nil
	})
}

// partEntries is how many entries of a scan pay for starting a goroutine.
const partEntries = 1 << 16

// EachPart calls do, on the kernel's threads, for ranges that cover so many rows
// of so many entries. It returns the error of the first range that has one.
func (c *Checker) EachPart(rows, entries int, do func(lo, hi int) error) error {
	step := max(1, partEntries/entries)
	if rows < 2*step {
		return do(0, rows)
	}
	faults := make([]error, (rows+step-1)/step)
	var failed atomic.Int64 // some part that did, plus 1
	rt.Parallel(len(faults), cmp.Or(c.Threads, runtime.GOMAXPROCS(0)), func(part int) {
		if other := failed.Load(); other > 0 && other <= int64(part) {
			return
		}
		if faults[part] = do(part*step, min((part+1)*step, rows)); faults[part] != nil {
			failed.Store(int64(part) + 1)
		}
	})
	return cmp.Or(faults...)
}
