package model

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/files/csr"
	"github.com/kexpr/kexpr/internal/rt"
)

// maxCount is the most that a count in a header may be.
const maxCount = 1 << 28

// libsvmKeys are the words that start the lines of a header.
var libsvmKeys = strings.Fields(`svm_type kernel_type degree gamma coef0 nr_class total_sv rho label nr_sv
	probA probB prob_density_marks`)

// libsvmKernels has the arguments of each kernel, which the prelude names alike.
var libsvmKernels = map[string][]string{
	"linear":     nil,
	"polynomial": {"degree", "gamma", "coef0"},
	"rbf":        {"gamma"},
	"sigmoid":    {"gamma", "coef0"},
}

// A libsvmHeader holds the lines before "SV", and the first fault found in them.
type libsvmHeader struct {
	fields map[string][]string
	err    error
}

func parseLIBSVM(text []byte) (*Model, error) {
	lines := strings.Split(string(text), "\n")
	h := &libsvmHeader{fields: map[string][]string{}}
	for i, line := range lines {
		switch words := strings.Fields(line); {
		case len(words) == 0:
		case words[0] == "SV":
			return h.model(lines, i+1)
		case !slices.Contains(libsvmKeys, words[0]) || h.fields[words[0]] != nil:
			return nil, damaged(fmt.Errorf("line %d: %.20q does not belong in a LIBSVM header, or comes twice", i+1, words[0]))
		default:
			h.fields[words[0]] = words[1:]
		}
	}
	return nil, damaged(errors.New("it is cut off before the line SV"))
}

// model builds the model whose support vectors start at lines[first].
func (h *libsvmHeader) model(lines []string, first int) (*Model, error) {
	kernel, kind := strings.Join(h.fields["kernel_type"], " "), strings.Join(h.fields["svm_type"], " ")
	if kernel == "precomputed" {
		return nil, errors.New("a LIBSVM model with a precomputed kernel holds neither its kernel nor its points; use svm-predict, or train with kexpr fit svm")
	}
	m := &Model{Version: Version, Kind: Classifier, Kernel: h.kernel(kernel), Columns: columns.Layout{Sparse: true, Base: 1, MayWiden: true}}
	classes, total := h.counts("nr_class", 1)[0], h.counts("total_sv", 1)[0]
	if classes < 2 && h.err == nil {
		return nil, errors.New("the model was trained on one class only, so it decides nothing")
	}
	for _, rho := range h.numbers("rho", len(h.fields["rho"])) {
		m.Intercepts = append(m.Intercepts, -rho)
	}
	switch kind {
	case "c_svc", "nu_svc":
		if h.numbers("label", classes); h.err == nil {
			m.Counts = h.counts("nr_sv", classes)
		}
		for _, label := range h.fields["label"] {
			m.Classes = append(m.Classes, Class(label))
		}
		if pairs := len(m.Intercepts); h.fields["probA"] != nil {
			m.Probability = &Probability{Slopes: h.numbers("probA", pairs), Offsets: h.numbers("probB", pairs)}
		}
	case "one_class":
		m.Classes, m.Counts = []string{"1", "-1"}, []int{total, 0}
		if marks := len(h.fields["prob_density_marks"]); marks > 0 {
			m.Probability = &Probability{Marks: h.numbers("prob_density_marks", marks)}
		}
	case "epsilon_svr", "nu_svr":
		m.Kind = Regression
	default:
		h.fail("svm_type %.20q is not one of LIBSVM's", kind)
	}
	if h.err != nil {
		return nil, damaged(h.err)
	}
	if err := m.readVectors(lines, first, total, classes-1); err != nil {
		return nil, damaged(err)
	}
	return m, nil
}

func (h *libsvmHeader) fail(format string, args ...any) {
	if h.err == nil {
		h.err = fmt.Errorf(format, args...)
	}
}

func (h *libsvmHeader) kernel(name string) string {
	arguments, ok := libsvmKernels[name]
	if !ok {
		h.fail("kernel_type %.20q is not one of LIBSVM's", name)
	}
	call := name + "(x, y"
	for _, key := range arguments {
		call += fmt.Sprintf(", %s = %v", key, h.numbers(key, 1)[0])
	}
	return call + ")"
}

// numbers returns the n values of a line. If there are not n, it returns a single 0.
func (h *libsvmHeader) numbers(key string, n int) []float64 {
	var values []float64
	for _, word := range h.fields[key] {
		value, ok := finite(word)
		if !ok { // svm-train itself writes nan for some degenerate problems
			h.fail("%s has %.20q, which is not a finite number", key, word)
		}
		values = append(values, value)
	}
	if n == 0 || len(values) != n {
		h.fail("the header needs a line %s with %d of its numbers", key, max(n, 1))
		return []float64{0}
	}
	return values
}

func (h *libsvmHeader) counts(key string, n int) (counts []int) {
	for _, value := range h.numbers(key, n) {
		if value < 0 || value > maxCount || value != math.Trunc(value) {
			h.fail("%s has %v, which is not a count", key, value)
		}
		counts = append(counts, int(value))
	}
	return counts
}

// readVectors gives the model its weights and points from the lines after "SV".
func (m *Model) readVectors(lines []string, first, total, weights int) error {
	points := csr.New(0, 0)
	m.Weights.Cols = weights
	for i, line := range lines[first:] {
		if words := strings.Fields(line); len(words) > 0 {
			if err := m.readVector(points, words); err != nil {
				return fmt.Errorf("line %d: %w", first+i+1, err)
			}
		}
	}
	if points.Rows != total {
		return fmt.Errorf("total_sv is %d, but it has %d support vectors", total, points.Rows)
	}
	// LIBSVM ends each line with a space, so its lack shows a number that was cut short.
	last := len(lines) - 1
	if total > 1 && lines[last] != "" && !strings.HasSuffix(lines[last], " ") && strings.HasSuffix(lines[last-1], " ") {
		return fmt.Errorf("line %d seems to be cut off; if it is whole, end it with a line break", last+1)
	}
	if total == 0 { // a regression whose tube holds every point is a constant
		points.Append(nil, nil)
		m.Weights = NewMatrix(1, 1)
	}
	for at := range points.Columns {
		points.Columns[at] -= m.Columns.Base
	}
	points.Cols = max(points.Cols, 2) - m.Columns.Base
	m.Columns.Width, m.Points = points.Cols, Compressed(points)
	return nil
}

// readVector reads weights and then index:value pairs. Indices count from 1 unless one of them is 0.
func (m *Model) readVector(points *csr.Matrix, words []string) error {
	if len(words) < m.Weights.Cols {
		return fmt.Errorf("a support vector needs %d weights", m.Weights.Cols)
	}
	for _, word := range words[:m.Weights.Cols] {
		weight, ok := finite(word)
		if !ok {
			return fmt.Errorf("%.20q is not a weight", word)
		}
		m.Weights.Data = append(m.Weights.Data, weight)
	}
	var row rt.SparseRow
	for i, word := range words[m.Weights.Cols:] {
		before, after, _ := strings.Cut(word, ":")
		index, err := strconv.ParseUint(before, 10, 30)
		value, ok := finite(after)
		if err != nil || !ok || i > 0 && int(index) <= row.Columns[i-1] {
			return fmt.Errorf("%.20q is not index:value with a rising index", word)
		}
		row.Columns, row.Values = append(row.Columns, int(index)), append(row.Values, value)
		m.Columns.Base, points.Cols = min(m.Columns.Base, int(index)), max(points.Cols, int(index)+1)
	}
	m.Weights.Rows++
	points.Append(row.Columns, row.Values)
	return nil
}
