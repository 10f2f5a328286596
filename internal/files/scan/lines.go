package scan

import (
	"bufio"
	"bytes"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
)

// A file's form is decided on its start: SampleLines lines or sampleBytes
// bytes, whichever comes first, but no fewer than minSampleLines lines.
const (
	SampleLines    = 10_000
	sampleBytes    = 1 << 20
	minSampleLines = 4
)

// MaxVoters is the number of rows that decide a format or a delimiter.
const MaxVoters = 200

// Lines reads text a line at a time, whatever ends them.
type Lines struct {
	Number   int      // of the line last read, from 1
	Ahead    [][]byte // read by Sample, and not yet by Next
	scanner  *bufio.Scanner
	searched int // how much of the scanner's data holds no line end
}

func NewLines(r io.Reader) *Lines {
	l := &Lines{scanner: bufio.NewScanner(r)}
	l.scanner.Buffer(make([]byte, 64<<10), math.MaxInt)
	l.scanner.Split(l.split)
	return l
}

// Sample returns the first lines, which Next then returns again.
func (l *Lines) Sample() ([][]byte, error) {
	size := 0
	for len(l.Ahead) < SampleLines && (size < sampleBytes || len(l.Ahead) < minSampleLines) && l.scanner.Scan() {
		l.Ahead = append(l.Ahead, bytes.Clone(l.scanner.Bytes()))
		size += len(l.scanner.Bytes())
	}
	return l.Ahead, l.Err()
}

// Next returns a line that is valid until the next call.
func (l *Lines) Next() (line []byte, ok bool) {
	switch {
	case len(l.Ahead) > 0:
		line, l.Ahead = l.Ahead[0], l.Ahead[1:]
	case l.scanner != nil && l.scanner.Scan() && l.Err() == nil:
		line = l.scanner.Bytes()
	default:
		return nil, false
	}
	l.Number++
	return line, true
}

func (l *Lines) Err() error {
	if l.scanner == nil {
		return nil
	}
	return l.scanner.Err()
}

// split is a bufio.SplitFunc for LF, CRLF and CR. It drops byte-order marks,
// which joined files have on any line, and the Ctrl-Z that ends a DOS file.
func (l *Lines) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := lineEnd(data, l.searched)
	rest := data[end:]
	switch {
	case len(data) == 0, !atEOF && (len(rest) == 0 || string(rest) == "\r"):
		l.searched = end
		return 0, nil, nil
	case bytes.HasPrefix(rest, []byte("\r\n")):
		advance = end + 2
	default:
		advance = min(end+1, len(data))
	}
	l.searched = 0
	line = bytes.TrimSuffix(data[:end], []byte("\x1a"))
	for bytes.HasPrefix(line, []byte(utf8BOM)) {
		line = line[len(utf8BOM):]
	}
	return advance, line, nil
}

// lineEnd finds the next CR or LF, or else the end. It searches in windows, lest
// a file that has only one of them be searched to its end for the other.
func lineEnd(data []byte, from int) int {
	for window := range slices.Chunk(data[from:], 512) {
		line, _, found := bytes.Cut(window, []byte("\n"))
		if at := bytes.IndexByte(line, '\r'); at >= 0 {
			return from + at
		}
		if from += len(line); found {
			break
		}
	}
	return from
}

var hashCell = regexp.MustCompile(`^#([A-Z][A-Z/0]+[!?]|N/A|NV)([,;\s]|$)|^#+[,;]`)

// IsComment reports whether a line starts with #, or is a Markdown code fence.
// A spreadsheet's #N/A or #DIV/0! is a cell, and so is a column named #.
func IsComment(line []byte) bool {
	line = TrimBlanks(line)
	if len(line) == 0 || line[0] != '#' {
		return bytes.HasPrefix(line, []byte("```"))
	}
	return !hashCell.Match(line)
}

// PlainSpaces replaces the no-break spaces that a web page leaves between cells.
func PlainSpaces(line []byte) []byte {
	if bytes.IndexByte(line, 0xa0) < 0 {
		return line
	}
	return []byte(strings.ReplaceAll(ToUTF8(line), "\u00a0", " "))
}

func TrimBlanks(text []byte) []byte {
	for len(text) > 0 && isBlank(text[0]) {
		text = text[1:]
	}
	for len(text) > 0 && isBlank(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }
