// Package fuse writes the Pair stage of a tape as one assembly function for each
// vector target: the tile function of an rt.Kernel.
//
// The function takes a panel of y at a time. Long reductions of cheap terms come
// first, in a tile of registers as in a matrix product. The rest of the program
// follows for a few rows at a time, which are then stored or multiplied by
// Job.V. Nothing but spills goes to memory on the way.
package fuse

import (
	"fmt"

	"github.com/kexpr/kexpr/internal/backend/vector"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A Tile names a function of the type func(job *rt.Job[T]) bool, which computes
// the tape's first output and understands Job.V.
type Tile struct {
	Path       rt.Path
	Name       string
	Rows, Cols int // the widths of the panels of x and y
}

// maxCost bounds the size of a function, at a few megabytes of text.
const maxCost = 6000

// Assemble returns a tile function for each target of one architecture, and
// the text of a .s file to follow its header and #include "textflag.h".
// It fails only when the tape is too large.
func Assemble(t *tape.Tape, prefix string, p vector.Precision, targets []*vector.Target) (asm string, tiles []Tile, err error) {
	plan := newPlan(t)
	if plan.size > maxCost {
		return "", nil, fmt.Errorf("the kernel takes %d vector instructions, and assembly is written for up to %d", plan.size, maxCost)
	}
	var file vector.File
	for _, target := range targets {
		shape := plan.shape(target)
		tile := Tile{target.Path, prefix + target.Name, shape.rows, shape.vectors * target.Lanes(p)}
		doc := fmt.Sprintf("%s does a job on panels of %d rows and %d columns.", tile.Name, tile.Rows, tile.Cols)
		file.Func(target, p, tile.Name, doc, func(f *vector.Func) { writeTile(f, plan, shape) })
		tiles = append(tiles, tile)
	}
	return file.Assembly(), tiles, nil
}
