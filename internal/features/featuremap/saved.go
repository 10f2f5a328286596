package featuremap

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/features/monomial"
)

// Version is the newest of the saved form. Every later release must read it. A map is
// saved with the oldest version that has its method: 2 for a sketch, and otherwise 1.
const Version = 2

// Saved is a map as plain data, and its form in JSON. It has one of the methods.
type Saved struct {
	Version int                  `json:"version"`
	Kernel  string               `json:"kernel"`
	Params  map[string][]float64 `json:"params,omitempty"`
	Dim     int                  `json:"dim"`
	Series  *Series              `json:"series,omitempty"`
	Fourier *Fourier             `json:"fourier,omitempty"`
	Nystrom *Nystrom             `json:"nystrom,omitempty"`
	Sketch  *Sketch              `json:"sketch,omitempty"`
}

// NewSaved returns the saved form of a map for p, with no method yet.
func NewSaved(p *ast.Program, dim int) *Saved {
	s := &Saved{Version: 1, Kernel: p.String(), Params: map[string][]float64{}, Dim: dim}
	for _, param := range p.Params() {
		s.Params[param.Name] = param.Value
	}
	return s
}

// A Formula is a scalar in x alone, which is saved as its text.
type Formula struct{ *ast.Node }

// MarshalText returns the formula in kexpr's language.
func (f Formula) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText parses a formula.
func (f *Formula) UnmarshalText(text []byte) error {
	p, err := grammar.Parse(string(text))
	if err != nil {
		return err
	}
	if f.Node = p.Body(); f.Uses(ast.UsesY | ast.UsesParam) {
		return fmt.Errorf("the formula %v is not in x alone", f)
	}
	return nil
}

// A Transformer applies a map. It is safe for concurrent use.
type Transformer struct {
	Len    int
	method interface {
		transform(ctx context.Context, dst, x matrix, threads int) error
	}
}

// Compile returns the transformer of the map, whose kernel is p.
func (s *Saved) Compile(p *ast.Program) (*Transformer, error) {
	t := &Transformer{}
	var err error
	switch {
	case s.Fourier != nil:
		t.Len = s.Fourier.Count
		t.method, err = s.Fourier.compile(s.Dim)
	case s.Nystrom != nil:
		t.Len = s.Nystrom.Count
		t.method, err = s.Nystrom.compile(p, s.Dim)
	case s.Sketch != nil:
		t.Len = s.Sketch.Count
		t.method, err = s.Sketch.compile(p, s.Dim)
	default:
		var m *seriesMap
		m, err = s.Series.compile(p, s.Dim, nil)
		t.Len, t.method = m.count, m
	}
	return t, err
}

// Transform sets each row of dst to the features of that row of x, which has passed CheckPoints.
func (t *Transformer) Transform(ctx context.Context, dst, x matrix, threads int) error {
	return t.method.transform(ctx, dst, x, threads)
}

// Open checks a map that was read from a file, and returns its kernel.
func (s *Saved) Open() (*ast.Program, error) {
	if s.Version > Version {
		return nil, fmt.Errorf("it has version %d, and this release reads up to %d; use a newer kexpr", s.Version, Version)
	}
	var err error
	switch {
	case s.Version < 1 || s.Dim < 1 || s.Dim > MaxDim:
		err = errors.New("it has no version, or no valid number of columns")
	case len(slices.DeleteFunc([]bool{s.Series == nil, s.Fourier == nil, s.Nystrom == nil, s.Sketch == nil}, func(absent bool) bool { return absent })) != 1:
		err = errors.New("it must have one of series, fourier, nystrom and sketch")
	case s.Series != nil:
		err = s.Series.validate()
	case s.Fourier != nil:
		err = s.Fourier.validate(s.Dim)
	case s.Nystrom != nil:
		err = s.Nystrom.validate(s.Dim)
	default:
		err = s.Sketch.validate(s.Dim)
	}
	if err != nil {
		return nil, err
	}
	p, err := grammar.Parse(s.Kernel)
	if err == nil {
		p, err = p.Bind(s.Params)
	}
	if err != nil {
		return nil, err
	}
	return p, Unbound(p)
}

func allOfLength(rows [][]float64, length int) bool {
	return !slices.ContainsFunc(rows, func(row []float64) bool { return len(row) != length })
}

func (f *Fourier) validate(dim int) error {
	if f.Count < 1 || f.Count > MaxFeatures || len(f.Frequencies) != (f.Count+1)/2 || !allOfLength(f.Frequencies, dim) {
		return errors.New("its frequencies do not fit its count and columns")
	}
	return nil
}

func (n *Nystrom) validate(dim int) error {
	fits := n.Count >= max(1, len(n.Landmarks)) && n.Count <= MaxLandmarks && len(n.Projection) == len(n.Landmarks) && allOfLength(n.Landmarks, dim)
	for j, row := range n.Projection {
		fits = fits && len(row) == j+1
	}
	if !fits {
		return errors.New("its landmarks and projection do not fit its count and columns")
	}
	return nil
}

func (s *Series) validate() error {
	count := new(big.Int)
	for i, part := range s.Parts {
		if !part.valid() {
			return fmt.Errorf("part %d of its series is incomplete or out of range", i)
		}
		count.Add(count, part.Groups.Count(part.Monomials()))
	}
	if count.Sign() == 0 || count.Cmp(big.NewInt(MaxFeatures)) > 0 || s.Degree < 0 || s.Degree > MaxDegree {
		return fmt.Errorf("it has degree %d and %s features, which is out of range", s.Degree, countText(count))
	}
	return nil
}

func (p SeriesPart) valid() bool {
	if slices.Contains(p.Formulas(), nil) || len(p.Groups) != len(p.Coordinates) ||
		slices.ContainsFunc(p.Groups, func(g int) bool { return g < 0 || g >= len(p.Groups) }) {
		return false
	}
	members := p.Groups.Members()
	return !slices.ContainsFunc(p.Monomials(), func(m monomial.Monomial) bool {
		previous := int32(-1)
		for _, power := range m {
			if power.Of <= previous || int(power.Of) >= len(members) || len(members[power.Of]) == 0 || power.To < 1 || power.To > MaxDegree {
				return true
			}
			previous = power.Of
		}
		return false
	})
}
