package plot

import (
	"cmp"
	"context"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg/draw"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/internal/fault"
)

// A Profile is k(x, y) for a fixed y, as x moves through y along the first coordinate.
type Profile struct {
	program   *ast.Program
	y         []float64
	positions []float64
	curves    []curve // the kernels, then the truncations of the first
	kernels   int
}

// A curve has a value for each position, or NaN where it is not finite.
type curve struct {
	name   string
	values []float64
}

// extent returns the range of the values and 0.
func (c curve) extent() (lo, hi float64) {
	for _, v := range c.values {
		if !math.IsNaN(v) {
			lo, hi = min(lo, v), max(hi, v)
		}
	}
	return lo, hi
}

const (
	profilePoints  = 801 // odd, so that y itself is among them by default
	profileReach   = 4   // in lengths
	profilePeriods = 2.5
)

// NewProfile evaluates the kernel, and any others to draw over it. Either end of the range may be nil.
func NewProfile(p *ast.Program, y []float64, from, to *float64, others ...*ast.Program) (*Profile, error) {
	programs, reach := append([]*ast.Program{p}, others...), 0.0
	kernels := make([]*eval.Kernel, len(programs))
	for i, program := range programs {
		var err error
		if kernels[i], err = eval.Compile(program); err != nil {
			return nil, err
		}
		scale := length(kernels[i], y)
		reach = max(reach, profileReach*scale, profilePeriods*period(kernels[i], y, scale))
	}
	lo, hi := y[0]-reach, y[0]+reach
	if slices.ContainsFunc(programs, (*ast.Program).Nonnegative) {
		lo = max(lo, 0)
	}
	if from != nil && *from >= hi {
		hi = *from + 2*reach
	}
	if to != nil && *to <= lo {
		lo = *to - 2*reach
	}
	lo, hi = *cmp.Or(from, &lo), *cmp.Or(to, &hi)
	if !(lo < hi) || math.IsInf(hi-lo, 0) {
		return nil, fault.Errorf("cannot draw from %v to %v; %v must be below %v", lo, hi, fault.From, fault.To)
	}
	f := &Profile{program: p, y: y, positions: floats.Span(make([]float64, profilePoints), lo, hi), kernels: len(kernels)}
	for i, k := range kernels {
		name := "kernel"
		if others != nil {
			name = oneLine(programs[i].Source())
		}
		if err := f.add(name, func(x []float64) (float64, error) { return k.Eval(x, y) }); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// period returns how far x must go for a kernel that has fallen away to peak again, or 0.
func period(k *eval.Kernel, y []float64, length float64) float64 {
	const stepsInLength, steps = 16, 2048
	centre, err := k.Eval(y, y)
	x, lowest, last := slices.Clone(y), centre, centre
	for i := 1; err == nil && centre > 0 && i < steps; i++ {
		x[0] = y[0] + float64(i)*length/stepsInLength
		var value float64
		if value, err = k.Eval(x, y); err == nil && value < last && last-lowest > 0.1*centre {
			return x[0] - y[0]
		}
		lowest, last = min(lowest, value), value
	}
	return 0
}

// length returns the power of two over which the kernel changes by a good part of
// its value at y. It is 1 if that is near enough, or if there is no such distance.
func length(k *eval.Kernel, y []float64) float64 {
	const shortest, longest = 0x1p-40, 0x1p60
	centre, err := k.Eval(y, y)
	x := slices.Clone(y)
	for step := shortest; err == nil && centre != 0 && step < longest; step *= 2 {
		x[0] = y[0] + step
		var value float64
		if value, err = k.Eval(x, y); err == nil && math.Abs(value-centre) > 0.3*math.Abs(centre) {
			if step == shortest || 0.25 <= step && step <= 2 {
				break
			}
			return step
		}
	}
	return 1
}

// add makes a curve with gaps where value fails. It is an error if that is everywhere.
func (f *Profile) add(name string, value func(x []float64) (float64, error)) error {
	x, values := slices.Clone(f.y), make([]float64, len(f.positions))
	var faults []error
	for i, at := range f.positions {
		var err error
		x[0] = at
		if values[i], err = value(x); err != nil {
			values[i], faults = math.NaN(), append(faults, err)
		}
	}
	if len(faults) == len(values) {
		return fault.Errorf("the curve %q has no value anywhere in the range, which %v, %v and %v set: %w", name, fault.Y, fault.From, fault.To, faults[0])
	}
	f.curves = append(f.curves, curve{name, values})
	return nil
}

// AddTruncations adds the inner products of the feature maps of these degrees.
func (f *Profile) AddTruncations(ctx context.Context, degrees []int) error {
	for _, degree := range degrees {
		m, err := expand.NewContext(ctx, f.program, len(f.y), expand.Degree(degree))
		if err != nil {
			return err
		}
		var fixed, moving mat.Dense
		if err := m.Transform(ctx, &fixed, mat.NewDense(1, len(f.y), f.y)); err != nil {
			return err
		}
		err = f.add(fmt.Sprint("degree ", degree), func(x []float64) (float64, error) {
			if err := m.Transform(ctx, &moving, mat.NewDense(1, len(x), x)); err != nil {
				return 0, err
			}
			return floats.Dot(moving.RawRowView(0), fixed.RawRowView(0)), nil
		})
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
	}
	return nil
}

// Figure draws the curves. The kernels set the scale, so a truncation that goes
// far astray leaves the picture.
func (f *Profile) Figure() *Figure {
	var lo, hi float64
	for _, c := range f.curves[:f.kernels] {
		least, most := c.extent()
		lo, hi = min(lo, least), max(hi, most)
	}
	floor, ceiling := padded(lo, hi, 0.3)
	for _, c := range f.curves[f.kernels:] {
		least, most := c.extent()
		lo, hi = min(lo, max(least, floor)), max(hi, min(most, ceiling))
	}
	p := newPlot("x[0], with y = "+strings.ReplaceAll(fmt.Sprint(f.y), " ", ", "), "k(x, y)")
	p.X.Min, p.X.Max = f.positions[0], f.positions[len(f.positions)-1]
	p.Y.Min, p.Y.Max = padded(lo, hi, 0.05)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{0xe4}, color.Gray{0xe4}
	p.Add(grid)

	var entries []entry
	for i, c := range f.curves {
		style := draw.LineStyle{Color: color.Black, Width: 2}
		if i > 0 {
			style = draw.LineStyle{Color: hue(i - 1), Width: 1.5, Dashes: plotutil.Dashes(i)}
		}
		line := strokes{style, pieces(f.positions, c.values)}
		p.Add(line)
		entries = append(entries, entry{c.name, line})
	}
	figure := newFigure(f.program.Source(), p, 400)
	if figure.key, figure.keyWidth = legend(entries); f.kernels > 1 {
		figure.SetTitle("") // the legend has them all
	}
	return figure
}

// pieces breaks a curve where it is not defined.
func pieces(positions, values []float64) []plotter.XYs {
	paths := []plotter.XYs{nil}
	for i, v := range values {
		if last := &paths[len(paths)-1]; math.Abs(v) <= math.MaxFloat64 {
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
