package datafile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/internal/fault"
)

// A survey finds the parts of a table in its first records: titles, then a
// header, then rows.
type survey struct {
	lines     [][]byte
	records   []record // without comments
	comments  []record
	delimiter byte
	detected  bool // the delimiter was not given
	mode      Header

	skipped []int // lines no longer in records
	width   int
	numeric []bool // which columns mostly hold numbers
	header  int    // index in records, or -1
	body    int    // index in records of the first row
}

// run sets width, header and body.
func (s *survey) run() error {
	s.setAsideSentence()
	if s.width = s.usualWidth(); s.width == 0 {
		if len(s.records) == 0 {
			return errNoRows
		}
		return s.noNumbers()
	}
	s.findNumericColumns()
	clean := slices.IndexFunc(s.records, s.isCleanRow)
	if clean < 0 {
		clean = len(s.records) - 1
	}
	s.header = -1
	if s.mode != NoHeader {
		s.findHeader(clean)
	}
	if s.header >= 0 {
		s.width = widest(s.records[s.header:], s.width) // a title may have been wider
		return nil
	}
	if err := s.skipTitles(clean); err != nil {
		return err
	}
	s.width = widest(s.records[s.body:], s.width)
	return nil
}

// setAsideSentence takes away a title such as "Survey of 2024" that an empty
// line follows. Between spaces, its words would count as cells.
func (s *survey) setAsideSentence() {
	if s.delimiter != spaces || len(s.records) < 2 {
		return
	}
	title := s.records[0]
	words := slices.IndexFunc(title.cells, func(c cell) bool { return countDigits(c.text) > 0 || c.quoted })
	doubleSpaced := len(s.records) > 2 && s.records[2].line > s.records[1].line+1
	if words >= 2 && s.records[1].line > title.line+1 && !doubleSpaced && title.hasNumber() {
		s.skipped, s.records = []int{title.line}, s.records[1:]
	}
}

// noNumbers points at the cell that came nearest to being one.
func (s *survey) noNumbers() error {
	for _, r := range s.records {
		for at, c := range r.cells {
			if isDressed(c.text) {
				return fmt.Errorf("line %d, column %d: %w", r.line, at, notANumber(plainNotation, c.text))
			}
		}
	}
	last := s.records[len(s.records)-1]
	if len(last.cells) > 1 || countDigits(last.cells[0].text) == 0 {
		return errNoRows
	}
	return fault.Errorf("%w: line %d starts with %q; if its cells were not split rightly, give %v",
		errNoRows, last.line, shorten(last.texts()[0]), fault.Delimiter)
}

// usualWidth is the commonest number of cells in the records that hold a
// number. Those that hold nothing else count double, to outweigh titles.
func (s *survey) usualWidth() (width int) {
	votes := map[int]int{}
	for _, r := range s.records {
		if !r.hasNumber() {
			continue
		}
		n := len(r.cells)
		if votes[n]++; isNumeric(r.cells[0].text) {
			votes[n]++
		}
		if votes[n] > votes[width] {
			width = n
		}
	}
	return widest(s.records, width)
}

// widest is the most cells that a record fills, up to limit. Counting so ignores
// separators at the end of some rows or all.
func widest(records []record, limit int) (width int) {
	for _, r := range records {
		if n := r.filled(); n <= limit {
			width = max(width, n)
		}
	}
	return cmp.Or(width, limit)
}

func (s *survey) findNumericColumns() {
	lead := make([]int, s.width)
	s.numeric = make([]bool, s.width)
	for _, r := range s.records {
		if !r.fits(s.width) || !r.hasNumber() {
			continue
		}
		for at, c := range r.cells[:s.width] {
			if isNumeric(c.text) {
				lead[at]++
				s.numeric[at] = true
			} else if !isMissing(cleanText(c.text)) {
				lead[at]--
			}
		}
	}
	for at := range s.numeric {
		s.numeric[at] = s.numeric[at] && lead[at] >= 0
	}
}

// tally counts the numbers and lists the words that a record has in the numeric columns.
func (s *survey) tally(r record) (numbers int, words []string) {
	for at, c := range r.cells[:min(s.width, len(r.cells))] {
		switch {
		case !s.numeric[at]:
		case isNumeric(c.text):
			numbers++
		case looseKind(c.text) != missing:
			words = append(words, cleanText(c.text))
		}
	}
	return numbers, words
}

func (s *survey) isCleanRow(r record) bool {
	numbers, words := s.tally(r)
	return r.fits(s.width) && numbers > 0 && len(words) == 0
}

// skipTitles finds the first row of a table that has no header. Whatever may be
// a faulty row stays, for the reader to report.
func (s *survey) skipTitles(clean int) error {
	s.body = 0
	for s.body < clean && s.isTitle(s.records[s.body]) {
		s.body++
	}
	if s.body == 0 || s.mode == NoHeader {
		return nil
	}
	title, row := s.records[s.body-1], s.records[s.body]
	switch {
	case title.line+1 != row.line, s.delimiter == spaces, title.hasNumber():
	case len(title.cells) == 1 && s.mayBeDecimalCommas():
		return fault.Errorf("line %d has one name, but the rows have 2 cells; give %v if they are single numbers, or %v if the line is a title",
			title.line, fault.Decimal.Is("comma"), fault.NoHeader)
	case title.filled() > 1 && !s.isProse(title, row):
		return fault.Errorf("the header on line %d has %s, but line %d has %s; correct it, or give %v to skip it and choose %v by position",
			title.line, count(title.filled(), "name"), row.line, count(s.width, "cell"), fault.NoHeader, fault.Columns)
	}
	return nil
}

func (s *survey) isTitle(r record) bool {
	if r.fits(s.width) {
		return s.isPaddedTitle(r) || s.isProperty(r)
	}
	return !isNumeric(r.cells[0].text) && (!r.hasNumber() || s.numeric[0])
}

// isProperty reports a line such as "Rows,120,,": a word where numbers belong,
// one value, and padding.
func (s *survey) isProperty(r record) bool {
	_, words := s.tally(r)
	return s.width > 2 && r.filled() == 2 && s.numeric[0] && len(words) > 0 && words[0] == r.texts()[0] && countDigits(r.cells[0].text) == 0
}
