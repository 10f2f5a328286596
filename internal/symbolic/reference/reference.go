// Package reference evaluates a tree as it was typed, slowly, with a bound on
// the rounding error. Counterexamples rest on it, and tests compare the fast
// paths with it.
package reference

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/budget"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Values gives the points and the parameters. Each float64 counts as exact.
type Values struct {
	X, Y   []float64
	Params map[string][]float64
}

// Eval returns the value of the scalar n. An error means that the values do not
// fit n (a length, an index, a missing parameter), that it takes too long, or
// that n still holds a diff or an infinite series.
func Eval(n *ast.Node, at Values) (Ball, error) { return frame{Values: at}.scalar(n) }

// EvalIfDefined is Eval for a caller who needs the value only if there is one. Where
// rounding leaves open whether a root or an arc is defined, as in acos(cosine(x, x)),
// it bounds the values that are. A finite radius then does not certify that n is defined.
func EvalIfDefined(n *ast.Node, at Values) (Ball, error) {
	return frame{Values: at, trusting: true}.scalar(n)
}

func (f frame) scalar(n *ast.Node) (Ball, error) {
	value, err := f.elements(n)
	if err != nil {
		return undefined, err
	}
	return value[0], nil
}

// Constant returns the elements of a scalar or vector without points or parameters.
func Constant(n *ast.Node) ([]float64, error) {
	balls, err := frame{}.elements(term.Rewrite(n, term.Folded))
	if err != nil {
		return nil, err
	}
	value := make([]float64, len(balls))
	for i, b := range balls {
		if value[i] = b.Mid; math.IsNaN(b.Mid) || math.IsInf(b.Mid, 0) {
			return nil, errors.New("it is not a finite number")
		}
	}
	return value, nil
}

func (f frame) elements(n *ast.Node) ([]Ball, error) {
	f.steps = budget.New(context.Background(), 4*term.MaxSize)
	return f.eval(n)
}

// A frame is Values with the indices of the enclosing series.
type frame struct {
	Values
	counters map[string]int
	steps    budget.Budget
	trusting bool // see EvalIfDefined
}

func exact(name string, values []float64) ([]Ball, error) {
	if len(values) == 0 {
		return nil, fmt.Errorf("%s has no value", name)
	}
	balls := make([]Ball, len(values))
	for i, v := range values {
		balls[i].Mid = v
	}
	return balls, nil
}

// eval returns the elements of n; a scalar has one.
func (f frame) eval(n *ast.Node) ([]Ball, error) {
	if !f.steps.Spend(1) {
		return nil, errors.New("evaluation is over the limit on steps")
	}
	switch n.Op() {
	case ast.OpNumber:
		return []Ball{number(n.Rat())}, nil
	case ast.OpPi:
		return []Ball{{math.Pi, ulp}}, nil
	case ast.OpX:
		return exact("x", f.X)
	case ast.OpY:
		return exact("y", f.Y)
	case ast.OpParam:
		return exact(n.Name(), f.Params[n.Name()])
	case ast.OpCounter:
		return []Ball{{Mid: float64(f.counters[n.Name()])}}, nil
	case ast.OpInf, ast.OpDiff:
		return nil, fmt.Errorf("%v must be worked out before it is evaluated", n.Op())
	case ast.OpNormalize:
		return f.eval(term.Normalized(n.Arg(0)))
	case ast.OpSeries:
		return f.series(n)
	}
	if meaning := term.Definition(n); meaning != nil {
		return f.eval(meaning)
	}
	args, err := f.evalAll(n.Args())
	if err != nil {
		return nil, err
	}
	return f.apply(n, args)
}

func (f frame) evalAll(nodes []*ast.Node) ([][]Ball, error) {
	values := make([][]Ball, len(nodes))
	for i, n := range nodes {
		var err error
		if values[i], err = f.eval(n); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (f frame) series(n *ast.Node) ([]Ball, error) {
	ends, err := f.evalAll(n.Args()[2:])
	if err != nil {
		return nil, err
	}
	bounds, err := wholes(ends)
	if err != nil {
		return nil, err
	}
	outer := f.counters
	f.counters = map[string]int{}
	maps.Copy(f.counters, outer)

	// The first term gives the length, even when the range is empty.
	var total []Ball
	for i := bounds[0]; i <= bounds[1] || total == nil; i++ {
		f.counters[n.Arg(1).Name()] = i
		summand, err := f.eval(n.Arg(0))
		if err != nil && (i <= bounds[1] || n.IsVector()) {
			return nil, err
		}
		if total == nil {
			total = make([]Ball, max(1, len(summand)))
		}
		if i <= bounds[1] {
			for j := range total {
				total[j] = guarded2(add, total[j], summand[min(j, len(summand)-1)])
			}
		}
	}
	return total, nil
}

func wholes(scalars [][]Ball) ([]int, error) {
	ints := make([]int, len(scalars))
	for i, s := range scalars {
		if s[0].Rad != 0 || s[0].Mid != math.Floor(s[0].Mid) || math.Abs(s[0].Mid) >= 1<<30 {
			return nil, fmt.Errorf("%v is not a whole number", s[0].Mid)
		}
		ints[i] = int(s[0].Mid)
	}
	return ints, nil
}

func (f frame) apply(n *ast.Node, args [][]Ball) ([]Ball, error) {
	var result []Ball
	switch op := n.Op(); op {
	case ast.OpVector, ast.OpConcat:
		for _, arg := range args {
			result = append(result, arg...)
		}
	case ast.OpIndex, ast.OpSlice:
		return selection(op, args[0], args[1:])
	case ast.OpDim:
		result = []Ball{{Mid: float64(len(args[0]))}}
	case ast.OpSum, ast.OpProd:
		combine, total := add, args[0][0]
		if op == ast.OpProd {
			combine = mul
		}
		for _, b := range args[0][1:] {
			total = guarded2(combine, total, b)
		}
		result = []Ball{total}
	default:
		return f.byElement(n, args)
	}
	return result, nil
}

func selection(op ast.Op, v []Ball, indices [][]Ball) ([]Ball, error) {
	bounds, err := wholes(indices)
	if err != nil {
		return nil, err
	}
	from, to := bounds[0], len(v)
	if op == ast.OpIndex {
		to = from + 1
	} else if len(bounds) == 2 {
		to = bounds[1]
	}
	if from < 0 || from >= to || to > len(v) {
		return nil, fmt.Errorf("[%d:%d] selects nothing or runs past the end of %d elements", from, to, len(v))
	}
	return v[from:to], nil
}

func (f frame) byElement(n *ast.Node, args [][]Ball) ([]Ball, error) {
	length := 0
	for i, arg := range args {
		if !n.Arg(i).IsVector() {
			continue
		} else if length > 0 && len(arg) != length {
			return nil, fmt.Errorf("vectors of %d and %d elements meet", length, len(arg))
		}
		length = len(arg)
	}
	result, at := make([]Ball, max(1, length)), make([]Ball, len(args))
	for i := range result {
		for j, arg := range args {
			at[j] = arg[min(i, len(arg)-1)]
		}
		switch op := n.Op(); {
		case function.IsConditional(op):
			result[i] = conditional(op, at)
		case len(at) == 1:
			result[i] = guarded(op, at[0], f.trusting)
		default:
			result[i] = guarded2(binary[op], at[0], at[1])
		}
	}
	return result, nil
}
