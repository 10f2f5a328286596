package tape

// A Length is a count that may be known only when the tape runs:
// Const + Scale*Var, where Var is the number of columns or the length of a
// vector parameter. With Options.Dim and the parameters' values, all are constant.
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
