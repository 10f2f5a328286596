// Package gslib reads the tables of GSLIB and Geo-EAS: a title, the number of
// columns, a line for each column's name, and then rows between spaces.
package gslib

import (
	"bytes"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/scan"
	"github.com/kexpr/kexpr/internal/files/table"
)

// Is reports whether the sample starts so.
func Is(sample [][]byte) bool { return len(names(sample)) > 0 }

func names(sample [][]byte) (declared []table.Column) {
	if len(sample) < 4 {
		return nil
	}
	counts := bytes.Fields(sample[1]) // a grid's size may follow
	if len(counts) == 0 || slices.ContainsFunc(counts, isWord) {
		return nil
	}
	width, err := strconv.Atoi(string(counts[0]))
	if err != nil || width < 1 || width > len(sample)-3 {
		return nil
	}
	// A name above 1 and a word is more likely one column with a mistake in it.
	if width == 1 && len(counts) == 1 && len(bytes.Fields(sample[0])) < 2 {
		return nil
	}
	if row := bytes.Fields(sample[2+width]); len(row) != width || slices.ContainsFunc(row, isWord) {
		return nil
	}
	for _, line := range sample[2 : 2+width] {
		name := scan.Clean(line)
		if first, _ := utf8.DecodeRuneInString(name); !unicode.IsLetter(first) || scan.IsMissing(name) && width == 1 {
			return nil
		}
		declared = append(declared, table.Column{Name: name})
	}
	return declared
}

func isWord(cell []byte) bool {
	_, kind := scan.Plain.Parse(cell)
	return kind == scan.Word
}

// Read reads the table into d.
func Read(d *dataset.Data, lines *scan.Lines, sample [][]byte, req dataset.Request) error {
	declared := names(sample)
	for range 2 + len(declared) {
		lines.Next()
	}
	d.Notef("it is read as a GSLIB file of %s, in which -999, -9999 and -1e21 are missing values", fault.Count(len(declared), "column"))
	records := scan.Records{Lines: lines, Delimiter: scan.Spaces}
	rows := func(yield func(scan.Record, error) bool) {
		for r, ok := records.Next(); ok; r, ok = records.Next() {
			for at, c := range r.Cells {
				// The format's programs trim these away as missing.
				if value, _ := scan.ParsePlain(c.Text, '.'); value == -999 || value == -9999 || value <= -1e21 {
					r.Cells[at].Text = []byte("NA")
				}
			}
			if !yield(r, nil) {
				return
			}
		}
		if records.Err != nil {
			yield(scan.Record{}, records.Err)
		}
	}
	return table.ReadDeclared(d, declared, rows, false, req)
}
