package simplify

import (
	"context"
	"fmt"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/prove/examine"
	"github.com/kexpr/kexpr/internal/prove/witness"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/internal/validity"
)

// A Validity is the answer to whether a formula is a valid kernel.
type Validity struct {
	Verdict     Verdict
	Reason      string // what is wrong with the witness's Gram matrix, or why the verdict is Unknown
	Assumptions []string

	// With the verdict PSD, each step's Rule says what Before is and why, given the
	// steps above it. After has the same value, in the form that the rule reads.
	Steps   []Step
	Witness *Witness // with the verdict NotPSD

	// Conditional is the least order at which the kernel is proved conditionally positive
	// semi-definite, or nil. At the order m, it is usable beside a polynomial trend of
	// degree m - 1. It is 0 with the verdict PSD.
	Conditional *int
}

// A Witness is a few points on which a kernel fails, beyond all rounding error:
// their Gram matrix has a negative eigenvalue, is not symmetric, or is not defined.
type Witness struct {
	Points [][]float64
	Params map[string][]float64 // a value for every parameter
	Gram   [][]float64          // NaN where the kernel is not defined
}

// Check decides whether p is a valid kernel: defined on its whole domain,
// symmetric and positive semi-definite. PSD rests on a derivation and NotPSD on a
// witness; a search that finds nothing leaves the verdict Unknown.
func Check(ctx context.Context, p *ast.Program, options ...Option) (*Validity, error) {
	s, err := configure(options, p)
	if err != nil {
		return nil, err
	}
	shapes, err := shape.Of(p, s.dim, term.SetParams(p, term.WithoutParamDiffs(p.Body())))
	if err != nil {
		return nil, err
	}
	v := &Validity{Verdict: Unknown, Assumptions: withColumns(assumptions(p, s.dim, nil), s.dim, shapes), Steps: []Step{}}
	if err = v.decide(ctx, p, s.dim); err == nil && v.Verdict == PSD {
		if doubt := examine.New(ctx, p, s.dim, p.Body()).Valid(p.Body()); doubt != nil {
			v.Verdict, v.Reason, v.Steps = Unknown, doubt.Error(), []Step{}
		}
		err = ctx.Err()
	}
	if reason, ok := unsummed(err); ok {
		v.Reason = reason
	} else if err != nil {
		return nil, err
	}
	if v.Verdict == PSD {
		v.Conditional = new(0)
	} else if order := validity.Conditional(ctx, p, s.dim); order > 0 {
		v.Conditional = &order
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return v, nil
}

// decide looks briefly for a derivation and for a witness, then at length for each.
func (v *Validity) decide(ctx context.Context, p *ast.Program, dim int) error {
	derived, err := validity.Derive(ctx, p, dim, validity.Brief)
	if err != nil || v.certify(derived) {
		return err
	}
	search, unsearchable := witness.NewSearch(ctx, p, dim)
	if unsearchable == nil && v.refute(ctx, p, search.Briefly()) {
		return ctx.Err()
	}
	if derived.Exhausted {
		if derived, err = validity.Derive(ctx, p, dim, validity.Full); err != nil || v.certify(derived) {
			return err
		}
	}
	switch {
	case unsearchable != nil:
		return unsearchable
	case v.refute(ctx, p, search.AtLength()):
	case derived.Exhausted:
		v.Reason = "the budget ran out, and no witness was found"
	case derived.Doubtful != nil:
		v.Reason = fmt.Sprintf("%.200s is not shown to be defined everywhere, and no witness was found", derived.Doubtful)
	default:
		v.Reason = "no rule applies, and no witness was found"
	}
	return ctx.Err()
}

func (v *Validity) certify(derived validity.Result) bool {
	for _, step := range derived.Steps {
		v.Verdict, v.Steps = PSD, append(v.Steps, Step{fmt.Sprintf("%v: %s", step.Claim, step.Rule), step.Node, step.Form})
	}
	return v.Verdict == PSD
}

func (v *Validity) refute(ctx context.Context, p *ast.Program, w *witness.Witness) bool {
	if w == nil {
		return false
	}
	v.Verdict, v.Reason, v.Witness = NotPSD, w.String(), &Witness{w.Points, w.Params, w.Gram}
	if w.Fault == witness.Undefined {
		v.Reason += ": " + examine.New(ctx, p, len(w.Points[0]), p.Body()).WhyUndefined(p.Body(), w.Gap())
	}
	return true
}
