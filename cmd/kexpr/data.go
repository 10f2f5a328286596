package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/files/datafile"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/solve/estimator"
)

// dataFlags are how every command takes its data files.
type dataFlags struct {
	Columns     []string `group:"Reading data" sep:"none" placeholder:"LIST" help:"The columns to use, in this order: names, positions from 0, and ranges such as 2-5. By default, all that hold numbers. Dates, True and False count only when they are named."`
	OneHot      []string `group:"Reading data" sep:"none" placeholder:"LIST" help:"Columns of categories that give a coordinate for each, 1 or 0."`
	Categorical []string `group:"Reading data" sep:"none" placeholder:"LIST" help:"Columns of categories that give one coordinate, with a code from 0, for kernels that compare with if."`
	Label       string   `group:"Reading data" placeholder:"COLUMN" help:"The column of labels, by name or position from 0. It is never a coordinate."`
	DropMissing bool     `group:"Reading data" help:"Leave out rows with an empty or NA cell in a column that is used."`
	Header      bool     `group:"Reading data" xor:"header" help:"The first row holds the names of the columns, even if they are numbers."`
	NoHeader    bool     `group:"Reading data" xor:"header" help:"No row holds names."`
	Delimiter   string   `group:"Reading data" placeholder:"CHAR" help:"What stands between cells: comma, semicolon, tab, space or any one character. By default it is detected."`
	Decimal     string   `group:"Reading data" placeholder:"MARK" help:"The decimal mark, point or comma. The other may then stand between thousands."`
	IndexBase   *int     `group:"Reading data" enum:"0,1" placeholder:"0|1" help:"The index of a LIBSVM file's first column. By default 1, unless the file shows or says otherwise."`

	compressed bool // the command takes compressed rows
}

func (f *dataFlags) options(s *session) dataset.Options {
	opts := dataset.Options{
		Columns: strings.Join(f.Columns, ","), OneHot: strings.Join(f.OneHot, ","), Categorical: strings.Join(f.Categorical, ","),
		IndexBase: f.IndexBase, Label: f.Label, DropMissing: f.DropMissing,
		Delimiter: f.Delimiter, Decimal: f.Decimal, Stdin: s.stdin, Compressed: f.compressed,
	}
	if f.Header {
		opts.Header = dataset.HasHeader
	} else if f.NoHeader {
		opts.Header = dataset.NoHeader
	}
	return opts
}

// read reads one file.
func (f *dataFlags) read(s *session, path string) (*dataset.Data, error) {
	return s.withNotes(datafile.Read(s.ctx, path, f.options(s)))
}

// readPair reads X and Y with their columns matched. If there is no Y, or it is
// the same file, y is x itself.
func (f *dataFlags) readPair(s *session, pathX, pathY string) (x, y *dataset.Data, err error) {
	if pathY == "" {
		pathY = pathX
	}
	x, y, err = datafile.ReadPair(s.ctx, pathX, pathY, f.options(s))
	if x, err = s.withNotes(x, err); y != x {
		y, err = s.withNotes(y, err)
	}
	return x, y, err
}

// readLike reads new points for a model.
func (f *dataFlags) readLike(s *session, path string, like columns.Layout) (*dataset.Data, error) {
	return s.withNotes(datafile.ReadLike(s.ctx, path, like, f.options(s)))
}

// readBeside reads a file that has a row for each of the points.
func (f *dataFlags) readBeside(s *session, path string, points *dataset.Data) (*dataset.Data, error) {
	return s.withNotes(datafile.ReadBeside(s.ctx, path, points, f.options(s)))
}

func (s *session) withNotes(d *dataset.Data, err error) (*dataset.Data, error) {
	if err != nil {
		return nil, err
	}
	for _, note := range d.Notes {
		s.notef("%v", note)
	}
	return d, nil
}

// A scalingFlag is for the commands that keep no model.
type scalingFlag struct {
	Standardize bool `help:"Bring each column to mean 0 and deviation 1 first. Of two files, the second sets the scale for both, as training data does."`
}

// scale changes the points of x, and of y if that is another file.
func (f scalingFlag) scale(x, y *dataset.Data) error {
	if !f.Standardize {
		return nil
	}
	if err := cmp.Or(x.Fill(), y.Fill()); err != nil {
		return fmt.Errorf("--standardize fills in every 0: %w", err)
	}
	standardize := estimator.Standardizer(y.X)
	if y.X = standardize(y.X); x != y {
		x.X = standardize(x.X)
	}
	return nil
}
