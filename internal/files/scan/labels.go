package scan

import (
	"math"
	"strconv"
)

// maxClasses bounds the labels that are remembered, since a regression has a new one in each row.
const maxClasses = 1024

// Classes remembers how cells were read as labels, so that rows share the text.
type Classes map[string]string

func (c Classes) Read(cell []byte, n Notation) string {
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
func (n Notation) label(cell []byte) string {
	text := Clean(cell)
	if IsMissing(text) {
		return ""
	}
	value, kind := n.Parse(cell)
	if kind != Number || math.IsInf(value, 0) {
		return text
	}
	if plain, err := strconv.ParseFloat(text, 64); err == nil && plain == value {
		return text
	}
	return string(AppendNumber(nil, value, 64))
}

// IsText reports a label that is no plain number.
func IsText(label string) bool {
	_, isNumber := ParsePlain([]byte(label), '.')
	return !isNumber
}
