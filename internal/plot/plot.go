package plot

import (
	"fmt"
	"image/color"
	"io"
	"math"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Format is a kind of picture file.
type Format string

// The formats.
const (
	PNG Format = ".png"
	SVG Format = ".svg"
)

// FormatOf returns the format that the extension of path asks for.
func FormatOf(path string) (Format, error) {
	format := Format(strings.ToLower(filepath.Ext(path)))
	if format != PNG && format != SVG {
		return "", fmt.Errorf("cannot write %s: a picture's name must end in .png or .svg", path)
	}
	return format, nil
}

// A Figure is a plot with a key at its right, where it hides no data.
type Figure struct {
	main     *plot.Plot
	width    vg.Length // of the main plot
	key      func(draw.Canvas)
	keyWidth vg.Length
}

// newFigure has a kernel's text as its title.
func newFigure(kernel string, main *plot.Plot, width vg.Length) *Figure {
	f := &Figure{main: main, width: width}
	f.SetTitle(oneLine(kernel))
	return f
}

var (
	comments = regexp.MustCompile("#.*")
	// A declaration ends with its line, unless that ends in an operator or a bracket's comma.
	declarationEnds = regexp.MustCompile(`(?m)^(\s*(?:param|let|domain)\s(?:.*[-+*/^,(\[=@][ \t\r]*\n)*.*[\pL\d_)\]])[ \t\r]*$`)
)

// oneLine returns a program without its comments, and with a semicolon after each declaration.
func oneLine(source string) string {
	return strings.TrimRight(declarationEnds.ReplaceAllString(comments.ReplaceAllString(source, ""), "$1;"), ";\n")
}

const (
	height = 300 // points
	gutter = 8
	dpi    = 144
)

// SetTitle replaces the text above the plot.
func (f *Figure) SetTitle(text string) { f.main.Title.Text = caption(text, int(f.width/6)) }

// Write writes the picture.
func (f *Figure) Write(w io.Writer, format Format) error {
	width := f.width + f.keyWidth + 3*gutter
	var page vg.CanvasWriterTo = vgsvg.New(width, height)
	if format == PNG {
		page = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dpi))}
	}
	c := draw.New(page)
	c.SetColor(color.White)
	c.Fill(c.Path())
	c = draw.Crop(c, gutter, -gutter, gutter, -gutter)
	main := draw.Crop(c, 0, -f.keyWidth-gutter, 0, 0)
	f.main.Draw(main)

	data := f.main.DataCanvas(main)
	c.Min, c.Max.Y = vg.Point{X: main.Max.X + gutter, Y: data.Min.Y}, data.Max.Y
	f.key(c)
	_, err := page.WriteTo(w)
	return err
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func newPlot(x, y string) *plot.Plot {
	p := plot.New()
	p.Title.TextStyle.Font, p.Title.Padding = sans(11), 6
	p.X.Label.Text, p.Y.Label.Text = caption(x, 50), caption(y, 45)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans(10), sans(9)
		axis.Label.Padding, axis.Padding, axis.Tick.Length = 3, 0, 4
	}
	p.X.Tick.Marker, p.Y.Tick.Marker = plot.TickerFunc(spacedTicks), plot.TickerFunc(roundTicks)
	return p
}

// caption puts a user's text on one line of at most limit characters, without
// those that XML forbids.
func caption(text string, limit int) string {
	runes := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " "))
	if len(runes) > limit {
		runes = append(runes[:limit-1], '…')
	}
	return string(runes)
}

// An entry is a line of a legend.
type entry struct {
	name   string
	sample plot.Thumbnailer
}

func legend(entries []entry) (key func(draw.Canvas), width vg.Length) {
	l := plot.NewLegend()
	l.Top, l.Left, l.TextStyle.Font, l.Padding = true, true, sans(9), 3
	for _, e := range entries {
		l.Add(caption(e.name, 24), e.sample)
	}
	return l.Draw, l.Rectangle(draw.Canvas{}).Size().X
}

// okabeIto is the palette of Okabe and Ito, less its black. Shapes and dashes
// vary along with it, so that no meaning rests on colour alone.
var okabeIto = []color.RGBA{
	{0x00, 0x72, 0xb2, 0xff}, {0xe6, 0x9f, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff},
	{0xd5, 0x5e, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0xf0, 0xe4, 0x42, 0xff},
}

func hue(i int) color.RGBA { return okabeIto[i%len(okabeIto)] }

// padded widens a range by a share of its length at each end. A range with
// next to no length gets one that can be drawn.
func padded(lo, hi, share float64) (float64, float64) {
	size := max(math.Abs(lo), math.Abs(hi))
	pad := (hi - lo) * share
	switch {
	case size < 1e-300:
		pad = 1
	case hi-lo < 1e-10*size:
		pad = size / 10
	}
	return max(lo-pad, -math.MaxFloat64/4), min(hi+pad, math.MaxFloat64/4)
}
