package featuremap

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/factorize"
	"github.com/kexpr/kexpr/internal/features/monomial"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/budget"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A Series is a cut-off expansion as it is applied and saved. It needs no derivation.
type Series struct {
	Degree      int          `json:"degree"`
	Exact       bool         `json:"exact"`
	Renormalize bool         `json:"renormalize,omitempty"`
	Parts       []SeriesPart `json:"parts"`
}

// A SeriesPart has the features Factor * exp(LogFactor) * weight * ∏ u^a/sqrt(a!),
// where u are the Coordinates, for each multi-index a of each block.
type SeriesPart struct {
	Factor      Formula         `json:"factor"`
	LogFactor   Formula         `json:"log_factor"`
	Coordinates []Formula       `json:"coordinates"`
	Groups      monomial.Groups `json:"groups"`
	Blocks      []Block         `json:"blocks"`
	Guards      []Formula       `json:"guards,omitempty"` // the series converges where each is below 1

	// Times has a further factor and the logarithm of another for each weight, if
	// symbolic parameters enter any.
	Times []*ast.Node `json:"-"`
}

// A Block is the features that have the same degree in each group of coordinates.
// Its weight is Weight * 2**Shift.
type Block struct {
	Degrees monomial.Monomial `json:"degrees"`
	Weight  float64           `json:"weight"`
	Shift   float64           `json:"shift,omitempty"`
}

// Monomials returns the degrees of each block.
func (p SeriesPart) Monomials() []monomial.Monomial {
	degrees := make([]monomial.Monomial, len(p.Blocks))
	for i, block := range p.Blocks {
		degrees[i] = block.Degrees
	}
	return degrees
}

// Formulas returns what must be computed for each point: the factor, its
// logarithm, the coordinates and the guards.
func (p SeriesPart) Formulas() []*ast.Node {
	formulas := []*ast.Node{p.Factor.Node, p.LogFactor.Node}
	for _, list := range [][]Formula{p.Coordinates, p.Guards} {
		for _, f := range list {
			formulas = append(formulas, f.Node)
		}
	}
	return formulas
}

// partValues are a part's Formulas at one point.
type partValues struct {
	factor      wide
	coordinates []float64
	diverges    bool
}

// read takes the values of the part's Formulas from the start of values.
func (p *SeriesPart) read(values []float64) (v partValues, rest []float64) {
	v.factor, v.coordinates, rest = recurrence.Factor(values), values[2:][:len(p.Coordinates)], values[2+len(p.Coordinates):]
	for _, guard := range rest[:len(p.Guards)] {
		v.diverges = v.diverges || guard >= 1
	}
	return v, rest[len(p.Guards):]
}

func (c *Cut) series(ctx context.Context) (s *Series, err error) {
	s = &Series{Degree: c.Degree, Exact: c.Exact}
	for _, part := range c.Parts {
		computed := c.pointFormulas(part.Part)
		numbers := part.numbers
		if part.formulas != nil {
			numbers, computed.Times = c.splitCoefficients(part.formulas)
		}
		for i, weight := range weights(part.Blocks, numbers) {
			computed.Blocks = append(computed.Blocks, Block{part.Blocks[i], weight.Frac, weight.Exp})
		}
		if !c.Exact {
			if computed.Guards, err = c.guards(ctx, part.Part); err != nil {
				return nil, err
			}
		}
		s.Parts = append(s.Parts, computed)
	}
	return s, ctx.Err()
}

// splitCoefficients writes each as a number times the square of a formula in the
// parameters, split as for Times. There are no formulas if all would be 1.
func (c *Cut) splitCoefficients(coefficients []*ast.Node) (numbers []wide, roots []*ast.Node) {
	symbolic := false
	for _, number := range coefficients {
		root := term.One
		if number.Uses(ast.UsesParam) {
			r, rest := splitNumber(number)
			number, root, symbolic = ast.NewNumber(r), factorize.Shortest(c.Program, ast.New(ast.OpSqrt, rest)), true
		}
		plain, log := factorize.SplitExp(c.exposeExponents(root))
		numbers, roots = append(numbers, powerseries.Evaluate(number, nil)), append(roots, plain, log)
	}
	if !symbolic {
		return numbers, nil
	}
	return numbers, roots
}

// pointFormulas returns a part without its blocks.
func (e *Expansion) pointFormulas(part factorize.Part) SeriesPart {
	plain, log := factorize.SplitExp(e.exposeExponents(part.Factor))
	computed := SeriesPart{Factor: Formula{plain}, LogFactor: Formula{log}, Groups: groupsOf(part)}
	roots := map[ast.Key]*ast.Node{}
	for _, c := range part.Coordinates {
		if roots[c.Weight.Key()] == nil {
			roots[c.Weight.Key()] = factorize.Shortest(e.Program, ast.New(ast.OpSqrt, c.Weight))
		}
		computed.Coordinates = append(computed.Coordinates, Formula{factorize.Times(c.Lift, roots[c.Weight.Key()])})
	}
	return computed
}

// exposeExponents writes as an exponential what may leave the range of float64
// while the features do not, such as the factor of normalize((1 + dot(x,y))^1000).
func (e *Expansion) exposeExponents(factor *ast.Node) *ast.Node {
	const harmless = 8
	return term.Transform(factor, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		switch n.Op() {
		case ast.OpCosh:
			size := ast.New(ast.OpAbs, n.Arg(0))
			rest := term.Div(term.Add(term.One, ast.New(ast.OpExp, term.Mul(term.Int(-2), size))), term.Two)
			return term.Mul(ast.New(ast.OpExp, size), rest)
		case ast.OpPow:
			if math.Abs(powerseries.Evaluate(n.Arg(1), nil).Float()) > harmless && algebra.SignOf(e.Program, n.Arg(0)).Positive() {
				return ast.New(ast.OpExp, term.Mul(n.Arg(1), ast.New(ast.OpLog, n.Arg(0))))
			}
			return n.Map(recur)
		case ast.OpMul, ast.OpDiv, ast.OpDiv0, ast.OpSqrt:
			return n.Map(recur)
		}
		return n
	})
}

// diagonals returns each variable of a part's core where y is x.
func diagonals(part factorize.Part) []*ast.Node {
	sums := make([]*ast.Node, len(groupsOf(part).Members()))
	for _, c := range part.Coordinates {
		square := term.Mul(c.Weight, term.Pow(c.Lift, term.Two))
		if sums[c.Group] != nil {
			square = term.Add(sums[c.Group], square)
		}
		sums[c.Group] = square
	}
	return sums
}

// guards returns formulas in x that are below 1 where the series converges.
func (e *Expansion) guards(ctx context.Context, part factorize.Part) (formulas []Formula, err error) {
	majorant, err := e.majorant(ctx, part)
	sums := diagonals(part)
	for _, guard := range majorant.Widest(part.Core, len(sums), budget.New(ctx, numericBudget/10)) {
		formulas = append(formulas, Formula{powerseries.Substitute(guard, sums)})
	}
	return formulas, err
}

// count returns the number of features.
func (s *Series) count() *big.Int {
	count := new(big.Int)
	for _, part := range s.Parts {
		count.Add(count, part.Groups.Count(part.Monomials()))
	}
	return count
}

func (s *Series) validate(int) error {
	if err := s.validateParts(math.MaxInt); err != nil {
		return err
	}
	if count := s.count(); count.Sign() == 0 || count.Cmp(big.NewInt(maxFeatures)) > 0 || s.Degree < 0 || s.Degree > maxDegree {
		return fmt.Errorf("it has degree %d and %s features, which is out of range", s.Degree, countText(count))
	}
	return nil
}

func (s *Series) validateParts(highest int) error {
	for i, part := range s.Parts {
		if !part.valid() || slices.ContainsFunc(part.Blocks, func(b Block) bool { return b.Degrees.Degree() > highest }) {
			return fmt.Errorf("part %d of its series is incomplete or out of range", i)
		}
	}
	return nil
}

func (p SeriesPart) valid() bool {
	if slices.Contains(p.Formulas(), nil) || len(p.Groups) != len(p.Coordinates) ||
		slices.ContainsFunc(p.Groups, func(g int) bool { return g < 0 || g >= len(p.Groups) }) {
		return false
	}
	members := p.Groups.Members()
	return !slices.ContainsFunc(p.Monomials(), func(m monomial.Monomial) bool {
		previous := int32(-1)
		for _, power := range m {
			if power.Of <= previous || int(power.Of) >= len(members) || len(members[power.Of]) == 0 || power.To < 1 || power.To > maxDegree {
				return true
			}
			previous = power.Of
		}
		return false
	})
}
