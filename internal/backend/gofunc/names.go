package gofunc

import (
	"strconv"
	"strings"

	"github.com/kexpr/kexpr/internal/tape"
)

// fresh returns a name that is not in scope, and puts it there.
func (w *writer) fresh(stem string) string {
	name := stem
	for w.taken[name] > 0 {
		w.taken[stem]++
		name = stem + strconv.Itoa(w.taken[stem])
	}
	w.taken[name] = 1
	return name
}

// nouns name the results of operations whose own name would read badly or hide one of Go's.
var nouns = map[tape.Op]string{
	tape.Const: "c", tape.Count: "n", tape.Load: "v",
	tape.Add: "total", tape.Sub: "d", tape.Mul: "product", tape.Div: "ratio", tape.Div0: "ratio",
	tape.Min: "least", tape.Max: "most", tape.Pow: "power", tape.Sqrt: "root",
}

// name says what a value is, in the language's words where it has one: sqdist, normX, invSigma.
func (w *writer) name(id tape.ID) string {
	in := w.Tape.Instrs[id]
	first, second := w.Tape.Instrs[in.Args[0]], w.Tape.Instrs[in.Args[1]]
	side := [tape.Pair + 1]string{tape.Left: "X", tape.Right: "Y"}[in.Stage]
	switch {
	case in.Op == tape.Sum:
		return w.sumName(first) + side
	case in.Op == tape.Sqrt && first.Op == tape.Sum && strings.HasPrefix(w.name(in.Args[0]), "sq"):
		return strings.TrimPrefix(w.name(in.Args[0]), "sq")
	case in.Op == tape.Div && first.Op == tape.Const && first.Const == 1 && w.field(second) != "":
		return "inv" + w.field(second)
	case in.Op == tape.Mul && in.Args[0] == in.Args[1]:
		return "square" + w.field(first) + side
	case in.Op == tape.Mul && in.Stage == tape.Uniform, in.Op == tape.Div && in.Stage == tape.Uniform:
		return "scale"
	case in.Op == tape.Mul && (first.Stage == tape.Uniform || second.Stage == tape.Uniform):
		return "scaled" + side
	case in.Op.Chooses():
		return "choice" + side
	case nouns[in.Op] != "":
		return nouns[in.Op] + side
	}
	return in.Op.String() + side
}

func (w *writer) sumName(term tape.Instr) string {
	switch {
	case term.Op == tape.Abs && w.isDifference(term.Args[0]):
		return "l1dist"
	case term.Op != tape.Mul:
		return "sum"
	case term.Args[0] != term.Args[1]:
		return "dot"
	case w.isDifference(term.Args[0]):
		return "sqdist"
	}
	return "sqnorm"
}

// isDifference reports whether id is a difference between the points, perhaps scaled.
func (w *writer) isDifference(id tape.ID) bool {
	in := w.Tape.Instrs[id]
	if in.Op == tape.Mul || in.Op == tape.Div {
		for i, arg := range in.Operands() {
			if w.Tape.Instrs[arg].Stage == tape.Uniform {
				return w.isDifference(in.Args[1-i])
			}
		}
	}
	return in.Op == tape.Sub && in.Stage == tape.Pair
}

// field returns the name of the field that an instruction loads, if it does.
func (w *writer) field(in tape.Instr) string {
	if in.Op != tape.Load || in.Source.Kind != tape.FromParam || w.Params == nil {
		return ""
	}
	param := w.Params[in.Source.Index]
	return param[strings.LastIndex(param, ".")+1:]
}
