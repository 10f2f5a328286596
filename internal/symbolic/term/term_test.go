package term_test

import (
	"fmt"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

func parse(t *testing.T, source string) *ast.Node {
	t.Helper()
	p, err := grammar.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return p.Body()
}

func TestSplitting(t *testing.T) {
	holdsX := func(n *ast.Node) bool { return n.Uses(ast.UsesX) }
	for _, c := range []struct{ source, addends, factors string }{
		{"a - (b - x[0]) + -c", "a:1 b:-1 x[0]:1 c:-1 ", "a - (b - x[0]) + -c:1 "},
		{"a*b*x[0]/(c/x[1])", "a*b*x[0]/(c/x[1]):1 ", "a*b:1 x[0]:1 c:-1 x[1]:1 "},
		{"-(x[0]*(a + b))", "x[0]*(a + b):-1 ", "x[0]:1 a + b:1 -1:1 "},
		{"div0(x[0], a)", "div0(x[0], a):1 ", "div0(x[0], a):1 "},
	} {
		n, addends, factors := parse(t, c.source), "", ""
		for part, sign := range term.Addends(n) {
			addends += fmt.Sprintf("%v:%d ", part, sign)
		}
		for part, power := range term.Factors(n, holdsX) {
			factors += fmt.Sprintf("%v:%d ", part, power)
		}
		if addends != c.addends || factors != c.factors {
			t.Errorf("%s has the addends %q and the factors %q", c.source, addends, factors)
		}
	}
}

func TestSubstitution(t *testing.T) {
	a := ast.NewParam("a", false)
	for _, c := range []struct {
		change       func(*ast.Node) *ast.Node
		source, want string
	}{
		{term.Swapped, "normalize(x[0] + y[1])/dim(x)", "normalize(y[0] + x[1])/dim(x)"},
		{term.SpelledOut, "dist(x, y)", "sqrt(sum((x - y)^2))"},
		{term.Operand, "series(a^n, n, 2, inf)", "a^2"},
		{func(n *ast.Node) *ast.Node { return term.At(n, term.Y, term.Y) }, "normalize(dot(x, y))", "div0(dot(y, y), sqrt(dot(y, y))*sqrt(dot(y, y)))"},
		{func(n *ast.Node) *ast.Node { return term.Replace(n, a, term.Add(a, term.One)) }, "a*exp(a)", "(a + 1)*exp(a + 1)"},
	} {
		if got := c.change(parse(t, c.source)); !got.Equal(parse(t, c.want)) {
			t.Errorf("%s becomes %v, want %s", c.source, got, c.want)
		}
	}
}

func TestRational(t *testing.T) {
	undefined := parse(t, "1/0")
	for _, c := range []struct {
		n    *ast.Node
		want string // empty if there is no value
	}{
		{parse(t, "0.1 + 2^-2*factorial(3)"), "8/5"},
		{parse(t, "div0(1, 0) + max(-1, 1/3)"), "1/3"},
		{parse(t, "sqrt(4)"), ""},
		{parse(t, "2^100000"), ""},
		{undefined, ""},
		{ast.New(ast.OpIfLess, term.One, term.Two, term.One, undefined), "1"},
		{ast.New(ast.OpIfLess, term.One, term.One, undefined, term.Two), "2"},
		{ast.New(ast.OpIfEqual, term.One, term.One, term.One, undefined), "1"},
		{ast.New(ast.OpIfEqual, term.One, term.Two, term.One, undefined), ""},
		{ast.New(ast.OpIfEqual, undefined, term.One, term.One, term.One), ""},
	} {
		got := ""
		if r, ok := term.Rational(c.n); ok {
			got = r.RatString()
		}
		if got != c.want {
			t.Errorf("%v is %q, want %q", c.n, got, c.want)
		}
	}
}

func TestWeightCountsEveryTerm(t *testing.T) {
	for source, want := range map[string]int{
		"a + b":                  3,
		"series(a^n, n, 1, 100)": 300,
		"series(series(k*n, k, 1, 10), n, 1, 100)":         3000,
		"series(series(k*n, k, 1, 10^6), n, 1, 10^6) + 10": 1 << 30,
	} {
		if got := term.Weight(parse(t, source)); got != want {
			t.Errorf("%s weighs %d, want %d", source, got, want)
		}
	}
}
