package lower

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/lower/stabilize"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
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
	Careful  bool // the points may be extreme, so the tape must not be Lenient
}

// ErrNeedsDim is wrapped by the error for a program that lowers only when its lengths are known.
var ErrNeedsDim = fault.Errorf("this depends on the number of columns or a parameter's length; give them with %v and %v", fault.Dim, fault.Param)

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
		tree, caveats, err := calculus.ForNumbers(p, out, o.Dim, stabilize.Balanced)
		if err != nil {
			return nil, err
		}
		trees[i], t.Caveats = tree, append(t.Caveats, caveats...)
	}
	baked := bakedParams(p, trees, o)
	for i, tree := range trees {
		trees[i] = stabilize.Rewrite(p, term.SetSomeParams(p, tree, func(name string) bool { return baked[name] }))
	}

	if err := (&lowerer{Options: o, program: p, inRange: map[tape.ID]bool{}}).fill(t, trees, baked); err != nil {
		return nil, err
	}
	if o.Symmetry && len(trees) == 1 && !o.Diagonal {
		t.Symmetric = t.RoundsSymmetrically() || provedSymmetric(p, trees[0], t.Dim)
	}
	return t, nil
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

// A lowerer turns trees into instructions.
type lowerer struct {
	Options
	arithmetic
	program  *ast.Program
	lengths  *shape.System
	params   []tape.Param
	done     map[occurrence]vector
	inRange  map[tape.ID]bool // written so that they need no guard
	at       *ast.Node        // the innermost node being lowered that has a place in the text
	inBranch bool             // of a conditional, so the node need not be defined
}

type occurrence struct {
	ast.Key
	inBranch bool
}

// A failure unwinds lowering, which recurses deeply.
type failure struct{ error }

func must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func (l *lowerer) fail(n *ast.Node, format string, args ...any) {
	if n.Pos().Line == 0 {
		n = l.at
	}
	must(term.Errorf(l.program, n, format, args...))
}

// needs fails with ErrNeedsDim unless the lengths decide what it asks.
func (l *lowerer) needs(decided bool) {
	if !decided {
		must(fmt.Errorf("%v: %w", l.at.Pos(), ErrNeedsDim))
	}
}

func (l *lowerer) fill(t *tape.Tape, trees []*ast.Node, baked map[string]bool) (err error) {
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case failure:
			err = stop.error
		default:
			panic(stop)
		}
	}()
	l.arithmetic, l.done, l.at = arithmetic{tape.NewBuilder(), l.Float32}, map[occurrence]vector{}, l.program.Body()
	for _, param := range l.program.Params() {
		if baked[param.Name] && !l.Bake {
			t.Baked = append(t.Baked, param.Name)
		}
		if !baked[param.Name] || !l.Bake {
			l.params = append(l.params, tape.Param{Name: param.Name, Vector: param.Vector})
		}
	}
	l.measure(t, trees)
	for _, tree := range trees {
		t.Outputs = append(t.Outputs, tape.Output{Value: l.quick(l.scalar(tree)), Param: -1})
	}
	t.Params, t.Checks = l.params, l.checks()
	if l.Grad {
		derivatives := l.gradient(t.Outputs[0].Value)
		if l.Options.Unroll {
			l.needs(!slices.ContainsFunc(l.params, func(p tape.Param) bool { return !p.Len.Known() }))
			derivatives = l.Builder.Unroll(derivatives, l.params)
		}
		t.Outputs = append(t.Outputs, derivatives...)
	}
	l.refine(t, len(trees))
	return l.Finish(t)
}
