// Package powerseries expands a formula in a few variables about 0, with exact
// or floating-point coefficients, and bounds what a cut-off series leaves out.
package powerseries

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/monomial"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Variable returns variable i. It is a counter, so that a tree knows whether it
// holds any; the formulas here have no series left in them.
func Variable(i int) *ast.Node { return ast.NewCounter("s" + strconv.Itoa(i)) }

// Varies reports whether n holds a variable.
func Varies(n *ast.Node) bool { return n.Uses(ast.UsesCounter) }

// Number returns i for Variable(i).
func Number(variable *ast.Node) int {
	i, _ := strconv.Atoi(variable.Name()[1:])
	return i
}

// Substitute returns n with values[i] in place of Variable(i).
func Substitute(n *ast.Node, values []*ast.Node) *ast.Node {
	return term.Rewrite(n, func(n *ast.Node) *ast.Node {
		if n.Op() == ast.OpCounter {
			return values[Number(n)]
		}
		return n
	})
}

// A Ring is the arithmetic of coefficients.
type Ring[T any] interface {
	Constant(n *ast.Node) T
	Node(a T) *ast.Node
	Scale(a T, top, bottom int) T
	Mul(a, b T) T
	Sum(terms []T) T
	SumCost(terms []T) int // beyond that of the products that gave the terms, and in their unit
	IsZero(a T) bool
}

// A Term is a coefficient other than 0 times a monomial in the variables.
type Term[T any] struct {
	Monomial    monomial.Monomial
	Coefficient T
}

// A form is the terms of one degree. Their monomials leave out variable 0, whose
// power follows from the degree, so a series in one variable has none to multiply.
type form[T any] []Term[T]

// A series has the form of each degree from 0. Those past its end are 0.
type series[T any] []form[T]

func (s series[T]) at(degree int) form[T] {
	if degree < len(s) {
		return s[degree]
	}
	return nil
}

func (s series[T]) trimmed() series[T] {
	for len(s) > 0 && len(s[len(s)-1]) == 0 {
		s = s[:len(s)-1]
	}
	return s
}

// terms lists the series in feature order, with whole monomials.
func (s series[T]) terms() []Term[T] {
	var terms []Term[T]
	for degree, f := range s {
		for _, t := range f {
			if first := degree - t.Monomial.Degree(); first > 0 {
				t.Monomial = monomial.Monomial{{Of: 0, To: int32(first)}}.Times(t.Monomial)
			}
			terms = append(terms, t)
		}
	}
	slices.SortFunc(terms, func(a, b Term[T]) int { return monomial.Compare(a.Monomial, b.Monomial) })
	return terms
}

// A collector adds up terms of one degree. It keeps the addends of each monomial
// to the end, so that the ring sees them cancel all at once.
type collector[T any] struct {
	*Expander[T]
	places  map[string]int
	entries []addends[T]
}

type addends[T any] struct {
	monomial monomial.Monomial
	values   []T
}

func (c *collector[T]) add(m monomial.Monomial, value T) {
	cost := 1
	if len(m) > 0 {
		cost = ManyVariableCost
	}
	if !c.spend(cost) {
		return
	}
	place := 0
	if len(c.entries) == 0 || len(m) > 0 || len(c.entries[0].monomial) > 0 {
		place = c.placeOf(m)
	}
	c.entries[place].values = append(c.entries[place].values, value)
}

func (c *collector[T]) placeOf(m monomial.Monomial) int {
	key := make([]byte, 0, 32)
	for _, p := range m {
		key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(p.Of)), uint64(p.To))
	}
	place, ok := c.places[string(key)]
	if !ok {
		place = len(c.entries)
		c.places[string(key)], c.entries = place, append(c.entries, addends[T]{monomial: m})
	}
	return place
}

// addProduct adds a*b*top/bottom.
func (c *collector[T]) addProduct(a, b form[T], top, bottom int) {
	for _, s := range a {
		if len(b) == 0 || c.err != nil {
			return
		}
		scaled := c.ring.Scale(s.Coefficient, top, bottom)
		for _, t := range b {
			c.add(s.Monomial.Times(t.Monomial), c.ring.Mul(scaled, t.Coefficient))
		}
	}
}

func (c *collector[T]) form() form[T] {
	var f form[T]
	for _, entry := range c.entries {
		cost := c.ring.SumCost(entry.values)
		if len(entry.monomial) > 0 {
			cost *= ManyVariableCost / 4
		}
		if !c.spend(cost) {
			break
		}
		if sum := c.ring.Sum(entry.values); !c.ring.IsZero(sum) {
			f = append(f, Term[T]{entry.monomial, sum})
		}
	}
	return f
}
