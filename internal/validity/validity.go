package validity

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/budget"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/sample"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A Claim is what a step shows of an expression.
type Claim uint8

const (
	Definite Claim = iota // c'Kc >= 0 for all points and all c
	Distance              // c'Kc <= 0 for all points and all c that sum to 0
)

func (c Claim) String() string {
	return [...]string{"positive semi-definite", "conditionally negative definite"}[c]
}

// A Step shows its Claim of Node, given the steps before it.
type Step struct {
	Claim Claim
	Rule  string
	Node  *ast.Node
	Form  *ast.Node // Node as the rule read it

	premises []*Step
}

// A Result has the Steps of a derivation, or says why there is none.
type Result struct {
	Steps     []*Step
	Doubtful  *ast.Node // a part that was not shown to be defined everywhere
	Exhausted bool      // the budget ran out
}

// An Effort is a budget of work, in the algebra's unit of about a microsecond.
type Effort int

const (
	Brief Effort = 20_000  // settles the usual kernels
	Full  Effort = 120_000 // settles all that the rules can

	questionBudget = 20_000
)

const (
	largest    = 200_000 // nodes in an expression that is worth starting on
	longSeries = 5_000   // nodes in a series that is worth writing out
	widestDim  = 12      // beyond this, vectors are not written out
)

// Proved reports whether a short derivation shows k valid in every dimension,
// for all the values that the program allows its parameters, bound or not.
func Proved(program *ast.Program, k *ast.Node) bool {
	p := newProver(context.Background(), program, 0, Brief/2)
	result, _ := p.derive(k, unbound)
	return result.Steps != nil
}

func unbound(n *ast.Node) *ast.Node { return n }

// Derive tries to show the program, with its bound values, valid for points of dim
// columns, or of any number if dim is 0.
func Derive(ctx context.Context, program *ast.Program, dim int, effort Effort) (Result, error) {
	if shapes, err := shape.Of(program, dim, term.SetParams(program, term.WithoutParamDiffs(program.Body()))); err == nil && dim == 0 {
		if least, only := shapes.Dim(); only {
			dim = least
		}
	}
	if dim > widestDim {
		// Most rules do not care how many columns there are, and the algebra is quicker without.
		if result, err := deriveAt(ctx, program, 0, effort); err != nil || result.Steps != nil {
			return result, err
		}
	}
	return deriveAt(ctx, program, dim, effort)
}

func deriveAt(ctx context.Context, program *ast.Program, dim int, effort Effort) (Result, error) {
	p := newProver(ctx, program, dim, effort)
	result, err := p.derive(program.Body(), func(n *ast.Node) *ast.Node { return term.SetParams(program, n) })
	if err != nil {
		return Result{}, err
	}
	return result, ctx.Err()
}

// A prover holds what is assumed, and what has been found so far.
type prover struct {
	program  *ast.Program
	dim      int
	budget   budget.Budget
	sample   sample.Set
	variable *variable           // set while a function of one kernel is examined
	assumed  []algebra.Condition // of parameters that stand for the points

	thorough  bool // whether to multiply out and rewrite
	unsampled bool // no attempt is ended by numbers, so that tests see the rules alone

	// Each of these rules is kept from calling itself.
	rewriting, composing bool

	steps map[goal]*Step
	signs map[ast.Key]algebra.Sign
	total map[ast.Key]bool
}

type goal struct {
	claim Claim
	key   ast.Key
}

func newProver(ctx context.Context, program *ast.Program, dim int, effort Effort) *prover {
	return (&prover{dim: dim, budget: budget.New(ctx, int(effort))}).under(program)
}

// under returns a prover with other assumptions and the same budget.
func (p *prover) under(program *ast.Program) *prover {
	return &prover{program: program, dim: p.dim, budget: p.budget, sample: p.sample, thorough: p.thorough, unsampled: p.unsampled,
		steps: map[goal]*Step{}, signs: map[ast.Key]algebra.Sign{}, total: map[ast.Key]bool{}}
}

// given returns a prover that also assumes n to be above 0 or, unless strict, equal to it. It has no sample, which would not obey that.
func (p *prover) given(n *ast.Node, strict bool) *prover {
	inner, sign := p.under(p.program), algebra.Nonnegative
	if strict {
		sign = algebra.Positive
	}
	inner.assumed, inner.sample = append(slices.Clip(p.assumed), algebra.Condition{Value: n, Sign: sign}), sample.Set{}
	return inner
}

// afford charges for work on n, and reports whether it may be done.
func (p *prover) afford(n *ast.Node) bool { return p.budget.Spend(n.Size() + 2) }

func (p *prover) derive(typed *ast.Node, bind func(*ast.Node) *ast.Node) (Result, error) {
	k, needs, err := p.resolve(typed, bind)
	if err != nil {
		return Result{}, err
	}
	p.sample = p.sampleFor(k)
	var result Result
	if term.Contains(typed, ast.New(ast.OpInf)) {
		// The terms of a series may show what its closed form hides.
		raw := p.writtenOut(bind(typed))
		result = p.under(p.program).attempt(raw, []*ast.Node{raw})
	}
	if result.Steps == nil {
		if result = p.asDerivative(typed, needs, bind); result.Steps == nil {
			result = p.attempts(k, needs)
		}
		if result.Steps != nil {
			if part := p.doubtfulTerm(typed, bind); part != nil {
				result = Result{Doubtful: part, Exhausted: p.budget.Exhausted()}
			}
		}
	}
	if last := len(result.Steps) - 1; last >= 0 {
		conclusion := *result.Steps[last]
		conclusion.Node = bind(typed)
		result.Steps[last] = &conclusion
	}
	return result, nil
}

// asDerivative tries the rules that read derivatives as they were typed.
func (p *prover) asDerivative(typed *ast.Node, needs []*ast.Node, bind func(*ast.Node) *ast.Node) Result {
	if !holdsDerivative(typed) {
		return Result{}
	}
	p = p.under(p.program)
	p.thorough = true
	return p.concluded(needs, func() *Step { return typedProver{p, bind}.kernel(typed) })
}

// resolve works out derivatives and series. What it returns is the kernel only
// where each of needs is defined too.
func (p *prover) resolve(typed *ast.Node, bind func(*ast.Node) *ast.Node) (k *ast.Node, needs []*ast.Node, err error) {
	parts := []*ast.Node{typed}
	for n := range term.All(typed) {
		if operand := term.Operand(n); operand != nil {
			parts = append(parts, operand)
		}
	}
	for _, part := range parts {
		resolved, conditions, err := calculus.Resolve(p.program, part)
		if errors.Is(err, calculus.ErrNoClosedForm) {
			resolved, conditions = part, nil
		} else if err != nil {
			return nil, nil, err
		}
		needs = append(needs, p.writtenOut(bind(resolved)))
		for _, condition := range conditions {
			needs = append(needs, p.writtenOut(bind(Margin(condition))))
		}
	}
	return needs[0], needs, nil
}

// Margin returns a scalar that is defined just where the condition holds.
func Margin(c calculus.Condition) *ast.Node {
	test := ast.OpSqrt
	if c.Strict {
		test = ast.OpLog
	}
	return ast.New(ast.OpSum, ast.New(test, c.Value).At(c.Series.Pos()))
}

// writtenOut replaces each short series by its terms, and arithmetic on numbers by its value.
func (p *prover) writtenOut(n *ast.Node) *ast.Node {
	return term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		if n.Op() != ast.OpSeries {
			return term.Folded(n.Map(recur))
		}
		if term.Weight(n) > longSeries {
			return n
		}
		terms, err := term.Terms(p.program, n)
		if err != nil || len(terms) == 0 || !p.afford(sumOf(terms)) {
			return n
		}
		return recur(sumOf(terms))
	})
}

// attempts tries the cheap rules before the costly ones, and all dimensions before the one given.
func (p *prover) attempts(k *ast.Node, needs []*ast.Node) (result Result) {
	for _, thorough := range []bool{false, true} {
		p = p.under(p.program)
		p.thorough = thorough
		if result = p.attempt(k, needs); result.Steps != nil || result.Exhausted || !p.plausible(Definite, k) {
			break
		}
		if p.dim > 0 && p.dim <= widestDim {
			if written := p.attempt(p.atDim(k), mapped(needs, p.atDim)); written.Steps != nil {
				return written
			}
		}
	}
	result.Exhausted = result.Exhausted || result.Steps == nil && p.budget.Exhausted()
	return result
}

func (p *prover) attempt(k *ast.Node, needs []*ast.Node) Result {
	return p.concluded(needs, func() *Step { return p.definite(p.plain(k)) })
}

// concluded settles the domain, and then asks for the last step.
func (p *prover) concluded(needs []*ast.Node, last func() *Step) Result {
	for _, need := range needs {
		if need.Size() > largest {
			return Result{Exhausted: true}
		}
		if part := p.doubtful(need); part != nil {
			return Result{Doubtful: part, Exhausted: p.budget.Exhausted()}
		}
	}
	step := last()
	if step == nil {
		return Result{Exhausted: p.budget.Exhausted()}
	}
	return Result{Steps: inOrder(step, nil, map[goal]bool{})}
}

// inOrder appends each step once, after its premises.
func inOrder(step *Step, steps []*Step, seen map[goal]bool) []*Step {
	at := goal{step.Claim, step.Node.Key()}
	if seen[at] {
		return steps
	}
	seen[at] = true
	for _, premise := range step.premises {
		steps = inOrder(premise, steps, seen)
	}
	return append(steps, step)
}

// A rule tries to show a claim of n. It may leave out the step's Claim and Node.
type rule func(n *ast.Node) *Step

// show tries the rules in turn. A goal that comes up within its own proof fails.
func (p *prover) show(claim Claim, n *ast.Node, rules ...rule) *Step {
	at := goal{claim, n.Key()}
	if step, tried := p.steps[at]; tried || !p.afford(n) {
		return step
	}
	p.steps[at] = nil
	if p.paired(n) && !p.plausible(claim, n) {
		return nil
	}
	for _, try := range rules {
		if found := try(n); found != nil {
			step := *found
			if step.Claim, step.Node = claim, n; step.Form == nil {
				step.Form = n
			}
			p.steps[at] = &step
			break
		}
	}
	return p.steps[at]
}

// by returns a step by the named rule, or nil if a premise is missing.
func by(rule string, premises ...*Step) *Step {
	for _, premise := range premises {
		if premise == nil {
			return nil
		}
	}
	return &Step{Rule: rule, premises: premises}
}

// byEach is by, with a premise for each part. It stops at the first that fails.
func byEach(rule string, judge rule, parts ...*ast.Node) *Step {
	premises := make([]*Step, len(parts))
	for i, part := range parts {
		if premises[i] = judge(part); premises[i] == nil {
			return nil
		}
	}
	return by(rule, premises...)
}

// withParam returns a prover that knows one more parameter, under a name that is free, and that parameter.
func (p *prover) withParam(param ast.Param) (*prover, *ast.Node) {
	for i, stem := 1, param.Name; ; i++ {
		if _, taken := p.program.Param(param.Name); !taken {
			break
		}
		param.Name = fmt.Sprint(stem, i)
	}
	return p.under(assuming(append(p.program.Params(), param), p.program.Nonnegative())), ast.NewParam(param.Name, param.Vector)
}

// assuming returns a program that serves only to carry assumptions.
func assuming(params []ast.Param, nonnegative bool) *ast.Program {
	program, _ := ast.NewProgram(term.One, params, nonnegative, "") // the body 1 passes every check
	return program
}
