package table

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/scan"
)

// This file reads the cells that hold text: labels, categories, dates and truth values.

// A literal says which spellings of a missing value are text, if they are in quotes.
type literal int

const (
	noLiteral literal = iota
	onlyNA            // the file quotes its numbers too, so its quotes say little
	anyLiteral
)

// planLiterals finds the columns whose text is all in quotes, as R writes them,
// which leaves a missing value bare. "NA" is then North America or Namibia.
func (t *reader) planLiterals(body []scan.Record) {
	quotesTell := onlyNA
	if len(body) > 0 && slices.ContainsFunc(body[0].Cells, func(c scan.Cell) bool { return !c.Quoted && scan.IsNumeric(c.Text) }) {
		quotesTell = anyLiteral
	}
	t.literal = make([]literal, t.Width)
	plan := func(at int) {
		if t.Looks[at] != dataset.Numbers && !slices.ContainsFunc(body, func(r scan.Record) bool {
			return !r.Cells[at].Quoted && !scan.IsMissing(scan.Clean(r.Cells[at].Text))
		}) {
			t.literal[at] = quotesTell
		}
	}
	if t.Label >= 0 {
		plan(t.Label)
	}
	for i, coder := range t.Coders {
		if coder.HasCategories() {
			plan(t.Columns[i])
		}
	}
}

// text returns a label or a category, or "" for a missing one.
func (t *reader) text(r scan.Record, at int) string {
	cell := r.Cells[at]
	text := t.classes.Read(cell.Text, t.notation)
	if text == "" && cell.Quoted && (t.literal[at] == anyLiteral || t.literal[at] == onlyNA && string(cell.Text) == "NA") {
		return scan.Clean(cell.Text)
	}
	return text
}

// code reads a cell of a column that is not plain numbers.
func (t *reader) code(r scan.Record, at int, coder *dataset.Coder) (float64, scan.Kind, error) {
	var text string
	if coder.HasCategories() {
		text = t.text(r, at)
	} else if text = scan.Clean(r.Cells[at].Text); scan.IsMissing(text) || text == "None" {
		text = ""
	}
	if text == "" {
		return 0, scan.Missing, nil
	}
	value, err := coder.Read(text)
	return value, scan.Number, err
}

// wrongLook explains a whole column that was asked for as numbers and holds none. It returns nil for a stray cell.
func (t *reader) wrongLook(text string, at int) error {
	switch err := dataset.AmbiguousTime(text); {
	case t.Looks[at] == dataset.Numbers, t.Looks[at] == dataset.Empty:
		return nil
	case err != nil:
		return err
	case t.Looks[at] == dataset.Dates && (t.request.Like != nil || t.request.First != nil):
		return fmt.Errorf("%q is a date, but the points that these are compared with have plain numbers there", fault.Shorten(text))
	case t.request.Like != nil:
		return nil
	case scan.IsDigit(text[0]) || strings.ContainsAny(text, ",/") && countDigits([]byte(text)) > 3:
		return fault.Errorf("%q is not a number, nor a date like 2024-02-29 (ISO 8601); for categories, give %v or %v", fault.Shorten(text), fault.OneHot, fault.Categorical)
	}
	return fault.Errorf("%q is not a number; for categories, give %v or %v", fault.Shorten(text), fault.OneHot, fault.Categorical)
}

// surveyWords finds the parts of a table that has no number to go by. Its first
// full row is the header, unless that is like the rows below it.
func (s *survey) surveyWords() {
	votes := map[int]int{}
	for _, r := range s.records {
		if votes[len(r.Cells)]++; votes[len(r.Cells)] > votes[s.width] {
			s.width = len(r.Cells)
		}
	}
	s.width = widest(s.records, s.width)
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

// noteWordyHeader says what was made of the first row of a table of words, unless a name confirms it.
func (s *survey) noteWordyHeader(d *dataset.Data, req dataset.Request) {
	if !s.wordy || s.mode != dataset.DetectHeader || req.Like != nil && req.Like.Names != nil ||
		strings.ContainsFunc(req.Columns+req.OneHot+req.Categorical+req.Label, unicode.IsLetter) {
		return
	}
	if s.header >= 0 {
		d.Notef("line %d is taken for the names of the columns; give %v if it is a point", s.records[s.header].Line, fault.NoHeader)
	} else {
		d.Notef("line %d is read as a point; give %v if it holds the names of the columns", s.records[s.body].Line, fault.Header)
	}
}

// wordDelimiter returns the delimiter that most lines have, where no number shows one.
func wordDelimiter(sample [][]byte) byte {
	var lines [256]int
	for _, line := range sample[:min(len(sample), scan.MaxVoters)] {
		for _, delimiter := range delimiters {
			if cells, _ := scan.SplitCells(nil, line[:min(len(line), maxVoteBytes)], delimiter); len(cells) > 1 && delimiter != scan.Spaces {
				lines[delimiter]++
			}
		}
	}
	if best := slices.MaxFunc(delimiters, func(a, b byte) int { return lines[a] - lines[b] }); 2*lines[best] > min(len(sample), scan.MaxVoters)/2 {
		return best
	}
	return ','
}
