package plot

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
)

// HeatMapSize is about how many pixels a heat map has each way. More rows than
// that cannot be seen.
const HeatMapSize = 512

// viridis has five stops of the colour map by van der Walt and Smith.
var viridis = []color.Color{
	color.RGBA{0x44, 0x01, 0x54, 0xff}, color.RGBA{0x3b, 0x52, 0x8b, 0xff}, color.RGBA{0x21, 0x91, 0x8c, 0xff},
	color.RGBA{0x5e, 0xc9, 0x62, 0xff}, color.RGBA{0xfd, 0xe7, 0x25, 0xff},
}

// HeatMap draws a finite matrix with row 0 at the top. It may be an even sample
// of a larger one, of the given rows and columns.
func HeatMap(title, rowLabel, colLabel string, k *mat.Dense, rows, cols int) (*Figure, error) {
	scale, err := moreland.NewLuminance(viridis)
	if err != nil {
		return nil, err
	}
	scale.SetMax(1)
	shades := scale.Palette(256).Colors()
	lo, hi := padded(mat.Min(k), mat.Max(k), 0)

	// Cells are drawn several pixels wide, since viewers blur what they enlarge.
	r, c := k.Dims()
	tall, wide := max(2*HeatMapSize/r, 1), max(2*HeatMapSize/c, 1)
	cells := image.NewPaletted(image.Rect(0, 0, c*wide, r*tall), shades)
	for y := range r * tall {
		for x := range c * wide {
			level := (k.At(y/tall, x/wide) - lo) / (hi - lo)
			cells.SetColorIndex(x, y, uint8(math.Round(255*min(max(level, 0), 1))))
		}
	}
	p := newPlot(title, colLabel, rowLabel)
	// Rows go down the page, so they are drawn as negative numbers.
	p.Add(plotter.NewImage(cells, -0.5, 0.5-float64(rows), float64(cols)-0.5, 0.5))
	p.X.Tick.Marker, p.Y.Tick.Marker = indexTicks(1), indexTicks(-1)
	return &Figure{p, height, colourBar(shades, lo, hi), 75}, nil
}

// indexTicks marks whole numbers, on an axis that has them times sign.
func indexTicks(sign float64) plot.TickerFunc {
	return func(lo, hi float64) []plot.Tick {
		ticks := roundTicks(0, max(sign*lo, sign*hi))
		for i := range ticks {
			ticks[i].Value *= sign
		}
		return slices.DeleteFunc(ticks, func(t plot.Tick) bool { return t.Value != math.Round(t.Value) })
	}
}

func colourBar(shades color.Palette, lo, hi float64) func(draw.Canvas) {
	bar := image.NewPaletted(image.Rect(0, 0, 32, len(shades)), shades)
	for i := range bar.Pix {
		bar.Pix[i] = uint8(len(shades) - 1 - i/bar.Stride)
	}
	p := newPlot("", "", "k(x, y)")
	p.HideX()
	p.Add(plotter.NewImage(bar, 0, lo, 1, hi))
	return func(c draw.Canvas) {
		c.Max.X = min(c.Max.X, p.DataCanvas(c).Min.X+12)
		p.Draw(c)
	}
}
