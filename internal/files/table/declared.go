package table

import (
	"iter"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/scan"
)

// A Column is one that its file declares before the rows.
type Column struct {
	Name       string
	Look       dataset.Look
	Categories []string
}

// ReadDeclared reads rows whose columns are known, with decimal points. In them a
// cell in quotes is never a missing label. If compress is set, the points stay sparse.
func ReadDeclared(d *dataset.Data, declared []Column, rows iter.Seq2[scan.Record, error], compress bool, req dataset.Request) error {
	d.Places.Unit = "line"
	t := &reader{data: d, request: req, classes: scan.Classes{}, notation: scan.Plain}
	t.Width, t.literal = len(declared), make([]literal, len(declared))
	for at, c := range declared {
		t.Names, t.Looks = append(t.Names, c.Name), append(t.Looks, c.Look)
		if c.Look == dataset.Numbers {
			t.Numeric = append(t.Numeric, at)
		} else {
			t.literal[at] = anyLiteral
		}
	}
	if err := t.choose(compress); err != nil {
		return err
	}
	for i, coder := range t.Coders {
		coder.Declare(declared[t.Columns[i]].Categories)
	}
	if leftOut := t.Unused(t.Selection); t.Automatic && len(leftOut) > 0 {
		d.Notef("left out %s not declared as numbers: %s%v", fault.Count(len(leftOut), "column"), t.List(leftOut), t.Advise(t.Selection, leftOut))
	}
	for r, err := range rows {
		if err == nil {
			err = t.add(r)
		}
		if err != nil {
			return err
		}
	}
	return t.finish()
}
