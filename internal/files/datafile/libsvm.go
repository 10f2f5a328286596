package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kexpr/kexpr/internal/fault"
)

// A number and then a pair, or any label and then nothing but pairs.
var sparseRow = regexp.MustCompile(`^[-+−]?[\d.][\d.,eE]*\s+(qid|-?\d+):[^:\s]*(\s|$)|^[^\s:,;]+(\s+(qid|\d+):[-+.\deE]+)+\s*(#|$)|^\d+:[-+.\deE]+(\s+\d+:[-+.\deE]+)+\s*(#|$)`)

// isLIBSVM tells the format by its index:value pairs. Only a file of bare
// labels, which looks like one column, needs to be named as LIBSVM's.
func isLIBSVM(sample [][]byte, named bool) bool {
	var pairs, bare, others int
	for _, line := range sample {
		line, _, _ = bytes.Cut(line, []byte("#"))
		switch line = trimBlanks(line); {
		case len(line) == 0, isComment(line):
		case bytes.IndexByte(line, ':') >= 0 && sparseRow.Match(line):
			pairs++
		case isNumeric(line):
			bare++
		default:
			others++
		}
		if pairs+others == maxVoters {
			break
		}
	}
	if pairs > 0 || others > 0 || bare == 0 {
		return pairs > 0 && pairs >= others
	}
	return named
}

// readLIBSVM reads the rows into d.Entries, for dataset.Densify.
func readLIBSVM(d *Data, lines *lines, req request) error {
	d.places.unit = "line"
	d.sparse = newSparseRows()
	var (
		row    = sparseRowBuffer{classes: classes{}}
		labels pile[string]
	)
	for line, ok := lines.next(); ok; line, ok = lines.next() {
		if isComment(line) {
			continue
		}
		complete, err := row.parse(line, req.DropMissing)
		switch {
		case err != nil:
			return fmt.Errorf("line %d: %w", lines.number, err)
		case row.blank:
		case !complete:
			d.drop()
		default:
			d.sparse.add(row.indices, row.values, lines.number)
			d.places.add(lines.number)
			labels.add(row.label)
		}
	}
	if err := lines.err(); err != nil {
		return err
	}
	if err := d.countRows(); err != nil {
		return err
	}
	if req.Label != "" {
		d.notef("%v is ignored, since a LIBSVM file has labels of its own", fault.Label)
	}
	return setSparseLabels(d, labels.slice(), req)
}

func setSparseLabels(d *Data, labels []string, req request) error {
	if !slices.ContainsFunc(labels, func(label string) bool { return label != "" }) {
		return nil
	}
	if at := slices.Index(labels, ""); at >= 0 && req.like == nil {
		return fmt.Errorf("%s has no label, though other lines have", d.places.of(at))
	}
	// A title of one word would pass for a point at the origin.
	if first := labels[0]; d.sparse.startsEmpty() && first != "" && isText(first) && !slices.Contains(labels[1:], first) {
		return fmt.Errorf("%s has only the word %q; if it is a title, start it with #", d.places.of(0), shorten(first))
	}
	d.Labels = labels
	return nil
}

// A sparseRowBuffer holds the line last parsed.
type sparseRowBuffer struct {
	blank   bool
	label   string
	indices []uint32
	values  []float64
	tokens  []cell
	classes classes
}

// parse reads a line, and reports whether no value was missing.
func (r *sparseRowBuffer) parse(line []byte, dropMissing bool) (complete bool, err error) {
	if at := bytes.IndexByte(line, '#'); at > 0 && line[at-1] != ':' && len(trimBlanks(line[:at])) > 0 {
		line = line[:at]
	}
	if bytes.IndexByte(line, 0xa0) >= 0 {
		line = []byte(strings.ReplaceAll(toUTF8(line), "\u00a0", " "))
	}
	var open bool
	if r.tokens, open = splitCells(r.tokens[:0], line, spaces); open {
		return false, errors.New("a quote is opened and not closed")
	}
	r.label, r.indices, r.values = "", r.indices[:0], r.values[:0]
	r.blank, complete = record{cells: r.tokens}.isEmpty(), true
	for i, token := range r.tokens {
		name, text, isPair := bytes.Cut(token.text, []byte(":"))
		if i == 0 && !isPair {
			r.label = r.classes.read(name, plainNotation)
			continue
		}
		if isPair && string(name) == "qid" {
			continue
		}
		index, err := strconv.ParseUint(string(name), 10, 31)
		if errors.Is(err, strconv.ErrRange) && isPair {
			return false, fmt.Errorf("index %s makes the file too wide to hold as a dense matrix", shorten(string(name)))
		}
		if err != nil || len(text) == 0 {
			return false, fault.Errorf("%q is not LIBSVM's index:value; if the file is a table, give %v", shorten(cleanText(token.text)), fault.Delimiter)
		}
		value, kind := plainNotation.parse(text)
		switch {
		case kind == word, math.IsInf(value, 0):
			return false, fmt.Errorf("index %d: %q is not a finite number", index, shorten(cleanText(text)))
		case kind == missing && !dropMissing:
			return false, fmt.Errorf("index %d: %w", index, missingValue(cleanText(text)))
		case kind == missing:
			complete = false
		}
		r.indices, r.values = append(r.indices, uint32(index)), append(r.values, value)
	}
	return complete, checkDistinct(r.indices)
}

func checkDistinct(indices []uint32) error {
	if !slices.IsSorted(indices) {
		indices = slices.Sorted(slices.Values(indices))
	}
	for i := 1; i < len(indices); i++ {
		if indices[i] == indices[i-1] {
			return fmt.Errorf("index %d comes twice", indices[i])
		}
	}
	return nil
}
