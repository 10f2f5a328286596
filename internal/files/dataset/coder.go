package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/files/scan"
	"github.com/kexpr/kexpr/internal/rt"
)

// A Look is what the cells of a column seem to be.
type Look int

const (
	Numbers Look = iota
	Dates
	Truths
	Words
	Empty
)

// LookOf returns the look of a cell that is no number.
func LookOf(word string) Look {
	if _, ok := rt.Truth(word); ok {
		return Truths
	}
	if _, ok := rt.Days(word); ok || slashedDate.MatchString(word) {
		return Dates
	}
	return Words
}

func (h *Heading) look(at int) Look {
	if h.Looks == nil {
		return Numbers
	}
	return h.Looks[at]
}

// truth is a kind that no model keeps, since 1 and True mean the same in any file.
const truth columns.Kind = "truth"

// A Coder reads a column that is not plain numbers. Categories get codes in the
// order in which they come, until [Settle] has seen them all.
type Coder struct {
	kind       columns.Kind
	categories []string
	codes      map[string]int
	kept       int  // the first so many stay, even if no row has them
	closed     bool // and they are all that the model knows
}

// HasCategories reports whether the cells are categories, which may be any text.
func (c *Coder) HasCategories() bool {
	return c != nil && (c.kind == columns.OneHot || c.kind == columns.Categorical)
}

// Declare adds categories that a file lists beforehand.
func (c *Coder) Declare(categories []string) {
	if c.HasCategories() && c.categories == nil {
		for _, category := range categories {
			c.code(category)
		}
		c.kept = len(c.categories)
	}
}

func (c *Coder) code(text string) float64 {
	text = rt.Category(text)
	code, seen := c.codes[text]
	if !seen {
		code, c.categories = len(c.categories), append(c.categories, text)
		c.codes[text] = code
	}
	return float64(code)
}

var (
	slashedDate = regexp.MustCompile(`^\d\d?[-/.]\d\d?[-/.](\d\d){1,2}($|[ T,])`)
	timeOfDay   = regexp.MustCompile(`^T?\d\d?:\d\d`)
)

// Read returns the value of a cell that is not missing.
func (c *Coder) Read(text string) (float64, error) {
	if c.HasCategories() {
		return c.code(text), nil
	}
	if c.kind == truth {
		if value, ok := rt.Truth(text); ok {
			return value, nil
		}
		if value, ok := scan.ParsePlain([]byte(text), '.'); ok && (value == 0 || value == 1) {
			return value, nil
		}
		return 0, fmt.Errorf("%q is neither True nor False, as the rest of its column is", fault.Shorten(text))
	}
	if days, ok := rt.Days(text); ok {
		return days, nil
	}
	return 0, cmp.Or(AmbiguousTime(text), fmt.Errorf("%q is not a date of ISO 8601, such as 2024-02-29 or 2024-02-29T13:30:00+01:00", fault.Shorten(text)))
}

// AmbiguousTime explains a date or a time that cannot be placed. It returns nil for other text.
func AmbiguousTime(text string) error {
	switch {
	case slashedDate.MatchString(text):
		return fmt.Errorf("dates like %q have the day first in some countries and the month first in others; save them as YYYY-MM-DD (ISO 8601)", fault.Shorten(text))
	case timeOfDay.MatchString(text):
		return fmt.Errorf("%q is a time with no date; save it with one, as in 2024-02-29T13:30 (ISO 8601), or as a number", fault.Shorten(text))
	}
	return nil
}

var kindOptions = map[columns.Kind]fault.Option{columns.OneHot: fault.OneHot, columns.Categorical: fault.Categorical}

// chooseCategories adds the columns that the user calls categories, and returns their kinds.
func (h *Heading) chooseCategories(s *Selection, req Request) (map[int]columns.Kind, error) {
	asked := map[int]columns.Kind{}
	var named []int
	for _, given := range []struct {
		kind columns.Kind
		list string
	}{{columns.OneHot, req.OneHot}, {columns.Categorical, req.Categorical}} {
		if given.list == "" {
			continue
		}
		positions, err := h.parseColumns(kindOptions[given.kind], given.list)
		if err != nil {
			return nil, err
		}
		for _, at := range positions {
			switch {
			case at == s.Label:
				return nil, fault.Errorf("%v: column %s holds the labels", kindOptions[given.kind], h.Describe(at))
			case asked[at] == "":
				asked[at], named = given.kind, append(named, at)
			case asked[at] != given.kind:
				return nil, fault.Errorf("column %s is in both %v and %v", h.Describe(at), fault.OneHot, fault.Categorical)
			}
		}
	}
	if s.Columns = append(s.Columns, without(named, s.Columns...)...); s.Automatic {
		slices.Sort(s.Columns)
	}
	return asked, nil
}

// chooseCoders decides how each chosen column is read: as the model or the first
// file has it, or else as the user asks, or else as it looks.
func (h *Heading) chooseCoders(s *Selection, asked map[int]columns.Kind, req Request, d *Data) error {
	coders, follows := make([]*Coder, len(s.Columns)), req.Like != nil || req.First != nil && req.First.Entries == nil
	if req.Like != nil && req.Like.Coded != nil {
		for i, field := range req.Like.Fields() {
			if field.Kind != "" {
				coders[i] = &Coder{kind: field.Kind, codes: map[string]int{}, closed: true}
				coders[i].Declare(field.Categories)
			}
		}
	} else if first := req.First; first != nil && first.coders != nil {
		if len(first.coders) != len(coders) {
			return fault.Errorf("it has %s to use, but %s has %d; choose the same ones with %v", fault.Count(len(coders), "column"), first.Name, len(first.coders), fault.Columns)
		}
		copy(coders, first.coders)
	}
	var dates []int
	for i, at := range s.Columns {
		if coders[i] != nil && coders[i].kind == truth {
			coders[i] = nil
		}
		switch isWeight := req.Weight != "" && i == len(coders)-1; {
		case asked[at] != "" && isWeight:
			return fault.Errorf("%v: column %s holds the weights", kindOptions[asked[at]], h.Describe(at))
		case asked[at] != "" && req.Like != nil && (coders[i] == nil || coders[i].kind != asked[at]):
			return fault.Errorf("%v: the model was not fitted so on column %s; it keeps its own categories, and needs no option", kindOptions[asked[at]], h.Describe(at))
		case coders[i] != nil:
		case asked[at] != "" && (req.First == nil || req.First.coders == nil):
			coders[i] = &Coder{kind: asked[at], codes: map[string]int{}}
		case h.look(at) == Truths:
			coders[i] = &Coder{kind: truth}
		case h.look(at) == Dates && !follows && !isWeight:
			coders[i], dates = &Coder{kind: columns.Date}, append(dates, at)
		}
	}
	if len(dates) > 0 {
		d.Notef("the dates in column %s are read as days since 1970-01-01, in UTC unless they have a zone", h.List(dates))
	}
	if slices.ContainsFunc(coders, func(c *Coder) bool { return c != nil }) {
		s.Coders, d.coders = coders, coders
	}
	return nil
}

// Advise says how columns that were left out can be used, as the end of a message.
func (h *Heading) Advise(s Selection, leftOut []int) error {
	like := func(looks ...Look) []int {
		return slices.DeleteFunc(slices.Clone(leftOut), func(at int) bool { return !slices.Contains(looks, h.look(at)) })
	}
	advice := errors.New("")
	if named := like(Dates, Truths); len(named) > 0 {
		advice = fault.Errorf("; dates, True and False are used when they are named, as in %v", fault.Columns.Is(h.spell(append(named, s.Columns...))))
	}
	if words := like(Words); len(words) > 0 {
		advice = fault.Errorf("%v; for categories, give %v", advice, fault.OneHot.Is(h.spell(words[:1])))
	}
	return advice
}

var plainName = regexp.MustCompile(`^[\pL_][\pL\d_.]*$`)

// spell writes the start of a list of columns as a user would type it.
func (h *Heading) spell(positions []int) string {
	const most = 6
	var items []string
	for _, at := range positions[:min(len(positions), most)] {
		if h.Names != nil && plainName.MatchString(h.Names[at]) && h.find(h.Names[at : at+1])[0] == at {
			items = append(items, h.Names[at])
		} else {
			items = append(items, strconv.Itoa(at))
		}
	}
	if len(positions) > most {
		items = append(items, "...")
	}
	return strings.Join(items, ",")
}
