package calculus

import (
	"math/big"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A family is a series with a known sum: over m from 0, of
//
//	rate^m * (upper)_m/(lower)_m * ... * w^(stride*m + offset).
//
// With a stride of 2 it has a twin whose terms alternate in sign.
type family struct {
	uppers, lowers   []*big.Rat
	rate             *big.Rat
	stride, offset   int
	sum, alternating func(w *ast.Node) *ast.Node
}

func halves(counts ...int) []*big.Rat {
	rats := make([]*big.Rat, len(counts))
	for i, count := range counts {
		rats[i] = rat(count, 2)
	}
	return rats
}

func call(op ast.Op) func(*ast.Node) *ast.Node {
	return func(w *ast.Node) *ast.Node { return ast.New(op, w) }
}

// familiesFor returns the families that s may belong to. Where the series converges at
// the end of its range, its logarithms cancel there, and atEnd keeps them defined.
func familiesFor(s summand, atEnd bool) []family {
	log := call(ast.OpLog)
	if atEnd {
		log = func(a *ast.Node) *ast.Node { return ast.New(ast.OpLog, oneFor0(a)) }
	}
	below := func(w *ast.Node) *ast.Node { return term.Sub(term.One, w) }
	atanh := func(w *ast.Node) *ast.Node {
		return term.Div(term.Sub(log(term.Add(term.One, w)), log(below(w))), term.Two)
	}
	asinh := func(w *ast.Node) *ast.Node {
		return ast.New(ast.OpLog, term.Add(w, ast.New(ast.OpSqrt, term.Add(term.One, square(w)))))
	}
	one, quarter := rat(1, 1), rat(1, 4)
	families := []family{
		{nil, nil, one, 1, 0, func(w *ast.Node) *ast.Node { return term.Div(term.One, below(w)) }, nil},
		{nil, halves(2), one, 1, 0, call(ast.OpExp), nil},
		{halves(2), halves(4), one, 1, 1, func(w *ast.Node) *ast.Node { return term.Neg(log(below(w))) }, nil},
		{nil, halves(1, 2), quarter, 2, 0, call(ast.OpCosh), call(ast.OpCos)},
		{nil, halves(2, 3), quarter, 2, 1, call(ast.OpSinh), call(ast.OpSin)},
		{halves(1), halves(3), one, 2, 1, atanh, call(ast.OpAtan)},
		{halves(1, 1), halves(2, 3), one, 2, 1, call(ast.OpAsin), asinh},
	}
	for _, upper := range s.uppers {
		for _, lower := range s.lowers {
			if power := minus(minus(lower, one), upper); !upper.IsInt() && lower.IsInt() {
				binomial := func(w *ast.Node) *ast.Node { return term.Pow(below(w), ast.NewNumber(power)) }
				families = append(families, family{[]*big.Rat{new(big.Rat).Neg(power)}, halves(2), one, 1, 0, binomial, nil})
			}
		}
	}
	return families
}

// ratio returns coefficient m + 1 over coefficient m.
func (f family) ratio(m int, alternate bool) *big.Rat {
	c := new(big.Rat).Set(f.rate)
	for _, upper := range f.uppers {
		c.Mul(c, plus(upper, rat(m, 1)))
	}
	for _, lower := range f.lowers {
		c.Quo(c, plus(lower, rat(m, 1)))
	}
	if alternate {
		c.Neg(c)
	}
	return c
}

// coefficients returns those of the first terms.
func (f family) coefficients(count int, alternate bool) []*big.Rat {
	list := []*big.Rat{rat(1, 1)}
	for m := range count - 1 {
		list = append(list, mul(list[m], f.ratio(m, alternate)))
	}
	return list
}

// A match says that the j-th term of a summand goes as weight(j) times term j + shift of a family.
type match struct {
	family
	shift  int
	weight polynomial
}

// bestMatch returns the match with the weight of least degree, and then the least shift.
func bestMatch(s summand, atEnd bool) (best match, found bool) {
	for _, f := range familiesFor(s, atEnd) {
		if len(f.uppers)-len(f.lowers) != len(s.uppers)-len(s.lowers) {
			continue
		}
		for _, shift := range shifts(s, f) {
			weight, ok := quotientOfRisings(slices.Concat(s.uppers, shifted(f.lowers, shift)), slices.Concat(s.lowers, shifted(f.uppers, shift)))
			if ok && (!found || weight.degree < best.weight.degree) {
				best, found = match{f, shift, weight}, true
			}
		}
	}
	best.weight = best.weight.times(s.weight)
	return best, found && best.weight.degree <= 2*maxDegree
}

// shifts returns 0, and those that line a lower parameter of f up with one of s.
func shifts(s summand, f family) []int {
	list := []int{0}
	for _, lower := range s.lowers {
		for _, own := range f.lowers {
			if gap := minus(lower, own); gap.IsInt() && gap.Sign() > 0 && gap.Cmp(rat(maxStart, 1)) <= 0 {
				list = append(list, int(gap.Num().Int64()))
			}
		}
	}
	slices.Sort(list)
	return list
}

func shifted(rats []*big.Rat, by int) []*big.Rat {
	moved := make([]*big.Rat, len(rats))
	for i, r := range rats {
		moved[i] = plus(r, rat(by, 1))
	}
	return moved
}

// quotientOfRisings returns the product of (upper)_j/(lower)_j as a polynomial in j. It is one
// if each lower has an upper that is a whole number above it: (a + k)_j/(a)_j is (a + j)_k/(a)_k.
func quotientOfRisings(uppers, lowers []*big.Rat) (polynomial, bool) {
	slices.SortFunc(uppers, (*big.Rat).Cmp)
	slices.SortFunc(lowers, (*big.Rat).Cmp)
	product := unit
	for _, lower := range lowers {
		i := slices.IndexFunc(uppers, func(upper *big.Rat) bool { return minus(upper, lower).IsInt() })
		if i < 0 || uppers[i].Cmp(lower) < 0 || minus(uppers[i], lower).Cmp(rat(2*maxDegree, 1)) > 0 {
			return unit, false
		}
		k := int(minus(uppers[i], lower).Num().Int64())
		product = product.times(polynomial{k, func(j *big.Rat) *big.Rat { return divide(rising(plus(lower, j), k), rising(lower, k)) }})
		uppers = slices.Delete(uppers, i, i+1)
	}
	return product, true
}

// differences returns the coefficients of p(m - shift) in 1, m, m*(m - 1), ...
func (p polynomial) differences(shift int) []*big.Rat {
	table := make([]*big.Rat, p.degree+1)
	for m := range table {
		table[m] = p.at(rat(m-shift, 1))
	}
	for order := 1; order <= p.degree; order++ {
		for m := p.degree; m >= order; m-- {
			table[m] = divide(minus(table[m], table[m-1]), rat(order, 1))
		}
	}
	return table
}

// tail returns the family's sum from the shift on, each term with its weight.
// A factor m in each term is a derivative of the sum, by the logarithm of w^stride.
func (m match) tail(at *ast.Node, alternate bool) *ast.Node {
	w := ast.NewParam("w", false)
	p, _ := ast.NewProgram(w, []ast.Param{{Name: "w", Sign: ast.Real}}, false, "")
	sum, total := m.sum, term.Zero
	if alternate {
		sum = m.alternating
	}
	weighted := sum(w)
	for order, c := range m.weight.differences(m.shift) {
		if order > 0 {
			slope := textbook(p, weighted, w)
			weighted = term.Div(term.Sub(term.Mul(w, slope), term.Mul(term.Int(m.offset+m.stride*(order-1)), weighted)), term.Int(m.stride))
		}
		total = term.Add(total, times(ast.NewNumber(c), weighted))
	}
	for i, c := range m.coefficients(m.shift+1, alternate)[:m.shift] {
		total = term.Sub(total, times(ast.NewNumber(mul(c, m.weight.at(rat(i-m.shift, 1)))), term.Pow(w, term.Int(m.stride*i+m.offset))))
	}
	return term.Replace(algebra.Tidy(p, total), w, at)
}
