package featuremap

import (
	"math"
	"math/big"
	"sort"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/factorize"
	"github.com/kexpr/kexpr/internal/features/monomial"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Formulas calls yield with each feature's multi-index and formula, in order.
func (c *Cut) Formulas(yield func(index []int, formula *ast.Node) bool) {
	for _, part := range c.Parts {
		lifts, scales := make([]*ast.Node, len(part.Coordinates)), make([]*ast.Node, len(part.Coordinates))
		for i, coordinate := range part.Coordinates {
			lifts[i], scales[i] = coordinate.Lift, coordinate.Weight
		}
		columns, coefficients := factorize.Columns(lifts), c.coefficients(part)
		roots := map[ast.Key]fraction{}
		for _, f := range part.Groups().List(part.Blocks) {
			square := term.Mul(term.Mul(coefficients[f.Block], multinomial(part.Blocks[f.Block], f.Monomial)), product(f.Monomial, scales))
			root, known := roots[square.Key()]
			if !known {
				root = c.root(square)
				roots[square.Key()] = root
			}
			if !yield(c.index(f.Monomial, columns, len(lifts)), root.times(part.Factor, f.Monomial, lifts)) {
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
	if len(m) == len(block) { // each group has one coordinate to itself
		return term.One
	}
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

func (f fraction) times(factor *ast.Node, m monomial.Monomial, lifts []*ast.Node) *ast.Node {
	n := f.top
	reciprocal := (factor.Op() == ast.OpDiv || factor.Op() == ast.OpDiv0) && term.Is(factor.Arg(0), 1)
	if !reciprocal {
		n = chained(n, factor)
	}
	for _, p := range m {
		n = term.Mul(n, term.Pow(lifts[p.Of], term.Int(int(p.To))))
	}
	if reciprocal {
		n = factorize.Times(n, factor)
	}
	return term.Div(n, f.bottom)
}

// chained returns a*b, grouped so that it prints without brackets.
func chained(a, b *ast.Node) *ast.Node {
	if b.Op() == ast.OpMul {
		return chained(chained(a, b.Arg(0)), b.Arg(1))
	}
	return term.Mul(a, b)
}

// root returns the square root of a constant that is not negative.
func (c *Cut) root(square *ast.Node) fraction {
	number, rest := splitNumber(factorize.Shortest(c.Program, square))
	root := fraction{wholeRoot(number.Num()), wholeRoot(number.Denom())}
	if term.Is(rest, 1) {
		return root
	}
	switch tidied := algebra.Tidy(c.Program, ast.New(ast.OpSqrt, rest)); {
	case tidied.Size() > rest.Size()+3:
		root.top = term.Mul(root.top, ast.New(ast.OpSqrt, rest))
	case tidied.Op() == ast.OpDiv:
		root.top, root.bottom = chained(root.top, tidied.Arg(0)), chained(root.bottom, tidied.Arg(1))
	default:
		root.top = chained(root.top, tidied)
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
	if a, ok := asFactorial(n); ok {
		return ast.New(ast.OpSqrt, ast.New(ast.OpFactorial, term.Int(a)))
	}
	number := func(n *big.Int) *ast.Node { return ast.NewNumber(new(big.Rat).SetInt(n)) }
	if root := new(big.Int).Sqrt(n); new(big.Int).Mul(root, root).Cmp(n) == 0 {
		return number(root)
	}
	return ast.New(ast.OpSqrt, number(n))
}

// asFactorial returns the a for which n is a!, if there is one and n is too long to read.
func asFactorial(n *big.Int) (a int, ok bool) {
	a = sort.Search(MaxDegree, func(a int) bool {
		log, _ := math.Lgamma(float64(a + 1))
		return log/math.Ln2 >= float64(n.BitLen()-1)
	})
	return a, !n.IsInt64() && new(big.Int).MulRange(1, int64(a)).Cmp(n) == 0
}
