package powerseries

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Formulas is the ring of exact coefficients in the parameters of a program.
type Formulas struct{ Program *ast.Program }

func (Formulas) Node(a *ast.Node) *ast.Node   { return a }
func (Formulas) Mul(a, b *ast.Node) *ast.Node { return term.Mul(a, b) }
func (Formulas) IsZero(a *ast.Node) bool      { return term.Is(a, 0) }

func (Formulas) Scale(a *ast.Node, top, bottom int) *ast.Node {
	return term.Mul(term.Ratio(top, bottom), a)
}

func (f Formulas) Constant(n *ast.Node) *ast.Node {
	if n = term.Folded(n); n.Op() == ast.OpNumber {
		return n
	}
	return algebra.Tidy(f.Program, n)
}

// SumCost follows the time that tidying a formula or reducing a fraction takes, which grows faster than they do.
func (Formulas) SumCost(terms []*ast.Node) int {
	const largest = 1 << 14
	size, words := 0, 0
	for _, t := range terms {
		if r := t.Rat(); r != nil {
			words = max(words, len(r.Num().Bits()), len(r.Denom().Bits()))
		} else {
			size = min(largest, size+t.Size())
		}
	}
	return size*size/16 + words*words/1024
}

// sizes is Formulas for a majorant, which needs exact constants only to see which are 0.
// A long one becomes a number, or each level of a nested formula would tidy all those within it.
type sizes struct{ Formulas }

func (s sizes) Constant(n *ast.Node) *ast.Node {
	const longest = 24
	if n = term.Folded(n); n.Size() > longest && !n.Uses(ast.UsesParam) {
		return Numbers{}.Node(Evaluate(n, nil))
	}
	return s.Formulas.Constant(n)
}

func (f Formulas) Sum(terms []*ast.Node) *ast.Node {
	sum := term.Zero
	for _, t := range terms {
		sum = term.Add(sum, t)
	}
	return f.Constant(sum)
}
