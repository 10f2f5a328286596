// Package columns describes where in a file the coordinates of its points came from.
package columns

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Layout says where a file's coordinates came from, so that a later file can
// be read the same way. Only Width is required. Model files store it.
type Layout struct {
	Width     int      `json:"width"`
	Names     []string `json:"names,omitempty"`      // of the coordinates, if there was a header
	Label     string   `json:"label,omitempty"`      // the label column's name, if it had one
	LabelAt   *int     `json:"label_at,omitempty"`   // and its position
	Picked    []int    `json:"picked,omitempty"`     // positions of the coordinates, unless all columns in order
	FileWidth int      `json:"file_width,omitempty"` // the number of columns that they were picked from
	Sparse    bool     `json:"sparse,omitempty"`     // the file was in LIBSVM's format
	Base      int      `json:"base,omitempty"`       // and this index was its first column
	MayWiden  bool     `json:"-"`                    // Width is only the last column in which a point is not 0

	Coded   []Coding `json:"coded,omitempty"`   // the columns that were not plain numbers, in order
	Classes []string `json:"classes,omitempty"` // text labels, which LIBSVM's rows number from 1 in this order
}

// Name returns the name of column j, or "x[j]" if it has none. A one-hot
// coordinate is named with its category, as in "town=Oslo".
func (l Layout) Name(j int) string {
	if c := l.CodingOf(j); c.Kind == OneHot {
		return l.plainName(c.At) + "=" + c.Categories[j-c.At]
	}
	return l.plainName(j)
}

func (l Layout) plainName(j int) string {
	if j < len(l.Names) && l.Names[j] != "" {
		return l.Names[j]
	}
	return fmt.Sprintf("x[%d]", j)
}

// Describe says which column of the file each coordinate is.
func (l Layout) Describe() string {
	one, many := "column", "columns"
	if l.Sparse {
		one, many = "index", "indices"
	}
	var parts []string
	for j := 0; j < l.Width; j++ {
		if l.Names != nil && l.Names[j] != "" || l.CodingOf(j).Kind == OneHot {
			parts = append(parts, fmt.Sprintf("x[%d] is %s", j, Shown(l.Name(j))))
			continue
		}
		first := j
		if l.Names == nil && l.Picked == nil {
			j = l.Width - 1
		}
		for l.Names == nil && j+1 < l.Width && l.position(j+1) == l.position(j)+1 {
			j++
		}
		if first == j {
			parts = append(parts, fmt.Sprintf("x[%d] is %s %d", j, one, l.position(j)+l.Base))
		} else {
			parts = append(parts, fmt.Sprintf("x[%d] to x[%d] are %s %d to %d", first, j, many, l.position(first)+l.Base, l.position(j)+l.Base))
		}
	}
	return strings.Join(parts, ", ")
}

// position returns that of coordinate j's column in the file.
func (l Layout) position(j int) int {
	if len(l.Picked) > 0 {
		return l.Picked[j]
	}
	return j
}

// Shown quotes a name or a label if it could break a list or drive the terminal.
func Shown(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r == ',' || !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// Check finds damage in a stored layout, and names the keys of a model file.
func (l Layout) Check() error {
	outside := func(at int) bool { return at < 0 || at >= l.FileWidth }
	switch {
	case l.Width < 1:
		return errors.New(`"columns" has no positive "width"`)
	case len(l.Names) > 0 && len(l.Names) != l.Width:
		return fmt.Errorf(`"columns" has %d names for a width of %d`, len(l.Names), l.Width)
	case len(l.Picked) > 0 && len(l.Picked) != l.Width:
		return fmt.Errorf(`"columns" has %d positions in "picked" for a width of %d`, len(l.Picked), l.Width)
	case slices.ContainsFunc(l.Picked, outside) || l.LabelAt != nil && outside(*l.LabelAt):
		return fmt.Errorf(`"columns" has a position in "picked" or "label_at" outside its "file_width" of %d`, l.FileWidth)
	case l.Base != 0 && l.Base != 1:
		return fmt.Errorf(`"columns" has a "base" of %d, not 0 or 1`, l.Base)
	}
	return l.checkCoded()
}
