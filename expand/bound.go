package expand

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/features/featuremap"
)

// Bound returns a limit on |k(x,y) - φ(x)·φ(y)|, apart from rounding, for all points
// within that distance of the origin. It is +Inf where none is known, as beyond the
// series' radius of convergence. A random map has no such limit, and gives an error.
func (m *Map) Bound(radius float64) (float64, error) {
	if err := featuremap.CheckRadius(radius); err != nil {
		return 0, err
	}
	return m.bound(func() (*featuremap.Bounds, error) { return m.boundsWithin(radius) })
}

// BoundOn is [Map.Bound] for all pairs of rows of x.
func (m *Map) BoundOn(ctx context.Context, x mat.Matrix) (float64, error) {
	return m.bound(func() (*featuremap.Bounds, error) { return m.boundsOn(ctx, x) })
}

func (m *Map) bound(region func() (*featuremap.Bounds, error)) (float64, error) {
	switch {
	case m == nil || m.program == nil:
		return 0, errEmpty
	case m.saved.Series == nil:
		return 0, errors.New("a random map has no sure bound on its error")
	case m.Exact():
		return 0, nil
	}
	bounds, err := region()
	if err != nil {
		return 0, public(err)
	}
	return bounds.Error(m.Degree(), m.saved.Series.Renormalize), nil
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
