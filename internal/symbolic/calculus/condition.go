package calculus

import (
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A Condition says where a series converges: just where every element of Value is
// above 0 or, unless Strict, equal to it.
type Condition struct {
	Value  *ast.Node
	Strict bool
	Series *ast.Node // as typed, with its place

	margin  *ast.Node // 1 - a or 1 + a, which Value is unless the condition is waived
	waivers []string
	zeros   []*ast.Node // that a waiver needs to be 0, so that the series may diverge next to it
}

func newCondition(op ast.Op, a *ast.Node, strict bool) Condition {
	margin := ast.New(op, term.One, a)
	return Condition{Value: margin, Strict: strict, margin: margin}
}

// String returns the condition as an inequality, such as "abs(dot(x, y)) < 1".
func (c Condition) String() string {
	relation, limit := "<", 1
	if c.margin.Op() == ast.OpAdd {
		relation, limit = ">", -1
	}
	if !c.Strict {
		relation += "="
	}
	text := fmt.Sprintf("%v %s %d", c.margin.Arg(1), relation, limit)
	for _, waiver := range c.waivers {
		text += " or " + waiver
	}
	return text
}

func (c Condition) with(change func(*ast.Node) *ast.Node) Condition {
	c.Value, c.margin = change(c.Value), change(c.margin)
	return c
}

func (c Condition) waived(value *ast.Node, where string, zeros ...*ast.Node) Condition {
	c.Value, c.waivers, c.zeros = value, append(slices.Clip(c.waivers), where), slices.Concat(c.zeros, zeros)
	return c
}

// along drops the waivers that the variables can leave. A derivative
// by them needs the series to converge next to a point, and not only at it.
func (c Condition) along(p *ast.Program, variables []*ast.Node) Condition {
	if w := newWorkspace(p, false); slices.ContainsFunc(c.zeros, func(zero *ast.Node) bool { return w.crossings(zero, variables) > 0 }) {
		c.Value, c.waivers, c.zeros = c.margin, nil, nil
	}
	return c
}

// inBranch returns the condition for a series in argument i of a conditional. It holds where the other branch is taken.
func (c Condition) inBranch(conditional *ast.Node, i int) Condition {
	args := []*ast.Node{conditional.Arg(0), conditional.Arg(1), term.One, term.One}
	if args[i] = c.Value; !conditional.Arg(i).IsVector() && c.Value.IsVector() {
		args[i] = c.pick(term.One, term.Int(-1))
	}
	return c.waived(ast.New(conditional.Op(), args...), "its branch is not taken")
}

// pick returns holds where the condition does, and elsewhere fails. A scalar needs it to hold of every element.
func (c Condition) pick(holds, fails *ast.Node) *ast.Node {
	if c.Value.IsVector() && !holds.IsVector() {
		return ifZero(ast.New(ast.OpSum, c.pickEach(term.Zero, term.One)), holds, fails)
	}
	return c.pickEach(holds, fails)
}

func (c Condition) pickEach(holds, fails *ast.Node) *ast.Node {
	if c.Strict {
		return ast.New(ast.OpIfLess, term.Zero, c.Value, holds, fails)
	}
	return ast.New(ast.OpIfLess, c.Value, term.Zero, fails, holds)
}

// always reports whether the condition is proved to hold everywhere.
func (c Condition) always(p *ast.Program) bool {
	s := algebra.SignOf(p, c.Value)
	return s.Positive() || s.Nonnegative() && !c.Strict
}

// Bound puts the bound values of p into conditions, and drops those that then always hold.
func Bound(p *ast.Program, conditions []Condition) ([]Condition, error) {
	conditions = slices.Clone(conditions)
	for i, c := range conditions {
		conditions[i] = c.with(func(n *ast.Node) *ast.Node { return term.SetParams(p, n) })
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
