package model

import (
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/kexpr/kexpr/internal/files/scan"
)

// A Pair is the decision between two classes, A < B, in LIBSVM's layout: it is
// the sum over A's points with weight column B-1, over B's points with column A,
// and the intercept. Above 0 it votes for A, and otherwise for B. The class with
// the most votes wins, and of equals the first.
type Pair struct {
	A, B      int
	At        int // its place among the intercepts
	Intercept float64
	Sign      float64 // makes the decision positive for the label that sorts last
}

// Pairs returns a classifier's decisions in the order that users see them:
// with the labels sorted, first against second, first against third, and so on.
func (m *Model) Pairs() []Pair {
	n := len(m.Classes)
	order := m.ClassOrder()
	var pairs []Pair
	for at, low := range order {
		for _, high := range order[at+1:] {
			pair := Pair{A: high, B: low, Sign: 1}
			if low < high {
				pair = Pair{A: low, B: high, Sign: -1}
			}
			pair.At = pair.A*(2*n-pair.A-1)/2 + pair.B - pair.A - 1
			pair.Intercept = m.Intercepts[pair.At]
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// Span returns the rows of a class's points, half open.
func (m *Model) Span(class int) (lo, hi int) {
	for _, count := range m.Counts[:class] {
		lo += count
	}
	return lo, lo + m.Counts[class]
}

// SortedClasses returns the labels as users see them: numbers by value, and after them text.
func (m *Model) SortedClasses() []string {
	return slices.SortedFunc(slices.Values(m.Classes), scan.CompareLabels)
}

// ClassOrder returns the index of each of the [Model.SortedClasses].
func (m *Model) ClassOrder() []int {
	order := make([]int, len(m.Classes))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return scan.CompareLabels(m.Classes[a], m.Classes[b]) })
	return order
}

// ClassOf returns a function that finds the class of a label, however it is spelt.
func (m *Model) ClassOf() func(label string) (class int, ok bool) {
	index := map[string]int{}
	for class, label := range m.Classes {
		index[Class(label)], index[label] = class, class
	}
	return func(label string) (int, bool) {
		class, ok := index[label]
		if !ok {
			class, ok = index[Class(label)]
		}
		return class, ok
	}
}

var longInteger = regexp.MustCompile(`^-?[1-9]\d{15,}$`)

// Class returns the one spelling of a label, so that +1, 1 and 1.0 are one class.
// Identifiers with more digits than a float64 holds stay apart.
func Class(label string) string {
	value, ok := scan.LabelValue(label)
	switch {
	case !ok || longInteger.MatchString(label):
		return label
	case value == 0:
		return "0"
	case math.Abs(value) < 1e-4 || math.Abs(value) >= 1e21:
		return strconv.FormatFloat(value, 'e', -1, 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}
