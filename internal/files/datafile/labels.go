package datafile

import (
	"math"
	"strconv"
)

// maxClasses bounds the labels that are remembered, since a regression has a new one in each row.
const maxClasses = 1024

// classes remembers how cells were read as labels, so that rows share the text.
type classes map[string]string

func (c classes) read(cell []byte, n notation) string {
	label, known := c[string(cell)]
	if !known {
		if label = n.label(cell); len(c) < maxClasses {
			c[string(cell)] = label
		}
	}
	return label
}

// label returns "" for a missing label, and a number in Go's spelling. A label
// such as +1 or 007, which Go can read as it stands, is left so.
func (n notation) label(cell []byte) string {
	text := cleanText(cell)
	if isMissing(text) {
		return ""
	}
	value, kind := n.parse(cell)
	if kind != number || math.IsInf(value, 0) {
		return text
	}
	if plain, err := strconv.ParseFloat(text, 64); err == nil && plain == value {
		return text
	}
	return string(AppendNumber(nil, value, 64))
}

func isText(label string) bool {
	_, isNumber := parsePlain([]byte(label), '.')
	return !isNumber
}
