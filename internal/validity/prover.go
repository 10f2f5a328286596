package validity

import (
	"context"
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/budget"
	"github.com/kexpr/kexpr/internal/symbolic/sample"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A prover holds what is assumed, and what has been found so far.
type prover struct {
	program  *ast.Program
	bound    *ast.Program // has the values that bind puts in; nil if none is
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
	return (&prover{bound: program, dim: dim, budget: budget.New(ctx, int(effort))}).under(program)
}

// under returns a prover with other assumptions and the same budget.
func (p *prover) under(program *ast.Program) *prover {
	return &prover{program: program, bound: p.bound, dim: p.dim, budget: p.budget, sample: p.sample, thorough: p.thorough, unsampled: p.unsampled,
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

// bind puts in the bound values.
func (p *prover) bind(n *ast.Node) *ast.Node {
	if p.bound == nil {
		return n
	}
	return term.SetParams(p.bound, n)
}

// afford charges for work on n, and reports whether it may be done.
func (p *prover) afford(n *ast.Node) bool { return p.budget.Spend(n.Size() + 2) }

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
