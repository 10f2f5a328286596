package sparse

import (
	"math"
	"testing"

	"github.com/kexpr/kexpr/internal/backend/suite"
	"github.com/kexpr/kexpr/internal/release/slow"
	"github.com/kexpr/kexpr/internal/rt"
)

func compress(m rt.Matrix[float64]) rt.Sparse {
	s := rt.Sparse{Rows: m.Rows, Cols: m.Cols, Starts: []int{0}}
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			if math.Float64bits(v) != 0 { // the suite tells -0 apart
				s.Columns, s.Values = append(s.Columns, j), append(s.Values, v)
			}
		}
		s.Starts = append(s.Starts, len(s.Values))
	}
	return s
}

// The suite's points are full, so a rule of its own leaves some columns to the lists.
// Package eval has the tests on points with many zeros.
func TestSuite(t *testing.T) {
	suite.Run(t, slow.Rows(suite.Cases[float64](t, 40)), func(t *testing.T, c suite.Case[float64]) suite.Runner[float64] {
		p, err := Compile(c.Tape, c.Dim, c.Params, rt.Active)
		if err != nil {
			t.Fatal(err)
		}
		against := func(x, y rt.Matrix[float64]) (*rt.Kernel[float64], rt.Matrix[float64], rt.Packed[float64]) {
			ix, err := p.index(compress(y), 1, func(element, _, _ int) bool { return element%3 == 1 })
			if err != nil {
				t.Fatal(err)
			}
			k, left := ix.Against(compress(x))
			return k, left, ix.Packed
		}
		return suite.Runner[float64]{
			Gram: func(dst, x, y rt.Matrix[float64]) error {
				k, left, right := against(x, y)
				return k.Gram(t.Context(), left, right, dst)
			},
			MulVec: func(dst, x, y, v rt.Matrix[float64]) error {
				k, left, right := against(x, y)
				return k.MulVec(t.Context(), dst, left, right, v)
			},
		}
	})
}
