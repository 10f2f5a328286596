package ast

import (
	"errors"
	"fmt"
	"slices"
)

// check finds the first node whose arguments have the wrong kind or shape.
// Lengths are checked later, when the number of columns is known.
func (p *Program) check() error {
	if p.body == nil {
		return errors.New("the program has no expression")
	}
	seen := map[*Node]bool{}
	var visit func(n *Node) error
	visit = func(n *Node) error {
		if seen[n] {
			return nil
		}
		seen[n] = true
		for i, arg := range n.args {
			if arg.op == OpInf && n.op == OpSeries && i == 3 {
				continue
			}
			if err := visit(arg); err != nil {
				return err
			}
		}
		if fault := p.fault(n); fault != "" {
			return &Error{n.pos, fault, p.source}
		}
		return nil
	}
	if err := visit(p.body); err != nil {
		return err
	}
	if p.body.vector {
		return &Error{p.body.pos, "this is a vector, but a kernel is a scalar; reduce it with sum, dot or norm, or take one coordinate of each point, as in min(x[0], y[0])", p.source}
	}
	return nil
}

func (p *Program) fault(n *Node) string {
	switch n.op {
	case OpInf:
		return "inf can only be the upper end of a series"
	case OpParam:
		if i := p.place(n.name); i < 0 || p.params[i].Vector != n.vector || p.params[i].Rows > 0 && !n.vector {
			return fmt.Sprintf("parameter %s is not described as it is used", n.name)
		}
	case OpVector:
		if slices.ContainsFunc(n.args, (*Node).IsVector) {
			return "the elements of a vector are scalars; join vectors with concat, and write out each row of a matrix, as in [[2, 1], [1, 2]]"
		}
	case OpIndex, OpSlice:
		if matrix, _, rows := n.AsRow(); matrix != nil && p.params[p.place(matrix.name)].Rows != rows {
			return fmt.Sprintf("parameter %s is not declared as a matrix of %d rows", matrix.name, rows)
		}
		return selectionFault(n)
	case OpNormalize:
		if n.args[0].vector {
			return "normalize takes a kernel, which is a scalar, not a vector; for a unit vector write v/norm(v)"
		}
	case OpFactorial:
		if !mayBeWhole(n.args[0]) || n.args[0].op == OpNumber && n.args[0].value.Sign() < 0 {
			return "factorial takes a whole number from 0 that does not depend on x or y"
		}
	case OpSeries:
		if n.args[1].op != OpCounter {
			return "the second argument of series names its index"
		}
		if !mayBeWhole(n.args[2]) || !mayBeWhole(n.args[3]) {
			return "the ends of a series are whole numbers that do not depend on x or y"
		}
	case OpDiff:
		return diffFault(n.args[1])
	case OpGrad, OpDivergence:
		switch of, by := n.args[0], n.args[1]; {
		case !by.isPoint():
			return fmt.Sprintf("%v takes its derivatives by x or by y, and %v is neither", n.op, by)
		case n.op == OpGrad && of.vector:
			return "grad takes a scalar, and this is a vector; divergence takes a vector"
		case n.op == OpDivergence && !of.vector:
			return "divergence takes a vector, such as grad(k, x), and this is a scalar"
		}
	}
	return ""
}

func (n *Node) isPoint() bool { return n.op == OpX || n.op == OpY }

func diffFault(by *Node) string {
	const wanted = "diff takes the derivative by a scalar parameter"
	switch {
	case by.isPoint():
		return fmt.Sprintf("%s or a coordinate, such as %v[0]; for all coordinates at once, write grad(k, %[2]v)", wanted, by)
	case by.op == OpParam && by.vector:
		return fmt.Sprintf("%s, and %v is not one; name an element, such as %[2]v[0]", wanted, by)
	case by.op == OpParam:
		return ""
	case by.op == OpIndex:
		if matrix, _, _ := by.args[0].AsRow(); matrix != nil || by.args[0].isPoint() || by.args[0].op == OpParam {
			return ""
		}
	}
	return fmt.Sprintf("%s, or by an element of x, y or a parameter, and %v is not one", wanted, by)
}

func mayBeWhole(n *Node) bool {
	return !n.vector && !n.Uses(UsesX|UsesY) && (n.op != OpNumber || n.value.IsInt())
}

func selectionFault(n *Node) string {
	if !n.args[0].vector {
		return "only a vector can be indexed, and this is a scalar"
	}
	for _, index := range n.args[1:] {
		switch {
		case index.op == OpNumber && index.value.IsInt():
			if index.value.Num().BitLen() > 30 {
				return fmt.Sprintf("index %v is past the end of any vector", index)
			}
		case index.Uses(UsesX|UsesY) && !index.vector:
			return fmt.Sprintf("an index cannot depend on the points; to pick an element by a category, write dot(v, if(%v == [0, 1, 2], 1, 0))", index)
		case !index.Uses(UsesCounter|UsesDim) || !index.counts():
			return fmt.Sprintf("an index is a whole constant, and %v is not one", index)
		}
	}
	if len(n.args) == 3 && n.args[1].op == OpNumber && n.args[2].op == OpNumber {
		from, to := n.args[1].value, n.args[2].value
		if sameEnd := from.Sign() < 0 == (to.Sign() < 0); sameEnd && from.Cmp(to) >= 0 || to.Sign() == 0 {
			return fmt.Sprintf("the selection [%v:%v] is empty", n.args[1], n.args[2])
		}
	}
	return ""
}

// counts reports whether n is a scalar that takes only their lengths from points and parameters.
func (n *Node) counts() bool {
	if n.op == OpDim || !n.vector && !n.Uses(UsesX|UsesY|UsesParam) {
		return true
	}
	return !n.vector && n.op != OpParam && !slices.ContainsFunc(n.args, func(arg *Node) bool { return !arg.counts() })
}
