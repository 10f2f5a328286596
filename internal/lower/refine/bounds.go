package refine

import (
	"math"
	"slices"
	"sync"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/interval"
	"github.com/kexpr/kexpr/internal/tape"
)

var inf = math.Inf(1)

// An analysis knows the instructions of a builder, and catches up when it has more.
type analysis struct {
	*tape.Builder
	Facts
	known  []knowledge // by ID
	images []tape.ID   // what stands for each instruction, so far in this pass
}

type knowledge struct {
	bounds interval.Interval // of the exact value
	spill  float64           // the least size of the exact value where the computed one has overflowed
	root   tape.ID           // the one reduction or difference through which it depends on the points, or itself
}

func (a *analysis) of(id tape.ID) knowledge {
	for next := tape.ID(len(a.known)); next <= id; next++ {
		in := a.Instr(next)
		k := knowledge{bounds: a.enclose(next, in), root: a.rootOf(next, in)}
		if a.Nonnegative(next) {
			k.bounds = k.bounds.Max(interval.Point(0))
		}
		a.known = append(a.known, k)
		a.known[next].spill = a.spillOf(next, in)
	}
	return a.known[id]
}

func (a *analysis) bounds(id tape.ID) interval.Interval { return a.of(id).bounds }

// least and most bound the size of a value.
func (a *analysis) least(id tape.ID) float64 { return a.bounds(id).Abs().Lo }
func (a *analysis) most(id tape.ID) float64  { return a.bounds(id).Abs().Hi }

// related reports whether two values are functions of one, as the factors of a Matérn kernel are.
func (a *analysis) related(u, v tape.ID) bool { return a.of(u).root == a.of(v).root }

func (a *analysis) rootOf(id tape.ID, in tape.Instr) tape.ID {
	varying := slices.DeleteFunc(in.Operands(), a.IsUniform)
	if len(varying) == 0 || in.Op.Reduces() || slices.ContainsFunc(varying, func(arg tape.ID) bool { return !a.related(arg, varying[0]) }) {
		return id
	}
	return a.of(varying[0]).root
}

func (a *analysis) format(in tape.Instr) Format {
	if in.Stage == tape.Pair {
		return a.Format
	}
	return double
}

// TreeOp returns the operation of trees that an instruction computes, if there is one.
func TreeOp(op tape.Op) (ast.Op, bool) {
	named, ok := treeOps()[op]
	return named, ok
}

var treeOps = sync.OnceValue(func() map[tape.Op]ast.Op {
	ops := map[tape.Op]ast.Op{
		tape.Add: ast.OpAdd, tape.Sub: ast.OpSub, tape.Mul: ast.OpMul, tape.Div: ast.OpDiv, tape.Pow: ast.OpPow, tape.Neg: ast.OpNeg,
	}
	for _, f := range ast.Functions() {
		if op, ok := tape.Named(f.String()); ok && f.ByElement() {
			ops[op] = f
		}
	}
	return ops
})

func (a *analysis) enclose(id tape.ID, in tape.Instr) interval.Interval {
	if v, ok := a.Value(id); ok && rt.Finite(v) {
		return interval.Point(v)
	}
	args := make([]interval.Interval, in.Op.Arity())
	for i, arg := range in.Operands() {
		args[i] = a.bounds(arg)
	}
	switch op := in.Op; {
	case op == tape.Load:
		return a.loaded(id, in)
	case op == tape.Count:
		return count(in.Span.Len)
	case op == tape.Sum:
		return args[0].Mul(count(in.Span.Len))
	case op == tape.Prod:
		return args[0].Pow(count(in.Span.Len))
	case op == tape.Mul && in.Args[0] == in.Args[1]:
		return args[0].Abs().Mul(args[0].Abs())
	case op == tape.Sub && a.dominates(in.Args[1], in.Args[0]):
		return args[0].Sub(args[1]).Min(interval.Point(0))
	case op == tape.SinPi || op == tape.CosPi:
		return interval.Unit
	case op == tape.Erfc:
		return interval.Computed(math.Erfc(args[0].Lo)).Hull(interval.Computed(math.Erfc(args[0].Hi)))
	case op.Chooses():
		other := args[3]
		if op != tape.CondEqual && in.Args[3] == in.Args[0] {
			other = other.Max(interval.Point(args[1].Lo))
		} else if op != tape.CondEqual && in.Args[3] == in.Args[1] {
			other = other.Min(interval.Point(args[0].Hi))
		}
		return other.Hull(args[2])
	}
	if op, ok := TreeOp(in.Op); ok {
		return function.Bounds(op, args...)
	}
	return interval.All
}

// dominates reports whether id is a maximum of several values, of which other is one.
func (a *analysis) dominates(id, other tape.ID) bool {
	in := a.Instr(id)
	return in.Op == tape.Max && (slices.Contains(in.Operands(), other) || a.dominates(in.Args[0], other))
}

func count(n tape.Length) interval.Interval {
	if n.Known() {
		return interval.Point(float64(n.Const))
	}
	return interval.Interval{Lo: 1, Hi: 1 << 20}
}

func (a *analysis) loaded(id tape.ID, in tape.Instr) interval.Interval {
	switch kind := in.Source.Kind; {
	case kind == tape.FromTable:
		hull := interval.Interval{Lo: inf, Hi: -inf}
		for _, entry := range a.Entries(in) {
			hull = hull.Hull(a.bounds(entry))
		}
		return hull
	case kind != tape.FromParam:
		return interval.Interval{Lo: -a.Format.Huge, Hi: a.Format.Huge}
	case in.Source.Index < len(a.Params) && a.Params[in.Source.Index] != interval.All:
		return a.Params[in.Source.Index]
	case a.Nonnegative(id): // at 0 a parameter loses nothing to the range
		return interval.Interval{Lo: 1 / a.Format.Safe, Hi: a.Format.Safe}
	}
	return interval.Interval{Lo: -a.Format.Safe, Hi: a.Format.Safe}
}

// spill returns the least size of argument i of in where it arrives as an infinity, and Inf if it never does.
func (a *analysis) spill(in tape.Instr, i int) float64 {
	arg, huge := in.Args[i], a.format(in).Huge
	if a.most(arg) > huge && !a.IsUniform(arg) {
		return min(a.of(arg).spill, huge)
	}
	return a.of(arg).spill
}

func (a *analysis) spillOf(id tape.ID, in tape.Instr) float64 {
	if in.Stage == tape.Uniform || in.Op == tape.Load || a.InRange[id] {
		return inf
	}
	spill := inf
	if huge := a.format(in).Huge; a.most(id) > huge {
		spill = huge
		if a.cancels(in, huge) {
			return 0
		}
	}
	for i, arg := range in.Operands() {
		s, other := a.spill(in, i), in.Other(i)
		switch op := in.Op; {
		case s == inf, a.most(id) < s && op != tape.Sqrt && op != tape.Log && op != tape.Log1p && op != tape.Mul && op != tape.Div && op != tape.Pow:
			continue
		case op.Chooses() && i < 2, (divides(op) || op == tape.Pow) && i == 1:
			continue
		case op == tape.Sqrt, a.dividesBySum(in):
			s = math.Sqrt(s)
		case op == tape.Log || op == tape.Log1p:
			s = math.Log(max(s, 1))
		case op == tape.Exp:
			s = math.Exp(s)
		case op == tape.Pow:
			s = math.Pow(s, max(a.bounds(other).Lo, 0))
		case op == tape.Mul && arg == other:
			s *= s
		case op == tape.Mul && a.IsUniform(other) && a.least(other) == 0:
			s /= a.Format.Safe
		case op == tape.Mul && !a.related(arg, other):
			s *= a.least(other)
		case divides(op):
			s /= a.most(other)
		}
		spill = min(spill, s)
	}
	return spill
}

// cancels reports whether in adds huge terms of either sign, so that not even the sign of an infinity is sure.
func (a *analysis) cancels(in tape.Instr, huge float64) bool {
	u, v := a.bounds(in.Args[0]), a.bounds(in.Args[1])
	switch in.Op {
	case tape.Sum:
		v = u
	case tape.Sub:
		v = v.Neg()
	case tape.Add:
	default:
		return false
	}
	return u.Hi > huge && v.Lo < -huge || u.Lo < -huge && v.Hi > huge
}
