package simplify

import (
	"context"
	"math"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/budget"
	"github.com/kexpr/kexpr/internal/symbolic/function"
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

	derived bool // the claim holds a derivative
	kinked  bool // which may not exist where its formula has a value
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
	return &search{
		claim: c, derived: c.has(term.IsDerivative), kinked: c.has(c.mayKink),
		places: sample.NewAwkward(c.program, shapes, c.difference()), budget: budget.New(ctx, work),
	}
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

// asTyped returns a side without the help of package calculus.
func (s *search) asTyped(side int, at reference.Values) (reference.Ball, bool) {
	const most = 100_000 // steps
	at.Program, at.Decimal = s.program, true
	ball, err := reference.Within(s.budget.Share(most), s.typed[side], at)
	if err != nil {
		return reference.Ball{}, false
	}
	return ball, ball.Defined()
}

// mayKink reports whether n is a derivative of something that is not plainly smooth wherever it is defined.
func (c *claim) mayKink(n *ast.Node) bool {
	return term.IsDerivative(n) && term.Find(term.SpelledOut(n.Arg(0)), func(part *ast.Node) bool {
		switch op, row := part.Op(), function.Of(part.Op()); {
		case row != nil:
			return row.Kink || !row.Domain.Open && len(row.Domain.Margins(part)) > 0
		case op == ast.OpPow:
			_, whole := term.Whole(part.Arg(1))
			return !whole && !algebra.SignOf(c.program, part.Arg(0)).Positive()
		default:
			return op.ByElement() && !is(ast.OpAdd, ast.OpSub, ast.OpMul, ast.OpDiv, ast.OpNeg)(part)
		}
	}) != nil
}

// judge fills in the values of the two sides. Closed forms serve where their conditions
// hold. Elsewhere a series may converge all the same, and a derivative may not exist.
func (s *search) judge(place *Counterexample) grade {
	most, at, converges := convincing, place.values(), true
	for _, c := range s.conditions {
		room, ok := s.eval(leastElement(c.Value, at), at)
		if !ok || room.Mid < room.Rad || c.Strict && room.Mid == room.Rad {
			converges = false
		} else if room.Mid < 0.2 {
			most = faint
		}
	}
	var sides [2]reference.Ball
	for i := range sides {
		ok := false
		if !converges || s.derived {
			sides[i], ok = s.asTyped(i, at)
		}
		if !ok && converges && !s.kinked && !sides[i].Undefined() {
			sides[i], ok = s.eval(s.sides[i], at)
		}
		if !ok {
			return agrees
		}
	}
	left, right := sides[0], sides[1]
	s.defined, place.Left, place.Right = true, left.Mid, right.Mid
	gap, size := math.Abs(left.Mid-right.Mid), max(math.Abs(left.Mid), math.Abs(right.Mid))
	switch {
	case gap <= 1e3*(left.Rad+right.Rad) || gap <= 2e-9*size || gap <= 1e-12:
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
