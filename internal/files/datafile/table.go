package datafile

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/fault"
)

// A table is a text file of rows and columns that is being read.
type table struct {
	heading
	selection
	data      *Data
	request   request
	delimiter byte
	notation  notation
	header    []string // as written, to know it when it comes again
	firstLine int      // of the rows

	watched  []watch // the columns that were left out for holding no numbers
	row      []float64
	values   pile[float64]
	labels   pile[string]
	classes  classes
	comments []int  // lines that look like rows but start with #
	repeats  []int  // lines that repeat the header
	title    []byte // the first cell of the last row
}

// A watch counts what a column holds.
type watch struct {
	at             int
	numbers, words int
	line           int    // of the first word, or else of the first number
	text           []byte // what stands there
}

// readTable reads a table into d. The size of its file is -1 for a stream.
func readTable(d *Data, lines *lines, sample [][]byte, size int64, req request) error {
	d.places.unit = "line"
	t := &table{data: d, request: req, classes: classes{}}
	if err := t.plan(sample); err != nil {
		return err
	}
	// No cell is shorter than its separator.
	t.values.reserve(min(expectedRows(sample, size)*len(t.columns), int(max(size, 0))))
	for lines.number < t.firstLine-1 {
		lines.next()
	}
	rows := records{lines: lines, delimiter: t.delimiter}
	for r, ok := rows.next(); ok; r, ok = rows.next() {
		if err := t.add(r); err != nil {
			return err
		}
	}
	if rows.err != nil {
		return rows.err
	}
	return t.finish()
}

// expectedRows guesses, on the high side, the rows in a file of the given size,
// which is -1 for a stream. Room that stays unused costs nothing, and a guess that holds saves a
// copy of the matrix.
func expectedRows(sample [][]byte, size int64) int {
	var rows, length int64
	for _, line := range sample {
		if length += int64(len(line) + 1); len(line) > 0 {
			rows++
		}
	}
	return int(max(size, 0) * rows / length * 9 / 8)
}

// plan decides from the sample how the file is written and which columns to use.
func (t *table) plan(sample [][]byte) error {
	delimiter, errDelimiter := parseDelimiter(t.request.Delimiter)
	decimal, errDecimal := parseDecimal(t.request.Decimal)
	if err := cmp.Or(errDelimiter, errDecimal); err != nil {
		return err
	}
	declared := declaredDelimiter(sample)
	t.delimiter = cmp.Or(delimiter, declared, detectDelimiter(sample, decimal))

	s := survey{lines: sample, delimiter: t.delimiter, detected: delimiter == 0 && declared == 0, mode: t.request.Header}
	rows := records{lines: &lines{ahead: sample}, delimiter: t.delimiter}
	if declared != 0 {
		rows.lines.next()
	}
	for r, ok := rows.next(); ok; r, ok = rows.next() {
		if r.cells = slices.Clone(r.cells); r.comment {
			s.comments = append(s.comments, r)
		} else {
			s.records = append(s.records, r)
		}
	}
	if err := s.run(); err != nil {
		return cmp.Or(rows.err, err)
	}
	if s.body == len(s.records) {
		return cmp.Or(rows.err, errNoRows)
	}
	if err := cmp.Or(s.checkFirstRow(t.data), s.checkCommas()); err != nil {
		return err
	}
	t.noteSkipped(&s)
	t.firstLine, t.width = s.records[s.body].line, s.width
	t.names, t.guessed = s.names()
	if s.header >= 0 {
		t.header = s.records[s.header].texts()[:s.records[s.header].filled()]
	}
	body := slices.DeleteFunc(s.records[s.body:], t.repeatsHeader)
	if err := t.planColumns(body); err != nil {
		return err
	}
	t.planNotation(body, decimal)
	return nil
}

func (t *table) noteSkipped(s *survey) {
	lines := s.skipped
	for i, r := range s.records[:s.body] {
		if i != s.header {
			lines = append(lines, r.line)
		}
	}
	if len(lines) > 0 {
		t.data.notef("skipped %s above the rows of numbers", listLines(lines))
	}
}

func (t *table) planColumns(body []record) (err error) {
	watches := make([]watch, t.width)
	t.index = t.names != nil && t.width > 1 && (t.names[0] == "" || t.names[0] == "Unnamed: 0")
	for _, r := range body {
		if !r.fits(t.width) {
			return t.ragged(r)
		}
		for at := range watches {
			watches[at].see(r.cells[at].text, r.line, looseKind(r.cells[at].text))
		}
		t.index = t.index && isDigits(r.cells[0].text)
	}
	for at, w := range watches {
		if w.isNumeric() && !(at == 0 && t.index) {
			t.numeric = append(t.numeric, at)
		}
	}
	if t.selection, err = t.choose(t.request, t.data); err != nil {
		return err
	}
	t.row = make([]float64, len(t.columns))
	if !t.automatic {
		return nil
	}
	for at, w := range watches {
		if !w.isNumeric() && at != t.label {
			t.watched = append(t.watched, watch{at: at})
		}
	}
	if t.index && t.label != 0 {
		t.data.notef("left out the unnamed first column of row numbers")
	} else if t.names != nil && t.names[0] == "" && t.columns[0] == 0 {
		t.data.notef("the first column has no name but holds no row numbers, so it is used; %v leaves it out", fault.Columns.Is("1:"))
	}
	return nil
}

func (t *table) planNotation(body []record, decimal byte) {
	if decimal != 0 {
		t.notation = notation{decimal: decimal, grouped: true}
		return
	}
	columns := t.columns
	if t.label >= 0 {
		columns = append(slices.Clone(columns), t.label)
	}
	var doubt []byte
	if t.notation, doubt = detectNotation(body, columns, t.delimiter); doubt != nil {
		t.data.notef("the mark in %s is read as a decimal mark; %v says otherwise", doubt, fault.Decimal)
	}
}

func (w *watch) see(text []byte, line int, kind kind) {
	if kind == missing {
		return
	}
	isNumber := kind == number
	if w.words == 0 && (!isNumber || w.numbers == 0) {
		w.line, w.text = line, append(w.text[:0], text...)
	}
	if isNumber {
		w.numbers++
	} else {
		w.words++
	}
}

// isNumeric reports whether a column is meant to hold numbers. One of names may
// hold a few, such as the film 1917.
func (w *watch) isNumeric() bool { return w.numbers > 0 && 3*w.numbers >= w.words }

func (t *table) repeatsHeader(r record) bool {
	return t.header != nil && r.filled() == len(t.header) && cleanText(r.cells[0].text) == t.header[0] &&
		slices.Equal(r.texts()[:len(t.header)], t.header)
}

// add reads one row.
func (t *table) add(r record) error {
	if r.comment {
		if t.width > 1 && r.fits(t.width) && r.hasNumber() {
			t.comments = append(t.comments, r.line)
		}
		return nil
	}
	complete, err := t.parse(r)
	if err != nil {
		if t.repeatsHeader(r) {
			t.repeats = append(t.repeats, r.line)
			return nil
		}
		return err
	}
	for i := range t.watched {
		text := r.cells[t.watched[i].at].text
		t.watched[i].see(text, r.line, quickKind(t.notation, text))
	}
	if t.label >= 0 {
		label := t.classes.read(r.cells[t.label].text, t.notation)
		if label == "" && t.request.like == nil {
			if !t.request.DropMissing {
				return t.at(r.line, t.label, missingValue(cleanText(r.cells[t.label].text)))
			}
			complete = false
		}
		if complete {
			t.labels.add(label)
		}
	}
	if !complete {
		t.data.drop()
		return nil
	}
	t.title = append(t.title[:0], r.cells[0].text...)
	t.values.add(t.row...)
	t.data.places.add(r.line)
	return nil
}

// parse fills t.row, and reports whether no value was missing.
func (t *table) parse(r record) (complete bool, err error) {
	if !r.fits(t.width) {
		return false, t.ragged(r)
	}
	complete = true
	for i, at := range t.columns {
		text := r.cells[at].text
		value, kind := t.notation.parse(text)
		switch {
		case kind == number && !math.IsInf(value, 0):
			t.row[i] = value
		case kind != missing:
			return false, t.notANumber(r, at)
		case !t.request.DropMissing:
			return false, t.at(r.line, at, missingValue(cleanText(text)))
		default:
			complete = false
		}
	}
	return complete, nil
}

// notANumber adds what else a first row may be.
func (t *table) notANumber(r record, column int) error {
	text := r.cells[column].text
	err := t.at(r.line, column, notANumber(t.notation, text))
	switch {
	case r.line != t.firstLine, isNumeric(text):
	case t.header == nil && t.request.Header == DetectHeader:
		return fault.Errorf("%w; if the line holds the names of the columns, give %v", err, fault.Header)
	case !r.hasNumber():
		return fmt.Errorf("%w; if the line holds units or a second header, start it with #", err)
	}
	return err
}

func (t *table) at(line, column int, err error) error {
	return fmt.Errorf("line %d, column %s: %w", line, t.describe(column), err)
}

func (t *table) ragged(r record) error {
	cells := len(r.cells)
	if cells > t.width {
		cells = r.filled()
	}
	err := fmt.Errorf("line %d has %s, but the table has %s", r.line, count(cells, "cell"), count(t.width, "column"))
	switch {
	case !r.hasNumber():
		return fmt.Errorf("%w; if %q is a remark, start its line with #", err, shorten(r.texts()[0]))
	case t.delimiter == ',' && max(cells, t.width) == 2 && t.request.Decimal == "":
		return fault.Errorf("%w; if this is one column with decimal commas, give %v", err, fault.Decimal.Is("comma"))
	}
	return err
}

// finish checks what only the whole file shows, and builds the matrix.
func (t *table) finish() error {
	var leftOut []int
	for _, w := range t.watched {
		switch {
		case !w.isNumeric():
			leftOut = append(leftOut, w.at)
		case w.words > 0:
			return t.at(w.line, w.at, notANumber(t.notation, w.text))
		default:
			return fault.Errorf("column %s is empty until line %d; choose columns with %v, and give %v if it is one of them", t.describe(w.at), w.line, fault.Columns, fault.DropMissing)
		}
	}
	if len(leftOut) > 0 {
		t.data.notef("left out %s of text or empty cells: %s", count(len(leftOut), "column"), t.list(leftOut))
	}
	if len(t.comments) > 0 {
		t.data.notef("skipped %s for starting with #", listLines(t.comments))
	}
	if len(t.repeats) > 0 {
		t.data.notef("skipped %s for repeating the header", listLines(t.repeats))
	}
	if err := t.data.countRows(); err != nil {
		return err
	}
	t.data.Layout, t.data.guessedNames = t.layout(t.selection), t.guessed
	t.data.X = mat.NewDense(t.data.places.rows, t.data.Width, t.values.slice())
	t.data.Labels = t.labels.slice()
	if endsInTotals(t.data.X, t.title) {
		return fmt.Errorf("%s holds the totals of the rows above it; remove it, or start it with #", t.data.places.of(t.data.places.rows-1))
	}
	return nil
}

func listLines(lines []int) string {
	if len(lines) == 1 {
		return fmt.Sprint("line ", lines[0])
	}
	return "lines " + listSome(lines, func(line int) string { return fmt.Sprint(line) })
}
