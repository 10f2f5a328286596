package datafile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/columns"
)

// A heading describes the columns that a file offers.
type heading struct {
	width   int
	names   []string // nil without a header
	guessed bool     // the names come from a comment, which may be mere prose
	numeric []int    // the columns that are used unless the user chooses
	index   bool     // column 0 holds row numbers
}

func plainHeading(width int) heading { return heading{width: width, numeric: span(0, width)} }

func span(from, to int) []int {
	positions := make([]int, to-from)
	for i := range positions {
		positions[i] = from + i
	}
	return positions
}

// A selection says which columns to read.
type selection struct {
	columns   []int
	label     int  // -1 for none
	automatic bool // the user did not name the columns, so must hear of those left out
}

// choose applies Options.Columns and Label, and matches a model or a first file.
func (h *heading) choose(req request, d *Data) (selection, error) {
	s := selection{columns: h.numeric, automatic: req.Columns == ""}
	var err error
	if s.label, err = h.chooseLabel(req); err != nil {
		return s, err
	}
	if !s.automatic {
		if s.columns, err = h.parseColumns(req.Columns); err != nil {
			return s, err
		}
	}
	s.columns = without(s.columns, s.label)
	switch {
	case req.like != nil:
		err = h.matchModel(&s, req, d)
	case req.first != nil:
		err = h.matchFile(&s, req.first, d)
	}
	if err == nil && len(s.columns) == 0 {
		err = errors.New("no column of numbers is left to use")
	}
	return s, err
}

// without returns the positions that are not among those to remove.
func without(positions []int, remove ...int) []int {
	remove = slices.Sorted(slices.Values(remove))
	return slices.DeleteFunc(slices.Clone(positions), func(at int) bool {
		_, found := slices.BinarySearch(remove, at)
		return found
	})
}

func (h *heading) chooseLabel(req request) (int, error) {
	if req.Label == "" {
		if req.like != nil && req.like.Label != "" {
			if at := h.find([]string{req.like.Label})[0]; at >= 0 {
				return at, nil
			}
		}
		return -1, nil
	}
	at, err := h.position(req.Label)
	if err != nil && req.first != nil {
		return -1, nil // only the first file's labels are needed
	}
	if err != nil {
		return -1, fault.Errorf("%v: %w", fault.Label, err)
	}
	return at, nil
}

// find returns the position of each name: absent if there is none, and repeated
// if there are several. Letter case counts only where it tells columns apart.
func (h *heading) find(names []string) []int {
	exact, folded := map[string]int{}, map[string]int{}
	enter := func(index map[string]int, name string, at int) {
		if _, seen := index[name]; seen {
			at = repeated
		}
		index[name] = at
	}
	for at, name := range h.names {
		enter(exact, name, at)
		enter(folded, strings.ToLower(name), at)
	}
	positions := make([]int, len(names))
	for i, name := range names {
		name = cleanText([]byte(name))
		at, ok := exact[name]
		if !ok {
			at, ok = folded[strings.ToLower(name)]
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
func (h *heading) position(item string) (int, error) {
	switch at := h.find([]string{item})[0]; {
	case at == repeated:
		return 0, fmt.Errorf("several columns are named %q; give a position from 0", item)
	case at >= 0:
		return at, nil
	}
	at, err := strconv.Atoi(strings.TrimSpace(item))
	switch {
	case err == nil && 0 <= at && at < h.width:
		return at, nil
	case err == nil:
		return 0, fmt.Errorf("there is no column %d; positions run from 0 to %d", at, h.width-1)
	case h.names == nil:
		return 0, fmt.Errorf("there is no column %q, since the file has no header; give a position from 0 to %d", item, h.width-1)
	}
	return 0, fmt.Errorf("there is no column %q; the columns are %s", item, h.list(span(0, h.width)))
}

// parseColumns reads Options.Columns. A name that holds a comma goes in double quotes.
func (h *heading) parseColumns(option string) ([]int, error) {
	if at := h.find([]string{option})[0]; at >= 0 {
		return []int{at}, nil
	}
	items, open := splitCells(nil, []byte(option), ',')
	if open {
		return nil, fault.Errorf("%v: a quote is opened and not closed", fault.Columns)
	}
	var columns []int
	for _, item := range items {
		positions, err := h.parseItem(string(item.text))
		if err != nil {
			return nil, fault.Errorf("%v: %w", fault.Columns, err)
		}
		columns = append(columns, positions...)
	}
	return columns, nil
}

// parseItem reads one column, the inclusive range A-B, or the half-open range
// A:B, which is written as in the language. Either may leave its end out.
func (h *heading) parseItem(item string) ([]int, error) {
	at, notOne := h.position(item)
	if notOne == nil {
		return []int{at}, nil
	}
	for i, mark := range item {
		if mark != ':' && (mark != '-' || i == 0) {
			continue
		}
		from, to := 0, h.width
		var errFrom, errTo error
		if i > 0 {
			from, errFrom = h.position(item[:i])
		}
		if end := item[i+1:]; end != "" && (mark == '-' || end != strconv.Itoa(h.width)) {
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
			return span(from, to), nil
		}
	}
	return nil, notOne
}

// describe names a column by its position and, if it has one, its name.
func (h *heading) describe(at int) string {
	if h.names == nil || h.names[at] == "" {
		return strconv.Itoa(at)
	}
	return fmt.Sprintf("%d (%s)", at, quoteOdd(shorten(h.names[at])))
}

func (h *heading) list(positions []int) string { return listSome(positions, h.describe) }

func (h *heading) namesOf(positions []int) []string {
	if h.names == nil {
		return nil
	}
	names := make([]string, len(positions))
	for i, at := range positions {
		names[i] = h.names[at]
	}
	return names
}

func (h *heading) layout(s selection) columns.Layout {
	l := columns.Layout{Width: len(s.columns), Names: h.namesOf(s.columns)}
	if len(s.columns) != h.width || !slices.IsSorted(s.columns) || len(slices.Compact(slices.Clone(s.columns))) != h.width {
		l.Picked, l.FileWidth = s.columns, h.width
	}
	if s.label >= 0 {
		l.LabelAt, l.FileWidth = &s.label, h.width
		if h.names != nil {
			l.Label = h.names[s.label]
		}
	}
	return l
}
