package tile

import (
	"maps"
	"slices"

	"github.com/kexpr/kexpr/internal/backend/tile/primitive"
)

// tileOperands returns the tiles that s reads, then the one that it writes.
func (s *step) tileOperands() []*primitive.Operand {
	var all []*primitive.Operand
	for i := range primitive.All[s.primitive].Arity() {
		all = append(all, &s.Args[i])
	}
	return slices.DeleteFunc(append(all, &s.Dst), func(o *primitive.Operand) bool {
		return o.Area != primitive.Tiles && o.Area != primitive.Spread
	})
}

// allocate numbers the tiles anew, so that one which is no longer needed is
// used again while it is in cache, and returns how many that takes.
func allocate(steps []step) (tiles int) {
	dying := lastUses(steps)
	var free []int
	given, spread := map[int]int{}, map[int]bool{}
	release := func(i int, spreads bool) {
		for _, tile := range dying[i] {
			if spread[tile] == spreads {
				free = append(free, given[tile])
			}
		}
	}
	for i := range steps {
		release(i, false) // a pass may write over a tile that it reads, if the layout is the same
		for _, o := range steps[i].tileOperands() {
			if _, ok := given[o.Offset]; !ok {
				if len(free) == 0 {
					free, tiles = append(free, tiles), tiles+1
				}
				given[o.Offset], free = free[len(free)-1], free[:len(free)-1]
				spread[o.Offset] = o.Area == primitive.Spread
			}
			o.Offset = given[o.Offset]
		}
		release(i, true)
	}
	return tiles
}

// lastUses lists, for each step, the tiles that nothing after it needs.
func lastUses(steps []step) [][]int {
	first, last := map[int]int{}, map[int]int{}
	for i := range steps {
		for _, o := range steps[i].tileOperands() {
			if _, seen := first[o.Offset]; !seen {
				first[o.Offset] = i
			}
			last[o.Offset] = i
		}
		start := i + 1 - steps[i].loop
		for j := start; j <= i; j++ { // the next round needs what came from before the loop
			for _, o := range steps[j].tileOperands() {
				if first[o.Offset] < start {
					last[o.Offset] = i + 1
				}
			}
		}
	}
	dying := make([][]int, len(steps)+1)
	for _, tile := range slices.Sorted(maps.Keys(last)) {
		dying[last[tile]] = append(dying[last[tile]], tile)
	}
	return dying
}
