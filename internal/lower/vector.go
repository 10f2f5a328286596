package lower

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/internal/tape"
)

// A vector is a list of segments, each a formula for some neighbouring elements.
// A scalar is one segment of length 1.
type vector []segment

type segment struct {
	n     shape.Length
	value scaled
}

func (l *lowerer) single(v scaled) vector { return vector{{l.lengths.Fixed(1), v}} }

func (l *lowerer) length(n *ast.Node) shape.Length { return l.lengths.Resolved(l.lengths.Length(n)) }

// measure works out the lengths in the trees, before any instruction depends on them.
func (l *lowerer) measure(t *tape.Tape, trees []*ast.Node) {
	l.lengths, _ = shape.Of(l.program, l.Dim)
	for _, param := range l.program.Params() {
		if param.Vector && param.Value != nil {
			l.lengths.Fix(ast.NewParam(param.Name, true), len(param.Value))
		}
	}
	typed := l.lengths.Clone()
	l.lengths.WriteOut = l.series
	if err := l.lengths.Add(trees...); err != nil {
		must(cmp.Or(typed.Add(l.program.Body()), err)) // there the baked parameters still have their names
	}
	l.sizeByDefaults()
	for i, param := range l.params {
		l.params[i].Len = l.onTape(l.length(ast.NewParam(param.Name, param.Vector)))
	}
	dim := l.onTape(l.length(term.X))
	l.needs(dim.Var == 0) // back ends count the columns themselves
	t.Dim = dim.Const
}

// sizeByDefaults gives a matrix that meets no vector the columns of its default.
func (l *lowerer) sizeByDefaults() {
	for _, param := range l.program.Params() {
		if param.Rows == 0 || param.Default == nil {
			continue
		}
		matrix := ast.NewParam(param.Name, true)
		for unknown := range l.lengths.Terms(l.length(matrix)) {
			if owner, _ := shape.Owner(unknown); owner.Equal(matrix) {
				must(l.lengths.Add(ast.New(ast.OpSub, matrix, term.Value(param.Default, true)).At(l.at.Pos())))
			}
		}
	}
}

// checks returns what the lengths must satisfy when the tape runs.
func (l *lowerer) checks() (checks []tape.Check) {
	for _, c := range l.lengths.Constraints() {
		l.at = l.at.At(c.Pos)
		message := fmt.Sprintf("%v: %s", c.Pos, c.Message)
		checks = append(checks, tape.Check{Have: l.onTape(c.Have), Want: l.onTape(c.Want), AtLeast: c.AtLeast, Message: message})
	}
	return checks
}

// onTape returns n as a tape has it, with one variable at most.
func (l *lowerer) onTape(n shape.Length) tape.Length {
	length := tape.Fixed(n[0])
	for unknown, scale := range l.lengths.Terms(n) {
		vector, times := shape.Owner(unknown)
		l.needs(length.Known() && scale%times == 0)
		length.Scale, length.Var = scale/times, l.paramIndex(vector)+1
	}
	return length
}

// paramIndex returns the place of n in Tape.Params, or -1 for a point.
func (l *lowerer) paramIndex(n *ast.Node) int {
	return slices.IndexFunc(l.params, func(p tape.Param) bool { return p.Name == n.Name() })
}

// part returns the n elements of s from start.
func (l *lowerer) part(s segment, start, n shape.Length) segment {
	cut, v := l.Cutter(tape.Span{Start: l.onTape(start), Len: l.onTape(n)}), s.value
	v.top, v.bottom, v.core = cut(v.top), cut(v.bottom), cut(v.core)
	return segment{n, v}
}

// split returns the first n elements of v, which has that many, and the rest.
func (l *lowerer) split(v vector, n shape.Length) (head, tail vector) {
	for i, s := range v {
		switch {
		case slices.Equal(n, l.lengths.Fixed(0)):
			return v[:i], v[i:]
		case !l.lengths.AtLeast(n, s.n):
			l.needs(l.lengths.AtLeast(s.n, n))
			first, second := l.part(s, l.lengths.Fixed(0), n), l.part(s, n, s.n.Plus(-1, n))
			return append(v[:i:i], first), slices.Concat(vector{second}, v[i+1:])
		}
		n = n.Plus(-1, s.n)
	}
	return v, nil
}

// zip applies f to the elements that meet in vectors of one length. An argument
// that is a scalar meets them all.
func (l *lowerer) zip(n *ast.Node, args []vector, f func([]scaled) scaled) (result vector) {
	values := make([]scaled, len(args))
	var vectors []int
	for i, arg := range args {
		if values[i] = arg[0].value; n.Arg(i).IsVector() {
			vectors = append(vectors, i)
		}
	}
	if len(vectors) == 0 {
		return l.single(f(values))
	}
	for slices.ContainsFunc(vectors, func(i int) bool { return len(args[i]) > 0 }) {
		var shortest shape.Length
		for _, i := range vectors {
			if l.needs(len(args[i]) > 0); shortest == nil || l.lengths.AtLeast(shortest, args[i][0].n) {
				shortest = args[i][0].n
			}
		}
		for _, i := range vectors {
			head, tail := l.split(args[i], shortest)
			values[i], args[i] = head[0].value, tail
		}
		result = append(result, segment{shortest, f(values)})
	}
	return result
}

func (l *lowerer) selection(n *ast.Node) vector {
	if from, _ := l.lengths.Ends(n); from == nil {
		n = n.Map(func(arg *ast.Node) *ast.Node {
			if arg.IsVector() {
				return arg
			}
			return term.Int(l.whole(arg))
		})
	}
	must(l.lengths.Add(n)) // the analysis passed over it if an index was not plainly linear
	from, to := l.lengths.Ends(n)
	l.needs(from != nil)
	v := l.lower(n.Arg(0))
	if len(v) == 1 { // the checks on lengths keep the part within it
		return vector{l.part(v[0], from, to.Plus(-1, from))}
	}
	v, _ = l.split(v, to)
	_, v = l.split(v, from)
	return v
}

// literal keeps uniform elements in a table, so that they meet a point in one loop.
func (l *lowerer) literal(n *ast.Node) vector {
	if mapped := l.mappedDifference(n); mapped != nil {
		return mapped
	}
	items := l.concat(n)
	if len(items) == 1 || n.Uses(ast.UsesX|ast.UsesY) {
		return items
	}
	entries := make([]tape.ID, len(items))
	for i, item := range items {
		entries[i] = l.exact(item.value)
	}
	return vector{{l.lengths.Fixed(len(entries)), l.wrap(l.Table(entries))}}
}

func (l *lowerer) concat(n *ast.Node) vector {
	var joined vector
	for _, arg := range n.Args() {
		joined = append(joined, l.lower(arg)...)
	}
	return joined
}

// fold reduces each segment of the argument of n, and combines the results.
func (l *lowerer) fold(n *ast.Node, reduce func(scaled, tape.Length) scaled, combine func(u, v scaled) scaled) vector {
	v := l.lower(n.Arg(0))
	total := reduce(v[0].value, l.onTape(v[0].n))
	for _, s := range v[1:] {
		total = combine(total, reduce(s.value, l.onTape(s.n)))
	}
	return l.single(total)
}
