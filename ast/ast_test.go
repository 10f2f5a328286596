package ast_test

import (
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
)

func parse(t *testing.T, source string) *ast.Program {
	t.Helper()
	p, err := grammar.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestLaTeX(t *testing.T) {
	for source, want := range map[string]string{
		"exp(-sqdist(x,y)/(2*sigma^2))":                `\exp\left(\frac{-\left\|x - y\right\|^2}{2\,\sigma^{2}}\right)`,
		"(dot(x,y) + 1/2)^3":                           `\left(\left\langle x, y \right\rangle + \frac{1}{2}\right)^{3}`,
		"a - (b - -c)":                                 `a - \left(b - \left(-c\right)\right)`,
		"2*3^a*my_width":                               `2 \cdot 3^{a}\,\mathit{my\_width}`,
		"sqnorm(x[1:])^2*x[1:][0]":                     `\left(\left\|x_{1:}\right\|^2\right)^{2}\,{x_{1:}}_{0}`,
		"if(a < b, 1, c)":                              `\begin{cases} 1 & \text{if } a < b \\ c & \text{otherwise} \end{cases}`,
		"if(a != b, 1, c)^2":                           `\left(\begin{cases} c & \text{if } a = b \\ 1 & \text{otherwise} \end{cases}\right)^{2}`,
		"diff(x[0], x[0])*a":                           `\left(\frac{\partial}{\partial x_{0}}\left(x_{0}\right)\right)\,a`,
		"divergence(grad(a, x), y)":                    `\nabla_{y} \cdot \left(\nabla_{x}\left(a\right)\right)`,
		"sigma_f^2*ell*c0*l_max*Sigma_ell*a_":          `\sigma_f^{2}\,\ell\,c_0\,l_{\mathit{max}}\,\Sigma_{\ell}\,\mathit{a\_}`,
		"param A matrix(2); norm(A @ (x - y))*A[1, 0]": `\left\|A\,\left(x - y\right)\right\|\,A_{1,0}`,
		"x @ [[2, 1], [1, 2]] @ y*x[-1]":               `\left\langle x, \begin{bmatrix} 2 & 1 \\ 1 & 2 \end{bmatrix}\,y \right\rangle\,x_{-1}`,
		"sum(x)*1e-30":                                 `\left(\sum_i \left(x\right)_i\right) \cdot 1 \cdot 10^{-30}`,
		"series(1/factorial(n+1),n,0,inf)":             `\sum_{n=0}^{\infty} \left(\frac{1}{\left(n + 1\right)!}\right)`,
	} {
		if got := parse(t, source).Body().LaTeX(); got != want {
			t.Errorf("%s is\n%s, want\n%s", source, got, want)
		}
	}
}

func TestBind(t *testing.T) {
	for _, c := range []struct {
		source string
		value  []float64
		want   string // the program, or part of the error
	}{
		{"rbf(x, y, a)", []float64{2}, "exp(-a*sqdist(x, y))"},
		{"a", []float64{0}, "param a nonnegative; a"},
		{"sum(a*x)", []float64{1, -2}, "param a real vector; sum(a*x)"},
		{"a", []float64{1, 2}, "this is a vector"},
		{"diff(sum(a*x), a)", []float64{1, 2}, "scalar parameter"},
		{"param a; a", []float64{-1}, "a must be positive, not -1"},
		{"param a; sum(a)", []float64{1, 2}, "a is a scalar but has 2 values"},
		{"a", []float64{math.NaN()}, "must be finite"},
		{"a", nil, "has no value"},
		{"b + c", []float64{1}, "does not use a parameter named a; it has b, c"},
	} {
		p := parse(t, c.source)
		before := p.String()
		bound, err := p.Bind(map[string][]float64{"a": c.value})
		if err == nil && bound.String() != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with a = %v: got %v, %v; want %s", c.source, c.value, bound, err, c.want)
		}
		if p.String() != before {
			t.Errorf("binding changed %s to %s", before, p)
		}
	}
}

func TestErrorShowsPartOfALongLine(t *testing.T) {
	_, err := grammar.Parse(strings.Repeat("1 + ", 100) + "\t\x1b" + strings.Repeat(" + 1", 100))
	lines := strings.Split(err.Error(), "\n")
	if len(lines) != 3 || len(lines[1]) > 130 || strings.ContainsAny(lines[1], "\t\x1b") || len(lines[2]) != len("  ...^")+60 {
		t.Errorf("got\n%v", err)
	}
}

func ExampleNew() {
	dot := ast.New(ast.OpDot, ast.New(ast.OpX), ast.New(ast.OpY))
	k := ast.New(ast.OpPow, ast.New(ast.OpAdd, dot, ast.NewNumber(big.NewRat(1, 2))), ast.NewParam("p", false))
	fmt.Println(k)
	// Output: (dot(x, y) + 1/2)^p
}

func ExampleProgram_Bind() {
	p, _ := grammar.Parse("gaussian(x, y, length)")
	p, _ = p.Bind(map[string][]float64{"length": {1, 2, 3}})
	for _, param := range p.Params() {
		fmt.Println(param, param.Value)
	}
	// Output: param length positive vector [1 2 3]
}

func TestAParameterNamedPiCapturesNothing(t *testing.T) {
	if got := ast.New(ast.OpMul, ast.New(ast.OpPi), ast.NewParam("pi", false)).String(); got != "acos(-1)*pi" {
		t.Errorf("got %s", got)
	}
}
