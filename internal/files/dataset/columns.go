package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/files/scan"
	"github.com/kexpr/kexpr/internal/memory"
)

// A Heading describes the columns that a file offers.
type Heading struct {
	Width   int
	Names   []string // nil without a header
	Guessed bool     // the names come from a comment, which may be mere prose
	Numeric []int    // the columns that are used unless the user chooses
	Index   bool     // column 0 holds row numbers
	Looks   []Look   // what each column holds; nil if all hold numbers

	exact, folded map[string]int // the positions of Names, once they are needed
}

// Span lists the positions from one to the other, half open.
func Span(from, to int) []int {
	positions := make([]int, to-from)
	for i := range positions {
		positions[i] = from + i
	}
	return positions
}

// A Selection says which columns to read.
type Selection struct {
	Columns   []int
	Label     int      // -1 for none
	Automatic bool     // the user did not name the columns, so must hear of those left out
	Coders    []*Coder // for each of Columns, nil for plain numbers; or nil for all
}

// Choose applies Options.Columns and Label, and matches a model or a first file.
func (h *Heading) Choose(req Request, d *Data) (Selection, error) {
	s := Selection{Columns: h.Numeric, Automatic: req.Columns == ""}
	var err error
	if s.Label, err = h.chooseLabel(req); err != nil {
		return s, err
	}
	if !s.Automatic {
		if s.Columns, err = h.parseColumns(fault.Columns, req.Columns); err != nil {
			return s, err
		}
	}
	s.Columns = without(s.Columns, s.Label)
	asked, err := h.chooseCategories(&s, req)
	if err != nil {
		return s, err
	}
	switch {
	case req.Weight != "":
		err = h.chooseWeight(&s, req.Weight)
	case req.Like != nil:
		err = h.matchModel(&s, req, d)
	case req.First != nil:
		err = h.matchFile(&s, req.First, d)
	}
	if err == nil && len(s.Columns) == 0 {
		err = fault.Errorf("no column of numbers is left to use%v", h.Advise(s, h.Unused(s)))
	}
	if err == nil {
		err = h.chooseCoders(&s, asked, req, d)
	}
	return s, err
}

// Unused returns the columns that are neither coordinates nor labels.
func (h *Heading) Unused(s Selection) []int {
	return without(without(Span(0, h.Width), s.Columns...), s.Label)
}

// without returns the positions that are not among those to remove.
func without(positions []int, remove ...int) []int {
	remove = slices.Sorted(slices.Values(remove))
	return slices.DeleteFunc(slices.Clone(positions), func(at int) bool {
		_, found := slices.BinarySearch(remove, at)
		return found
	})
}

func (h *Heading) chooseLabel(req Request) (int, error) {
	if req.Label == "" {
		if req.Like != nil && req.Like.Label != "" {
			if at := h.find([]string{req.Like.Label})[0]; at >= 0 {
				return at, nil
			}
		}
		return -1, nil
	}
	at, err := h.position(req.Label)
	if err != nil && req.First != nil {
		return -1, nil // only the first file's labels are needed
	}
	if err != nil {
		return -1, fault.Errorf("%v: %w", fault.Label, err)
	}
	return at, nil
}

// find returns the position of each name: absent if there is none, and repeated
// if there are several. Letter case counts only where it tells columns apart.
func (h *Heading) find(names []string) []int {
	enter := func(index map[string]int, name string, at int) {
		if _, seen := index[name]; seen {
			at = repeated
		}
		index[name] = at
	}
	if h.exact == nil {
		h.exact, h.folded = map[string]int{}, map[string]int{}
		for at, name := range h.Names {
			enter(h.exact, name, at)
			enter(h.folded, strings.ToLower(name), at)
		}
	}
	positions := make([]int, len(names))
	for i, name := range names {
		name = scan.Clean([]byte(name))
		at, ok := h.exact[name]
		if !ok {
			at, ok = h.folded[strings.ToLower(name)]
		}
		if !ok {
			at = absent
		}
		positions[i] = at
	}
	return positions
}

const (
	absent   = -1
	repeated = -2
)

// position resolves a name, or else a position from 0.
func (h *Heading) position(item string) (int, error) {
	switch at := h.find([]string{item})[0]; {
	case at == repeated:
		return 0, fmt.Errorf("several columns are named %q; give a position from 0", item)
	case at >= 0:
		return at, nil
	}
	at, err := strconv.Atoi(strings.TrimSpace(item))
	switch {
	case err == nil && 0 <= at && at < h.Width:
		return at, nil
	case err == nil:
		return 0, fmt.Errorf("there is no column %d; positions run from 0 to %d", at, h.Width-1)
	case h.Names == nil:
		return 0, fmt.Errorf("there is no column %q, since the file has no header; give a position from 0 to %d", item, h.Width-1)
	}
	return 0, fmt.Errorf("there is no column %q; the columns are %s", item, fault.Listed(h.Width, h.Describe))
}

// parseColumns reads a list such as Options.Columns. A name that holds a comma goes in double quotes.
func (h *Heading) parseColumns(option fault.Option, list string) ([]int, error) {
	if at := h.find([]string{list})[0]; at >= 0 {
		return []int{at}, nil
	}
	items, open := scan.SplitCells(nil, []byte(list), ',')
	if open {
		return nil, fault.Errorf("%v: a quote is opened and not closed", option)
	}
	var columns []int
	for _, item := range items {
		positions, err := h.parseItem(string(item.Text))
		if err != nil {
			return nil, fault.Errorf("%v: %w", option, err)
		}
		columns = append(columns, positions...)
	}
	return columns, nil
}

// parseItem reads one column, the inclusive range A-B, or the half-open range
// A:B, which is written as in the language. Either may leave its end out.
func (h *Heading) parseItem(item string) ([]int, error) {
	at, notOne := h.position(item)
	if notOne == nil {
		return []int{at}, nil
	}
	for i, mark := range item {
		if mark != ':' && (mark != '-' || i == 0) {
			continue
		}
		from, to := 0, h.Width
		var errFrom, errTo error
		if i > 0 {
			from, errFrom = h.position(item[:i])
		}
		if end := item[i+1:]; end != "" && (mark == '-' || end != strconv.Itoa(h.Width)) {
			if to, errTo = h.position(end); mark == '-' {
				to++
			}
		}
		switch {
		case errFrom != nil:
		case errTo != nil:
			notOne = errTo
		case from >= to:
			return nil, fmt.Errorf("the range %s holds no column", item)
		default:
			if err := memory.Check("the range "+item, 24*float64(to-from)); err != nil {
				return nil, err
			}
			return Span(from, to), nil
		}
	}
	return nil, notOne
}

// Describe names a column by its position and, if it has one, its name.
func (h *Heading) Describe(at int) string {
	if h.Names == nil {
		return describe(at, "")
	}
	return describe(at, h.Names[at])
}

func describe(at int, name string) string {
	if name == "" {
		return strconv.Itoa(at)
	}
	return fmt.Sprintf("%d (%s)", at, shown(name))
}

func (h *Heading) List(positions []int) string { return fault.List(positions, h.Describe) }

func (h *Heading) namesOf(positions []int) []string {
	if h.Names == nil {
		return nil
	}
	names := make([]string, len(positions))
	for i, at := range positions {
		names[i] = h.Names[at]
	}
	return names
}

func (h *Heading) Layout(s Selection) columns.Layout {
	l := columns.Layout{Width: len(s.Columns), Names: h.namesOf(s.Columns)}
	if s.Coders != nil || len(s.Columns) != h.Width || !slices.IsSorted(s.Columns) || len(slices.Compact(slices.Clone(s.Columns))) != h.Width {
		l.Picked, l.FileWidth = s.Columns, h.Width
	}
	if s.Label >= 0 {
		l.LabelAt, l.FileWidth = &s.Label, h.Width
		if h.Names != nil {
			l.Label = h.Names[s.Label]
		}
	}
	return l
}
