package estimator

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/backend/linalg"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/model"
)

// learnedRows is the fewest that a process with centres learns its parameters from.
const learnedRows = 2000

// Process fits a Gaussian process whose prior mean is the labels' mean. It learns
// the parameters that p does not bind, and the noise unless the settings give it.
func Process(ctx context.Context, p *ast.Program, d Data, s Settings) (*Fit, error) {
	learns, matrices := slices.ContainsFunc(p.Params(), func(param ast.Param) bool { return param.Value == nil }), 1
	climbs := learns || !s.HasNoise
	if climbs {
		matrices = 2 // the covariance and its inverse
	}
	t, err := begin(ctx, model.Regression, d, s)
	if err == nil {
		err = t.checkSize(matrices)
	}
	if err != nil {
		return nil, err
	}
	mean := stat.Mean(t.data.Values, t.data.Weights)
	t.data.Values = slices.Clone(t.data.Values)
	floats.AddConst(-mean, t.data.Values)

	if climbs {
		seen := t.data
		if !t.exact() {
			seen = t.sample(max(s.Centers, learnedRows), forCenters)
		}
		if seen.Len() < t.data.Len() {
			t.notef("the parameters are learned on %d of the %d rows", seen.Len(), t.data.Len())
		}
		p, t.Noise, err = t.learn(p, seen)
	}
	if err == nil {
		err = t.setProgram(p)
	}
	if err == nil {
		err = t.checkTrend(NoTrend)
	}
	if err == nil {
		err = t.condition()
	}
	if errors.Is(err, linalg.ErrNotDefinite) {
		err = fault.Errorf("the covariance is not positive definite, even with jitter; give a larger %v, try %v, or check that the kernel is valid", fault.Noise, fault.Standardize)
	}
	if err != nil {
		return nil, err
	}
	if t.Model.Intercepts[0] = mean; learns {
		t.notef("learned kernel: %s", Pastable(t.Program))
	} else {
		t.checkWidth()
	}
	t.notef("noise variance %.6g, prior mean %.6g, log likelihood %.8g", t.Noise, mean, t.LogLikelihood)
	return t.Fit, nil
}

// condition solves for the weights, with the kernel and the noise as they are.
func (t *trainer) condition() error {
	if !t.exact() {
		return t.conditionOnCenters()
	}
	t.Progress(solving, 0)
	l := &likelihood{trainer: t, data: t.data}
	loss, err := l.loss(t.kernel, t.Noise, true)
	if err != nil {
		return err
	}
	t.keep(t.data, l.alpha, 0)
	t.Model.Process = &model.Process{Noise: t.Noise, Jitter: l.jitter, RowWeights: slices.Clone(t.data.Weights)}
	if t.LogLikelihood, t.Jitter, t.Condition = -loss, l.jitter, l.factor.Cond(); l.jitter > 0 {
		t.warnf("the covariance is singular to within rounding, so jitter of %.1g is added to its diagonal", l.jitter)
	}
	return nil
}

// conditionOnCenters is the projected process: the labels are the features' sum
// with weights of variance 1, and noise.
func (t *trainer) conditionOnCenters() error {
	if t.Noise == 0 {
		return fault.Errorf("%v must be above 0 with %v, since the centres cannot fit every row", fault.Noise, fault.Centers)
	}
	d := t.data
	r, err := t.regressOnCenters(d.Values, t.Noise, true)
	if err != nil {
		return err
	}
	process := &model.Process{Noise: t.Noise, Jitter: r.jitter}
	for i := range t.Centers {
		process.Precision = append(process.Precision, whole(r.normal).RawRowView(i)[i:]...)
	}
	floats.Scale(1/t.Noise, process.Precision)
	t.Model.Process = process

	fitted := make([]float64, d.Len())
	err = r.fitted(fitted, r.beta)
	deviance := floats.Dot(r.beta, r.beta) + r.solved.LogDet() - float64(t.Centers)*math.Log(t.Noise)
	var misses, labels float64 // squared, in units of the noise
	for i, y := range d.Values {
		variance := t.Noise / d.weight(i)
		misses, labels, deviance = misses+(y-fitted[i])*(y-fitted[i])/variance, labels+y*y/variance, deviance+math.Log(2*math.Pi*variance)
	}
	t.LogLikelihood = -(deviance + misses) / 2
	if times := math.Sqrt(misses / float64(d.Len())); times > 2 && misses > 1e-3*labels {
		t.warnf("the model misses its rows by %v times the noise's deviation, so the centres are too few or the noise too small; raise %v", oneDigit(times), fault.Centers)
	}
	return err
}

// A likelihood is that of labels with mean 0. It keeps its memory from call to call.
type likelihood struct {
	*trainer
	data Data

	covariance mat.SymDense
	slopes     mat.SymDense // of the loss, by each entry of the covariance
	factor     *linalg.Cholesky
	jitter     float64
	alpha      []float64
}

// loss returns the negative log likelihood.
func (l *likelihood) loss(k kernel, noise float64, mayJitter bool) (_ float64, err error) {
	fill := func() error {
		err := k.gramSym(l.ctx, &l.covariance, l.data)
		addDiagonal(&l.covariance, noise, l.data.Weights)
		return err
	}
	if mayJitter {
		l.factor, l.jitter, err = factorWithJitter(l.ctx, l.linalg, &l.covariance, 0, fill)
	} else if err = fill(); err == nil {
		l.factor, err = l.linalg.Cholesky(l.ctx, &l.covariance)
	}
	if err != nil {
		return 0, err
	}
	l.alpha = append(l.alpha[:0], l.data.Values...)
	if err := l.factor.Solve(l.ctx, column(l.alpha)); err != nil {
		return 0, err
	}
	loss := (floats.Dot(l.data.Values, l.alpha) + l.factor.LogDet() + float64(len(l.alpha))*math.Log(2*math.Pi)) / 2
	if math.IsNaN(loss) || math.IsInf(loss, 0) {
		return 0, errors.New("the likelihood overflows; scale the labels or the kernel")
	}
	return loss, nil
}

// gradient sets dst to the derivatives of the last loss by the kernel's values and
// then by the noise. By any of them it is Σ wᵢⱼ·∂Kᵢⱼ, with w = (K⁻¹ − ααᵀ)/2.
func (l *likelihood) gradient(dst []float64, k kernel) error {
	if l.slopes.IsEmpty() {
		l.slopes.ReuseAsSym(l.data.Len())
	}
	if err := cmp.Or(l.factor.Inverse(l.ctx, whole(&l.slopes)), l.linalg.RankK(l.ctx, &l.slopes, -1, column(l.alpha))); err != nil {
		return err
	}
	last := len(dst) - 1
	dst[last] = 0
	for i := range l.data.Len() {
		dst[last] += l.slopes.At(i, i) / l.data.weight(i)
	}
	if last > 0 {
		if err := k.WeightedGrad(l.ctx, dst[:last], l.data.X, l.data.X, &l.slopes); err != nil {
			return err
		}
	}
	floats.Scale(0.5, dst)
	return nil
}
