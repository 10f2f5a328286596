package function_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/interval"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Each column is tried against the values, at halves too, where the poles, jumps and closed forms are.
func TestFunctionsAgreeWithTheValues(t *testing.T) {
	for _, op := range ast.Functions() {
		if function.Of(op) == nil && !function.IsSpecial(op) {
			continue
		}
		random := rand.New(rand.NewPCG(1, 2))
		for range 400 {
			var at, inside []float64
			var nodes []*ast.Node
			var points, boxes []interval.Interval
			for !op.Takes(len(at)) {
				v, width := 3*random.NormFloat64(), math.Ldexp(1, 3-random.IntN(12))
				if random.IntN(3) == 0 {
					v = math.Round(2*v) / 2
				}
				at, inside, nodes = append(at, v), append(inside, v+width*random.Float64()), append(nodes, term.Decimal(v))
				points, boxes = append(points, interval.Point(v)), append(boxes, interval.Interval{Lo: v, Hi: v + width})
			}
			expect := func(column string, ok bool) {
				if !ok {
					t.Fatalf("%v: %s is wrong at %v, or in %v", op, column, at, boxes)
				}
			}
			near := func(n *ast.Node, want, tolerance float64) bool {
				got, err := reference.Constant(n)
				return err == nil && math.Abs(got[0]-want) <= tolerance*(1+math.Abs(want))
			}

			call := ast.New(op, nodes...)
			value, other := function.Value(op, at...), function.Value(op, inside...)
			surely, never := function.Defined(op, points...)
			expect("Defined", surely == (math.Abs(value) < math.Inf(1)) && never != surely)
			expect("Needs", surely != slices.ContainsFunc(function.Needs(call), func(need function.Need) bool {
				v, _ := reference.Constant(need.Of)
				return v[0] < 0 && need.In != function.NotZero || v[0] == 0 && need.In != function.FromZero
			}))
			all, none := function.Defined(op, boxes...)
			expect("Defined", math.IsNaN(other) && !all || !none && function.Bounds(op, boxes...).Has(other))
			if never {
				continue
			}
			bounds := function.Bounds(op, points...)
			expect("Bounds", bounds.Has(value) && bounds.Hi-bounds.Lo < 1e-11*(1+math.Abs(value)))
			if closed := function.Definition(call); closed != nil {
				expect("Definition", near(closed, value, 1e-12))
			}
			if rough := function.Rough(call); rough != nil && near(rough, 0, 1e-3) {
				continue
			}
			for i := range at {
				const h = 1e-7
				moved := func(by float64) float64 {
					args := slices.Clone(at)
					args[i] += by
					return function.Value(op, args...)
				}
				if slope := (moved(h) - moved(-h)) / (2 * h); !math.IsNaN(slope) && function.Partial(call, i) != nil {
					expect("Partial", near(function.Partial(call, i), slope, 1e-5))
				}
			}
		}
	}
}

// Signs come from bounds on whole half-lines.
func TestSpecialsKeepTheirSigns(t *testing.T) {
	positive := interval.Interval{Lo: 0, Hi: math.Inf(1)}
	for _, op := range []ast.Op{ast.OpFloor, ast.OpMod, ast.OpGamma, ast.OpTrigamma, ast.OpBesselK, ast.OpDLogBesselK, ast.OpMaternSq} {
		got := function.Bounds(op, positive, positive)
		if !(got.Lo >= 0) || got.Hi != math.Inf(1) && op != ast.OpMaternSq || got.Hi < 1 {
			t.Errorf("%v of positive numbers is within %v", op, got)
		}
	}
}
