package tape

import "slices"

// A Range holds the values that a parameter may take.
type Range struct{ Lo, Hi float64 }

// Suits reports whether the values of Params lie in Within.
func (t *Tape) Suits(params [][]float64) bool {
	for i, r := range t.Within {
		if slices.ContainsFunc(params[i], func(v float64) bool { return v < r.Lo || v > r.Hi }) {
			return false
		}
	}
	return true
}
