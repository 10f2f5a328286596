package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A survey finds the parts of a table in its first records: titles, then a
// header, then rows.
type survey struct {
	records   []record // without comments
	comments  []record
	delimiter byte
	mode      Header

	width   int
	numeric []bool // which columns mostly hold numbers
	header  int    // index in records, or -1
	body    int    // index in records of the first row
}

// run sets width, header and body.
func (s *survey) run() error {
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
	if s.header < 0 {
		if err := s.skipTitles(clean); err != nil {
			return err
		}
	}
	s.dropTrailingColumns()
	return nil
}

// noNumbers points at the cell that came nearest to being one.
func (s *survey) noNumbers() error {
	for _, r := range s.records {
		for at, c := range r.cells {
			if isDressed(c.text) {
				return fmt.Errorf("line %d, column %d: %w", r.line, at, plainNotation.notANumber(c.text))
			}
		}
	}
	last := s.records[len(s.records)-1]
	return fmt.Errorf("%w: line %d starts with %q; if its cells were not split rightly, give --delimiter",
		errNoRows, last.line, shorten(last.texts()[0]))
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
	// Some rows may end in a separator and others not.
	for width > 1 && !slices.ContainsFunc(s.records, func(r record) bool { return r.filled() == width }) {
		width--
	}
	return width
}

// dropTrailingColumns forgets columns that only a title reached.
func (s *survey) dropTrailingColumns() {
	rest := s.records[s.body:]
	if s.header >= 0 {
		rest = s.records[s.header:]
	}
	for s.width > 1 && !slices.ContainsFunc(rest, func(r record) bool { return r.filled() >= s.width }) {
		s.width--
	}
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
		switch text := cleanText(c.text); {
		case !s.numeric[at], isMissing(text), text == "None":
		case isNumeric(c.text):
			numbers++
		default:
			words = append(words, text)
		}
	}
	return numbers, words
}

func (s *survey) isCleanRow(r record) bool {
	numbers, words := s.tally(r)
	return r.fits(s.width) && numbers > 0 && len(words) == 0
}

// findHeader looks above the first clean row, and then at that row itself.
func (s *survey) findHeader(clean int) {
	for i := clean - 1; i >= 0; i-- {
		if s.isHeader(i) {
			s.header, s.body = i, i+1
			s.preferUpperHeader()
			return
		}
	}
	if s.mode == HasHeader {
		s.header = slices.IndexFunc(s.records, func(r record) bool { return r.fits(s.width) && !s.isPaddedTitle(r) })
	} else if s.hasNumbersForNames(clean) {
		s.header = clean
	}
	s.body = s.header + 1
}

func (s *survey) isHeader(i int) bool {
	r := s.records[i]
	if s.lacksRowName(i) {
		return true
	}
	numbers, words := s.tally(r)
	if !r.fits(s.width) || numbers > 0 || len(words) == 0 || s.isPaddedTitle(r) {
		return false
	}
	return s.mode == HasHeader || len(words) > 1 || !s.isMistypedRow(i, words[0])
}

// isPaddedTitle reports a single cell that a spreadsheet filled up with separators.
func (s *survey) isPaddedTitle(r record) bool {
	return s.width > 1 && r.filled() == 1 && !isNumeric(r.cells[0].text)
}

// isMistypedRow tells a row from a header where only one word speaks for a
// header: the word is nearly a number, or the row's text comes again below.
func (s *survey) isMistypedRow(i int, word string) bool {
	if isDigit((strings.TrimLeft(word, "+-.") + " ")[0]) || strings.HasPrefix(word, "#") || isDressed([]byte(word)) {
		return true
	}
	return slices.ContainsFunc(s.records[i+1:], func(below record) bool {
		if !s.isCleanRow(below) {
			return false
		}
		for at, c := range s.records[i].cells[:s.width] {
			if len(c.text) > 0 && bytes.Equal(c.text, below.cells[at].text) {
				return true
			}
		}
		return false
	})
}

// lacksRowName recognises R's write.table, which gives the column of row names
// no cell in the header. The names are quoted, or count from 1.
func (s *survey) lacksRowName(i int) bool {
	r := s.records[i]
	if len(r.cells) != s.width-1 || r.filled() != s.width-1 || r.hasNumber() || i+1 == len(s.records) || s.records[i+1].line != r.line+1 {
		return false
	}
	for n, row := range s.records[i+1:] {
		quoted := r.cells[0].quoted && row.cells[0].quoted && !row.cells[len(row.cells)-1].quoted
		quoted = quoted || r.cells[0].quoted && row.cells[0].quoted && isDigits(row.cells[0].text)
		counts := s.delimiter != ',' && s.width > 2 && len(s.records) > i+3 && string(row.cells[0].text) == strconv.Itoa(n+1)
		if !quoted && !counts {
			return false
		}
	}
	return true
}

// preferUpperHeader handles two lines of words that touch. If the upper one has
// as many names it is the header, and the lower one holds units or, if it has
// only one word where numbers belong, a mistake that the reader will report.
func (s *survey) preferUpperHeader() {
	for s.header > 0 {
		upper, lower := s.records[s.header-1], s.records[s.header]
		if upper.line+1 != lower.line || !s.isHeader(s.header-1) || distinctNames(upper) < distinctNames(lower) {
			return
		}
		if s.width <= 2 && wordCount(upper) > wordCount(lower)+1 || s.width == 1 && wordCount(upper) > 1 && wordCount(lower) == 1 {
			return // a sentence, so a title
		}
		if _, words := s.tally(lower); len(words) < 2 {
			s.body = s.header
		}
		s.header--
	}
}

func distinctNames(r record) int {
	names := slices.DeleteFunc(r.texts(), func(name string) bool { return name == "" })
	slices.Sort(names)
	return len(slices.Compact(names))
}

func wordCount(r record) int { return len(strings.Fields(strings.Join(r.texts(), " "))) }

// hasNumbersForNames recognises a header of numbers by pandas' ",0,1,2", or by
// quotes that the numbers below it lack.
func (s *survey) hasNumbersForNames(i int) bool {
	if i+1 >= len(s.records) || !s.records[i].fits(s.width) || !s.records[i+1].fits(s.width) {
		return false
	}
	names, below := s.records[i].cells[:s.width], s.records[i+1].cells[:s.width]
	if s.width > 1 && len(names[0].text) == 0 && countsFrom(0, names[1:]) && (s.width > 2 || string(below[0].text) == "0") {
		return true
	}
	for at, c := range names {
		if !c.quoted || !isDigits(c.text) && s.numeric[at] || below[at].quoted && s.numeric[at] {
			return false
		}
	}
	return true
}

func countsFrom(first int, cells []cell) bool {
	for i, c := range cells {
		if string(c.text) != strconv.Itoa(first+i) {
			return false
		}
	}
	return true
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
		return fmt.Errorf("line %d has one name, but the rows have 2 cells; give --decimal comma if they are single numbers, or --no-header if the line is a title", title.line)
	case title.filled() > 1 && wordCount(title) < 3*title.filled() || title.filled() > 3:
		return fmt.Errorf("the header on line %d has %s, but line %d has %s; correct it, or give --no-header to skip it and choose --columns by position",
			title.line, count(title.filled(), "name"), row.line, count(s.width, "cell"))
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

func (s *survey) mayBeDecimalCommas() bool {
	return s.delimiter == ',' && s.width == 2 && !slices.ContainsFunc(s.records[s.body:], func(r record) bool {
		return len(r.cells) != 2 || !isDigits(bytes.TrimPrefix(r.cells[0].text, []byte("-"))) || !isDigits(r.cells[1].text)
	})
}

// names returns the names of the columns, or nil. They are guessed if they come
// from a comment, as numpy.savetxt writes them.
func (s *survey) names() (names []string, guessed bool) {
	if s.header >= 0 {
		names = s.records[s.header].texts()
		if s.lacksRowName(s.header) {
			names = append([]string{""}, names...)
		}
		return append(names, make([]string, s.width)...)[:s.width], false
	}
	if comment, ok := s.commentHeader(); ok && s.mode != NoHeader {
		return comment.texts()[:s.width], true
	}
	return nil, false
}

func (s *survey) commentHeader() (record, bool) {
	for _, c := range slices.Backward(s.comments) {
		if s.body < len(s.records) && c.line < s.records[s.body].line {
			return c, c.filled() == s.width && !c.hasNumber()
		}
	}
	return record{}, false
}

var errYears = errors.New("may be a header of years; say so with --header, or give --no-header")

// checkFirstRow speaks up about a first row of numbers that may be names: years
// above other values, or the 0,1,2 that pandas gives to unnamed columns.
func (s *survey) checkFirstRow(d *Data) error {
	if s.mode != DetectHeader || s.header >= 0 || s.body+1 >= len(s.records) {
		return nil
	}
	first, second := s.records[s.body], s.records[s.body+1]
	if s.isYears(first) && !slices.ContainsFunc(second.cells, func(c cell) bool { return isYear(c.text) }) {
		return fmt.Errorf("line %d %w", first.line, errYears)
	}
	if s.width > 1 && first.fits(s.width) && countsFrom(0, first.cells[:s.width]) && len(s.records) > 3 &&
		!slices.ContainsFunc(second.cells, func(c cell) bool { return isDigits(c.text) }) {
		d.notef("line %d is read as a point, though it counts from 0 as the column names of pandas do; give --header if it is not one", first.line)
	}
	return nil
}

func (s *survey) isYears(r record) bool {
	var years []string
	for at, c := range r.cells[:min(s.width, len(r.cells))] {
		if s.numeric[at] {
			if !isYear(c.text) {
				return false
			}
			years = append(years, string(c.text))
		}
	}
	return len(years) > 1 && slices.IsSorted(years)
}

func isYear(text []byte) bool {
	return len(text) == 4 && isDigits(text) && "1900" <= string(text) && string(text) <= "2100"
}
