// Package arff reads Weka's ARFF files, with dense rows or sparse ones.
//
// No library serves: Go's readers of the format are no longer kept up.
package arff

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/scan"
	"github.com/kexpr/kexpr/internal/files/table"
)

// Is reports whether the sample declares a relation or an attribute.
func Is(sample [][]byte) bool {
	return slices.ContainsFunc(sample, func(line []byte) bool {
		line = scan.TrimBlanks(line)
		return len(line) > 0 && line[0] == '@' && declaration.Match(line)
	})
}

var (
	declaration = regexp.MustCompile(`(?i)^@(relation|attribute)[^,;\w]`)
	dayFirst    = regexp.MustCompile(`y.*d.*M`)
)

// A reader holds the attributes, and the row last read.
type reader struct {
	lines    *scan.Lines
	declared []table.Column
	zeros    []scan.Cell // what a sparse row leaves out
	cells    []scan.Cell
}

// Read reads the file into d.
func Read(d *dataset.Data, lines *scan.Lines, req dataset.Request) error {
	r := &reader{lines: lines}
	if err := r.readHeader(); err != nil {
		return cmp.Or(lines.Err(), err)
	}
	line, more := r.next()
	rows := func(yield func(scan.Record, error) bool) {
		for ; more; line, more = r.next() {
			err := r.split(line)
			if !yield(scan.Record{Line: lines.Number, Cells: r.cells}, r.at(err)) {
				return
			}
		}
		if err := lines.Err(); err != nil {
			yield(scan.Record{}, err)
		}
	}
	return table.ReadDeclared(d, r.declared, rows, more && line[0] == '{', req)
}

// next returns a line that is neither empty nor a comment.
func (r *reader) next() ([]byte, bool) {
	for line, ok := r.lines.Next(); ok; line, ok = r.lines.Next() {
		if line = scan.TrimBlanks(line); len(line) > 0 && line[0] != '%' && !scan.IsComment(line) && scan.Clean(line) != "" {
			return line, true
		}
	}
	return nil, false
}

func (r *reader) at(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", r.lines.Number, err)
}

func (r *reader) readHeader() error {
	for line, ok := r.next(); ok; line, ok = r.next() {
		keyword, rest, err := word(line, " \t%")
		switch strings.ToLower(string(keyword.Text)) {
		case "@relation", "@inputs", "@input", "@outputs", "@output": // all but the first are KEEL's
		case "@attribute":
			err = r.declare(rest)
		case "@data":
			if len(r.declared) == 0 {
				return r.at(errors.New("no @attribute stands before @data"))
			}
			return nil
		default:
			err = fmt.Errorf("%q is none of ARFF's @relation, @attribute and @data; start a remark with %%", fault.Shorten(scan.Clean(line)))
		}
		if err != nil {
			return r.at(err)
		}
	}
	return errors.New("the ARFF file has no @data line")
}

// declare reads what follows @attribute.
func (r *reader) declare(text []byte) error {
	name, text, err := word(text, " \t{")
	if err != nil {
		return err
	}
	c, zero := table.Column{Name: scan.Clean(name.Text), Look: dataset.Words}, scan.Cell{}
	kind, format, _ := word(text, " \t[%")
	switch kind := strings.ToLower(string(kind.Text)); {
	case strings.HasPrefix(kind, "{"):
		values, rest, err := list(nil, text[1:], "}")
		if err != nil || !bytes.HasPrefix(rest, []byte("}")) || len(values) == 0 {
			return cmp.Or(err, fmt.Errorf("the values of %q are not a list between { and }", c.Name))
		}
		c.Look, zero = dataset.Truths, scan.Cell{Text: bytes.Clone(values[0].Text), Quoted: true}
		for _, value := range values {
			category := scan.Clean(value.Text)
			if c.Categories = append(c.Categories, category); dataset.LookOf(category) != dataset.Truths {
				c.Look = dataset.Words
			}
		}
	case kind == "numeric", kind == "real", kind == "integer":
		c.Look, zero = dataset.Numbers, scan.Cell{Text: []byte("0")}
	case kind == "date" && !dayFirst.Match(format):
		c.Look = dataset.Dates
	case kind == "relational":
		return fmt.Errorf("%q is a relational attribute, which holds a table in each row; flatten it first", c.Name)
	case kind != "string" && kind != "date":
		return fmt.Errorf("the type of %q is %q, not numeric, real, integer, date, string or a list in { }", c.Name, fault.Shorten(kind))
	}
	r.declared, r.zeros = append(r.declared, c), append(r.zeros, zero)
	return nil
}

var errWeight = errors.New("the row has a weight in { }, which is not read; make the weights an attribute")

// split sets r.cells to the values of a row. Only a bare ? is missing, so other text counts as quoted.
func (r *reader) split(line []byte) (err error) {
	if line[0] == '{' {
		return r.splitSparse(line[1:])
	}
	if r.cells, line, err = list(r.cells[:0], line, "{"); err == nil && len(line) > 0 && line[0] == '{' {
		return errWeight
	}
	if err == nil && len(r.cells) != len(r.declared) {
		err = fmt.Errorf("the row has %s, but there are %s", fault.Count(len(r.cells), "value"), fault.Count(len(r.declared), "attribute"))
	}
	return err
}

func (r *reader) splitSparse(line []byte) error {
	pairs, rest, err := list(nil, line, "}")
	switch {
	case err != nil:
		return err
	case len(pairs)%2 != 0 || !bytes.HasPrefix(rest, []byte("}")):
		return errors.New("a sparse row is {index value, index value, ...}")
	case bytes.HasPrefix(bytes.TrimLeft(rest[1:], ", \t"), []byte("{")):
		return errWeight
	}
	r.cells = append(r.cells[:0], r.zeros...)
	last := -1
	for pair := range slices.Chunk(pairs, 2) {
		index, err := strconv.Atoi(string(pair[0].Text))
		if err != nil || index <= last || index >= len(r.cells) {
			return fmt.Errorf("%q is not an index from %d to %d; they must rise along the row", fault.Shorten(string(pair[0].Text)), last+1, len(r.cells)-1)
		}
		r.cells[index], last = pair[1], index
	}
	return nil
}

// list appends values between commas or blanks, up to a comment or the character end.
func list(cells []scan.Cell, text []byte, end string) (_ []scan.Cell, rest []byte, err error) {
	stops := " \t,%" + end
	for text = scan.TrimBlanks(text); len(text) > 0 && text[0] != '%' && text[0] != end[0]; {
		var cell scan.Cell
		if cell, text, err = word(text, stops); err != nil {
			return nil, nil, err
		}
		cell.Quoted = cell.Quoted || string(cell.Text) != "?"
		cells, text = append(cells, cell), scan.TrimBlanks(bytes.TrimPrefix(text, []byte(",")))
	}
	return cells, text, nil
}

// word reads text in single or double quotes, with backslashes for escapes, or else up to one of stops.
func word(text []byte, stops string) (cell scan.Cell, rest []byte, err error) {
	if len(text) == 0 || text[0] != '\'' && text[0] != '"' {
		end := bytes.IndexAny(text, stops)
		if end < 0 {
			end = len(text)
		}
		return scan.Cell{Text: text[:end]}, scan.TrimBlanks(text[end:]), nil
	}
	for i := 1; i < len(text); i++ {
		c := text[i]
		if c == text[0] {
			cell.Quoted = true
			return cell, scan.TrimBlanks(text[i+1:]), nil
		}
		if c == '\\' && i+1 < len(text) {
			i++
			c = cmp.Or(escapes[text[i]], text[i])
		}
		cell.Text = append(cell.Text, c)
	}
	return cell, nil, errors.New("a quote is opened and not closed")
}

var escapes = map[byte]byte{'n': '\n', 'r': '\r', 't': '\t'}
