package plot

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/solve/estimator"
)

const (
	curvePlaces = 1200   // enough for the cycles of a long series
	mostDots    = 10_000 // more would only make an SVG file huge
)

// A Span is the range of a curve. An end that is nil follows the data.
type Span struct{ From, To *float64 }

// Fit draws a regression beside the points of d: a curve for one column, a surface
// for two, and otherwise its predictions against the values, which d then needs.
func Fit(ctx context.Context, p *estimator.Predictor, d estimator.Data, span Span) (*Figure, error) {
	if step := (d.Len() + mostDots - 1) / mostDots; step > 1 {
		var rows []int
		for i := 0; i < d.Len(); i += step {
			rows = append(rows, i)
		}
		d = d.Subset(rows)
	}
	switch p.File().Columns.Width {
	case 1:
		return curveOf(ctx, p, d, span)
	case 2:
		return surfaceOf(ctx, p, d)
	}
	return againstTruth(ctx, p, d)
}

func predictions(ctx context.Context, p *estimator.Predictor, d estimator.Data) ([]float64, error) {
	values, err := p.Values(ctx, d)
	return values.RawMatrix().Data, err
}

func labelName(p *estimator.Predictor) string { return cmp.Or(p.File().Columns.Label, "label") }

func pairUp(x, y []float64) plotter.XYs {
	points := make(plotter.XYs, len(y))
	for i := range points {
		points[i] = plotter.XY{X: x[i], Y: y[i]}
	}
	return points
}

func dotSize(count int) vg.Length { return vg.Length(min(2.2, max(0.6, 25/math.Sqrt(float64(count))))) }

func dots(points plotter.XYs, c color.Color) *plotter.Scatter {
	return &plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: c, Radius: dotSize(len(points)), Shape: draw.CircleGlyph{}}}
}

func curveOf(ctx context.Context, p *estimator.Predictor, d estimator.Data, span Span) (*Figure, error) {
	ends := axis(p, 0, mat.Min(d.X), mat.Max(d.X))
	from, to := *cmp.Or(span.From, &ends[0]), *cmp.Or(span.To, &ends[len(ends)-1])
	if !(from < to) || math.IsInf(to-from, 0) {
		return nil, fault.Errorf("%v must be below %v, and both finite, but the range is %v to %v", fault.From, fault.To, from, to)
	}
	x := floats.Span(make([]float64, curvePlaces), from, to)
	places := estimator.Data{X: mat.NewDense(len(x), 1, x), Where: func(i int) string { return fmt.Sprintf("the place %.4g", x[i]) }}
	mean, err := predictions(ctx, p, places)
	if err != nil {
		return nil, err
	}
	line := &plotter.Line{XYs: pairUp(x, mean), LineStyle: draw.LineStyle{Color: hue(0), Width: 1.2}}
	picture, entries := newPlot(p.File().Columns.Name(0), labelName(p)), []entry{{"prediction", line}}
	if p.File().Columns.CodingOf(0).Kind == columns.Date {
		picture.X.Tick.Marker = plot.TickerFunc(dateTicks)
	}
	if p.File().Process != nil {
		deviations := make([]float64, len(x))
		if err := p.Deviations(ctx, deviations, places); err != nil {
			return nil, err
		}
		edge := func(times float64) plotter.XYs {
			return pairUp(x, floats.AddScaledTo(make([]float64, len(x)), mean, times, deviations))
		}
		lower := edge(-2)
		slices.Reverse(lower)
		band := &plotter.Polygon{XYs: []plotter.XYs{append(edge(2), lower...)}, Color: color.RGBA{0xbb, 0xe1, 0xf6, 0xff}}
		picture.Add(band)
		entries = append(entries, entry{"±2 deviations", band})
	}
	if d.Values != nil {
		seen := slices.DeleteFunc(pairUp(mat.Col(nil, 0, d.X), d.Values), func(at plotter.XY) bool { return at.X < from || at.X > to })
		picture.Add(dots(seen, color.Black))
		entries = append(entries, entry{"data", dots(nil, color.Black)})
	}
	picture.Add(line)
	picture.Y.Min, picture.Y.Max = padded(picture.Y.Min, picture.Y.Max, 0.04)
	figure := newFigure(p.File().Kernel, picture, 1.6*height)
	figure.key, figure.keyWidth = legend(entries)
	return figure, nil
}

// surfaceOf fills each point with the colour of its own value, so that one that fits blends in.
func surfaceOf(ctx context.Context, p *estimator.Predictor, d estimator.Data) (*Figure, error) {
	points := pairUp(mat.Col(nil, 0, d.X), mat.Col(nil, 1, d.X))
	left, right, bottom, top := plotter.XYRange(points)
	g := grid{axis(p, 0, left, right), axis(p, 1, bottom, top)}
	values, err := predictions(ctx, p, g.data())
	if err != nil {
		return nil, err
	}
	shades, err := viridisShades()
	if err != nil {
		return nil, err
	}
	all := slices.Concat(values, d.Values)
	lo, hi := padded(floats.Min(all), floats.Max(all), 0)
	cells := image.NewPaletted(image.Rect(0, 0, gridSize, gridSize), shades)
	for at, value := range values {
		cells.SetColorIndex(at%gridSize, gridSize-1-at/gridSize, shade(value, lo, hi))
	}
	levels := strokes{style: draw.LineStyle{Color: color.NRGBA{0xff, 0xff, 0xff, 0x90}, Width: 0.5}}
	for _, tick := range roundTicks(lo, hi) {
		levels.paths = append(levels.paths, g.contour(values, tick.Value)...)
	}
	rims := dots(points, color.Black)
	centres := *rims
	if rims.Radius *= 1.35; d.Values != nil {
		rims.Radius *= 1.2
		centres.GlyphStyleFunc = func(i int) draw.GlyphStyle {
			return draw.GlyphStyle{Color: shades[shade(d.Values[i], lo, hi)], Radius: 1.3 * centres.Radius, Shape: centres.Shape}
		}
	}
	picture := newPlot(p.File().Columns.Name(0), p.File().Columns.Name(1))
	picture.Add(plotter.NewImage(cells, g.x[0], g.y[0], g.x[gridSize-1], g.y[gridSize-1]), levels, rims, &centres)
	figure := newFigure(p.File().Kernel, picture, height)
	figure.key, figure.keyWidth = colourBar(labelName(p), shades, lo, hi)
	return figure, nil
}

func againstTruth(ctx context.Context, p *estimator.Predictor, d estimator.Data) (*Figure, error) {
	if d.Values == nil {
		return nil, fault.Errorf("with more than 2 columns the picture is of predictions against labels; give their column with %v", fault.Label)
	}
	values, err := predictions(ctx, p, d)
	if err != nil {
		return nil, err
	}
	all := slices.Concat(values, d.Values)
	lo, hi := padded(floats.Min(all), floats.Max(all), 0.04)
	equal := &plotter.Line{XYs: plotter.XYs{{X: lo, Y: lo}, {X: hi, Y: hi}}, LineStyle: draw.LineStyle{Color: color.Gray{0x40}, Width: 0.7, Dashes: []vg.Length{3, 2}}}
	picture := newPlot("true "+labelName(p), "predicted "+labelName(p))
	picture.Add(equal, dots(pairUp(d.Values, values), hue(0)))
	figure := newFigure(p.File().Kernel, picture, height)
	figure.key, figure.keyWidth = legend([]entry{{"row", dots(nil, hue(0))}, {"no error", equal}})
	return figure, nil
}
