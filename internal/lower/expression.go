package lower

import (
	"cmp"
	"fmt"
	"math"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/lower/stabilize"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/internal/tape"
)

func (l *lowerer) lower(n *ast.Node) vector {
	key := occurrence{n.Key(), l.inBranch}
	if v, ok := l.done[key]; ok {
		return v
	}
	defer l.enter(n, l.Len())()
	v := l.translate(n)
	if !n.Uses(^ast.Uses(0)) && !n.IsVector() {
		if c, ok := l.Value(l.exact(v[0].value)); ok && !rt.Finite(c) {
			v = l.undefined(n, "this constant")
		}
	}
	l.done[key] = v
	return v
}

// enter makes n the place of any error until leave is called, and checks the size reached so far.
func (l *lowerer) enter(n *ast.Node, size int) (leave func()) {
	outer := l.at
	if n.Pos().Line > 0 {
		l.at = n
	}
	if size > term.MaxSize {
		l.fail(n, "written out, the program is over the limit of %d operations", term.MaxSize)
	}
	return func() { l.at = outer }
}

// undefined is an error, except in a branch, which may never be taken.
func (l *lowerer) undefined(n *ast.Node, what string) vector {
	if !l.inBranch {
		l.fail(n, "%s is undefined, or too large for a finite float64", what)
	}
	return l.single(l.wrap(l.Emit(tape.Div, l.Zero, l.Zero)))
}

func (l *lowerer) scalar(n *ast.Node) scaled { return l.lower(n)[0].value }

func (l *lowerer) translate(n *ast.Node) vector {
	if r, ok := term.Rational(n); ok {
		v, _ := r.Float64()
		return l.single(l.wrap(l.Constant(v)))
	}
	if unit, ok := stabilize.AsUnit(l.program, n); ok {
		return l.single(l.normalized(unit))
	}
	if meaning := cmp.Or(stabilize.Chord(n), term.Definition(n)); meaning != nil {
		return l.lower(meaning)
	}
	switch n.Op() {
	case ast.OpPi:
		return l.single(scaled{factor{top: l.One, bottom: l.One, pi: true}, l.One})
	case ast.OpX, ast.OpY:
		source := tape.Source{Kind: tape.FromX}
		if n.Op() == ast.OpY && !l.Diagonal {
			source.Kind = tape.FromY
		}
		return l.array(n, source, l.program.Nonnegative())
	case ast.OpParam:
		param, _ := l.program.Param(n.Name())
		return l.array(n, tape.Source{Kind: tape.FromParam, Index: l.paramIndex(n)}, param.Sign != ast.Real)
	case ast.OpVector:
		return l.literal(n)
	case ast.OpConcat:
		return l.concat(n)
	case ast.OpIndex, ast.OpSlice:
		return l.selection(n)
	case ast.OpDim:
		return l.fold(n, func(_ scaled, count tape.Length) scaled { return l.wrap(l.Count(count)) }, l.add)
	case ast.OpSum:
		return l.fold(n, l.sum, l.add)
	case ast.OpProd:
		return l.fold(n, func(v scaled, count tape.Length) scaled { return l.wrap(l.Reduce(tape.Prod, l.quick(v), count)) }, l.mul)
	case ast.OpFactorial:
		return l.factorial(n)
	case ast.OpSeries:
		return l.lower(l.lengths.Sum(n))
	}
	return l.byElement(n)
}

func (l *lowerer) array(n *ast.Node, source tape.Source, nonnegative bool) vector {
	length := l.length(n)
	return vector{{length, l.wrap(l.Load(source, tape.Span{Len: l.onTape(length)}, nonnegative))}}
}

func (l *lowerer) byElement(n *ast.Node) vector {
	var args []vector
	outer := l.inBranch
	for i, arg := range n.Args() {
		l.inBranch = outer || function.IsConditional(n.Op()) && i >= 2
		args = append(args, l.lower(arg))
	}
	l.inBranch = outer
	return l.zip(n, args, func(elements []scaled) scaled { return l.apply(n.Op(), elements) })
}

func (l *lowerer) apply(op ast.Op, args []scaled) scaled {
	instruction, _ := tape.Named(op.String())
	switch op {
	case ast.OpNeg:
		return args[0].negated()
	case ast.OpAdd:
		return l.add(args[0], args[1])
	case ast.OpSub:
		return l.add(args[0], args[1].negated())
	case ast.OpMul:
		return l.mul(args[0], args[1])
	case ast.OpDiv:
		return l.div(args[0], args[1])
	case ast.OpPow:
		return l.pow(args[0], args[1])
	case ast.OpMaternSq:
		return l.matern(args[0], args[1])
	case ast.OpIfLess:
		instruction = tape.CondLess
	case ast.OpIfEqual:
		instruction = tape.CondEqual
	}
	if len(args) == 1 {
		return l.call(instruction, args[0])
	}
	ids := make([]tape.ID, len(args))
	for i, arg := range args {
		ids[i] = l.exact(arg)
	}
	return l.wrap(l.Emit(instruction, ids...))
}

// whole returns the value of a scalar that shapes the tape, and so must be known now.
func (l *lowerer) whole(n *ast.Node) int {
	known := l.lengths.WithDims(n)
	must(l.lengths.Add()) // a contradiction would make the lengths meaningless
	if known.Uses(ast.UsesParam) {
		l.fail(n, "%v shapes the computation, so its parameters must be bound now, and have no derivative", n)
	}
	l.needs(!known.Uses(ast.UsesDim))
	v, err := reference.Constant(known)
	if err != nil || v[0] != math.Floor(v[0]) || math.Abs(v[0]) >= 1<<30 {
		l.fail(n, "%v is wanted as a whole number within the limit of 2^30", n)
	}
	return int(v[0])
}

func (l *lowerer) factorial(n *ast.Node) vector {
	const largest = 170 // whose factorial is a finite float64
	count := l.whole(n.Arg(0))
	if count < 0 || count > largest {
		return l.undefined(n, fmt.Sprintf("factorial(%d)", count))
	}
	return l.lower(ast.New(ast.OpFactorial, term.Int(count)))
}

// series writes out a series of any length, for the analysis of lengths and for lowering alike.
func (l *lowerer) series(lengths *shape.System, n *ast.Node) *ast.Node {
	defer l.enter(n, lengths.Measured()/2)() // not every subtree becomes an instruction
	lo, hi := term.Int(l.whole(n.Arg(2))), term.Int(l.whole(n.Arg(3)))
	written, err := stabilize.Series(l.program, ast.New(ast.OpSeries, n.Arg(0), n.Arg(1), lo, hi).At(n.Pos()))
	must(err)
	return written
}
