package simplify

import (
	"context"
	"maps"
	"math"
	"math/rand/v2"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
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
	ctx    context.Context
	shapes *algebra.Shapes
	random *rand.Rand
	pools  [][]float64
	trials int
	work   int // nodes times columns, so far

	extraDims []int // columns beyond the fewest that the claim allows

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

func newSearch(ctx context.Context, c *claim, shapes *algebra.Shapes) *search {
	// Each number is exact in binary. The claim's own numbers are where its cases may change.
	own, whole := []float64{0, 1}, ast.New(ast.OpSub, c.sides[:]...)
	dims := []int{0, 1, 0, 1, 2, 0, 3, 1, 2, 5, 11}
	for n := range term.All(whole) {
		if n.Op() == ast.OpNumber && len(own) < 60 {
			if v, _ := n.Rat().Float64(); math.Abs(v) < 1e100 {
				own = append(own, v, -v, v+1, 2*v, -2*v, v/2)
				if whole.Uses(ast.UsesDim) && v > 1 && v < 1e4 {
					dims = append(dims, int(v)-1, int(v))
				}
			}
		}
	}
	pools := [][]float64{
		{0, 1, -1, 2, 1, 2},
		{0.5, -0.5, 0.25, 0.75, 1, -0.25},
		{1, 2, 3, -1, -2, -3, 0.5, 1.5},
		{0, 1, -1},
		{4, 5, 7, 10, -4, -6, 1, 0.5},
		own,
		{0.125, -0.125, 0.0625, 0.375, 0},
		{20, 50, 100, 1000, -30, -1000, 1, 0},
	}
	return &search{claim: c, ctx: ctx, shapes: shapes, random: rand.New(rand.NewPCG(1, 2)), pools: pools, extraDims: dims}
}

func (s *search) run(e effort) {
	if least, _ := s.shapes.Dim(); least > maxDim {
		return
	}
	for ; s.grade < convincing && s.trials < e.trials && s.work < e.work && s.ctx.Err() == nil; s.trials++ {
		place := s.draw()
		if g := s.judge(place); g > s.grade {
			s.found, s.grade = place, g
		}
	}
}

// draw takes eight places from each pool in turn, a few in each dimension.
func (s *search) draw() *Counterexample {
	dim, only := s.shapes.Dim()
	if !only {
		dim += s.extraDims[s.trials/8%len(s.extraDims)]
	}
	pool := s.pools[(s.trials/16+s.trials/8%2*(s.trials/128))%len(s.pools)]
	fill := func(length int, sign ast.Sign) []float64 {
		v := make([]float64, length)
		s.work += length / 8
		for i := range v {
			if v[i] = pool[s.random.IntN(len(pool))]; sign != ast.Real {
				v[i] = math.Abs(v[i])
			}
			if v[i] == 0 && sign == ast.Positive {
				v[i] = 1
			}
		}
		return v
	}
	place := &Counterexample{X: fill(dim, s.pointSign()), Y: fill(dim, s.pointSign()), Params: map[string][]float64{}}
	switch s.trials % 16 {
	case 4, 12:
		copy(place.Y, place.X)
	case 5:
		clear(place.X)
	case 6:
		clear(place.Y)
	case 7:
		clear(place.X)
		clear(place.Y)
	}
	lengths := s.shapes.LengthsWithFree(dim, 1+s.trials%3)
	for _, param := range s.program.Params() {
		if place.Params[param.Name] = param.Value; param.Value == nil {
			place.Params[param.Name] = fill(min(max(1, lengths[param.Name]), maxDim), param.Sign)
		}
	}
	return place
}

func (s *search) pointSign() ast.Sign {
	if s.program.Nonnegative() {
		return ast.Nonnegative
	}
	return ast.Real
}

func (s *search) eval(n *ast.Node, at reference.Values) (reference.Ball, bool) {
	work := algebra.Weight(n) * (1 + len(at.X)/8)
	if s.work += work; work > atLength.work {
		return reference.Ball{}, false
	}
	ball, err := reference.Eval(n, at)
	if err != nil {
		s.work += 4 * work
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
	place, limit := s.found, s.work+briefly.work
	shrink := func(v []float64, plain ...float64) {
		for i, was := range v {
			for _, v[i] = range plain {
				if v[i] == was || s.work < limit && s.judge(place) >= s.grade {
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
