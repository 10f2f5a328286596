package plot

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Classifier is what Boundary draws: a model of two columns, and points.
type Classifier struct {
	Title   string
	Axes    [2]string
	Classes []string
	Points  []plotter.XYs // for each class, and perhaps then those of none
	Support plotter.XYs

	Nonnegative bool // the kernel is not defined below 0

	// Judge returns the class of each row of x, and for each class the lead
	// that it has there: its least decision value against any other class.
	Judge func(x *mat.Dense) (classes []int, leads [][]float64, err error)
}

// gridSize is the number of places along each axis where the classifier is asked.
const gridSize = 256

var shapes = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.PyramidGlyph{}, draw.BoxGlyph{}, draw.PlusGlyph{}, draw.CrossGlyph{}}

// Boundary draws each class's region, its boundary where the lead is 0 and its
// margin where the lead is 1, with the points and rings round the support vectors.
func Boundary(c Classifier) (*Figure, error) {
	g := c.grid()
	classes, leads, err := c.Judge(g.places())
	if err != nil {
		return nil, err
	}
	boundary := strokes{style: draw.LineStyle{Color: color.Black, Width: 1.4}}
	margins := strokes{style: draw.LineStyle{Color: color.Gray{0x40}, Width: 0.7, Dashes: []vg.Length{3, 2}}}
	for class, lead := range leads {
		if class == 0 || len(leads) > 2 { // two classes have one boundary
			boundary.paths = append(boundary.paths, g.contour(lead, 0)...)
		}
		margins.paths = append(margins.paths, g.contour(lead, 1)...)
	}
	p := newPlot(c.Title, c.Axes[0], c.Axes[1])
	p.Add(g.regions(classes), margins, boundary)

	size := vg.Length(min(2.2, max(0.8, 50/math.Sqrt(float64(len(c.all()))))))
	var entries []entry
	for class, points := range c.Points {
		name, style := "other points", draw.GlyphStyle{Color: color.Gray{0x70}, Radius: size, Shape: draw.CircleGlyph{}}
		if class < len(c.Classes) {
			name, style.Color, style.Shape = c.Classes[class], hue(class), shapes[class%len(shapes)]
		}
		scatter := &plotter.Scatter{XYs: points, GlyphStyle: style}
		p.Add(scatter)
		entries = append(entries, entry{name, scatter})
	}
	rings := &plotter.Scatter{XYs: c.Support, GlyphStyle: draw.GlyphStyle{Color: color.Black, Radius: 1.9 * size, Shape: draw.RingGlyph{}}}
	p.Add(rings)
	entries = append([]entry{{"boundary", boundary}, {"margin", margins}, {"support vector", rings}}, entries...)
	return withLegend(p, height, entries), nil
}

func (c Classifier) all() plotter.XYs {
	all := append(plotter.XYs(nil), c.Support...)
	for _, points := range c.Points {
		all = append(all, points...)
	}
	return all
}

// grid covers the points with room to spare.
func (c Classifier) grid() grid {
	axis := func(least, most float64) []float64 {
		lo, hi := padded(least, most, 0.08)
		if c.Nonnegative {
			lo = max(lo, min(least, 0))
		}
		return floats.Span(make([]float64, gridSize), lo, hi)
	}
	left, right, bottom, top := plotter.XYRange(c.all())
	return grid{axis(left, right), axis(bottom, top)}
}

// regions tints each place by its class.
func (g grid) regions(classes []int) *plotter.Image {
	tints := image.NewRGBA(image.Rect(0, 0, len(g.x), len(g.y)))
	pale := func(v uint8) uint8 { return 0xff - (0xff-v)/7 }
	for at, class := range classes {
		c := hue(class)
		tints.Set(at%len(g.x), len(g.y)-1-at/len(g.x), color.RGBA{pale(c.R), pale(c.G), pale(c.B), 0xff})
	}
	return plotter.NewImage(tints, g.x[0], g.y[0], g.x[len(g.x)-1], g.y[len(g.y)-1])
}
