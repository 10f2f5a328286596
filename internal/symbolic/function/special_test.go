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
func TestSpecialsAgreeWithTheValues(t *testing.T) {
	for _, op := range ast.Functions() {
		s := function.SpecialOf(op)
		if s == nil {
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

			value, other := s.Value(at...), s.Value(inside...)
			surely, never := s.Defined(points...)
			expect("Defined", surely != math.IsNaN(value) && never != surely)
			expect("Needs", surely != slices.ContainsFunc(s.Needs(nodes...), func(need function.Need) bool {
				v, _ := reference.Constant(need.Of)
				return v[0] < 0 && need.Sign != function.Nonzero || v[0] == 0 && need.Sign != function.Nonnegative
			}))
			all, none := s.Defined(boxes...)
			expect("Defined", math.IsNaN(other) && !all || !none && function.Bounds(op, boxes...).Has(other))
			if never {
				continue
			}
			bounds := function.Bounds(op, points...)
			expect("Bounds", bounds.Has(value) && bounds.Hi-bounds.Lo < 1e-11*(1+math.Abs(value)))
			if closed := function.Definition(ast.New(op, nodes...)); closed != nil {
				expect("Definition", near(closed, value, 1e-12))
			}
			if s.Jump != nil && near(s.Jump(nodes...), 0, 1e-3) {
				continue
			}
			for i := range at {
				const h = 1e-7
				moved := func(by float64) float64 {
					args := slices.Clone(at)
					args[i] += by
					return s.Value(args...)
				}
				if slope := (moved(h) - moved(-h)) / (2 * h); !math.IsNaN(slope) && s.Partial(i, nodes...) != nil {
					expect("Partial", near(s.Partial(i, nodes...), slope, 1e-5))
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
