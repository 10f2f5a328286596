package featuremap

import (
	"context"
	"errors"
	"math"
	"math/big"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/factorize"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
	"github.com/kexpr/kexpr/internal/symbolic/sample"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// rounding is the error, relative to the features' lengths, that a trial puts down to rounding.
const rounding = 1e-7

// examine tries a series against the kernel and the bound of this expansion.
// Parameters without a value get one for that. A series whose degrees were counted otherwise
// may leave out more than that bound allows: as much as it lacks of k(x,x).
func (e *Expansion) examine(ctx context.Context, s *Series, otherwise bool) error {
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
	for i := 0; otherwise && i < len(views); i++ {
		if k := sample.Value(t.kernel, t.pair(i, i)); k.Defined() {
			tails[i] = max(tails[i], k.Mid+k.Rad-lengths[i]*lengths[i]*(1-rounding))
		}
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
	bound := &Expansion{Vectors: e.Vectors, kernel: e.kernel, cache: newCache()}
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
	b, err := e.pointBounds(ctx, nil, 1, true, x)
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
	partValues
	squares []wide // of each block's weight, over the factorials of its degrees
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
			at, rest := part.read(values)
			views[i], values = append(views[i], partView{part, at, squares[j]}), rest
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

func (s *Series) examine(ctx context.Context, p *ast.Program, dim int) error {
	if s.Exact { // its bound is 0, which needs no derivation
		return (&Expansion{Vectors: factorize.Vectors{Program: p, Dim: dim}}).examine(ctx, s, false)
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
	return cut.examine(ctx, s, s.count().Cmp(big.NewInt(int64(cut.Len))) < 0)
}
