package plot

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/solve/estimator"
)

// heatMapSize is about how many pixels a heat map has each way. More rows than
// that cannot be seen.
const heatMapSize = 512

// viridis has five stops of the colour map by van der Walt and Smith.
var viridis = []color.Color{
	color.RGBA{0x44, 0x01, 0x54, 0xff}, color.RGBA{0x3b, 0x52, 0x8b, 0xff}, color.RGBA{0x21, 0x91, 0x8c, 0xff},
	color.RGBA{0x5e, 0xc9, 0x62, 0xff}, color.RGBA{0xfd, 0xe7, 0x25, 0xff},
}

func viridisShades() (color.Palette, error) {
	scale, err := moreland.NewLuminance(viridis)
	if err != nil {
		return nil, err
	}
	scale.SetMax(1)
	return scale.Palette(256).Colors(), nil
}

// shade returns the place of a value among the shades from lo to hi.
func shade(value, lo, hi float64) uint8 {
	return uint8(math.Round(255 * min(max((value-lo)/(hi-lo), 0), 1)))
}

// Gram draws the Gram matrix of x and y as a heat map, with row 0 at the top.
func Gram(ctx context.Context, program *ast.Program, x, y estimator.Data) (*Figure, error) {
	rows := sample(x, "row of X")
	cols := rows
	if y.X != x.X {
		cols = sample(y, "row of Y")
	}
	k, err := estimator.Gram(ctx, program, rows.shown, cols.shown)
	if err != nil {
		return nil, err
	}
	shades, err := viridisShades()
	if err != nil {
		return nil, err
	}
	lo, hi := padded(mat.Min(k), mat.Max(k), 0)

	// Cells are drawn several pixels wide, since viewers blur what they enlarge.
	r, c := k.Dims()
	tall, wide := max(2*heatMapSize/r, 1), max(2*heatMapSize/c, 1)
	cells := image.NewPaletted(image.Rect(0, 0, c*wide, r*tall), shades)
	for y := range r * tall {
		for x := range c * wide {
			cells.SetColorIndex(x, y, shade(k.At(y/tall, x/wide), lo, hi))
		}
	}
	p := newPlot(cols.label, rows.label)
	// Rows go down the page, so they are drawn as negative numbers.
	p.Add(plotter.NewImage(cells, -0.5, 0.5-float64(x.Len()), float64(y.Len())-0.5, 0.5))
	p.X.Tick.Marker, p.Y.Tick.Marker = cols.ticks(1), rows.ticks(-1)
	figure := newFigure(program.Source(), p, height)
	figure.key, figure.keyWidth = colourBar("k(x, y)", shades, lo, hi)
	return figure, nil
}

// A side is the rows along one axis of a heat map.
type side struct {
	shown  estimator.Data
	label  string      // says how they were chosen
	groups []plot.Tick // a name in the middle of each group, and a mark where it ends
}

// mostNamed is how many groups have room for their names.
const mostNamed = 12

func sample(d estimator.Data, label string) side {
	var groups []plot.Tick
	order := make([]int, d.Len())
	for i := range order {
		order[i] = i
	}
	// Labels that are mostly different are measurements, and make no groups.
	if names, members := estimator.Classes(d.Labels); len(members) > 1 && len(members) <= d.Len()/2 {
		order, label = slices.Concat(members...), label+", grouped by label"
		for i, end := 0, -0.5; i < len(members) && len(members) <= mostNamed; i++ {
			size := float64(len(members[i]))
			groups = append(groups, plot.Tick{Value: end + size/2, Label: caption(names[i], 48/len(members))}, plot.Tick{Value: end + size})
			end += size
		}
	}
	if len(order) > heatMapSize {
		for i := range heatMapSize {
			order[i] = order[i*d.Len()/heatMapSize]
		}
		order, label = order[:heatMapSize], fmt.Sprintf("%s (%d shown)", label, heatMapSize)
	}
	return side{d.Subset(order), label, groups}
}

// ticks marks the groups, or else whole numbers, on an axis that has the rows times sign.
func (s side) ticks(sign float64) plot.TickerFunc {
	return func(lo, hi float64) []plot.Tick {
		ticks := slices.Clone(s.groups)
		if ticks == nil {
			ticks = slices.DeleteFunc(roundTicks(0, max(sign*lo, sign*hi)), func(t plot.Tick) bool { return t.Value != math.Round(t.Value) })
		}
		for i := range ticks {
			ticks[i].Value *= sign
		}
		return ticks
	}
}

func colourBar(label string, shades color.Palette, lo, hi float64) (key func(draw.Canvas), width vg.Length) {
	bar := image.NewPaletted(image.Rect(0, 0, 32, len(shades)), shades)
	for i := range bar.Pix {
		bar.Pix[i] = uint8(len(shades) - 1 - i/bar.Stride)
	}
	p := newPlot("", label)
	p.HideX()
	p.Add(plotter.NewImage(bar, 0, lo, 1, hi))
	page := draw.Canvas{Rectangle: vg.Rectangle{Max: vg.Point{X: height, Y: height}}}
	return p.Draw, p.DataCanvas(page).Min.X + 12
}
