package simplify

import (
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// assumptions lists what an answer about p rests on. The list is never nil.
func assumptions(p *ast.Program, dim int, conditions []calculus.Condition) []string {
	list := []string{}
	for _, param := range p.Params() {
		name := ast.NewParam(param.Name, param.Vector)
		switch {
		case param.Value != nil:
			list = append(list, fmt.Sprintf("%v = %v", name, term.Value(param.Value, param.Vector)))
		case param.Sign == ast.Positive:
			list = append(list, relation(name, ">"))
		case param.Sign == ast.Nonnegative:
			list = append(list, relation(name, ">="))
		}
	}
	if p.Nonnegative() {
		list = append(list, relation(term.X, ">="), relation(term.Y, ">="))
	}
	if dim > 0 {
		list = append(list, fmt.Sprint("dim(x) = ", dim))
	}
	for _, c := range conditions {
		list = appendNew(list, c.String()+", for the series to converge")
	}
	return list
}

// withColumns adds what the formulas demand of the number of columns, unless the question fixes it.
func withColumns(list []string, dim int, shapes *shape.System) []string {
	if least, only := shapes.Dim(); dim == 0 && only {
		return append(list, fmt.Sprint("dim(x) = ", least))
	} else if dim == 0 && least > 1 {
		return append(list, fmt.Sprint("dim(x) >= ", least))
	}
	return list
}

// withDomain adds the conditions under which expressions are defined.
func withDomain(list []string, conditions []algebra.Condition) []string {
	for _, c := range conditions {
		operator := "!="
		if c.Sign.Positive() {
			operator = ">"
		} else if c.Sign.Nonnegative() {
			operator = ">="
		}
		list = appendNew(list, relation(c.Value, operator)+", for both sides to be defined")
	}
	return list
}

// relation compares n with 0.
func relation(n *ast.Node, operator string) string {
	text := fmt.Sprintf("%v %s 0", n, operator)
	if n.IsVector() {
		text += " in every element"
	}
	return text
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
