package featuremap

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/features/factorize"
	"github.com/kexpr/kexpr/internal/features/monomial"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/budget"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// How many products of terms a series may take: about two seconds' worth.
const (
	numericBudget  = 60_000_000
	symbolicBudget = 300_000
	probeBudget    = 1_000_000 // for a first look
)

// provedUpTo is the highest degree at which a series that does not plainly end is tried for that.
const provedUpTo = 64

// allowance cuts the budget where a dense series would have too many terms, so
// that it is refused early. A sparse one needs far less.
func allowance(part factorize.Part, degree, work int) int {
	if mostMonomials(len(groupsOf(part).Members()), degree).Cmp(big.NewInt(maxFeatures)) > 0 {
		return work / 10
	}
	return work
}

func (e *Expansion) symbolicTerms(ctx context.Context, part factorize.Part, degree int) ([]powerseries.Term[*ast.Node], error) {
	work := symbolicBudget
	if len(groupsOf(part).Members()) > 1 { // the degree is then low, and the numbers short
		work *= powerseries.ManyVariableCost
	}
	return powerseries.New(powerseries.Formulas{Program: e.Program}, min(degree, powerseries.Degree(part.Core)), budget.New(ctx, allowance(part, degree, work))).Terms(part.Core)
}

func (e *Expansion) cutPart(ctx context.Context, whole factorize.Part, degree int, arithmetic Arithmetic) (Part, error) {
	part := Part{Part: whole}
	if arithmetic == Numeric {
		terms, err := e.numericTerms(ctx, whole.Core, degree, allowance(whole, degree, numericBudget))
		for _, t := range terms {
			if err := checkNumber(t.Coefficient, t.Monomial.Degree()); err != nil {
				return part, err
			}
			part.Blocks, part.numbers = append(part.Blocks, t.Monomial), append(part.numbers, t.Coefficient)
		}
		return part, err
	}
	terms, err := e.symbolicTerms(ctx, whole, degree)
	for _, t := range terms {
		if err := e.checkFormula(t.Coefficient, t.Monomial.Degree()); err != nil {
			return part, err
		}
		part.Blocks, part.formulas = append(part.Blocks, t.Monomial), append(part.formulas, t.Coefficient)
	}
	return part, err
}

func checkNumber(coefficient wide, degree int) error {
	switch {
	case !coefficient.Finite():
		return fmt.Errorf("the kernel has no power series, since it is undefined where the inner product is 0; %w", errOtherMethods)
	case coefficient.Frac < 0:
		return negative(fmt.Sprintf("%.6g", coefficient.Float()), degree)
	}
	return nil
}

func (e *Expansion) checkFormula(coefficient *ast.Node, degree int) error {
	switch {
	case !coefficient.Uses(ast.UsesParam):
		return checkNumber(powerseries.Evaluate(coefficient, nil), degree)
	case algebra.SignOf(e.Program, coefficient).Nonnegative():
		return nil
	case algebra.SignOf(e.Program, term.Neg(coefficient)).Nonnegative():
		return negative(coefficient.String(), degree)
	}
	return fault.Errorf("the series' coefficient of degree %d, %v, may be negative, and a feature needs its square root; "+
		"bind the parameters with %v, or declare their signs", degree, coefficient, fault.Param)
}

// endsBy reports whether the series is proved to have no terms above the degree.
func (e *Expansion) endsBy(ctx context.Context, part factorize.Part, degree int) bool {
	const lookAhead = 4
	if powerseries.Degree(part.Core) <= degree {
		return true
	}
	if degree > provedUpTo {
		return false
	}
	// Nearly every series is settled here.
	sampled, err := e.numericTerms(ctx, e.WithSampleParams(part.Core), degree+lookAhead, probeBudget)
	if err != nil && !part.Core.Uses(ast.UsesParam) {
		return false
	}
	if slices.ContainsFunc(sampled, func(t powerseries.Term[wide]) bool { return t.Monomial.Degree() > degree && t.Coefficient.Finite() }) {
		return false
	}
	terms, err := e.symbolicTerms(ctx, part, degree)
	if err != nil {
		return false
	}
	// The columns of x serve as real variables.
	variables := make([]*ast.Node, len(part.Coordinates))
	for i := range variables {
		variables[i] = factorize.Column(i)
	}
	polynomial := term.Zero
	for _, t := range terms {
		polynomial = term.Add(polynomial, term.Mul(t.Coefficient, product(t.Monomial, variables)))
	}
	return algebra.Equal(anywhere(e.Program), powerseries.Substitute(part.Core, variables), polynomial)
}

// product returns the monomial in the given bases.
func product(m monomial.Monomial, bases []*ast.Node) *ast.Node {
	n := term.One
	for _, p := range m {
		n = term.Mul(n, term.Pow(bases[p.Of], term.Int(int(p.To))))
	}
	return n
}

// coefficients returns the formula of each block's coefficient. Where exact
// arithmetic is over its budget, that is the floating-point number.
func (c *Cut) coefficients(ctx context.Context, part Part) []*ast.Node {
	if part.formulas != nil {
		return part.formulas
	}
	terms, _ := c.symbolicTerms(ctx, part.Part, c.Degree)
	formulas := make([]*ast.Node, len(part.Blocks))
	for i, block := range part.Blocks {
		at, found := slices.BinarySearchFunc(terms, block, func(t powerseries.Term[*ast.Node], m monomial.Monomial) int {
			return monomial.Compare(t.Monomial, m)
		})
		if formulas[i] = (powerseries.Numbers{}).Node(part.numbers[i]); found {
			formulas[i] = terms[at].Coefficient
		}
	}
	return formulas
}

// weights returns what multiplies ∏ u^a/sqrt(a!) in each block: the square root
// of its coefficient times the factorials of its degrees.
func weights(blocks []monomial.Monomial, coefficients []wide) []wide {
	factorials, weights := []wide{recurrence.Widen(1)}, make([]wide, len(blocks))
	for i, block := range blocks {
		square := coefficients[i]
		for _, p := range block {
			for n := len(factorials); n <= int(p.To); n++ {
				factorials = append(factorials, factorials[n-1].Mul(recurrence.Widen(float64(n))))
			}
			square = square.Mul(factorials[p.To])
		}
		weights[i] = square.Sqrt()
	}
	return weights
}

// mostMonomials returns how many monomials there are up to the degree.
func mostMonomials(variables, degree int) *big.Int {
	return new(big.Int).Binomial(int64(variables+degree), int64(min(variables, degree)))
}
