package main

import (
	"image/color"
	"slices"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Colours from the palette of Okabe and Ito, which is safe for colour blindness.
var (
	blue   = color.RGBA{0x00, 0x72, 0xb2, 0xff}
	sky    = color.NRGBA{0x56, 0xb4, 0xe9, 0x60}
	orange = color.RGBA{0xd5, 0x5e, 0x00, 0xff}
)

// draw saves a picture of the readings, the truth and the forecast with its spread.
func (f *forecast) draw(path string, times, readings []float64) error {
	var seen, truth, mean, upper, lower plotter.XYs
	for i, t := range times {
		seen = append(seen, plotter.XY{X: t, Y: readings[i]})
	}
	for i, t := range f.times {
		spread := 2 * f.deviation[i]
		truth, mean = append(truth, plotter.XY{X: t, Y: temperature(t)}), append(mean, plotter.XY{X: t, Y: f.mean[i]})
		upper, lower = append(upper, plotter.XY{X: t, Y: f.mean[i] + spread}), append(lower, plotter.XY{X: t, Y: f.mean[i] - spread})
	}
	slices.Reverse(lower)
	band := &plotter.Polygon{XYs: []plotter.XYs{append(upper, lower...)}, Color: sky}
	meanLine := &plotter.Line{XYs: mean, LineStyle: draw.LineStyle{Color: blue, Width: 1.5}}
	truthLine := &plotter.Line{XYs: truth, LineStyle: draw.LineStyle{Color: orange, Width: 1, Dashes: []vg.Length{4, 2}}}
	dots := &plotter.Scatter{XYs: seen, GlyphStyle: draw.GlyphStyle{Color: color.Black, Radius: 1.5, Shape: draw.CircleGlyph{}}}

	plot.DefaultFont.Variant = "Sans"
	p := plot.New()
	p.Title.Padding, p.X.Label.Padding, p.Y.Label.Padding, p.Legend.Padding = 8, 4, 4, 2
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = "A Gaussian-process forecast", "time (UTC)", "temperature (°C)"
	var days plot.ConstantTicks
	for t := int64(start); t <= end; t += day {
		days = append(days, plot.Tick{Value: float64(t), Label: time.Unix(t, 0).UTC().Format("2 Jan")})
	}
	p.X.Tick.Marker = days
	p.Add(band, truthLine, meanLine, dots)
	p.Legend.Top, p.Legend.Left, p.Legend.XOffs = true, true, 6
	p.Legend.Add("readings", dots)
	p.Legend.Add("truth", truthLine)
	p.Legend.Add("mean", meanLine)
	p.Legend.Add("±2 deviations", band)
	return p.Save(640, 320, path)
}
