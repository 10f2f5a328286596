package main

import (
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/kexpr/kexpr/internal/files/atomicfile"
	"github.com/kexpr/kexpr/internal/files/datafile"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/libsvm"
)

// outputFlags are how every command writes a matrix.
type outputFlags struct {
	Output     string `short:"o" placeholder:"FILE" help:"Write to this file, in the format of its extension: .csv, .tsv, .npy or .libsvm, with .gz to compress. By default, CSV goes to standard output."`
	Format     string `placeholder:"FORMAT" help:"Write csv, tsv, npy or libsvm (for gram, precomputed-kernel rows), whatever the extension."`
	WithNames  bool   `help:"Start CSV or TSV with a row of names for the columns."`
	WithLabels bool   `help:"Start each row of CSV or TSV with the label that it has in the data."`
}

func (f *outputFlags) toStdout() bool { return f.Output == "" || f.Output == "-" }

// checkOutput fails if the output cannot be written, or is one of the inputs.
// Commands call it before any long work.
func (f *outputFlags) checkOutput(inputs ...string) error {
	switch format, err := datafile.ChooseFormat(f.Format, f.Output); {
	case err != nil:
		return err
	case f.WithNames && (format == datafile.NPY || format == datafile.LIBSVM), f.WithLabels && format == datafile.NPY:
		return errors.New("--with-names and --with-labels are for CSV and TSV")
	case f.toStdout():
		return nil
	}
	return atomicfile.Check(f.Output, inputs...)
}

func (f *outputFlags) toLIBSVM() bool {
	format, _ := datafile.ChooseFormat(f.Format, f.Output) // checkOutput has reported any fault
	return format == datafile.LIBSVM
}

// header returns the row of names, if it is wanted, for a result of so many columns that has a row for each of x.
func (f *outputFlags) header(x *dataset.Data, cols int, name func(j int) string) (names []string) {
	if !f.WithNames {
		return nil
	}
	if f.WithLabels {
		names = append(names, cmp.Or(x.Label, "label"))
	}
	for j := range cols {
		names = append(names, name(j))
	}
	return names
}

// numbered names columns as phi0, phi1, ...
func numbered(stem string) func(int) string {
	return func(j int) string { return stem + strconv.Itoa(j) }
}

// rowLabels returns the labels that go before x's rows, if the format has any or they are wanted.
// y, which may be nil, is the other file, so that both number text labels alike.
func (f *outputFlags) rowLabels(s *session, x, y *dataset.Data) []string {
	if !f.toLIBSVM() {
		return f.textLabels(s, x)
	}
	labels, key := libsvm.NumberLabels(x, y)
	if labels == nil {
		s.notef("%s has no labels, so every row gets 0; --label names their column", x.Name)
	} else if key != "" {
		s.notef("LIBSVM's labels are numbers, so %s", key)
	}
	return labels
}

func (f *outputFlags) textLabels(s *session, x *dataset.Data) []string {
	switch {
	case !f.WithLabels:
		return nil
	case x.Labels != nil:
		return x.Labels
	case x.LabelSets != nil:
		return x.LabelSets
	}
	s.notef("%s has no labels, so their cells are empty; --label names their column", x.Name)
	return make([]string, x.Places.Rows)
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
