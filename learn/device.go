package learn

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
)

// A Device computes a kernel in place of the processor, as [eval.Kernel.Gram] and
// [eval.Kernel.Mul] do. A *Device of package eval/cuda is one. It must be safe for concurrent use.
type Device interface {
	Gram(ctx context.Context, k *eval.Kernel, dst *mat.Dense, x, y mat.Matrix) error
	Mul(ctx context.Context, k *eval.Kernel, dst *mat.Dense, x, y, v mat.Matrix) error
}

// On has a fit with [Centers] compute the kernel between the rows and the centres on a
// device. Any other fit runs on the processor, and its report says so. The model
// does not keep the device; see [Model.On].
func On(device Device) Option { return named(onOption, func(s *settings) { s.Device = device }) }

// On returns a model that predicts on a device or, for nil, on the processor.
// It is an error for the kind [Features].
func (m *Model) On(device Device) (*Model, error) {
	p := m.opened()
	if p == nil {
		return nil, errNoModel
	}
	p, err := p.On(device)
	if err != nil {
		return nil, err
	}
	return &Model{p.Handle()}, nil
}
