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

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/fault"
)

// One large index in a small file asks for a huge matrix. These limits refuse
// the text collections for which LIBSVM's format was made, which no dense
// method can handle, before they exhaust the memory.
const (
	maxSparseWidth = 1 << 24
	maxSparseBytes = 4 << 30
)

// sparseRows holds a LIBSVM file's entries until the matrix's shape is known.
type sparseRows struct {
	indices pile[uint32] // each row is one piece of both piles
	values  pile[float64]
	lengths pile[uint32]

	lowest, highest extreme
}

// An extreme is an index and the line where it stands.
type extreme struct{ index, line int }

var (
	// A number and then a pair, or any label and then nothing but pairs.
	sparseRow = regexp.MustCompile(`^[-+−]?[\d.][\d.,eE]*\s+(qid|-?\d+):[^:\s]*(\s|$)|^[^\s:,;]+(\s+(qid|\d+):[-+.\deE]+)+\s*(#|$)|^\d+:[-+.\deE]+(\s+\d+:[-+.\deE]+)+\s*(#|$)`)
)

// isLIBSVM tells the format by its index:value pairs. Only a file of bare
// labels, which looks like one column, needs its name to tell.
func isLIBSVM(sample [][]byte, path string, req request) bool {
	if req.Delimiter != "" {
		return false
	}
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
	return formatNames[extension(path)] == LIBSVM
}

func (d *Data) readLIBSVM(lines *lines, req request) error {
	d.places.unit = "line"
	d.sparse = &sparseRows{lowest: extreme{index: math.MaxInt}, highest: extreme{index: -1}}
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
			d.sparse.add(&row, lines.number)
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
	return d.setSparseLabels(labels.slice(), req)
}

func (d *Data) setSparseLabels(labels []string, req request) error {
	if !slices.ContainsFunc(labels, func(label string) bool { return label != "" }) {
		return nil
	}
	if at := slices.Index(labels, ""); at >= 0 && req.like == nil {
		return fmt.Errorf("%s has no label, though other lines have", d.places.of(at))
	}
	// A title of one word would pass for a point at the origin.
	if first := labels[0]; d.sparse.lengths.blocks[0][0] == 0 && first != "" && isText(first) && !slices.Contains(labels[1:], first) {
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

func (s *sparseRows) add(row *sparseRowBuffer, line int) {
	s.lengths.add(uint32(len(row.indices)))
	if len(row.indices) == 0 {
		return
	}
	s.indices.add(row.indices...)
	s.values.add(row.values...)
	if low := int(slices.Min(row.indices)); low < s.lowest.index {
		s.lowest = extreme{low, line}
	}
	if high := int(slices.Max(row.indices)); high > s.highest.index {
		s.highest = extreme{high, line}
	}
}

// densify turns the LIBSVM files among files into matrices of one base and one
// width. Indices count from 1 unless a file has an index 0.
func densify(req request, files ...*Data) error {
	base, width := 1, 0
	for _, d := range files {
		if d.sparse != nil && d.sparse.lowest.index == 0 {
			base = 0
		}
	}
	if req.like != nil && req.like.Sparse {
		base = req.like.Base
	}
	for _, d := range files {
		if d.sparse != nil {
			width = max(width, d.sparse.highest.index+1-base)
		} else if req.Columns == "" {
			width = max(width, d.Width)
		}
	}
	for _, d := range files {
		if d.sparse == nil {
			continue
		}
		if err := d.densify(req, base, width); err != nil {
			return fmt.Errorf("%s: %w", d.Name, err)
		}
	}
	return nil
}

func (d *Data) densify(req request, base, width int) error {
	if low := d.sparse.lowest; low.index < base {
		return fmt.Errorf("line %d has index 0, but the model's indices count from 1", low.line)
	}
	picked, width, err := d.pickSparse(req, width)
	if err != nil {
		return err
	}
	d.Layout = Layout{Width: width, Sparse: true, Base: base}
	if picked != nil {
		d.Width, d.Picked, d.FileWidth = len(picked), picked, width
	}
	if d.Width == 0 {
		return errors.New("the file has labels but no index:value pairs")
	}
	if d.Width > maxSparseWidth || d.places.rows > maxSparseBytes/8/d.Width {
		return d.tooWide(d.Width)
	}
	d.X = mat.NewDense(d.places.rows, d.Width, nil)
	d.sparse.scatter(d.X, base, picked)
	d.sparse = nil
	return nil
}

// pickSparse returns the columns to keep, or nil for all, and the width of the
// whole, which a model may raise.
func (d *Data) pickSparse(req request, width int) (picked []int, _ int, err error) {
	like := req.like
	if like != nil && like.Sparse {
		picked = like.Picked
		width = max(width, like.FileWidth)
	}
	if req.Columns != "" {
		if width > maxSparseWidth {
			return nil, 0, d.tooWide(width)
		}
		if picked, err = (&heading{width: width}).parseColumns(req.Columns); err != nil {
			return nil, 0, err
		}
	}
	switch {
	case like == nil:
	case len(picked) > 0 && len(picked) != like.Width:
		return nil, 0, fault.Errorf("the model takes %s, but %v gives %d", count(like.Width, "column"), fault.Columns, len(picked))
	case len(picked) > 0:
	case width > like.Width && !like.MayWiden:
		high := d.sparse.highest
		return nil, 0, fault.Errorf("line %d has index %d, which is beyond the model's %s; %v leaves the rest out",
			high.line, high.index, count(like.Width, "column"), fault.Columns.Is(fmt.Sprint(":", like.Width)))
	default:
		return nil, max(width, like.Width), nil
	}
	return picked, width, nil
}

func (d *Data) tooWide(width int) error {
	return fmt.Errorf("too wide to hold as a dense matrix: %s of %d columns would take %.1f GB, and the limits are %.1f GB and %d columns",
		count(d.places.rows, "row"), width, 8e-9*float64(d.places.rows)*float64(width), maxSparseBytes/1e9, maxSparseWidth)
}

// scatter writes the entries into x: all of them, or those in the picked columns.
func (s *sparseRows) scatter(x *mat.Dense, base int, picked []int) {
	targets := map[int][]int{}
	for to, from := range picked {
		targets[from] = append(targets[from], to)
	}
	block, at := 0, 0
	for i, length := range s.lengths.slice() {
		row := x.RawRowView(i)
		for range length {
			if at == len(s.indices.blocks[block]) {
				block, at = block+1, 0
			}
			column, value := int(s.indices.blocks[block][at])-base, s.values.blocks[block][at]
			if at++; picked == nil {
				row[column] = value
				continue
			}
			for _, to := range targets[column] {
				row[to] = value
			}
		}
	}
}
