package plot

import (
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/plotter"

	"github.com/kexpr/kexpr/internal/solve/estimator"
)

// A grid has place j*len(x)+i at (x[i], y[j]).
type grid struct{ x, y []float64 }

func (g grid) at(place int) plotter.XY {
	return plotter.XY{X: g.x[place%len(g.x)], Y: g.y[place/len(g.x)]}
}

func (g grid) data() estimator.Data {
	places := mat.NewDense(len(g.x)*len(g.y), 2, nil)
	for i := range len(g.x) * len(g.y) {
		places.SetRow(i, []float64{g.at(i).X, g.at(i).Y})
	}
	return estimator.Data{X: places, Where: func(i int) string { return fmt.Sprintf("the place (%.4g, %.4g)", g.at(i).X, g.at(i).Y) }}
}

// A crossing joins two neighbouring places, one on each side of a level.
type crossing struct{ below, above int }

// contour returns the lines along which the values of the places equal level,
// by marching squares. Unlike gonum's, they come in the same order on every run.
func (g grid) contour(values []float64, level float64) (paths []plotter.XYs) {
	next := g.links(values, level)
	continues := map[crossing]bool{}
	for _, to := range next {
		continues[to] = true
	}
	starts := slices.SortedFunc(maps.Keys(next), func(a, b crossing) int {
		return slices.Compare([]int{a.below, a.above}, []int{b.below, b.above})
	})
	// Lines that have an end go first, so that they are not entered halfway.
	ends := slices.DeleteFunc(slices.Clone(starts), func(c crossing) bool { return continues[c] })
	for _, c := range append(ends, starts...) {
		var path plotter.XYs
		for more := true; more; {
			a, b := g.at(c.below), g.at(c.above)
			t := (level - values[c.below]) / (values[c.above] - values[c.below])
			path = append(path, plotter.XY{X: a.X + t*(b.X-a.X), Y: a.Y + t*(b.Y-a.Y)})
			from := c
			c, more = next[from]
			delete(next, from)
		}
		if len(path) > 1 {
			paths = append(paths, path)
		}
	}
	return paths
}

// links walks round each cell, and joins each crossing where the values rise
// past the level to the next where they fall.
func (g grid) links(values []float64, level float64) map[crossing]crossing {
	next, width := map[crossing]crossing{}, len(g.x)
	for place := range len(values) - width {
		if place%width == width-1 {
			continue
		}
		corners := [4]int{place, place + 1, place + 1 + width, place + width}
		above := func(i int) bool { return values[corners[i%4]] > level }
		for i := range corners {
			if above(i) || !above(i+1) {
				continue
			}
			last := i + 1
			for above(last + 1) {
				last++
			}
			next[crossing{corners[i], corners[(i+1)%4]}] = crossing{corners[(last+1)%4], corners[last%4]}
		}
	}
	return next
}
