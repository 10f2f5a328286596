package libsvm

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/scan"
	"github.com/kexpr/kexpr/internal/rt"
)

// AppendRow writes "label 1:value ...". A kernel's row, whose serial is not 0,
// starts with 0:serial, for svm-train -t 4.
func AppendRow[T rt.Float](text []byte, row []T, bits int, label string, serial int) []byte {
	if text = append(text, label...); serial > 0 {
		text = strconv.AppendInt(append(text, " 0:"...), int64(serial), 10)
	}
	for j, value := range row {
		if math.Abs(float64(value)) < 0x1p-1022 {
			value = 0 // strtod calls a subnormal number out of range, and svm-train stops
		}
		text = append(strconv.AppendInt(append(text, ' '), int64(j+1), 10), ':')
		text = scan.AppendNumber(text, float64(value), bits)
	}
	return append(text, '\n')
}

// IsLabel reports whether a row may start with this: a number, or a set of them, which may be empty.
func IsLabel(label string) bool {
	return label == "" || !scan.IsText(label) || !slices.ContainsFunc(strings.Split(label, ","), scan.IsText)
}

// Classes returns the labels of the files, sorted, if any is text and so needs a number. A file may be nil.
func Classes(files ...*dataset.Data) (classes []string) {
	for _, d := range files {
		if d != nil {
			classes = append(classes, d.Labels...)
		}
	}
	classes = slices.DeleteFunc(classes, func(label string) bool { return label == "" })
	if !slices.ContainsFunc(classes, scan.IsText) {
		return nil
	}
	slices.Sort(classes)
	return slices.Clone(slices.Compact(classes))
}

// NumberLabels returns x's labels as LIBSVM needs them, and a key if they have
// changed. Text is replaced by its rank among the classes that x's model keeps,
// and after those among the labels of x and y, which may be nil. A missing label is 0.
func NumberLabels(x, y *dataset.Data) (labels []string, key string) {
	if x.Labels == nil {
		return x.LabelSets, ""
	}
	ranks := map[string]string{}
	var known []string
	add := func(classes []string) {
		for _, class := range classes {
			if ranks[class] == "" && class != "" {
				known = append(known, class)
				ranks[class] = strconv.Itoa(len(known))
			}
		}
	}
	if add(x.Classes); known != nil {
		add(slices.Sorted(slices.Values(x.Labels)))
	}
	add(Classes(x, y))
	parts := []string{fault.List(known, func(class string) string { return ranks[class] + " is " + fault.Quote(class) })}
	if len(x.Classes) > 0 && len(known) > len(x.Classes) {
		parts = append(parts, "the model has not seen "+fault.List(known[len(x.Classes):], fault.Quote))
	}
	if slices.Contains(x.Labels, "") {
		parts = append(parts, "0 stands for a missing label")
	}
	for _, label := range x.Labels {
		labels = append(labels, cmp.Or(ranks[label], label, "0"))
	}
	return labels, strings.TrimPrefix(strings.Join(parts, "; "), "; ")
}
