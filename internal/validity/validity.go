package validity

import (
	"context"
	"errors"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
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
	p.bound = nil
	result, _ := p.derive(k)
	return result.Steps != nil
}

// Nonnegative reports whether a short derivation shows that n is never below 0.
// Beyond signs it knows that a valid kernel is bounded by its diagonal.
func Nonnegative(program *ast.Program, n *ast.Node) bool {
	p := newProver(context.Background(), program, 0, Brief/2)
	return p.bounded(p.plain(n)).Nonnegative()
}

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
	result, err := p.derive(program.Body())
	if err != nil {
		return Result{}, err
	}
	return result, ctx.Err()
}

func (p *prover) derive(typed *ast.Node) (Result, error) {
	k, needs, err := p.resolve(typed)
	if err != nil {
		return Result{}, err
	}
	p.sample = p.sampleFor(k)
	var result Result
	if term.Contains(typed, ast.New(ast.OpInf)) {
		// The terms of a series may show what its closed form hides.
		raw := p.writtenOut(p.bind(typed))
		result = p.under(p.program).attempt(raw, []*ast.Node{raw})
	}
	if result.Steps == nil {
		if result = p.asDerivative(typed, needs); result.Steps == nil {
			result = p.attempts(k, needs)
		}
		if result.Steps != nil {
			if part := p.doubtfulTerm(typed); part != nil {
				result = Result{Doubtful: part, Exhausted: p.budget.Exhausted()}
			}
		}
	}
	if last := len(result.Steps) - 1; last >= 0 {
		conclusion := *result.Steps[last]
		conclusion.Node = p.bind(typed)
		result.Steps[last] = &conclusion
	}
	return result, nil
}

// asDerivative tries the rules that read derivatives as they were typed.
func (p *prover) asDerivative(typed *ast.Node, needs []*ast.Node) Result {
	if !holdsDerivative(typed) {
		return Result{}
	}
	p = p.under(p.program)
	p.thorough = true
	return p.concluded(needs, func() *Step { return p.kernel(typed) })
}

// resolve works out derivatives and series. What it returns is the kernel only
// where each of needs is defined too.
func (p *prover) resolve(typed *ast.Node) (k *ast.Node, needs []*ast.Node, err error) {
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
		needs = append(needs, p.writtenOut(p.bind(resolved)))
		for _, condition := range conditions {
			needs = append(needs, p.writtenOut(p.bind(Margin(condition))))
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
