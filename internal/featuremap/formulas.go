package featuremap

import (
	"math/big"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/algebra"
	"github.com/kexpr/kexpr/internal/monomial"
	"github.com/kexpr/kexpr/internal/separate"
	"github.com/kexpr/kexpr/internal/term"
)

// Formulas calls yield with each feature's multi-index and formula, in order.
func (c *Cut) Formulas(yield func(index []int, formula *ast.Node) bool) {
	for _, part := range c.Parts {
		warps, scales := make([]*ast.Node, len(part.Coordinates)), make([]*ast.Node, len(part.Coordinates))
		for i, coordinate := range part.Coordinates {
			warps[i], scales[i] = coordinate.Warp, coordinate.Weight
		}
		columns, coefficients := separate.Columns(warps), c.coefficients(part)
		roots := map[ast.Key]fraction{}
		for _, f := range part.Groups().List(part.Blocks) {
			square := term.Mul(term.Mul(coefficients[f.Block], multinomial(part.Blocks[f.Block], f.Monomial)), product(f.Monomial, scales))
			root, known := roots[square.Key()]
			if !known {
				root = c.root(square)
				roots[square.Key()] = root
			}
			if !yield(c.index(f.Monomial, columns, len(warps)), root.times(part.Factor, f.Monomial, warps)) {
				return
			}
		}
	}
}

// index counts by column where each coordinate stands for one, and otherwise by coordinate.
func (c *Cut) index(m monomial.Monomial, columns []int, coordinates int) []int {
	if columns == nil {
		return m.Index(coordinates)
	}
	index := make([]int, c.Dim)
	for _, p := range m {
		index[columns[p.Of]] = int(p.To)
	}
	return index
}

// multinomial returns how often m occurs when its block is multiplied out.
func multinomial(block, m monomial.Monomial) *ast.Node {
	factorials := func(m monomial.Monomial) *big.Int {
		product := big.NewInt(1)
		for _, p := range m {
			product.Mul(product, new(big.Int).MulRange(1, int64(p.To)))
		}
		return product
	}
	count := factorials(block)
	return ast.NewNumber(new(big.Rat).SetInt(count.Quo(count, factorials(m))))
}

// A fraction is a constant, with what goes before a product and what goes under it.
type fraction struct{ top, bottom *ast.Node }

func (f fraction) times(factor *ast.Node, m monomial.Monomial, warps []*ast.Node) *ast.Node {
	n := f.top
	reciprocal := (factor.Op() == ast.OpDiv || factor.Op() == ast.OpDiv0) && term.Is(factor.Arg(0), 1)
	if !reciprocal {
		n = term.Mul(n, factor)
	}
	for _, p := range m {
		n = term.Mul(n, term.Pow(warps[p.Of], term.Int(int(p.To))))
	}
	if reciprocal {
		n = separate.Times(n, factor)
	}
	return term.Div(n, f.bottom)
}

// root returns the square root of a constant that is not negative.
func (c *Cut) root(square *ast.Node) fraction {
	number, rest := splitNumber(separate.Shortest(c.Program, square))
	root := fraction{wholeRoot(number.Num()), wholeRoot(number.Denom())}
	if term.Is(rest, 1) {
		return root
	}
	switch tidied := algebra.Tidy(c.Program, ast.New(ast.OpSqrt, rest)); {
	case tidied.Size() > rest.Size()+3:
		root.top = term.Mul(root.top, ast.New(ast.OpSqrt, rest))
	case tidied.Op() == ast.OpDiv:
		root.top, root.bottom = term.Mul(root.top, tidied.Arg(0)), term.Mul(root.bottom, tidied.Arg(1))
	default:
		root.top = term.Mul(root.top, tidied)
	}
	return root
}

// splitNumber writes n as a positive number times the rest.
func splitNumber(n *ast.Node) (*big.Rat, *ast.Node) {
	switch n.Op() {
	case ast.OpNumber:
		if r := n.Rat(); r.Sign() > 0 {
			return r, term.One
		}
	case ast.OpMul, ast.OpDiv:
		a, restA := splitNumber(n.Arg(0))
		b, restB := splitNumber(n.Arg(1))
		if n.Op() == ast.OpMul {
			return a.Mul(a, b), term.Mul(restA, restB)
		}
		return a.Quo(a, b), term.Div(restA, restB)
	}
	return big.NewRat(1, 1), n
}

func wholeRoot(n *big.Int) *ast.Node {
	number := func(n *big.Int) *ast.Node { return ast.NewNumber(new(big.Rat).SetInt(n)) }
	if root := new(big.Int).Sqrt(n); new(big.Int).Mul(root, root).Cmp(n) == 0 {
		return number(root)
	}
	if !n.IsInt64() {
		for a, factorial := int64(1), big.NewInt(1); factorial.Cmp(n) < 0; a++ {
			if factorial.Mul(factorial, big.NewInt(a)).Cmp(n) == 0 {
				return ast.New(ast.OpSqrt, ast.New(ast.OpFactorial, term.Int(int(a))))
			}
		}
	}
	return ast.New(ast.OpSqrt, number(n))
}
