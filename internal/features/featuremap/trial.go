package featuremap

import (
	"cmp"
	"context"
	"math"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/prove/examine"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/sample"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// No map leaves this package untried. A trial compares its inner products with the kernel
// as it was typed, on the reference evaluator, which shares no rule with the derivation.
// It can show that a map is wrong, and never that it is right.

// A trial has the points at which to try the maps of one kernel.
type trial struct {
	kernel *ast.Node
	params map[string][]float64
	points matrix
	cost   int // of one value, in steps of the reference evaluator
}

// trialBudget keeps a trial to some tens of milliseconds.
const trialBudget = 400_000

// newTrial takes a program whose parameters are all bound.
func newTrial(p *ast.Program, dim int) trial {
	t := trial{kernel: p.Body(), params: sample.Params(p, nil, nil)}
	t.cost = term.Weight(t.kernel) + 8*dim
	count := 2
	for count < 20 && count*count/2*t.cost < trialBudget {
		count++
	}
	t.points = awkwardPoints(p, dim, count)
	if _, err := reference.Eval(t.kernel, t.pair(0, 1)); err != nil { // a derivative or a series that is beyond it
		if resolved, _, err := calculus.Resolve(p, t.kernel); err == nil {
			t.kernel = resolved
		}
	}
	return t
}

// awkwardPoints returns points of all sizes, and those where formulas change their
// case: the origin, zeros, opposite points and the kernel's own numbers. The most telling come first.
func awkwardPoints(p *ast.Program, dim, count int) matrix {
	rng := sample.Random()
	scattered := func(length float64) func(int) float64 {
		return func(int) float64 { return length * rng.NormFloat64() / math.Sqrt(float64(dim)) }
	}
	all := func(v float64) func(int) float64 { return func(int) float64 { return v } }
	only := func(column int, v float64) func(int) float64 {
		return func(j int) float64 {
			if j == column {
				return v
			}
			return 0
		}
	}
	kinds := []func(int) float64{
		scattered(0.3), scattered(0.05), all(0), scattered(1), only(0, 1), only(0, -1), all(-2), all(1),
		only(dim-1, 0.25), scattered(3), scattered(1e-3), scattered(30), scattered(0.5),
	}
	numbers := sample.Numbers(p.Body())
	for _, param := range p.Params() {
		numbers = append(numbers, param.Value[0])
	}
	for _, v := range numbers {
		if v != 0 && math.Abs(v) != 1 {
			kinds = append(kinds, all(v))
		}
	}
	points := newMatrix(min(count, len(kinds)), dim)
	for i := range points.Rows {
		for j := range dim {
			if points.Row(i)[j] = kinds[i](j); p.Nonnegative() {
				points.Row(i)[j] = math.Abs(points.Row(i)[j])
			}
		}
	}
	return points
}

func (t trial) pair(i, j int) reference.Values {
	return reference.Values{X: t.points.Row(i), Y: t.points.Row(j), Params: t.params}
}

// compare returns a contradiction if the kernel is certainly defined at a place, and not within reach of the value.
func (t trial) compare(ctx context.Context, at reference.Values, value, within float64) error {
	const underflow = 1e-290
	if math.IsNaN(value) || math.IsInf(value, 0) || !(within < math.Inf(1)) {
		return nil
	}
	if k := sample.Value(t.kernel, at); k.Defined() && math.Abs(k.Mid-value) > within+16*k.Rad+underflow {
		return examine.Report(ctx, &examine.Contradiction{Claim: "the feature map", At: at, Got: value, Want: k.Mid})
	}
	return nil
}

// eachPair compares the kernel with a claim for each pair of the points.
func (t trial) eachPair(ctx context.Context, claim func(i, j int) (value, within float64)) error {
	for i := range t.points.Rows {
		for j := range i + 1 {
			value, within := claim(i, j)
			if err := cmp.Or(ctx.Err(), t.compare(ctx, t.pair(i, j), value, within)); err != nil {
				return err
			}
		}
	}
	return nil
}
