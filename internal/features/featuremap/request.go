package featuremap

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/backend/dense"
)

// A Request says which map to make. Its fields are the options of package expand.
type Request struct {
	Kind        Kind
	Size        int // the degree or the count
	Tolerance   float64
	Radius      *float64
	Data        mat.Matrix
	Seed        uint64
	Threads     int
	Renormalize bool
	Symbolic    bool
}

// A Kind is a method, and for a series the way that its degree is chosen.
type Kind int

const (
	ByDegree Kind = iota
	ByTolerance
	ByExact
	ByFourier
	ByNystrom
	BySketch
)

// Random reports whether the features are drawn, and so are no power series.
func (k Kind) Random() bool { return k >= ByFourier }

// New makes a map of the kernel for points of dim columns.
func New(ctx context.Context, p *ast.Program, dim int, r Request) (*Map, error) {
	bound, err := withDefaults(p)
	if err != nil {
		return nil, err
	}
	m := newMap(bound, savedMap{Version: 1, Kernel: bound.String(), Params: map[string][]float64{}, Dim: dim})
	for _, param := range bound.Params() {
		m.saved.Params[param.Name] = param.Value
	}
	m.request, m.request.Data = r, nil
	if r.Kind.Random() {
		err = m.draw(ctx, r)
	} else {
		err = m.derive(ctx, p, r)
	}
	if err == nil && m.unusable == nil {
		m.transformer, err = m.saved.method().compile(bound, dim)
	}
	return m, err
}

func (m *Map) draw(ctx context.Context, r Request) (err error) {
	if err := Unbound(m.program); err != nil {
		return err
	}
	if r.Kind == ByFourier {
		m.saved.Fourier, err = newFourier(ctx, m.program, m.Dim(), r.Size, r.Seed)
		return err
	}
	x := dense.View(r.Data)
	if err := checkPoints(m.program, x, m.Dim()); err != nil {
		return err
	}
	if r.Kind == BySketch {
		m.saved.Version = 2
		m.saved.Sketch, err = newSketch(ctx, m.program, x, r.Size, r.Seed, r.Threads)
		return err
	}
	m.saved.Nystrom, err = newNystrom(ctx, m.program, x, r.Size, r.Seed, r.Threads)
	return err
}

// derive cuts off the power series. The program p has no defaults bound.
func (m *Map) derive(ctx context.Context, p *ast.Program, r Request) error {
	m.unusable = Unbound(m.program)
	if r.Symbolic {
		m.unusable = errors.New("the map is symbolic, so it has only formulas")
	} else {
		p = m.program
	}
	expansion, arithmetic := m.expansion, Numeric
	if m.unusable != nil {
		arithmetic = Symbolic
	}
	if Unbound(p) != nil {
		expansion = func(ctx context.Context) (*Expansion, error) { return Expand(ctx, p, m.Dim()) }
	}
	e, err := expansion(ctx)
	if err != nil {
		return err
	}
	degree, err := m.degreeFor(ctx, e, r)
	if err != nil {
		return err
	}
	cut, err := e.Cut(ctx, degree, arithmetic)
	if err != nil {
		return err
	}
	m.cut = func() (*Cut, error) { return cut, nil }
	m.saved.Series = cut.Series
	m.saved.Series.Degree, m.saved.Series.Renormalize = degree, r.Renormalize
	if m.unusable != nil {
		return nil
	}
	return cut.Empty()
}

func (m *Map) degreeFor(ctx context.Context, e *Expansion, r Request) (int, error) {
	switch r.Kind {
	case ByDegree:
		return r.Size, nil
	case ByExact:
		return e.lastDegree(ctx)
	}
	bounds, err := m.bounds(ctx, r.Radius, r.Data)
	if err != nil {
		return 0, err
	}
	return bounds.leastDegree(r.Tolerance, r.Renormalize, maxFeatures)
}
