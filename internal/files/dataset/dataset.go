// Package dataset holds the points of a file, whatever its format, and chooses
// their columns. A format's reader fills a [Data], densely or as [SparseRows].
package dataset

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/files/csr"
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
	Weight      string // and of the column of weights
	OneHot      string // columns of categories that give a coordinate each, listed as in Columns
	Categorical string // and those that give one coordinate, with a code
	IndexBase   *int   // the index of a LIBSVM file's first column
	Header      Header
	Delimiter   string // a character, or comma, semicolon, tab or space
	Decimal     string // "." or ",", or point or comma
	DropMissing bool
	Compressed  bool      // the caller takes Data.Rows in place of X, where few entries are not 0
	Stdin       io.Reader // what the path "-" reads; nil is os.Stdin
}

// A Request is what to read from one file.
type Request struct {
	Options
	Like  *columns.Layout // the model that the file must fit, if any
	First *Data           // the file that it must match, if any
}

// HasCategories reports whether the user or the model calls some columns categories.
func (r Request) HasCategories() bool {
	return r.OneHot != "" || r.Categorical != "" ||
		r.Like != nil && slices.ContainsFunc(r.Like.Coded, func(c columns.Coding) bool { return c.Kind != columns.Date })
}

// NamesColumns reports whether columns are asked for, which then need not hold numbers.
func (r Request) NamesColumns() bool {
	return r.Columns != "" || r.HasCategories() || r.Like != nil && len(r.Like.Picked) > 0
}

// Data is the content of one file.
type Data struct {
	Name string      // the file, as messages call it
	X    *mat.Dense  // a row a point: never empty, finite and contiguous
	Rows *csr.Matrix // stands in for X only if Options.Compressed allows it
	columns.Layout

	// Labels has an entry for each row of X, or is nil. Those that are numbers
	// are spelled for strconv.ParseFloat. Only a model's new points may lack one.
	Labels []string

	// LabelSets stands in for Labels where a row has several or none, as "0,2" or "".
	LabelSets []string

	Weights []float64 // one for each row of X, if Options.Weight names their column

	Dropped []int   // the rows left out for a missing value, counted from 0 among all rows
	Notes   []error // what the user should be told

	Places       Places
	GuessedNames bool        // Names came from a comment
	Entries      *SparseRows // stands in for X until base and width are known
	Stated       Shape       // what the file itself says of those

	coders  []*Coder // of X's columns, until Settle; nil if all are plain numbers
	settled bool     // Entries holds just the columns of Layout, from 0
}

// Where names the place in the file of row i of X, such as "x.csv line 7".
func (d *Data) Where(i int) string { return d.Name + " " + d.Places.Of(i) }

// Notef adds a note, which may advise an option as in [fault.Errorf].
func (d *Data) Notef(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Errorf("%s: %w", d.Name, fault.Errorf(format, args...)))
}

// Drop records that the row being read is left out.
func (d *Data) Drop() { d.Dropped = append(d.Dropped, d.Places.Rows+len(d.Dropped)) }

// CountRows reports the dropped rows, and fails if no row is left.
func (d *Data) CountRows() error {
	switch kept, dropped := d.Places.Rows, len(d.Dropped); {
	case kept+dropped == 0:
		return ErrNoRows
	case kept == 0:
		return fault.Errorf("every row has a missing value; choose other columns with %v", fault.Columns)
	case dropped > 0:
		d.Notef("dropped %d of %d rows for missing values", dropped, kept+dropped)
	}
	return nil
}

var ErrNoRows = errors.New("the file has no rows of numbers")

// MissingValue describes a missing value, given how it was spelled.
func MissingValue(text string) error {
	if text != "" {
		text = " (" + text + ")"
	}
	return fault.Errorf("the value is missing%s; %v leaves such rows out", text, fault.DropMissing)
}
