package featuremap

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/prove/examine"
)

// newestVersion is that of the saved form. Every later release must read it. A map is
// saved with the oldest version that has its method: 2 for a sketch, and otherwise 1.
const newestVersion = 2

// A savedMap is a map as plain data, and its form in JSON. It has one of the methods.
type savedMap struct {
	Version int                  `json:"version"`
	Kernel  string               `json:"kernel"`
	Params  map[string][]float64 `json:"params,omitempty"`
	Dim     int                  `json:"dim"`
	Series  *Series              `json:"series,omitempty"`
	Fourier *savedFourier        `json:"fourier,omitempty"`
	Nystrom *savedNystrom        `json:"nystrom,omitempty"`
	Sketch  *savedSketch         `json:"sketch,omitempty"`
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

// A method is one way to make features, as it is saved.
type method interface {
	validate(dim int) error // of what a file holds, before anything else is called
	compile(p *ast.Program, dim int) (transformer, error)
	examine(ctx context.Context, p *ast.Program, dim int) error
}

// A transformer applies a method. It is safe for concurrent use.
type transformer interface {
	features() int
	// transform sets each row of dst to the features of that row of x, which has passed checkPoints.
	transform(ctx context.Context, dst, x matrix, threads int) error
}

// method returns nil unless the map has exactly one.
func (s *savedMap) method() method {
	var present []method
	for m, has := range map[method]bool{s.Series: s.Series != nil, s.Fourier: s.Fourier != nil, s.Nystrom: s.Nystrom != nil, s.Sketch: s.Sketch != nil} {
		if has {
			present = append(present, m)
		}
	}
	if len(present) != 1 {
		return nil
	}
	return present[0]
}

// Save returns the map as JSON.
func (m *Map) Save() ([]byte, error) {
	if err := m.usable(); err != nil {
		return nil, err
	}
	return json.Marshal(m.saved)
}

// Open reads a saved map, and tries it, since an earlier release may have derived it wrongly.
func Open(ctx context.Context, data []byte) (*Map, error) {
	var s savedMap
	// A newer version may well not decode, and then its number is the better message.
	if err := json.Unmarshal(data, &s); s.Version > newestVersion {
		return nil, fmt.Errorf("it has version %d, and this release reads up to %d; use a newer kexpr", s.Version, newestVersion)
	} else if err != nil {
		return nil, err
	}
	p, err := s.kernel()
	if err != nil {
		return nil, err
	}
	m := newMap(p, s)
	if m.transformer, err = s.method().compile(p, s.Dim); err != nil {
		return nil, err
	}
	err = s.method().examine(examine.Planted(ctx), p, s.Dim) // a contradiction here is a fault of the file
	if c, ok := errors.AsType[*examine.Contradiction](err); ok {
		err = fmt.Errorf("at %s it gives %.9g for %.9g", examine.Place(c.At), c.Got, c.Want)
	}
	if err != nil {
		return nil, fmt.Errorf("it is not the map of its kernel, since %v; fit it again", err)
	}
	return m, nil
}

// kernel checks what a file holds, and returns its kernel.
func (s *savedMap) kernel() (*ast.Program, error) {
	switch {
	case s.Version < 1 || s.Dim < 1 || s.Dim > maxDim:
		return nil, errors.New("it has no version, or no valid number of columns")
	case s.method() == nil:
		return nil, errors.New("it must have one of series, fourier, nystrom and sketch")
	}
	if err := s.method().validate(s.Dim); err != nil {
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
