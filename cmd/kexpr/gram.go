package main

import (
	"github.com/kexpr/kexpr/internal/files/datafile"
	"github.com/kexpr/kexpr/internal/rt"
)

type gramCommand struct{ pairFlags }

func (*gramCommand) Help() string {
	return `Entry (i, j) is the kernel at row i of X and row j of Y. A large matrix is written a band of rows at a time, and never held.

Examples:
  kexpr gram 'rbf(x, y, 0.5)' points.csv
  kexpr gram 'matern52(x, y, l)' -p l=1,2,3 train.npy test.npy -o k.npy
  kexpr gram 'laplacian(x, y)' points.npy --rows 10000:20000 --float32 -o part.npy`
}

func (c *gramCommand) Run(s *session) error {
	t, err := c.task(s)
	if err != nil {
		return err
	}
	exact := t.points()
	if !c.Float32 {
		return writeGram(s, c, t, exact)
	}
	rounded, err := roundPoints(s, exact.x, exact.y)
	if err != nil {
		return err
	}
	return writeGram(s, c, t, rounded)
}

func writeGram[T rt.Float](s *session, c *gramCommand, t task, points pointSets[T]) error {
	x, y := points.x, points.y
	prepared, err := points.prepare(t)
	if err != nil {
		return points.locate(c.inProgram(err), 0)
	}
	spec := c.spec(s, t, y.Rows)
	spec.Serial = t.lo + 1
	height := gramBand(spec.Rows, y.Rows, y.Cols)
	buffer := make([]T, height*y.Rows)
	return c.writeMatrix(s, spec, func(w *datafile.Writer) error {
		return s.inBands("gram", t.lo, t.hi, height, c.toStdout() && isTerminal(s.stdout), func(lo, hi int) (err error) {
			band := buffer[:(hi-lo)*y.Rows]
			if x == y {
				err = points.locate(prepared.own(s.ctx, band, lo, hi), 0)
			} else {
				err = points.locate(prepared.gram(s.ctx, band, lo, hi), lo)
			}
			if err != nil {
				return err
			}
			return writeRows(s, w, band, y.Rows)
		})
	})
}

// gramBand returns how many rows to compute at a time. A matrix that is small
// and quick is one band, so that symmetry halves its work.
func gramBand(rows, cols, dim int) int {
	const wholeEntries, wholeWork, bandEntries = 1 << 24, 1 << 34, 1 << 22
	if entries := float64(rows) * float64(cols); entries <= wholeEntries && entries*float64(dim) <= wholeWork {
		return rows
	}
	return min(rows, 192, max(1, bandEntries/cols))
}
