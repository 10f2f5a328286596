package expand

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/dense"
	"github.com/kexpr/kexpr/internal/featuremap"
)

// A Bound limits what cutting off a series loses on a set of points, apart from
// rounding. A field is +Inf where no limit is known.
type Bound struct {
	Error float64 // on |k(x,y) - φ(x)·φ(y)|
	Share float64 // on what is cut off from k(x,x), divided by what is kept
}

// Bound returns the bound for all points within that distance of the origin.
func (m *Map) Bound(radius float64) (Bound, error) {
	return m.bound(func() (*featuremap.Bounds, error) { return m.boundsWithin(radius) })
}

// BoundOn returns the bound for the rows of x.
func (m *Map) BoundOn(ctx context.Context, x mat.Matrix) (Bound, error) {
	return m.bound(func() (*featuremap.Bounds, error) { return m.boundsOn(ctx, x) })
}

func (m *Map) bound(region func() (*featuremap.Bounds, error)) (Bound, error) {
	switch {
	case m == nil || m.program == nil:
		return Bound{}, errEmpty
	case m.saved.Series == nil:
		return Bound{}, errors.New("a random map has no sure bound on its error")
	case m.Exact():
		return Bound{}, nil
	}
	bounds, err := region()
	if err != nil {
		return Bound{}, public(err)
	}
	return Bound{bounds.Error(m.Degree(), m.saved.Series.Renormalize), bounds.Share(m.Degree())}, nil
}

func (m *Map) boundsWithin(radius float64) (*featuremap.Bounds, error) {
	e, err := m.expansion()
	if err != nil {
		return nil, err
	}
	return e.BoundsWithin(radius)
}

func (m *Map) boundsOn(ctx context.Context, x mat.Matrix) (*featuremap.Bounds, error) {
	points := dense.View(x)
	if err := featuremap.CheckPoints(m.program, points, m.Dim()); err != nil {
		return nil, err
	}
	e, err := m.expansion()
	if err != nil {
		return nil, err
	}
	return e.BoundsOn(ctx, nil, m.threads, points)
}
