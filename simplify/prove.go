package simplify

import (
	"context"
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/prove/examine"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A Proof is the answer to a claim that two kernels are equal.
type Proof struct {
	Verdict     Verdict
	Reason      string // why the verdict is Unknown
	Assumptions []string

	// Steps simplify the left side, then the right. If the two still differ in
	// form, a last step compares them where both sides of the claim are defined.
	Steps          []Step
	Counterexample *Counterexample // with the verdict Disproved
}

// Prove decides whether the two sides of a claim, from [grammar.ParseClaim], are
// equal. They are if they agree wherever both are defined, in every dimension
// that both allow, and they are both defined somewhere.
func Prove(ctx context.Context, left, right *ast.Program, options ...Option) (*Proof, error) {
	s, err := configure(options, left, right)
	if err != nil {
		return nil, err
	}
	p, err := together(left, right)
	if err != nil {
		return nil, err
	}
	c := &claim{program: p, dim: s.dim}
	for i, side := range []*ast.Program{left, right} {
		err := c.addSide(i, side.Body())
		if reason, ok := unsummed(err); ok {
			return &Proof{Verdict: Unknown, Reason: reason, Assumptions: assumptions(p, s.dim, nil), Steps: []Step{}}, nil
		} else if err != nil {
			return nil, err
		}
	}
	proof := c.decide(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return proof, nil
}

// together returns a program with the assumptions of both sides, which must not conflict.
func together(left, right *ast.Program) (*ast.Program, error) {
	params := left.Params()
	for _, param := range right.Params() {
		other, shared := left.Param(param.Name)
		if !shared {
			params = append(params, param)
		} else if other.Sign != param.Sign || other.Vector != param.Vector || other.Rows != param.Rows || !slices.Equal(other.Value, param.Value) {
			return nil, fmt.Errorf("the two sides describe parameter %s differently", param.Name)
		}
	}
	return ast.NewProgram(left.Body(), params, left.Nonnegative() || right.Nonnegative(), left.Source())
}

// A claim is two sides with their derivatives and series worked out.
type claim struct {
	program     *ast.Program
	dim         int
	derivations [2]*derivation
	conditions  []calculus.Condition

	typed [2]*ast.Node
	sides [2]*ast.Node // with the bound values put in, and defined only where the operands of typed are
}

func (c *claim) difference() *ast.Node { return ast.New(ast.OpSub, c.sides[:]...) }

// has reports whether some part of the claim as typed passes the test.
func (c *claim) has(test func(*ast.Node) bool) bool {
	return term.Find(c.typed[0], test) != nil || term.Find(c.typed[1], test) != nil
}

func (c *claim) addSide(i int, body *ast.Node) error {
	p, err := term.WithBody(c.program, body)
	if err != nil {
		return err
	}
	d, conditions, err := begin(p, c.dim, calculus.ForClaims)
	if err != nil {
		return err
	}
	c.typed[i], c.derivations[i], c.conditions = body, d, append(c.conditions, conditions...)
	side, _, err := calculus.ForClaims(p, term.Rewrite(body, keepDomain))
	if err == nil {
		c.sides[i] = term.SetParams(p, side)
	}
	return err
}

// keepDomain adds 0 times the operand to a derivative or a series, whose closed
// form may be defined in more places than it is.
func keepDomain(n *ast.Node) *ast.Node {
	operand := term.Operand(n)
	if operand == nil {
		return n
	}
	if operand.IsVector() && !n.IsVector() {
		operand = ast.New(ast.OpSum, operand)
	}
	return ast.New(ast.OpAdd, n, ast.New(ast.OpMul, term.Zero, operand))
}

// decide looks briefly for a counterexample, then for a proof, then at length for a counterexample.
func (c *claim) decide(ctx context.Context) *Proof {
	proof := &Proof{Verdict: Unknown, Assumptions: assumptions(c.program, c.dim, c.conditions), Steps: []Step{}}
	shapes, err := shape.Of(c.program, c.dim, c.sides[:]...)
	if err != nil {
		proof.Reason = "no number of columns suits both sides"
		return proof
	}
	proof.Assumptions = withColumns(proof.Assumptions, c.dim, shapes)
	scope := func() *algebra.Scope { return scopeOf(ctx, c.program, c.dim, c.conditions) }
	search, prover := newSearch(ctx, c, shapes), scope()
	search.run(briefly)
	how, equal := "", false
	if search.found == nil {
		how, equal = prover.Prove(c.sides[0], c.sides[1])
	}
	defined := func() bool { // the formula for a derivative has values at kinks, where the derivative has none
		return search.defined || len(c.conditions) == 0 && !search.kinked && scope().Defined(c.difference())
	}
	if !equal || !defined() {
		search.run(atLength)
	}
	switch {
	case search.found != nil:
		proof.Verdict, proof.Counterexample = Disproved, search.smallest()
		proof.Assumptions = withColumns(assumptions(c.program, c.dim, nil), c.dim, shapes) // the series converge there, whatever their closed forms need
	case !equal && prover.Exhausted():
		proof.Reason = "the budget ran out, and no counterexample was found"
	case !defined():
		proof.Reason = "no point was found where both sides are defined"
	case equal:
		if err := examine.New(ctx, c.program, c.dim, c.typed[:]...).Equal("the proof", c.typed[0], c.typed[1]); err != nil {
			proof.Reason = err.Error()
			break
		}
		proof.Verdict = Proved
		proof.Assumptions = withDomain(proof.Assumptions, scope().Conditions(c.sides[:]...))
		proof.Steps = named(scope(), c.steps(scope(), how))
	default:
		proof.Reason = "no rule applies, and no counterexample was found"
	}
	return proof
}

// steps simplifies each side until the two meet.
func (c *claim) steps(scope *algebra.Scope, how string) []Step {
	scope.Limit(sideBudget)
	left, right := c.derivations[0], c.derivations[1]
	if !left.last.Equal(right.last) {
		left.simplify(scope)
		if i := slices.IndexFunc(left.steps, func(s Step) bool { return s.After.Equal(right.last) }); i >= 0 {
			left.steps, left.last = left.steps[:i+1], right.last
		} else {
			right.simplify(scope)
		}
	}
	steps := slices.Concat(left.steps, right.steps)
	if !left.last.Equal(right.last) || len(steps) == 0 {
		steps = append(steps, Step{how, left.last, right.last})
	}
	return steps
}
