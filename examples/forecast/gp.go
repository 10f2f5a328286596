package main

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"github.com/kexpr/kexpr/eval"
)

// A process is a Gaussian process of mean 0, conditioned on noisy observations.
type process struct {
	kernel *eval.Kernel
	noise  float64 // the variance of an observation's error
	x      mat.Matrix
	y      *mat.VecDense

	factor mat.Cholesky // of K + noise·I
	alpha  mat.VecDense // (K + noise·I)⁻¹·y
}

// condition takes the logarithms of the kernel's parameters, then of the noise.
// Logarithms keep them positive, and put seconds and degrees on one scale.
func (p *process) condition(ctx context.Context, logs []float64) (err error) {
	values := make([]float64, len(logs))
	for i, v := range logs {
		values[i] = math.Exp(v)
	}
	last := len(values) - 1
	kernel, err := p.kernel.WithValues(values[:last])
	if err != nil {
		return err
	}
	p.kernel, p.noise = kernel, values[last]

	var k mat.SymDense
	if err := p.kernel.GramSym(ctx, &k, p.x); err != nil {
		return err
	}
	for i := range p.y.Len() {
		k.SetSym(i, i, k.At(i, i)+p.noise)
	}
	if !p.factor.Factorize(&k) {
		return errors.New("the covariance is not positive definite")
	}
	return p.factor.SolveVecTo(&p.alpha, p.y)
}

// loss is the negative log likelihood, less a constant.
func (p *process) loss() float64 { return (mat.Dot(p.y, &p.alpha) + p.factor.LogDet()) / 2 }

// slope sets grad to the derivatives of loss by the logarithms. For any
// parameter θ, that by θ itself is Σ wᵢⱼ·∂Kᵢⱼ/∂θ with w = (K⁻¹ − α·αᵀ)/2.
func (p *process) slope(ctx context.Context, grad []float64) error {
	var w mat.SymDense
	if err := p.factor.InverseTo(&w); err != nil {
		return err
	}
	w.SymRankOne(&w, -1, &p.alpha)
	w.ScaleSym(0.5, &w)
	last := len(grad) - 1
	if err := p.kernel.WeightedGrad(ctx, grad[:last], p.x, p.x, &w); err != nil {
		return err
	}
	grad[last] = w.Trace()
	floats.Mul(grad, append(p.kernel.Values(), p.noise))
	return nil
}

// fit maximises the likelihood, starting from the present parameters.
func (p *process) fit(ctx context.Context) error {
	var failure error
	problem := optimize.Problem{
		Func: func(logs []float64) float64 {
			if p.condition(ctx, logs) != nil {
				return math.Inf(1) // a step too far, which the line search shortens
			}
			return p.loss()
		},
		Grad: func(grad, logs []float64) {
			if failure = p.condition(ctx, logs); failure == nil {
				failure = p.slope(ctx, grad)
			}
		},
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, failure },
	}
	start := append(p.kernel.Values(), p.noise)
	for i, v := range start {
		start[i] = math.Log(v)
	}
	method := &optimize.BFGS{Linesearcher: &optimize.Backtracking{}}
	best, err := optimize.Minimize(problem, start, &optimize.Settings{GradientThreshold: 1e-2}, method)
	if err != nil {
		return err
	}
	return p.condition(ctx, best.X)
}

// predict returns the mean and the variance of a new observation at each row of at.
func (p *process) predict(ctx context.Context, at mat.Matrix) (mean, variance *mat.VecDense, err error) {
	mean, variance = new(mat.VecDense), new(mat.VecDense)
	var cross, solved mat.Dense
	if err := errors.Join(p.kernel.Gram(ctx, &cross, p.x, at), p.kernel.Diag(ctx, variance, at)); err != nil {
		return nil, nil, err
	}
	if err := p.factor.SolveTo(&solved, &cross); err != nil {
		return nil, nil, err
	}
	mean.MulVec(cross.T(), &p.alpha)
	for i := range variance.Len() {
		variance.SetVec(i, variance.AtVec(i)+p.noise-mat.Dot(cross.ColView(i), solved.ColView(i)))
	}
	return mean, variance, nil
}
