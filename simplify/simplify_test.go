package simplify_test

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/simplify"
)

// The algebra allocates much and keeps little, so by default a third of the time would go to collecting.
func TestMain(m *testing.M) {
	debug.SetGCPercent(1000)
	m.Run()
}

func TestSimplifiedForms(t *testing.T) {
	t.Parallel()
	for _, line := range table(t, "simplified.txt") {
		source, _, _ := strings.Cut(line, " | ")
		p, err := grammar.Parse(source)
		if err != nil {
			t.Fatal(err)
		}
		result := simplified(t, p)
		got := fmt.Sprintf("%s | %v |", source, result.Expression)
		if result.Kernel != nil {
			got += " " + result.Kernel.String()
		}
		if got != line {
			t.Errorf("got  %s\nwant %s", got, line)
		}
	}
}

func TestEveryPreludeKernelIsNamed(t *testing.T) {
	for line := range strings.Lines(grammar.Prelude()) {
		name, _, _ := strings.Cut(strings.TrimPrefix(line, "let "), "(")
		if line[0] == '#' || !strings.HasPrefix(line, "let "+name+"(u, v") {
			continue
		}
		call := name + "(x, y)"
		if name == "periodic" || name == "matern" {
			call = name + "(x, y, 3)"
		}
		p, err := grammar.Parse(call)
		if err != nil {
			t.Fatal(err)
		}
		named := simplified(t, p, simplify.Dim(5)).Kernel
		if named == nil || named.Name != name || strings.Contains(named.String(), "dim") {
			t.Errorf("%s in 5 columns is named %v", call, named)
		}
	}
}

func TestCancelledContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	left, right, _ := grammar.ParseClaim("(a + b + c)^30 == (a + b + c + 1)^30")
	_, simplifyErr := simplify.Simplify(ctx, left)
	_, proveErr := simplify.Prove(ctx, left, right)
	if !errors.Is(simplifyErr, context.Canceled) || !errors.Is(proveErr, context.Canceled) {
		t.Errorf("got %v and %v", simplifyErr, proveErr)
	}
}

func TestNoProgramIsAnError(t *testing.T) {
	_, simplifyErr := simplify.Simplify(t.Context(), nil)
	_, proveErr := simplify.Prove(t.Context(), program(t, "1"), new(ast.Program))
	_, checkErr := simplify.Check(t.Context(), nil)
	if simplifyErr == nil || proveErr == nil || checkErr == nil {
		t.Errorf("got %v, %v and %v", simplifyErr, proveErr, checkErr)
	}
}

func TestAStepNamesALawThatItUsed(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"sin(x[0]) + dot(x,y) - sin(x[0])":   "collect like terms",
		"log(a) + abs(x[0]) + b - abs(x[0])": "collect like terms",
		"log(a + b - b)":                     "collect like terms",
		"cosh(x[0])*a/cosh(x[0])":            "collect the factors",
		"sin(x[0])^2 + cos(x[0])^2":          "trigonometric identities",
		"cosh(x[0])^2 - sinh(x[0])^2":        "identities of hyperbolic functions",
		"log(a*b) - log(b)":                  "laws of logarithms",
		"max(x[0], y[0]) + min(x[0], y[0])":  "the cases of abs, min, max, div0 and if",
		"sqnorm(x) + sqnorm(y) - 2*dot(x,y)": "complete the square",
		"gamma(a + 1)/gamma(a)":              "properties of special functions",
	} {
		var got []string
		for _, step := range simplified(t, program(t, source)).Steps {
			got = append(got, step.Rule)
		}
		if len(got) != 1 || got[0] != want {
			t.Errorf("%s: the steps are %q, want %q", source, got, want)
		}
	}
}
