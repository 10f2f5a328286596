package rt_test

import (
	"math"
	"testing"

	"github.com/kexpr/kexpr/internal/backend/vector/vectortest"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// The tape's operations are the functions of this package, and those of
// package math that need no correction.
func TestScalarAccuracy(t *testing.T) {
	exact := vectortest.Exact(t)
	for op := tape.Add; op <= tape.Atan; op++ {
		for _, row := range exact[op.String()] {
			got := op.Apply(row[0], row[1], 0, 0)
			if vectortest.HugeAngle(op, row[0]) && math.Abs(got-row[1]) < 0x1p-51 {
				continue
			}
			if ulps := vectortest.ULPs(got, row[len(row)-1]); ulps > 4 {
				t.Errorf("%v %v: got %v, %.0f ulp off", op, row, got, ulps)
			}
		}
	}
}

func TestPowSpecialValues(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for _, row := range [][3]float64{
		{0, 0, 1}, {0, 2, 0}, {0, -1, inf}, {inf, 0, 1}, {1, inf, 1}, {2, 1025, inf}, {-2, 1025, -inf}, {2, -2000, 0},
		{-2, 3, -8}, {3, 5, 243}, {10, 15, 1e15}, {-8, 1.0 / 3, nan}, {-inf, 0.5, nan}, {nan, 0, nan}, {1, nan, nan},
	} {
		if got := rt.Pow(row[0], row[1]); vectortest.ULPs(got, row[2]) != 0 {
			t.Errorf("Pow(%v, %v) = %v, want %v", row[0], row[1], got, row[2])
		}
	}
}
