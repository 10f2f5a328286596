// Package datafile reads points from the files that people have, and writes
// matrices for the programs that they use.
//
// A file's kind is told from its content: a table, NumPy's .npy, LIBSVM's
// sparse rows, Matrix Market, ARFF or GSLIB, each of them plain or gzipped. Whatever is left out is named in
// a note, and whatever is ambiguous is an error that names the option that
// settles it. Files are streamed: only the numbers are held.
package datafile

import (
	"context"
	"fmt"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/arff"
	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/gslib"
	"github.com/kexpr/kexpr/internal/files/libsvm"
	"github.com/kexpr/kexpr/internal/files/market"
	"github.com/kexpr/kexpr/internal/files/npy"
	"github.com/kexpr/kexpr/internal/files/scan"
	"github.com/kexpr/kexpr/internal/files/table"
)

// Read reads the file at path, or standard input for "-".
func Read(ctx context.Context, path string, opts dataset.Options) (*dataset.Data, error) {
	return readAlone(ctx, path, dataset.Request{Options: opts})
}

// ReadLike reads new points for a model whose own data had the given layout.
// Columns are matched by name if both have names, and otherwise by position.
// The label column may be there or not.
func ReadLike(ctx context.Context, path string, like columns.Layout, opts dataset.Options) (*dataset.Data, error) {
	return readAlone(ctx, path, dataset.Request{Options: opts, Like: &like})
}

// ReadBeside reads a file that has a row for each of the points, such as the V
// of K·V, and drops the rows that the points dropped. The options that choose
// columns and find headers are taken to be about the points, and ignored.
func ReadBeside(ctx context.Context, path string, points *dataset.Data, opts dataset.Options) (*dataset.Data, error) {
	d, err := Read(ctx, path, dataset.Options{Decimal: opts.Decimal, DropMissing: opts.DropMissing, Stdin: opts.Stdin})
	if err != nil {
		return nil, err
	}
	if err := d.Align(points); err != nil {
		return nil, err
	}
	return d, nil
}

func readAlone(ctx context.Context, path string, req dataset.Request) (*dataset.Data, error) {
	d, err := load(ctx, path, req)
	if err != nil {
		return nil, err
	}
	if err = dataset.Settle(req, d); err == nil && req.Weight != "" {
		err = d.TakeWeights()
	}
	if err != nil {
		return nil, err
	}
	if req.Like != nil {
		d.Classes = req.Like.Classes
	}
	return d, nil
}

// ReadPair reads two files whose points are to be compared. Tables with headers
// are matched by name, and LIBSVM files share one index base and one width.
func ReadPair(ctx context.Context, pathX, pathY string, opts dataset.Options) (x, y *dataset.Data, err error) {
	if pathX == pathY {
		x, err = Read(ctx, pathX, opts)
		return x, x, err
	}
	if x, err = load(ctx, pathX, dataset.Request{Options: opts}); err != nil {
		return nil, nil, err
	}
	if y, err = load(ctx, pathY, dataset.Request{Options: opts, First: x}); err != nil {
		return nil, nil, err
	}
	if err := dataset.Settle(dataset.Request{Options: opts}, x, y); err != nil {
		return nil, nil, err
	}
	if x.Width != y.Width {
		return nil, nil, fault.Errorf("%s has %s but %s has %d; points need the same number, so choose them with %v",
			x.Name, fault.Count(x.Width, "column"), y.Name, y.Width, fault.Columns)
	}
	return x, y, nil
}

// load returns as soon as ctx is cancelled, even if a terminal or a pipe keeps
// the read itself waiting.
func load(ctx context.Context, path string, req dataset.Request) (*dataset.Data, error) {
	d := &dataset.Data{Name: path}
	if path == "-" {
		d.Name = "standard input"
	}
	done := make(chan error, 1)
	go func() { done <- read(ctx, d, path, req) }()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		if err != nil {
			return nil, fmt.Errorf("%s: %w", d.Name, err)
		}
		return d, nil
	}
}

// read tells the format of a file, and hands it to that format's package.
func read(ctx context.Context, d *dataset.Data, path string, req dataset.Request) error {
	src, err := scan.Open(ctx, path, req.Stdin)
	if err != nil {
		return err
	}
	defer src.Close()
	if src.StartsWith(npy.Magic) {
		return npy.Read(d, src, req)
	}
	text, err := src.Text()
	if err != nil {
		return err
	}
	lines := scan.NewLines(text)
	sample, err := lines.Sample()
	if err != nil {
		return err
	}
	if err := checkForeign(sample); err != nil && req.Delimiter == "" {
		return err
	}
	switch {
	case market.Is(sample):
		return market.Read(d, lines, req)
	case arff.Is(sample):
		return arff.Read(d, lines, req)
	case req.Delimiter != "":
	case libsvm.Is(sample, formatNames[extension(path)] == LIBSVM):
		return libsvm.Read(d, lines, req)
	case gslib.Is(sample):
		return gslib.Read(d, lines, sample, req)
	}
	return table.Read(d, lines, sample, src.Size, req)
}
