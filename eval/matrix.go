package eval

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/rt"
)

type matrix = rt.Matrix[float64]

// points returns the views of x and y. If they hold the same points, so that
// the Gram matrix is that of one data set, it reports that too.
func (k *Kernel) points(xm, ym mat.Matrix) (x, y matrix, same bool, err error) {
	x, y = dense.View(xm), dense.View(ym)
	if err := scanPoints(k, "x", x); err != nil {
		return x, y, false, err
	}
	if same = k.equal(x, y); same {
		return x, y, true, nil
	}
	if err = scanPoints(k, "y", y); err == nil && x.Cols != y.Cols {
		err = fmt.Errorf("x has %d columns and y has %d", x.Cols, y.Cols)
	}
	return x, y, false, err
}

var errDiffer = errors.New("the matrices differ")

func (k *Kernel) equal(a, b matrix) bool {
	if a.Rows != b.Rows || a.Cols != b.Cols || !slices.Equal(a.Row(0), b.Row(0)) {
		return false
	}
	return &a.Data[0] == &b.Data[0] && a.Stride == b.Stride || nil == k.eachPart(a.Rows, a.Cols, func(lo, hi int) error {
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

// eachPart calls do, on the kernel's threads, for ranges that cover so many rows
// of so many entries. It returns the error of the first range that has one.
func (k *Kernel) eachPart(rows, entries int, do func(lo, hi int) error) error {
	step := max(1, partEntries/entries)
	if rows < 2*step {
		return do(0, rows)
	}
	faults := make([]error, (rows+step-1)/step)
	var failed atomic.Int64 // some part that did, plus 1
	rt.Parallel(len(faults), cmp.Or(k.threads, runtime.GOMAXPROCS(0)), func(part int) {
		if other := failed.Load(); other > 0 && other <= int64(part) {
			return
		}
		if faults[part] = do(part*step, min((part+1)*step, rows)); faults[part] != nil {
			failed.Store(int64(part) + 1)
		}
	})
	return cmp.Or(faults...)
}

// scanPoints is checkPoints on the kernel's threads.
func scanPoints[T rt.Float](k *Kernel, name string, m rt.Matrix[T]) error {
	if k != nil && k.program != nil && surelyInside(k, m, k.program.Nonnegative()) {
		return nil
	}
	return checkPoints(k, name, m)
}

// scanEntries is checkEntries on the kernel's threads, for entries of any sign.
func scanEntries[T rt.Float](k *Kernel, name string, m rt.Matrix[T]) error {
	if surelyInside(k, m, false) {
		return nil
	}
	return checkEntries(name, m, false)
}

// surelyInside reports whether m is large, and has no entry that dense.Outside would find.
func surelyInside[T rt.Float](k *Kernel, m rt.Matrix[T], nonnegative bool) bool {
	return m.Rows*m.Cols >= partEntries && nil == k.eachPart(m.Rows, m.Cols, func(lo, hi int) error {
		return checkEntries("", m.Slice(lo, hi), nonnegative)
	})
}
