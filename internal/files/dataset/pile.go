package dataset

import "slices"

// maxBlock is the length at which a pile's blocks stop doubling.
const maxBlock = 1 << 17

// A Pile grows without moving what it holds. One slice grown by append would
// leave several times its size to the garbage collector.
type Pile[T any] struct {
	blocks [][]T
	Len    int
}

func (p *Pile[T]) Add(values ...T) {
	last := len(p.blocks) - 1
	if last < 0 || len(p.blocks[last])+len(values) > cap(p.blocks[last]) {
		p.Reserve(len(values) * max(1, min(p.Len, maxBlock)/max(1, len(values))))
		last++
	}
	p.blocks[last] = append(p.blocks[last], values...)
	p.Len += len(values)
}

// Reserve starts a block with room for n values.
func (p *Pile[T]) Reserve(n int) { p.blocks = append(p.blocks, make([]T, 0, n)) }

// Slice returns the values in one piece, and empties the pile.
func (p *Pile[T]) Slice() []T {
	blocks := p.blocks
	*p = Pile[T]{}
	if len(blocks) == 1 {
		return blocks[0]
	}
	return slices.Concat(blocks...)
}
