package dataset

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/files/scan"
	"github.com/kexpr/kexpr/internal/memory"
)

// encodeAll gives categories their final coordinates, which the files share, and
// records in each layout how its columns were read.
func encodeAll(files []*Data) error {
	files = slices.DeleteFunc(slices.Clone(files), func(d *Data) bool { return d.coders == nil })
	orders := map[*Coder]order{}
	for _, d := range files {
		for i, c := range d.coders {
			if _, done := orders[c]; done || !c.HasCategories() {
				continue
			}
			if err := d.checkKnown(i); err != nil {
				return err
			}
			if orders[c] = c.order(i, files); !c.closed {
				d.noteCategories(i, orders[c].categories)
			}
		}
	}
	for _, d := range files {
		if err := d.encode(orders); err != nil {
			return fmt.Errorf("%s: %w", d.Name, err)
		}
	}
	return nil
}

// An order is a coder's categories as they stay, and the place among them of each code.
type order struct {
	categories []string
	places     []int
}

// order sorts the categories that column i of the files has: numbers by value, then text.
func (c *Coder) order(i int, files []*Data) order {
	if c.closed {
		return order{c.categories[:c.kept], Span(0, c.kept)}
	}
	used := make([]bool, len(c.categories)) // a dropped row's may not be
	for _, d := range files {
		if i < len(d.coders) && d.coders[i] == c {
			for row := range d.Places.Rows {
				used[int(d.X.At(row, i))] = true
			}
		}
	}
	codes := slices.DeleteFunc(Span(0, len(used)), func(code int) bool { return code >= c.kept && !used[code] })
	slices.SortFunc(codes, func(a, b int) int { return scan.CompareLabels(c.categories[a], c.categories[b]) })
	o := order{places: make([]int, len(used))}
	for place, code := range codes {
		o.categories, o.places[code] = append(o.categories, c.categories[code]), place
	}
	return o
}

// field names column i of X as messages name a column of the file.
func (d *Data) field(i int) string {
	if d.Names == nil {
		return describe(d.Picked[i], "")
	}
	return describe(d.Picked[i], d.Names[i])
}

func (d *Data) checkKnown(i int) error {
	c := d.coders[i]
	if !c.closed {
		return nil
	}
	for row := range d.Places.Rows {
		if code := int(d.X.At(row, i)); code >= c.kept {
			return fmt.Errorf("%s: %s, column %s: the model has not seen the category %q; it knows %s",
				d.Name, d.Places.Of(row), d.field(i), fault.Shorten(c.categories[code]), fault.List(c.categories[:c.kept], shown))
		}
	}
	return nil
}

func shown(text string) string { return fault.Quote(fault.Shorten(text)) }

func (d *Data) noteCategories(i int, categories []string) {
	for a, b := range scan.Misspelt(categories) {
		d.Notef("in column %s, %q and %q are different categories; if they are one, spell them alike", d.field(i), fault.Shorten(a), fault.Shorten(b))
		break
	}
	if d.coders[i].kind == columns.OneHot {
		d.Notef("column %s gives a coordinate for each of %s", d.field(i), fault.List(categories, shown))
		return
	}
	d.Notef("in column %s, %s", d.field(i), fault.Listed(len(categories), func(code int) string { return fmt.Sprint(code, " is ", shown(categories[code])) }))
}

func (d *Data) encode(orders map[*Coder]order) error {
	fields, old := make([]columns.Coding, len(d.coders)), d.Layout
	d.Width, d.Names, d.Picked = 0, nil, nil
	for i, c := range d.coders {
		if fields[i].At = d.Width; c != nil && c.kind != truth {
			fields[i].Kind, fields[i].Categories = c.kind, orders[c].categories
			d.Coded = append(d.Coded, fields[i])
		}
		for range fields[i].Width() {
			if d.Width, d.Picked = d.Width+1, append(d.Picked, old.Picked[i]); old.Names != nil {
				d.Names = append(d.Names, old.Names[i])
			}
		}
	}
	if !slices.ContainsFunc(d.coders, (*Coder).HasCategories) {
		return nil
	}
	if err := memory.CheckMatrix(d.Places.Rows, d.Width); err != nil {
		return err
	}
	x := mat.NewDense(d.Places.Rows, d.Width, nil)
	for i, field := range fields {
		places := orders[d.coders[i]].places
		for row := range d.Places.Rows {
			switch value := d.X.At(row, i); field.Kind {
			case columns.OneHot:
				x.Set(row, field.At+places[int(value)], 1)
			case columns.Categorical:
				x.Set(row, field.At, float64(places[int(value)]))
			default:
				x.Set(row, field.At, value)
			}
		}
	}
	d.X = x
	return nil
}
