// Package datafile reads points from the files that people have, and writes
// matrices for the programs that they use.
//
// A file's kind is told from its content: a table, NumPy's .npy or LIBSVM's
// sparse rows, each of them plain or gzipped. Whatever is left out is named in
// a note, and whatever is ambiguous is an error that names the option that
// settles it. Files are streamed: only the numbers are held.
package datafile

import (
	"context"
	"fmt"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/columns"
)

// Read reads the file at path, or standard input for "-".
func Read(ctx context.Context, path string, opts Options) (*Data, error) {
	return readAlone(ctx, path, request{Options: opts})
}

// ReadLike reads new points for a model whose own data had the given layout.
// Columns are matched by name if both have names, and otherwise by position.
// The label column may be there or not.
func ReadLike(ctx context.Context, path string, like columns.Layout, opts Options) (*Data, error) {
	if err := like.Check(); err != nil {
		return nil, fmt.Errorf("the model is damaged: %w", err)
	}
	return readAlone(ctx, path, request{Options: opts, like: &like})
}

// ReadBeside reads a file that has a row for each of the points, such as the V
// of K·V, and drops the rows that the points dropped. The options that choose
// columns and find headers are taken to be about the points, and ignored.
func ReadBeside(ctx context.Context, path string, points *Data, opts Options) (*Data, error) {
	d, err := Read(ctx, path, Options{Decimal: opts.Decimal, DropMissing: opts.DropMissing, Stdin: opts.Stdin})
	if err != nil {
		return nil, err
	}
	if err := d.align(points); err != nil {
		return nil, err
	}
	return d, nil
}

func readAlone(ctx context.Context, path string, req request) (*Data, error) {
	d, err := load(ctx, path, req)
	if err != nil {
		return nil, err
	}
	if err := densify(req, d); err != nil {
		return nil, err
	}
	return d, nil
}

// ReadPair reads two files whose points are to be compared. Tables with headers
// are matched by name, and LIBSVM files share one index base and one width.
func ReadPair(ctx context.Context, pathX, pathY string, opts Options) (x, y *Data, err error) {
	if pathX == pathY {
		x, err = Read(ctx, pathX, opts)
		return x, x, err
	}
	if x, err = load(ctx, pathX, request{Options: opts}); err != nil {
		return nil, nil, err
	}
	if y, err = load(ctx, pathY, request{Options: opts, first: x}); err != nil {
		return nil, nil, err
	}
	if err := densify(request{Options: opts}, x, y); err != nil {
		return nil, nil, err
	}
	if x.Width != y.Width {
		return nil, nil, fault.Errorf("%s has %s but %s has %d; points need the same number, so choose them with %v",
			x.Name, count(x.Width, "column"), y.Name, y.Width, fault.Columns)
	}
	return x, y, nil
}

// load returns as soon as ctx is cancelled, even if a terminal or a pipe keeps
// the read itself waiting.
func load(ctx context.Context, path string, req request) (*Data, error) {
	d := &Data{Name: path}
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
func read(ctx context.Context, d *Data, path string, req request) error {
	src, err := open(ctx, path, req.Stdin)
	if err != nil {
		return err
	}
	defer src.close()
	if src.startsWith(npyMagic) {
		return readNPY(d, src, req)
	}
	text, err := src.text()
	if err != nil {
		return err
	}
	lines := newLines(text)
	sample, err := lines.sample()
	if err != nil {
		return err
	}
	if req.Delimiter == "" && isLIBSVM(sample, formatNames[extension(path)] == LIBSVM) {
		return readLIBSVM(d, lines, req)
	}
	return readTable(d, lines, sample, src.size, req)
}
