package featuremap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/features/factorize"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/features/spectral"
	"github.com/kexpr/kexpr/internal/prove/examine"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"gonum.org/v1/gonum/floats"
)

// rounding is the error, relative to the features' lengths, that a trial puts down to rounding.
const rounding = 1e-7

// examine tries a series against the kernel and the bound of this expansion.
// Parameters without a value get one for that.
func (e *Expansion) examine(ctx context.Context, s *Series) error {
	e, ok := e.withValues()
	if !ok {
		return nil
	}
	t := newTrial(e.Program, e.Dim)
	views, err := s.views(e.Program, t.points)
	tails := make([]float64, t.points.Rows)
	if err == nil && !s.Exact {
		tails, err = e.tails(ctx, t.points, s.Degree)
	}
	if err != nil { // the values may be such that nothing is defined
		return ctx.Err()
	}
	lengths := make([]float64, len(views))
	for i, v := range views {
		lengths[i] = math.Sqrt(v.dot(v))
	}
	return t.eachPair(ctx, func(i, j int) (value, within float64) {
		return views[i].dot(views[j]), math.Sqrt(tails[i])*math.Sqrt(tails[j])*(1+rounding) + rounding*lengths[i]*lengths[j]
	})
}

// withValues returns the expansion with some allowed value for each parameter that has none.
func (e *Expansion) withValues() (*Expansion, bool) {
	if Unbound(e.Program) == nil {
		return e, true
	}
	values := e.SampleParams()
	for _, param := range e.Program.Params() {
		if param.Value != nil {
			delete(values, param.Name)
		}
	}
	p, err := e.Program.Bind(values)
	if err != nil {
		return nil, false
	}
	bound := &Expansion{Vectors: e.Vectors, kernel: e.kernel, memory: newMemory()}
	bound.Program = p
	for _, part := range e.parts {
		part.Core = term.SetParams(p, part.Core)
		bound.parts = append(bound.parts, part)
	}
	return bound, true
}

// tails bounds what the degree cuts off from k(x,x) at each point. By Cauchy-Schwarz, the
// geometric mean of two of them bounds the error of that pair.
func (e *Expansion) tails(ctx context.Context, x matrix, degree int) ([]float64, error) {
	b, err := e.boundsOn(ctx, nil, 1, true, x)
	if err != nil {
		return nil, err
	}
	tails := make([]float64, x.Rows)
	for _, part := range b.parts {
		part.reach(degree, probeBudget/8/len(b.parts))
		for i := range tails {
			n := newNode(pointBox{part.root.box.(pointBox).Slice(i, i+1)})
			tails[i] += orInfinite(math.Exp(n.logFactor + part.tailOf(n, degree, roughSearch)))
		}
	}
	return tails, ctx.Err()
}

// A view is a point as a series sees it.
type view []partView

type partView struct {
	*SeriesPart
	factor      wide
	coordinates []float64
	squares     []wide // of each block's weight, over the factorials of its degrees
}

// views returns each point's view. It is nil where the logarithm of a factor is too long to have all its digits.
func (s *Series) views(p *ast.Program, x matrix) ([]view, error) {
	const longestLog = 1e5
	var formulas []*ast.Node
	for _, part := range s.Parts {
		formulas = append(append(formulas, part.Times...), part.Formulas()...)
	}
	if formulas == nil {
		return slices.Repeat([]view{{}}, x.Rows), nil
	}
	f, err := newPointFunction(p, formulas, x.Cols, nil)
	if err != nil {
		return nil, err
	}
	f = f.clone()
	views, squares := make([]view, x.Rows), make([][]wide, len(s.Parts))
	for i := range views {
		values := slices.Clone(f.at(x.Row(i)))
		for j := range s.Parts {
			part := &s.Parts[j]
			if squares[j] == nil {
				squares[j] = part.coefficients(values[:len(part.Times)])
			}
			if values = values[len(part.Times):]; math.Abs(values[1]) > longestLog {
				views[i] = nil
				break
			}
			views[i] = append(views[i], partView{part, recurrence.Factor(values), values[2:][:len(part.Coordinates)], squares[j]})
			values = values[2+len(part.Coordinates)+len(part.Guards):]
		}
	}
	return views, nil
}

// coefficients returns that of each block, given the values of Times.
func (p SeriesPart) coefficients(times []float64) []wide {
	coefficients := make([]wide, len(p.Blocks))
	for i, block := range p.Blocks {
		weight := recurrence.Widen(block.Weight).Shifted(block.Shift)
		if len(times) > 0 {
			weight = weight.Mul(recurrence.Factor(times[2*i:]))
		}
		coefficients[i] = weight.Mul(weight)
		for _, power := range block.Degrees {
			logFactorial, _ := math.Lgamma(float64(power.To + 1))
			coefficients[i] = coefficients[i].Mul(recurrence.WideExp(-logFactorial))
		}
	}
	return coefficients
}

// dot returns φ(x)·φ(y). By the multinomial theorem that needs no list of the features.
func (v view) dot(other view) float64 {
	if v == nil || other == nil {
		return math.NaN()
	}
	var total wide
	for i, a := range v {
		b, sum := other[i], wide{}
		variables := make([]wide, len(a.coordinates))
		for j, group := range a.Groups {
			variables[group] = variables[group].Add(recurrence.Widen(a.coordinates[j]).Mul(recurrence.Widen(b.coordinates[j])))
		}
		for j, block := range a.Blocks {
			product := a.squares[j]
			for _, power := range block.Degrees {
				product = product.Mul(variables[power.Of].Pow(float64(power.To)))
			}
			sum = sum.Add(product)
		}
		total = total.Add(sum.Mul(a.factor).Mul(b.factor))
	}
	return total.Float()
}

// examineFrequencies tries frequencies against the kernel mass*E[cos(ω·(x - y))], at the trial's points
// and at the distances where the waves begin to differ.
func examineFrequencies(ctx context.Context, t trial, mass float64, frequencies [][]float64, bias float64) error {
	// By Hoeffding's inequality, a mean of n cosines strays so far less than once in 1e17 times.
	within := mass * (math.Sqrt(80/float64(len(frequencies))) + bias)
	const mostPoints = 5
	try := func(x, y []float64) error {
		offset, sum := floats.SubTo(make([]float64, len(x)), x, y), 0.0
		at := reference.Values{X: x, Y: y, Params: t.params}
		if slices.Equal(x, y) {
			return t.compare(ctx, at, mass, rounding*mass)
		}
		for _, omega := range frequencies {
			sum += math.Cos(floats.Dot(omega, offset))
		}
		return cmp.Or(ctx.Err(), t.compare(ctx, at, mass*sum/float64(len(frequencies)), within))
	}
	for i := range min(t.points.Rows, mostPoints) {
		x := t.points.Row(i)
		if err := cmp.Or(try(x, x), try(x, t.points.Row((i+1)%t.points.Rows))); err != nil {
			return err
		}
	}
	origin := make([]float64, t.points.Cols)
	for i, angle := range []float64{0.5, 1.5, 4} {
		direction := t.points.Row([]int{0, 1, 4}[i] % t.points.Rows)
		var angles []float64
		for _, omega := range frequencies[:min(len(frequencies), 255)] {
			angles = append(angles, math.Abs(floats.Dot(omega, direction)))
		}
		slices.Sort(angles)
		if usual := angles[len(angles)*2/3]; usual > 0 {
			if err := try(floats.ScaleTo(slices.Clone(origin), angle/usual, direction), origin); err != nil {
				return err
			}
		}
	}
	return nil
}

// Examine tries a map that was read from a file, and whose kernel is p. An earlier
// release may have derived it wrongly.
func (s *Saved) Examine(ctx context.Context, p *ast.Program) error {
	ctx = examine.Planted(ctx) // a contradiction here is a fault of the file
	var err error
	switch {
	case s.Series != nil:
		err = s.Series.examine(ctx, p, s.Dim)
	case s.Fourier != nil:
		err = s.Fourier.examine(ctx, p, s.Dim)
	case s.Nystrom != nil:
		err = s.Nystrom.examine(ctx, p, s.Dim)
	}
	if c, ok := errors.AsType[*examine.Contradiction](err); ok {
		point := func(v []float64) string { return fault.List(v, func(v float64) string { return fmt.Sprint(v) }) }
		err = fmt.Errorf("at x = [%s], y = [%s] it gives %.9g for %.9g", point(c.At.X), point(c.At.Y), c.Got, c.Want)
	}
	if err != nil {
		return fmt.Errorf("it is not the map of its kernel, since %v; fit it again", err)
	}
	return nil
}

func (s *Series) examine(ctx context.Context, p *ast.Program, dim int) error {
	if s.Exact { // its bound is 0, which needs no derivation
		return (&Expansion{Vectors: factorize.Vectors{Program: p, Dim: dim}}).examine(ctx, s)
	}
	e, err := Expand(ctx, p, dim)
	var cut *Cut
	if err == nil {
		cut, err = e.shortestCut(ctx, s.Degree, Numeric)
	}
	if errors.As(err, new(*ast.Error)) {
		return errors.New("the kernel has no power series")
	} else if err != nil {
		return nil
	}
	missing, kinked := 0, false
	for _, part := range cut.Parts {
		guards, _ := cut.guards(ctx, part.Part)
		missing, kinked = missing+len(guards), kinked || len(powerseries.Kinks(part.Core)) > 0
	}
	for _, part := range s.Parts {
		missing -= len(part.Guards)
	}
	if kinked && missing > 0 {
		return errors.New("its series goes on past a point where the kernel bends or jumps")
	}
	return cut.examine(ctx, s)
}

func (f *Fourier) examine(ctx context.Context, p *ast.Program, dim int) error {
	// A jump of div0 once went unseen, and few frequencies would not show that.
	if term.Find(p.Body(), func(n *ast.Node) bool { return n.Op() == ast.OpDiv0 }) != nil {
		if _, err := spectrumOf(ctx, anywhere(p), dim); err != nil {
			return errors.New("the kernel has no known spectral distribution")
		}
	}
	mass := f.Amplitude * f.Amplitude * float64(f.Count) / 2
	return examineFrequencies(ctx, newTrial(p, dim), mass, f.Frequencies[:min(len(f.Frequencies), trialDraws(dim))], spectral.MostBias)
}

// examine tries the first landmarks, where the map is exact and needs no others.
func (n *Nystrom) examine(ctx context.Context, p *ast.Program, dim int) error {
	t := newTrial(p, dim)
	count := min(len(n.Landmarks), t.points.Rows)
	if count == 0 {
		return nil
	}
	t.points = flat(n.Landmarks[:count], dim)
	features := newMatrix(count, count)
	m, err := (&Nystrom{count, n.Landmarks[:count], n.Projection[:count]}).compile(p, dim)
	if err == nil {
		err = m.transform(ctx, features, t.points, 1)
	}
	if err != nil {
		return err
	}
	largest := floats.Dot(features.Row(0), features.Row(0))
	return t.eachPair(ctx, func(i, j int) (value, within float64) {
		return floats.Dot(features.Row(i), features.Row(j)), 10 * landmarkSlack * largest
	})
}
