package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"strconv"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/featuremap"
	"github.com/kexpr/kexpr/internal/files/atomicfile"
	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/files/scan"
	"github.com/kexpr/kexpr/internal/plot"
	"github.com/kexpr/kexpr/internal/rt"
)

type plotCommand struct {
	Profile  plotProfile  `cmd:"" help:"Draw a kernel along a line, beside its truncated series."`
	Gram     plotGram     `cmd:"" help:"Draw a Gram matrix as a heat map."`
	Boundary plotBoundary `cmd:"" help:"Draw a two-column classifier's boundary, margins and support vectors."`
	Fit      plotFit      `cmd:"" help:"Draw a regression: its curve and band, its surface, or predicted against true."`
}

func (*plotCommand) Help() string {
	return "Examples:\n\n  kexpr plot profile 'gaussian(x, y)' --degree 2,4,8 -o profile.png\n" +
		"  kexpr plot gram 'rbf(x, y)' points.csv -o gram.png\n  kexpr plot boundary model.json points.csv -o boundary.svg\n" +
		"  kexpr plot fit model.json series.csv -o fit.png"
}

// pictureFlags are how every plot is written.
type pictureFlags struct {
	Output string  `short:"o" required:"" placeholder:"FILE" help:"The picture to write: a .png or .svg file."`
	Title  *string `help:"The text above the picture. By default, the kernel."`
	threadsFlag
}

// write checks the output before it calls draw.
func (f *pictureFlags) write(s *session, inputs []string, draw func() (*plot.Figure, error)) error {
	format, err := plot.FormatOf(f.Output)
	if err != nil {
		return err
	}
	if err := atomicfile.Check(f.Output, inputs...); err != nil {
		return err
	}
	if f.Threads < 0 {
		return fmt.Errorf("--threads must not be negative, and is %d", f.Threads)
	}
	runtime.GOMAXPROCS(min(f.Threads, runtime.GOMAXPROCS(0))) // 0 changes nothing
	figure, err := draw()
	if err != nil {
		return err
	}
	if f.Title != nil {
		figure.SetTitle(*f.Title)
	}
	return atomicfile.Write(s.ctx, f.Output, func(w io.Writer) error { return figure.Write(w, format) })
}

type plotProfile struct {
	programFlags
	pictureFlags
	Y      string   `default:"1" placeholder:"POINT" help:"The fixed point (1). x is the same point with its first coordinate varied."`
	From   *float64 `placeholder:"NUMBER" help:"Where x[0] starts. By default, about 4 of the kernel's length scales below y[0]."`
	To     *float64 `placeholder:"NUMBER" help:"Where it ends. By default, as far above."`
	Degree []int    `placeholder:"P" help:"The degrees to cut the series at. By default 1, 2 and 4, if the kernel has a series and is alone."`
	With   []string `sep:"none" placeholder:"EXPR" help:"Another kernel to draw over it, to which -p does not apply. May be repeated."`
}

func (*plotProfile) Help() string {
	return "Example:\n\n  kexpr plot profile 'gaussian(x, y)' --degree 2,4,8 -o profile.png"
}

func (c *plotProfile) Run(s *session) error {
	kernels, files := []programFlags{c.programFlags}, []string{c.file()}
	for _, expr := range c.With {
		other := programFlags{Expr: expr}
		kernels, files = append(kernels, other), append(files, other.file())
	}
	return c.write(s, files, func() (*plot.Figure, error) {
		var programs []*ast.Program
		for _, kernel := range kernels {
			p, err := kernel.program()
			if err != nil {
				return nil, err
			}
			programs = append(programs, p)
		}
		y, err := parseNumbers(c.Y)
		if err != nil {
			return nil, fmt.Errorf("--y: %w", err)
		}
		profile, err := plot.NewProfile(programs[0], y, c.From, c.To, programs[1:]...)
		if err != nil {
			return nil, c.inProgram(err)
		}
		degrees := c.Degree
		if degrees == nil && c.With == nil {
			degrees = []int{1, 2, 4}
		}
		if err := featuremap.Advised(profile.AddTruncations(s.ctx, degrees)); err != nil && (c.Degree != nil || s.ctx.Err() != nil) {
			return nil, err
		}
		return profile.Figure(), nil
	})
}

type plotGram struct {
	programFlags
	X string `arg:"" help:"The points, a row each. With labels, rows of one label are drawn together."`
	Y string `arg:"" optional:"" help:"The points of the columns, if they are others."`
	scalingFlag
	pictureFlags
	dataFlags
}

func (*plotGram) Help() string {
	return "Example:\n\n  kexpr plot gram 'rbf(x, y)' points.csv --label kind -o gram.png"
}

func (c *plotGram) Run(s *session) error {
	return c.write(s, []string{c.file(), c.X, c.Y}, func() (*plot.Figure, error) {
		p, err := c.program()
		if err != nil {
			return nil, err
		}
		x, y, err := c.readPair(s, c.X, c.Y)
		if err == nil {
			err = c.scale(x, y)
		}
		if err != nil {
			return nil, err
		}
		figure, err := plot.Gram(s.ctx, p, dataOf(x), dataOf(y))
		return figure, c.inProgram(err)
	})
}

type plotBoundary struct {
	Model string `arg:"" help:"A classifier of two columns, from kexpr fit svm or LIBSVM's svm-train."`
	Data  string `arg:"" optional:"" help:"Points to draw, in the colours of their labels. By default, the support vectors alone."`
	pictureFlags
	dataFlags
}

func (*plotBoundary) Help() string {
	return "Example:\n\n  kexpr plot boundary model.json points.csv -o boundary.svg"
}

func (c *plotBoundary) Run(s *session) error {
	return c.write(s, []string{c.Model, c.Data}, func() (*plot.Figure, error) {
		p, err := openModel(c.Model, 0)
		if err != nil {
			return nil, err
		}
		m := p.File()
		if m.Kind != model.Classifier || m.Columns.Width != 2 {
			return nil, fmt.Errorf("a boundary needs a classifier of 2 columns, but %s is of the kind %s and takes %d", c.Model, m.Kind, m.Columns.Width)
		}
		if c.Data == "" {
			return plot.Boundary(s.ctx, p, nil)
		}
		d, err := c.readToDraw(s, c.Data, m)
		if err != nil {
			return nil, err
		}
		points := dataOf(d)
		return plot.Boundary(s.ctx, p, &points)
	})
}

// readToDraw reads points of exactly the model's width.
func (f *dataFlags) readToDraw(s *session, path string, m *model.Model) (*dataset.Data, error) {
	layout := m.Columns
	layout.MayWiden = layout.MayWiden && layout.Width > 2
	return f.readLike(s, path, layout)
}

type plotFit struct {
	Model string `arg:"" help:"A regression, from kexpr fit gp, ridge or svr, or from LIBSVM's svm-train."`
	Data  string `arg:"" help:"The points to draw, with their labels."`
	From  place  `placeholder:"NUMBER" help:"Where a curve starts: a number or a date. By default, a little before the data."`
	To    place  `placeholder:"NUMBER" help:"Where it ends. Beyond the data, it shows a forecast."`
	pictureFlags
	dataFlags
}

// A place is a number or a date, as it was typed.
type place string

// on returns the place on a column, or nil for none. Among dates a bare 2035 is that year, and not a day of 1975.
func (p place) on(column columns.Coding, flag string) (*float64, error) {
	text := string(p)
	if text == "" {
		return nil, nil
	}
	if column.Kind == columns.Date && len(text) == 4 && scan.IsDigits([]byte(text)) {
		text += "-01"
	}
	if days, isDate := rt.Days(text); isDate {
		return &days, nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil, fmt.Errorf("%s: %q is neither a number nor a date like 2024-02-29", flag, text)
	}
	return &value, nil
}

func (*plotFit) Help() string {
	return "A model of one column gives a curve, with a band for a Gaussian process. Two give a surface, " +
		"and more give predicted against true. Example:\n\n  kexpr plot fit model.json series.csv --to 2030 -o forecast.png"
}

func (c *plotFit) Run(s *session) error {
	return c.write(s, []string{c.Model, c.Data}, func() (*plot.Figure, error) {
		p, err := openModel(c.Model, 0)
		if err != nil {
			return nil, err
		}
		switch m := p.File(); {
		case m.Kind != model.Regression || p.Outputs() != 1:
			return nil, fmt.Errorf("plot fit needs a regression with one output, but %s is of the kind %s; plot boundary draws a classifier", c.Model, m.Kind)
		case m.Columns.Width > 1 && c.From+c.To != "":
			return nil, fmt.Errorf("--from and --to are for a model of 1 column, but %s takes %d", c.Model, m.Columns.Width)
		}
		column := p.File().Columns.CodingOf(0)
		from, errFrom := c.From.on(column, "--from")
		to, errTo := c.To.on(column, "--to")
		if err := cmp.Or(errFrom, errTo); err != nil {
			return nil, err
		}
		d, err := c.readToDraw(s, c.Data, p.File())
		if err == nil {
			p, err = p.AtWidth(d.Width)
		}
		if err != nil {
			return nil, err
		}
		points, err := dataOf(d).WithValues()
		if err != nil {
			return nil, err
		}
		return plot.Fit(s.ctx, p, points, plot.Span{From: from, To: to})
	})
}
