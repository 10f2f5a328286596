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
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n")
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
	m := &Model{Version: Version, Kind: Classifier, Kernel: h.kernel(kernel)}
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
	vectors, err := parseVectors(lines, first, total, classes-1)
	if err != nil {
		return nil, damaged(err)
	}
	m.setVectors(vectors)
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

// A sparseVector is a line after "SV": weights, then index:value pairs.
type sparseVector struct {
	weights, values []float64
	indices         []int
}

func parseVectors(lines []string, first, total, weights int) ([]sparseVector, error) {
	var vectors []sparseVector
	for i, line := range lines[first:] {
		if words := strings.Fields(line); len(words) > 0 {
			vector, err := parseVector(words, weights)
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", first+i+1, err)
			}
			vectors = append(vectors, vector)
		}
	}
	if len(vectors) != total {
		return nil, fmt.Errorf("total_sv is %d, but it has %d support vectors", total, len(vectors))
	}
	// LIBSVM ends each line with a space, so its lack shows a number that was cut short.
	last := len(lines) - 1
	if total > 1 && lines[last] != "" && !strings.HasSuffix(lines[last], " ") && strings.HasSuffix(lines[last-1], " ") {
		return nil, fmt.Errorf("line %d seems to be cut off; if it is whole, end it with a line break", last+1)
	}
	return vectors, nil
}

func parseVector(words []string, weights int) (v sparseVector, err error) {
	if len(words) < weights {
		return v, fmt.Errorf("a support vector needs %d weights", weights)
	}
	for _, word := range words[:weights] {
		weight, ok := finite(word)
		if !ok {
			return v, fmt.Errorf("%.20q is not a weight", word)
		}
		v.weights = append(v.weights, weight)
	}
	previous := -1
	for _, word := range words[weights:] {
		before, after, _ := strings.Cut(word, ":")
		index, err := strconv.ParseUint(before, 10, 30)
		value, ok := finite(after)
		if err != nil || !ok || int(index) <= previous {
			return v, fmt.Errorf("%.20q is not index:value with a rising index", word)
		}
		previous = int(index)
		v.indices, v.values = append(v.indices, previous), append(v.values, value)
	}
	return v, nil
}

// setVectors gives the model its points and weights. Indices count from 1 unless one of them is 0.
func (m *Model) setVectors(vectors []sparseVector) {
	if vectors == nil { // a regression whose tube holds every point is a constant
		vectors = []sparseVector{{weights: []float64{0}}}
	}
	base, highest := 1, 1
	for _, v := range vectors {
		if len(v.indices) > 0 {
			base, highest = min(base, v.indices[0]), max(highest, v.indices[len(v.indices)-1])
		}
	}
	m.Columns = columns.Layout{Width: highest + 1 - base, Sparse: true, Base: base, MayWiden: true}
	points := csr.New(m.Columns.Width, 0)
	m.Weights = NewMatrix(len(vectors), len(vectors[0].weights))
	for i, v := range vectors {
		copy(m.Weights.Row(i), v.weights)
		for at := range v.indices {
			v.indices[at] -= base
		}
		points.Append(v.indices, v.values)
	}
	m.Points = Compressed(points)
}
