package validity

import (
	"context"
	"errors"
	"fmt"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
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
	largest    = 20_000 // nodes in an expression that is worth starting on
	longSeries = 5_000  // nodes in a series that is worth writing out
	widestDim  = 12     // beyond this, vectors are not written out
)

// Proved reports whether a short derivation shows k valid in every dimension,
// for all the values that p allows its parameters, bound or not.
func Proved(p *ast.Program, k *ast.Node) bool {
	d := newDeriver(context.Background(), p, 0, Brief/2)
	result, _ := d.derive(k, unbound)
	return result.Steps != nil
}

func unbound(n *ast.Node) *ast.Node { return n }

// Derive tries to show p, with its bound values, valid for points of dim
// columns, or of any number if dim is 0.
func Derive(ctx context.Context, p *ast.Program, dim int, effort Effort) (Result, error) {
	if dim > widestDim {
		// Most rules do not care how many columns there are, and the algebra is quicker without.
		if result, err := Derive(ctx, p, 0, effort); err != nil || result.Steps != nil {
			return result, err
		}
	}
	d := newDeriver(ctx, p, dim, effort)
	result, err := d.derive(p.Body(), func(n *ast.Node) *ast.Node { return term.SetParams(p, n) })
	if err != nil {
		return Result{}, err
	}
	return result, ctx.Err()
}

// A deriver holds what is assumed, and what has been found so far.
type deriver struct {
	ctx      context.Context
	program  *ast.Program
	dim      int
	budget   *int
	sample   sample
	variable *variable // set while a function of one kernel is examined

	thorough  bool // whether to multiply out and rewrite
	unsampled bool // no attempt is ended by numbers, so that tests see the rules alone

	// Each of these rules is kept from calling itself.
	rewriting, warping bool

	steps map[goal]*Step
	signs map[ast.Key]sign
	total map[ast.Key]bool
}

type goal struct {
	claim Claim
	key   ast.Key
}

func newDeriver(ctx context.Context, p *ast.Program, dim int, effort Effort) *deriver {
	budget := int(effort)
	return (&deriver{ctx: ctx, dim: dim, budget: &budget}).under(p)
}

// under returns a deriver with other assumptions and the same budget.
func (d *deriver) under(p *ast.Program) *deriver {
	return &deriver{ctx: d.ctx, program: p, dim: d.dim, budget: d.budget, sample: d.sample, thorough: d.thorough, unsampled: d.unsampled,
		steps: map[goal]*Step{}, signs: map[ast.Key]sign{}, total: map[ast.Key]bool{}}
}

// afford charges for work on n, and reports whether it may be done.
func (d *deriver) afford(n *ast.Node) bool {
	*d.budget -= n.Size() + 2
	return *d.budget > 0 && d.ctx.Err() == nil
}

func (d *deriver) derive(typed *ast.Node, bind func(*ast.Node) *ast.Node) (Result, error) {
	k, needs, err := d.resolve(typed, bind)
	if err != nil {
		return Result{}, err
	}
	d.sample = d.sampleFor(k)
	var result Result
	if term.Contains(typed, ast.New(ast.OpInf)) {
		// The terms of a series may show what its closed form hides.
		raw := d.writtenOut(bind(typed))
		result = d.under(d.program).attempt(raw, []*ast.Node{raw})
	}
	if result.Steps == nil {
		result = d.attempts(k, needs)
		if result.Steps != nil {
			if part := d.doubtfulTerm(typed, bind); part != nil {
				result = Result{Doubtful: part, Exhausted: *d.budget <= 0}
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

// resolve works out derivatives and series. What it returns is the kernel only
// where each of needs is defined too.
func (d *deriver) resolve(typed *ast.Node, bind func(*ast.Node) *ast.Node) (k *ast.Node, needs []*ast.Node, err error) {
	parts := []*ast.Node{typed}
	for n := range term.All(typed) {
		if n.Op() == ast.OpDiff {
			parts = append(parts, n.Arg(0))
		} else if n.Op() == ast.OpSeries && n.Arg(3).Op() == ast.OpInf {
			parts = append(parts, term.SetCounter(n.Arg(0), n.Arg(1), n.Arg(2)))
		}
	}
	for _, part := range parts {
		resolved, conditions, err := calculus.Resolve(d.program, part)
		if errors.Is(err, calculus.ErrNoClosedForm) {
			resolved, conditions = part, nil
		} else if err != nil {
			return nil, nil, err
		}
		needs = append(needs, d.writtenOut(bind(resolved)))
		for _, condition := range conditions {
			needs = append(needs, d.writtenOut(bind(Margin(condition))))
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
func (d *deriver) writtenOut(n *ast.Node) *ast.Node {
	return term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		if n.Op() != ast.OpSeries {
			return term.Folded(n.Map(recur))
		}
		if algebra.Weight(n) > longSeries {
			return n
		}
		terms, err := term.Terms(d.program, n)
		if err != nil || len(terms) == 0 || !d.afford(sumOf(terms)) {
			return n
		}
		return recur(sumOf(terms))
	})
}

// attempts tries the cheap rules before the costly ones, and all dimensions before the one given.
func (d *deriver) attempts(k *ast.Node, needs []*ast.Node) (result Result) {
	for _, thorough := range []bool{false, true} {
		d = d.under(d.program)
		d.thorough = thorough
		if result = d.attempt(k, needs); result.Steps != nil || result.Exhausted || !d.plausible(Definite, k) {
			break
		}
		if d.dim > 0 && d.dim <= widestDim {
			if written := d.attempt(d.atDim(k), mapped(needs, d.atDim)); written.Steps != nil {
				return written
			}
		}
	}
	result.Exhausted = result.Exhausted || result.Steps == nil && *d.budget <= 0
	return result
}

func (d *deriver) attempt(k *ast.Node, needs []*ast.Node) Result {
	for _, need := range needs {
		if need.Size() > largest {
			return Result{Exhausted: true}
		}
		if part := d.doubtful(need); part != nil {
			return Result{Doubtful: part, Exhausted: *d.budget <= 0}
		}
	}
	step := d.definite(d.plain(k))
	if step == nil {
		return Result{Exhausted: *d.budget <= 0}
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
func (d *deriver) show(claim Claim, n *ast.Node, rules ...rule) *Step {
	at := goal{claim, n.Key()}
	if step, tried := d.steps[at]; tried || !d.afford(n) {
		return step
	}
	d.steps[at] = nil
	if d.paired(n) && !d.plausible(claim, n) {
		return nil
	}
	for _, try := range rules {
		if found := try(n); found != nil {
			step := *found
			if step.Claim, step.Node = claim, n; step.Form == nil {
				step.Form = n
			}
			d.steps[at] = &step
			break
		}
	}
	return d.steps[at]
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

// withParam returns a deriver that knows one more parameter, under a name that is free, and that parameter.
func (d *deriver) withParam(param ast.Param) (*deriver, *ast.Node) {
	for i, stem := 1, param.Name; ; i++ {
		if _, taken := d.program.Param(param.Name); !taken {
			break
		}
		param.Name = fmt.Sprint(stem, i)
	}
	return d.under(assuming(append(d.program.Params(), param), d.program.Nonnegative())), ast.NewParam(param.Name, param.Vector)
}

// assuming returns a program that serves only to carry assumptions.
func assuming(params []ast.Param, nonnegative bool) *ast.Program {
	p, _ := ast.NewProgram(term.One, params, nonnegative, "") // the body 1 passes every check
	return p
}
