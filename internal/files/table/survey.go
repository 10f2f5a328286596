package table

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/scan"
)

// A survey finds the parts of a table in its first records: titles, then a
// header, then rows.
type survey struct {
	lines     [][]byte
	records   []scan.Record // without comments
	comments  []scan.Record
	delimiter byte
	detected  bool // the delimiter was not given
	mode      dataset.Header
	onlyWords bool // the table need hold no number

	skipped []int // lines no longer in records
	width   int
	numeric []bool // which columns mostly hold numbers
	wordy   bool   // none does
	header  int    // index in records, or -1
	body    int    // index in records of the first row
}

// run sets width, header and body.
func (s *survey) run() error {
	s.setAsideSentence()
	if s.width = s.usualWidth(byNumbers); s.width == 0 {
		if len(s.records) == 0 {
			return dataset.ErrNoRows
		}
		if !s.onlyWords {
			return s.noNumbers()
		}
		s.surveyWords()
		return nil
	}
	s.findNumericColumns()
	clean := slices.IndexFunc(s.records, s.isCleanRow)
	if clean < 0 {
		clean = len(s.records) - 1
	}
	s.header = -1
	if s.mode != dataset.NoHeader {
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

// surveyWords finds the parts of a table that has no number to go by. Its first
// full row is the header, unless that is like the rows below it.
func (s *survey) surveyWords() {
	s.width = s.usualWidth(func(scan.Record) int { return 1 })
	s.numeric, s.header, s.wordy = make([]bool, s.width), -1, true
	s.body = max(0, slices.IndexFunc(s.records, func(r scan.Record) bool { return r.Fits(s.width) && !s.isPaddedTitle(r) }))
	first, below := s.records[s.body], s.records[s.body+1:]
	isValue := func(at int) bool {
		text := first.Cells[at].Text
		return dataset.LookOf(scan.Clean(text)) != dataset.Words || len(text) > 0 && slices.ContainsFunc(below, func(r scan.Record) bool {
			return r.Fits(s.width) && bytes.Equal(r.Cells[at].Text, text) && (s.width == 1 || !slices.Equal(r.Texts(), first.Texts()))
		})
	}
	if s.mode == dataset.HasHeader || s.mode == dataset.DetectHeader && first.Fits(s.width) && !slices.ContainsFunc(dataset.Span(0, s.width), isValue) {
		s.header, s.body = s.body, s.body+1
	}
}

// setAsideSentence takes away a title such as "Survey of 2024" that an empty
// line follows. Between spaces, its words would count as cells.
func (s *survey) setAsideSentence() {
	if s.delimiter != scan.Spaces || len(s.records) < 2 {
		return
	}
	title := s.records[0]
	words := slices.IndexFunc(title.Cells, func(c scan.Cell) bool { return countDigits(c.Text) > 0 || c.Quoted })
	doubleSpaced := len(s.records) > 2 && s.records[2].Line > s.records[1].Line+1
	if words >= 2 && s.records[1].Line > title.Line+1 && !doubleSpaced && title.HasNumber() {
		s.skipped, s.records = []int{title.Line}, s.records[1:]
	}
}

// noNumbers points at the cell that came nearest to being one.
func (s *survey) noNumbers() error {
	for _, r := range s.records {
		for at, c := range r.Cells {
			if isDressed(c.Text) {
				return fmt.Errorf("line %d, column %d: %w", r.Line, at, notANumber(scan.Plain, c.Text))
			}
		}
	}
	last := s.records[len(s.records)-1]
	if len(s.records) > 1 && (len(last.Cells) > 1 || dataset.LookOf(last.Texts()[0]) != dataset.Words) {
		return fault.Errorf("%w; name columns of dates or of True and False with %v, and those of categories with %v", dataset.ErrNoRows, fault.Columns, fault.OneHot)
	}
	if len(last.Cells) > 1 || countDigits(last.Cells[0].Text) == 0 {
		return dataset.ErrNoRows
	}
	return fault.Errorf("%w: line %d starts with %q; if its cells were not split rightly, give %v",
		dataset.ErrNoRows, last.Line, fault.Shorten(last.Texts()[0]), fault.Delimiter)
}

// usualWidth is the number of cells that most votes are for, or 0 if there are none.
func (s *survey) usualWidth(votesOf func(scan.Record) int) (width int) {
	votes := map[int]int{}
	for _, r := range s.records {
		n := len(r.Cells)
		if votes[n] += votesOf(r); votes[n] > votes[width] {
			width = n
		}
	}
	return widest(s.records, width)
}

// byNumbers gives a vote to a record that holds a number, and two to one that starts with it, to outweigh titles.
func byNumbers(r scan.Record) int {
	switch {
	case scan.IsNumeric(r.Cells[0].Text):
		return 2
	case r.HasNumber():
		return 1
	}
	return 0
}

// widest is the most cells that a record fills, up to limit. Counting so ignores
// separators at the end of some rows or all.
func widest(records []scan.Record, limit int) (width int) {
	for _, r := range records {
		if n := r.Filled(); n <= limit {
			width = max(width, n)
		}
	}
	return cmp.Or(width, limit)
}

func (s *survey) findNumericColumns() {
	lead := make([]int, s.width)
	s.numeric = make([]bool, s.width)
	for _, r := range s.records {
		if !r.Fits(s.width) || !r.HasNumber() {
			continue
		}
		for at, c := range r.Cells[:s.width] {
			if scan.IsNumeric(c.Text) {
				lead[at]++
				s.numeric[at] = true
			} else if !scan.IsMissing(scan.Clean(c.Text)) {
				lead[at]--
			}
		}
	}
	for at := range s.numeric {
		s.numeric[at] = s.numeric[at] && lead[at] >= 0
	}
}

// tally counts the numbers and lists the words that a record has in the numeric columns.
func (s *survey) tally(r scan.Record) (numbers int, words []string) {
	for at, c := range r.Cells[:min(s.width, len(r.Cells))] {
		switch {
		case !s.numeric[at]:
		case scan.IsNumeric(c.Text):
			numbers++
		case looseKind(c.Text) != scan.Missing:
			words = append(words, scan.Clean(c.Text))
		}
	}
	return numbers, words
}

func (s *survey) isCleanRow(r scan.Record) bool {
	numbers, words := s.tally(r)
	return r.Fits(s.width) && numbers > 0 && len(words) == 0
}

// skipTitles finds the first row of a table that has no header. Whatever may be
// a faulty row stays, for the reader to report.
func (s *survey) skipTitles(clean int) error {
	s.body = 0
	for s.body < clean && s.isTitle(s.records[s.body]) {
		s.body++
	}
	if s.body == 0 || s.mode == dataset.NoHeader {
		return nil
	}
	title, row := s.records[s.body-1], s.records[s.body]
	switch {
	case title.Line+1 != row.Line, s.delimiter == scan.Spaces, title.HasNumber():
	case len(title.Cells) == 1 && s.mayBeDecimalCommas():
		return fault.Errorf("line %d has one name, but the rows have 2 cells; give %v if they are single numbers, or %v if the line is a title",
			title.Line, fault.Decimal.Is("comma"), fault.NoHeader)
	case title.Filled() > 1 && !s.isProse(title, row):
		return fault.Errorf("the header on line %d has %s, but line %d has %s; correct it, or give %v to skip it and choose %v by position",
			title.Line, fault.Count(title.Filled(), "name"), row.Line, fault.Count(s.width, "cell"), fault.NoHeader, fault.Columns)
	}
	return nil
}

func (s *survey) isTitle(r scan.Record) bool {
	if r.Fits(s.width) {
		return s.isPaddedTitle(r) || s.isProperty(r)
	}
	return !scan.IsNumeric(r.Cells[0].Text) && (!r.HasNumber() || s.numeric[0])
}

// isProperty reports a line such as "Rows,120,,": a word where numbers belong,
// one value, and padding.
func (s *survey) isProperty(r scan.Record) bool {
	_, words := s.tally(r)
	return s.width > 2 && r.Filled() == 2 && s.numeric[0] && len(words) > 0 && words[0] == r.Texts()[0] && countDigits(r.Cells[0].Text) == 0
}
