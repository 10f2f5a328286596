package estimator

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/backend/linalg"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/model"
)

// A trend is the polynomials up to a degree, in a basis that is orthonormal on some
// points. The kernel's weights on those points must be orthogonal to them all.
// With NoTrend the basis is empty.
type trend struct {
	model.Trend
	monomials []model.Monomial
	basis     [][]float64 // each polynomial's values at the points
	mix       [][]float64 // and its coefficients, the constant's first
}

// newTrend leaves out each monomial that the earlier ones give on these points.
func (t *trainer) newTrend(d Data, degree int) (*trend, error) {
	p := &trend{Trend: model.Trend{Degree: degree}}
	if degree == NoTrend {
		return p, nil
	}
	var ok bool
	if p.monomials, ok = model.Monomials(d.Columns.Width, degree); !ok {
		return nil, fault.Errorf("%v has more than %d terms in %d columns", trendOf(degree), model.MaxMonomials, d.Columns.Width)
	}
	count := 1 + len(p.monomials)
	if count > d.Len() {
		return nil, fault.Errorf("%v has %d terms, and needs as many points (rows, or centres), not %d", trendOf(degree), count, d.Len())
	}
	if degree > 0 {
		s := standardScaling(d.X)
		p.Center, p.Scale = s.Mean, s.Scale
	}
	terms := p.terms(d)
	for j := range count {
		values, mix := mat.Col(nil, j, terms), make([]float64, count)
		mix[j] = 1
		before := floats.Norm(values, 2)
		for range 2 { // once leaves rounding error
			for k, other := range p.basis {
				along := floats.Dot(values, other)
				floats.AddScaled(values, -along, other)
				floats.AddScaled(mix, -along, p.mix[k])
			}
		}
		if length := floats.Norm(values, 2); length > 1e-9*max(before, 1) {
			floats.Scale(1/length, values)
			floats.Scale(1/length, mix)
			p.basis, p.mix = append(p.basis, values), append(p.mix, mix)
		}
		if err := t.ctx.Err(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func trendOf(degree int) fault.Option { return fault.Trend.Is(fmt.Sprint(degree)) }

// terms returns a row for each point: 1, and its monomials.
func (p *trend) terms(d Data) *mat.Dense {
	terms := mat.NewDense(d.Len(), 1+len(p.monomials), nil)
	for i := range d.Len() {
		p.Terms(terms.RawRowView(i), p.variables(d, i), p.monomials)
	}
	return terms
}

func stacked(rows [][]float64) *mat.Dense {
	return mat.NewDense(len(rows), len(rows[0]), slices.Concat(rows...))
}

// project takes the polynomials out of each column of v, which has a row for each point.
func (t *trainer) project(p *trend, v *mat.Dense) error {
	if p.basis == nil {
		return nil
	}
	q := stacked(p.basis)
	along := mat.NewDense(len(p.basis), v.RawMatrix().Cols, nil)
	return cmp.Or(t.linalg.MulAdd(t.ctx, along, 1, q, v), t.linalg.MulAdd(t.ctx, v, -1, q.T(), along))
}

// whole returns a matrix that has both its triangles as a plain one.
func whole(k *mat.SymDense) *mat.Dense {
	return mat.NewDense(k.SymmetricDim(), k.SymmetricDim(), k.RawSymmetric().Data)
}

// deflate sets k to ΠKΠ + |K|·(I − Π), where Π projects the polynomials out. That
// is positive definite just when K is so on the weights that the trend allows.
func (t *trainer) deflate(p *trend, k *mat.SymDense) error {
	if p.basis == nil {
		return nil
	}
	full, q, count := whole(k), stacked(p.basis), len(p.basis)
	v, corner := mat.NewDense(count, k.SymmetricDim(), nil), mat.NewDense(count, count, nil)
	size := cmp.Or(mat.Norm(full, math.Inf(1)), 1)
	for i := range count {
		corner.Set(i, i, size)
	}
	// With V = QK − (QKQᵀ + |K|·I)Q/2, it is K − QᵀV − VᵀQ.
	mulAdd := func(c *mat.Dense, alpha float64, a, b mat.Matrix) error {
		return t.linalg.MulAdd(t.ctx, c, alpha, a, b)
	}
	return cmp.Or(mulAdd(v, 1, q, full), mulAdd(corner, 1, v, q.T()), mulAdd(v, -0.5, corner, q), mulAdd(full, -1, q.T(), v), mulAdd(full, -1, v.T(), q))
}

// sum returns the coefficients of the basis's sum with these weights.
func (p *trend) sum(weights []float64) []float64 {
	sum := make([]float64, 1+len(p.monomials))
	for k, weight := range weights {
		floats.AddScaled(sum, weight, p.mix[k])
	}
	return sum
}

func (t *trainer) keepTrend(p *trend, weights []float64) {
	sum := p.sum(weights)
	if t.Model.Intercepts[0] += sum[0]; p.Degree == 0 && sum[0] != 0 {
		t.notef("intercept b = %.6g", sum[0])
	}
	if p.Degree < 1 {
		return
	}
	p.Coefficients = sum[1:]
	t.Model.Trend = &p.Trend
	t.notef("trend: a polynomial of degree %d, with %d terms", p.Degree, len(p.basis))
	if lost := len(sum) - len(p.basis); lost > 0 {
		t.warnf("the points do not determine %d of the trend's %d terms, so those are 0; a column may be constant, or follow from others", lost, len(sum))
	}
}

// variables returns point i, or nil if the trend has none.
func (p *trend) variables(d Data, i int) []float64 {
	if len(p.monomials) == 0 {
		return nil
	}
	return d.point(i)
}

// highestNeed is the highest degree of trend that a kernel is suspected of needing.
const highestNeed = 3

// checkTrend fails if the kernel is not positive semi-definite beside a trend of
// this degree, but is so beside a higher one. A penalty can hide that from the solver.
func (t *trainer) checkTrend(degree int) error {
	const points = 200
	d := t.sample(points, forSamples)
	if definite, err := t.definite(d, degree); definite || err != nil {
		return t.ctx.Err()
	}
	if d.Compressed() && d.Columns.Width > model.MaxMonomials { // a constant is the only trend that it can have
		if definite, _ := t.definite(d, 0); definite {
			return needsTrend(0)
		}
		return t.ctx.Err()
	}
	// Few points leave a trend so little room that any kernel might pass, so it gets more, between them.
	x, random := mat.NewDense(points, d.Columns.Width, nil), t.Random(forSamples)
	x.Copy(d.X)
	for i := d.Len(); i < points; i++ {
		share := random.Float64()
		floats.AddScaled(x.RawRowView(i), share, d.point(random.IntN(d.Len())))
		floats.AddScaled(x.RawRowView(i), 1-share, d.point(random.IntN(d.Len())))
	}
	d = Data{X: x, Columns: d.Columns, Where: func(int) string { return "a trial point" }}
	for need := degree + 1; need <= highestNeed; need++ {
		if definite, _ := t.definite(d, need); definite {
			return needsTrend(need)
		}
	}
	if degree != NoTrend && !t.Brief {
		t.warnf("the kernel is not positive definite on this data, even beside the trend")
	}
	return t.ctx.Err()
}

func needsTrend(degree int) error {
	return fault.Errorf("the kernel is only conditionally positive definite on this data: it needs ridge regression with %v or higher", trendOf(degree))
}

// definite reports whether the Gram matrix is positive semi-definite beside a trend, to within rounding.
func (t *trainer) definite(d Data, degree int) (bool, error) {
	var k mat.SymDense
	p, err := t.newTrend(d, degree)
	if err != nil || 2*len(p.basis) > d.Len() {
		return false, cmp.Or(err, errors.New("too few points to tell"))
	}
	if err := t.kernel.gramSym(t.ctx, &k, d); err != nil {
		return false, err
	}
	addDiagonal(&k, 1e-12*cmp.Or(mat.Norm(whole(&k), math.Inf(1)), 1), nil)
	if err = t.deflate(p, &k); err == nil {
		_, err = t.linalg.Cholesky(t.ctx, &k)
	}
	if errors.Is(err, linalg.ErrNotDefinite) {
		return false, nil
	}
	return err == nil, err
}

// addDiagonal adds the amount to each entry of the diagonal, divided by its weight if there are any.
func addDiagonal(k *mat.SymDense, amount float64, weights []float64) {
	for i := range k.SymmetricDim() {
		k.SetSym(i, i, k.At(i, i)+amount/Data{Weights: weights}.weight(i))
	}
}
