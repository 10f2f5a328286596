package tape

import "slices"

// Cost returns roughly how many instructions a pair takes, with each loop counted once.
func (t *Tape) Cost() int {
	cost := 0
	for _, in := range t.Instrs {
		if in.Stage == Pair {
			cost += in.Op.Cost()
		}
	}
	return cost
}

// Nonpositive marks the values that are never above 0 (but may be NaN).
func (t *Tape) Nonpositive() []bool {
	below, above := make([]bool, len(t.Instrs)), t.Nonnegative
	for id, in := range t.Instrs {
		switch a, b := in.Args[0], in.Args[1]; in.Op {
		case Const:
			below[id] = in.Const <= 0
		case Neg:
			below[id] = above[a]
		case Sum:
			below[id] = below[a]
		case Add:
			below[id] = below[a] && below[b]
		case Sub:
			below[id] = below[a] && above[b]
		case Mul, Div, Div0:
			below[id] = below[a] && above[b] || above[a] && below[b]
		}
	}
	return below
}

// Suits reports whether the values of Params lie in Within.
func (t *Tape) Suits(params [][]float64) bool {
	for i, r := range t.Within {
		if slices.ContainsFunc(params[i], func(v float64) bool { return v < r.Lo || v > r.Hi }) {
			return false
		}
	}
	return true
}
