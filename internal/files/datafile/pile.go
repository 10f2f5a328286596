package datafile

import (
	"slices"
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
