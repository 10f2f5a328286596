package codegen

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/internal/files/columns"
)

// cells is what the template needs to make a model's point from a row of text.
type cells struct {
	Type, Prefix string
	Width        int
	Fields       []columns.Field
}

// Has reports whether a field is of this kind.
func (c cells) Has(kind columns.Kind) bool {
	return slices.ContainsFunc(c.Fields, func(f columns.Field) bool { return f.Kind == kind })
}

// addCells gives a model that was fitted on dates or categories the means to read them.
func (g *generator) addCells(layout columns.Layout) error {
	if len(layout.Coded) == 0 {
		return nil
	}
	c := cells{Type: g.name, Prefix: g.draft.Prefix, Width: layout.Width, Fields: layout.Fields()}
	for i, f := range c.Fields {
		c.Fields[i].Name = cmp.Or(f.Name, fmt.Sprint("column ", f.Position))
	}
	return render(&g.draft.Main, "cells.go.tmpl", c)
}
