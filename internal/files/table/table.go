// Package table reads and writes text in rows and columns, such as CSV. It
// detects the delimiter, the decimal mark and the header.
package table

import (
	"fmt"
	"math"
	"slices"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/scan"
)

// A reader is a text file of rows and columns that is being read.
type reader struct {
	dataset.Heading
	dataset.Selection
	data      *dataset.Data
	request   dataset.Request
	delimiter byte
	notation  scan.Notation
	header    []string // as written, to know it when it comes again
	firstLine int      // of the rows

	watched  []watch // the columns that were left out for holding no numbers
	row      []float64
	rows     *dataset.Rows
	literal  []literal // for each column, what is text though it is spelled as a missing value
	labels   dataset.Pile[string]
	classes  scan.Classes
	comments []int  // lines that look like rows but start with #
	repeats  []int  // lines that repeat the header
	title    []byte // the first cell of the last row
}

// Read reads a table into d. The size of its file is -1 for a stream.
func Read(d *dataset.Data, lines *scan.Lines, sample [][]byte, size int64, req dataset.Request) error {
	d.Places.Unit = "line"
	t := &reader{data: d, request: req, classes: scan.Classes{}}
	if err := t.plan(sample); err != nil {
		return err
	}
	// No cell is shorter than its separator.
	_ = t.rows.Reserve(min(expectedRows(sample, size), int(max(size, 0))/len(t.Columns))) // only a guess: Add knows better
	for lines.Number < t.firstLine-1 {
		lines.Next()
	}
	rows := scan.Records{Lines: lines, Delimiter: t.delimiter}
	for r, ok := rows.Next(); ok; r, ok = rows.Next() {
		if err := t.add(r); err != nil {
			return err
		}
	}
	if rows.Err != nil {
		return rows.Err
	}
	return t.finish()
}

// expectedRows guesses, on the high side, the rows in a file of the given size. Room that
// stays unused costs nothing, and a guess that holds saves a copy of the matrix.
func expectedRows(sample [][]byte, size int64) int {
	var rows, length int64
	for _, line := range sample {
		if length += int64(len(line) + 1); len(line) > 0 {
			rows++
		}
	}
	return int(max(size, 0) * rows / length * 9 / 8)
}

func (t *reader) repeatsHeader(r scan.Record) bool {
	return t.header != nil && r.Filled() == len(t.header) && scan.Clean(r.Cells[0].Text) == t.header[0] &&
		slices.Equal(r.Texts()[:len(t.header)], t.header)
}

// add reads one row.
func (t *reader) add(r scan.Record) error {
	if r.Comment {
		if t.Width > 1 && r.Fits(t.Width) && r.HasNumber() {
			t.comments = append(t.comments, r.Line)
		}
		return nil
	}
	complete, err := t.parse(r)
	if (err != nil || t.Coders != nil) && t.repeatsHeader(r) {
		t.repeats = append(t.repeats, r.Line)
		return nil
	} else if err != nil {
		return err
	}
	for i := range t.watched {
		text := r.Cells[t.watched[i].at].Text
		t.watched[i].see(text, r.Line, quickKind(t.notation, text))
	}
	if t.Label >= 0 {
		label := t.text(r, t.Label)
		if label == "" && t.request.Like == nil {
			if !t.request.DropMissing {
				return t.at(r.Line, t.Label, dataset.MissingValue(scan.Clean(r.Cells[t.Label].Text)))
			}
			complete = false
		}
		if complete {
			t.labels.Add(label)
		}
	}
	if !complete {
		t.data.Drop()
		return nil
	}
	t.title = append(t.title[:0], r.Cells[0].Text...)
	return t.rows.Add(t.row, r.Line)
}

// parse fills t.row, and reports whether no value was missing.
func (t *reader) parse(r scan.Record) (complete bool, err error) {
	if !r.Fits(t.Width) {
		return false, t.ragged(r)
	}
	complete = true
	for i, at := range t.Columns {
		text := r.Cells[at].Text
		var value float64
		var kind scan.Kind
		if t.Coders == nil || t.Coders[i] == nil {
			value, kind = t.notation.Parse(text)
		} else if value, kind, err = t.code(r, at, t.Coders[i]); err != nil {
			return false, t.at(r.Line, at, err)
		}
		switch {
		case kind == scan.Number && !math.IsInf(value, 0):
			t.row[i] = value
		case kind != scan.Missing:
			return false, t.notANumber(r, at)
		case !t.request.DropMissing:
			return false, t.at(r.Line, at, dataset.MissingValue(scan.Clean(text)))
		default:
			complete = false
		}
	}
	return complete, nil
}

// notANumber adds what else a first row may be.
func (t *reader) notANumber(r scan.Record, column int) error {
	text := r.Cells[column].Text
	if err := t.wrongLook(scan.Clean(text), column); err != nil {
		return t.at(r.Line, column, err)
	}
	err := t.at(r.Line, column, notANumber(t.notation, text))
	switch {
	case r.Line != t.firstLine, scan.IsNumeric(text):
	case t.header == nil && t.request.Header == dataset.DetectHeader:
		return fault.Errorf("%w; if the line holds the names of the columns, give %v", err, fault.Header)
	case !r.HasNumber():
		return fmt.Errorf("%w; if the line holds units or a second header, start it with #", err)
	}
	return err
}

func (t *reader) at(line, column int, err error) error {
	return fmt.Errorf("line %d, column %s: %w", line, t.Describe(column), err)
}

func (t *reader) ragged(r scan.Record) error {
	cells := len(r.Cells)
	if cells > t.Width {
		cells = r.Filled()
	}
	err := fmt.Errorf("line %d has %s, but the table has %s", r.Line, fault.Count(cells, "cell"), fault.Count(t.Width, "column"))
	switch {
	case !r.HasNumber():
		return fmt.Errorf("%w; if %q is a remark, start its line with #", err, fault.Shorten(r.Texts()[0]))
	case t.delimiter == ',' && max(cells, t.Width) == 2 && t.request.Decimal == "":
		return fault.Errorf("%w; if this is one column with decimal commas, give %v", err, fault.Decimal.Is("comma"))
	}
	return err
}

// finish checks what only the whole file shows, and builds the matrix.
func (t *reader) finish() error {
	var leftOut []int
	for _, w := range t.watched {
		switch {
		case !w.isNumeric():
			leftOut = append(leftOut, w.at)
		case w.words > 0:
			return t.at(w.line, w.at, notANumber(t.notation, w.text))
		default:
			return fault.Errorf("column %s is empty until line %d; choose columns with %v, and give %v if it is one of them", t.Describe(w.at), w.line, fault.Columns, fault.DropMissing)
		}
	}
	if len(leftOut) > 0 {
		t.data.Notef("left out %s of text or empty cells: %s%v", fault.Count(len(leftOut), "column"), t.List(leftOut), t.Advise(t.Selection, leftOut))
	}
	if len(t.comments) > 0 {
		t.data.Notef("skipped %s for starting with #", listLines(t.comments))
	}
	if len(t.repeats) > 0 {
		t.data.Notef("skipped %s for repeating the header", listLines(t.repeats))
	}
	if err := t.rows.Finish(); err != nil {
		return err
	}
	t.data.Labels = t.labels.Slice()
	if t.data.X != nil && endsInTotals(t.data.X, t.title) {
		return fmt.Errorf("%s holds the totals of the rows above it; remove it, or start it with #", t.data.Places.Of(t.data.Places.Rows-1))
	}
	return nil
}

func listLines(lines []int) string {
	if len(lines) == 1 {
		return fmt.Sprint("line ", lines[0])
	}
	return "lines " + fault.List(lines, func(line int) string { return fmt.Sprint(line) })
}
