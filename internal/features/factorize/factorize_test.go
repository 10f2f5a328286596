package factorize_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/features/factorize"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// parts describes each part as its factor, its core, and each coordinate's weight and lift.
func parts(p *ast.Program, dim int) string {
	v, k, err := factorize.Prepare(p, dim)
	if err != nil {
		return err.Error()
	}
	parts, err := v.Parts(context.Background(), k, factorize.AsCoordinate)
	if err != nil {
		return err.Error()
	}
	var texts []string
	for _, part := range parts {
		text := fmt.Sprintf("%v | %v |", part.Factor, part.Core)
		for _, c := range part.Coordinates {
			text += fmt.Sprintf(" (%v, %v)", c.Weight, c.Lift)
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, "; ")
}

func TestParts(t *testing.T) {
	for _, c := range []struct {
		source string
		dim    int
		want   string
	}{
		{"(1 + dot(x,y))^3", 2, "1 | (1 + s0)^3 | (1, x[0]) (1, x[1])"},
		{"gaussian(x,y)", 2, "exp(-sqnorm(x)/2) | exp(s0) | (1, x[0]) (1, x[1])"},
		{"dot(tanh(x), tanh(y))", 2, "1 | s0 | (1, tanh(x[0])) (1, tanh(x[1]))"},
		{"cos(x[0] - y[0])", 1, "cos(x[0]) | 1 |; sin(x[0]) | 1 |"},
		{"dot(x,y) + x[0]*y[1]/2 + x[1]*y[0]/2", 2, "1 | s0 | (3/4, x[1]) (1, x[0] + x[1]/2)"},

		{"param w vector; dot(w[1:]*x, y)", 3, "1 | s0 | (w[1], x[0]) (w[2], x[1]) (w[3], x[2])"},
		{"param w vector; sum(concat(w,[1])*x*y)", 3, "1 | s0 | (w[0], x[0]) (w[1], x[1]) (1, x[2])"},
		{"param w vector; dim(w)*dot(w*x[1:], y[1:])", 3, "1 | s0 | (2*w[0], x[1]) (2*w[1], x[2])"},
		{"param w vector = [1, 2]; sum(w*x[0]*y[0])", 3, "1 | s0 | (w[0] + w[1], x[0])"},

		{"param v vector; param w vector; sum(concat(v,w)*x*y)", 3, "the length of v does not follow"},
		{"laplacian(x,y)", 2, "an absolute value of both points is not analytic"},
		{"series((x*y)[sqrt(i)], i, 0, 1)", 2, "x[sqrt(0)] | 1 |; x[sqrt(1)] | 1 |"},
		{"x[-1]*y[2] + dot(x[:-2], y[:1])", 3, "1 | s0 | (1, x[0]) (1, x[2])"},
	} {
		p, err := grammar.Parse(c.source)
		if err != nil {
			t.Fatal(err)
		}
		if got := parts(p, c.dim); got != c.want && (strings.Contains(c.want, "|") || !strings.Contains(got, c.want)) {
			t.Errorf("%s: got %s, want %s", c.source, got, c.want)
		}
	}
}

func TestConditional(t *testing.T) {
	step := func(point *ast.Node) *ast.Node { return ast.New(ast.OpIfLess, point, term.Zero, term.One, point) }
	for k, want := range map[*ast.Node]string{
		ast.New(ast.OpDot, step(term.X), step(term.Y)):     "1 | s0 | (1, " + step(factorize.Column(0)).String() + ")",
		ast.New(ast.OpSum, step(term.Mul(term.X, term.Y))): "of both points is not analytic",
	} {
		p, err := ast.NewProgram(k, nil, false, "")
		if err != nil {
			t.Fatal(err)
		}
		if got := parts(p, 1); !strings.HasSuffix(got, want) {
			t.Errorf("%v: got %s, want %s", k, got, want)
		}
	}
}
