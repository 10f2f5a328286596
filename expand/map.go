package expand

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/features/featuremap"
)

// A Map takes points to their features. It comes from [New] or from JSON, and is
// immutable and safe for concurrent use.
type Map struct {
	handle
}

// The alias keeps the embedded field unexported.
type handle = featuremap.Handle

func (m *Map) inner() *featuremap.Map {
	if m == nil {
		m = new(Map)
	}
	return featuremap.Inside(&m.handle)
}

// New returns a feature map of the kernel for points of dim columns. A parameter
// takes its value from [Param], from ast.Program.Bind or from its default.
//
// It refuses, with the reason, a kernel that the method does not suit, a series with
// a negative coefficient, a degree above 10,000, more than 2,000,000 features and
// more than 5,000 landmarks. Each map is tried against the kernel at seeded points,
// and one that fails there is an error too.
func New(p *ast.Program, dim int, options ...Option) (*Map, error) {
	return NewContext(context.Background(), p, dim, options...)
}

// NewContext is [New], and stops when ctx is cancelled.
func NewContext(ctx context.Context, p *ast.Program, dim int, options ...Option) (*Map, error) {
	if p == nil || p.Body() == nil {
		return nil, errors.New("there is no program")
	}
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	if p, err = p.Bind(s.values); err != nil {
		return nil, err
	}
	made, err := featuremap.New(ctx, p, dim, s.Request)
	if err != nil {
		return nil, public(err)
	}
	m := new(Map)
	*m.inner() = *made
	return m, nil
}

// Dim returns the number of columns of a point.
func (m *Map) Dim() int { return m.inner().Dim() }

// Len returns the number of features.
func (m *Map) Len() int { return m.inner().Len() }

// Degree returns the degree after which the series was cut off, or -1 for a random map.
func (m *Map) Degree() int { return m.inner().Degree() }

// Exact reports whether nothing was cut off, so that φ(x)·φ(y) is the kernel.
func (m *Map) Exact() bool { return m.inner().Exact() }

// Transform sets each row of dst to the features of that row of x. An empty dst is
// resized; any other must have as many rows as x and [Map.Len] columns, and share
// no memory with x. The first faulty row gives a [*PointError].
func (m *Map) Transform(ctx context.Context, dst *mat.Dense, x mat.Matrix) error {
	return public(m.inner().Transform(ctx, dst, x))
}

// Bound returns a limit on |k(x,y) - φ(x)·φ(y)|, apart from rounding, for all points
// within that distance of the origin. It is +Inf where none is known, as beyond the
// series' radius of convergence. A random map has no such limit, and gives an error.
func (m *Map) Bound(radius float64) (float64, error) {
	return m.inner().Bound(context.Background(), &radius, nil)
}

// BoundOn is [Map.Bound] for all pairs of rows of x.
func (m *Map) BoundOn(ctx context.Context, x mat.Matrix) (float64, error) {
	bound, err := m.inner().Bound(ctx, nil, x)
	return bound, public(err)
}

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
// A random map has none, nor has a saved series that this release would cut off otherwise.
func (m *Map) Terms() []Term { return slices.Collect(m.All(context.Background())) }

// All yields the [Map.Terms] one at a time, since there may be millions. It stops early when ctx is cancelled.
func (m *Map) All(ctx context.Context) iter.Seq[Term] {
	return func(yield func(Term) bool) {
		for index, formula := range m.inner().Formulas(ctx) {
			if !yield(Term{index, formula}) {
				return
			}
		}
	}
}

// MarshalJSON saves the map with its formulas, frequencies or landmarks.
func (m *Map) MarshalJSON() ([]byte, error) { return m.inner().Save() }

// UnmarshalJSON reads a saved map, and refuses one that is not its kernel's.
// No other goroutine may be using m.
func (m *Map) UnmarshalJSON(data []byte) error {
	opened, err := featuremap.Open(context.Background(), data)
	if err != nil {
		return fmt.Errorf("cannot read the feature map: %w", err)
	}
	*featuremap.Inside(m) = *opened
	return nil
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
