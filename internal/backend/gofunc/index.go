package gofunc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/tape"
)

// An Index is a whole number in Go: multiples of variables, and a constant.
// The zero Index is 0.
type Index struct {
	terms    []term
	constant int
}

type term struct {
	name  string
	scale int
}

// Int returns the constant n.
func Int(n int) Index { return Index{constant: n} }

// Variable returns the value of a Go operand of type int.
func Variable(name string) Index { return Index{terms: []term{{name, 1}}} }

// Index returns a length of the tape.
func (s Scope) Index(l tape.Length) Index {
	name := s.Dim
	switch {
	case l.Known():
		return Int(l.Const)
	case s.Params == nil && l.Var > 0:
		name = fmt.Sprintf("vars[%d]", l.Var)
	case l.Var > 0:
		name = "len(" + s.Params[l.Var-1] + ")"
	}
	return Variable(name).Times(l.Scale).Plus(Int(l.Const))
}

// place returns a count of slots.
func (s Scope) place(p schedule.Place) Index {
	sum := Int(p.Const)
	for i, scale := range p.Scales {
		sum = sum.Plus(s.Index(tape.Length{Scale: scale, Var: i}))
	}
	return sum
}

// Plus returns a + b.
func (a Index) Plus(b Index) Index {
	sum := Index{slices.Clone(a.terms), a.constant + b.constant}
	for _, t := range b.terms {
		if i := slices.IndexFunc(sum.terms, func(u term) bool { return u.name == t.name }); i >= 0 {
			sum.terms[i].scale += t.scale
		} else {
			sum.terms = append(sum.terms, t)
		}
	}
	return sum
}

// Times returns n*a.
func (a Index) Times(n int) Index {
	product := Index{slices.Clone(a.terms), a.constant * n}
	for i := range product.terms {
		product.terms[i].scale *= n
	}
	return product
}

func (a Index) String() string {
	var text strings.Builder
	for _, t := range a.terms {
		switch t.scale {
		case 0:
		case 1:
			text.WriteString("+" + t.name)
		case -1:
			text.WriteString("-" + t.name)
		default:
			fmt.Fprintf(&text, "%+d*%s", t.scale, t.name)
		}
	}
	if a.constant != 0 || text.Len() == 0 {
		fmt.Fprintf(&text, "%+d", a.constant)
	}
	return strings.TrimPrefix(text.String(), "+")
}
