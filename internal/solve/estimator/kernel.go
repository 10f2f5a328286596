package estimator

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/internal/fault"
)

// A Device computes a kernel in place of the processor.
type Device interface {
	Gram(ctx context.Context, k *eval.Kernel, dst *mat.Dense, x, y mat.Matrix) error
	Mul(ctx context.Context, k *eval.Kernel, dst *mat.Dense, x, y, v mat.Matrix) error
}

// A kernel computes on Data. All of fitting and predicting goes through it, so
// it is where other storage or another device comes in.
type kernel struct {
	*eval.Kernel
	device Device // takes gram and mul, unless it is nil
}

func (k kernel) gram(ctx context.Context, dst *mat.Dense, x, y Data) error {
	if k.device != nil && !x.Compressed() && !y.Compressed() {
		return locate(k.device.Gram(ctx, k.Kernel, dst, x.X, y.X), x, y)
	}
	return locate(k.Gram(ctx, dst, x.X, y.X), x, y)
}

// gramSym fills both triangles.
func (k kernel) gramSym(ctx context.Context, dst *mat.SymDense, d Data) error {
	return locate(k.GramSym(ctx, dst, d.X), d, d)
}

func (k kernel) diagonal(ctx context.Context, d Data) ([]float64, error) {
	diagonal := make([]float64, d.Len())
	return diagonal, locate(k.Diag(ctx, vector(diagonal), d.X), d, d)
}

func (k kernel) mul(ctx context.Context, dst *mat.Dense, x, y Data, v mat.Matrix) error {
	if k.device != nil && !x.Compressed() && !y.Compressed() {
		return locate(k.device.Mul(ctx, k.Kernel, dst, x.X, y.X, v), x, y)
	}
	return locate(k.Mul(ctx, dst, x.X, y.X, v), x, y)
}

// Gram returns the Gram matrix of x and y.
func Gram(ctx context.Context, p *ast.Program, x, y Data) (*mat.Dense, error) {
	k, err := eval.Compile(p)
	if err != nil {
		return nil, err
	}
	var dst mat.Dense
	return &dst, kernel{Kernel: k}.gram(ctx, &dst, x, y)
}

// locate names the points in an error about the Gram matrix of x and y. The error
// keeps its type, and its rows become those of the caller's data.
func locate(err error, x, y Data) error {
	if bad, ok := errors.AsType[*eval.NotFiniteError](err); ok {
		if bad.Col < 0 {
			err = fault.Located(err, "the sum of the kernel's values is %v at %s", bad.Value, x.Where(bad.Row))
		} else {
			err = fault.Located(err, "the kernel is not finite (%v) between %s and %s", bad.Value, x.Where(bad.Row), y.Where(bad.Col))
			bad.Col = y.row(bad.Col)
		}
		bad.Row = x.row(bad.Row)
		return err
	}
	bad, ok := errors.AsType[*eval.InputError](err)
	if ok && bad.Name == "y" {
		x = y
	}
	if err = fault.Locate(err, x.Where); ok && (bad.Name == "x" || bad.Name == "y") {
		bad.Row = x.row(bad.Row)
	}
	return err
}
