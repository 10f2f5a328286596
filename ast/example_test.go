package ast_test

import (
	"fmt"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
)

func ExampleNewProgram() {
	x, y := ast.New(ast.OpX), ast.New(ast.OpY)
	body := ast.New(ast.OpExp, ast.New(ast.OpDiv, ast.New(ast.OpDot, x, y), ast.NewParam("t", false)))
	p, err := ast.NewProgram(body, []ast.Param{{Name: "t", Sign: ast.Positive}}, false, "")
	fmt.Println(p, err)
	fmt.Println(body.LaTeX())
	// Output:
	// exp(dot(x, y)/t) <nil>
	// \exp\left(\frac{\left\langle x, y \right\rangle}{t}\right)
}

func ExampleNode_Row() {
	p, _ := grammar.Parse("param A real matrix(2); sum(A @ x)")
	a, _ := p.Param("A")
	row := ast.NewParam(a.Name, true).Row(1, a.Rows)
	fmt.Println(row, row.Op())
	fmt.Println(p.Body().Arg(0).Arg(1).Arg(0).AsRow())
	// Output:
	// A[1, :] slice
	// A 1 2
}
