package rt_test

import (
	"cmp"
	"math"
	"testing"

	"github.com/kexpr/kexpr/internal/rt"
)

func TestPowSpecialValues(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for _, row := range [][3]float64{
		{0, 0, 1}, {0, 2, 0}, {0, -1, inf}, {inf, 0, 1}, {1, inf, 1}, {2, 1025, inf}, {-2, 1025, -inf}, {2, -2000, 0},
		{-2, 3, -8}, {3, 5, 243}, {10, 15, 1e15}, {-8, 1.0 / 3, nan}, {-inf, 0.5, nan}, {nan, 0, nan}, {1, nan, nan},
	} {
		if got := rt.Pow(row[0], row[1]); cmp.Compare(got, row[2]) != 0 {
			t.Errorf("Pow(%v, %v) = %v, want %v", row[0], row[1], got, row[2])
		}
	}
}
