package lower_test

import (
	"fmt"
	"testing"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/lower"
)

// valueAt lowers source for dim columns, or for any if that is 0, and runs it on x.
func valueAt(source string, dim int, x []float64) (float64, error) {
	p, err := grammar.Parse(source)
	if err != nil {
		return 0, err
	}
	t, err := lower.Kernel(p, lower.Options{Dim: dim})
	if err != nil {
		return 0, err
	}
	m, err := t.NewMachine(len(x), nil)
	if err != nil {
		return 0, err
	}
	m.Left(x)
	return m.Value(t.Outputs[0].Value)[0], nil
}

// Each coordinate is a bit, so a sum says which were selected.
func TestEverySmallSelection(t *testing.T) {
	t.Parallel()
	for length := 1; length <= 4; length++ {
		x := []float64{1, 2, 4, 8}[:length]
		place := func(i int) int {
			if i < 0 {
				return length + i
			}
			return i
		}
		check := func(source string, from, to int) {
			for _, dim := range []int{0, length} {
				got, err := valueAt(source, dim, x)
				if fits := 0 <= from && from < to && to <= length; fits != (err == nil) || fits && got != float64(int(1)<<to-1<<from) {
					t.Errorf("%s of %v, lowered for %d columns: got %v, %v", source, x, dim, got, err)
				}
			}
		}
		for i := -4; i <= 4; i++ {
			check(fmt.Sprintf("x[%d]", i), place(i), place(i)+1)
			check(fmt.Sprintf("sum(x[%d:])", i), place(i), length)
			for j := -4; j <= 4; j++ {
				check(fmt.Sprintf("sum((2*x)[%d:%d])/2", i, j), place(i), place(j))
			}
		}
	}
}
