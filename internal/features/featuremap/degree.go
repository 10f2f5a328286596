package featuremap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"sort"

	"github.com/kexpr/kexpr/internal/features/powerseries"
)

// leastDegree returns the least degree with features whose loss is within the tolerance.
// It gives up as soon as it is plain that the map would have more features than the limit.
func (b *errorBounds) leastDegree(tolerance float64, renormalized bool, limit int) (int, error) {
	if err := checkTolerance(tolerance); err != nil {
		return 0, err
	}
	meets := func(degree int) bool { return b.loss(degree, renormalized) <= tolerance }
	fails, tried := -1, 0
	for ; !meets(tried); fails, tried = tried, min(maxDegree, tried+1+tried/2) {
		if err := b.hopeless(tried, limit); err != nil {
			return 0, cmp.Or(b.ctx.Err(), fmt.Errorf("no degree is known to meet the tolerance %v: %w", tolerance, err))
		}
	}
	return max(b.lowestDegree(), fails+1+sort.Search(tried-fails-1, func(i int) bool { return meets(fails + 1 + i) })), b.ctx.Err()
}

func checkTolerance(tolerance float64) error {
	if !(tolerance > 0) || math.IsInf(tolerance, 0) {
		return fmt.Errorf("the tolerance must be a number above 0, not %v", tolerance)
	}
	return nil
}

// lowestDegree returns that of the first feature, or 0 if none is known.
func (b *errorBounds) lowestDegree() int {
	var degrees []int
	for _, part := range b.parts {
		if len(part.terms) > 0 {
			degrees = append(degrees, part.terms[0].degree)
		}
	}
	if degrees == nil {
		return 0
	}
	return slices.Min(degrees)
}

// An overLimit says that the tolerance needs too high a degree, or too many features.
type overLimit struct{ error }

func (e overLimit) Unwrap() error { return e.error }

// hopeless says why no degree above this one, which falls short, is worth trying.
func (b *errorBounds) hopeless(degree, limit int) error {
	if degree == 0 && b.diverges() {
		return errDiverges
	}
	count := new(big.Int)
	for _, part := range b.parts {
		cut, err := b.expansion.cutPart(b.ctx, part.Part, degree, Numeric)
		if err != nil {
			return b.expansion.explain(err, part.Part, degree)
		}
		count.Add(count, cut.Groups().Count(cut.Blocks))
	}
	if degree == maxDegree || count.Cmp(big.NewInt(int64(limit))) > 0 {
		return overLimit{fmt.Errorf("degree %d falls short with %s features, and the limits are degree %d and %d features; centre and scale the data, %w",
			degree, countText(count), maxDegree, limit, errFewerFeatures)}
	}
	return nil
}

func (b *errorBounds) diverges() bool {
	return slices.ContainsFunc(b.parts, func(part *partBounds) bool {
		return part.largest(func(n *node) float64 {
			if math.IsInf(part.whole(n), 1) || !(n.logFactor < math.Inf(1)) {
				return math.Inf(1)
			}
			return math.Inf(-1)
		}) > 0
	})
}

// sketchDegree returns the least degree that loses at most that share of the largest kernel value.
func (b *errorBounds) sketchDegree(share float64) (int, error) {
	if b.diverges() {
		return 0, errDiverges
	}
	for degree := 1; degree <= maxSketchDegree; degree += 1 + degree/8 {
		if loss := b.loss(degree, false); loss <= share*b.size(degree) && !math.IsInf(loss, 1) {
			return max(degree, b.lowestDegree()), nil
		}
	}
	return 0, fmt.Errorf("on these points the series needs a degree above %d, the limit of a sketch; scale the data down, or %w", maxSketchDegree, errOtherMethods)
}

// degree returns a degree that no part goes beyond.
func (e *Expansion) degree() (degree int) {
	for _, part := range e.parts {
		degree = max(degree, powerseries.Degree(part.Core))
	}
	return degree
}

// lastDegree returns the degree at which the series ends, or an error unless it is proved to.
func (e *Expansion) lastDegree(ctx context.Context) (last int, err error) {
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
