package lower

import (
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/tape"
)

// A vector is a list of segments, each a formula for some neighbouring elements.
// A scalar is one segment of length 1.
type vector []segment

type segment struct {
	n     tape.Length
	value scaled
}

func scalar(v scaled) vector { return vector{{tape.Fixed(1), v}} }

// solved unwinds lowering when a variable's value was found, so that it starts again with it.
type solved struct{}

// lengths is what is known of the variables of Length.
type lengths struct {
	value     []tape.Length // the variable itself until an equation gives it
	least     []int
	equations []tape.Check // those that gave a value; they outlast a restart
	bounds    []tape.Check
}

func (v vector) length() tape.Length {
	var total tape.Length
	for _, s := range v {
		total = tape.Must(total.Plus(1, s.n))
	}
	return total
}

// atLeast reports whether a >= b for all values that the variables may take.
func (l *lowerer) atLeast(a, b tape.Length) bool {
	gap, ok := a.Plus(-1, b)
	return ok && gap.Scale >= 0 && gap.Const+gap.Scale*l.least[gap.Var] >= 0
}

// demand makes sure that have >= want, now or when the tape runs.
func (l *lowerer) demand(at *ast.Node, have tape.Length, want int, message string) {
	switch {
	case l.atLeast(have, tape.Fixed(want)):
	case have.Scale <= 0:
		l.fail(at, message, have.Const, want)
	default:
		l.least[have.Var] = (want - have.Const + have.Scale - 1) / have.Scale
		l.bounds = append(l.bounds, tape.Check{Have: have, Want: tape.Fixed(want), AtLeast: true, Message: fmt.Sprintf("%v: %s", at.Pos(), message)})
	}
}

// equate solves a = b for a variable, and starts lowering again with its value.
func (l *lowerer) equate(at *ast.Node, a, b tape.Length) {
	message := "a vector of length %d meets one of length %d"
	if a.Known() && b.Known() {
		l.fail(at, message, a.Const, b.Const)
	}
	l.equations = append(l.equations, tape.Check{Have: a, Want: b, Message: fmt.Sprintf("%v: %s", at.Pos(), message)})

	if b.Var > a.Var || a.Known() {
		a, b = b, a
	}
	if a.Var == b.Var {
		a.Scale, b.Scale = a.Scale-b.Scale, 0
	}
	rest := b.Const - a.Const
	switch {
	case b.Known() && (a.Scale == 0 || rest%a.Scale != 0 || rest/a.Scale < 1):
		l.fail(at, "the vectors that meet here never have the same length")
	case rest%a.Scale != 0 || b.Scale%a.Scale != 0:
		panic(tape.Undecided{})
	}
	solution := tape.Must(tape.Fixed(rest/a.Scale).Plus(b.Scale/a.Scale, tape.Length{Scale: 1, Var: b.Var}))
	for i, v := range l.value {
		if !v.Known() && v.Var == a.Var {
			l.value[i] = tape.Must(tape.Fixed(v.Const).Plus(v.Scale, solution))
		}
	}
	panic(solved{})
}

// cut splits a segment after n elements.
func (l *lowerer) cut(s segment, n tape.Length) (head, tail segment) {
	part := func(span tape.Span) segment {
		cut, v := l.Cutter(span), s.value
		v.top, v.bottom, v.core = cut(v.top), cut(v.bottom), cut(v.core)
		return segment{span.Len, v}
	}
	return part(tape.Span{Len: n}), part(tape.Span{Start: n, Len: tape.Must(s.n.Plus(-1, n))})
}

// split returns the first n elements of v, which has that many, and the rest.
func (l *lowerer) split(v vector, n tape.Length) (head, tail vector) {
	for i, s := range v {
		switch {
		case n == tape.Fixed(0):
			return v[:i], v[i:]
		case l.atLeast(n, s.n):
			n = tape.Must(n.Plus(-1, s.n))
		case l.atLeast(s.n, n):
			first, second := l.cut(s, n)
			return append(v[:i:i], first), slices.Concat(vector{second}, v[i+1:])
		default:
			panic(tape.Undecided{})
		}
	}
	return v, nil
}

// zip applies f to the elements that meet in two vectors of one length.
func (l *lowerer) zip(at *ast.Node, u, v vector, f func(u, v scaled) scaled) vector {
	aligned := slices.EqualFunc(u, v, func(s, t segment) bool { return s.n == t.n })
	if !aligned && u.length() != v.length() {
		l.equate(at, u.length(), v.length())
	}
	u, v = slices.Clone(u), slices.Clone(v)
	take := func(w *vector, n tape.Length) (head segment) {
		if head = (*w)[0]; head.n == n {
			*w = (*w)[1:]
		} else {
			head, (*w)[0] = l.cut(head, n)
		}
		return head
	}
	var result vector
	for len(u) > 0 && len(v) > 0 {
		n := u[0].n
		if !l.atLeast(v[0].n, n) {
			n = tape.Must(v[0].n, l.atLeast(n, v[0].n))
		}
		result = append(result, segment{n, f(take(&u, n).value, take(&v, n).value)})
	}
	return result
}

func (v vector) each(f func(scaled) scaled) vector {
	result := make(vector, len(v))
	for i, s := range v {
		result[i] = segment{s.n, f(s.value)}
	}
	return result
}

func (l *lowerer) selection(n *ast.Node) vector {
	v, from := l.lower(n.Arg(0)), l.whole(n.Arg(1))
	to, open := from+1, n.Op() == ast.OpSlice && len(n.Args()) == 2
	what := fmt.Sprintf("index %d", from)
	if open {
		what = fmt.Sprintf("the selection [%d:]", from)
	} else if n.Op() == ast.OpSlice {
		to = l.whole(n.Arg(2))
		what = fmt.Sprintf("the selection [%d:%d]", from, to)
	}
	if from < 0 || to <= from {
		l.fail(n, "%s selects nothing", what)
	}
	l.demand(n, v.length(), to, what+" is past the end: the vector has length %d and needs %d")
	if !open {
		v, _ = l.split(v, tape.Fixed(to))
	}
	_, v = l.split(v, tape.Fixed(from))
	return v
}

// literal keeps uniform elements in a table, so that they meet a point in one loop.
func (l *lowerer) literal(n *ast.Node) vector {
	items := l.concat(n)
	if len(items) == 1 || n.Uses(ast.UsesX|ast.UsesY) {
		return items
	}
	entries := make([]tape.ID, len(items))
	for i, item := range items {
		entries[i] = l.exact(item.value)
	}
	return vector{{tape.Fixed(len(entries)), l.wrap(l.Table(entries))}}
}

func (l *lowerer) concat(n *ast.Node) vector {
	var joined vector
	for _, arg := range n.Args() {
		joined = append(joined, l.lower(arg)...)
	}
	return joined
}

// fold reduces each segment, and combines the results.
func (v vector) fold(reduce func(segment) scaled, combine func(u, v scaled) scaled) vector {
	total := reduce(v[0])
	for _, s := range v[1:] {
		total = combine(total, reduce(s))
	}
	return scalar(total)
}
