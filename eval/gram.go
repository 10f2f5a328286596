package eval

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval/internal/operands"
	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/files/csr"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// Eval returns the kernel's value at one pair of points. It may differ in the
// last digits from the same entry of a matrix.
func (k *Kernel) Eval(x, y []float64) (float64, error) {
	left, right := rt.Dense(x, 1, len(x)), rt.Dense(y, 1, len(y))
	if err := cmp.Or(operands.Points(k.checker(), "x", left), operands.Points(k.checker(), "y", right)); err != nil {
		return 0, err
	}
	if len(x) != len(y) {
		return 0, fmt.Errorf("x has %d coordinates and y has %d", len(x), len(y))
	}
	e, err := scalarEngineFor(k, lower.Options{Dim: len(x)}, func() bool { return operands.Extreme(left, right) })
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
	if err := operands.Points(k.checker(), "x", points); err != nil {
		return err
	}
	e, err := scalarEngineFor(k, lower.Options{Dim: points.Cols, Diagonal: true}, func() bool { return operands.Extreme(points) })
	if err != nil {
		return err
	}
	out, err := dense.VectorResult(dst, points.Rows, points)
	if err != nil {
		return err
	}
	return k.diagonal(ctx, out, e.tape, points.Cols, func(i int) float64 { return e.value(points.Row(i), nil) })
}

// diagonal sets each row of out to the value of t at a point of so many entries.
func (k *Kernel) diagonal(ctx context.Context, out matrix, t *tape.Tape, entries int, at func(row int) float64) error {
	const scalarCost = 32 // of the scalar machine, in entries scanned
	return k.check.EachPart(out.Rows, scalarCost*(entries+len(t.Instrs)), func(lo, hi int) error {
		for i := lo; i < hi; i++ {
			value := at(i)
			if out.Row(i)[0] = value; !rt.Finite(value) {
				return k.explain(t, &rt.NotFiniteError{Row: i, Col: i, Value: value})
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
	p, err := k.checker().Pair(xm, ym)
	if err != nil {
		return err
	}
	e, err := engineFor[float64](k, p.X.Cols, len(dst) > 1, p.Extreme)
	if err != nil {
		return err
	}
	outs, err := results(dst, p.X.Rows, p.Y.Rows, p.X, p.Y)
	if err != nil {
		return err
	}
	if p.Same {
		return packedEngine[float64]{e, p.X, e.code.Pack(p.Y)}.ownRows(ctx, 0, outs...)
	}
	return e.explain(0, e.code.GramOnce(ctx, p.X, p.Y, outs...))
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

// GramSym sets dst to the Gram matrix of x with itself, ready for mat.Cholesky.
// It is an error if the kernel is not symmetric. Where symmetry cannot be
// proved from the formula, it is checked on the points.
func (k *Kernel) GramSym(ctx context.Context, dst *mat.SymDense, x mat.Matrix) error {
	p, err := k.ownEngine(x)
	if err != nil {
		return err
	}
	out, err := dense.SymmetricResult(dst, p.y.Rows, p.y)
	if err != nil {
		return err
	}
	if err := p.ownRows(ctx, 0, out); err != nil || p.engine.tape.Symmetric {
		return err
	}
	return mirror(ctx, out)
}

// ownEngine prepares for the Gram matrix of x with itself.
func (k *Kernel) ownEngine(x mat.Matrix) (none packedEngine[float64], err error) {
	if !csr.Is(x) {
		points := dense.View(x)
		if err := operands.Points(k.checker(), "x", points); err != nil {
			return none, err
		}
		return pack(k, points, false, func() bool { return operands.Extreme(points) })
	}
	rows, err := k.compress("x", x)
	if err != nil {
		return none, err
	}
	s, err := k.sparseEngine(rows, false, extremeRows(rows))
	if err != nil {
		return none, err
	}
	return s.own(), nil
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
