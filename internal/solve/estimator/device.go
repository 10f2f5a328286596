package estimator

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/internal/files/model"
)

// A Device computes a kernel in place of the processor.
type Device interface {
	Gram(ctx context.Context, k *eval.Kernel, dst *mat.Dense, x, y mat.Matrix) error
	Mul(ctx context.Context, k *eval.Kernel, dst *mat.Dense, x, y, v mat.Matrix) error
}

// On returns the predictor with its kernel on a device or, for nil, on the processor.
func (p *Predictor) On(device Device) (*Predictor, error) {
	if device == nil && p.kernel.device == nil {
		return p, nil
	}
	if p.file.Kind == model.Features {
		return nil, fmt.Errorf("a model of the kind %s runs only on the processor", p.file.Kind)
	}
	moved, err := NewPredictor(p.file, p.threads)
	if err != nil {
		return nil, err
	}
	moved.original, moved.posterior, moved.kernel.device = p.original, p.posterior, device
	return moved, nil
}
