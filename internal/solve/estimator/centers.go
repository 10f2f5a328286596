package estimator

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/backend/linalg"
	"github.com/kexpr/kexpr/internal/fault"
)

// A nystrom regression is linear in the features φ(x) = U⁻ᵀ·k(centres, x), where
// UᵀU is the centres' Gram matrix, and then in the trend's basis. In those the
// penalty is λ|β|², and the normal equations are as well conditioned as they can be.
type nystrom struct {
	*trainer
	centers Data
	trend   *trend
	factor  *linalg.Cholesky
	jitter  float64 // on the centres' Gram matrix
	y       []float64
	lambda  float64

	normal *mat.SymDense // Σ weight·φφᵀ, and the penalty
	right  []float64     // Σ weight·φ·y
	beta   []float64
	solved *linalg.Cholesky // of normal
}

const (
	bandRows      = 1536 // whose features are held at once
	centerSquares = 3    // matrices of centres by centres: their factor, the normal equations and the factor of those

	// The preconditioner sees so many rows for each centre. More cost as much as the steps that they save.
	rowsPerCenter = 8
	usualSteps    = 9
	maxSteps      = 200

	// Conjugate gradients stop when they can lower the objective by no more than this share.
	leastGain = 1e-4
)

// regressOnCenters minimises Σ weight·(f(x) − y)² + λ|f|² over the sums of the kernel
// at seeded centres. Unless it must be direct, it takes the quicker of two ways.
func (t *trainer) regressOnCenters(y []float64, lambda float64, direct bool) (*nystrom, error) {
	t.kernel.device, t.OnDevice = t.Device, t.Device != nil && !t.data.Compressed()
	n, m := t.data.Len(), t.Centers
	order := t.Random(forCenters).Perm(n)
	slices.Sort(order[:m])
	r := &nystrom{trainer: t, centers: t.data.Subset(order[:m]), y: y, lambda: lambda}
	err := r.whiten()
	if err != nil {
		return nil, err
	}
	// A row costs 2m² operations in the normal equations, and 2m kernel values in each step.
	sampled, valueCost := m+rowsPerCenter*m, float64(2*t.data.entries()+30)
	if direct = direct || float64(n-sampled)*float64(m) <= usualSteps*valueCost*float64(n); direct {
		sampled = n
	}
	if err := cmp.Or(r.accumulate(order[:m], 1), r.accumulate(order[m:sampled], float64(n-m)/float64(sampled-m))); err != nil {
		return nil, err
	}
	if err = r.solve(); err == nil && !direct {
		err = r.refine()
	}
	if err != nil {
		return nil, err
	}
	alpha, err := r.weights(r.beta)
	t.keep(r.centers, alpha, 0)
	t.Jitter = r.jitter
	t.notef("%d of %d rows are centres, with jitter of %.1g on their Gram matrix", m, n, r.jitter)
	t.keepTrend(r.trend, r.beta[m:])
	return r, err
}

// solve adds the penalty to the normal equations, and sets beta to their solution.
func (r *nystrom) solve() error {
	for i := range r.Centers {
		r.normal.SetSym(i, i, r.normal.At(i, i)+r.lambda)
	}
	k := mat.NewSymDense(len(r.right), nil)
	solved, jitter, err := factorWithJitter(r.ctx, r.linalg, k, 0, func() error { k.CopySym(r.normal); return nil })
	if err != nil {
		return err
	}
	if jitter > 0 {
		r.warnf("the penalty %.3g is lost in rounding, so jitter of %.1g is added to it", r.lambda, jitter)
	}
	r.solved, r.lambda, r.beta = solved, r.lambda+jitter, slices.Clone(r.right)
	return solved.Solve(r.ctx, column(r.beta))
}

// whiten factors the centres' Gram matrix. Centres may repeat, so it always has jitter.
func (r *nystrom) whiten() (err error) {
	if r.trend, err = r.newTrend(r.centers, r.Trend); err != nil {
		return err
	}
	var k mat.SymDense
	r.factor, r.jitter, err = factorWithJitter(r.ctx, r.linalg, &k, leastJitter, func() error {
		if err := r.kernel.gramSym(r.ctx, &k, r.centers); err != nil {
			return err
		}
		return r.deflate(r.trend, &k)
	})
	size := r.Centers + len(r.trend.basis)
	r.normal, r.right = mat.NewSymDense(size, nil), make([]float64, size)
	return err
}

// accumulate adds rows to the normal equations, each standing for so many.
func (r *nystrom) accumulate(rows []int, times float64) error {
	m, size := r.Centers, len(r.right)
	buffer, done := make([]float64, size*min(bandRows, len(rows))), 0
	for some := range slices.Chunk(rows, bandRows) {
		r.Progress("summing the rows", float64(done)/float64(len(rows)))
		band, phi := r.data.Subset(some), mat.NewDense(size, len(some), buffer[:size*len(some)])
		values := rowsOf(phi, 0, m)
		if err := r.kernel.gram(r.ctx, values, r.centers, band); err != nil {
			return err
		}
		if err := cmp.Or(r.project(r.trend, values), r.factor.SolveLower(r.ctx, values)); err != nil {
			return err
		}
		if size > m {
			clear(buffer[m*len(some):])
			if err := r.linalg.MulAdd(r.ctx, rowsOf(phi, m, size), 1, stacked(r.trend.mix), r.trend.terms(band).T()); err != nil {
				return err
			}
		}
		y, roots := pick(r.y, some), make([]float64, len(some))
		for i := range roots {
			roots[i] = math.Sqrt(band.weight(i))
		}
		floats.Mul(y, roots)
		for j := range size {
			if band.Weights != nil {
				floats.Mul(phi.RawRowView(j), roots)
			}
			r.right[j] += times * floats.Dot(phi.RawRowView(j), y)
		}
		if err := r.linalg.RankK(r.ctx, r.normal, times, phi); err != nil {
			return err
		}
		done += len(some)
	}
	return nil
}

// weights returns those of the centres, for those of the features.
func (r *nystrom) weights(beta []float64) ([]float64, error) {
	alpha := slices.Clone(beta[:r.Centers])
	return alpha, cmp.Or(r.factor.SolveUpper(r.ctx, column(alpha)), r.project(r.trend, column(alpha)))
}

// eachTerms passes use the trend's terms at each row, if there is a trend.
func (r *nystrom) eachTerms(use func(row int, terms []float64)) {
	terms := make([]float64, 1+len(r.trend.monomials))
	for i := 0; r.trend.basis != nil && i < r.data.Len(); i++ {
		r.trend.Terms(terms, r.trend.variables(r.data, i), r.trend.monomials)
		use(i, terms)
	}
}

// fitted sets dst to Φβ.
func (r *nystrom) fitted(dst, beta []float64) error {
	alpha, err := r.weights(beta)
	if err == nil {
		err = r.kernel.mul(r.ctx, column(dst), r.data, r.centers, column(alpha))
	}
	coefficients := r.trend.sum(beta[r.Centers:])
	r.eachTerms(func(i int, terms []float64) { dst[i] += floats.Dot(terms, coefficients) })
	return err
}

// slope sets dst to ΦᵀW·misses + λβ, which is half the objective's gradient. It overwrites misses.
func (r *nystrom) slope(dst, misses, beta []float64) error {
	if r.data.Weights != nil {
		floats.Mul(misses, r.data.Weights)
	}
	m, sums := r.Centers, make([]float64, 1+len(r.trend.monomials))
	r.eachTerms(func(i int, terms []float64) { floats.AddScaled(sums, misses[i], terms) })
	for k, mix := range r.trend.mix {
		dst[m+k] = floats.Dot(mix, sums)
	}
	own := column(dst[:m])
	err := cmp.Or(r.kernel.mul(r.ctx, own, r.centers, r.data, column(misses)), r.project(r.trend, own), r.factor.SolveLower(r.ctx, own))
	floats.AddScaled(dst[:m], r.lambda, beta[:m])
	return err
}

// refine takes β from the solution for a sample to that for all rows, by conjugate
// gradients with the sample's equations as the preconditioner, much as Falkon does.
// A step is two products with the kernel, which is never held.
func (r *nystrom) refine() error {
	values, size := make([]float64, r.data.Len()), len(r.beta)
	if err := r.fitted(values, r.beta); err != nil {
		return err
	}
	floats.Sub(values, r.y)
	objective, total := r.lambda*floats.Dot(r.beta[:r.Centers], r.beta[:r.Centers]), 0.0
	for i, miss := range values {
		objective, total = objective+r.data.weight(i)*miss*miss, total+r.data.weight(i)*r.y[i]*r.y[i]
	}
	gradient, direction, image := make([]float64, size), make([]float64, size), make([]float64, size)
	if err := r.slope(gradient, values, r.beta); err != nil {
		return err
	}
	for step, first, last := 0, 0.0, math.Inf(1); ; step++ {
		toward := slices.Clone(gradient)
		if err := r.solved.Solve(r.ctx, column(toward)); err != nil {
			return err
		}
		gain, goal := floats.Dot(gradient, toward), max(leastGain*objective, 1e-24*total)
		switch first = max(first, gain); {
		case gain <= goal:
			r.notef("conjugate gradients took %s", fault.Count(step, "step"))
			return nil
		case step == maxSteps:
			r.warnf("after %d steps the squared error may still be %.1g of itself above its least; raise %v", step, gain/objective, fault.Lambda)
			return nil
		}
		r.Progress(solving, math.Log(first/gain)/math.Log(first/goal))
		floats.AddScaledTo(direction, toward, gain/last, direction)
		if err := r.fitted(values, direction); err != nil {
			return err
		}
		if err := r.slope(image, values, direction); err != nil {
			return err
		}
		length := gain / floats.Dot(direction, image)
		floats.AddScaled(r.beta, -length, direction)
		floats.AddScaled(gradient, -length, image)
		objective, last = objective-length*gain, gain
	}
}
