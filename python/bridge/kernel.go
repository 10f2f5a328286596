package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/files/kx"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/solve/estimator"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/simplify"
)

func compile(_ context.Context, r *request) (any, error) {
	p, err := r.fixedProgram()
	if err != nil {
		return nil, err
	}
	return r.keepKernel(eval.Compile(p, eval.Threads(r.threads())))
}

// keepKernel stores a kernel, and replies with its parameters.
func (r *request) keepKernel(k *eval.Kernel, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	objects.Store(r.Keep, k)
	return parametersOf(k.Params()), nil
}

// fixedProgram puts in the values of the fixed parameters, so that no derivative is
// taken by them. A whole exponent, for one, has none.
func (r *request) fixedProgram() (*ast.Program, error) {
	p, err := r.program()
	if err != nil || len(r.Fixed) == 0 {
		return p, err
	}
	if p, err = model.BindDefaults(p); err != nil {
		return nil, err
	}
	return estimator.WithConstants(p, func(name string) bool { return slices.Contains(r.Fixed, name) })
}

// formulaWith returns the kernel's expression, with the values of the fixed parameters in it.
func formulaWith(_ context.Context, r *request) (any, error) {
	p, err := r.fixedProgram()
	switch {
	case err != nil:
		return nil, err
	case len(r.Fixed) > 0 && len(p.Params()) > 0:
		return nil, fmt.Errorf("the value of %s cannot be written into the formula, which has a derivative by it", p.Params()[0].Name)
	}
	return formulaOf(p.Body()), nil
}

// stationary reports whether k(x, y) is proved to be k(x − y, 0).
func stationary(ctx context.Context, r *request) (any, error) {
	p, err := r.program()
	if err != nil {
		return nil, err
	}
	moved := term.At(p.Body(), ast.New(ast.OpSub, term.X, term.Y), ast.New(ast.OpSub, term.Y, term.Y))
	q, err := ast.NewProgram(moved, p.Params(), p.Nonnegative(), p.Source())
	if err != nil {
		return nil, err
	}
	proof, err := simplify.Prove(ctx, p, q)
	return err == nil && proof.Verdict == simplify.Proved, ctx.Err()
}

// with makes a kernel that has other values, and shares the compiled code.
func with(_ context.Context, r *request) (any, error) {
	options := []eval.Option{eval.Threads(r.threads())}
	for name, v := range r.Params {
		if v.Rows > 0 {
			if _, err := r.program(); err != nil { // which checks its shape
				return nil, err
			}
		}
		options = append(options, eval.Param(name, v.Entries...))
	}
	return r.keepKernel(r.kernel().With(options...))
}

func (r *request) kernel() *eval.Kernel { return object[eval.Kernel](r.Object) }

func pointsOf(x, y array) (xm, ym mat.Matrix, err error) {
	if xm, err = x.points(); err != nil || x == y {
		return xm, xm, err
	}
	ym, err = y.points()
	return xm, ym, err
}

// prepareSingle is for float32, whose slices do not say how wide they are.
func prepareSingle(k *eval.Kernel, x, y array) (*eval.Prepared[float32], error) {
	if x.Cols != y.Cols {
		return nil, fmt.Errorf("x has %d columns and y has %d", x.Cols, y.Cols)
	}
	p, err := eval.Prepare(k, entries[float32](y), y.Cols)
	if bad, ok := errors.AsType[*eval.InputError](err); ok && x == y {
		bad.Name = "x"
	}
	return p, err
}

func gram(ctx context.Context, r *request) (any, error) {
	return nil, gramOf(ctx, r.kernel(), r.Arrays["out"], r.Arrays["x"], r.Arrays["y"])
}

func gramOf(ctx context.Context, k *eval.Kernel, out, x, y array) error {
	if !out.Single {
		xm, ym, err := pointsOf(x, y)
		if err != nil {
			return err
		}
		return k.Gram(ctx, out.dense(), xm, ym)
	}
	p, err := prepareSingle(k, x, y)
	switch {
	case err != nil:
		return err
	case x == y || slices.Equal(entries[float32](x), entries[float32](y)):
		return p.Rows(ctx, entries[float32](out), 0, y.Rows)
	}
	return p.Gram(ctx, entries[float32](out), entries[float32](x))
}

func mul(ctx context.Context, r *request) (any, error) {
	out, x, y, v := r.Arrays["out"], r.Arrays["x"], r.Arrays["y"], r.Arrays["v"]
	if out.Single {
		p, err := prepareSingle(r.kernel(), x, y)
		if err != nil {
			return nil, err
		}
		return nil, p.Mul(ctx, entries[float32](out), entries[float32](x), entries[float32](v))
	}
	xm, ym, err := pointsOf(x, y)
	if err != nil {
		return nil, err
	}
	if tolerance, ok := r.Options["tol"]; ok {
		_, err := r.kernel().MulWithin(ctx, out.dense(), xm, ym, v.dense(), tolerance)
		return nil, err
	}
	return nil, r.kernel().Mul(ctx, out.dense(), xm, ym, v.dense())
}

func diag(ctx context.Context, r *request) (any, error) {
	x, err := r.Arrays["x"].points()
	if err != nil {
		return nil, err
	}
	return nil, r.kernel().Diag(ctx, r.Arrays["out"].vector(), x)
}

// grad fills out with the Gram matrix and then its derivatives, one below the other.
func grad(ctx context.Context, r *request) (any, error) {
	out, rows := r.Arrays["out"], r.Arrays["x"].Rows
	var matrices []mat.Dense
	for part := range slices.Chunk(entries[float64](out), rows*out.Cols) {
		matrices = append(matrices, *mat.NewDense(rows, out.Cols, part))
	}
	x, y, err := pointsOf(r.Arrays["x"], r.Arrays["y"])
	if err != nil {
		return nil, err
	}
	return nil, r.kernel().Grad(ctx, &matrices[0], matrices[1:], x, y)
}

func weightedGrad(ctx context.Context, r *request) (any, error) {
	x, y, err := pointsOf(r.Arrays["x"], r.Arrays["y"])
	if err != nil {
		return nil, err
	}
	return nil, r.kernel().WeightedGrad(ctx, entries[float64](r.Arrays["out"]), x, y, r.Arrays["w"].dense())
}

// transposed makes the kernel k(y, x), whose products are those of Kᵀ.
func transposed(_ context.Context, r *request) (any, error) {
	p, err := r.program()
	if err != nil {
		return nil, err
	}
	if p, err = ast.NewProgram(term.Swapped(p.Body()), p.Params(), p.Nonnegative(), p.Source()); err != nil {
		return nil, err
	}
	return r.keepKernel(eval.Compile(p, eval.Threads(r.threads())))
}

// claim is program for the two sides of a claim.
func (r *request) claim() (left, right *ast.Program, err error) {
	if left, right, err = grammar.ParseClaim(r.Source); err != nil {
		return nil, nil, err
	}
	left, leftErr := kx.Bind(left, r.Params)
	right, rightErr := kx.Bind(right, r.Params)
	return left, right, cmp.Or(leftErr, rightErr)
}
