package estimator

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/internal/solve/units"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
)

// A space is what a process can learn. A place in it has the kernel's values, as
// eval.Kernel.Values lists them, and then the noise.
type space struct {
	kernel *eval.Kernel
	start  []float64
	axes   []axis // the entries that are free
}

// An axis maps the optimiser's numbers to one entry of a place. A positive entry
// moves on a log scale, which tanh bends to stay within its bounds.
type axis struct {
	at       int
	name     string
	signed   bool
	size     float64 // the logarithm of what the data's scale suggests
	shortens float64 // how that changes when the distances shrink by a factor of e
	slows    float64 // and when the labels' cycle stretches to three times the data; 0 unless it sets a period
	pace     float64 // of the logarithm, for a unit of the optimiser's
	lo, hi   float64 // the logarithms of the bounds
}

// reach is how far a positive parameter may go beyond its start and its natural size.
var reach = math.Log(1e7)

// The noise starts at a share of the labels' variance, and stays between two others.
const startNoise, leastNoise, mostNoise = 0.1, 1e-11, 1e3

// value also returns its derivative by z.
func (a axis) value(z float64) (value, slope float64) {
	if a.signed {
		return z * a.pace * math.Exp(a.size), a.pace * math.Exp(a.size)
	}
	half := (a.hi - a.lo) / 2
	bent := math.Tanh(z * a.pace / half)
	value = math.Exp(a.lo + half + half*bent)
	return value, value * a.pace * (1 - bent*bent)
}

func (a axis) coordinate(value float64) float64 {
	if a.signed {
		return value / math.Exp(a.size) / a.pace
	}
	half := (a.hi - a.lo) / 2
	return half * math.Atanh(min(max((math.Log(value)-a.lo)/half-1, -0.99), 0.99)) / a.pace
}

// logCycles is the logarithm of how often the period that a value sets fits in three times the data, or NaN if it sets none.
func (a axis) logCycles(value float64) float64 {
	if math.Abs(a.slows) <= 1e-3 || value == 0 {
		return math.NaN()
	}
	return (a.size + a.slows - math.Log(math.Abs(value))) * math.Copysign(1, a.slows) // a frequency goes the other way
}

// startAt sets the bounds and the pace. A period that is off by one part in the data's number
// of cycles is out of step at its far end, so it moves slowly, lest one step leave its peak for good.
func (a *axis) startAt(value float64) {
	from := math.Log(math.Abs(value))
	a.lo, a.hi, a.pace = min(a.size, from)-reach, max(a.size, from)+reach, 1
	if logCycles := a.logCycles(value); logCycles > 0 {
		a.pace = math.Exp(-min(logCycles, reach))
	}
}

// naturalAxes returns what dimensional analysis says of each entry of each parameter.
func (t *trainer) naturalAxes(open *ast.Program, scales units.Data) ([]axis, error) {
	shrunk, slow := scales, scales
	shrunk.Spread = floats.ScaleTo(make([]float64, len(scales.Spread)), 1/math.E, scales.Spread)
	slow.Period = func(j int) float64 { return 8 * scales.Spread[j] }
	var sizes [3][]float64
	for i, d := range []units.Data{scales, shrunk, slow} {
		var err error
		if sizes[i], err = units.LogSizes(t.ctx, open, d); err != nil {
			return nil, err
		}
	}
	axes := make([]axis, len(sizes[0]))
	for at, size := range sizes[0] {
		axes[at] = axis{at: at, size: min(max(size, -650), 650), shortens: sizes[1][at] - size, slows: sizes[2][at] - size}
	}
	return axes, nil
}

// spaces returns one for each guess at the labels' period that gives a start of its own.
func (t *trainer) spaces(p *ast.Program, d Data) (spaces []*space, err error) {
	scales, periods := scalesOf(d), map[int][2]float64{}
	for guess := 0; guess == 0 || guess == 1 && len(periods) > 0; guess++ {
		scales.Period = func(j int) float64 {
			if _, known := periods[j]; !known && t.ctx.Err() == nil {
				few := t.sampleOf(d, cheapRows, forSamples)
				periods[j] = units.Periods(mat.Col(nil, j, few.X), few.Values)
			}
			return periods[j][guess]
		}
		s, err := t.newSpace(p, d, scales)
		if err != nil {
			return nil, err
		}
		if guess == 0 || !floats.EqualFunc(s.start, spaces[0].start, func(a, b float64) bool { return scalar.EqualWithinRel(a, b, 1e-6) }) {
			spaces = append(spaces, s)
		}
	}
	return spaces, nil
}

func (t *trainer) newSpace(p *ast.Program, d Data, scales units.Data) (*space, error) {
	open, err := openProgram(p, d.Columns.Width)
	if err != nil {
		return nil, err
	}
	natural, err := t.naturalAxes(open, scales)
	if err != nil {
		return nil, err
	}
	s, random := new(space), t.Random(forRestarts)
	var values []eval.Option
	for _, param := range open.Params() {
		given, _ := p.Param(param.Name)
		for i := range param.Value {
			if given.Value != nil {
				continue
			}
			a := natural[len(s.start)+i]
			if a.name, a.signed = param.Name, param.Sign == ast.Real; param.Vector {
				a.name += fmt.Sprintf("[%d]", i)
			}
			share := 1.0
			if param.Rows > 0 {
				// Equal entries would keep a matrix at rank 1, so it starts near a diagonal one of that size.
				cols := len(param.Value) / param.Rows
				if a.size += math.Log(float64(cols)); (i/cols-i%cols)%min(cols, param.Rows) != 0 {
					share = 0.02 * (1 + random.Float64())
				}
			}
			if param.Value[i] = share * math.Exp(a.size); given.Default != nil && (a.signed || given.Default[i] > 0) {
				param.Value[i] = given.Default[i]
			}
			a.startAt(param.Value[i])
			s.axes = append(s.axes, a)
		}
		s.start, values = append(s.start, param.Value...), append(values, eval.Param(param.Name, param.Value...))
	}
	noise := t.Noise
	if !t.HasNoise {
		unit := scales.Variance // of a row of weight 1
		if d.Weights != nil {
			unit *= stat.Mean(d.Weights, nil)
		}
		noise = startNoise * unit
		s.axes = append(s.axes, axis{at: len(s.start), name: "the noise", size: math.Log(noise), pace: 1, lo: math.Log(leastNoise * unit), hi: math.Log(mostNoise * unit)})
	}
	s.start = append(s.start, noise)
	s.kernel, err = eval.Compile(open, append(values, eval.Threads(t.Threads))...)
	return s, err
}

// openProgram writes the bound values of p into its formula, and gives each other parameter ones of the right length.
func openProgram(p *ast.Program, dim int) (*ast.Program, error) {
	system, err := shape.Of(p, dim, p.Body())
	if err != nil {
		return nil, err
	}
	open, err := WithConstants(p, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	lengths, ones := system.Lengths(dim), map[string][]float64{}
	for _, param := range open.Params() {
		if param.Value == nil {
			ones[param.Name] = slices.Repeat([]float64{1}, cmp.Or(len(param.Default), lengths[param.Name], 1))
		}
	}
	return open.Bind(ones)
}

// scalesOf takes labels of mean 0.
func scalesOf(d Data) units.Data {
	s := d.moments()
	scales := units.Data{Variance: cmp.Or(floats.Dot(d.Values, d.Values)/float64(d.Len()), 1)}
	for j, deviation := range s.Scale {
		scales.Spread, scales.Magnitude = append(scales.Spread, math.Sqrt2*deviation), append(scales.Magnitude, math.Hypot(s.Mean[j], deviation))
	}
	return scales
}

// kernelAt returns the kernel and the noise of a place.
func (s *space) kernelAt(place []float64) (kernel, float64, error) {
	k, err := s.kernel.WithValues(place[:len(place)-1])
	return kernel{Kernel: k}, place[len(place)-1], err
}

// bind returns p with the values of a place.
func (s *space) bind(p *ast.Program, place []float64) (*ast.Program, error) {
	values := map[string][]float64{}
	for _, param := range s.kernel.Params() {
		values[param.Name], place = place[:len(param.Value)], place[len(param.Value):]
	}
	return p.Bind(values)
}

// draw returns a random place. Some lie near the start, and the rest near the natural
// sizes for distances that are shortened, by one factor for all or by one for each.
// A process often varies over much less than the extent of its data. Most places
// keep the start's periods, which chance would hardly hit again.
func (s *space) draw(random *rand.Rand) []float64 {
	place, style := slices.Clone(s.start), random.IntN(3)
	shortening := func() float64 { return 6*random.Float64()*random.Float64() - 0.5 }
	common := shortening()
	for _, a := range s.axes {
		if style == 2 {
			common = shortening()
		}
		size := math.Exp(a.size + common*a.shortens)
		switch spread := random.NormFloat64(); {
		case a.at == len(place)-1:
			place[a.at] = size * math.Exp(1-8*random.Float64())
		case a.pace < 0.5 && style < 2:
		case a.signed && style == 0:
			place[a.at] += math.Exp(a.size) * spread / 2
		case a.signed:
			place[a.at] = size * spread
		case style == 0:
			place[a.at] *= math.Exp(spread)
		default:
			place[a.at] = size * math.Exp(spread/2)
		}
	}
	return place
}
