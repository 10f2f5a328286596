package estimator

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/simplify"
)

// longestFormula is more than anyone reads; a few nested lets can give megabytes.
const longestFormula = 1000

// DescribeKernel returns the formula with every default, length and parameter filled in.
func DescribeKernel(ctx context.Context, p *ast.Program, dim int) string {
	text := term.Rewrite(p.Body(), func(n *ast.Node) *ast.Node {
		if n.Op() == ast.OpDim {
			if length, err := shape.AtDim(p, n, dim); err == nil {
				return length
			}
		}
		return tidy(n)
	}).String()
	if runes := []rune(text); len(runes) > longestFormula {
		text = string(runes[:longestFormula]) + "..."
	}
	for _, param := range p.Params() {
		text += fmt.Sprintf(", %s = %v", param.Name, term.Value(param.Value, param.Vector))
	}
	// The name is a courtesy, so a kernel that cannot be simplified goes without.
	if r, err := simplify.Simplify(ctx, p, simplify.Dim(symbolicDim(dim))); err == nil && r.Kernel != nil {
		text += fmt.Sprintf(", which is %v", r.Kernel)
	}
	return text
}

var (
	arithmetic = map[ast.Op]func(a, b *ast.Node) *ast.Node{
		ast.OpAdd: term.Add, ast.OpSub: term.Sub, ast.OpMul: term.Mul, ast.OpDiv: term.Div, ast.OpPow: term.Pow,
	}
	distances = map[ast.Op]ast.Op{ast.OpSqNorm: ast.OpSqDist, ast.OpNorm: ast.OpDist}
)

// tidy drops the ones and zeros that default arguments leave behind. Unlike the
// simplifier it keeps the order and grouping, so that users know their formula.
func tidy(n *ast.Node) *ast.Node {
	if build := arithmetic[n.Op()]; build != nil {
		return build(n.Arg(0), n.Arg(1))
	}
	if distance, ok := distances[n.Op()]; ok && n.Arg(0).Op() == ast.OpSub {
		if a, b := n.Arg(0).Arg(0), n.Arg(0).Arg(1); a.IsVector() == b.IsVector() {
			return ast.New(distance, a, b)
		}
	}
	return n
}

var declarations = regexp.MustCompile(`#.*|\bparam\s[^;\n]*;?`)

// Pastable returns a program whose defaults are the values of p. It keeps the
// formula as it was typed, unless a declaration there is too odd to cut out.
func Pastable(p *ast.Program) string {
	var head string
	params := p.Params()
	for i := range params {
		params[i].Default, params[i].Declared = params[i].Value, true
		head += strings.Replace(params[i].String(), " positive", "", 1) + "; "
	}
	typed := head + strings.TrimSpace(declarations.ReplaceAllString(p.Source(), ""))
	if read, err := grammar.Parse(typed); err == nil && read.Body().Equal(p.Body()) {
		return typed
	}
	if declared, err := ast.NewProgram(p.Body(), params, p.Nonnegative(), ""); err == nil {
		p = declared
	}
	return p.String()
}

// withBody returns p with another expression, and only the parameters that it uses.
func withBody(p *ast.Program, body *ast.Node) (*ast.Program, error) {
	used := term.Names(ast.OpParam, body)
	params := slices.DeleteFunc(p.Params(), func(param ast.Param) bool { return !used[param.Name] })
	return ast.NewProgram(body, params, p.Nonnegative(), p.Source())
}

// WithConstants writes the values of the fixed parameters into the formula, so that no derivative
// is taken by them: a whole exponent has none. The variable of a diff stays a parameter.
func WithConstants(p *ast.Program, fixed func(name string) bool) (*ast.Program, error) {
	var variables []*ast.Node
	for n := range term.All(p.Body()) {
		if n.Op() == ast.OpDiff {
			variables = append(variables, n.Arg(1))
		}
	}
	kept := term.Names(ast.OpParam, variables...)
	return withBody(p, term.SetSomeParams(p, p.Body(), func(name string) bool { return fixed(name) && !kept[name] }))
}
