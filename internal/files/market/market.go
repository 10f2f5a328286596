// Package market reads Matrix Market files, in coordinate and in array form.
package market

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/scan"
	"github.com/kexpr/kexpr/internal/memory"
)

var banner = regexp.MustCompile(`(?i)%%MatrixMarket|^\s*%\s*MatrixMarket\s+matrix\s`)

// Is reports whether the sample has the format's banner near its start.
func Is(sample [][]byte) bool {
	return slices.ContainsFunc(sample[:min(len(sample), scan.MaxVoters)], func(line []byte) bool {
		return bytes.IndexByte(line, '%') >= 0 && banner.Match(line)
	})
}

// A matrix is a file that is being read.
type matrix struct {
	lines               *scan.Lines
	cells               []scan.Cell
	coordinate, pattern bool
	mirror              float64 // the factor of the entry across the diagonal, or 0
	rows, cols, count   int
}

// Read reads the matrix into d, a row a point.
func Read(d *dataset.Data, lines *scan.Lines, req dataset.Request) error {
	m := &matrix{lines: lines}
	err := m.readBanner()
	if err == nil {
		err = m.readSize()
	}
	switch {
	case err != nil:
	case m.coordinate:
		err = m.readCoordinates(d, req)
	default:
		err = m.readArray(d, req)
	}
	return cmp.Or(lines.Err(), err)
}

func (m *matrix) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", m.lines.Number, fmt.Errorf(format, args...))
}

func (m *matrix) readBanner() error {
	line, _ := m.lines.Next()
	for !banner.Match(line) {
		line, _ = m.lines.Next() // Is has seen it
	}
	words := append(strings.Fields(strings.ToLower(strings.TrimLeft(scan.ToUTF8(line[banner.FindIndex(line)[0]:]), "% \t"))), "", "", "", "")
	object, form, field, symmetry := words[1], words[2], words[3], words[4]
	m.coordinate, m.pattern = form == "coordinate", field == "pattern"
	var known bool
	m.mirror, known = map[string]float64{"general": 0, "symmetric": 1, "hermitian": 1, "skew-symmetric": -1}[symmetry]
	switch {
	case field == "complex":
		return m.errorf("the Matrix Market file holds complex numbers; only real ones are read")
	case object != "matrix", !m.coordinate && (form != "array" || m.pattern), !known,
		!slices.Contains([]string{"real", "double", "integer", "unsigned-integer", "pattern"}, field):
		return m.errorf("Matrix Market's banner must be like %q, with coordinate or array; real, integer or pattern; and general, symmetric or skew-symmetric",
			"%%MatrixMarket matrix coordinate real general")
	}
	return nil
}

// next sets m.cells to those of a line that is neither empty nor a comment.
func (m *matrix) next() bool {
	for line, ok := m.lines.Next(); ok; line, ok = m.lines.Next() {
		line, _, _ = bytes.Cut(line, []byte("%"))
		if m.cells, _ = scan.SplitCells(m.cells[:0], scan.PlainSpaces(line), scan.Spaces); !(scan.Record{Cells: m.cells}).IsEmpty() && !scan.IsComment(line) {
			return true
		}
	}
	return false
}

func (m *matrix) readSize() error {
	sizes, want := []*int{&m.rows, &m.cols}, "rows and columns"
	if m.coordinate {
		sizes, want = append(sizes, &m.count), "rows, columns and entries"
	}
	if !m.next() {
		return errors.New("the Matrix Market file ends before its size")
	}
	for i, size := range sizes {
		n, err := strconv.ParseUint(string(m.cells[min(i, len(m.cells)-1)].Text), 10, 31)
		if *size = int(n); err != nil || len(m.cells) != len(sizes) {
			return m.errorf("Matrix Market needs the numbers of %s here, each below 2^31", want)
		}
	}
	switch {
	case m.rows == 0 || m.cols == 0:
		return m.errorf("the matrix is %d by %d, so it is empty", m.rows, m.cols)
	case m.mirror != 0 && m.rows != m.cols:
		return m.errorf("the matrix is %d by %d, so it cannot be symmetric", m.rows, m.cols)
	}
	return nil
}

// each calls use for as many lines as the file promises, each of so many cells.
func (m *matrix) each(count, cells int, use func() error) error {
	for i := range count {
		if !m.next() {
			return fmt.Errorf("the Matrix Market file promises %d entries, but ends after %d", count, i)
		}
		if len(m.cells) != cells {
			return m.errorf("an entry of this Matrix Market file has %s, not %d", fault.Count(cells, "cell"), len(m.cells))
		}
		if err := use(); err != nil {
			return err
		}
	}
	if m.next() {
		return m.errorf("the Matrix Market file goes on after the %d entries that it promises", count)
	}
	return nil
}

// value reads the last cell of the line. A missing one is NaN.
func (m *matrix) value() (float64, error) {
	if m.pattern {
		return 1, nil
	}
	text := m.cells[len(m.cells)-1].Text
	switch value, kind := scan.Plain.Parse(text); {
	case kind == scan.Missing:
		return math.NaN(), nil
	case kind == scan.Number && !math.IsInf(value, 0):
		return value, nil
	}
	return 0, m.errorf("%q is not a finite number", fault.Shorten(scan.Clean(text)))
}

// readArray reads values column by column: all of them, or those from the diagonal down.
func (m *matrix) readArray(d *dataset.Data, req dataset.Request) error {
	if err := memory.CheckMatrix(m.rows, m.cols); err != nil {
		return err
	}
	count, top := m.rows*m.cols, func(int) int { return 0 }
	if m.mirror != 0 {
		skipped := max(0, -int(m.mirror)) // a skew matrix has no diagonal
		count, top = m.rows*(m.rows+1)/2-skipped*m.rows, func(j int) int { return j + skipped }
	}
	values, i, j := make([]float64, m.rows*m.cols), top(0), 0
	err := m.each(count, 1, func() (err error) {
		if values[j*m.rows+i], err = m.value(); m.mirror != 0 {
			values[i*m.rows+j] = m.mirror*values[j*m.rows+i] + 0
		}
		if i++; i == m.rows {
			i, j = top(j+1), j+1
		}
		return err
	})
	if err != nil {
		return err
	}
	return dataset.Array{Rows: m.rows, Cols: m.cols, Next: dataset.ByColumns(values, m.rows)}.Read(d, req)
}

type entry struct {
	row, col uint32
	value    float64
}

// readEntries returns the entries in the order of rows and then columns, counted from 0.
func (m *matrix) readEntries() ([]entry, error) {
	held := m.count * (1 + int(math.Abs(m.mirror)))
	if err := memory.Check(fmt.Sprintf("a matrix of %d rows and %d entries", m.rows, m.count), 16*float64(m.rows)+48*float64(held)); err != nil {
		return nil, err
	}
	entries, cells := make([]entry, 0, held), 3
	if m.pattern {
		cells = 2
	}
	var above, below bool
	err := m.each(m.count, cells, func() error {
		i, errRow := strconv.Atoi(string(m.cells[0].Text))
		j, errCol := strconv.Atoi(string(m.cells[1].Text))
		if errRow != nil || errCol != nil || i < 1 || i > m.rows || j < 1 || j > m.cols {
			return m.errorf("(%s, %s) is no place in a matrix of %d by %d; Matrix Market counts from 1",
				fault.Shorten(scan.Clean(m.cells[0].Text)), fault.Shorten(scan.Clean(m.cells[1].Text)), m.rows, m.cols)
		}
		if above, below = above || i < j, below || i > j; m.mirror != 0 && above && below {
			return m.errorf("a symmetric matrix lists one side of its diagonal, and this one has both; call it general if it is whole")
		}
		value, err := m.value()
		if entries = append(entries, entry{uint32(i - 1), uint32(j - 1), value}); m.mirror != 0 && i != j {
			entries = append(entries, entry{uint32(j - 1), uint32(i - 1), m.mirror * value})
		}
		return err
	})
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(a.col, b.col), cmp.Compare(a.value, b.value))
	})
	return entries, err
}

func (m *matrix) readCoordinates(d *dataset.Data, req dataset.Request) error {
	entries, err := m.readEntries()
	if err != nil {
		return err
	}
	var indices []uint32
	var values []float64
	var row uint32
	hasGap := slices.ContainsFunc(entries, func(e entry) bool { return math.IsNaN(e.value) })
	nextRow := func() error {
		for indices, values = indices[:0], values[:0]; len(entries) > 0 && entries[0].row == row; entries = entries[1:] {
			if last := len(indices) - 1; last < 0 || indices[last] != entries[0].col {
				indices, values = append(indices, entries[0].col), append(values, entries[0].value)
			} else if values[last] += entries[0].value; math.IsInf(values[last], 0) { // repeats add up, as in SciPy
				return fmt.Errorf("the entries at (%d, %d) have no finite sum", row+1, indices[last]+1)
			}
		}
		row++
		return nil
	}
	like := req.Like
	if hasGap || req.Label != "" || req.Weight != "" || req.HasCategories() || like != nil && !like.Sparse && like.Width != m.cols {
		return dataset.Array{Rows: m.rows, Cols: m.cols, Sparse: true, Next: func(whole []float64) error {
			clear(whole)
			err := nextRow()
			for k, j := range indices {
				whole[j] = values[k]
			}
			return err
		}}.Read(d, req)
	}
	// No column needs a look of its own, so the width costs nothing.
	d.Places.Unit, d.Entries, d.Stated = "row", dataset.NewSparseRows(), dataset.Shape{Base: new(0), Width: m.cols}
	for i := range m.rows {
		if err := nextRow(); err != nil {
			return err
		}
		d.Entries.Add(indices, values, i)
		d.Places.Add(i)
	}
	return nil
}
