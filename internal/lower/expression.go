package lower

import (
	"math"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/lower/stabilize"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/internal/tape"
)

var functions = map[ast.Op]tape.Op{
	ast.OpNeg: tape.Neg, ast.OpAbs: tape.Abs, ast.OpSqrt: tape.Sqrt, ast.OpExp: tape.Exp, ast.OpLog: tape.Log,
	ast.OpSin: tape.Sin, ast.OpCos: tape.Cos, ast.OpTanh: tape.Tanh, ast.OpSinh: tape.Sinh, ast.OpCosh: tape.Cosh,
	ast.OpAsin: tape.Asin, ast.OpAcos: tape.Acos, ast.OpAtan: tape.Atan,
	ast.OpMin: tape.Min, ast.OpMax: tape.Max, ast.OpDiv0: tape.Div0,
}

func (l *lowerer) lower(n *ast.Node) vector {
	if v, ok := l.done[n.Key()]; ok {
		return v
	}
	outer := l.at
	if n.Pos().Line > 0 {
		l.at = n
	}
	if l.Len() > term.MaxSize {
		l.fail(n, "written out, the program is over the limit of %d operations", term.MaxSize)
	}
	v := l.translate(n)
	if !n.Uses(^ast.Uses(0)) && !n.IsVector() {
		if c, ok := l.Value(l.exact(v[0].value)); ok && !rt.Finite(c) {
			l.fail(n, "this constant is undefined, or too large for a finite float64")
		}
	}
	l.done[n.Key()], l.at = v, outer
	return v
}

func (l *lowerer) scalar(n *ast.Node) scaled { return l.lower(n)[0].value }

func (l *lowerer) translate(n *ast.Node) vector {
	if r, ok := term.Rational(n); ok {
		v, _ := r.Float64()
		return scalar(l.wrap(l.Constant(v)))
	}
	if unit, ok := stabilize.AsUnit(l.program, n); ok {
		return scalar(l.normalized(unit))
	}
	if meaning := term.Definition(n); meaning != nil {
		return l.lower(meaning)
	}
	switch n.Op() {
	case ast.OpPi:
		return scalar(scaled{factor{top: l.One, bottom: l.One, pi: true}, l.One})
	case ast.OpX, ast.OpY:
		source := tape.Source{Kind: tape.FromX}
		if n.Op() == ast.OpY && !l.Diagonal {
			source.Kind = tape.FromY
		}
		return l.array(source, l.value[0], l.program.Nonnegative())
	case ast.OpParam:
		param, _ := l.program.Param(n.Name())
		i := slices.IndexFunc(l.params, func(p tape.Param) bool { return p.Name == n.Name() })
		return l.array(tape.Source{Kind: tape.FromParam, Index: i}, l.value[i+1], param.Sign != ast.Real)
	case ast.OpVector:
		return l.literal(n)
	case ast.OpConcat:
		return l.concat(n)
	case ast.OpIndex, ast.OpSlice:
		return l.selection(n)
	case ast.OpDim:
		return l.lower(n.Arg(0)).fold(func(s segment) scaled { return l.wrap(l.Count(s.n)) }, l.add)
	case ast.OpSum:
		return l.lower(n.Arg(0)).fold(func(s segment) scaled { return l.sum(s.value, s.n) }, l.add)
	case ast.OpProd:
		return l.lower(n.Arg(0)).fold(func(s segment) scaled { return l.wrap(l.Reduce(tape.Prod, l.quick(s.value), s.n)) }, l.mul)
	case ast.OpFactorial:
		return l.factorial(n)
	case ast.OpSeries:
		return l.series(n)
	}
	return l.byElement(n)
}

func (l *lowerer) array(source tape.Source, n tape.Length, nonnegative bool) vector {
	return vector{{n, l.wrap(l.Load(source, tape.Span{Len: n}, nonnegative))}}
}

func (l *lowerer) byElement(n *ast.Node) vector {
	op, first := n.Op(), l.lower(n.Arg(0))
	if op.Takes(1) {
		return first.each(func(v scaled) scaled { return l.call(functions[op], v) })
	}
	f := func(u, v scaled) scaled { return l.binary(op, u, v) }
	switch second := l.lower(n.Arg(1)); {
	case !n.Arg(1).IsVector():
		return first.each(func(u scaled) scaled { return f(u, second[0].value) })
	case !n.Arg(0).IsVector():
		return second.each(func(v scaled) scaled { return f(first[0].value, v) })
	default:
		return l.zip(n, first, second, f)
	}
}

func (l *lowerer) binary(op ast.Op, u, v scaled) scaled {
	switch op {
	case ast.OpAdd:
		return l.add(u, v)
	case ast.OpSub:
		return l.add(u, v.negated())
	case ast.OpMul:
		return l.mul(u, v)
	case ast.OpDiv:
		return l.div(u, v)
	case ast.OpPow:
		return l.pow(u, v)
	}
	return l.wrap(l.Emit(functions[op], l.exact(u), l.exact(v)))
}

// whole returns the value of a scalar that shapes the tape, and so must be known now.
func (l *lowerer) whole(n *ast.Node) int {
	v, ok := l.Value(l.exact(l.scalar(n)))
	switch {
	case !ok && n.Uses(ast.UsesParam):
		l.fail(n, "%v shapes the computation, so its parameters must be bound now, and have no derivative", n)
	case !ok:
		panic(tape.Undecided{})
	case v != math.Floor(v) || math.Abs(v) >= 1<<30:
		l.fail(n, "%v is wanted as a whole number within the limit of 2^30", v)
	}
	return int(v)
}

func (l *lowerer) factorial(n *ast.Node) vector {
	const largest = 170 // whose factorial is a finite float64
	count := l.whole(n.Arg(0))
	if count < 0 || count > largest {
		l.fail(n, "factorial(%d) is undefined, or too large for a finite float64", count)
	}
	return l.lower(ast.New(ast.OpFactorial, term.Int(count)))
}

func (l *lowerer) series(n *ast.Node) vector {
	lo, hi := term.Int(l.whole(n.Arg(2))), term.Int(l.whole(n.Arg(3)))
	written, err := stabilize.Series(l.program, ast.New(ast.OpSeries, n.Arg(0), n.Arg(1), lo, hi).At(n.Pos()))
	if err != nil {
		panic(err)
	}
	return l.lower(written)
}

// normalized keeps two promises that rounding would break: equal points give
// exactly 1, and a valid kernel stays within [-1, 1].
func (l *lowerer) normalized(unit stabilize.Unit) scaled {
	// Well inside the promised accuracy, and well beyond what rounding does to a ratio near 1.
	slack := 0x1p-43
	if l.Float32 {
		slack = 0x1p-18
	}
	ratio := l.quick(l.scalar(unit.Value))
	apart := l.Emit(tape.Abs, l.Emit(tape.Sub, l.quick(l.scalar(unit.SelfX)), l.quick(l.scalar(unit.SelfY))))
	if unit.Bounded {
		top, bottom := l.Emit(tape.IfLess, l.Zero, apart, l.One, l.Constant(1-slack)), l.Constant(-1)
		ratio = l.Emit(tape.IfLess, top, ratio, l.One, ratio)
		return l.wrap(l.Emit(tape.IfLess, ratio, bottom, bottom, ratio))
	}
	reach := l.Emit(tape.IfLess, l.Zero, apart, l.Zero, l.Constant(slack))
	return l.wrap(l.Emit(tape.IfLess, l.Emit(tape.Abs, l.Emit(tape.Sub, ratio, l.One)), reach, l.One, ratio))
}
