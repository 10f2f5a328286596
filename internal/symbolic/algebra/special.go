package algebra

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/interval"
)

// elementary returns the call n in more elementary functions, or nil. An argument counts as a number if its normal form is one.
func (r *ring) elementary(n *ast.Node) *ast.Node {
	if row := function.Of(n.Op()); !function.IsSpecial(n.Op()) && (row == nil || row.Definition == nil) {
		return nil
	}
	written := function.Definition(n.Map(func(arg *ast.Node) *ast.Node {
		if c := r.poly0(arg).constant(); c != nil && !arg.IsVector() {
			return ast.NewNumber(c)
		}
		return arg
	}))
	if written == nil || written.IsVector() != n.IsVector() {
		return nil
	}
	return written
}

// readSpecial reads a function with two arguments, poles or jumps.
func (r *ring) readSpecial(n *ast.Node) value {
	op, args := n.Op(), n.Args()
	a, b := r.aligned(args[0], args[len(args)-1])
	result := value{slices.Clone(a.runs), function.Bounds(op, []interval.Interval{a.bounds, b.bounds}[:len(args)]...)}
	for i := range a.runs {
		elements := []poly{a.runs[i].element, b.runs[i].element}[:len(args)]
		if len(a.runs) > 1 {
			n = nil
		}
		result.runs[i].element = r.special(op, n, elements...)
	}
	return result
}

// special returns op(args). Typed is a way to write that, or nil.
func (r *ring) special(op ast.Op, typed *ast.Node, args ...poly) poly {
	a, s := r.reduce(args[0]), AnySign
	switch op {
	case ast.OpFloor:
		wholes, rest := r.expand(a).split(func(m mono) bool { return isWhole(m.poly()) })
		if len(rest) == 0 {
			return wholes
		} else if len(wholes) > 0 {
			return add(wholes, r.special(op, nil, rest))
		}
	case ast.OpGamma:
		if shift := a.offset(); shift.Cmp(ratOne) >= 0 && shift.Num().BitLen() < 7 && r.signOf(sub(a, one)).Positive() {
			return r.mul(sub(a, one), r.special(op, nil, sub(a, one)))
		} else if s = Nonzero; r.signOf(a).Positive() {
			s = Positive
		}
	case ast.OpBesselK:
		if s = Positive; len(a) > 0 && a[0].c.Sign() < 0 {
			args = []poly{neg(a), args[1]}
		}
	case ast.OpMaternSq:
		if s = Positive; len(r.reduce(args[1])) == 0 {
			return one
		}
	}
	call := r.call(op, typed, args...)
	call.sign &= s
	return call.poly()
}

// call returns an atom for op(args), of which nothing is known but that equal arguments give equal values.
func (r *ring) call(op ast.Op, typed *ast.Node, args ...poly) *atom {
	key, vector := "!"+string(rune(op)), false
	for _, arg := range args {
		arg = r.reduce(arg)
		key, vector = key+"("+arg.key()+")", vector || op.ByElement() && arg.has(varies)
	}
	if known := r.interned[key]; known != nil {
		return known
	}
	if typed == nil || typed.IsVector() != vector {
		nodes := make([]*ast.Node, len(args))
		for i, arg := range args {
			nodes[i] = newWriter(r).plain(r.reduce(arg))
		}
		typed = ast.New(op, nodes...)
	}
	return r.intern(key, &atom{op: opLeaf, node: typed, sign: AnySign, varies: vector})
}
