package main

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/features/featuremap"
	"github.com/kexpr/kexpr/internal/files/datafile"
)

// mapFlags choose a feature map for some data.
type mapFlags struct {
	Degree      *int     `group:"Feature map" placeholder:"P" help:"Keep the terms of the power series up to this total degree."`
	Tol         *float64 `group:"Feature map" placeholder:"T" help:"Pick the least degree at which no kernel value on the data is off by more than T."`
	Renormalize bool     `group:"Feature map" help:"Scale each cut-off vector to the length sqrt(k(x,x))."`
	Method      string   `group:"Feature map" enum:"series,fourier,nystrom" default:"series" help:"series, or a random map: fourier (for a function of x - y) or nystrom (for any valid kernel)."`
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
	options := []expand.Option{expand.Fourier(*f.Count)}
	if f.Method == "nystrom" {
		options[0] = expand.Nystrom(*f.Count)
	}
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
		return nil, errors.New("--count and --seed need --method fourier or --method nystrom")
	case (f.Degree == nil) == (f.Tol == nil):
		return nil, errors.New("give one of --degree, --tol, and --method fourier or nystrom with --count")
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
		return nil, err
	}
	if f.Method != "series" {
		if m.Len() < *f.Count {
			s.notef("the data has only %d rows to serve as landmarks, so there are %s", m.Len(), fault.Count(m.Len(), "feature"))
		}
		return m, nil
	}
	return m, f.noteError(s, p, m, x, threads)
}

// noteError gives the degree that --tol picked, or warns of a --degree that is far too low.
func (f *mapFlags) noteError(s *session, p *ast.Program, m *expand.Map, x *mat.Dense, threads int) error {
	if m.Exact() && f.Tol == nil {
		return nil
	}
	loss, err := featuremap.LossOn(s.ctx, p, dense.View(x), m.Degree(), f.Renormalize, threads)
	if m.Exact() {
		loss.Error = 0
	}
	const farTooLow = 0.1
	switch {
	case err != nil:
		return err
	case f.Tol != nil:
		s.notef("degree %d gives %s, with kernel values within %s", m.Degree(), fault.Count(m.Len(), "feature"), featuremap.BoundText(loss.Error))
		if loss.Rounding > *f.Tol {
			s.notef("warning: rounding adds errors of about %.1g, which no degree brings within --tol", loss.Rounding)
		}
		return nil
	case !(loss.Share > farTooLow):
		return nil
	}
	// A point that has no features at all is a fault, not a matter of degree.
	if err := inFeatureBands(s, m, x, func([]float64) error { return nil }); err != nil {
		return err
	}
	s.notef("warning: degree %d is far too low for this data: kernel values may be off by up to %s; "+
		"raise --degree, let --tol pick it, or centre and scale the data", m.Degree(), featuremap.BoundText(loss.Error))
	return nil
}

type featuresCommand struct {
	programFlags
	X string `arg:"" help:"The points: a table, .npy or LIBSVM file, or - for standard input."`
	mapFlags
	Threads int `placeholder:"N" help:"Use at most N threads. By default, one for each core."`
	outputFlags
	dataFlags
}

func (*featuresCommand) Help() string {
	return `The result has a row for each point. To apply the same map to other data later, use kexpr fit features.

Examples:
  kexpr features 'gaussian(x, y)' points.csv --degree 4
  kexpr features 'gaussian(x, y)' points.csv --tol 1e-9 -o phi.npy
  kexpr features 'matern32(x, y, 0.7)' points.csv --method fourier --count 1000 --seed 1`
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
	if err != nil {
		return err
	}
	m, err := c.build(s, p, d.X, c.Threads)
	if err == nil {
		rows, _ := d.X.Dims()
		err = c.writeMatrix(s, datafile.Spec{Rows: rows, Cols: m.Len(), Labels: c.rowLabels(s, d, nil)}, func(w *datafile.Writer) error {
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
