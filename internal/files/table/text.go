package table

import (
	"fmt"
	"slices"
	"strings"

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
