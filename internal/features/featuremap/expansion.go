// Package featuremap derives, bounds, saves and applies feature maps. Package
// expand is its public face.
package featuremap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/features/factorize"
	"github.com/kexpr/kexpr/internal/features/monomial"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Limits that keep a derivation within seconds, and a map within a gigabyte.
const (
	MaxFeatures = 2_000_000
	MaxDegree   = 10_000
	MaxDim      = 100_000
)

var errOtherMethods = fault.Errorf("approximate it with %v (for a function of x - y) or %v (for any valid kernel)", fault.Fourier, fault.Nystrom)

var errFewerFeatures = fault.Errorf("sketch it with %v, or %w", fault.Option{Name: "Sketch"}, errOtherMethods)

// Advised lets fault.Word find the options in the refusal of a kernel with no power
// series. Callers are promised a bare *ast.Error there, which holds only text.
func Advised(err error) error {
	if at, ok := errors.AsType[*ast.Error](err); ok && strings.HasSuffix(at.Message, errOtherMethods.Error()) {
		return fault.Quoting(err, errOtherMethods)
	}
	return err
}

type wide = recurrence.Wide

// An Expansion is a kernel taken apart for points of one dimension, to be cut off at any degree.
type Expansion struct {
	factorize.Vectors
	kernel *ast.Node
	parts  []factorize.Part
	memory *memory
}

// Expand takes the kernel apart. Its parameters stay symbolic unless they are bound.
func Expand(ctx context.Context, p *ast.Program, dim int) (*Expansion, error) {
	v, kernel, err := prepare(p, dim)
	if err != nil {
		return nil, err
	}
	e, err := (&Expansion{Vectors: v, kernel: kernel}).reading(ctx, factorize.AsCoordinate)
	if err == nil || kernel.Size() > worthRewriting || ctx.Err() != nil {
		return e, err
	}
	// A shorter form may show what this one hides, as in dist(x,y)*dist(y,x). The
	// first refusal is the better one to report, since it points into the source.
	scope := algebra.NewScope(ctx, p, dim)
	for _, rewrite := range []func(*ast.Node) *ast.Node{scope.Tidy, factored(scope)} {
		if other, failure := v.Plain(rewrite(kernel)); failure == nil && !other.Equal(kernel) && other.Size() <= kernel.Size() {
			if e, failure := (&Expansion{Vectors: v, kernel: other}).reading(ctx, factorize.AsCoordinate); failure == nil {
				return e, nil
			}
		}
	}
	return nil, err
}

// worthRewriting is the size up to which a second attempt at a formula stays quick.
const worthRewriting = 30

// prepare checks that the kernel takes points of dim columns and may be symmetric, and returns it written out.
func prepare(p *ast.Program, dim int) (v factorize.Vectors, kernel *ast.Node, err error) {
	if dim < 1 || dim > MaxDim {
		return v, nil, fmt.Errorf("the number of columns must be from 1 to %d, not %d", MaxDim, dim)
	}
	if _, err := lower.Kernel(p, lower.Options{Dim: dim, Bake: true}); err != nil && !errors.Is(err, lower.ErrNeedsDim) {
		return v, nil, err
	}
	if v, kernel, err = factorize.Prepare(p, dim); err == nil && v.Asymmetric(kernel) {
		err = errors.New("the kernel is not symmetric, so it has no feature map; kexpr check shows a pair of points where k(x,y) is not k(y,x)")
	}
	return v, kernel, err
}

func (e *Expansion) reading(ctx context.Context, reading factorize.Reading) (*Expansion, error) {
	parts, err := e.Vectors.Parts(ctx, e.kernel, reading)
	if refusal, ok := errors.AsType[*factorize.Error](err); ok {
		return nil, e.noSeries(refusal.Node, refusal.Reason)
	}
	if errors.Is(err, factorize.ErrTooLong) {
		err = fmt.Errorf("%w; %w", err, errOtherMethods)
	}
	return &Expansion{e.Vectors, e.kernel, parts, newMemory()}, err
}

func (e *Expansion) noSeries(at *ast.Node, reason string) error {
	return term.Errorf(e.Program, at, "the kernel has no power series, since %s; %v", reason, errOtherMethods)
}

// A Cut is an expansion cut off after one degree.
type Cut struct {
	*Expansion
	Degree int
	Len    int
	Exact  bool    // nothing was cut off
	Parts  []Part  // those that have features
	Series *Series // as it is computed
}

// A Part has the terms of one addend's series. One of the two lists of
// coefficients may be nil.
type Part struct {
	factorize.Part
	Blocks   []monomial.Monomial
	numbers  []wide
	formulas []*ast.Node
}

// Groups returns the group of each coordinate.
func (p Part) Groups() monomial.Groups { return groupsOf(p.Part) }

func groupsOf(p factorize.Part) monomial.Groups {
	groups := make(monomial.Groups, len(p.Coordinates))
	for i, c := range p.Coordinates {
		groups[i] = c.Group
	}
	return groups
}

// An Arithmetic says how coefficients are worked out.
type Arithmetic bool

const (
	Numeric  Arithmetic = false // quick at any degree; every parameter must be bound
	Symbolic Arithmetic = true
)

// Cut returns the series up to the degree, or the reason why it gives no feature map.
func (e *Expansion) Cut(ctx context.Context, degree int, arithmetic Arithmetic) (*Cut, error) {
	cut, err := e.shortestCut(ctx, degree, arithmetic)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return cut, cut.finish(ctx)
}

// finish works out the form that is computed, and tries it against the kernel.
func (c *Cut) finish(ctx context.Context) (err error) {
	if c.Series, err = c.series(ctx); err != nil {
		return err
	}
	return c.examine(ctx, c.Series)
}

func (e *Expansion) shortestCut(ctx context.Context, degree int, arithmetic Arithmetic) (*Cut, error) {
	if degree < 0 || degree > MaxDegree {
		return nil, fmt.Errorf("the degree must be from 0 to the limit of %d, not %d", MaxDegree, degree)
	}
	cut, err := e.cut(ctx, degree, arithmetic)
	if err == nil && !cut.Exact || !e.hasMonomialLifts() {
		return cut, err
	}
	// Products of columns may merge with one another, as in dot(x,y)^2 - dot(x^2,y^2).
	// An exact map stays the same kernel however its degree is counted.
	merging, failure := e.reading(ctx, factorize.AsMonomial)
	if failure != nil {
		return cut, err
	}
	reach := degree
	if err == nil {
		reach = min(MaxDegree, merging.degree())
	}
	if merged, failure := merging.cut(ctx, reach, arithmetic); failure == nil && (err != nil || merged.Exact && merged.Len < cut.Len) {
		return merged, nil
	}
	return cut, err
}

func (e *Expansion) hasMonomialLifts() bool {
	return slices.ContainsFunc(e.parts, func(p factorize.Part) bool {
		return slices.ContainsFunc(p.Coordinates, func(c factorize.Coordinate) bool { return factorize.IsMonomial(c.Lift) })
	})
}

// degree returns a degree that no part goes beyond.
func (e *Expansion) degree() (degree int) {
	for _, part := range e.parts {
		degree = max(degree, powerseries.Degree(part.Core))
	}
	return degree
}

// LastDegree returns the degree at which the series ends, or an error unless it is proved to.
func (e *Expansion) LastDegree(ctx context.Context) (last int, err error) {
	for _, part := range e.parts {
		degree := powerseries.Degree(part.Core)
		if degree == powerseries.Endless { // it may yet end, as (1 - s^4)/(1 - s) does
			terms, err := e.numericTerms(ctx, e.WithSampleParams(part.Core), provedUpTo, probeBudget)
			if errors.As(err, new(*powerseries.SingularError)) {
				return 0, e.explain(err, part, 0)
			}
			if degree = 0; len(terms) > 0 {
				degree = terms[len(terms)-1].Monomial.Degree()
			}
			if !e.endsBy(ctx, part, degree) {
				return 0, cmp.Or(ctx.Err(), ErrEndless)
			}
		}
		last = max(last, degree)
	}
	return last, nil
}

// ErrEndless says that a kernel is not known to be a polynomial in its inner products.
var ErrEndless = errors.New("the kernel's series is not known to end")

// blocks is cut without the limit on features, and so without their count.
func (e *Expansion) blocks(ctx context.Context, degree int, arithmetic Arithmetic) (*Cut, error) {
	cut := &Cut{Expansion: e, Degree: degree, Exact: true}
	for _, whole := range e.parts {
		part, err := e.cutPart(ctx, whole, degree, arithmetic)
		if err != nil {
			return nil, cmp.Or(ctx.Err(), e.explain(err, whole, degree))
		}
		if len(part.Blocks) > 0 {
			cut.Parts = append(cut.Parts, part)
		}
		cut.Exact = cut.Exact && e.endsBy(ctx, whole, degree)
	}
	return cut, ctx.Err()
}

func (e *Expansion) cut(ctx context.Context, degree int, arithmetic Arithmetic) (*Cut, error) {
	cut, err := e.blocks(ctx, degree, arithmetic)
	if err != nil {
		return nil, err
	}
	count := new(big.Int)
	for _, part := range cut.Parts {
		count.Add(count, part.Groups().Count(part.Blocks))
	}
	if count.Cmp(big.NewInt(MaxFeatures)) > 0 {
		return nil, tooMany(countText(count), degree)
	}
	cut.Len = int(count.Int64())
	return cut, nil
}

// Empty returns an error if there are no features to compute.
func (c *Cut) Empty() error {
	if c.Len == 0 {
		return fmt.Errorf("the kernel's series has no terms up to degree %d, so there are no features", c.Degree)
	}
	return nil
}

// explain words an error of package powerseries.
func (e *Expansion) explain(err error, part factorize.Part, degree int) error {
	if singular, ok := errors.AsType[*powerseries.SingularError](err); ok {
		return e.noSeries(singular.Node, "it is not analytic where the inner product is 0")
	}
	if !errors.Is(err, powerseries.ErrTooLong) {
		return err
	}
	count := mostMonomials(len(part.Coordinates), degree)
	if count.Cmp(big.NewInt(MaxFeatures)) > 0 {
		return tooMany("up to "+countText(count), degree)
	}
	if part.Core.Uses(ast.UsesParam) {
		return fault.Errorf("the symbolic coefficients up to degree %d are over the limit on arithmetic; lower the degree, or bind the parameters with %v", degree, fault.Param)
	}
	return fmt.Errorf("working out up to %v features of degree %d is over the limit on arithmetic; lower the degree, or %w", count, degree, errOtherMethods)
}

// mostMonomials returns how many monomials there are up to the degree.
func mostMonomials(variables, degree int) *big.Int {
	return new(big.Int).Binomial(int64(variables+degree), int64(min(variables, degree)))
}

func tooMany(count string, degree int) error {
	return fmt.Errorf("degree %d gives %s features, over the limit of %d; lower the degree, use fewer columns, %w",
		degree, count, MaxFeatures, errFewerFeatures)
}

func countText(count *big.Int) string {
	if count.BitLen() > 100 {
		return new(big.Float).SetInt(count).Text('e', 3)
	}
	return count.String()
}

// WithDefaults binds each parameter that has a default and no value.
func WithDefaults(p *ast.Program) (*ast.Program, error) {
	defaults := map[string][]float64{}
	for _, param := range p.Params() {
		if param.Value == nil && param.Default != nil {
			defaults[param.Name] = param.Default
		}
	}
	return p.Bind(defaults)
}

// Unbound returns an error if a parameter has no value.
func Unbound(p *ast.Program) error {
	for _, param := range p.Params() {
		if param.Value == nil {
			return fault.Errorf("parameter %s has no value; bind it, as with %v, or declare a default", param.Name, fault.Param.Is(param.Name+"=1"))
		}
	}
	return nil
}
