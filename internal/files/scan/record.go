package scan

import (
	"bytes"
	"fmt"
	"slices"
)

// maxQuoted bounds a row whose quoted cells hold line breaks. Past it, a quote
// was surely left open.
const maxQuoted = 1 << 20

// Spaces, as a delimiter, stands for any run of spaces and tabs.
const Spaces = ' '

type Cell struct {
	Text   []byte
	Quoted bool
}

// A Record is one row of a table, split into cells.
type Record struct {
	Line    int // where it starts
	Cells   []Cell
	Comment bool // then Cells is what follows the #
}

// Filled is the number of cells, not counting empty ones at the end.
func (r Record) Filled() int {
	n := len(r.Cells)
	for n > 0 && len(r.Cells[n-1].Text) == 0 {
		n--
	}
	return n
}

// Fits reports whether the record has width cells, give or take trailing separators.
func (r Record) Fits(width int) bool { return r.Filled() <= width && width <= len(r.Cells) }

// IsEmpty reports a blank line, or one of bare separators. A lone "" is not
// empty: it is how pandas writes a missing value in a table of one column.
func (r Record) IsEmpty() bool {
	if len(r.Cells) == 1 && r.Cells[0].Quoted {
		return false
	}
	return r.Filled() == 0 || r.Filled() == 1 && r.Cells[0].Text[0] > '~' && len(r.Cells) == 1 && Clean(r.Cells[0].Text) == ""
}

func (r Record) Texts() []string {
	texts := make([]string, len(r.Cells))
	for i, c := range r.Cells {
		texts[i] = Clean(c.Text)
	}
	return texts
}

func (r Record) HasNumber() bool {
	return slices.ContainsFunc(r.Cells, func(c Cell) bool { return IsNumeric(c.Text) })
}

// Records splits lines into records. encoding/csv takes neither runs of spaces
// nor old Mac line ends, allocates for each row, and forgets what was quoted.
type Records struct {
	Lines     *Lines
	Delimiter byte
	cells     []Cell
	Err       error
}

// Next returns the next record that is not empty. It is valid until the next call.
func (r *Records) Next() (Record, bool) {
	for r.Err == nil {
		line, ok := r.Lines.Next()
		if !ok {
			r.Err = r.Lines.Err()
			break
		}
		rec := Record{Line: r.Lines.Number, Comment: IsComment(line)}
		if rec.Comment {
			line = bytes.TrimLeft(line, "# \t")
		}
		var open bool
		if r.cells, open = SplitCells(r.cells[:0], line, r.Delimiter); open && !rec.Comment {
			r.Err = r.continueQuoted(bytes.Clone(line), rec.Line)
		}
		if rec.Cells = r.cells; r.Err == nil && !rec.IsEmpty() {
			return rec, true
		}
	}
	return Record{}, false
}

// continueQuoted adds lines to a row until its quotes are closed.
func (r *Records) continueQuoted(row []byte, start int) error {
	for len(row) < maxQuoted {
		line, ok := r.Lines.Next()
		if !ok {
			break
		}
		row = append(append(row, '\n'), line...)
		if bytes.IndexByte(line, '"') < 0 {
			continue
		}
		var open bool
		if r.cells, open = SplitCells(r.cells[:0], row, r.Delimiter); open {
			continue
		}
		// A line break outside quotes means that two stray quotes met.
		if !slices.ContainsFunc(r.cells, func(c Cell) bool { return !c.Quoted && bytes.IndexByte(c.Text, '\n') >= 0 }) {
			return nil
		}
		break
	}
	if err := r.Lines.Err(); err != nil {
		return err
	}
	return fmt.Errorf("line %d: a quote is opened and not closed", start)
}

// SplitCells appends the cells of a line, and reports whether it ends inside quotes.
func SplitCells(cells []Cell, line []byte, delimiter byte) (_ []Cell, open bool) {
	ends := func(c byte) bool { return c == delimiter || delimiter == Spaces && c == '\t' }
	skipPadding := func(i int) int {
		for i < len(line) && isBlank(line[i]) && (line[i] != delimiter || delimiter == Spaces) {
			i++
		}
		return i
	}
	if delimiter != Spaces && isBare(line, delimiter) {
		return splitBare(cells, line, delimiter), false
	}
	for i := 0; i <= len(line); i++ {
		i = skipPadding(i)
		if delimiter == Spaces && (i == len(line) || line[i] == '#' && IsComment(line[i:])) {
			break
		}
		start := i
		if i < len(line) && line[i] == '"' {
			text, length := unquote(line[i:])
			if length == 0 {
				return cells, true
			}
			if i += length; delimiter != Spaces {
				i = skipPadding(i)
			}
			if i == len(line) || ends(line[i]) {
				cells = append(cells, Cell{Text: TrimBlanks(text), Quoted: true})
				continue
			}
		}
		for i < len(line) && !ends(line[i]) {
			i++
		}
		cells = append(cells, Cell{Text: TrimBlanks(line[start:i])})
	}
	return cells, false
}

// isBare reports a line with no quotes and no padding, as most are.
func isBare(line []byte, delimiter byte) bool {
	return bytes.IndexByte(line, '"') < 0 && bytes.IndexByte(line, ' ') < 0 && (delimiter == '\t' || bytes.IndexByte(line, '\t') < 0)
}

func splitBare(cells []Cell, line []byte, delimiter byte) []Cell {
	start := 0
	for i, c := range line {
		if c == delimiter {
			cells = append(cells, Cell{Text: line[start:i]})
			start = i + 1
		}
	}
	return append(cells, Cell{Text: line[start:]})
}

// unquote reads the quoted text at the start of s. Its length is 0 if it does not end.
func unquote(s []byte) (text []byte, length int) {
	doubled := false
	for i := 1; i < len(s); i++ {
		switch {
		case s[i] != '"':
		case i+1 < len(s) && s[i+1] == '"':
			doubled = true
			i++
		case doubled:
			return bytes.ReplaceAll(s[1:i], []byte(`""`), []byte(`"`)), i + 1
		default:
			return s[1:i], i + 1
		}
	}
	return nil, 0
}
