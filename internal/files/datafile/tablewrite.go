package datafile

import "strings"

// appendText appends a cell. An apostrophe goes before text that a spreadsheet
// would run as a formula.
func appendText(line []byte, text string, delimiter byte) []byte {
	if strings.IndexAny(strings.TrimLeft(text, " \t\r\n"), "=+-@") == 0 && isText(text) {
		text = "'" + text
	}
	// Spreadsheets in much of Europe split at semicolons, whatever the file meant.
	if text == "" || text[0] == '#' || strings.ContainsAny(text, "\"\r\n\t;"+string(delimiter)) {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return append(line, text...)
}
