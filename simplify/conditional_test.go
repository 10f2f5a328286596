package simplify_test

import (
	"strings"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/simplify"
)

// The grammar lacks conditionals, so less(a, b, then, else) and equal(...) stand for them.
const conditionals = "let less(a, b, c, d) = sum(concat(a, b, c, d)); let equal(a, b, c, d) = prod(concat(a, b, c, d));"

func withConditionals(t *testing.T, p *ast.Program) *ast.Program {
	t.Helper()
	p, err := term.WithBody(p, term.Rewrite(p.Body(), func(n *ast.Node) *ast.Node {
		if op, ok := map[ast.Op]ast.Op{ast.OpSum: ast.OpIfLess, ast.OpProd: ast.OpIfEqual}[n.Op()]; ok && n.Arg(0).Op() == ast.OpConcat {
			return ast.New(op, n.Arg(0).Args()...)
		}
		return n
	}))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// Each answer may be unknown, but never the verdict that is listed.
func TestConditionalsGetNoWrongVerdict(t *testing.T) {
	for source, wrong := range map[string]simplify.Verdict{
		"less(dist(x,y), 1, 1, 0)":                                          simplify.PSD,
		"equal(sqdist(x,y), 0, 0, exp(-sqdist(x,y)))":                       simplify.PSD,
		"less(dot(x,y), 0, 0, dot(x,y))":                                    simplify.PSD,
		"less(a, 1, dot(x,y), -dot(x,y))":                                   simplify.PSD,
		"less(x[0], 0, log(x[0]), 1)*less(y[0], 0, log(y[0]), 1)":           simplify.PSD,
		"less(0, x[0], log(x[0]), 1)*less(0, y[0], log(y[0]), 1)":           simplify.NotPSD,
		"equal(sqdist(x,y), 0, 1, 0)":                                       simplify.NotPSD,
		"less(a, 1, series(a^n, n, 0, inf), 1)*dot(x,y)":                    simplify.NotPSD,
		"less(x[0], y[0], x[0], y[0]) == min(x[0], y[0])":                   simplify.Disproved,
		"equal(x[0], 0, 0, 1/x[0]) == div0(1, x[0])":                        simplify.Disproved,
		"equal(x[0], 37, 0, 1) == 1":                                        simplify.Proved,
		"less(0, x[0], sqrt(x[0])^2, 0) == x[0]":                            simplify.Proved,
		"less(a, 1, series(a^n, n, 0, inf), 0) == less(a, 1, 1/(1 - a), 5)": simplify.Proved,
	} {
		var got simplify.Verdict
		if strings.Contains(source, "==") {
			left, right, err := grammar.ParseClaim(conditionals + source)
			if err != nil {
				t.Fatal(err)
			}
			proof, err := simplify.Prove(t.Context(), withConditionals(t, left), withConditionals(t, right))
			if err != nil {
				t.Fatal(source, err)
			}
			got = proof.Verdict
		} else {
			p, err := grammar.Parse(conditionals + source)
			if err != nil {
				t.Fatal(err)
			}
			p = withConditionals(t, p)
			if result, err := simplify.Simplify(t.Context(), p); err != nil { // a wrong form or name would be contradicted
				t.Errorf("%s is simplified to %v, %v", source, result, err)
			}
			validity, err := simplify.Check(t.Context(), p)
			if err != nil {
				t.Fatal(source, err)
			}
			got = validity.Verdict
		}
		if got == wrong {
			t.Errorf("%s is %s", source, got)
		}
	}
}
