package datafile

import (
	"bytes"
	"fmt"
	"slices"
)

// maxQuoted bounds a row whose quoted cells hold line breaks. Past it, a quote
// was surely left open.
const maxQuoted = 1 << 20

// spaces, as a delimiter, stands for any run of spaces and tabs.
const spaces = ' '

type cell struct {
	text   []byte
	quoted bool
}

// A record is one row of a table, split into cells.
type record struct {
	line    int // where it starts
	cells   []cell
	comment bool // then cells is what follows the #
}

// filled is the number of cells, not counting empty ones at the end.
func (r record) filled() int {
	n := len(r.cells)
	for n > 0 && len(r.cells[n-1].text) == 0 {
		n--
	}
	return n
}

// fits reports whether the record has width cells, give or take trailing separators.
func (r record) fits(width int) bool { return r.filled() <= width && width <= len(r.cells) }

// isEmpty reports a blank line, or one of bare separators. A lone "" is not
// empty: it is how pandas writes a missing value in a table of one column.
func (r record) isEmpty() bool {
	if len(r.cells) == 1 && r.cells[0].quoted {
		return false
	}
	return r.filled() == 0 || r.filled() == 1 && r.cells[0].text[0] > '~' && len(r.cells) == 1 && cleanText(r.cells[0].text) == ""
}

func (r record) texts() []string {
	texts := make([]string, len(r.cells))
	for i, c := range r.cells {
		texts[i] = cleanText(c.text)
	}
	return texts
}

func (r record) hasNumber() bool {
	return slices.ContainsFunc(r.cells, func(c cell) bool { return isNumeric(c.text) })
}

// records splits lines into records. encoding/csv takes neither runs of spaces
// nor old Mac line ends, allocates for each row, and forgets what was quoted.
type records struct {
	lines     *lines
	delimiter byte
	cells     []cell
	err       error
}

// next returns the next record that is not empty. It is valid until the next call.
func (r *records) next() (record, bool) {
	for r.err == nil {
		line, ok := r.lines.next()
		if !ok {
			r.err = r.lines.err()
			break
		}
		rec := record{line: r.lines.number, comment: isComment(line)}
		if rec.comment {
			line = bytes.TrimLeft(line, "# \t")
		}
		var open bool
		if r.cells, open = splitCells(r.cells[:0], line, r.delimiter); open && !rec.comment {
			r.err = r.continueQuoted(bytes.Clone(line), rec.line)
		}
		if rec.cells = r.cells; r.err == nil && !rec.isEmpty() {
			return rec, true
		}
	}
	return record{}, false
}

// continueQuoted adds lines to a row until its quotes are closed.
func (r *records) continueQuoted(row []byte, start int) error {
	for len(row) < maxQuoted {
		line, ok := r.lines.next()
		if !ok {
			break
		}
		row = append(append(row, '\n'), line...)
		if bytes.IndexByte(line, '"') < 0 {
			continue
		}
		var open bool
		if r.cells, open = splitCells(r.cells[:0], row, r.delimiter); open {
			continue
		}
		// A line break outside quotes means that two stray quotes met.
		if !slices.ContainsFunc(r.cells, func(c cell) bool { return !c.quoted && bytes.IndexByte(c.text, '\n') >= 0 }) {
			return nil
		}
		break
	}
	if err := r.lines.err(); err != nil {
		return err
	}
	return fmt.Errorf("line %d: a quote is opened and not closed", start)
}

// splitCells appends the cells of a line, and reports whether it ends inside quotes.
func splitCells(cells []cell, line []byte, delimiter byte) (_ []cell, open bool) {
	ends := func(c byte) bool { return c == delimiter || delimiter == spaces && c == '\t' }
	skipPadding := func(i int) int {
		for i < len(line) && isBlank(line[i]) && (line[i] != delimiter || delimiter == spaces) {
			i++
		}
		return i
	}
	if delimiter != spaces && isBare(line, delimiter) {
		return splitBare(cells, line, delimiter), false
	}
	for i := 0; i <= len(line); i++ {
		i = skipPadding(i)
		if delimiter == spaces && (i == len(line) || line[i] == '#' && isComment(line[i:])) {
			break
		}
		start := i
		if i < len(line) && line[i] == '"' {
			text, length := unquote(line[i:])
			if length == 0 {
				return cells, true
			}
			if i += length; delimiter != spaces {
				i = skipPadding(i)
			}
			if i == len(line) || ends(line[i]) {
				cells = append(cells, cell{text: trimBlanks(text), quoted: true})
				continue
			}
		}
		for i < len(line) && !ends(line[i]) {
			i++
		}
		cells = append(cells, cell{text: trimBlanks(line[start:i])})
	}
	return cells, false
}

// isBare reports a line with no quotes and no padding, as most are.
func isBare(line []byte, delimiter byte) bool {
	return bytes.IndexByte(line, '"') < 0 && bytes.IndexByte(line, ' ') < 0 && (delimiter == '\t' || bytes.IndexByte(line, '\t') < 0)
}

func splitBare(cells []cell, line []byte, delimiter byte) []cell {
	start := 0
	for i, c := range line {
		if c == delimiter {
			cells = append(cells, cell{text: line[start:i]})
			start = i + 1
		}
	}
	return append(cells, cell{text: line[start:]})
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
