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
	if err := m.bounded(); err != nil || m.Exact() {
		return 0, err
	}
	bounds, err := m.boundsWithin(context.Background(), radius)
	if err != nil {
		return 0, public(err)
	}
	return bounds.Error(m.Degree(), m.saved.Series.Renormalize), nil
}

// BoundOn is [Map.Bound] for all pairs of rows of x.
func (m *Map) BoundOn(ctx context.Context, x mat.Matrix) (float64, error) {
	if err := m.bounded(); err != nil || m.Exact() {
		return 0, err
	}
	loss, err := m.LossOn(ctx, x)
	return loss.Bound, err
}

// A Loss is what a cut-off series gets wrong on some points.
type Loss struct {
	Bound    float64 // as [Map.BoundOn] gives it
	Share    float64 // a limit on what is cut off from any k(x,x), divided by what is kept
	Rounding float64 // about the rounding error of the largest kernel value
}

// LossOn returns the loss on the rows of x. A Share near 1 or above says that the degree is far too low for them.
func (m *Map) LossOn(ctx context.Context, x mat.Matrix) (Loss, error) {
	if err := m.bounded(); err != nil {
		return Loss{}, err
	}
	bounds, err := m.boundsOn(ctx, x)
	if err != nil {
		return Loss{}, public(err)
	}
	loss := Loss{Rounding: bounds.Size(m.Degree()) * 0x1p-52}
	if !m.Exact() {
		loss.Bound, loss.Share = bounds.Error(m.Degree(), m.saved.Series.Renormalize), bounds.Share(m.Degree())
	}
	return loss, ctx.Err()
}

func (m *Map) bounded() error {
	switch {
	case m == nil || m.program == nil:
		return errEmpty
	case m.saved.Series == nil:
		return errors.New("a random map has no sure bound on its error")
	}
	return nil
}

func (m *Map) boundsWithin(ctx context.Context, radius float64) (*featuremap.Bounds, error) {
	e, err := m.expansion(ctx)
	if err != nil {
		return nil, err
	}
	return e.BoundsWithin(ctx, radius)
}

func (m *Map) boundsOn(ctx context.Context, x mat.Matrix) (*featuremap.Bounds, error) {
	points := dense.View(x)
	if err := featuremap.CheckPoints(m.program, points, m.Dim()); err != nil {
		return nil, err
	}
	e, err := m.expansion(ctx)
	if err != nil {
		return nil, err
	}
	return e.BoundsOn(ctx, nil, m.threads, points)
}
