package factorize

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// part divides the lifts of t into as few groups as will do. Two lifts share a
// group when their weights have the same ratio in every inner product of the core.
func (s *factorizer) part(t product) Part {
	core := s.gathered(t.core)
	uses := map[int][]use{}
	for n := range term.All(core) {
		if n.Op() == ast.OpCounter {
			for lift, weight := range s.forms[powerseries.Number(n)] {
				if weight = s.tidy(weight); !term.Is(weight, 0) {
					uses[lift] = append(uses[lift], use{powerseries.Number(n), weight})
				}
			}
		}
	}
	part := Part{Factor: t.left}
	meanings := slices.Repeat([]*ast.Node{term.Zero}, len(s.forms))
	groups := map[string]int{}
	for _, lift := range s.ordered(slices.Sorted(maps.Keys(uses))) {
		weight, signature := s.scale(uses[lift])
		group, known := groups[signature]
		if !known {
			group, groups[signature] = len(groups), len(groups)
			for _, u := range uses[lift] {
				meanings[u.form] = term.Add(meanings[u.form], term.Mul(u.weight, powerseries.Variable(group)))
			}
		}
		part.Coordinates = append(part.Coordinates, Coordinate{s.lifts[lift], weight, group})
	}
	part.Core = powerseries.Substitute(core, meanings)
	return part
}

// A use is the weight of a lift in a form.
type use struct {
	form   int
	weight *ast.Node
}

// scale divides the uses by a weight that is not negative, and returns it with a
// text that is the same for the same uses.
func (s *factorizer) scale(uses []use) (weight *ast.Node, signature string) {
	weight = term.One
	for _, sign := range []int{1, -1} {
		first := s.tidy(term.Mul(term.Int(sign), uses[0].weight))
		if known := algebra.SignOf(s.Program, first); known.Positive() || known.Nonnegative() && len(uses) == 1 {
			weight = first
			break
		}
	}
	for i, u := range uses {
		switch {
		case u.weight.Equal(weight):
			uses[i].weight = term.One
		case !term.Is(weight, 1):
			uses[i].weight = s.tidy(term.Div(u.weight, weight))
		}
		form, ratio := powerseries.Variable(u.form).Key(), uses[i].weight.Key()
		signature += string(form[:]) + string(ratio[:])
	}
	return weight, signature
}

// ordered sorts lifts by column if each has one of its own, and otherwise leaves them as typed.
func (s *factorizer) ordered(ids []int) []int {
	lifts := make([]*ast.Node, len(ids))
	for i, id := range ids {
		lifts[i] = s.lifts[id]
	}
	columns := map[int]int{}
	for i, column := range Columns(lifts) {
		columns[ids[i]] = column
	}
	slices.SortStableFunc(ids, func(a, b int) int { return cmp.Compare(columns[a], columns[b]) })
	return ids
}

// gathered merges products of exponentials and sums of inner products. That leaves
// fewer variables, and no cancellation in exp(2*s)*exp(-s).
func (s *factorizer) gathered(core *ast.Node) *ast.Node {
	return term.Transform(core, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		if !powerseries.Varies(n) || n.Op() == ast.OpCounter {
			return n
		}
		if n.Op() != ast.OpExp {
			if plain, log := SplitExp(n); !term.Is(log, 0) {
				return term.Mul(recur(plain), ast.New(ast.OpExp, recur(log)))
			}
		}
		total := term.Zero
		for addend, sign := range term.Addends(s.collapsed(n)) {
			if addend.Equal(n) {
				return n.Map(recur)
			}
			total = term.Add(total, term.Mul(term.Int(sign), recur(addend)))
		}
		return total
	})
}

// SplitExp writes n as plain*exp(log), with the exponential factors in log.
func SplitExp(n *ast.Node) (plain, log *ast.Node) {
	switch op := n.Op(); op {
	case ast.OpExp:
		return term.One, n.Arg(0)
	case ast.OpMul, ast.OpDiv, ast.OpDiv0:
		a, logA := SplitExp(n.Arg(0))
		b, logB := SplitExp(n.Arg(1))
		switch {
		case term.Is(logA, 0) && term.Is(logB, 0):
		case op == ast.OpMul:
			return term.Mul(a, b), term.Add(logA, logB)
		case term.Is(b, 1):
			return a, term.Sub(logA, logB)
		default:
			return ast.New(op, a, b).At(n.Pos()), term.Sub(logA, logB)
		}
	case ast.OpSqrt:
		return SplitExp(ast.New(ast.OpPow, n.Arg(0), term.Ratio(1, 2)).At(n.Pos()))
	case ast.OpPow:
		if base, log := SplitExp(n.Arg(0)); !term.Is(log, 0) {
			return term.Pow(base, n.Arg(1)).At(n.Pos()), term.Mul(n.Arg(1), log)
		}
	}
	return n, term.Zero
}

// Times returns a*b, as a quotient where b is a reciprocal.
func Times(a, b *ast.Node) *ast.Node {
	if op := b.Op(); (op == ast.OpDiv || op == ast.OpDiv0) && term.Is(b.Arg(0), 1) {
		return ast.New(op, a, b.Arg(1))
	}
	return term.Mul(a, b)
}
