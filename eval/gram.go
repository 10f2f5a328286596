package eval

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/files/csr"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
)

// Eval returns the kernel's value at one pair of points. It may differ in the
// last digits from the same entry of a matrix.
func (k *Kernel) Eval(x, y []float64) (float64, error) {
	if err := checkPoints(k, "x", rt.Dense(x, 1, len(x))); err != nil {
		return 0, err
	}
	if err := checkPoints(k, "y", rt.Dense(y, 1, len(y))); err != nil {
		return 0, err
	}
	if len(x) != len(y) {
		return 0, fmt.Errorf("x has %d coordinates and y has %d", len(x), len(y))
	}
	e, err := scalarEngineFor(k, lower.Options{Dim: len(x)})
	if err != nil {
		return 0, err
	}
	value := e.value(x, y)
	if !rt.Finite(value) {
		return 0, k.explain(e.tape, &rt.NotFiniteError{Value: value})
	}
	return value, nil
}

// Diag sets dst[i] to the kernel's value at row i of x and itself.
func (k *Kernel) Diag(ctx context.Context, dst *mat.VecDense, x mat.Matrix) error {
	if csr.Is(x) {
		return k.sparseDiag(ctx, dst, x)
	}
	points := dense.View(x)
	if err := scanPoints(k, "x", points); err != nil {
		return err
	}
	e, err := scalarEngineFor(k, lower.Options{Dim: points.Cols, Diagonal: true})
	if err != nil {
		return err
	}
	out, err := dense.VectorResult(dst, points.Rows, points)
	if err != nil {
		return err
	}
	const scalarCost = 32 // of the scalar machine, in entries scanned
	return k.eachPart(points.Rows, scalarCost*(points.Cols+len(e.tape.Instrs)), func(lo, hi int) error {
		for i := lo; i < hi; i++ {
			value := e.value(points.Row(i), nil)
			if out.Row(i)[0] = value; !rt.Finite(value) {
				return k.explain(e.tape, &rt.NotFiniteError{Row: i, Col: i, Value: value})
			}
		}
		return ctx.Err()
	})
}

// Gram sets entry (i, j) of dst to the kernel's value at row i of x and row j
// of y. If x and y hold the same points and the kernel is symmetric, dst is
// exactly symmetric.
func (k *Kernel) Gram(ctx context.Context, dst *mat.Dense, x, y mat.Matrix) error {
	return k.matrices(ctx, []*mat.Dense{dst}, x, y)
}

// matrices computes the Gram matrix and, if dst has room for them, its derivatives.
func (k *Kernel) matrices(ctx context.Context, dst []*mat.Dense, xm, ym mat.Matrix) error {
	if csr.Is(xm) || csr.Is(ym) {
		return k.sparseMatrices(ctx, dst, xm, ym)
	}
	x, y, same, err := k.points(xm, ym)
	if err != nil {
		return err
	}
	e, err := engineFor[float64](k, x.Cols, len(dst) > 1)
	if err != nil {
		return err
	}
	outs, err := results(dst, x.Rows, y.Rows, x, y)
	if err != nil {
		return err
	}
	if same {
		return e.ownRows(ctx, x, e.Pack(y), 0, outs...)
	}
	return e.explain(e.GramOnce(ctx, x, y, outs...))
}

// results returns the entries of dst, which are apart from each other and from the points.
func results(dst []*mat.Dense, rows, cols int, x, y matrix) ([]matrix, error) {
	all := []matrix{x, y}
	for _, m := range dst {
		out, err := dense.Result(m, rows, cols, all...)
		if err != nil {
			return nil, err
		}
		all = append(all, out)
	}
	return all[2:], nil
}

func (e *engine[T]) explain(err error) error { return e.kernel.explain(e.tape, err) }

func (e *engine[T]) symmetric() bool { return e.tape.Symmetric || e.Symmetric }

// ownRows computes the Gram matrix of one data set, from row top on.
func (e *engine[T]) ownRows(ctx context.Context, x rt.Matrix[T], packed rt.Packed[T], top int, dst ...rt.Matrix[T]) error {
	if e.symmetric() {
		return e.explain(e.GramSym(ctx, x, packed, top, dst...))
	}
	return e.explain(fromRow(top, e.Gram(ctx, x.Slice(top, top+dst[0].Rows), packed, dst...)))
}

// fromRow corrects an error about a slice of x that starts at row top.
func fromRow(top int, err error) error {
	if bad, ok := err.(*rt.NotFiniteError); ok {
		bad.Row += top
	}
	return err
}

// GramSym sets dst to the Gram matrix of x with itself, ready for mat.Cholesky.
// It is an error if the kernel is not symmetric. Where symmetry cannot be
// proved from the formula, it is checked on the points.
func (k *Kernel) GramSym(ctx context.Context, dst *mat.SymDense, x mat.Matrix) error {
	e, points, packed, err := k.ownEngine(x)
	if err != nil {
		return err
	}
	out, err := dense.SymmetricResult(dst, points.Rows, points)
	if err != nil {
		return err
	}
	if err := e.ownRows(ctx, points, packed, 0, out); err != nil || e.symmetric() {
		return err
	}
	return mirror(ctx, out)
}

// ownEngine prepares for the Gram matrix of x with itself.
func (k *Kernel) ownEngine(x mat.Matrix) (e *engine[float64], points matrix, packed rt.Packed[float64], err error) {
	if csr.Is(x) {
		p, err := k.prepareSparse("x", x, false)
		if err == nil {
			e, points, packed = p.ownEngine()
		}
		return e, points, packed, err
	}
	points = dense.View(x)
	if err = scanPoints(k, "x", points); err == nil {
		if e, err = engineFor[float64](k, points.Cols, false); err == nil {
			packed = e.Pack(points)
		}
	}
	return e, points, packed, err
}

// mirror copies the upper triangle of m to the lower, if only rounding sets them apart.
func mirror(ctx context.Context, m matrix) error {
	const accuracy = 1e-12
	for i := 0; i < m.Rows && ctx.Err() == nil; i++ {
		for j := i + 1; j < m.Rows; j++ {
			upper, lower := m.Row(i)[j], m.Row(j)[i]
			scale := max(math.Abs(upper), math.Sqrt(math.Abs(m.Row(i)[i]))*math.Sqrt(math.Abs(m.Row(j)[j])))
			if math.Abs(upper-lower) > accuracy*scale {
				return fmt.Errorf("the kernel is not symmetric: it is %v at the pair (%d, %d) and %v at (%[3]d, %[2]d)", upper, i, j, lower)
			}
			m.Row(j)[i] = upper
		}
	}
	return ctx.Err()
}
