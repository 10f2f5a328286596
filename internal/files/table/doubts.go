package table

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/scan"
)

// The checks in this file catch tables that read without a fault, but perhaps
// not as they were meant.

// checkFirstRow speaks up about a first row of numbers that may be names: years
// above other values, or the 0,1,2 that pandas gives to unnamed columns.
func (s *survey) checkFirstRow(d *dataset.Data) error {
	if s.mode != dataset.DetectHeader || s.header >= 0 || s.body+1 >= len(s.records) {
		return nil
	}
	first, second := s.records[s.body], s.records[s.body+1]
	if s.isYears(first) && !slices.ContainsFunc(second.Cells, func(c scan.Cell) bool { return isYear(c.Text) }) {
		return fault.Errorf("line %d may be a header of years; say so with %v, or give %v", first.Line, fault.Header, fault.NoHeader)
	}
	if s.width > 1 && first.Fits(s.width) && countsFrom(0, first.Cells[:s.width]) && (s.width > 2 || s.outgrows(first)) {
		d.Notef("line %d is read as a point, though it counts from 0 as the column names of pandas do; give %v if it is not one", first.Line, fault.Header)
	}
	return nil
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

// outgrows reports whether the rows below a first row of 0,1 hold more than single digits.
func (s *survey) outgrows(first scan.Record) bool {
	return slices.ContainsFunc(s.records, func(r scan.Record) bool {
		return r.Line > first.Line && slices.ContainsFunc(r.Cells, func(c scan.Cell) bool { return len(c.Text) > 1 })
	})
}

func (s *survey) isYears(r scan.Record) bool {
	var years []string
	for at, c := range r.Cells[:min(s.width, len(r.Cells))] {
		if s.numeric[at] {
			if !isYear(c.Text) {
				return false
			}
			years = append(years, string(c.Text))
		}
	}
	return len(years) > 1 && slices.IsSorted(years)
}

func isYear(text []byte) bool {
	return len(text) == 4 && scan.IsDigits(text) && "1900" <= string(text) && string(text) <= "2100"
}

// notePackedDates speaks up about a column like 20240229. As numbers, such dates leap at the end of each month and year.
func (t *reader) notePackedDates(body []scan.Record) {
	for i, at := range t.Columns {
		isOther := func(r scan.Record) bool {
			text := r.Cells[at].Text
			if len(text) != 8 || !isYear(text[:4]) {
				return true
			}
			_, err := time.Parse("20060102", string(text))
			return err != nil
		}
		if len(body) > 1 && t.request.Like == nil && (t.Coders == nil || t.Coders[i] == nil) && !slices.ContainsFunc(body, isOther) {
			first := body[0].Cells[at].Text
			t.data.Notef("column %s is read as plain numbers; if they are dates, write %s as %s-%s-%s", t.Describe(at), first, first[:4], first[4:6], first[6:])
		}
	}
}

// mayBeDecimalCommas reports whether every row is two whole numbers, the second
// without a sign, and so also one number with a decimal comma.
func (s *survey) mayBeDecimalCommas() bool {
	return s.delimiter == ',' && s.detected && s.width == 2 && !slices.ContainsFunc(s.records[s.body:], func(r scan.Record) bool {
		return len(r.Cells) != 2 || !scan.IsDigits(bytes.TrimPrefix(r.Cells[0].Text, []byte("-"))) || !scan.IsDigits(r.Cells[1].Text)
	})
}

// checkCommas refuses such rows if one of them, like 1,05 or -0,5, is no
// natural way to write two numbers.
func (s *survey) checkCommas() error {
	if s.header >= 0 || !s.mayBeDecimalCommas() {
		return nil
	}
	for _, r := range s.records[s.body:] {
		if whole, rest := r.Cells[0].Text, r.Cells[1].Text; string(whole) == "-0" || len(rest) > 1 && rest[0] == '0' {
			return fault.Errorf("line %d: %s,%s may be one number or two; give %v or %v", r.Line, whole, rest, fault.Decimal.Is("comma"), fault.Delimiter.Is("comma"))
		}
	}
	return nil
}

var totalWord = regexp.MustCompile(`^(?i:(grand )?totals?|sum|summe|gesamt):?$`)

// endsInTotals reports whether the last row of x, whose first cell was title,
// is named as a sum and holds one.
func endsInTotals(x *mat.Dense, title []byte) bool {
	rows, cols := x.Dims()
	if rows < 3 || !totalWord.Match(title) {
		return false
	}
	return slices.ContainsFunc(dataset.Span(0, cols), func(j int) bool {
		column := mat.Col(nil, j, x)
		total := column[rows-1]
		return math.Abs(floats.Sum(column[:rows-1])-total) < 1e-3*math.Abs(total)
	})
}
