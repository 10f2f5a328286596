// Package examine tries an answer on the reference evaluator before a user sees it.
//
// Answers come from rules alone. The reference shares none of them, so where it
// contradicts an answer beyond its own error bound, a rule is wrong, and the answer
// is withdrawn. Finding no contradiction proves nothing.
package examine

import (
	"context"
	"iter"
	"math"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/budget"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/sample"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Work is counted in the reference's steps, and never in time, so that answers repeat.
const (
	wholeBudget = 150_000
	valueBudget = 50_000 // one value that is too hard must not end the examination
)

// An Examiner tries claims about some trees, on one budget.
type Examiner struct {
	Defined bool // some value was certainly defined

	ctx     context.Context
	program *ast.Program
	places  *sample.Awkward // nil if no lengths suit the trees
	budget  budget.Budget
}

// New returns an examiner for claims about the nodes, at dim columns or, if that is 0, at several.
func New(ctx context.Context, p *ast.Program, dim int, nodes ...*ast.Node) *Examiner {
	e := &Examiner{ctx: ctx, program: p, budget: budget.New(ctx, wholeBudget)}
	all := ast.New(ast.OpConcat, nodes...)
	shapes, err := shape.Of(p, dim, nodes...)
	for _, param := range p.Params() {
		if err == nil && param.Vector && param.Value != nil {
			shapes.Fix(ast.NewParam(param.Name, true), len(param.Value))
		}
	}
	if least, _ := shapes.Dim(); err == nil && least <= sample.MaxLength {
		e.places = sample.NewAwkward(p, shapes, all)
	}
	return e
}

// Places yields awkward values for the points and the parameters that are not bound, while the budget lasts.
func (e *Examiner) Places() iter.Seq[reference.Values] {
	return func(yield func(reference.Values) bool) {
		if e.places == nil {
			return
		}
		for at := range e.places.Tour() {
			if !e.budget.Spend(len(at.X)/4) || !yield(at) {
				return
			}
		}
	}
}

// Value returns the scalar n as it was typed. Where the reference cannot tell, the radius is infinite.
func (e *Examiner) Value(n *ast.Node, at reference.Values) reference.Ball {
	at.Program, at.Decimal = e.program, true
	value, err := reference.Within(e.budget.Share(valueBudget), n, at)
	if e.budget.Spend(len(at.X) / 2); err != nil {
		return reference.Ball{Rad: math.Inf(1)}
	}
	e.Defined = e.Defined || value.Defined()
	return value
}

// Equal tries the claim that two scalars agree wherever both are defined.
func (e *Examiner) Equal(claim string, left, right *ast.Node) error {
	for at := range e.Places() {
		if want, got := e.Value(left, at), e.Value(right, at); sample.Apart(want, got) {
			return Report(e.ctx, &Contradiction{claim, at, got.Mid, want.Mid})
		}
	}
	return nil
}

// Replaces tries the claim that form is defined, and equal to typed, wherever typed and all the premises are defined.
func (e *Examiner) Replaces(claim string, typed, form *ast.Node, premises ...*ast.Node) error {
	if form.Equal(typed) {
		return nil
	}
	where := term.Join(ast.OpAdd, append([]*ast.Node{term.Zero}, premises...))
	for at := range e.Places() {
		want := e.Value(typed, at)
		if !want.Defined() {
			continue
		}
		if got := e.Value(form, at); (got.Undefined() || sample.Apart(want, got)) && e.Value(where, at).Defined() {
			return Report(e.ctx, &Contradiction{claim, at, got.Mid, want.Mid})
		}
	}
	return nil
}
