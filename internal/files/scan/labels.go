package scan

import (
	"cmp"
	"iter"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// maxClasses bounds the labels that are remembered, since a regression has a new one in each row.
const maxClasses = 1024

// Classes remembers how cells were read as labels, so that rows share the text.
type Classes map[string]string

// Read returns a cell as a label, or "" for a missing one.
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

// LabelValue returns the value of a label that is a finite decimal number.
func LabelValue(label string) (float64, bool) {
	value, ok := ParsePlain([]byte(label), '.')
	return value, ok && !math.IsInf(value, 0) && !strings.ContainsAny(label, "dD")
}

// IsText reports a label that is no such number.
func IsText(label string) bool {
	_, isNumber := LabelValue(label)
	return !isNumber
}

// CompareLabels orders classes and categories: numbers by value, and after them text.
func CompareLabels(a, b string) int {
	rank := func(label string) float64 {
		if value, ok := LabelValue(label); ok {
			return value
		}
		return math.Inf(1)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a, b))
}

// Misspelt yields the pairs of labels that are probably one, typed in two ways.
func Misspelt(labels []string) iter.Seq2[string, string] {
	return func(yield func(a, b string) bool) {
		spellings := map[string]string{}
		for _, label := range labels {
			gist := strings.ToLower(strings.TrimRight(norm.NFKC.String(strings.Join(strings.Fields(label), " ")), ".,;"))
			if other, seen := spellings[gist]; seen && !yield(other, label) {
				return
			}
			spellings[gist] = label
		}
	}
}
