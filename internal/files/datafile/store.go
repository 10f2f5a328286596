package datafile

import (
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/kexpr/kexpr/internal/fault"
)

// maxBlock is the length at which a pile's blocks stop doubling.
const maxBlock = 1 << 17

// A pile grows without moving what it holds. One slice grown by append would
// leave several times its size to the garbage collector.
type pile[T any] struct {
	blocks [][]T
	len    int
}

func (p *pile[T]) add(values ...T) {
	last := len(p.blocks) - 1
	if last < 0 || len(p.blocks[last])+len(values) > cap(p.blocks[last]) {
		p.reserve(len(values) * max(1, min(p.len, maxBlock)/max(1, len(values))))
		last++
	}
	p.blocks[last] = append(p.blocks[last], values...)
	p.len += len(values)
}

// reserve starts a block with room for n values.
func (p *pile[T]) reserve(n int) { p.blocks = append(p.blocks, make([]T, 0, n)) }

// slice returns the values in one piece, and empties the pile.
func (p *pile[T]) slice() []T {
	blocks := p.blocks
	*p = pile[T]{}
	if len(blocks) == 1 {
		return blocks[0]
	}
	return slices.Concat(blocks...)
}

// places maps rows to their place in a file. It stores only the rows that do
// not follow the one before.
type places struct {
	unit  string // "line" or "row"
	rows  int
	jumps []jump
}

type jump struct{ row, offset int }

func (p *places) add(place int) {
	if n := len(p.jumps); n == 0 || p.jumps[n-1].offset != place-p.rows {
		p.jumps = append(p.jumps, jump{p.rows, place - p.rows})
	}
	p.rows++
}

func (p *places) of(row int) string {
	after := sort.Search(len(p.jumps), func(i int) bool { return p.jumps[i].row > row })
	return fmt.Sprintf("%s %d", p.unit, row+p.jumps[max(after-1, 0)].offset)
}

// drop records that the row being read is left out.
func (d *Data) drop() { d.Dropped = append(d.Dropped, d.places.rows+len(d.Dropped)) }

// countRows reports the dropped rows, and fails if no row is left.
func (d *Data) countRows() error {
	switch kept, dropped := d.places.rows, len(d.Dropped); {
	case kept+dropped == 0:
		return errNoRows
	case kept == 0:
		return fault.Errorf("every row has a missing value; choose other columns with %v", fault.Columns)
	case dropped > 0:
		d.notef("dropped %d of %d rows for missing values", dropped, kept+dropped)
	}
	return nil
}

var errNoRows = errors.New("the file has no rows of numbers")

// missingValue describes a missing value, given how it was spelled.
func missingValue(text string) error {
	if text != "" {
		text = " (" + text + ")"
	}
	return fault.Errorf("the value is missing%s; %v leaves such rows out", text, fault.DropMissing)
}
