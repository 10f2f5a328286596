// Package cuda computes an [eval.Kernel] on an NVIDIA card. It is experimental: not yet run on hardware.
//
// It needs Linux and the card's driver, which it loads in [Open], and no toolkit
// or cgo. A program that imports it is linked dynamically.
//
// Arguments, errors and accuracy are those of package eval. A result has the same
// bits on every run, whatever memory is free, though not the processor's bits.
// Data that does not fit the card goes in bands, and compressed points are filled in. A kernel is compiled at its
// first call, and the copies that have other values of its parameters share that code.
package cuda

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/eval/internal/bridge"
	"github.com/kexpr/kexpr/eval/internal/operands"
	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
)

type matrix = rt.Matrix[float64]

// Gram is [eval.Kernel.Gram] on the card: it sets entry (i, j) of dst to the
// kernel's value at row i of x and row j of y.
func (d *Device) Gram(ctx context.Context, k *eval.Kernel, dst *mat.Dense, x, y mat.Matrix) error {
	p, err := d.newPairs(k, x, y)
	if err != nil {
		return err
	}
	out, err := dense.Result(dst, p.X.Rows, p.Y.Rows, p.X, p.Y)
	if err != nil {
		return err
	}
	return p.run(ctx, func(e *engine[float64], y *pointSet[float64]) error {
		if p.Same {
			return e.ownRows(ctx, out, y, 0)
		}
		return e.gram(ctx, out, p.X, y, 0)
	})
}

// Mul is [eval.Kernel.Mul] on the card: it sets dst to K·v, where K is the Gram
// matrix of x and y, which it never holds.
func (d *Device) Mul(ctx context.Context, k *eval.Kernel, dst *mat.Dense, x, y, v mat.Matrix) error {
	p, err := d.newPairs(k, x, y)
	if err != nil {
		return err
	}
	weights := dense.View(v)
	if err := p.Factor(weights, p.Y.Rows); err != nil {
		return err
	}
	out, err := dense.Result(dst, p.X.Rows, weights.Cols, p.X, p.Y, weights)
	if err != nil {
		return err
	}
	return p.run(ctx, func(e *engine[float64], y *pointSet[float64]) error { return e.mul(ctx, out, p.X, y, weights) })
}

// pairs are the checked arguments of a call.
type pairs struct {
	*bridge.Kernel
	operands.Pair
	device *Device
}

func (d *Device) newPairs(k *eval.Kernel, x, y mat.Matrix) (p pairs, err error) {
	p.device = d
	if p.Kernel, err = bridge.Open(k); err == nil {
		p.Pair, err = p.Kernel.Pair(x, y)
	}
	return p, err
}

// run passes work the engine for the kernel's value, and y.
func (p pairs) run(ctx context.Context, work func(*engine[float64], *pointSet[float64]) error) error {
	e, err := engineFor[float64](p.device, p.Kernel, lower.Options{Dim: p.X.Cols, Symmetry: true}, p.Extreme)
	if err != nil {
		return err
	}
	return p.Explain(e.source, e.with(ctx, p.Y, func(y *pointSet[float64]) error { return work(e, y) }))
}

func engineFor[T rt.Float](d *Device, k *bridge.Kernel, o lower.Options, extreme func() bool) (*engine[T], error) {
	o.Float32 = sizeOf[T]() == 4
	t, err := k.Tape(o, extreme)
	if err != nil {
		return nil, err
	}
	return newEngine[T](d, t, o.Dim, k.Values, k.Threads)
}
