package simplify

import (
	"fmt"
	"strings"

	"github.com/kexpr/kexpr/internal/prove/examine"
)

// The texts here are for people to read, and their wording may change.

// String returns the step as an equation, with its rule.
func (s Step) String() string {
	if s.Before != nil && s.After != nil && s.Before.Equal(s.After) {
		return fmt.Sprintf("%v  [%s]", s.Before, s.Rule)
	}
	return fmt.Sprintf("%v = %v  [%s]", s.Before, s.After, s.Rule)
}

// String returns the expression on one line, with its name and what is assumed.
func (r Result) String() string {
	text := fmt.Sprint(r.Expression)
	if r.Kernel != nil {
		text += ", which is " + r.Kernel.String()
	}
	return text + assuming(r.Assumptions)
}

// String returns the verdict on one line, with its reason or counterexample and what is assumed.
func (p Proof) String() string {
	text := headline(p.Verdict, p.Reason)
	if p.Counterexample != nil {
		text += ": " + p.Counterexample.String()
	}
	return text + assuming(p.Assumptions)
}

// String returns the verdict on one line, with its reason, its witness and what is assumed.
func (v Validity) String() string {
	text := headline(v.Verdict, v.Reason)
	if v.Witness != nil {
		text += ", on " + v.Witness.String()
	}
	if v.Conditional != nil && *v.Conditional > 0 {
		text += fmt.Sprint("; conditionally positive semi-definite of order ", *v.Conditional)
	}
	return text + assuming(v.Assumptions)
}

// String returns the place and the value of each side.
func (e Counterexample) String() string {
	return fmt.Sprintf("at %s, the left side is %.12g and the right side is %.12g", examine.Place(e.values()), e.Left+0, e.Right+0)
}

// String returns the points and the values of the parameters.
func (w Witness) String() string { return "the points " + examine.Points(w.Points, w.Params) }

func headline(v Verdict, reason string) string {
	if reason == "" {
		return string(v)
	}
	return string(v) + ": " + reason
}

func assuming(list []string) string {
	if len(list) == 0 {
		return ""
	}
	return " (assuming " + strings.Join(list, "; ") + ")"
}
