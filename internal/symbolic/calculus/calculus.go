// Package calculus works out derivatives and infinite series.
package calculus

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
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

// Resolve works out every derivative and infinite series in n. Parameters stay symbolic, and
// finite series may stay. The result is right where the conditions hold, and n is undefined elsewhere.
//
// Where a derivative may not exist, or the divergent parts of a series may cancel, the result
// holds it as typed, in a branch of its own. So no proof rests on what happens there.
func Resolve(p *ast.Program, n *ast.Node) (*ast.Node, []Condition, error) {
	return (&resolver{p: p}).all(n)
}

// Replacement is Resolve for a tree that will stand in for n. A derivative of dot(x, y)^a by a point
// exists at some zeros of the base where the power rule has no value, so there it stays as typed too.
func Replacement(p *ast.Program, n *ast.Node) (*ast.Node, []Condition, error) {
	return (&resolver{p: p, purpose: replacing}).all(n)
}

// ForClaims is Resolve for a side of an identity, which matters only where it is defined.
// A series whose divergent parts may cancel gets its closed form there too.
func ForClaims(p *ast.Program, n *ast.Node) (*ast.Node, []Condition, error) {
	return (&resolver{p: p, purpose: claiming}).all(n)
}

// ForFeatures is Resolve for a tree whose power series is wanted. The result is right
// only where each part of each series converges, so it has no case for parts that cancel.
func ForFeatures(p *ast.Program, n *ast.Node) (*ast.Node, []Condition, error) {
	return (&resolver{p: p, purpose: expanding}).all(n)
}

// ForNumbers is Resolve for a tree that will be computed with, on points of dim columns unless that is 0.
// The result is undefined wherever no value is known, and the caveats say where that is. Near 0, where
// a closed form such as exp(t) - 1 - t cancels, it adds terms until the rest is below float64's rounding.
// Derivatives use balance, unless it is nil.
func ForNumbers(p *ast.Program, n *ast.Node, dim int, balance Balancer) (tree *ast.Node, caveats []string, err error) {
	r := resolver{p: p, dim: dim, numeric: true, purpose: computing, balance: balance}
	tree, conditions, err := r.all(n)
	for _, c := range conditions {
		tree = c.pick(tree, undefined).At(c.Series.Pos())
		caveats = append(caveats, fmt.Sprintf("the series at %v converges only where %v", c.Series.Pos(), c))
	}
	return tree, append(caveats, r.caveats...), err
}

func (r *resolver) all(n *ast.Node) (*ast.Node, []Condition, error) {
	result := r.part(n)
	if r.err != nil {
		return result, nil, r.err
	}
	conditions, err := open(r.p, r.conditions)
	return result, conditions, err
}

// maxNested is the weight of the largest finite series around an infinite one: about a hundred sums.
const maxNested = 30_000

// A purpose says which of the functions above is at work.
type purpose uint8

const (
	reasoning purpose = iota
	replacing
	claiming
	expanding
	computing // nothing may stay as typed
)

type resolver struct {
	p         *ast.Program
	dim       int
	purpose   purpose
	numeric   bool        // the results need not suit the algebra
	variables []*ast.Node // of the derivatives around the tree
	balance   Balancer

	conditions []Condition
	caveats    []string
	err        error
}

func (r *resolver) part(n *ast.Node) *ast.Node { return term.Transform(n, r.visit) }

// aside resolves n on its own, and returns its conditions instead of noting them.
func (r *resolver) aside(n *ast.Node, numeric bool) (*ast.Node, []Condition) {
	inner := resolver{p: r.p, dim: r.dim, numeric: numeric, purpose: r.purpose, variables: r.variables, balance: r.balance}
	result := inner.part(n)
	if r.caveats = append(r.caveats, inner.caveats...); r.err == nil {
		r.err = inner.err
	}
	return result, inner.conditions
}

// exactly resolves n for the algebra to work on.
func (r *resolver) exactly(n *ast.Node) *ast.Node {
	result, conditions := r.aside(n, false)
	r.require(conditions...)
	return result
}

func isInfinite(n *ast.Node) bool { return n.Op() == ast.OpSeries && n.Arg(3).Op() == ast.OpInf }

func holds(n *ast.Node, test func(*ast.Node) bool) bool { return term.Find(n, test) != nil }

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
	switch {
	case n.Op() == ast.OpNormalize:
		return r.normalized(n)
	case term.IsDerivative(n):
		return r.derivative(n)
	case function.IsConditional(n.Op()) && holds(n, isInfinite):
		return r.branches(n, recur), nil
	case isInfinite(n):
		return r.series(n)
	case n.Op() == ast.OpSeries && holds(n, isInfinite):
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
	return n.Map(recur), nil
}

// branches resolves a conditional, whose series need converge only where their branch is taken.
func (r *resolver) branches(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
	args := n.Args()
	args[0], args[1] = recur(args[0]), recur(args[1])
	for i := 2; i < len(args); i++ {
		var conditions []Condition
		args[i], conditions = r.aside(args[i], r.numeric)
		for _, c := range conditions {
			r.require(c.inBranch(ast.New(n.Op(), args...), i))
		}
	}
	return ast.New(n.Op(), args...).At(n.Pos())
}

func (r *resolver) series(n *ast.Node) (*ast.Node, error) {
	terms, conditions := r.aside(n.Arg(0), false)
	if r.err != nil {
		return nil, r.err
	} else if slices.ContainsFunc(conditions, func(c Condition) bool { return term.Contains(c.Value, n.Arg(1)) }) {
		return nil, fault(r.p, n, ErrNoClosedForm, "the series inside it may not converge for each value of its index")
	}
	r.require(conditions...)
	s, err := sumOf(r.p, ast.New(ast.OpSeries, terms, n.Arg(1), r.exactly(n.Arg(2)), n.Arg(3)).At(n.Pos()), r.numeric, r.purpose == expanding)
	if err != nil {
		return nil, err
	} else if !s.partial || r.purpose == expanding {
		for _, c := range s.conditions {
			r.require(c.along(r.p, r.variables))
		}
		return placed(s.value, n), nil
	}
	elsewhere := n
	if r.purpose == computing {
		elsewhere = undefined
	} else if r.purpose == claiming {
		return placed(s.continued(n), n), nil
	}
	for _, c := range s.conditions {
		s.value = c.pick(s.value, elsewhere)
		r.caveats = append(r.caveats, fmt.Sprintf("the series at %v has a known sum only where %v", n.Pos(), c))
	}
	return placed(s.value, n), nil
}

// derivative works out n together with the derivatives inside it.
func (r *resolver) derivative(n *ast.Node) (*ast.Node, error) {
	defer func(outer []*ast.Node) { r.variables = outer }(r.variables)
	r.variables = slices.Concat(r.variables, variablesIn(n))
	prepared := term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		if op := n.Op(); op == ast.OpNormalize || (op == ast.OpSeries || function.IsConditional(op)) && holds(n, isInfinite) {
			return r.exactly(n)
		}
		return n.Map(recur)
	})
	if r.err != nil {
		return nil, r.err
	} else if series := term.Find(prepared, isInfinite); series != nil {
		return nil, fault(r.p, series, ErrNoClosedForm, "its parts may diverge and cancel, so its derivative is not known")
	}
	w := newWorkspace(r.p, r.purpose == computing)
	w.total = r.purpose == replacing && holds(n, isByPoint)
	result, doubtful, err := w.derivative(term.At(prepared, term.X, term.Y), r.dim) // which writes normalize out
	if err != nil {
		return nil, err
	} else if doubtful {
		r.caveats = append(r.caveats, fmt.Sprintf("the derivative at %v has a value only where it is known to exist", n.Pos()))
	}
	return placed(r.balanced(prepared, result), n), nil
}

// normalized also asks for convergence at (x, x) and (y, y).
func (r *resolver) normalized(n *ast.Node) (*ast.Node, error) {
	k, conditions := r.aside(n.Arg(0), r.numeric)
	for _, c := range conditions {
		for _, at := range [][2]*ast.Node{{term.X, term.Y}, {term.X, term.X}, {term.Y, term.Y}} {
			r.require(c.with(func(n *ast.Node) *ast.Node { return term.At(n, at[0], at[1]) }))
		}
	}
	if left := term.Find(k, isByPoint); left != nil && r.err == nil { // putting x for y in it would change its meaning
		return nil, seriesError{ErrNoClosedForm, term.Errorf(r.p, left, "this derivative may not exist at equal points, where normalize needs it")}
	}
	return n.Map(func(*ast.Node) *ast.Node { return k }), nil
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
