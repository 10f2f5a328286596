// Package simplify reasons about kernels exactly: it simplifies and names them,
// proves or refutes identities, and checks that a kernel is valid.
//
// Answers hold for every number of columns that the program allows, unless [Dim]
// fixes it, and for all parameters that its declarations allow. Parameters that
// were bound with [ast.Program.Bind] are put in after derivatives are taken.
// The work is bounded by a count of operations, so the same input gets the same
// answer on any machine. A question that stays open is not an error: an error means
// that the program or an option is at fault, or that the context was cancelled.
//
// Answers come from rules alone, and each is then tried on numbers, by an evaluator
// that shares no rule with them. One that is contradicted there is withheld: the
// verdict is Unknown, or Simplify returns an error, and either shows the point.
//
// Assumptions, reasons and the names of rules are for people to read, and their
// wording may change. All functions are safe for concurrent use.
package simplify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/prove/examine"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/sample"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/internal/validity"
)

// A Verdict is the answer to a question that may stay open.
type Verdict string

// The verdicts, spelled as the command prints them.
const (
	Proved    Verdict = "proved"    // from Prove, with steps
	Disproved Verdict = "disproved" // from Prove, with a counterexample
	PSD       Verdict = "psd"       // from Check, with steps
	NotPSD    Verdict = "not-psd"   // from Check, with a witness
	Unknown   Verdict = "unknown"   // from either, with a reason
)

// A Step is one line of a derivation.
type Step struct {
	Rule          string // in words, such as "complete the square"
	Before, After *ast.Node
}

// An Option changes how a question is asked.
type Option func(*settings)

type settings struct{ dim int }

// Dim restricts a question to points of that many columns. The default, 0, is any number.
func Dim(columns int) Option { return func(s *settings) { s.dim = columns } }

func configure(options []Option, programs ...*ast.Program) (settings, error) {
	var s settings
	if slices.ContainsFunc(programs, func(p *ast.Program) bool { return p == nil || p.Body() == nil }) {
		return s, errors.New("there is no program")
	}
	for _, option := range options {
		if option != nil {
			option(&s)
		}
	}
	if s.dim < 0 || s.dim > sample.MaxLength {
		return s, fmt.Errorf("the number of columns must be from 1 to %d, not %d", sample.MaxLength, s.dim)
	}
	return s, nil
}

// A Result is a kernel in its simplest form.
type Result struct {
	Expression  *ast.Node // equal to the kernel, and defined, wherever the kernel is
	Kernel      *Call     // the named kernel that it is, or nil
	Assumptions []string
	Steps       []Step // from the kernel as typed to Expression
}

// Simplify returns the shortest form that it can find for p, and the named kernel
// that p is. An infinite series with no known sum stays as it is.
func Simplify(ctx context.Context, p *ast.Program, options ...Option) (*Result, error) {
	s, err := configure(options, p)
	if err != nil {
		return nil, err
	}
	d, conditions, err := begin(p, s.dim, calculus.Replacement)
	if errors.Is(err, calculus.ErrNoClosedForm) {
		d, err = &derivation{last: p.Body()}, nil
	}
	if err != nil {
		return nil, err
	}
	scope := func() *algebra.Scope { return scopeOf(ctx, p, s.dim, conditions) }
	start := d.last
	first := scope()
	if d.simplify(first); first.Left() == 0 && !d.last.Equal(start) {
		d.simplify(scope()) // what is shorter now may fit in the budget
	}
	call := recognize(scope(), p, start, d.last)
	if call != nil && algebra.Cost(call.formula) < algebra.Cost(d.last) {
		d.take("definition of "+call.Name, call.formula)
	}
	result := &Result{d.last, call, assumptions(p, s.dim, conditions), named(scope(), d.steps)}
	if err := cmp.Or(result.examine(ctx, p, s.dim, conditions), ctx.Err()); err != nil {
		return nil, err
	}
	return result, nil
}

// examine tries the form and the name on numbers, where the conditions hold.
func (r *Result) examine(ctx context.Context, p *ast.Program, dim int, conditions []calculus.Condition) error {
	var premises []*ast.Node
	for _, c := range conditions {
		premises = append(premises, validity.Margin(c))
	}
	try := func(claim string, form *ast.Node) error {
		return examine.New(ctx, p, dim, p.Body()).Replaces(claim, p.Body(), form, premises...)
	}
	if err := try("the simplified form", r.Expression); err != nil || r.Kernel == nil {
		return err
	}
	return try("the name "+r.Kernel.String(), r.Kernel.definition)
}

// unsummed returns the reason, if err is about an infinite series, which leaves a question open.
func unsummed(err error) (reason string, ok bool) {
	if fault, ok := errors.AsType[*ast.Error](err); ok && (errors.Is(err, calculus.ErrNoClosedForm) || errors.Is(err, calculus.ErrDiverges)) {
		return fault.Message, true
	}
	return "", false
}

// sideBudget is the work allowed for what only explains an answer: its steps, or its name.
const sideBudget = 100_000

// scopeOf returns a scope with a fresh budget, in which the series converge.
func scopeOf(ctx context.Context, p *ast.Program, dim int, conditions []calculus.Condition) *algebra.Scope {
	scope := algebra.NewScope(ctx, p, dim)
	for _, c := range conditions {
		scope.Assume(c.Value, c.Strict)
		if size := c.Value.Arg(1); c.Value.Op() == ast.OpSub && size.Op() == ast.OpAbs {
			scope.Assume(ast.New(ast.OpSub, term.One, size.Arg(0)), c.Strict)
			scope.Assume(ast.New(ast.OpAdd, term.One, size.Arg(0)), c.Strict)
		}
	}
	return scope
}
