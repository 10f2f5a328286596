package libsvm

import (
	"math"
	"slices"
	"strconv"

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

// NumberLabels returns x's labels as LIBSVM needs them. Text is replaced by its
// rank among the labels of x and y, which may be nil, and key says how.
func NumberLabels(x, y *dataset.Data) (labels []string, key string) {
	classes := slices.Clone(x.Labels)
	if y != nil {
		classes = append(classes, y.Labels...)
	}
	if x.Labels == nil || !slices.ContainsFunc(classes, scan.IsText) {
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
	return labels, fault.List(classes, func(class string) string { return rank(class) + " is " + fault.Quote(class) })
}
