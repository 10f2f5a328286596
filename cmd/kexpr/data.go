package main

import (
	"compress/gzip"
	"io"
	"strings"

	"github.com/kexpr/kexpr/internal/files/atomicfile"
	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/files/datafile"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/libsvm"
)

// dataFlags are how every command takes its data files.
type dataFlags struct {
	Columns     string `group:"Reading data" placeholder:"LIST" help:"The columns to use, in this order: names, positions from 0, and ranges such as 2-5. By default, all that hold numbers."`
	Label       string `group:"Reading data" placeholder:"COLUMN" help:"The column of labels, by name or position from 0. It is never a coordinate."`
	DropMissing bool   `group:"Reading data" help:"Leave out rows with an empty or NA cell in a column that is used."`
	Header      bool   `group:"Reading data" xor:"header" help:"The first row holds the names of the columns, even if they are numbers."`
	NoHeader    bool   `group:"Reading data" xor:"header" help:"No row holds names."`
	Delimiter   string `group:"Reading data" placeholder:"CHAR" help:"What stands between cells: comma, semicolon, tab, space or any one character. By default it is detected."`
	Decimal     string `group:"Reading data" placeholder:"MARK" help:"The decimal mark, point or comma. The other may then stand between thousands."`
}

func (f *dataFlags) options(s *session) dataset.Options {
	opts := dataset.Options{
		Columns: f.Columns, Label: f.Label, DropMissing: f.DropMissing,
		Delimiter: f.Delimiter, Decimal: f.Decimal, Stdin: s.stdin,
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

// outputFlags are how every command writes a matrix.
type outputFlags struct {
	Output string `short:"o" placeholder:"FILE" help:"Write to this file, in the format of its extension: .csv, .tsv, .npy or .libsvm, with .gz to compress. By default, CSV goes to standard output."`
	Format string `placeholder:"FORMAT" help:"Write csv, tsv, npy or libsvm (for gram, precomputed-kernel rows), whatever the extension."`
}

func (f *outputFlags) toStdout() bool { return f.Output == "" || f.Output == "-" }

// checkOutput fails if the output cannot be written, or is one of the inputs.
// Commands call it before any long work.
func (f *outputFlags) checkOutput(inputs ...string) error {
	if _, err := datafile.ChooseFormat(f.Format, f.Output); err != nil || f.toStdout() {
		return err
	}
	return atomicfile.Check(f.Output, inputs...)
}

// rowLabels returns the labels that go before x's rows, if the format has any.
// y, which may be nil, is the other file, so that both number text labels alike.
func (f *outputFlags) rowLabels(s *session, x, y *dataset.Data) []string {
	if format, _ := datafile.ChooseFormat(f.Format, f.Output); format != datafile.LIBSVM {
		return nil
	}
	labels, key := libsvm.NumberLabels(x, y)
	if labels == nil {
		s.notef("%s has no labels, so every row gets 0; --label names their column", x.Name)
	} else if key != "" {
		s.notef("LIBSVM's labels are numbers, so %s", key)
	}
	return labels
}

// writeMatrix writes the rows that fill produces, in the format that the flags
// ask for. A file is replaced only if all goes well.
func (f *outputFlags) writeMatrix(s *session, spec datafile.Spec, fill func(*datafile.Writer) error) (err error) {
	if spec.Format, err = datafile.ChooseFormat(f.Format, f.Output); err != nil {
		return err
	}
	write := func(w io.Writer) error {
		matrix, err := datafile.NewWriter(w, spec)
		if err != nil {
			return err
		}
		if err := fill(matrix); err != nil {
			return err
		}
		return matrix.Close()
	}
	switch {
	case f.toStdout():
		return write(s.stdout)
	case strings.HasSuffix(strings.ToLower(f.Output), ".gz"):
		return atomicfile.Write(s.ctx, f.Output, gzipped(write))
	}
	return atomicfile.Write(s.ctx, f.Output, write)
}

func gzipped(write func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
		if err := write(packed); err != nil {
			return err
		}
		return packed.Close()
	}
}
