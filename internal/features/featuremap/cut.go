package featuremap

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/factorize"
	"github.com/kexpr/kexpr/internal/features/monomial"
)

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
	return c.examine(ctx, c.Series, false)
}

func (e *Expansion) shortestCut(ctx context.Context, degree int, arithmetic Arithmetic) (*Cut, error) {
	if degree < 0 || degree > maxDegree {
		return nil, fmt.Errorf("the degree must be from 0 to the limit of %d, not %d", maxDegree, degree)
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
		reach = min(maxDegree, merging.degree())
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
	if count.Cmp(big.NewInt(maxFeatures)) > 0 {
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
