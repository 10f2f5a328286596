package expand

import (
	"context"
	"errors"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/features/featuremap"
)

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
	bound, err := featuremap.WithDefaults(p)
	if err != nil {
		return nil, err
	}
	m := newMap(bound, featuremap.NewSaved(bound, dim))
	m.threads = s.threads
	if s.methods[0] >= byFourier {
		err = m.draw(ctx, s)
	} else {
		err = m.derive(ctx, p, s)
	}
	if err == nil && m.unusable == nil {
		m.transformer, err = m.saved.Compile(bound)
	}
	if err != nil {
		return nil, public(err)
	}
	return m, nil
}

func (m *Map) draw(ctx context.Context, s *settings) (err error) {
	if err := featuremap.Unbound(m.program); err != nil {
		return err
	}
	if s.methods[0] == byFourier {
		m.saved.Fourier, err = featuremap.NewFourier(ctx, m.program, m.saved.Dim, s.size, s.seed)
		return err
	}
	x := dense.View(s.data)
	if err := featuremap.CheckPoints(m.program, x, m.saved.Dim); err != nil {
		return err
	}
	if s.methods[0] == bySketch {
		m.saved.Version = 2
		m.saved.Sketch, err = featuremap.NewSketch(ctx, m.program, x, s.size, s.seed, s.threads)
		return err
	}
	m.saved.Nystrom, err = featuremap.NewNystrom(ctx, m.program, x, s.size, s.seed, s.threads)
	return err
}

// derive cuts off the power series. The program p has no defaults bound.
func (m *Map) derive(ctx context.Context, p *ast.Program, s *settings) error {
	m.unusable = featuremap.Unbound(m.program)
	expansion, arithmetic := m.expansion, featuremap.Numeric
	if s.symbolic {
		m.unusable = errors.New("the map is symbolic, so it has only formulas")
	} else {
		p = m.program
	}
	if m.unusable != nil {
		arithmetic = featuremap.Symbolic
	}
	if featuremap.Unbound(p) != nil {
		expansion = func(ctx context.Context) (*featuremap.Expansion, error) {
			return featuremap.Expand(ctx, p, m.saved.Dim)
		}
	}
	e, err := expansion(ctx)
	if err != nil {
		return err
	}
	degree, err := m.degreeFor(ctx, e, s)
	if err != nil {
		return err
	}
	cut, err := e.Cut(ctx, degree, arithmetic)
	if err != nil {
		return err
	}
	m.cut = func() (*featuremap.Cut, error) { return cut, nil }
	if m.unusable == nil {
		if err := cut.Empty(); err != nil {
			return err
		}
	}
	m.saved.Series = cut.Series
	m.saved.Series.Degree, m.saved.Series.Renormalize = degree, s.renormalize
	return nil
}

func (m *Map) degreeFor(ctx context.Context, e *featuremap.Expansion, s *settings) (int, error) {
	var bounds *featuremap.Bounds
	var err error
	switch {
	case s.methods[0] == byDegree:
		return s.size, nil
	case s.methods[0] == byExact:
		return e.LastDegree(ctx)
	case s.radius != nil:
		bounds, err = m.boundsWithin(ctx, *s.radius)
	default:
		bounds, err = m.boundsOn(ctx, s.data)
	}
	if err != nil {
		return 0, err
	}
	return bounds.LeastDegree(s.tolerance, s.renormalize, featuremap.MaxFeatures)
}
