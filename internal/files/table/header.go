package table

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/scan"
)

// findHeader looks above the first clean row, and then at that row itself.
func (s *survey) findHeader(clean int) {
	for i := clean - 1; i >= 0; i-- {
		if s.isHeader(i) {
			s.header, s.body = i, i+1
			s.preferUpperHeader()
			return
		}
	}
	if _, commented := s.commentHeader(clean); s.mode == dataset.HasHeader && !commented {
		s.header = slices.IndexFunc(s.records, func(r scan.Record) bool { return r.Fits(s.width) && !s.isPaddedTitle(r) })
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
	if !r.Fits(s.width) || numbers > 0 || len(words) == 0 || s.isPaddedTitle(r) {
		return false
	}
	switch {
	case s.mode == dataset.HasHeader:
		return true
	case len(words) == 1:
		return !isNearNumber(words[0]) && !s.comesAgain(i)
	}
	return slices.ContainsFunc(words, func(word string) bool { return word[0] != '#' && !isDressed([]byte(word)) })
}

// isPaddedTitle reports a single cell that a spreadsheet filled up with separators.
func (s *survey) isPaddedTitle(r scan.Record) bool {
	return s.width > 1 && r.Filled() == 1 && !scan.IsNumeric(r.Cells[0].Text)
}

// isNearNumber reports a word that is more likely a mistyped number than a name.
func isNearNumber(word string) bool {
	return strings.IndexAny(strings.TrimLeft(word, "+-."), "#0123456789") == 0 || isDressed([]byte(word))
}

// comesAgain reports whether some text of record i stands in a row below it
// too, as a category does and a name does not.
func (s *survey) comesAgain(i int) bool {
	return slices.ContainsFunc(s.records[i+1:min(i+scan.MaxVoters, len(s.records))], func(below scan.Record) bool {
		if !s.isCleanRow(below) {
			return false
		}
		for at, c := range s.records[i].Cells[:s.width] {
			if len(c.Text) > 0 && bytes.Equal(c.Text, below.Cells[at].Text) {
				return true
			}
		}
		return false
	})
}

// lacksRowName recognises R's write.table, which gives the column of row names
// no cell in the header. The names are quoted, or count from 0 or 1.
func (s *survey) lacksRowName(i int) bool {
	r := s.records[i]
	if len(r.Cells) != s.width-1 || r.Filled() != s.width-1 || r.HasNumber() || i+1 == len(s.records) || s.records[i+1].Line != r.Line+1 {
		return false
	}
	first, _ := strconv.Atoi(string(s.records[i+1].Cells[0].Text))
	for n, row := range s.records[i+1:] {
		quoted := r.Cells[0].Quoted && row.Cells[0].Quoted && slices.ContainsFunc(row.Cells, func(c scan.Cell) bool { return !c.Quoted })
		counts := s.delimiter != ',' && s.width > 2 && len(s.records) > i+2 && string(row.Cells[0].Text) == strconv.Itoa(n+min(first, 1))
		if !quoted && !counts {
			return false
		}
	}
	return true
}

// preferUpperHeader handles two lines of words that touch. If the upper one has
// as many names it is the header, and the lower one holds either units
// or mistakes, which the reader will report.
func (s *survey) preferUpperHeader() {
	for s.header > 0 {
		upper, lower := s.records[s.header-1], s.records[s.header]
		if upper.Line+1 != lower.Line || !s.isHeader(s.header-1) || distinctNames(upper) < distinctNames(lower) {
			return
		}
		if s.isProse(upper, lower) {
			return
		}
		if _, words := s.tally(lower); !mayBeUnits(words) {
			s.body = s.header
		}
		s.header--
	}
}

// unit matches what is in brackets, or is short enough to be a symbol.
var unit = regexp.MustCompile(`^([(\[].*[)\]]|[°%\pL\p{Sc}][°\pL]{0,2}[23²³]?(/\pL{1,3}[23²³]?)?)$`)

func mayBeUnits(words []string) bool {
	return len(words) > 1 && !slices.ContainsFunc(words, func(word string) bool { return !unit.MatchString(word) })
}

func distinctNames(r scan.Record) int {
	names := slices.DeleteFunc(r.Texts(), func(name string) bool { return name == "" })
	slices.Sort(names)
	return len(slices.Compact(names))
}

// isProse reports a sentence, given the record below it: a space follows its
// commas and not the table's, or it has several words above a single column.
func (s *survey) isProse(r, below scan.Record) bool {
	spaced := func(r scan.Record) bool { return bytes.Contains(s.lines[r.Line-1], []byte{s.delimiter, ' '}) }
	return spaced(r) && !spaced(below) || s.width == 1 && len(bytes.Fields(r.Cells[0].Text)) > 2
}

// hasNumbersForNames recognises a header of numbers by pandas' ",0,1,2", or by
// quotes that the numbers below it lack.
func (s *survey) hasNumbersForNames(i int) bool {
	if i+1 >= len(s.records) || !s.records[i].Fits(s.width) || !s.records[i+1].Fits(s.width) {
		return false
	}
	names, below := s.records[i].Cells[:s.width], s.records[i+1].Cells[:s.width]
	if s.width > 1 && len(names[0].Text) == 0 && countsFrom(0, names[1:]) && (s.width > 2 || string(below[0].Text) == "0") {
		return true
	}
	for at, c := range names {
		if !c.Quoted || !scan.IsDigits(c.Text) && s.numeric[at] || below[at].Quoted && s.numeric[at] {
			return false
		}
	}
	return true
}

func countsFrom(first int, cells []scan.Cell) bool {
	for i, c := range cells {
		if string(c.Text) != strconv.Itoa(first+i) {
			return false
		}
	}
	return true
}

// names returns the names of the columns, or nil. They are guessed if they come
// from a comment, as numpy.savetxt writes them.
func (s *survey) names() (names []string, guessed bool) {
	if s.header >= 0 {
		names = s.records[s.header].Texts()
		if s.lacksRowName(s.header) {
			names = append([]string{""}, names...)
		}
		return append(names, make([]string, s.width)...)[:s.width], false
	}
	if comment, ok := s.commentHeader(s.body); ok && s.mode != dataset.NoHeader {
		return comment.Texts()[:s.width], true
	}
	return nil, false
}

// commentHeader returns the last comment above a row, if it has a word for each column.
func (s *survey) commentHeader(row int) (scan.Record, bool) {
	for _, c := range slices.Backward(s.comments) {
		if c.Line < s.records[row].Line {
			return c, c.Filled() == s.width && !c.HasNumber()
		}
	}
	return scan.Record{}, false
}
