package dataset

import (
	"fmt"
	"sort"
)

// Places maps rows to their place in a file. It stores only the rows that do
// not follow the one before.
type Places struct {
	Unit  string // "line" or "row"
	Rows  int
	jumps []jump
}

type jump struct{ row, offset int }

// Add records the place of the next row.
func (p *Places) Add(place int) {
	if n := len(p.jumps); n == 0 || p.jumps[n-1].offset != place-p.Rows {
		p.jumps = append(p.jumps, jump{p.Rows, place - p.Rows})
	}
	p.Rows++
}

// Of names the place of a row, such as "line 7".
func (p *Places) Of(row int) string {
	after := sort.Search(len(p.jumps), func(i int) bool { return p.jumps[i].row > row })
	return fmt.Sprintf("%s %d", p.Unit, row+p.jumps[max(after-1, 0)].offset)
}
