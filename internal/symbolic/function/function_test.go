package function_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/interval"
)

// Proofs rest on the rows, so each column is tried against the values. A new row is tested with no change here.
func TestRowsAgreeWithTheValues(t *testing.T) {
	for _, op := range ast.Functions() {
		row := function.Of(op)
		if (row != nil) != (op.ByElement() && op.Takes(1) && !function.IsSpecial(op)) {
			t.Errorf("%v: a function of one element has one kind of row, and no other has a Row", op)
		}
		if row == nil {
			continue
		}
		random := rand.New(rand.NewPCG(1, 2))
		for range 300 {
			x, y := 2*random.NormFloat64(), 2*random.NormFloat64()
			x, y = min(x, y), max(x, y)
			expect := func(column string, ok bool) {
				if !ok {
					t.Fatalf("%v: %s is wrong at %v or %v", op, column, x, y)
				}
			}
			fx, fy := row.Value(x), row.Value(y)
			expect("Domain", row.Domain.Has(x) != math.IsNaN(fx))
			if math.IsNaN(fx + fy) {
				continue
			}
			expect("Range", row.Range.Hull().Has(fx))
			expect("Parity", (row.Parity == function.Odd) == (row.Value(-x) == -fx) && (row.Parity == function.Even) == (row.Value(-x) == fx))
			expect("Trend", !(row.Trend == function.Rising && fx > fy || row.Trend == function.Falling && fx < fy))
			expect("Overflows", row.Overflows == math.IsInf(row.Value(1000), 0))
		}
	}
}

func TestBounds(t *testing.T) {
	from := func(lo, hi float64) interval.Interval { return interval.Interval{Lo: lo, Hi: hi} }
	for _, c := range []struct {
		op   ast.Op
		args []interval.Interval
		want interval.Interval
	}{
		{ast.OpSin, []interval.Interval{from(0, 3)}, from(0, 1)},
		{ast.OpCos, []interval.Interval{from(2, 4)}, from(-1, math.Cos(2))},
		{ast.OpCosh, []interval.Interval{from(-2, 1)}, from(1, math.Cosh(2))},
		{ast.OpAcos, []interval.Interval{from(0, 5)}, from(0, math.Pi/2)},
		{ast.OpTanh, []interval.Interval{interval.All}, interval.Unit},
		{ast.OpDiv0, []interval.Interval{from(1, 1), from(0, 2)}, from(0, math.Inf(1))},
		{ast.OpIfLess, []interval.Interval{from(0, 1), from(1, 2), from(3, 3), from(5, 5)}, from(3, 5)},
		{ast.OpIfLess, []interval.Interval{from(1, 2), from(0, 1), from(3, 3), from(5, 5)}, from(5, 5)},
		{ast.OpIfEqual, []interval.Interval{from(1, 2), from(0, 1), from(3, 3), from(5, 5)}, from(3, 5)},
		{ast.OpIfEqual, []interval.Interval{from(1, 1), from(1, 1), from(3, 3), from(5, 5)}, from(3, 3)},
	} {
		got := function.Bounds(c.op, c.args...)
		if got.Hull(c.want) != got || got.Lo < c.want.Lo-1e-13 || got.Hi > c.want.Hi+1e-13 {
			t.Errorf("%v%v = %v, want %v", c.op, c.args, got, c.want)
		}
	}
}
