package smo

import (
	"context"
	"slices"
)

// A cache holds the rows of a square matrix that were used last. It fetches them
// in pages of neighbours, since a few rows cost little more than one.
type cache struct {
	fetch    Rows
	size     int // of the matrix
	pageRows int

	memory []float64
	slotOf []int // for each page; -1 when absent
	slots  []slot
	clock  int
}

type slot struct{ page, used int }

// Pages are tall when all of them fit, and short when rows may be evicted unused.
const tallPage, shortPage = 96, 6

// reset empties the cache for another matrix. Whatever the limit in bytes,
// there is room for two pages, so a row stays valid while the next is fetched.
func (c *cache) reset(fetch Rows, size, bytes int) {
	fit := bytes / (8 * size)
	c.fetch, c.size, c.pageRows = fetch, size, shortPage
	if fit >= size+tallPage {
		c.pageRows = min(tallPage, size)
	}
	pages := (size + c.pageRows - 1) / c.pageRows
	room := min(pages, max(fit/c.pageRows, 2))
	c.slotOf, c.slots = slices.Repeat([]int{-1}, pages), make([]slot, 0, room)
	if need := room * c.pageRows * size; need > len(c.memory) {
		c.memory = make([]float64, max(need, min(2*need, bytes/8))) // the next round is often larger
	}
}

func (c *cache) row(ctx context.Context, i int) ([]float64, error) {
	page := i / c.pageRows
	if c.slotOf[page] < 0 {
		at, lo := c.vacate(), page*c.pageRows
		hi := min(lo+c.pageRows, c.size)
		if err := c.fetch(ctx, c.memory[at*c.pageRows*c.size:][:(hi-lo)*c.size], lo, hi); err != nil {
			return nil, err
		}
		c.slotOf[page] = at
	}
	at := c.slotOf[page]
	c.clock++
	c.slots[at] = slot{page, c.clock}
	return c.memory[(at*c.pageRows+i%c.pageRows)*c.size:][:c.size], nil
}

// vacate returns a free slot, evicting the page that was used longest ago if it must.
func (c *cache) vacate() int {
	if len(c.slots) < cap(c.slots) {
		c.slots = append(c.slots, slot{})
		return len(c.slots) - 1
	}
	oldest := slices.MinFunc(c.slots, func(a, b slot) int { return a.used - b.used })
	at := c.slotOf[oldest.page]
	c.slotOf[oldest.page] = -1
	return at
}
