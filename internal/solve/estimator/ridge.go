package estimator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/backend/linalg"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/memory"
)

// maxPoints bounds a Gram matrix that is held whole, and whose factoring takes
// time that grows with the cube of this.
const maxPoints = 20_000

// exact reports whether every row is a centre.
func (t *trainer) exact() bool { return t.Centers == 0 || t.Centers >= t.data.Len() }

// checkSize is for a fit that holds so many matrices, if it is exact.
func (t *trainer) checkSize(matrices int) error {
	n := t.data.Len()
	if !t.exact() {
		n, matrices = t.Centers, centerSquares
	}
	if n > maxPoints {
		return fault.Errorf("too large: the Gram matrix of %d rows would take %.1f GB, and the limit is %d rows; %v uses so many as centres, and fits all rows",
			n, 8e-9*float64(n)*float64(n), maxPoints, fault.Centers.Is("2000"))
	}
	if err := checkSquares(n, matrices); err != nil {
		return fault.Errorf("%w; %v builds the model on fewer", err, fault.Centers)
	}
	return nil
}

// checkSquares fails unless so many matrices of n by n can be held.
func checkSquares(n, matrices int) error {
	return memory.Check(fmt.Sprintf("solving with the Gram matrix of %d rows", n), 8*float64(matrices)*float64(n)*float64(n))
}

// Ridge fits kernel ridge regression: (K + λW⁻¹)α + p = y for the rows' weights W,
// where α is orthogonal to the polynomials p of the trend.
func Ridge(ctx context.Context, p *ast.Program, d Data, s Settings) (*Fit, error) {
	t, err := start(ctx, model.Regression, p, d, s)
	if err == nil {
		err = t.checkSize(1)
	}
	if err != nil {
		return nil, err
	}
	if s.Trend != NoTrend {
		t.centre()
	}
	lack := t.checkTrend(s.Trend)
	// A large penalty can make up for a trend. The first release solved such systems, though with no more than an intercept.
	if lack != nil && (ctx.Err() != nil || s.Trend > 0 || !t.exact()) {
		return nil, lack
	}
	if t.exact() {
		err = t.exactRidge()
	} else {
		_, err = t.regressOnCenters(t.data.Values, s.Lambda, false)
	}
	if errors.Is(err, linalg.ErrNotDefinite) {
		err = cmp.Or(lack, fault.Errorf("the matrix K + %v·I is not positive definite to within rounding, so it has no Cholesky factor; raise %v, try %v or a higher %v, or check that the kernel is valid",
			s.Lambda, fault.Lambda, fault.Standardize, fault.Trend))
	}
	if err != nil {
		return nil, err
	}
	if lack != nil {
		t.warnf("%v; only the penalty gives this system a solution", lack)
	}
	t.checkWidth()
	mean, deviation := stat.PopMeanStdDev(t.data.Values, t.data.Weights)
	if s.Trend == NoTrend && math.Abs(mean) > 3*deviation && !makeupOf(t.Program).constant {
		t.warnf("the labels lie far from 0, around %.4g, and ridge draws its predictions to 0; %v adds a constant that it leaves alone", mean, fault.Intercept)
	}
	return t.Fit, nil
}

// shakyCondition leaves about four good digits in the weights.
const shakyCondition = 1e12

func (t *trainer) exactRidge() error {
	d := t.data
	t.Progress(solving, 0)
	p, err := t.newTrend(d, t.Trend)
	if err != nil {
		return err
	}
	var k mat.SymDense
	if err := t.kernel.gramSym(t.ctx, &k, d); err != nil {
		return err
	}
	addDiagonal(&k, t.Lambda, d.Weights)
	if err := t.deflate(p, &k); err != nil {
		return err
	}
	factor, err := t.linalg.Cholesky(t.ctx, &k)
	if err != nil {
		return err
	}
	// A tiny weight makes one entry of the diagonal huge, which costs no digits.
	if t.Condition = factor.Cond(); d.Weights != nil && t.Trend == NoTrend {
		t.Condition = max(1, t.Condition*floats.Min(d.Weights)/floats.Max(d.Weights))
	}
	switch {
	case !(t.Condition <= 1/epsilon):
		return linalg.ErrNotDefinite
	case t.Condition > shakyCondition:
		t.warnf("the system's condition number is %.0e, so the weights have few correct digits; raise %v or try %v", t.Condition, fault.Lambda, fault.Standardize)
	}
	alpha := slices.Clone(d.Values)
	if err := cmp.Or(t.project(p, column(alpha)), factor.Solve(t.ctx, column(alpha)), t.project(p, column(alpha))); err != nil {
		return err
	}
	t.keep(d, alpha, 0)
	if p.basis == nil {
		return nil
	}
	// The trend is what the kernel's part leaves of the labels.
	rest, weights := make([]float64, d.Len()), make([]float64, len(p.basis))
	err = t.kernel.mul(t.ctx, column(rest), d, d, column(alpha))
	for i, y := range d.Values {
		rest[i] = y - rest[i] - t.Lambda/d.weight(i)*alpha[i]
	}
	for j, values := range p.basis {
		weights[j] = floats.Dot(values, rest)
	}
	t.keepTrend(p, weights)
	return err
}

// Jitter starts at leastJitter times the mean of the diagonal, and grows tenfold up to mostJitter.
const leastJitter, mostJitter = 1e-12, 1e-6

// factorWithJitter factors the matrix that fill writes to k. It adds the least
// jitter that works, from the given share of the diagonal up, and returns the amount.
func factorWithJitter(ctx context.Context, threads linalg.Threads, k *mat.SymDense, share float64, fill func() error) (*linalg.Cholesky, float64, error) {
	for ; ; share = max(10*share, leastJitter) {
		if err := fill(); err != nil {
			return nil, 0, err
		}
		jitter := share * cmp.Or(math.Abs(k.Trace())/float64(k.SymmetricDim()), 1)
		addDiagonal(k, jitter, nil)
		factor, err := threads.Cholesky(ctx, k)
		if !errors.Is(err, linalg.ErrNotDefinite) || 2*share > mostJitter {
			return factor, jitter, err
		}
	}
}
