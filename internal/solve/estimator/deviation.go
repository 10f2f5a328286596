package estimator

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/backend/linalg"
)

// A posterior has the factors of a process. With v = U⁻ᵀ·k(points, x), a new
// observation has the variance k(x, x) − |v|² + |R⁻ᵀv|² + noise.
type posterior struct {
	u, r *linalg.Cholesky // r is nil unless the points are centres
}

// A lazyPosterior is worked out by the first call that needs it and is not cancelled.
type lazyPosterior struct {
	turn  chan struct{} // a lock whose wait can be cancelled
	value *posterior
}

func newLazyPosterior() *lazyPosterior { return &lazyPosterior{turn: make(chan struct{}, 1)} }

// factors returns the posterior of a model that has a model.Process.
func (p *Predictor) factors(ctx context.Context) (_ *posterior, err error) {
	select {
	case p.posterior.turn <- struct{}{}:
		defer func() { <-p.posterior.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if p.posterior.value == nil {
		p.posterior.value, err = p.factorProcess(ctx)
	}
	if errors.Is(err, linalg.ErrNotDefinite) {
		err = errors.New("the model is damaged: its covariance is not positive definite")
	}
	return p.posterior.value, err
}

// factorProcess allows for jitter, since another processor may round what was barely definite the other way.
func (p *Predictor) factorProcess(ctx context.Context) (f *posterior, err error) {
	process, n, threads := p.file.Process, p.file.Points.Rows, linalg.Threads(p.threads)
	if n > maxPoints {
		return nil, errors.New("the model has too many points for a deviation")
	}
	if err := checkSquares(n, 1+min(len(process.Precision), 1)); err != nil {
		return nil, err
	}
	f = new(posterior)
	var covariance, precision mat.SymDense
	f.u, _, err = factorWithJitter(ctx, threads, &covariance, 0, func() error {
		err := p.kernel.gramSym(ctx, &covariance, p.points())
		if process.Precision == nil {
			addDiagonal(&covariance, process.Noise, process.RowWeights)
		}
		addDiagonal(&covariance, process.Jitter, nil)
		return err
	})
	if err == nil && process.Precision != nil {
		precision.ReuseAsSym(n)
		f.r, _, err = factorWithJitter(ctx, threads, &precision, 0, func() error {
			for i, rest := 0, process.Precision; i < n; i++ {
				rest = rest[copy(whole(&precision).RawRowView(i)[i:], rest):]
			}
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Deviations sets dst[i] to that of a new observation at point i, noise included.
func (p *Predictor) Deviations(ctx context.Context, dst []float64, d Data) error {
	f, err := p.factors(ctx)
	if err != nil {
		return err
	}
	return p.batches(d, bandRows, func(top int, batch Data) error {
		variances, err := p.kernel.diagonal(ctx, batch)
		var v mat.Dense
		if err == nil {
			err = p.kernel.gram(ctx, &v, p.points(), batch)
		}
		add := func(factor *linalg.Cholesky, sign float64) {
			if err != nil || factor == nil {
				return
			}
			err = factor.SolveLower(ctx, &v)
			for j := range p.file.Points.Rows {
				for i, entry := range v.RawRowView(j) {
					variances[i] += sign * entry * entry
				}
			}
		}
		add(f.u, -1)
		add(f.r, 1)
		for i, variance := range variances {
			dst[top+i] = math.Sqrt(max(variance, 0) + p.file.Process.Noise)
		}
		return err
	})
}
