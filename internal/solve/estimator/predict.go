package estimator

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/rt"
)

// A Predictor applies a model to new points. It is safe for concurrent use.
type Predictor struct {
	file     *model.Model
	original []byte // the text of a LIBSVM model, which JSON would change
	program  *ast.Program
	threads  int
	outputs  int

	kernel    kernel
	pairs     []model.Pair
	monomials []model.Monomial
	posterior *lazyPosterior
	classOf   func(label string) (int, bool)
	features  *expand.Map // stands in for all of those in a kept map
}

// A Handle is a predictor that only [Of] can take out again. A learn.Model embeds one, so
// that Python can see what that package promises to nobody.
type Handle struct{ p *Predictor }

func (h Handle) predictor() *Predictor { return h.p }

// Handle hides the predictor.
func (p *Predictor) Handle() Handle { return Handle{p} }

// Of returns the predictor of a [Handle], or of what embeds one.
func Of(model interface{ predictor() *Predictor }) *Predictor { return model.predictor() }

// Open compiles the model in a file's text.
func Open(text []byte, threads int) (*Predictor, error) {
	m, err := model.Parse(text)
	if err != nil {
		return nil, err
	}
	p, err := NewPredictor(m, threads)
	if err == nil && m.Columns.MayWiden {
		p.original = text
	}
	return p, err
}

// NewPredictor compiles a model, to run on at most so many threads.
func NewPredictor(m *model.Model, threads int) (p *Predictor, err error) {
	p = &Predictor{file: m, threads: threads, outputs: len(m.Intercepts), posterior: newLazyPosterior()}
	if p.program, err = m.Program(); err != nil {
		return nil, err
	}
	if m.Kind == model.Features {
		return p, p.openMap()
	}
	if m.Kind == model.Classifier {
		p.pairs, p.classOf = m.Pairs(), m.ClassOf()
	}
	if m.Trend != nil {
		p.monomials, _ = model.Monomials(m.Columns.Width, m.Trend.Degree)
	}
	p.kernel.Kernel, err = eval.Compile(p.program, eval.Threads(threads))
	return p, err
}

// AtWidth returns the predictor for points of the given width; see model.Model.AtWidth.
func (p *Predictor) AtWidth(width int) (*Predictor, error) {
	m, err := p.file.AtWidth(width)
	if err != nil || m == p.file {
		return p, err
	}
	wide, err := NewPredictor(m, p.threads)
	if err == nil {
		wide.kernel.device = p.kernel.device
	}
	return wide, err
}

// On returns the predictor with its kernel on a device or, for nil, on the processor.
func (p *Predictor) On(device Device) (*Predictor, error) {
	if device != nil && p.features != nil {
		return nil, fmt.Errorf("a model of the kind %s runs only on the processor", p.file.Kind)
	}
	moved := *p
	moved.kernel.device = device
	return &moved, nil
}

// File returns the model, which must not be changed.
func (p *Predictor) File() *model.Model { return p.file }

// Program returns the kernel, with every parameter bound.
func (p *Predictor) Program() *ast.Program { return p.program }

// Outputs returns the number of values for each point.
func (p *Predictor) Outputs() int { return p.outputs }

// Encode returns the text of the model's file, in the format that it came in.
func (p *Predictor) Encode() ([]byte, error) {
	if p.original != nil {
		return p.original, nil
	}
	return p.file.Encode()
}

// batchValues bounds the memory that the values of a batch of points take.
const batchValues = 1 << 21

// Each passes use the values of a batch of points at a time, from row top on: a
// classifier's decisions as in model.Model.Pairs, and any other model's outputs.
func (p *Predictor) Each(ctx context.Context, d Data, use func(top int, values *mat.Dense) error) error {
	compute := p.sums
	switch p.file.Kind {
	case model.Classifier:
		compute = p.decisions
	case model.Features:
		compute = p.transform
	}
	return p.batches(d, batchValues/p.outputs, func(top int, batch Data) error {
		values, err := compute(ctx, batch)
		if err != nil {
			return err
		}
		return use(top, values)
	})
}

// Values is [Predictor.Each] for so few points that all their values can be held.
func (p *Predictor) Values(ctx context.Context, d Data) (*mat.Dense, error) {
	all := mat.NewDense(d.Len(), p.outputs, nil)
	return all, p.Each(ctx, d, func(top int, values *mat.Dense) error {
		rowsOf(all, top, d.Len()).Copy(values)
		return nil
	})
}

// batches passes use the scaled points, so many at a time.
func (p *Predictor) batches(d Data, rows int, use func(top int, batch Data) error) error {
	for lo, step := 0, max(rows, 1); lo < d.Len(); lo += step {
		batch := d.Band(lo, min(lo+step, d.Len()))
		if p.file.Scaling != nil {
			x, err := batch.full("a model that standardizes")
			if err != nil {
				return err
			}
			batch.X = scaled(x, p.file.Scaling)
		}
		if err := use(lo, batch); err != nil {
			return err
		}
	}
	return nil
}

// points returns the model's own.
func (p *Predictor) points() Data {
	return Data{X: fromPoints(p.file.Points), Where: func(j int) string { return fmt.Sprint("the model's point ", j) }}
}

// weighted returns the weighted sums over points lo to hi of the model.
func (p *Predictor) weighted(ctx context.Context, d Data, lo, hi int) (*mat.Dense, error) {
	sums := mat.NewDense(d.Len(), p.file.Weights.Cols, nil)
	if lo == hi {
		return sums, nil
	}
	return sums, p.kernel.mul(ctx, sums, d, p.points().Band(lo, hi), rowsOf(toDense(p.file.Weights), lo, hi))
}

func (p *Predictor) sums(ctx context.Context, d Data) (*mat.Dense, error) {
	sums, err := p.weighted(ctx, d, 0, p.file.Points.Rows)
	terms := make([]float64, 1+len(p.monomials))
	for i := 0; i < d.Len() && err == nil; i++ {
		row := sums.RawRowView(i)
		floats.Add(row, p.file.Intercepts)
		if trend := p.file.Trend; trend != nil {
			trend.Terms(terms, d.point(i), p.monomials)
			if row[0] += floats.Dot(terms[1:], trend.Coefficients); !rt.Finite(row[0]) {
				err = fmt.Errorf("the trend overflows at %s", d.Where(i))
			}
		}
	}
	return sums, err
}

// decisions computes each kernel value once, however many pairs its point serves.
func (p *Predictor) decisions(ctx context.Context, d Data) (_ *mat.Dense, err error) {
	sums := make([]*mat.Dense, len(p.file.Classes))
	for class := range sums {
		lo, hi := p.file.Span(class)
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

// Label returns the class that a point's decisions choose.
func (p *Predictor) Label(decisions []float64) string { return p.file.Classes[p.Vote(decisions)] }

// Vote returns the index of that class.
func (p *Predictor) Vote(decisions []float64) int {
	votes := make([]int, len(p.file.Classes))
	for j, pair := range p.pairs {
		if pair.Sign*decisions[j] > 0 {
			votes[pair.A]++
		} else {
			votes[pair.B]++
		}
	}
	return slices.Index(votes, slices.Max(votes))
}

// Probabilities sets each row of dst to those of the sorted labels, from that row of decisions.
// The model must have a model.Probability.
func (p *Predictor) Probabilities(dst, decisions *mat.Dense) {
	n, sigmoids, order := len(p.file.Classes), p.file.Probability, p.file.ClassOrder()
	pairwise, coupled := make([]float64, n*n), make([]float64, n)
	for i := range decisions.RawMatrix().Rows {
		for j, pair := range p.pairs {
			var a float64
			if decision := pair.Sign * decisions.At(i, j); sigmoids.Marks != nil {
				a = rt.Inlier(decision, sigmoids.Marks)
			} else {
				a = rt.Platt(decision, sigmoids.Slopes[pair.At], sigmoids.Offsets[pair.At])
			}
			pairwise[pair.A*n+pair.B], pairwise[pair.B*n+pair.A] = a, 1-a
		}
		rt.Couple(coupled, pairwise)
		for rank, class := range order {
			dst.Set(i, rank, coupled[class])
		}
	}
}
