package columns

import (
	"errors"
	"fmt"
	"slices"
)

// A Kind is a way in which cells that are not numbers become coordinates.
type Kind string

const (
	Date        Kind = "date"        // days since 1970
	OneHot      Kind = "one-hot"     // a coordinate for each category, of which one is 1
	Categorical Kind = "categorical" // the category's place among them, from 0
)

// A Coding says how one column of a file became the coordinates from At on.
// Each of those has the column's name and position in [Layout.Names] and [Layout.Picked].
type Coding struct {
	At         int      `json:"at"`
	Kind       Kind     `json:"kind"`
	Categories []string `json:"categories,omitempty"`
}

// Width is the number of coordinates.
func (c Coding) Width() int {
	if c.Kind == OneHot {
		return len(c.Categories)
	}
	return 1
}

// A Field is a column of a file that gives coordinates. Its Kind is "" for plain numbers.
type Field struct {
	Coding
	Name     string
	Position int
}

// Fields returns the columns that the coordinates come from, in order.
func (l Layout) Fields() []Field {
	var fields []Field
	for j := 0; j < l.Width; {
		f := Field{Coding: l.CodingOf(j), Position: l.position(j)}
		if len(l.Names) > 0 {
			f.Name = l.Names[j]
		}
		fields, j = append(fields, f), j+f.Width()
	}
	return fields
}

// Uncoded returns the layout of the fields: as if each gave one coordinate.
func (l Layout) Uncoded() Layout {
	if len(l.Coded) == 0 {
		return l
	}
	fields := l.Fields()
	l.Width, l.Coded = len(fields), nil
	l.Names, l.Picked = slices.Clone(l.Names[:min(len(l.Names), l.Width)]), slices.Clone(l.Picked[:min(len(l.Picked), l.Width)])
	for i := range l.Names {
		l.Names[i] = fields[i].Name
	}
	for i := range l.Picked {
		l.Picked[i] = fields[i].Position
	}
	return l
}

// CodingOf returns the coding that coordinate j belongs to. Its Kind is "" if there is none.
func (l Layout) CodingOf(j int) Coding {
	after, _ := slices.BinarySearchFunc(l.Coded, j+1, func(c Coding, at int) int { return c.At - at })
	if after > 0 && j < l.Coded[after-1].At+l.Coded[after-1].Width() {
		return l.Coded[after-1]
	}
	return Coding{At: j}
}

// Extended reports whether the layout has keys that version 1 of the model file lacks.
func (l Layout) Extended() bool { return len(l.Coded)+len(l.Classes) > 0 }

func (l Layout) checkCoded() error {
	next := 0
	for _, c := range l.Coded {
		switch {
		case c.Kind != Date && c.Kind != OneHot && c.Kind != Categorical:
			return fmt.Errorf(`"coded" has the kind %q, not date, one-hot or categorical`, c.Kind)
		case (c.Kind == Date) != (len(c.Categories) == 0), !distinct(c.Categories):
			return fmt.Errorf(`"coded" at %d needs "categories" that all differ, unless it is a date, which has none`, c.At)
		case c.At < next || c.At > l.Width-c.Width():
			return fmt.Errorf(`"coded" at %d is out of order, or runs past the width of %d`, c.At, l.Width)
		}
		next = c.At + c.Width()
	}
	if !distinct(l.Classes) {
		return errors.New(`"columns" has "classes" that repeat`)
	}
	return nil
}

func distinct(texts []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(texts)))) == len(texts)
}
