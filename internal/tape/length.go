package tape

// A Length is a count that may be known only when the tape runs:
// Const + Scale*Var, where Var is the number of columns or the length of a
// vector parameter. Given that number and the parameters' values, all are constant.
type Length struct {
	Const, Scale int
	Var          int // 0 for the number of columns, i+1 for the length of Params[i]
}

// Known reports whether l is just l.Const.
func (l Length) Known() bool { return l.Scale == 0 }

// At returns l for points of dim columns and the given parameter values.
func (l Length) At(dim int, params [][]float64) int {
	if l.Var > 0 {
		return l.Const + l.Scale*len(params[l.Var-1])
	}
	return l.Const + l.Scale*dim
}

// Fixed returns the length n.
func Fixed(n int) Length { return Length{Const: n} }

// Add returns l + m. They must not have different variables, as the parts of one array never do.
func (l Length) Add(m Length) Length {
	sum := Length{l.Const + m.Const, l.Scale + m.Scale, max(l.Var, m.Var)}
	if sum.Known() {
		sum.Var = 0
	}
	return sum
}
