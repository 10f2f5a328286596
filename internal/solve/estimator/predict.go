package estimator

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/internal/files/model"
)

// A Predictor applies a model to new points.
type Predictor struct {
	Model   *model.Model
	Program *ast.Program
	Outputs int // the values for each point

	kernel  *eval.Kernel
	pairs   []model.Pair
	classOf func(label string) (int, bool)
	compute func(ctx context.Context, d Data) (*mat.Dense, error) // of scaled points
}

// NewPredictor compiles a model for points of the given width.
func NewPredictor(m *model.Model, width int) (*Predictor, error) {
	m, err := m.AtWidth(width)
	if err != nil {
		return nil, err
	}
	p := &Predictor{Model: m, Outputs: len(m.Intercepts)}
	if p.Program, err = m.Program(); err != nil {
		return nil, err
	}
	if m.Kind == model.Features {
		return p, p.openMap()
	}
	if p.compute = p.sums; m.Kind == model.Classifier {
		p.compute, p.pairs, p.classOf = p.decisions, m.Pairs(), m.ClassOf()
	}
	p.kernel, err = eval.Compile(p.Program)
	return p, err
}

// batchValues bounds the memory that the values of a batch of points take.
const batchValues = 1 << 21

// Each passes use the values of a batch of points at a time, from row top on: a
// classifier's decisions as in model.Model.Pairs, and any other model's outputs.
func (p *Predictor) Each(ctx context.Context, d Data, use func(top int, values *mat.Dense) error) error {
	step := max(batchValues/p.Outputs, 1)
	for lo := 0; lo < d.Len(); lo += step {
		batch := scaled(rowsOf(d.X, lo, min(lo+step, d.Len())), p.Model.Scaling)
		values, err := p.compute(ctx, Data{X: batch, Where: func(i int) string { return d.Where(lo + i) }})
		if err != nil {
			return err
		}
		if err := use(lo, values); err != nil {
			return err
		}
	}
	return nil
}

// weighted returns the weighted sums over points lo to hi of the model.
func (p *Predictor) weighted(ctx context.Context, d Data, lo, hi int) (*mat.Dense, error) {
	sums := mat.NewDense(d.Len(), p.Model.Weights.Cols, nil)
	if lo == hi {
		return sums, nil
	}
	err := p.kernel.Mul(ctx, sums, d.X, rowsOf(toDense(p.Model.Points), lo, hi), rowsOf(toDense(p.Model.Weights), lo, hi))
	return sums, locate(err, d.Where, func(j int) string { return fmt.Sprint("the model's point ", lo+j) })
}

func (p *Predictor) sums(ctx context.Context, d Data) (*mat.Dense, error) {
	sums, err := p.weighted(ctx, d, 0, p.Model.Points.Rows)
	for i := range d.Len() {
		floats.Add(sums.RawRowView(i), p.Model.Intercepts)
	}
	return sums, err
}

// decisions computes each kernel value once, however many pairs its point serves.
func (p *Predictor) decisions(ctx context.Context, d Data) (_ *mat.Dense, err error) {
	sums := make([]*mat.Dense, len(p.Model.Classes))
	for class := range sums {
		lo, hi := p.Model.Span(class)
		if sums[class], err = p.weighted(ctx, d, lo, hi); err != nil {
			return nil, err
		}
	}
	values := mat.NewDense(d.Len(), len(p.pairs), nil)
	values.Apply(func(i, j int, _ float64) float64 {
		pair := p.pairs[j]
		return 0 + pair.Sign*(sums[pair.A].At(i, pair.B-1)+sums[pair.B].At(i, pair.A)+pair.Intercept) // never -0
	}, values)
	return values, nil
}

// Vote returns the class that a point's decisions choose.
func (p *Predictor) Vote(decisions []float64) int {
	votes := make([]int, len(p.Model.Classes))
	for j, pair := range p.pairs {
		if pair.Sign*decisions[j] > 0 {
			votes[pair.A]++
		} else {
			votes[pair.B]++
		}
	}
	return slices.Index(votes, slices.Max(votes))
}
