package datafile

import (
	"bytes"
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/fault"
)

// The checks in this file catch tables that read without a fault, but perhaps
// not as they were meant.

// checkFirstRow speaks up about a first row of numbers that may be names: years
// above other values, or the 0,1,2 that pandas gives to unnamed columns.
func (s *survey) checkFirstRow(d *Data) error {
	if s.mode != DetectHeader || s.header >= 0 || s.body+1 >= len(s.records) {
		return nil
	}
	first, second := s.records[s.body], s.records[s.body+1]
	if s.isYears(first) && !slices.ContainsFunc(second.cells, func(c cell) bool { return isYear(c.text) }) {
		return fault.Errorf("line %d may be a header of years; say so with %v, or give %v", first.line, fault.Header, fault.NoHeader)
	}
	if s.width > 1 && first.fits(s.width) && countsFrom(0, first.cells[:s.width]) && len(s.records) > 3 &&
		!slices.ContainsFunc(second.cells, func(c cell) bool { return isDigits(c.text) }) {
		d.notef("line %d is read as a point, though it counts from 0 as the column names of pandas do; give %v if it is not one", first.line, fault.Header)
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

// mayBeDecimalCommas reports whether every row is two whole numbers, the second
// without a sign, and so also one number with a decimal comma.
func (s *survey) mayBeDecimalCommas() bool {
	return s.delimiter == ',' && s.detected && s.width == 2 && !slices.ContainsFunc(s.records[s.body:], func(r record) bool {
		return len(r.cells) != 2 || !isDigits(bytes.TrimPrefix(r.cells[0].text, []byte("-"))) || !isDigits(r.cells[1].text)
	})
}

// checkCommas refuses such rows if one of them, like 1,05 or -0,5, is no
// natural way to write two numbers.
func (s *survey) checkCommas() error {
	if s.header >= 0 || !s.mayBeDecimalCommas() {
		return nil
	}
	for _, r := range s.records[s.body:] {
		if whole, rest := r.cells[0].text, r.cells[1].text; string(whole) == "-0" || len(rest) > 1 && rest[0] == '0' {
			return fault.Errorf("line %d: %s,%s may be one number or two; give %v or %v", r.line, whole, rest, fault.Decimal.Is("comma"), fault.Delimiter.Is("comma"))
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
	return slices.ContainsFunc(span(0, cols), func(j int) bool {
		column := mat.Col(nil, j, x)
		total := column[rows-1]
		return math.Abs(floats.Sum(column[:rows-1])-total) < 1e-3*math.Abs(total)
	})
}
