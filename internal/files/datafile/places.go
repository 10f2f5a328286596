package datafile

import (
	"fmt"
	"sort"
)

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
