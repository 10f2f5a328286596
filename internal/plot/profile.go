package plot

import (
	"errors"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg/draw"
)

// A Curve has a value for each position, or NaN where it is not defined.
type Curve struct {
	Name   string
	Values []float64
}

// Profile draws a kernel along a line, and approximations to it. The kernel
// sets the scale, so an approximation that goes astray leaves the picture.
func Profile(title, xLabel string, positions []float64, kernel Curve, approximations []Curve) (*Figure, error) {
	lo, hi := 0.0, 0.0
	defined := false
	for _, v := range kernel.Values {
		if !math.IsNaN(v) {
			lo, hi, defined = min(lo, v), max(hi, v), true
		}
	}
	if !defined {
		return nil, errors.New("the kernel is not finite anywhere in the range; choose another with --from, --to and --y")
	}
	p := newPlot(title, xLabel, "k(x, y)")
	p.X.Min, p.X.Max = positions[0], positions[len(positions)-1]
	p.Y.Min, p.Y.Max = padded(lo, hi, 0.1)

	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{0xe4}, color.Gray{0xe4}
	exact := strokes{draw.LineStyle{Color: color.Black, Width: 2}, pieces(positions, kernel.Values)}
	p.Add(grid, exact)
	entries := []entry{{kernel.Name, exact}}
	for i, curve := range approximations {
		style := draw.LineStyle{Color: hue(i), Width: 1.5, Dashes: plotutil.Dashes(i + 1)}
		line := strokes{style, pieces(positions, curve.Values)}
		p.Add(line)
		entries = append(entries, entry{curve.Name, line})
	}
	return withLegend(p, 400, entries), nil
}

// pieces breaks a curve where it is not defined.
func pieces(positions, values []float64) []plotter.XYs {
	paths := []plotter.XYs{nil}
	for i, v := range values {
		if last := &paths[len(paths)-1]; !math.IsNaN(v) {
			*last = append(*last, plotter.XY{X: positions[i], Y: v})
		} else if *last != nil {
			paths = append(paths, nil)
		}
	}
	return paths
}

// strokes are lines in one style, clipped to the axes and with no say in their range.
type strokes struct {
	style draw.LineStyle
	paths []plotter.XYs
}

func (s strokes) Plot(c draw.Canvas, p *plot.Plot) {
	for _, path := range s.paths {
		(&plotter.Line{XYs: path, LineStyle: s.style}).Plot(c, p)
	}
}

func (s strokes) Thumbnail(c *draw.Canvas) { (&plotter.Line{LineStyle: s.style}).Thumbnail(c) }
