package datafile

import (
	"math"
	"slices"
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

// NumberLabels returns x's labels as LIBSVM needs them. Text is replaced by its
// rank among the labels of x and y, which may be nil, and key says how.
func NumberLabels(x, y *Data) (labels []string, key string) {
	classes := slices.Clone(x.Labels)
	if y != nil {
		classes = append(classes, y.Labels...)
	}
	if x.Labels == nil || !slices.ContainsFunc(classes, isText) {
		return x.Labels, ""
	}
	slices.Sort(classes)
	classes = slices.Compact(classes)
	rank := func(label string) string {
		at, _ := slices.BinarySearch(classes, label)
		return strconv.Itoa(at + 1)
	}
	for _, label := range x.Labels {
		labels = append(labels, rank(label))
	}
	return labels, listSome(classes, func(class string) string { return rank(class) + " is " + quoteOdd(class) })
}
