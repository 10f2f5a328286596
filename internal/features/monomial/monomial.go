// Package monomial counts and lists multi-indices in feature order, and plans
// the recurrence that computes them.
package monomial

import (
	"cmp"
	"math/big"
	"slices"
)

// A Power is variable Of to the power To, which is at least 1.
type Power struct {
	Of int32 `json:"of"`
	To int32 `json:"to"`
}

// A Monomial is a product of powers, by rising variable. It is sparse because
// maps of low degree may have thousands of variables.
type Monomial []Power

// Degree returns the sum of the exponents.
func (m Monomial) Degree() int {
	degree := 0
	for _, p := range m {
		degree += int(p.To)
	}
	return degree
}

// Index returns the exponent of each of so many variables.
func (m Monomial) Index(variables int) []int {
	index := make([]int, variables)
	for _, p := range m {
		index[p.Of] = int(p.To)
	}
	return index
}

// Times returns the product of m and other.
func (m Monomial) Times(other Monomial) Monomial {
	if len(m) == 0 {
		return other
	}
	product := make(Monomial, 0, len(m)+len(other))
	for len(m) > 0 && len(other) > 0 {
		switch a, b := m[0], other[0]; {
		case a.Of < b.Of:
			product, m = append(product, a), m[1:]
		case a.Of > b.Of:
			product, other = append(product, b), other[1:]
		default:
			product, m, other = append(product, Power{a.Of, a.To + b.To}), m[1:], other[1:]
		}
	}
	return append(append(product, m...), other...)
}

// Compare orders by total degree, then with earlier variables first.
func Compare(a, b Monomial) int {
	if order := cmp.Compare(a.Degree(), b.Degree()); order != 0 {
		return order
	}
	return slices.CompareFunc(a, b, func(p, q Power) int { return cmp.Or(cmp.Compare(p.Of, q.Of), cmp.Compare(q.To, p.To)) })
}

// Groups divides the variables: it has the group of each, from 0.
// A block is a monomial in the groups. It stands for all the monomials in the
// variables that have those degrees in each group.
type Groups []int

// Members lists the variables of each group.
func (g Groups) Members() [][]int32 {
	var members [][]int32
	for variable, group := range g {
		for len(members) <= group {
			members = append(members, nil)
		}
		members[group] = append(members[group], int32(variable))
	}
	return members
}

// Count returns how many monomials the blocks stand for, without listing them.
func (g Groups) Count(blocks []Monomial) *big.Int {
	members, total := g.Members(), new(big.Int)
	ways := map[int][]*big.Int{} // by the size of a group, the monomials of each degree in it
	for _, block := range blocks {
		count := big.NewInt(1)
		for _, p := range block {
			size := len(members[p.Of])
			if ways[size] == nil {
				ways[size] = []*big.Int{big.NewInt(1)}
			}
			for n := len(ways[size]); n <= int(p.To); n++ {
				next := new(big.Int).Mul(ways[size][n-1], big.NewInt(int64(size+n-1)))
				ways[size] = append(ways[size], next.Quo(next, big.NewInt(int64(n))))
			}
			count.Mul(count, ways[size][p.To])
		}
		total.Add(total, count)
	}
	return total
}

// A Feature is a monomial in the variables, and the place of its block.
type Feature struct {
	Monomial Monomial
	Block    int
}

// List returns the monomials that the blocks stand for, in order.
func (g Groups) List(blocks []Monomial) []Feature {
	l := lister{groups: g, members: g.Members()}
	l.left = make([]int32, len(l.members))
	for i, block := range blocks {
		var variables []int32
		for _, p := range block {
			variables = append(variables, l.members[p.Of]...)
			l.left[p.Of] = p.To
		}
		slices.Sort(variables)
		l.extend(nil, variables, int32(block.Degree()), i)
		for _, p := range block {
			l.left[p.Of] = 0
		}
	}
	slices.SortFunc(l.features, func(a, b Feature) int { return Compare(a.Monomial, b.Monomial) })
	return l.features
}

type lister struct {
	groups   Groups
	members  [][]int32
	left     []int32 // the degree that each group has yet to give
	features []Feature
}

// extend lists every way to multiply start by so many more of the variables.
func (l *lister) extend(start Monomial, variables []int32, degree int32, block int) {
	if degree == 0 {
		l.features = append(l.features, Feature{slices.Clone(start), block})
		return
	}
	for i, variable := range variables {
		group := l.groups[variable]
		left, last := l.left[group], variable == l.members[group][len(l.members[group])-1]
		for power := left; power > 0; power-- {
			l.left[group] = left - power
			l.extend(append(start, Power{variable, power}), variables[i+1:], degree-power, block)
			l.left[group] = left
			if last { // it must take all that its group has left
				return
			}
		}
	}
}
