// Package calculus works out derivatives and infinite series, so that the
// other packages never meet either.
package calculus

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// The faults of a series that is well formed. Each comes with an [*ast.Error].
var (
	ErrNoClosedForm = errors.New("no closed form is known for this series")
	ErrDiverges     = errors.New("this series is undefined")
)

type seriesError struct{ kind, placed error }

func (e seriesError) Error() string   { return e.placed.Error() }
func (e seriesError) Unwrap() []error { return []error{e.kind, e.placed} }

func fault(p *ast.Program, series *ast.Node, kind error, detail string) error {
	return seriesError{kind, term.Errorf(p, series, "%v: %s", kind, detail)}
}

// A Condition is what a series needs to converge: every element of Value is
// above 0 or, unless Strict, equal to it. Value is 1 - a or 1 + a.
type Condition struct {
	Value  *ast.Node
	Strict bool
	Series *ast.Node // as typed, with its place
}

// String returns the condition as an inequality, such as "abs(dot(x, y)) < 1".
func (c Condition) String() string {
	relation, limit := "<", 1
	if c.Value.Op() == ast.OpAdd {
		relation, limit = ">", -1
	}
	if !c.Strict {
		relation += "="
	}
	return fmt.Sprintf("%v %s %d", c.Value.Arg(1), relation, limit)
}

// Bound puts the bound values of p into conditions, and drops those that then always hold.
func Bound(p *ast.Program, conditions []Condition) ([]Condition, error) {
	conditions = slices.Clone(conditions)
	for i, c := range conditions {
		conditions[i].Value = term.SetParams(p, c.Value)
	}
	return open(p, conditions)
}

// open returns the conditions that may or may not hold. One that never does is an error.
func open(p *ast.Program, conditions []Condition) ([]Condition, error) {
	var undecided []Condition
	for _, c := range conditions {
		switch s := algebra.SignOf(p, c.Value); {
		case s.Positive(), s.Nonnegative() && !c.Strict:
		case s.Negative(), s.Nonpositive() && c.Strict:
			return nil, fault(p, c.Series, ErrDiverges, fmt.Sprintf("it converges only if %v, so it diverges everywhere", c))
		default:
			undecided = append(undecided, c)
		}
	}
	return undecided, nil
}

// Resolve works out every diff and infinite series in n. Parameters stay
// symbolic, and finite series may stay. The result is right where the conditions hold.
func Resolve(p *ast.Program, n *ast.Node) (*ast.Node, []Condition, error) {
	return resolve(p, n, false)
}

// ResolveForNumbers is Resolve for a tree that will be computed with and not
// reasoned about. Near 0, where a sum such as exp(t) - 1 - t cancels, it adds
// the terms themselves until the rest is below float64's rounding.
func ResolveForNumbers(p *ast.Program, n *ast.Node) (*ast.Node, []Condition, error) {
	return resolve(p, n, true)
}

func resolve(p *ast.Program, n *ast.Node, numeric bool) (*ast.Node, []Condition, error) {
	r := resolver{p: p, numeric: numeric}
	result := term.Transform(n, r.visit)
	return result, r.conditions, r.err
}

// maxNested is the weight of the largest finite series around an infinite one: about a hundred sums.
const maxNested = 30_000

type resolver struct {
	p          *ast.Program
	numeric    bool
	conditions []Condition
	doubtful   []*ast.Node // derivatives that may not exist everywhere
	err        error
}

func (r *resolver) visit(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
	if r.err != nil {
		return n
	}
	result, err := r.resolve(n, recur)
	if r.err == nil {
		r.err = err
	}
	if r.err != nil {
		return n
	}
	return result
}

func (r *resolver) resolve(n *ast.Node, recur func(*ast.Node) *ast.Node) (*ast.Node, error) {
	infinite := n.Op() == ast.OpSeries && n.Arg(3).Op() == ast.OpInf
	switch {
	case n.Op() == ast.OpNormalize:
		return r.normalized(n)
	case isDerivative(n):
		return r.derivative(n)
	case r.numeric && infinite && term.Contains(n.Arg(0), n.Arg(3)):
		exact, conditions, err := Resolve(r.p, n)
		r.require(conditions...)
		return exact, err
	case n.Op() == ast.OpSeries && !infinite && term.Contains(n, ast.New(ast.OpInf)):
		if term.Weight(n) > maxNested {
			return nil, fault(r.p, n, ErrNoClosedForm, "it holds more infinite series than the limit allows")
		}
		terms, err := term.Terms(r.p, n) // each has conditions of its own
		total := term.Zero
		for _, t := range terms {
			total = term.Add(total, recur(t))
		}
		return total, err
	}
	switch inner := n.Map(recur); {
	case r.err != nil:
		return n, nil
	case infinite:
		if slices.ContainsFunc(r.conditions, func(c Condition) bool { return term.Contains(c.Value, n.Arg(1)) }) {
			return nil, fault(r.p, n, ErrNoClosedForm, "the series inside it may not converge for each value of its index")
		}
		total, conditions, err := sumOf(r.p, inner, r.numeric)
		if err != nil {
			return nil, err
		}
		r.require(conditions...)
		return placed(total, n), nil
	default:
		return inner, nil
	}
}

// derivative works out n together with the derivatives inside it.
func (r *resolver) derivative(n *ast.Node) (*ast.Node, error) {
	exact := resolver{p: r.p}
	prepared := term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		switch {
		case n.Op() == ast.OpNormalize:
			return term.At(term.Transform(n, exact.visit), term.X, term.Y)
		case n.Op() == ast.OpSeries && term.Contains(n, ast.New(ast.OpInf)):
			return term.Transform(n, exact.visit)
		}
		return n.Map(recur)
	})
	if r.require(exact.conditions...); exact.err != nil {
		return nil, exact.err
	}
	result, doubtful, err := derivative(r.p, prepared, r.numeric)
	if err != nil {
		return nil, err
	} else if doubtful {
		r.doubtful = append(r.doubtful, n)
	}
	return placed(result, n), nil
}

// normalized also asks for convergence at (x, x) and (y, y).
func (r *resolver) normalized(n *ast.Node) (*ast.Node, error) {
	k, conditions, err := resolve(r.p, n.Arg(0), r.numeric)
	for _, c := range conditions {
		for _, at := range [][2]*ast.Node{{term.X, term.Y}, {term.X, term.X}, {term.Y, term.Y}} {
			r.require(Condition{term.At(c.Value, at[0], at[1]), c.Strict, c.Series})
		}
	}
	return n.Map(func(*ast.Node) *ast.Node { return k }), err
}

func (r *resolver) require(conditions ...Condition) {
	for _, c := range conditions {
		if !slices.ContainsFunc(r.conditions, func(d Condition) bool { return d.Value.Equal(c.Value) && d.Strict == c.Strict }) {
			r.conditions = append(r.conditions, c)
		}
	}
}

// placed gives the new parts of n the place of typed, for errors that come later.
func placed(n, typed *ast.Node) *ast.Node {
	return term.Rewrite(n, func(n *ast.Node) *ast.Node {
		if n.Pos() == (ast.Pos{}) {
			return n.At(typed.Pos())
		}
		return n
	})
}
