package main

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/features/featuremap"
	"github.com/kexpr/kexpr/internal/files/datafile"
)

// mapFlags choose a feature map for some data.
type mapFlags struct {
	Degree      *int     `group:"Feature map" placeholder:"P" help:"Keep the terms of the power series up to this total degree."`
	Tol         *float64 `group:"Feature map" placeholder:"T" help:"Pick the least degree at which no kernel value on the data is off by more than T."`
	Renormalize bool     `group:"Feature map" help:"Scale each cut-off vector to the length sqrt(k(x,x))."`
	Method      string   `group:"Feature map" enum:"series,fourier,nystrom,sketch" default:"series" help:"series, or a random map: fourier (for a function of x - y), nystrom (for any valid kernel) or sketch (for a power series in many columns)."`
	Count       *int     `group:"Feature map" placeholder:"N" help:"The number of random features."`
	Seed        *uint64  `group:"Feature map" placeholder:"S" help:"Choose the random draws. By default, 0."`
}

func (f *mapFlags) options() ([]expand.Option, error) {
	if f.Method == "series" {
		return f.seriesOptions()
	}
	switch {
	case f.Degree != nil || f.Tol != nil || f.Renormalize:
		return nil, fmt.Errorf("--method %s takes --count; --degree, --tol and --renormalize are for a power series", f.Method)
	case f.Count == nil:
		return nil, fmt.Errorf("--method %s needs --count", f.Method)
	}
	method := map[string]func(int) expand.Option{"fourier": expand.Fourier, "nystrom": expand.Nystrom, "sketch": expand.Sketch}[f.Method]
	options := []expand.Option{method(*f.Count)}
	if f.Seed != nil {
		options = append(options, expand.Seed(*f.Seed))
	}
	return options, nil
}

func (f *mapFlags) seriesOptions() (options []expand.Option, err error) {
	if f.Renormalize {
		options = append(options, expand.Renormalize())
	}
	switch {
	case f.Count != nil || f.Seed != nil:
		return nil, errors.New("--count and --seed need --method fourier or --method nystrom or --method sketch")
	case (f.Degree == nil) == (f.Tol == nil):
		return nil, errors.New("give one of --degree, --tol, and --method fourier, nystrom or sketch with --count")
	case f.Degree != nil:
		return append(options, expand.Degree(*f.Degree)), nil
	}
	return append(options, expand.Tolerance(*f.Tol)), nil
}

// build makes the map for the points, and says what the user should know about it.
func (f *mapFlags) build(s *session, p *ast.Program, x *mat.Dense, threads int) (*expand.Map, error) {
	options, err := f.options()
	if err != nil {
		return nil, err
	}
	_, dim := x.Dims()
	m, err := expand.NewContext(s.ctx, p, dim, append(options, expand.Data(x), expand.Threads(threads))...)
	if err != nil {
		return nil, featuremap.Advised(err)
	}
	notes, warnings, err := featuremap.Inside(m).Review(s.ctx, x)
	for _, note := range notes {
		s.notef("%s", note)
	}
	for _, warning := range warnings {
		s.notef("warning: %v", warning)
	}
	return m, err
}

type featuresCommand struct {
	programFlags
	X string `arg:"" help:"The points: a table, .npy or LIBSVM file, or - for standard input."`
	mapFlags
	threadsFlag
	scalingFlag
	outputFlags
	dataFlags
}

func (*featuresCommand) Help() string {
	return `The result has a row for each point. To apply the same map to other data later, use kexpr fit features.

Examples:
  kexpr features 'gaussian(x, y)' points.csv --degree 4
  kexpr features 'gaussian(x, y)' points.csv --tol 1e-9 -o phi.npy
  kexpr features 'matern32(x, y, 0.7)' points.csv --method fourier --count 1000 --seed 1
  kexpr features 'polynomial(x, y, 3)' wide.npy --method sketch --count 4096`
}

func (c *featuresCommand) Run(s *session) error {
	if _, err := c.mapFlags.options(); err != nil {
		return err
	}
	if err := c.checkOutput(c.file(), c.X); err != nil {
		return err
	}
	p, err := c.program()
	if err != nil {
		return err
	}
	d, err := c.read(s, c.X)
	if err == nil {
		err = c.scale(d, d)
	}
	if err != nil {
		return err
	}
	m, err := c.build(s, p, d.X, c.Threads)
	if err == nil {
		rows, _ := d.X.Dims()
		spec := datafile.Spec{Rows: rows, Cols: m.Len(), Labels: c.rowLabels(s, d, nil), Names: c.header(d, m.Len(), numbered("phi"))}
		err = c.writeMatrix(s, spec, func(w *datafile.Writer) error {
			return inFeatureBands(s, m, d.X, func(band []float64) error { return writeRows(s, w, band, m.Len()) })
		})
	}
	return c.inProgram(fault.Locate(err, d.Where))
}

// inFeatureBands passes on the features of a few megabytes of rows at a time.
func inFeatureBands(s *session, m *expand.Map, x *mat.Dense, use func(band []float64) error) error {
	rows, dim := x.Dims()
	height := min(rows, max(2, 1<<22/m.Len()))
	buffer := make([]float64, height*m.Len())
	return s.inBands("features", 0, rows, height, false, func(lo, hi int) error {
		band := buffer[:(hi-lo)*m.Len()]
		err := m.Transform(s.ctx, mat.NewDense(hi-lo, m.Len(), band), x.Slice(lo, hi, 0, dim))
		if bad, ok := errors.AsType[*fault.PointError](err); ok {
			bad.Row += lo
		}
		if err != nil {
			return err
		}
		return use(band)
	})
}
