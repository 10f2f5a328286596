package plot

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/solve/estimator"
)

const (
	gridSize   = 256 // the places along each axis where the classifier is asked
	maxClasses = 14  // that the legend has room for
)

var shapes = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.PyramidGlyph{}, draw.BoxGlyph{}, draw.PlusGlyph{}, draw.CrossGlyph{}}

// Boundary draws a classifier of two columns: each class's region, boundary and
// margin, the points of d, which may be nil, and rings round the support vectors.
func Boundary(ctx context.Context, predictor *estimator.Predictor, d *estimator.Data) (*Figure, error) {
	m := predictor.File()
	if len(m.Classes) > maxClasses {
		return nil, fmt.Errorf("a picture can show up to %d classes, and the model has %d", maxClasses, len(m.Classes))
	}
	support, groups := supportVectors(m)
	if d != nil {
		groups = byClass(m, d)
	}
	all := append(slices.Concat(groups...), support...)
	s, err := survey(ctx, predictor, all)
	if err != nil {
		return nil, err
	}
	p := newPlot(m.Columns.Name(0), m.Columns.Name(1))
	boundary, margins := s.lines()
	p.Add(s.regions(), margins, boundary)

	size := vg.Length(min(2.2, max(0.6, 50/math.Sqrt(float64(len(all))))))
	rings := &plotter.Scatter{XYs: support, GlyphStyle: draw.GlyphStyle{Color: color.Black, Radius: 1.9 * size, Shape: draw.RingGlyph{}}}
	entries := []entry{{"boundary", boundary}, {"margin", margins}, {"support vector", rings}}
	add := func(name string, points plotter.XYs, c color.Color, shape draw.GlyphDrawer) {
		p.Add(&plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: c, Radius: size, Shape: shape}})
		entries = append(entries, entry{name, &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: c, Radius: 3, Shape: shape}}})
	}
	for rank, class := range m.ClassOrder() {
		add(m.Classes[class], groups[class], hue(rank), shapes[rank%len(shapes)])
	}
	if others := groups[len(m.Classes)]; others != nil {
		add("other points", others, color.Gray{0x70}, draw.CircleGlyph{})
	}
	p.Add(rings)
	figure := newFigure(m.Kernel, p, height)
	figure.key, figure.keyWidth = legend(entries)
	return figure, nil
}

// supportVectors returns them in the data's own units, and also as byClass would.
func supportVectors(m *model.Model) (all plotter.XYs, groups []plotter.XYs) {
	for row := range slices.Chunk(m.Points.Data, 2) {
		at := plotter.XY{X: row[0], Y: row[1]}
		if s := m.Scaling; s != nil {
			at = plotter.XY{X: at.X*s.Scale[0] + s.Mean[0], Y: at.Y*s.Scale[1] + s.Mean[1]}
		}
		all = append(all, at)
	}
	for class := range m.Classes {
		lo, hi := m.Span(class)
		groups = append(groups, all[lo:hi])
	}
	return all, append(groups, nil)
}

// byClass returns the points of each class, and last those of none.
func byClass(m *model.Model, d *estimator.Data) []plotter.XYs {
	groups, classOf := make([]plotter.XYs, len(m.Classes)+1), m.ClassOf()
	for i := range d.Len() {
		group := len(m.Classes)
		if d.Labels != nil {
			if class, ok := classOf(d.Labels[i]); ok {
				group = class
			}
		}
		groups[group] = append(groups[group], plotter.XY{X: d.X.At(i, 0), Y: d.X.At(i, 1)})
	}
	return groups
}

// A landscape is what a classifier says at each place of a grid.
type landscape struct {
	grid
	ranks []int       // of the winning class, among the sorted labels
	leads [][]float64 // for each class, its least decision value against any other
}

// survey covers the points with room to spare.
func survey(ctx context.Context, p *estimator.Predictor, points plotter.XYs) (*landscape, error) {
	m := p.File()
	left, right, bottom, top := plotter.XYRange(points)
	s := &landscape{grid: grid{axis(p, 0, left, right), axis(p, 1, bottom, top)}}
	for range m.Classes {
		s.leads = append(s.leads, slices.Repeat([]float64{math.Inf(1)}, gridSize*gridSize))
	}
	pairs, order := m.Pairs(), m.ClassOrder()
	return s, p.Each(ctx, s.data(), func(_ int, values *mat.Dense) error {
		for decisions := range slices.Chunk(values.RawMatrix().Data, len(pairs)) {
			for j, pair := range pairs {
				a, b := &s.leads[pair.A][len(s.ranks)], &s.leads[pair.B][len(s.ranks)]
				*a, *b = min(*a, pair.Sign*decisions[j]), min(*b, -pair.Sign*decisions[j])
			}
			s.ranks = append(s.ranks, slices.Index(order, p.Vote(decisions)))
		}
		return nil
	})
}

// axis returns the grid's positions for a column, within the kernel's domain.
func axis(p *estimator.Predictor, column int, least, most float64) []float64 {
	lo, hi := padded(least, most, 0.08)
	if p.Program().Nonnegative() {
		zero := 0.0
		if p.File().Scaling != nil {
			zero = p.File().Scaling.Mean[column]
		}
		lo = max(lo, zero)
	}
	return floats.Span(make([]float64, gridSize), lo, hi)
}

// lines returns the places where a class leads by 0, and by 1.
func (s *landscape) lines() (boundary, margins strokes) {
	boundary.style = draw.LineStyle{Color: color.Black, Width: 1.4}
	margins.style = draw.LineStyle{Color: color.Gray{0x40}, Width: 0.7, Dashes: []vg.Length{3, 2}}
	for class, lead := range s.leads {
		if class == 0 || len(s.leads) > 2 { // two classes have one boundary
			boundary.paths = append(boundary.paths, s.contour(lead, 0)...)
		}
		margins.paths = append(margins.paths, s.contour(lead, 1)...)
	}
	return boundary, margins
}

// regions tints each place by its class.
func (s *landscape) regions() *plotter.Image {
	tints := image.NewRGBA(image.Rect(0, 0, gridSize, gridSize))
	pale := func(v uint8) uint8 { return 0xff - (0xff-v)/7 }
	for at, rank := range s.ranks {
		c := hue(rank)
		tints.Set(at%gridSize, gridSize-1-at/gridSize, color.RGBA{pale(c.R), pale(c.G), pale(c.B), 0xff})
	}
	return plotter.NewImage(tints, s.x[0], s.y[0], s.x[gridSize-1], s.y[gridSize-1])
}
