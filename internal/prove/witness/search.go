package witness

import (
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/symbolic/budget"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/sample"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/internal/tape"
	"github.com/kexpr/kexpr/internal/validity"
)

// A unit of work is roughly a nanosecond.
const (
	million       = 1_000_000
	probeBudget   = 15 * million
	refineBudget  = 40 * million
	sweepBudget   = 120 * million
	certifyBudget = 120 * million // for one witness
	shrinkBudget  = 80 * million
)

// typedBudget is in the reference's steps.
const typedBudget = million

// longestSeries is the weight beyond which lowering alone would outlast the budgets.
const longestSeries = 10_000

// A round tries sets of so many points, for so much work.
type round struct{ count, budget int }

var (
	smallRounds  = []round{{few, 2 * million}, {5, 2 * million}, {9, 6 * million}}
	middleRounds = []round{{16, 15 * million}, {36, 40 * million}}
	largeRounds  = []round{{81, 40 * million}, {150, 60 * million}}
)

// A Search looks for a witness against one kernel. It gives the same answer for
// the same input, and finds nothing more once its context is cancelled.
type Search struct {
	program *ast.Program
	body    *ast.Node   // with diff and series worked out
	weight  int         // of body, with its series written out
	margins []*ast.Node // where all are defined, the series converge
	derived bool        // the kernel holds a derivative
	shapes  []shape
	tape    *tape.Tape
	random  *rand.Rand
	budget  budget.Budget
	asTyped budget.Budget // for the reference's own derivatives and series

	best   *Witness // so far, and not yet shrunk
	record float64  // its score
}

// Briefly returns a witness if small sets of points plainly show one, and otherwise nil.
func (f *Search) Briefly() *Witness {
	if f.try(smallRounds); f.record < -plain {
		return f.shrink(f.best)
	}
	return nil
}

// AtLength goes on from Briefly, and returns a witness or nil.
func (f *Search) AtLength() *Witness {
	// A Gram matrix that exists and fails says more than a gap in the domain,
	// so a gap only cuts the search short.
	gap := f.probeDomain()
	if f.try(middleRounds); f.best == nil && gap == nil {
		f.sweep()
		f.try(largeRounds)
	}
	if f.best == nil && f.tape != nil {
		f.best = f.refine()
	}
	if f.best == nil {
		return gap
	}
	return f.shrink(f.best)
}

// NewSearch prepares to search points of dim columns, or of any number if dim is 0.
func NewSearch(ctx context.Context, p *ast.Program, dim int) (*Search, error) {
	body, conditions, err := calculus.Resolve(p, p.Body())
	if err != nil {
		return nil, err
	}
	body = term.SetParams(p, body)
	f := &Search{budget: budget.New(ctx, budget.Unlimited), program: p, body: term.SpelledOut(body), random: sample.Random(), record: -faint}
	f.asTyped = budget.New(ctx, typedBudget)
	f.weight, f.derived = term.Weight(f.body), term.Find(p.Body(), term.IsDerivative) != nil
	for _, condition := range conditions {
		f.margins = append(f.margins, term.SpelledOut(term.SetParams(p, validity.Margin(condition))))
	}
	if f.shapes, err = shapesOf(p, body, dim); err != nil {
		return nil, err
	}
	if f.shapes = slices.DeleteFunc(f.shapes, func(s shape) bool { return f.affordable(s) < 2 }); len(f.shapes) == 0 {
		return f, nil
	}
	if f.weight > f.body.Size()+longestSeries {
		return f, nil
	}
	// A kernel that cannot be lowered, such as log(-1), may still be shown undefined.
	f.tape, _ = lower.Kernel(p, lower.Options{Dim: dim, Bake: true})
	return f, nil
}

// spend yields the fraction of so much work that is done, until none is left.
func (f *Search) spend(work int) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for share := f.budget.Share(work); !share.Exhausted() && len(f.shapes) > 0; f.budget.Spend(2000) {
			if !yield(share.Used()) {
				return
			}
		}
	}
}

// drawShape prefers few columns, the more so while boldness is low.
func (f *Search) drawShape(boldness float64) shape {
	reach := min(len(f.shapes), 1+int(2*boldness*float64(len(f.shapes))))
	return f.shapes[min(f.random.IntN(reach), f.random.IntN(2*reach))]
}

// try keeps the plainest witness that the rounds find.
func (f *Search) try(rounds []round) {
	for _, round := range rounds {
		if f.tape == nil || f.record < -plain {
			return
		}
		for used := range f.spend(round.budget) {
			var s candidate
			if round.count == few {
				s = f.drawFew(f.drawShape(used), coordinates, used)
			} else {
				s = f.drawDesign(f.drawShape(used), round.count, 2*used)
			}
			if f.consider(s); f.record < -stark || f.record < -plain && round.count > 20 {
				return
			}
		}
	}
}

// consider keeps s if it is a much plainer witness than the best so far.
func (f *Search) consider(s candidate) {
	if score := f.score(s, 2*f.record); score < 2*f.record {
		if w := f.certify(s); w != nil && w.Fault != Undefined {
			f.best, f.record = w, score
		}
	}
}

// refine lowers the least eigenvalue of small sets, to reach faults in narrow places.
func (f *Search) refine() *Witness {
	for used := range f.spend(refineBudget) {
		s := f.drawDesign(f.drawShape(used), 2+f.random.IntN(6), 1)
		if s, score := f.descend(s, 150, -plain); score < -faint {
			if w := f.certify(s); w != nil && w.Fault != Undefined {
				return w
			}
		}
	}
	return nil
}

// probeDomain looks for a pair at which the kernel, as typed, is undefined.
func (f *Search) probeDomain() *Witness {
	choices := slices.Clone(coordinates)
	for _, v := range sample.Numbers(f.body) {
		choices = append(choices, v, -v)
	}
	for used := range f.spend(probeBudget) {
		s := f.drawFew(f.drawShape(used), choices, 3*used)
		if w := f.certify(s); w != nil {
			return f.fewest(w)
		}
	}
	return nil
}

// score is below 0 by as much as the Gram matrix of s seems to fail, as a share of
// its largest entry. It is +Inf if that is not below bound, or cannot be told.
func (f *Search) score(s candidate, bound float64) float64 {
	gram, ok := f.gram(s)
	cube := gram.size * gram.size * (gram.size + 30)
	f.budget.Spend(cube / 8)
	switch {
	case !ok:
		return math.Inf(1)
	case gram.asymmetry() > faint:
		return -gram.asymmetry()
	case bound < 1 && gram.above(bound):
		return math.Inf(1)
	}
	f.budget.Spend(cube)
	least, _ := gram.leastEigen()
	return least
}

// gram returns the scaled Gram matrix of s.
func (f *Search) gram(s candidate) (matrix, bool) {
	size, dim := len(s.Points), len(s.Points[0])
	values := make([][]float64, len(f.tape.Params))
	for i, param := range f.tape.Params {
		values[i] = s.Params[param.Name]
	}
	f.budget.Spend((size*size + 20) * (20 + len(f.tape.Instrs)*(8+dim/2)))
	machine, err := f.tape.NewMachine(dim, values)
	if err != nil {
		return matrix{}, false
	}
	gram := matrix{size, make([]float64, size*size)}
	for i, x := range s.Points {
		machine.Left(x)
		for j, y := range s.Points {
			// Small sets show asymmetry well enough, so large ones save half the work.
			if j < i && size > 16 {
				gram.cells[i*size+j] = gram.cells[j*size+i]
				continue
			}
			machine.Right(y)
			machine.Pair()
			gram.cells[i*size+j] = machine.Value(f.tape.Outputs[0].Value)[0]
		}
	}
	if slices.ContainsFunc(gram.cells, math.IsNaN) {
		return gram, false
	}
	return gram.scaled()
}

// exactCost is the work of the reference evaluator on one pair.
func (f *Search) exactCost(dim int) float64 { return float64(f.weight) * float64(120+20*dim) }

// affordable returns the most points that can be certified.
func (f *Search) affordable(s shape) int {
	return int(math.Sqrt(certifyBudget / f.exactCost(s.dim)))
}
