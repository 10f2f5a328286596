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
	"errors"
	"fmt"
	"io"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/fault"
)

// Header says whether a table's first row holds the names of its columns.
type Header int

// A header is detected unless the user says otherwise.
const (
	DetectHeader Header = iota
	HasHeader
	NoHeader
)

// Options are the user's choices, as typed. The zero value detects everything.
type Options struct {
	Columns     string // names, positions from 0 and ranges, with commas between
	Label       string // the name or position of the column of labels
	Header      Header
	Delimiter   string // a character, or comma, semicolon, tab or space
	Decimal     string // "." or ",", or point or comma
	DropMissing bool
	Stdin       io.Reader // what the path "-" reads; nil is os.Stdin
}

// A Layout says where a file's coordinates came from, so that a later file can
// be read the same way. Only Width is required. Model files store it.
type Layout struct {
	Width     int      `json:"width"`
	Names     []string `json:"names,omitempty"`      // of the coordinates, if there was a header
	Label     string   `json:"label,omitempty"`      // the label column's name, if it had one
	LabelAt   *int     `json:"label_at,omitempty"`   // and its position
	Picked    []int    `json:"picked,omitempty"`     // positions of the coordinates, unless all columns in order
	FileWidth int      `json:"file_width,omitempty"` // the number of columns that they were picked from
	Sparse    bool     `json:"sparse,omitempty"`     // the file was in LIBSVM's format
	Base      int      `json:"base,omitempty"`       // and this index was its first column
	MayWiden  bool     `json:"-"`                    // LIBSVM rows may have more columns than Width
}

// Data is the content of one file.
type Data struct {
	Name string     // the file, as messages call it
	X    *mat.Dense // a row a point: never empty, finite and contiguous
	Layout

	// Labels has an entry for each row of X, or is nil. Those that are numbers
	// are spelled for strconv.ParseFloat. Only ReadLike leaves one empty.
	Labels []string

	Dropped []int   // the rows left out for a missing value, counted from 0 among all rows
	Notes   []error // what the user should be told

	places       places
	guessedNames bool        // Names came from a comment
	sparse       *sparseRows // stands in for X until base and width are known
}

// Where names the place in the file of row i of X, such as "x.csv line 7".
func (d *Data) Where(i int) string { return d.Name + " " + d.places.of(i) }

func (d *Data) notef(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Errorf("%s: %w", d.Name, fault.Errorf(format, args...)))
}

// Read reads the file at path, or standard input for "-".
func Read(ctx context.Context, path string, opts Options) (*Data, error) {
	return readAlone(ctx, path, request{Options: opts})
}

// ReadLike reads new points for a model whose own data had the given layout.
// Columns are matched by name if both have names, and otherwise by position.
// The label column may be there or not.
func ReadLike(ctx context.Context, path string, like Layout, opts Options) (*Data, error) {
	if err := like.check(); err != nil {
		return nil, err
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

// check guards against a layout from a damaged model file.
func (l Layout) check() error {
	outside := func(at int) bool { return at < 0 || at >= l.FileWidth }
	switch {
	case l.Width < 1, l.Base != 0 && l.Base != 1,
		len(l.Names) > 0 && len(l.Names) != l.Width,
		len(l.Picked) > 0 && len(l.Picked) != l.Width,
		slices.ContainsFunc(l.Picked, outside),
		l.LabelAt != nil && outside(*l.LabelAt):
		return errors.New("the model's description of its columns is damaged")
	}
	return nil
}

// A request is what to read from one file.
type request struct {
	Options
	like  *Layout // the model that the file must fit, if any
	first *Data   // the file that it must match, if any
}

// load returns as soon as ctx is cancelled, even if a terminal or a pipe keeps
// the read itself waiting.
func load(ctx context.Context, path string, req request) (*Data, error) {
	d := &Data{Name: path}
	if path == "-" {
		d.Name = "standard input"
	}
	done := make(chan error, 1)
	go func() { done <- d.read(ctx, path, req) }()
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

func (d *Data) read(ctx context.Context, path string, req request) error {
	src, err := open(ctx, path, req.Stdin)
	if err != nil {
		return err
	}
	defer src.close()
	if src.startsWith(npyMagic) {
		return d.readNPY(src, req)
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
	if isLIBSVM(sample, path, req) {
		return d.readLIBSVM(lines, req)
	}
	return d.readTable(lines, sample, src.size, req)
}

// count writes "1 row" or "2 rows".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
