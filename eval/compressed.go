package eval

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval/internal/operands"
	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/backend/sparse"
	"github.com/kexpr/kexpr/internal/files/csr"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// compress returns the checked rows of m.
func (k *Kernel) compress(name string, m mat.Matrix) (*csr.Matrix, error) {
	if k.checker() == nil || dense.Empty(m) {
		return nil, operands.Points(k.checker(), name, matrix{})
	}
	rows := csr.Of(m)
	if i, j, found := rows.Find(func(v float64) bool { return !rt.Finite(v) || k.check.Nonnegative && v < 0 }); found {
		return nil, &InputError{name, i, j, rows.At(i, j)}
	}
	return rows, nil
}

// extremeRows is operands.Extreme for compressed points.
func extremeRows(points ...*csr.Matrix) func() bool {
	return func() bool {
		return slices.ContainsFunc(points, func(m *csr.Matrix) bool {
			return operands.Extreme(rt.Dense(m.Values[m.Starts[0]:m.Starts[m.Rows]], 1, m.Starts[m.Rows]-m.Starts[0]))
		})
	}
}

// programFor returns the kernel's code for compressed rows.
func programFor(k *Kernel, o lower.Options, extreme func() bool) (*sparse.Program, error) {
	b, err := boundFor(k, o, extreme, asTape, func(t *tape.Tape) (*sparse.Program, error) { return sparse.Compile(t, o.Dim, k.values, rt.Active) })
	return b.code, err
}

// choose returns the program for y, or nil if it is better held in full.
func (k *Kernel) choose(y *csr.Matrix, grad bool, extreme func() bool) (*sparse.Program, error) {
	if !y.Thin() {
		return nil, nil
	}
	p, err := programFor(k, lower.Options{Dim: y.Cols, Grad: grad, Unroll: grad, Symmetry: true}, extreme)
	if err != nil {
		return nil, err
	}
	slow, large := p.Check(), y.CheckDense()
	switch {
	case slow != nil && large != nil:
		return nil, fmt.Errorf("%w, so it needs the points in full, and they are %w", slow, large)
	case slow != nil, large == nil && p.PairCost(float64(y.Entries())/float64(y.Rows)) > float64(y.Cols):
		return nil, nil
	}
	return p, nil
}

// A sparseEngine has compressed points y, in an index or in full.
type sparseEngine struct {
	y      *csr.Matrix
	tape   *tape.Tape
	height int // of a band of x

	against func(band *csr.Matrix) (packedEngine[float64], matrix, error) // gives the points that stand for the band
	own     func() packedEngine[float64]
}

func (k *Kernel) sparseEngine(y *csr.Matrix, grad bool, extreme func() bool) (*sparseEngine, error) {
	program, err := k.choose(y, grad, extreme)
	if err != nil {
		return nil, err
	}
	if program == nil {
		return k.filledEngine(y, grad, extreme)
	}
	index, err := program.Index(y.Sparse, k.check.Threads)
	if err != nil {
		return nil, err
	}
	against := func(band *csr.Matrix) (packedEngine[float64], matrix, error) {
		code, x := index.Against(band.Sparse)
		return packedEngine[float64]{engine[float64]{code, index.Tape, k}, x, index.Packed}, x, nil
	}
	own := sync.OnceValue(func() packedEngine[float64] {
		e, _, _ := against(y)
		return e
	})
	return &sparseEngine{y, index.Tape, 1 << 12, against, own}, nil
}

// filledEngine fills in the zeros: those of y now, and those of x a band at a time.
func (k *Kernel) filledEngine(y *csr.Matrix, grad bool, extreme func() bool) (*sparseEngine, error) {
	full, err := y.Dense()
	if err != nil {
		return nil, err
	}
	e, err := pack(k, dense.View(full), grad, extreme)
	against := func(band *csr.Matrix) (packedEngine[float64], matrix, error) {
		x, err := band.Dense()
		return e, dense.View(x), err
	}
	return &sparseEngine{y, e.engine.tape, max(1, 1<<22/y.Cols), against, func() packedEngine[float64] { return e }}, err
}

// inBands calls do for some rows of x at a time.
func (s *sparseEngine) inBands(x *csr.Matrix, do func(e packedEngine[float64], band matrix, lo, hi int) error) error {
	for lo := 0; lo < x.Rows; lo += s.height {
		hi := min(lo+s.height, x.Rows)
		e, band, err := s.against(x.Band(lo, hi))
		if err == nil {
			err = do(e, band, lo, hi)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// gram is packedEngine.gram for compressed points.
func (s *sparseEngine) gram(ctx context.Context, x *csr.Matrix, top int, dst ...matrix) error {
	return s.inBands(x, func(e packedEngine[float64], band matrix, lo, hi int) error {
		outs := slices.Clone(dst)
		for i := range outs {
			outs[i] = outs[i].Slice(lo, hi)
		}
		return e.gram(ctx, band, top+lo, outs...)
	})
}

func (s *sparseEngine) mul(ctx context.Context, dst matrix, x *csr.Matrix, v matrix) error {
	return s.inBands(x, func(e packedEngine[float64], band matrix, lo, hi int) error {
		return e.mul(ctx, dst.Slice(lo, hi), band, lo, v)
	})
}

// sparsePair checks two sets of points of which one is compressed, and returns x and the engine for y.
func (k *Kernel) sparsePair(xm, ym mat.Matrix, grad bool) (*csr.Matrix, *sparseEngine, error) {
	x, err := k.compress("x", xm)
	if err != nil {
		return nil, nil, err
	}
	y, err := k.compress("y", ym)
	if err == nil {
		err = operands.Columns(x.Cols, y.Cols)
	}
	if err != nil {
		return nil, nil, err
	}
	s, err := k.sparseEngine(y, grad, extremeRows(x, y))
	return x, s, err
}

// sparseMatrices is Kernel.matrices for compressed points.
func (k *Kernel) sparseMatrices(ctx context.Context, dst []*mat.Dense, xm, ym mat.Matrix) error {
	x, s, err := k.sparsePair(xm, ym, len(dst) > 1)
	if err != nil {
		return err
	}
	outs, err := results(dst, x.Rows, s.y.Rows, dense.Shared(xm), dense.Shared(ym))
	if err != nil {
		return err
	}
	if x.Equal(s.y) {
		return s.own().ownRows(ctx, 0, outs...)
	}
	return s.gram(ctx, x, 0, outs...)
}

// sparseDiag is Kernel.Diag for compressed points.
func (k *Kernel) sparseDiag(ctx context.Context, dst *mat.VecDense, xm mat.Matrix) error {
	x, err := k.compress("x", xm)
	if err != nil {
		return err
	}
	p, err := programFor(k, lower.Options{Dim: x.Cols, Diagonal: true}, extremeRows(x))
	if err != nil {
		return err
	}
	out, err := dense.VectorResult(dst, x.Rows)
	if err != nil {
		return err
	}
	return k.diagonal(ctx, out, p.Tape, x.Entries()/x.Rows, func(i int) float64 { return p.Diagonal(x.Row(i)) })
}
