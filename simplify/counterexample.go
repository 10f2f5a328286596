package simplify

import (
	"context"
	"maps"
	"math"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/budget"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/sample"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A Counterexample is a place that the assumptions allow, where the two sides of
// a claim are both defined and differ by far more than rounding explains.
type Counterexample struct {
	X, Y        []float64
	Params      map[string][]float64 // every parameter; a scalar has one element
	Left, Right float64
}

func (e *Counterexample) values() reference.Values {
	return reference.Values{X: e.X, Y: e.Y, Params: e.Params}
}

// A search tries places in a seeded order, the simplest first.
type search struct {
	*claim
	places *sample.Awkward
	budget budget.Budget // in nodes times columns

	defined bool // both sides are certainly defined somewhere
	found   *Counterexample
	grade   grade
}

// A grade says how convincing a place is.
type grade int

const (
	agrees grade = iota
	faint        // the sides differ, but in few digits or close to where a series diverges
	convincing
)

// An effort bounds a search by its trials and by its work.
type effort struct{ trials, work int }

var (
	briefly  = effort{24, 40_000}
	atLength = effort{1500, 400_000}
)

func newSearch(ctx context.Context, c *claim, shapes *shape.System) *search {
	work := budget.Unlimited
	if least, _ := shapes.Dim(); least > sample.MaxLength {
		work = -1
	}
	return &search{claim: c, places: sample.NewAwkward(c.program, shapes, c.difference()), budget: budget.New(ctx, work)}
}

func (s *search) run(e effort) {
	for share := s.budget.Share(e.work); s.grade < convincing && s.places.Drawn < e.trials && !share.Exhausted(); {
		at := s.places.Next()
		s.budget.Spend(len(at.X) / 4)
		for _, value := range at.Params {
			s.budget.Spend(len(value) / 8)
		}
		place := &Counterexample{X: at.X, Y: at.Y, Params: at.Params}
		if g := s.judge(place); g > s.grade {
			s.found, s.grade = place, g
		}
	}
}

func (s *search) eval(n *ast.Node, at reference.Values) (reference.Ball, bool) {
	work := term.Weight(n) * (1 + len(at.X)/8)
	if s.budget.Spend(work); work > atLength.work {
		return reference.Ball{}, false
	}
	ball, err := reference.Eval(n, at)
	if err != nil {
		s.budget.Spend(4 * work)
	}
	return ball, err == nil && ball.Defined()
}

// judge fills in the values of the two sides.
func (s *search) judge(place *Counterexample) grade {
	most, at := convincing, place.values()
	for _, c := range s.conditions {
		room, ok := s.eval(leastElement(c.Value, at), at)
		if !ok || room.Mid < room.Rad || c.Strict && room.Mid == room.Rad {
			return agrees
		} else if room.Mid < 0.2 {
			most = faint
		}
	}
	left, leftOK := s.eval(s.sides[0], at)
	right, rightOK := s.eval(s.sides[1], at)
	if !leftOK || !rightOK {
		return agrees
	}
	s.defined, place.Left, place.Right = true, left.Mid, right.Mid
	gap, size := math.Abs(left.Mid-right.Mid), max(math.Abs(left.Mid), math.Abs(right.Mid))
	switch {
	case gap <= 1e3*(left.Rad+right.Rad) || gap <= 2e-9*size || gap <= 1e-12 || !s.smooth(place, gap):
		return agrees
	case gap < 1e-3*size || gap < 1e-4 || size > 1e9:
		return faint
	}
	return most
}

// leastElement returns the smallest element of n.
func leastElement(n *ast.Node, at reference.Values) *ast.Node {
	if !n.IsVector() {
		return n
	}
	length, _ := reference.Eval(ast.New(ast.OpDim, n), at)
	least := ast.New(ast.OpIndex, n, term.Zero)
	for i := 1; float64(i) < length.Mid; i++ {
		least = ast.New(ast.OpMin, least, ast.New(ast.OpIndex, n, term.Int(i)))
	}
	return least
}

// smooth reports whether the sides barely move with the parameters of their
// derivatives. At a kink they jump, and there the derivative does not exist.
func (s *search) smooth(place *Counterexample, gap float64) bool {
	for _, name := range s.derivedBy {
		for _, step := range []float64{-1e-9, 1e-9} {
			near := place.values()
			near.Params = maps.Clone(near.Params)
			near.Params[name] = []float64{near.Params[name][0] + step}
			for i, value := range []float64{place.Left, place.Right} {
				if moved, ok := s.eval(s.symbolic[i], near); !ok || math.Abs(moved.Mid-value) > gap/10 {
					return false
				}
			}
		}
	}
	return true
}

// smallest returns the counterexample found, with as many plain numbers as it can keep.
func (s *search) smallest() *Counterexample {
	place, share := s.found, s.budget.Share(briefly.work)
	shrink := func(v []float64, plain ...float64) {
		for i, was := range v {
			for _, v[i] = range plain {
				if v[i] == was || !share.Exhausted() && s.judge(place) >= s.grade {
					break
				}
				v[i] = was
			}
		}
	}
	for _, param := range s.program.Params() {
		if param.Value == nil {
			shrink(place.Params[param.Name], 1, 2)
		}
	}
	shrink(place.X, 0, 1)
	shrink(place.Y, 0, 1)
	s.judge(place)
	return place
}
