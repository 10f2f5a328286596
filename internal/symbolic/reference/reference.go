// Package reference evaluates a tree as it was typed, slowly, with a bound on
// the rounding error. Counterexamples rest on it, every answer is tried on it, and
// tests compare the fast paths with it.
//
// It shares no rule with what it checks. Derivatives come from truncated Taylor series,
// taken on each side where a function is not smooth, and infinite series from
// partial sums with a bound on the rest. Where those cannot tell, the radius is infinite.
package reference

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/budget"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Values gives the points and the parameters. Each float64 counts as exact.
type Values struct {
	X, Y   []float64
	Params map[string][]float64

	// Program, if there is one, says where ranges end. A derivative is one-sided
	// there, and wherever its operand is undefined on the other side.
	Program *ast.Program
	Decimal bool // the bound values of Program stand for their decimals, as in a proof: 0.1 is a tenth
}

// Eval returns the value of the scalar n. An error means that the values do not
// fit n (a length, an index, a missing parameter), or that it takes too long.
// A derivative at a kink is undefined, and so is a series that diverges.
func Eval(n *ast.Node, at Values) (Ball, error) { return Within(allowance(), n, at) }

// Within is Eval on the caller's budget, in units of about a tenth of a microsecond.
func Within(b budget.Budget, n *ast.Node, at Values) (Ball, error) { return newFrame(b, at).scalar(n) }

// EvalIfDefined is Eval for a caller who needs the value only if there is one. Where
// rounding leaves open whether a root or an arc is defined, as in acos(cosine(x, x)),
// it bounds the values that are. A finite radius then does not certify that n is defined.
func EvalIfDefined(n *ast.Node, at Values) (Ball, error) {
	f := newFrame(allowance(), at)
	f.trusting = true
	return f.scalar(n)
}

func allowance() budget.Budget { return budget.New(context.Background(), 4*term.MaxSize) }

var errTooLong = errors.New("evaluation is over the limit on steps")

func (f frame) scalar(n *ast.Node) (Ball, error) {
	value, err := f.eval(n)
	if err == nil && f.steps.Exhausted() {
		err = errTooLong
	}
	if err != nil {
		return undefined, err
	}
	return value[0].ball, nil
}

// Constant returns the elements of a scalar or vector without points or parameters.
func Constant(n *ast.Node) ([]float64, error) {
	numbers, err := newFrame(allowance(), Values{}).eval(term.Rewrite(n, term.Folded))
	if err != nil {
		return nil, err
	}
	calculated := term.Find(n, func(n *ast.Node) bool { return term.Operand(n) != nil }) != nil
	value := make([]float64, len(numbers))
	for i, a := range numbers {
		if value[i] = a.ball.Mid; math.IsNaN(value[i]) || math.IsInf(value[i], 0) {
			return nil, errors.New("it is not a finite number")
		} else if calculated && !(a.ball.Rad <= 1e-13*math.Abs(value[i])) {
			return nil, errors.New("its series or derivative must be worked out first")
		}
	}
	return value, nil
}

// A frame is what the leaves of a tree stand for.
type frame struct {
	Program  *ast.Program
	x, y     []number
	params   map[string][]number
	counters map[string]int // the indices of the enclosing series
	nudges   []*nudge       // of the enclosing derivatives, outermost first

	known    map[ast.Key][]number // parts that hold no counter, and are worth keeping
	steps    budget.Budget
	trusting bool // see EvalIfDefined
}

func newFrame(b budget.Budget, at Values) frame {
	f := frame{Program: at.Program, x: exact(at.X), y: exact(at.Y), steps: b}
	f.params, f.known = make(map[string][]number, len(at.Params)), map[ast.Key][]number{}
	for name, value := range at.Params {
		f.params[name] = exact(value)
	}
	if at.Decimal {
		for _, param := range at.Program.Params() {
			for i, v := range param.Value[:min(len(param.Value), len(f.params[param.Name]))] {
				f.params[param.Name][i].ball = rational(term.Decimal(v).Rat())
			}
		}
	}
	return f
}

func exact(values []float64) []number {
	numbers := make([]number, len(values))
	for i, v := range values {
		numbers[i] = float(v)
	}
	return numbers
}

func given(name string, values []number) ([]number, error) {
	if len(values) == 0 {
		return nil, fmt.Errorf("%s has no value", name)
	}
	return values, nil
}

// element returns element i of a vector, or a scalar.
func element(v []number, i int) number { return v[min(i, len(v)-1)] }

// eval returns the elements of n, which the caller must not change. A scalar has one.
func (f frame) eval(n *ast.Node) ([]number, error) {
	const large = 16 // nodes
	if !f.steps.Spend(1) {
		return nil, errTooLong
	} else if n.Uses(ast.UsesCounter) || n.Size() < large && (f.counters == nil || n.Size() == 1) {
		return f.evalNew(n)
	} else if value, ok := f.known[n.Key()]; ok {
		return value, nil
	}
	value, err := f.evalNew(n)
	if err == nil {
		f.known[n.Key()] = value
	}
	return value, err
}

func (f frame) evalNew(n *ast.Node) ([]number, error) {
	switch n.Op() {
	case ast.OpNumber:
		return []number{{ball: rational(n.Rat())}}, nil
	case ast.OpPi:
		return []number{pi}, nil
	case ast.OpX:
		return given("x", f.x)
	case ast.OpY:
		return given("y", f.y)
	case ast.OpParam:
		return given(n.Name(), f.params[n.Name()])
	case ast.OpCounter:
		return []number{float(float64(f.counters[n.Name()]))}, nil
	case ast.OpInf:
		return nil, errors.New("inf is not a number")
	case ast.OpDiff:
		return f.diff(n.Arg(0), n.Arg(1))
	case ast.OpGrad, ast.OpDivergence:
		return f.byPoint(n)
	case ast.OpNormalize:
		return f.normalize(n.Arg(0))
	case ast.OpSeries:
		return f.series(n)
	}
	args, err := f.evalAll(n.Args())
	if err != nil {
		return nil, err
	}
	return f.apply(n, args)
}

func (f frame) evalAll(nodes []*ast.Node) ([][]number, error) {
	values := make([][]number, len(nodes))
	for i, n := range nodes {
		var err error
		if values[i], err = f.eval(n); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// normalize moves the points and leaves the tree, in which a derivative by x must stay one.
func (f frame) normalize(k *ast.Node) ([]number, error) {
	value, err := f.eval(k)
	if err != nil {
		return nil, err
	}
	scale := one
	for _, point := range [][]number{f.x, f.y} {
		f.x, f.y, f.known = point, point, map[ast.Key][]number{}
		diagonal, err := f.eval(k)
		if err != nil {
			return nil, err
		}
		scale = scale.times(byElement(ast.OpSqrt, diagonal[:1], f.trusting))
	}
	return []number{byElement(ast.OpDiv0, []number{value[0], scale}, f.trusting)}, nil
}

func wholes(scalars [][]number) ([]int, error) {
	ints := make([]int, len(scalars))
	for i, s := range scalars {
		v := s[0].ball.Mid
		if s[0] != float(math.Floor(v)) || math.Abs(v) >= 1<<30 {
			return nil, fmt.Errorf("%v is not a whole number", v)
		}
		ints[i] = int(v)
	}
	return ints, nil
}

func (f frame) apply(n *ast.Node, args [][]number) ([]number, error) {
	var result []number
	switch op := n.Op(); {
	case op == ast.OpVector, op == ast.OpConcat:
		for _, arg := range args {
			result = append(result, arg...)
		}
	case op == ast.OpIndex, op == ast.OpSlice:
		from, to, err := selected(op, len(args[0]), args[1:])
		return args[0][from:to], err
	case op == ast.OpDim:
		result = []number{float(float64(len(args[0])))}
	case op == ast.OpSum, op == ast.OpProd, op == ast.OpSqNorm, op == ast.OpNorm:
		result = []number{f.reduce(op, args[0])}
	case op == ast.OpDot:
		products, err := f.byElement(ast.OpMul, n, args)
		return []number{f.reduce(ast.OpSum, products)}, err
	case op == ast.OpSqDist, op == ast.OpDist, op == ast.OpL1Dist:
		differences, err := f.byElement(ast.OpSub, n, args)
		return []number{f.reduce(op, differences)}, err
	case op.ByElement(), op == ast.OpFactorial:
		return f.byElement(op, n, args)
	default:
		return nil, fmt.Errorf("%v has no reference value", op)
	}
	return result, nil
}

// reduce returns the sum, the product or a norm of v. For a distance, v is the difference.
func (f frame) reduce(op ast.Op, v []number) (total number) {
	f.steps.Spend(len(v) / 64)
	for i, a := range v {
		switch op {
		case ast.OpL1Dist:
			a = a.apply(ast.OpAbs)
		case ast.OpSqNorm, ast.OpNorm, ast.OpSqDist, ast.OpDist:
			a = a.times(a)
		}
		switch {
		case i == 0:
			total = a
		case op == ast.OpProd:
			total = total.times(a)
		default:
			total = total.plus(a)
		}
	}
	if op == ast.OpNorm || op == ast.OpDist {
		return byElement(ast.OpSqrt, []number{total}, f.trusting)
	}
	return total
}

// selected returns the range that an index or a slice takes of so many elements. Negative ones count from the end.
func selected(op ast.Op, length int, indices [][]number) (from, to int, err error) {
	bounds, err := wholes(indices)
	if err != nil {
		return 0, 0, err
	}
	for i, b := range bounds {
		if b < 0 {
			bounds[i] += length
		}
	}
	from, to = bounds[0], length
	if op == ast.OpIndex {
		to = from + 1
	} else if len(bounds) == 2 {
		to = bounds[1]
	}
	if from < 0 || from >= to || to > length {
		return 0, 0, fmt.Errorf("[%d:%d] selects nothing or runs past the end of %d elements", from, to, length)
	}
	return from, to, nil
}

// byElement applies op to the values of the arguments of n.
func (f frame) byElement(op ast.Op, n *ast.Node, args [][]number) ([]number, error) {
	length := 0
	for i, arg := range args {
		if !n.Arg(i).IsVector() {
			continue
		} else if length > 0 && len(arg) != length {
			return nil, fmt.Errorf("vectors of %d and %d elements meet", length, len(arg))
		}
		length = len(arg)
	}
	f.steps.Spend(length / 64)
	result, at := make([]number, max(1, length)), make([]number, len(args))
	for i := range result {
		for j, arg := range args {
			at[j] = element(arg, i)
		}
		result[i] = byElement(op, at, f.trusting)
	}
	return result, nil
}
