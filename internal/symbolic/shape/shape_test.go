package shape_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/termtest"
)

func parse(t *testing.T, source string) *ast.Program {
	t.Helper()
	p, err := grammar.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestLengths(t *testing.T) {
	const w, vw = "param w vector\n", "param v vector; param w vector\n"
	for _, c := range []struct {
		source string
		dim    int
		want   string // the least number of columns, whether it is the only one, and the lengths there
	}{
		{"dot(x,y)", 0, "1 false map[]"},
		{"x[4]*sum(y[2:])", 0, "5 false map[]"},
		{"gaussian(x,y,[1,2])", 0, "2 true map[]"},
		{"series(x[i], i, 0, 6)", 0, "7 false map[]"},
		{w + "dot(w[1:]*x, y)", 3, "3 true map[w:4]"},
		{w + "sum(concat(w,[1])*x*y)", 0, "2 false map[w:1]"},
		{w + "dot(concat(w,w), x)", 6, "6 true map[w:3]"},
		{w + "w[5]*dot(x,y)", 2, "2 true map[w:6]"},
		{w + "series(dot(w, x[i:i+2]), i, 0, dim(x) - 2)", 5, "5 true map[w:2]"},
		{vw + "dot(concat(v,w), x)", 5, "5 true map[v:1 w:4]"},

		{"x[2]*y[2]", 2, "1:2: index 2 is past the end: the vector has length 2 and needs 3"},
		{"sum(x[5:])*gaussian(x,y,[1,2])", 0, "1:6: the selection [5:] is past the end: the vector has length 2 and needs 6"},
		{"dot(x, [1,2])", 3, "1:1: a vector of length 3 meets one of length 2"},
		{"dot(x[1:], y)", 0, "1:1: the vectors that meet here never have the same length"},
		{w + "dot(concat(w,w), x)", 3, "2:1: the vectors that meet here never have the same length"},
		{w + "dot(concat(w,1), x)", 1, "2:1: the vectors that meet here never have the same length"},
	} {
		p := parse(t, c.source)
		s, err := shape.Of(p, c.dim, p.Body())
		least, only := s.Dim()
		got := fmt.Sprint(least, only, s.Lengths(least))
		if err != nil {
			got, _, _ = strings.Cut(err.Error(), "\n")
		}
		if got != c.want {
			t.Errorf("%s at %d columns: got %s, want %s", c.source, c.dim, got, c.want)
		}
	}
}

func TestSelectionsMoveToTheLeaves(t *testing.T) {
	for source, want := range map[string]string{
		"(x/norm(x))[1]":               "x[1]/norm(x)",
		"(x[2:]*y[1:][1:])[3]":         "x[5]*y[5]",
		"concat([1,2], x)[3]":          "x[1]",
		"sum(concat(1, x, 2)[1:])":     "concat(x, 2)",
		"series(x^n, n, 1, 2)[0]":      "x[0]^1 + x[0]^2",
		"concat(x, [1])[2]":            "<nil>", // it depends on the number of columns
		"concat(x, [1])[2]*sum(x[2:])": "x[2]",
	} {
		p := parse(t, source)
		s, _ := shape.Of(p, 0, p.Body())
		n := p.Body()
		for n.Op() != ast.OpIndex && n.Op() != ast.OpSlice {
			n = n.Arg(0)
		}
		if got := fmt.Sprint(s.Selected(n)); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestWritingOutKeepsTheValue(t *testing.T) {
	random := termtest.New(1)
	for range 300 {
		p := parse(t, random.Scalar(3))
		at := reference.Values{X: random.Point(4), Y: random.Point(4), Params: termtest.Params}
		written, err := shape.AtDim(p, p.Body(), 4)
		if err != nil || strings.Contains(written.String(), "sum(") {
			t.Fatalf("%s is written out as %v, %v", p, written, err)
		}
		want, _ := reference.Eval(p.Body(), at)
		if got, err := reference.Eval(written, at); err != nil || want.Defined() && !(math.Abs(got.Mid-want.Mid) <= got.Rad+want.Rad) {
			t.Errorf("%s is %v, but written out %v, %v", p, want, got, err)
		}
	}
}
