package table

import (
	"cmp"
	"slices"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/scan"
)

// plan decides from the sample how the file is written and which columns to use.
func (t *reader) plan(sample [][]byte) error {
	delimiter, errDelimiter := parseDelimiter(t.request.Delimiter)
	decimal, errDecimal := parseDecimal(t.request.Decimal)
	if err := cmp.Or(errDelimiter, errDecimal); err != nil {
		return err
	}
	declared := declaredDelimiter(sample)
	t.delimiter = cmp.Or(delimiter, declared, detectDelimiter(sample, decimal))

	s := survey{lines: sample, delimiter: t.delimiter, detected: delimiter == 0 && declared == 0, mode: t.request.Header}
	rows := scan.Records{Lines: &scan.Lines{Ahead: sample}, Delimiter: t.delimiter}
	if declared != 0 {
		rows.Lines.Next()
	}
	for r, ok := rows.Next(); ok; r, ok = rows.Next() {
		if r.Cells = slices.Clone(r.Cells); r.Comment {
			s.comments = append(s.comments, r)
		} else {
			s.records = append(s.records, r)
		}
	}
	s.onlyWords = t.request.NamesColumns()
	if err := s.run(); err != nil {
		return cmp.Or(rows.Err, err)
	}
	if s.body == len(s.records) {
		return cmp.Or(rows.Err, dataset.ErrNoRows)
	}
	if err := cmp.Or(s.checkFirstRow(t.data), s.checkCommas()); err != nil {
		return err
	}
	t.noteSkipped(&s)
	t.firstLine, t.Width = s.records[s.body].Line, s.width
	t.Names, t.Guessed = s.names()
	s.noteWordyHeader(t.data, t.request)
	if s.header >= 0 {
		t.header = s.records[s.header].Texts()[:s.records[s.header].Filled()]
	}
	body := slices.DeleteFunc(s.records[s.body:], t.repeatsHeader)
	if err := t.planColumns(body); err != nil {
		return err
	}
	t.planNotation(body, decimal)
	t.notePackedDates(body)
	return nil
}

func (t *reader) noteSkipped(s *survey) {
	lines := s.skipped
	for i, r := range s.records[:s.body] {
		if i != s.header {
			lines = append(lines, r.Line)
		}
	}
	if len(lines) > 0 {
		t.data.Notef("skipped %s above the rows of numbers", listLines(lines))
	}
}

// planColumns sees what each column holds, and chooses among them.
func (t *reader) planColumns(body []scan.Record) error {
	watches := make([]watch, t.Width)
	t.Index = t.Names != nil && t.Width > 1 && (t.Names[0] == "" || t.Names[0] == "Unnamed: 0")
	for _, r := range body {
		if !r.Fits(t.Width) {
			return t.ragged(r)
		}
		for at := range watches {
			watches[at].see(r.Cells[at].Text, r.Line, looseKind(r.Cells[at].Text))
		}
		t.Index = t.Index && scan.IsDigits(r.Cells[0].Text)
	}
	for at, w := range watches {
		if t.Looks = append(t.Looks, w.looks()); w.isNumeric() && !(at == 0 && t.Index) {
			t.Numeric = append(t.Numeric, at)
		}
	}
	if err := t.choose(false); err != nil {
		return err
	}
	if t.planLiterals(body); !t.Automatic {
		return nil
	}
	for _, at := range t.Unused(t.Selection) {
		if !watches[at].isNumeric() {
			t.watched = append(t.watched, watch{at: at})
		}
	}
	if t.Index && t.Label != 0 && t.Columns[0] != 0 {
		t.data.Notef("left out the unnamed first column of row numbers")
	} else if t.Names != nil && t.Names[0] == "" && t.Columns[0] == 0 {
		t.data.Notef("the first column has no name but holds no row numbers, so it is used; %v leaves it out", fault.Columns.Is("1:"))
	}
	return nil
}

func (t *reader) choose(compress bool) (err error) {
	if t.Selection, err = t.Choose(t.request, t.data); err == nil {
		t.row, t.rows = make([]float64, len(t.Columns)), dataset.NewRows(t.data, &t.Heading, t.Selection, t.request, compress)
	}
	return err
}

func (t *reader) planNotation(body []scan.Record, decimal byte) {
	if decimal != 0 {
		t.notation = scan.Notation{Decimal: decimal, Grouped: true}
		return
	}
	columns := slices.Clone(t.Columns)
	for i, coder := range slices.Backward(t.Coders) {
		if coder != nil {
			columns = slices.Delete(columns, i, i+1)
		}
	}
	if t.Label >= 0 {
		columns = append(columns, t.Label)
	}
	var doubt []byte
	if t.notation, doubt = detectNotation(body, columns, t.delimiter); doubt != nil {
		t.data.Notef("the mark in %s is read as a decimal mark; %v says otherwise", doubt, fault.Decimal)
	}
}
