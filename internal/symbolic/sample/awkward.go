package sample

import (
	"iter"
	"math"
	"math/rand/v2"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Awkward is an endless sequence of the places where a claim is likely to fail, the
// simplest first: zeros, equal points, the ends of ranges and the claim's own numbers.
type Awkward struct {
	Drawn int // places, so far

	program   *ast.Program
	shapes    *shape.System
	random    *rand.Rand
	pools     [][]float64
	numbers   []float64 // the claim's own
	extraDims []int     // columns beyond the fewest that the shapes allow
}

// NewAwkward returns the sequence for a claim about n. Bound parameters keep their values.
func NewAwkward(p *ast.Program, shapes *shape.System, n *ast.Node) *Awkward {
	own, dims := []float64{0, 1}, []int{0, 1, 0, 1, 2, 0, 3, 1, 2, 5, 11}
	numbers := Numbers(n)
	numbers = numbers[:min(len(numbers), 10)]
	for _, v := range numbers {
		own = append(own, v, -v, v+1, 2*v, -2*v, v/2)
		if n.Uses(ast.UsesDim) && v > 1 && v < 1e4 {
			dims = append(dims, int(v)-1, int(v))
		}
	}
	pools := [][]float64{ // each number is exact in binary
		{0, 1, -1, 2, 1, 2},
		{0.5, -0.5, 0.25, 0.75, 1, -0.25},
		{1, 2, 3, -1, -2, -3, 0.5, 1.5},
		{0, 1, -1},
		{4, 5, 7, 10, -4, -6, 1, 0.5},
		own,
		{0.125, -0.125, 0.0625, 0.375, 0},
		{20, 50, 100, 1000, -30, -1000, 1, 0},
	}
	return &Awkward{program: p, shapes: shapes, random: Random(), pools: pools, numbers: numbers, extraDims: dims}
}

// Numbers returns those of ordinary size in n. They are where its cases change and its domain ends.
func Numbers(n *ast.Node) (numbers []float64) {
	for part := range term.All(n) {
		if part.Op() == ast.OpNumber {
			if v, _ := part.Rat().Float64(); math.Abs(v) < 1e100 {
				numbers = append(numbers, v)
			}
		}
	}
	return numbers
}

// Next takes eight places from each pool in turn, a few in each dimension.
func (a *Awkward) Next() reference.Values {
	i := a.Drawn
	a.Drawn++
	dim, only := a.shapes.Dim()
	if !only {
		dim += a.extraDims[i/8%len(a.extraDims)]
	}
	pool := a.pools[(i/16+i/8%2*(i/128))%len(a.pools)]
	draw := func(sign ast.Sign) float64 {
		switch v := pool[a.random.IntN(len(pool))]; {
		case sign == ast.Real:
			return v
		case sign == ast.Positive && v == 0:
			return 1
		default:
			return math.Abs(v)
		}
	}
	x, y := vector(dim, pointSign(a.program), draw), vector(dim, pointSign(a.program), draw)
	switch i % 16 {
	case 4, 12:
		copy(y, x)
	case 5:
		clear(x)
	case 6:
		clear(y)
	case 7:
		clear(x)
		clear(y)
	}
	return reference.Values{X: x, Y: y, Params: Params(a.program, a.shapes.LengthsWithFree(dim, 1+i%3), draw)}
}

// Tour yields a few dozen places: some of each kind from each pool, and then those at
// which a point or the parameters take each of the claim's own numbers.
func (a *Awkward) Tour() iter.Seq[reference.Values] {
	return func(yield func(reference.Values) bool) {
		for round, kind := range []int{4, 1, 7, 9, 5, 14} { // as Next numbers them: equal points, any, zeros, ...
			for i := range a.pools {
				pool := i * 5 % len(a.pools)
				a.Drawn = 16*pool + kind
				at := a.Next()
				if (round+i)%3 == 0 {
					a.setParams(at, 0)
				}
				if !yield(at) {
					return
				}
			}
		}
		for _, v := range a.numbers {
			for i, v := range []float64{v, v, v, -v} {
				a.Drawn = 16 + i
				switch at := a.Next(); {
				case i == 2:
					if a.setParams(at, v); !yield(at) {
						return
					}
				case v >= 0 || !a.program.Nonnegative():
					if fill([][]float64{at.X, at.Y}[i%2], v); !yield(at) {
						return
					}
				}
			}
		}
	}
}

// setParams gives the value to each parameter that is not bound, and may take it.
func (a *Awkward) setParams(at reference.Values, value float64) {
	for _, param := range a.program.Params() {
		if param.Value == nil && (value > 0 || param.Sign == ast.Real || value == 0 && param.Sign == ast.Nonnegative) {
			fill(at.Params[param.Name], value)
		}
	}
}

func fill(v []float64, value float64) {
	for i := range v {
		v[i] = value
	}
}
