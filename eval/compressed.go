package eval

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/backend/sparse"
	"github.com/kexpr/kexpr/internal/files/csr"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
)

// programFor returns the kernel's code for compressed rows.
func programFor(k *Kernel, o lower.Options) (*sparse.Program, error) {
	if p, ok := lookup[*sparse.Program](&k.bound, o, nil); ok {
		return p, nil
	}
	// The proof of symmetry tries whole points, so it goes without their length if it can.
	open := o
	open.Dim, open.Symmetry = 0, true
	t, err := lower.Kernel(k.program, open)
	if err != nil {
		open.Dim, open.Symmetry = o.Dim, o.Dim <= 1<<16
		if t, err = lower.Kernel(k.program, open); err != nil {
			return nil, err
		}
	}
	p, err := sparse.Compile(t, o.Dim, k.values, rt.Active)
	if err == nil {
		k.bound.add(o, p)
	}
	return p, err
}

// compress returns the checked rows of m.
func (k *Kernel) compress(name string, m mat.Matrix) (*csr.Matrix, error) {
	switch {
	case k == nil || k.program == nil:
		return nil, errNotCompiled
	case dense.Empty(m):
		return nil, fmt.Errorf("%s is empty", name)
	}
	rows, nonnegative := csr.Of(m), k.program.Nonnegative()
	if i, j, found := rows.Find(func(v float64) bool { return !rt.Finite(v) || nonnegative && v < 0 }); found {
		return nil, &InputError{name, i, j, rows.At(i, j)}
	}
	return rows, nil
}

// choose returns the program for y, or nil if it is better held in full.
func (k *Kernel) choose(y *csr.Matrix, o lower.Options) (*sparse.Program, error) {
	if !y.Thin() {
		return nil, nil
	}
	o.Dim = y.Cols
	p, err := programFor(k, o)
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

// A PreparedSparse is [Prepared] for points that are mostly 0. It computes in
// float64, and holds them in full only if that is quicker or the kernel needs it.
type PreparedSparse struct {
	kernel *Kernel
	y      *csr.Matrix

	index *sparse.Index
	own   func() (*rt.Kernel[float64], matrix) // y as x

	full *Prepared[float64] // in place of the index
}

// PrepareSparse returns k with the points in y, which it compresses unless they came from [Sparse].
func PrepareSparse(k *Kernel, y mat.Matrix) (*PreparedSparse, error) {
	return k.prepareSparse("y", y, false)
}

func (k *Kernel) prepareSparse(name string, ym mat.Matrix, grad bool) (*PreparedSparse, error) {
	y, err := k.compress(name, ym)
	if err != nil {
		return nil, err
	}
	p := &PreparedSparse{kernel: k, y: y}
	program, err := k.choose(y, lower.Options{Grad: grad, Unroll: grad})
	if err != nil {
		return nil, err
	}
	if program != nil {
		p.own = sync.OnceValues(func() (*rt.Kernel[float64], matrix) { return p.index.Against(y.Sparse) })
		p.index, err = program.Index(y.Sparse, k.threads)
		return p, err
	}
	points, err := y.Dense()
	if err != nil {
		return nil, err
	}
	e, err := engineFor[float64](k, y.Cols, grad)
	if err != nil {
		return nil, err
	}
	p.full = &Prepared[float64]{e, dense.View(points), e.Pack(dense.View(points))}
	return p, nil
}

func (p *PreparedSparse) points(xm mat.Matrix) (*csr.Matrix, error) {
	if p == nil || p.y == nil {
		return nil, errNotPrepared
	}
	x, err := p.kernel.compress("x", xm)
	if err == nil && x.Cols != p.y.Cols {
		err = fmt.Errorf("x has %d columns and y has %d", x.Cols, p.y.Cols)
	}
	return x, err
}

// inBands calls do with the engine, the points and the packed y for some rows of x at a time.
func (p *PreparedSparse) inBands(x *csr.Matrix, do func(e *engine[float64], x matrix, y rt.Packed[float64], lo, hi int) error) error {
	height := 1 << 12
	if p.full != nil {
		height = max(1, 1<<22/x.Cols)
	}
	for lo := 0; lo < x.Rows; lo += height {
		hi := min(lo+height, x.Rows)
		var e *engine[float64]
		var band matrix
		var y rt.Packed[float64]
		if p.full == nil {
			e, band, y = p.engine(p.index.Against(x.Slice(lo, hi)))
		} else if points, err := x.Band(lo, hi).Dense(); err != nil {
			return err
		} else {
			e, band, y = p.full.engine, dense.View(points), p.full.packed
		}
		if err := do(e, band, y, lo, hi); err != nil {
			return e.explain(fromRow(lo, err))
		}
	}
	return nil
}

func (p *PreparedSparse) engine(k *rt.Kernel[float64], x matrix) (*engine[float64], matrix, rt.Packed[float64]) {
	return &engine[float64]{k, p.kernel, p.index.Tape}, x, p.index.Packed
}

// ownEngine is for the Gram matrix of y with itself.
func (p *PreparedSparse) ownEngine() (*engine[float64], matrix, rt.Packed[float64]) {
	if p.full != nil {
		return p.full.engine, p.full.y, p.full.packed
	}
	return p.engine(p.own())
}

// Gram is [Prepared.Gram].
func (p *PreparedSparse) Gram(ctx context.Context, dst []float64, x mat.Matrix) error {
	points, err := p.points(x)
	if err != nil {
		return err
	}
	out, err := dense.SliceResult(dst, points.Rows, p.y.Rows)
	if err != nil {
		return err
	}
	return p.gram(ctx, points, out)
}

func (p *PreparedSparse) gram(ctx context.Context, x *csr.Matrix, dst ...matrix) error {
	return p.inBands(x, func(e *engine[float64], x matrix, y rt.Packed[float64], lo, hi int) error {
		bands := slices.Clone(dst)
		for i := range bands {
			bands[i] = bands[i].Slice(lo, hi)
		}
		return e.Gram(ctx, x, y, bands...)
	})
}

// Rows is [Prepared.Rows].
func (p *PreparedSparse) Rows(ctx context.Context, dst []float64, lo, hi int) error {
	if p == nil || p.y == nil {
		return errNotPrepared
	}
	out, err := dense.RowsResult(dst, lo, hi, p.y.Rows)
	if err != nil {
		return err
	}
	e, x, y := p.ownEngine()
	return e.ownRows(ctx, x, y, lo, out)
}

// Mul is [Prepared.Mul].
func (p *PreparedSparse) Mul(ctx context.Context, dst []float64, x mat.Matrix, v []float64) error {
	points, err := p.points(x)
	if err != nil {
		return err
	}
	weights, err := weightsOf(p.kernel, v, p.y.Rows)
	if err != nil {
		return err
	}
	out, err := dense.SliceResult(dst, points.Rows, weights.Cols, weights)
	if err != nil {
		return err
	}
	return p.mul(ctx, out, points, weights)
}

func (p *PreparedSparse) mul(ctx context.Context, dst matrix, x *csr.Matrix, v matrix) error {
	return p.inBands(x, func(e *engine[float64], x matrix, y rt.Packed[float64], lo, hi int) error {
		return e.MulVec(ctx, dst.Slice(lo, hi), x, y, v)
	})
}

// sparsePair is Kernel.points where one of the two sets is compressed.
func (k *Kernel) sparsePair(xm, ym mat.Matrix, grad bool) (x *csr.Matrix, y *PreparedSparse, err error) {
	if x, err = k.compress("x", xm); err != nil {
		return nil, nil, err
	}
	if y, err = k.prepareSparse("y", ym, grad); err != nil {
		return nil, nil, err
	}
	x, err = y.points(x)
	return x, y, err
}

// sparseMatrices is Kernel.matrices for compressed points.
func (k *Kernel) sparseMatrices(ctx context.Context, dst []*mat.Dense, xm, ym mat.Matrix) error {
	x, p, err := k.sparsePair(xm, ym, len(dst) > 1)
	if err != nil {
		return err
	}
	outs, err := results(dst, x.Rows, p.y.Rows, dense.Shared(xm), dense.Shared(ym))
	if err != nil {
		return err
	}
	if !x.Equal(p.y) {
		return p.gram(ctx, x, outs...)
	}
	e, points, y := p.ownEngine()
	return e.ownRows(ctx, points, y, 0, outs...)
}

// sparseDiag is Kernel.Diag for compressed points.
func (k *Kernel) sparseDiag(ctx context.Context, dst *mat.VecDense, xm mat.Matrix) error {
	x, err := k.compress("x", xm)
	if err != nil {
		return err
	}
	p, err := programFor(k, lower.Options{Dim: x.Cols, Diagonal: true})
	if err != nil {
		return err
	}
	out, err := dense.VectorResult(dst, x.Rows)
	for i := 0; i < x.Rows && err == nil; i++ {
		value := p.Diagonal(x.Row(i))
		if out.Row(i)[0], err = value, ctx.Err(); !rt.Finite(value) {
			err = k.explain(p.Tape, &rt.NotFiniteError{Row: i, Col: i, Value: value})
		}
	}
	return err
}
