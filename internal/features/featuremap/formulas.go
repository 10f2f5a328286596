package featuremap

import (
	"context"
	"iter"
	"math/big"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/factorize"
	"github.com/kexpr/kexpr/internal/features/monomial"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Formulas yields each feature's multi-index and formula, in order. It stops early once ctx is done.
func (c *Cut) Formulas(ctx context.Context) iter.Seq2[[]int, *ast.Node] {
	return func(yield func([]int, *ast.Node) bool) {
		for _, part := range c.Parts {
			w := c.newWriter(ctx, part)
			columns := factorize.Columns(w.lifts)
			for _, f := range part.Groups().List(part.Blocks) {
				if ctx.Err() != nil || !yield(c.index(f.Monomial, columns, len(w.lifts)), w.formula(f)) {
					return
				}
			}
		}
	}
}

// A writer writes the formulas of one part.
type writer struct {
	*Cut
	part                        Part
	coefficients, lifts, scales []*ast.Node
	scaledLifts                 []*ast.Node // each lift times the root of its scale, where that is a number
	otherScales                 []*ast.Node // those that are not
	roots                       map[ast.Key]fraction
}

func (c *Cut) newWriter(ctx context.Context, part Part) *writer {
	w := &writer{Cut: c, part: part, coefficients: c.coefficients(ctx, part), roots: map[ast.Key]fraction{}}
	for _, coordinate := range part.Coordinates {
		number, rest := splitNumber(coordinate.Weight)
		w.lifts, w.scales = append(w.lifts, coordinate.Lift), append(w.scales, coordinate.Weight)
		w.scaledLifts, w.otherScales = append(w.scaledLifts, timesRoot(coordinate.Lift, number)), append(w.otherScales, rest)
	}
	return w
}

// formula multiplies the scales out while the numbers stay short, and otherwise keeps
// each with its coordinate, as in (x[0]/0.134)^3/sqrt(6).
func (w *writer) formula(f monomial.Feature) *ast.Node {
	const mergedUpTo = 64 // no number to a higher power is short
	square := term.Mul(w.coefficients[f.Block], multinomial(w.part.Blocks[f.Block], f.Monomial))
	apart := w.root(term.Mul(square, product(f.Monomial, w.otherScales)))
	if f.Monomial.Degree() <= mergedUpTo {
		if merged := w.root(term.Mul(square, product(f.Monomial, w.scales))); merged.digits <= max(shortDigits, apart.digits) && digits(product(f.Monomial, w.scales)) <= 2*shortDigits-1 {
			return merged.times(w.part.Factor, f.Monomial, w.lifts)
		}
	}
	return apart.times(w.part.Factor, f.Monomial, w.scaledLifts)
}

func (w *writer) root(square *ast.Node) fraction {
	root, known := w.roots[square.Key()]
	if !known {
		root = rootOf(w.Program, square)
		w.roots[square.Key()] = root
	}
	return root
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
type fraction struct {
	top, bottom *ast.Node
	digits      int // of its longest number
}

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
