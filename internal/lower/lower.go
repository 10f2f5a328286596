package lower

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/lower/stabilize"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/internal/tape"
)

// Options say what tape is wanted.
type Options struct {
	Dim      int  // the number of columns; 0 for any
	Float32  bool // the tape will run in float32
	Bake     bool // bound values become constants, and their parameters leave Tape.Params
	Grad     bool // add the derivatives of the first output by every parameter
	Unroll   bool // one scalar derivative for each element of each parameter, in order
	Diagonal bool // y is x, so nothing is in the Right or Pair stage
	Symmetry bool // try to prove Tape.Symmetric, which can take longer than the rest
}

// ErrNeedsDim is wrapped by the error for a program that lowers only when its lengths are known.
var ErrNeedsDim = errors.New("this depends on the number of columns or a parameter's length")

// Kernel returns the tape of a kernel.
func Kernel(p *ast.Program, o Options) (*tape.Tape, error) {
	return Scalars(p, []*ast.Node{p.Body()}, o)
}

// Scalars returns a tape with an output for each of several scalars in the parameters of p.
func Scalars(p *ast.Program, outputs []*ast.Node, o Options) (*tape.Tape, error) {
	if p == nil || p.Body() == nil {
		return nil, errors.New("there is no program")
	}
	t := &tape.Tape{}
	trees := make([]*ast.Node, len(outputs))
	for i, out := range outputs {
		tree, conditions, err := calculus.ResolveForNumbers(p, out)
		if err != nil {
			return nil, err
		}
		trees[i] = enforce(t, tree, conditions)
	}
	baked := bakedParams(p, trees, o)
	for i, tree := range trees {
		trees[i] = stabilize.Rewrite(p, bake(p, tree, baked))
	}

	l := &lowerer{Options: o, program: p}
	l.declare(t, baked)
	for {
		if again, err := l.attempt(t, trees); err != nil {
			return nil, err
		} else if !again {
			t.Symmetric = o.Symmetry && len(trees) == 1 && !o.Diagonal && provedSymmetric(p, trees[0], t.Dim)
			return t, nil
		}
	}
}

// enforce adds a term that is 0 where the series converge, and NaN elsewhere.
func enforce(t *tape.Tape, n *ast.Node, conditions []calculus.Condition) *ast.Node {
	for _, c := range conditions {
		guard := ast.OpSqrt
		if c.Strict {
			guard = ast.OpLog
		}
		t.Caveats = append(t.Caveats, fmt.Sprintf("the series at %v converges only where %v", c.Series.Pos(), c))
		guarded := ast.New(ast.OpSum, ast.New(guard, ast.New(ast.OpMin, c.Value, term.One)))
		n = ast.New(ast.OpAdd, n, ast.New(ast.OpMul, term.Zero, guarded).At(c.Series.Pos()))
	}
	return n
}

// bakedParams chooses the bound parameters that become constants. Without
// o.Bake they are those that shape the tape: the ends of series, factorials,
// exponents that multiplication can serve, and scales too extreme to be moved.
func bakedParams(p *ast.Program, trees []*ast.Node, o Options) map[string]bool {
	var counts, powers []*ast.Node
	for n := range term.All(trees...) {
		switch n.Op() {
		case ast.OpSeries:
			counts = append(counts, n.Args()[2:]...)
		case ast.OpFactorial:
			counts = append(counts, n.Arg(0))
		case ast.OpPow:
			powers = append(powers, n.Arg(1))
		}
	}
	shaping, exponents := term.Names(ast.OpParam, counts...), term.Names(ast.OpParam, powers...)
	baked := map[string]bool{}
	for _, param := range p.Params() {
		if param.Value == nil {
			continue
		}
		v := param.Value[0]
		useful := !param.Vector && (exponents[param.Name] && v == math.Floor(v) || v != 0 && !InSafeRange(v, o.Float32))
		baked[param.Name] = o.Bake || !o.Grad && (shaping[param.Name] || useful)
	}
	return baked
}

func bake(p *ast.Program, n *ast.Node, baked map[string]bool) *ast.Node {
	return term.Rewrite(n, func(n *ast.Node) *ast.Node {
		if n.Op() == ast.OpParam && baked[n.Name()] {
			return term.SetParams(p, n)
		}
		return n
	})
}

// A lowerer turns trees into instructions.
type lowerer struct {
	Options
	arithmetic
	lengths
	program *ast.Program
	params  []tape.Param
	done    map[ast.Key]vector
	at      *ast.Node // the innermost node being lowered that has a place in the text
}

// declare lists the tape's parameters, and what is known of their lengths and the points'.
func (l *lowerer) declare(t *tape.Tape, baked map[string]bool) {
	lengthOf := func(n int) tape.Length {
		if n == 0 {
			return tape.Length{Scale: 1, Var: len(l.value)}
		}
		return tape.Fixed(n)
	}
	l.value = append(l.value, lengthOf(l.Dim))
	for _, param := range l.program.Params() {
		if baked[param.Name] {
			if l.Bake {
				continue
			}
			t.Baked = append(t.Baked, param.Name)
		}
		n := len(param.Value)
		if !param.Vector {
			n = 1
		}
		l.params, l.value = append(l.params, tape.Param{Name: param.Name, Vector: param.Vector}), append(l.value, lengthOf(n))
	}
}

func (l *lowerer) fail(n *ast.Node, format string, args ...any) {
	if n.Pos().Line == 0 {
		n = l.at
	}
	panic(term.Errorf(l.program, n, format, args...))
}

// attempt fills t, unless it learns a length on the way and must be called again.
func (l *lowerer) attempt(t *tape.Tape, trees []*ast.Node) (again bool, err error) {
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case solved:
			again = true
		case tape.Undecided:
			err = fmt.Errorf("%v: %w", l.at.Pos(), ErrNeedsDim)
		case *ast.Error:
			err = stop
		default:
			panic(stop)
		}
	}()
	l.arithmetic, l.done, l.at = arithmetic{tape.NewBuilder(l.Bake), l.Float32}, map[ast.Key]vector{}, l.program.Body()
	l.least, l.bounds = slices.Repeat([]int{1}, len(l.value)), nil

	var outputs []tape.Output
	for _, tree := range trees {
		outputs = append(outputs, tape.Output{Value: l.quick(l.scalar(tree)), Param: -1})
	}
	for i := range l.params {
		l.params[i].Len = l.value[i+1]
	}
	if l.Grad {
		derivatives := l.Gradient(outputs[0].Value)
		if l.Options.Unroll {
			derivatives = l.Builder.Unroll(derivatives, l.params)
		}
		outputs = append(outputs, derivatives...)
	}
	t.Outputs, t.Params, t.Checks = outputs, l.params, slices.Concat(l.equations, l.bounds)
	if l.value[0].Known() {
		t.Dim = l.value[0].Const
	}
	l.Finish(t)
	return false, nil
}
