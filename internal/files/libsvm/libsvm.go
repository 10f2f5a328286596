// Package libsvm reads and writes LIBSVM's rows of index:value pairs.
package libsvm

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
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/scan"
)

// A number and then a pair, or any label and then nothing but pairs.
var sparseRow = regexp.MustCompile(`^[-+−]?[\d.][\d.,eE]*\s+(qid|-?\d+):[^:\s]*(\s|$)|^[^\s:,;]+(\s+(qid|\d+):[-+.\deE]+)+\s*(#|$)|^\d+:[-+.\deE]+(\s+\d+:[-+.\deE]+)+\s*(#|$)`)

var (
	dateAndTime = regexp.MustCompile(`^\d+[-/.]\d+[-/.]\d+\s+\d\d?:\d\d`)
	lonePair    = regexp.MustCompile(`^\s+\d+:[-+.\deE]+\s*$`)

	// statedBase is the comment of scikit-learn's dump_svmlight_file.
	statedBase = regexp.MustCompile(`(?i)^[#\s]*column\s+indices\s+are\s+(zero|one)-based`)
)

// Is tells the format by its index:value pairs. Only a file of bare
// labels, which looks like one column, needs to be named as LIBSVM's.
func Is(sample [][]byte, named bool) bool {
	var pairs, bare, others int
	for _, line := range sample {
		line, _, _ = bytes.Cut(line, []byte("#"))
		unlabelled := len(line) < 80 && lonePair.Match(line)
		switch line = scan.TrimBlanks(line); {
		case len(line) == 0, scan.IsComment(line), unlabelled:
		case bytes.IndexByte(line, ':') >= 0 && sparseRow.Match(line) && !dateAndTime.Match(line):
			pairs++
		case scan.IsNumeric(line):
			bare++
		default:
			others++
		}
		if pairs+others == scan.MaxVoters {
			break
		}
	}
	if pairs > 0 || others > 0 || bare == 0 {
		return pairs > 0 && pairs >= others
	}
	return named
}

// Read reads the rows into d.Entries, for dataset.Settle.
func Read(d *dataset.Data, lines *scan.Lines, req dataset.Request) error {
	if req.HasCategories() {
		return fault.Errorf("LIBSVM's rows have no columns of categories, which %v, %v and a model fitted with them need", fault.OneHot, fault.Categorical)
	}
	d.Places.Unit = "line"
	d.Entries = dataset.NewSparseRows()
	var (
		row    = parser{classes: scan.Classes{}}
		labels dataset.Pile[string]
	)
	for line, ok := lines.Next(); ok; line, ok = lines.Next() {
		if scan.IsComment(line) {
			if err := heedBase(d, line); err != nil {
				return fmt.Errorf("line %d: %w", lines.Number, err)
			}
			continue
		}
		complete, err := row.parse(line, req.DropMissing)
		switch {
		case err != nil:
			return fmt.Errorf("line %d: %w", lines.Number, err)
		case row.blank:
		case !complete:
			d.Drop()
		default:
			d.Entries.Add(row.indices, row.values, lines.Number)
			d.Places.Add(lines.Number)
			labels.Add(row.label)
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	if err := d.CountRows(); err != nil {
		return err
	}
	if req.Label != "" {
		d.Notef("%v is ignored, since a LIBSVM file has labels of its own", fault.Label)
	}
	return setLabels(d, labels.Slice(), req)
}

func heedBase(d *dataset.Data, comment []byte) error {
	match := statedBase.FindSubmatch(comment)
	if match == nil {
		return nil
	}
	base := 1
	if bytes.EqualFold(match[1], []byte("zero")) {
		base = 0
	}
	if d.Stated.Base != nil && *d.Stated.Base != base {
		return errors.New("one part of the file counts its indices from 0, and another from 1")
	}
	d.Stated.Base = &base
	return nil
}

func isSet(label string) bool { return strings.Contains(label, ",") }

// CheckLabels fails if a row has several labels or none, so that none can be predicted.
func CheckLabels(d *dataset.Data) error {
	if at := slices.IndexFunc(d.LabelSets, isSet); at >= 0 {
		return fmt.Errorf("%s has several labels (%s): the file is multi-label, and a model takes one label a row; fit one for each label",
			d.Where(at), fault.Shorten(d.LabelSets[at]))
	}
	if at := slices.Index(d.LabelSets, ""); at >= 0 {
		return fmt.Errorf("%s has no label, though other lines have, as in a multi-label file; a model takes one label a row", d.Where(at))
	}
	return nil
}

func setLabels(d *dataset.Data, labels []string, req dataset.Request) error {
	if !slices.ContainsFunc(labels, func(label string) bool { return label != "" }) {
		return nil
	}
	// A title of one word would pass for a point at the origin.
	if first := labels[0]; d.Entries.StartsEmpty() && first != "" && scan.IsText(first) && !slices.Contains(labels[1:], first) {
		return fmt.Errorf("%s has only the word %q; if it is a title, start it with #", d.Places.Of(0), fault.Shorten(first))
	}
	if slices.ContainsFunc(labels, isSet) || req.Like == nil && slices.Contains(labels, "") {
		d.LabelSets = labels
	} else {
		d.Labels = labels
	}
	return nil
}

// A parser holds the line last parsed.
type parser struct {
	blank   bool
	label   string
	indices []uint32
	values  []float64
	tokens  []scan.Cell
	classes scan.Classes
}

// parse reads a line, and reports whether no value was missing.
func (r *parser) parse(line []byte, dropMissing bool) (complete bool, err error) {
	if at := bytes.IndexByte(line, '#'); at > 0 && line[at-1] != ':' && len(scan.TrimBlanks(line[:at])) > 0 {
		line = line[:at]
	}
	var open bool
	if r.tokens, open = scan.SplitCells(r.tokens[:0], scan.PlainSpaces(line), scan.Spaces); open {
		return false, errors.New("a quote is opened and not closed")
	}
	r.label, r.indices, r.values = "", r.indices[:0], r.values[:0]
	r.blank, complete = scan.Record{Cells: r.tokens}.IsEmpty(), true
	for i, token := range r.tokens {
		name, text, isPair := bytes.Cut(token.Text, []byte(":"))
		if i == 0 && !isPair {
			r.label = r.classes.Read(name, scan.Plain)
			continue
		}
		if isPair && string(name) == "qid" {
			continue
		}
		index, err := strconv.ParseUint(string(name), 10, 31)
		if errors.Is(err, strconv.ErrRange) && isPair {
			return false, fmt.Errorf("index %s makes the file too wide; indices must be below 2^31", fault.Shorten(string(name)))
		}
		if err != nil || len(text) == 0 {
			return false, fault.Errorf("%q is not LIBSVM's index:value; if the file is a table, give %v", fault.Shorten(scan.Clean(token.Text)), fault.Delimiter)
		}
		value, kind := scan.Plain.Parse(text)
		switch {
		case kind == scan.Word, math.IsInf(value, 0):
			return false, fmt.Errorf("index %d: %q is not a finite number", index, fault.Shorten(scan.Clean(text)))
		case kind == scan.Missing && !dropMissing:
			return false, fmt.Errorf("index %d: %w", index, dataset.MissingValue(scan.Clean(text)))
		case kind == scan.Missing:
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
