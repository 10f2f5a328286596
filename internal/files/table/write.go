package table

import (
	"strings"

	"github.com/kexpr/kexpr/internal/files/scan"
	"github.com/kexpr/kexpr/internal/rt"
)

// AppendRow appends a line of floats of 32 or 64 bits.
func AppendRow[T rt.Float](text []byte, row []T, bits int, delimiter byte) []byte {
	for _, value := range row {
		text = append(scan.AppendNumber(text, float64(value), bits), delimiter)
	}
	text[len(text)-1] = '\n'
	return text
}

// AppendCells appends a line of names or labels.
func AppendCells(line []byte, cells []string, delimiter byte) []byte {
	for _, text := range cells {
		line = append(appendText(line, text, delimiter), delimiter)
	}
	return append(line[:max(len(line)-1, 0)], '\n')
}

// appendText appends a cell. An apostrophe goes before text that a spreadsheet
// would run as a formula.
func appendText(line []byte, text string, delimiter byte) []byte {
	if strings.IndexAny(strings.TrimLeft(text, " \t\r\n"), "=+-@") == 0 && scan.IsText(text) {
		text = "'" + text
	}
	// Spreadsheets in much of Europe split at semicolons, whatever the file meant.
	if text == "" || text[0] == '#' || strings.ContainsAny(text, "\"\r\n\t;"+string(delimiter)) {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return append(line, text...)
}
