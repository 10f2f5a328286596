package powerseries_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/symbolic/budget"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// exact returns the coefficients of a formula in s and t, in feature order and without zeros.
func exact(t *testing.T, source string, degree, work int) (string, error) {
	t.Helper()
	p, err := grammar.Parse("let s = x[0]; let t = x[1]; " + source)
	if err != nil {
		t.Fatal(err)
	}
	terms, err := powerseries.New(powerseries.Formulas{Program: p}, degree, budget.New(context.Background(), work)).Terms(powerseries.OfColumns(p.Body()))
	var texts []string
	for _, term := range terms {
		texts = append(texts, fmt.Sprint(term.Coefficient))
	}
	return strings.Join(texts, ", "), err
}

func TestCoefficients(t *testing.T) {
	for source, want := range map[string]string{
		"exp(s)":      "1, 1, 1/2, 1/6, 1/24, 1/120",
		"1/(1 - a*s)": "1, a, a^2, a^3, a^4, a^5",
		"(s + 2*t)^2": "1, 4, 4",
		"cos(s*t)":    "1, -1/2",
		"sinh(s)/s":   "1, 1/6, 1/120",
		"log(1 + s)":  "1, -1/2, 1/3, -1/4, 0.2",
		"sqrt(1 + s)": "1, 1/2, -1/8, 1/16, -5/128, 7/256",
		"tanh(s)":     "1, -1/3, 2/15",
		"asin(s)":     "1, 1/6, 0.075",
		"acos(s)":     "pi/2, -1, -1/6, -0.075",
	} {
		if got, err := exact(t, source, 5, 1e6); err != nil || got != want {
			t.Errorf("%s has %s (%v), want %s", source, got, err, want)
		}
	}
}

func TestNoSeries(t *testing.T) {
	for source, want := range map[string]ast.Op{
		"exp(log(s))": ast.OpLog, "asin(1 + s)": ast.OpAsin, "abs(s)": ast.OpAbs, "max(s, 0)": ast.OpMax, "sin(s)/s^2": ast.OpDiv,
	} {
		_, err := exact(t, source, 3, 1e6)
		if singular, ok := errors.AsType[*powerseries.SingularError](err); !ok || singular.Node.Op() != want {
			t.Errorf("%s: got %v, want %v to be blamed", source, err, want)
		}
	}
	if _, err := exact(t, "exp(s + t)", 50, 100); !errors.Is(err, powerseries.ErrTooLong) {
		t.Errorf("past the budget: got %v", err)
	}
}

func TestEverySmoothFunctionIsItsSeries(t *testing.T) {
	for _, op := range ast.Functions() {
		row := function.Of(op)
		if row == nil || row.Kink {
			continue
		}
		n := ast.New(op, term.Add(term.Ratio(1, 2), powerseries.Variable(0)))
		terms, err := powerseries.New(powerseries.Numbers{}, 30, budget.New(t.Context(), 1e6)).Terms(n)
		sum := 0.0
		for _, term := range terms {
			sum += term.Coefficient.Float() * math.Pow(0.125, float64(term.Monomial.Degree()))
		}
		if want := row.Value(0.625); err != nil || math.Abs(sum-want) > 1e-14 {
			t.Errorf("the series of %v sums to %v (%v), want %v", n, sum, err, want)
		}
	}
}
