package featuremap

import (
	"context"
	"errors"
	"iter"
	"math"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/backend/dense"
)

// A Map is the inside of an expand.Map, whose methods say what those here do.
type Map struct {
	program     *ast.Program // with its defaults bound
	request     Request      // without its data; empty if the map was read
	saved       savedMap
	transformer transformer
	unusable    error // why there is no transformer

	// Only formulas and bounds need these, so a map that was read does not keep them until then.
	expanded *atomic.Pointer[Expansion]
	cut      func() (*Cut, error)
}

// A Handle is embedded in expand.Map. It adds no method there, and yet lets the
// module's other packages reach the Map.
type Handle struct{ m Map }

func (h *Handle) inside() *Map { return &h.m }

// Inside returns the Map of an *expand.Map.
func Inside(public interface{ inside() *Map }) *Map { return public.inside() }

var errEmpty = errors.New("the map came neither from New nor from JSON")

func newMap(p *ast.Program, s savedMap) *Map {
	m := &Map{program: p, saved: s, expanded: new(atomic.Pointer[Expansion])}
	m.cut = sync.OnceValues(func() (*Cut, error) {
		e, err := m.expansion(context.Background())
		if err != nil {
			return nil, err
		}
		return e.Cut(context.Background(), s.Series.Degree, Numeric)
	})
	return m
}

// expansion remembers only a success, since a failure may be that of one call's context.
func (m *Map) expansion(ctx context.Context) (*Expansion, error) {
	if e := m.expanded.Load(); e != nil {
		return e, nil
	}
	if err := Unbound(m.program); err != nil {
		return nil, err
	}
	e, err := Expand(ctx, m.program, m.Dim())
	if err == nil {
		m.expanded.Store(e)
	}
	return e, err
}

// ownCut returns nil for a series that was saved by a release that derived it otherwise.
func (m *Map) ownCut() *Cut {
	if cut, err := m.cut(); err == nil && cut.Len == m.Len() {
		return cut
	}
	return nil
}

// SetThreads is for a map that was read, which has no request to limit them.
func (m *Map) SetThreads(n int) { m.request.Threads = n }

func (m *Map) Dim() int    { return m.saved.Dim }
func (m *Map) Exact() bool { return m.saved.Series != nil && m.saved.Series.Exact }

func (m *Map) Len() int {
	switch {
	case m.transformer != nil:
		return m.transformer.features()
	case m.cut == nil:
		return 0
	}
	cut, _ := m.cut() // a symbolic map has it already
	return cut.Len
}

func (m *Map) Degree() int {
	if m.saved.Series == nil {
		return -1
	}
	return m.saved.Series.Degree
}

// Formulas is that of the series' Cut. A random map has none.
func (m *Map) Formulas(ctx context.Context) iter.Seq2[[]int, *ast.Node] {
	if m.saved.Series == nil || m.ownCut() == nil {
		return func(func([]int, *ast.Node) bool) {}
	}
	return m.ownCut().Formulas(ctx)
}

func (m *Map) usable() error {
	if m.program == nil {
		return errEmpty
	}
	return m.unusable
}

func (m *Map) Transform(ctx context.Context, dst *mat.Dense, x mat.Matrix) error {
	if err := m.usable(); err != nil {
		return err
	}
	points := dense.View(x)
	if err := checkPoints(m.program, points, m.Dim()); err != nil {
		return err
	}
	features, err := dense.Result(dst, points.Rows, m.Len(), points)
	if err != nil {
		return err
	}
	return m.transformer.transform(ctx, features, points, m.request.Threads)
}

// Bound holds within the radius or, if there is none, for the rows of x.
func (m *Map) Bound(ctx context.Context, radius *float64, x mat.Matrix) (float64, error) {
	switch err := checkRadius(radius); {
	case err != nil:
		return 0, err
	case m.program == nil:
		return 0, errEmpty
	case m.saved.Series == nil:
		return 0, errors.New("a random map has no sure bound on its error")
	case m.Exact():
		return 0, nil
	}
	bounds, err := m.bounds(ctx, radius, x)
	switch {
	case err != nil:
		return 0, err
	case m.ownCut() == nil:
		return math.Inf(1), nil
	}
	return bounds.loss(m.Degree(), m.saved.Series.Renormalize), ctx.Err()
}

func (m *Map) bounds(ctx context.Context, radius *float64, x mat.Matrix) (*errorBounds, error) {
	e, err := m.expansion(ctx)
	if err != nil {
		return nil, err
	}
	if radius != nil {
		return e.boundsWithin(ctx, *radius)
	}
	points := dense.View(x)
	if err := checkPoints(m.program, points, m.Dim()); err != nil {
		return nil, err
	}
	return e.boundsOn(ctx, nil, m.request.Threads, points)
}
