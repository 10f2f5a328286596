package eval

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/rt"
)

type matrix = rt.Matrix[float64]

// points returns the views of x and y. If they hold the same points, so that
// the Gram matrix is that of one data set, it reports that too.
func (k *Kernel) points(xm, ym mat.Matrix) (x, y matrix, same bool, err error) {
	x, y = dense.View(xm), dense.View(ym)
	if err := checkPoints(k, "x", x); err != nil {
		return x, y, false, err
	}
	if same = equal(x, y); same {
		return x, y, true, nil
	}
	if err = checkPoints(k, "y", y); err == nil && x.Cols != y.Cols {
		err = fmt.Errorf("x has %d columns and y has %d", x.Cols, y.Cols)
	}
	return x, y, false, err
}

func equal[T rt.Float](a, b rt.Matrix[T]) bool {
	if a.Rows != b.Rows || a.Cols != b.Cols {
		return false
	}
	for i := range a.Rows {
		if !slices.Equal(a.Row(i), b.Row(i)) {
			return false
		}
	}
	return true
}
