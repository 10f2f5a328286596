package algebra_test

import (
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// parse reads less(a, b, then, else) and equal(...) as conditionals, which the grammar lacks.
func parse(t *testing.T, source string) (*ast.Program, *ast.Node) {
	t.Helper()
	p, err := grammar.Parse("let less(a, b, c, d) = sum(concat(a, b, c, d)); let equal(a, b, c, d) = prod(concat(a, b, c, d));" + source)
	if err != nil {
		t.Fatal(err)
	}
	return p, term.Rewrite(p.Body(), func(n *ast.Node) *ast.Node {
		op, ok := map[ast.Op]ast.Op{ast.OpSum: ast.OpIfLess, ast.OpProd: ast.OpIfEqual}[n.Op()]
		if ok && n.Arg(0).Op() == ast.OpConcat {
			return ast.New(op, n.Arg(0).Args()...)
		}
		return n
	})
}

// The cases that are false look true to a careless rule.
func TestEqual(t *testing.T) {
	for difference, want := range map[string]bool{
		"sqdist(x, y) - (sqnorm(x) - 2*dot(x, y) + sqnorm(y))": true,
		"atan(-x[0]) + atan(x[0]) - (cosh(-a) - cosh(a))":      true,
		"asin(x[0]) + acos(x[0]) - 2*atan(1)":                  true,
		"tanh(a) - (exp(2*a) - 1)/(exp(2*a) + 1)":              true,
		"sqrt(x[0]^2) - x[0]":                                  false,
		"div0(x[0], x[0]) - 1":                                 false,
		"0*log(x[0]) + abs(x[0]) - x[0]":                       true,
		"less(0, a, x[0], 1/0) - x[0]":                         true,
		"equal(x[0], y[0], a, a) - a":                          true,
		"sum(equal(x, x, 2, y)) - 2*dim(x)":                    true,
		"less(0, a, 0*log(x[0]), 0) + abs(x[0]) - x[0]":        true,
		"0*less(0, x[0], log(x[0]), 0) + abs(x[0]) - x[0]":     false,
		"less(a, 0, log(x[0]), 0) + abs(x[0]) - x[0]":          false,
		"less(0, x[0]^2, 1, 0) - 1":                            false,
	} {
		if p, n := parse(t, difference); algebra.Equal(p, n, term.Zero) != want {
			t.Errorf("%v is proved 0: %v", n, !want)
		}
	}
}

func TestSignOf(t *testing.T) {
	for source, want := range map[string]algebra.Sign{
		"2 + sin(x[0])*cos(y[0])":               algebra.Positive,
		"atan(x[0]) - pi/2":                     algebra.Negative,
		"tanh(a + 1) - tanh(a)":                 algebra.Positive,
		"cosh(x[0]) - 1":                        algebra.Nonnegative,
		"norm(x)*norm(y) - dot(x, y)":           algebra.Nonnegative,
		"log(a)":                                algebra.AnySign,
		"less(x[0], 0, -x[0], exp(x[0]))":       algebra.Positive,
		"less(x[0], 0, sin(a), cos(y[0])) - 2":  algebra.Negative,
		"sum(less(x, 0, -x, x))":                algebra.Nonnegative,
		"sum(less(0, x, sum(x), 0))":            algebra.AnySign, // other elements may be negative
		"sum(less(0, x, 0*log(x) + sum(x), 0))": algebra.AnySign,
	} {
		if p, n := parse(t, source); algebra.SignOf(p, n) != want {
			t.Errorf("%v has the signs %03b, want %03b", n, algebra.SignOf(p, n), want)
		}
	}
}

func TestDefined(t *testing.T) {
	for source, want := range map[string]bool{
		"acos(cosine(x, y)) + log(1 + sqnorm(x))": true,
		"asin(x[0])":                             false,
		"log(sqnorm(x))":                         false,
		"equal(sqnorm(x), 0, 0, log(sqnorm(x)))": true,
		"less(x[0], 0, 0, less(x[0], 1, asin(x[0]), 1/x[0]))": true,
		"sum(less(0, x, log(x), sqrt(-x)))":                   true,
		"sum(less(0, x, log(x), log(-x)))":                    false,
		"sum(less(0, x, log(x[0]), 0))":                       false,
		"less(log(x[0]), 0, 1, 1)":                            false,
	} {
		if p, n := parse(t, source); algebra.NewScope(t.Context(), p, 0).Defined(n) != want {
			t.Errorf("%v is proved defined: %v", n, !want)
		}
	}
}

func TestTidy(t *testing.T) {
	for source, want := range map[string]string{
		"dot(x, x) - 2*dot(x, y) + dot(y, y)": "sqdist(x, y)",
		"sinh(a)/cosh(a)":                     "tanh(a)",
		"less(a, 0, 1, x[0])":                 "x[0]",
		"less(x[0], 0, 1, a)*2/2":             "if(x[0] < 0, 1, a)",
		"equal(x[0], 0, 1, a) + 0":            "if(x[0] == 0, 1, a)",
	} {
		if p, n := parse(t, source); algebra.Tidy(p, n).String() != want {
			t.Errorf("%v becomes %v, want %v", n, algebra.Tidy(p, n), want)
		}
	}
}

// The reference evaluator must mean by a conditional what the algebra does.
func TestConditionalsOnTheReference(t *testing.T) {
	for source, want := range map[string]string{
		"sum(less(0, x, 4/x, 1))":          "3",
		"equal(x[1], 0, 5, 1/x[1])":        "5",
		"less(1/x[1], 0, 1, 1)":            "undefined",
		"less(x[1], 1, 1/x[1], 1)":         "undefined",
		"equal(0.1 + 0.2, 0.3, 1, 1/x[1])": "doubtful",
		"equal(0.1 + 0.2, 0.3, 1, 2)":      "wide",
	} {
		_, n := parse(t, source)
		ball, err := reference.Eval(n, reference.Values{X: []float64{2, 0}})
		got := "doubtful"
		switch {
		case ball.Undefined():
			got = "undefined"
		case ball.Rad == 0:
			got = term.Decimal(ball.Mid).String()
		case ball.Defined() && ball.Interval().Has(1) && ball.Interval().Has(2):
			got = "wide"
		}
		if err != nil || got != want {
			t.Errorf("%v = %v, %v; want %s", n, ball, err, want)
		}
	}
}
