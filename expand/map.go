package expand

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/features/featuremap"
)

// A Map takes points to their features. It comes from [New] or from JSON, and is
// immutable and safe for concurrent use.
type Map struct {
	program     *ast.Program // with its defaults bound
	saved       featuremap.Saved
	transformer *featuremap.Transformer
	unusable    error // why there is no transformer
	threads     int

	// Only formulas and bounds need these, so a map from JSON does not keep them until then.
	expanded *atomic.Pointer[featuremap.Expansion]
	cut      func() (*featuremap.Cut, error)
}

var errEmpty = errors.New("the map came neither from New nor from JSON")

func newMap(p *ast.Program, saved *featuremap.Saved) *Map {
	m := &Map{program: p, saved: *saved, expanded: new(atomic.Pointer[featuremap.Expansion])}
	m.cut = sync.OnceValues(func() (*featuremap.Cut, error) {
		e, err := m.expansion(context.Background())
		if err != nil {
			return nil, err
		}
		return e.Cut(context.Background(), saved.Series.Degree, featuremap.Numeric)
	})
	return m
}

// expansion remembers only a success, since a failure may be that of one call's context.
func (m *Map) expansion(ctx context.Context) (*featuremap.Expansion, error) {
	if e := m.expanded.Load(); e != nil {
		return e, nil
	}
	if err := featuremap.Unbound(m.program); err != nil {
		return nil, err
	}
	e, err := featuremap.Expand(ctx, m.program, m.Dim())
	if err == nil {
		m.expanded.Store(e)
	}
	return e, err
}

// Dim returns the number of columns of a point.
func (m *Map) Dim() int { return m.saved.Dim }

// Len returns the number of features.
func (m *Map) Len() int {
	switch {
	case m.transformer != nil:
		return m.transformer.Len
	case m.cut == nil:
		return 0
	}
	cut, _ := m.cut() // a symbolic map has it already
	return cut.Len
}

// Degree returns the degree after which the series was cut off, or -1 for a random map.
func (m *Map) Degree() int {
	if m.saved.Series == nil {
		return -1
	}
	return m.saved.Series.Degree
}

// Exact reports whether nothing was cut off, so that φ(x)·φ(y) is the kernel.
func (m *Map) Exact() bool { return m.saved.Series != nil && m.saved.Series.Exact }

// A Term describes one feature of a power series.
type Term struct {
	// Index is the multi-index: the power of each column. Where the kernel's inner
	// products are not column by column, it has the power of each of their coordinates.
	Index []int
	// Expression is the feature as a formula in x.
	Expression *ast.Node
}

// Terms returns the features in order: by total degree, then with earlier
// coordinates first, and the parts of a sum that cannot merge as they were typed.
// A random map has none.
func (m *Map) Terms() []Term { return slices.Collect(m.All(context.Background())) }

// All yields the [Map.Terms] one at a time. It stops early when ctx is cancelled.
func (m *Map) All(ctx context.Context) iter.Seq[Term] {
	return func(yield func(Term) bool) {
		if m.saved.Series == nil {
			return
		}
		cut, err := m.cut()
		if err != nil || cut.Len != m.Len() { // saved by a release that derived it otherwise
			return
		}
		for index, formula := range cut.Formulas(ctx) {
			if !yield(Term{index, formula}) {
				return
			}
		}
	}
}

// A PointError says why a row of the input has no features: it is not finite,
// lies outside the domain or the series' radius of convergence, or has features
// that overflow or all underflow.
type PointError struct {
	Row    int // from 0
	Reason string
}

func (e *PointError) Error() string { return e.Unwrap().Error() }

// Unwrap returns the same error in the form that the module's other packages share.
func (e *PointError) Unwrap() error { return (*fault.PointError)(e) }

func public(err error) error {
	if bad, ok := errors.AsType[*fault.PointError](err); ok {
		return (*PointError)(bad)
	}
	return err
}

func (m *Map) usable() error {
	if m == nil || m.program == nil {
		return errEmpty
	}
	return m.unusable
}

// Transform sets each row of dst to the features of that row of x. An empty dst is
// resized; any other must have as many rows as x and [Map.Len] columns, and share
// no memory with x. The first faulty row gives a [*PointError].
func (m *Map) Transform(ctx context.Context, dst *mat.Dense, x mat.Matrix) error {
	if err := m.usable(); err != nil {
		return err
	}
	points := dense.View(x)
	if err := featuremap.CheckPoints(m.program, points, m.Dim()); err != nil {
		return public(err)
	}
	features, err := dense.Result(dst, points.Rows, m.Len(), points)
	if err != nil {
		return err
	}
	return public(m.transformer.Transform(ctx, features, points, m.threads))
}

// MarshalJSON saves the map with its formulas, frequencies or landmarks.
func (m *Map) MarshalJSON() ([]byte, error) {
	if err := m.usable(); err != nil {
		return nil, err
	}
	return json.Marshal(m.saved)
}

// UnmarshalJSON reads a saved map, and refuses one that is not its kernel's.
// No other goroutine may be using m.
func (m *Map) UnmarshalJSON(data []byte) error {
	opened, err := open(data)
	if err != nil {
		return fmt.Errorf("cannot read the feature map: %w", err)
	}
	*m = *opened
	return nil
}

func open(data []byte) (*Map, error) {
	var saved featuremap.Saved
	// A newer version may well not decode, and then its number is the better message.
	if err := json.Unmarshal(data, &saved); err != nil && saved.Version <= featuremap.Version {
		return nil, err
	}
	p, err := saved.Open()
	if err != nil {
		return nil, err
	}
	m := newMap(p, &saved)
	if m.transformer, err = saved.Compile(p); err != nil {
		return nil, err
	}
	return m, saved.Examine(context.Background(), p)
}
