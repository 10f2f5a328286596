package featuremap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/features/spectral"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// maxEntries limits the numbers that a random map holds, to a gigabyte.
const maxEntries = 1 << 27

// A savedFourier is a map of Count random Fourier features: Amplitude times the cosine
// of each frequency·x, then the sines. When Count is odd, the last frequency
// gives only the last feature, Amplitude*(cos + sin)/√2.
type savedFourier struct {
	Count       int         `json:"count"`
	Amplitude   float64     `json:"amplitude"`
	Frequencies [][]float64 `json:"frequencies"`
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0x6b65787072)) }

// newFourier draws the frequencies for a kernel whose parameters are all bound.
func newFourier(ctx context.Context, p *ast.Program, dim, count int, seed uint64) (*savedFourier, error) {
	spectrum, err := spectrumOf(ctx, anywhere(p), dim)
	if err != nil {
		return nil, err
	}
	if limit := min(maxFeatures, maxEntries/dim); count < 1 || count > limit {
		return nil, fmt.Errorf("the count of Fourier features must be from 1 to the limit of %d, not %d", limit, count)
	}
	// The trial looks at the start of the same draws, and at more of them than a small map has.
	wanted := (count + 1) / 2
	frequencies, err := draw(ctx, spectrum, max(wanted, trialDraws(dim)), dim, seed)
	if err != nil {
		return nil, err
	}
	if err := examineFrequencies(ctx, newTrial(p, dim), spectrum.Mass, frequencies[:trialDraws(dim)], spectral.MostBias); err != nil {
		return nil, err
	}
	return &savedFourier{count, math.Sqrt(2 * spectrum.Mass / float64(count)), slices.Clone(frequencies[:wanted])}, nil
}

// trialDraws returns how many frequencies a trial has time for.
func trialDraws(dim int) int { return min(1<<15, max(64, 1<<20/dim)) }

func draw(ctx context.Context, spectrum spectral.Spectrum, count, dim int, seed uint64) ([][]float64, error) {
	frequencies, rng := make([][]float64, count), seeded(seed)
	for i := range frequencies {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if frequencies[i] = make([]float64, dim); !spectrum.Draw(rng, frequencies[i]) {
			return nil, fmt.Errorf("a frequency of this kernel overflows, or is a sum of more draws than the limit of %d; %w", spectral.MostDraws, errTryNystrom)
		}
	}
	return frequencies, nil
}

type fourierMap struct {
	*savedFourier
	pairs *crossGram // nil when Count is 1
}

func (f *savedFourier) compile(_ *ast.Program, dim int) (_ transformer, err error) {
	m := &fourierMap{savedFourier: f}
	if f.Count > 1 {
		wave := func(op ast.Op) *ast.Node { return term.Mul(term.Decimal(f.Amplitude), ast.New(op, innerProduct)) }
		m.pairs, err = newCrossGram(plainProgram, flat(f.Frequencies[:f.Count/2], dim), wave(ast.OpCos), wave(ast.OpSin))
	}
	return m, err
}

func (m *fourierMap) features() int { return m.Count }

func (m *fourierMap) transform(ctx context.Context, dst, x matrix, threads int) error {
	const tooFar = "the point is so large that an angle overflows; scale the data down"
	half := m.Count / 2
	if half > 0 {
		if err := m.pairs.gram(ctx, x, threads, tooFar, columns(dst, 0, half), columns(dst, half, half)); err != nil {
			return err
		}
	}
	for i := 0; i < x.Rows && m.Count%2 == 1; i++ {
		sin, cos := math.Sincos(floats.Dot(m.Frequencies[half], x.Row(i)))
		if dst.Row(i)[2*half] = m.Amplitude * (cos + sin) / math.Sqrt2; math.IsNaN(sin) {
			return &fault.PointError{Row: i, Reason: tooFar}
		}
	}
	return nil
}

func (f *savedFourier) validate(dim int) error {
	if f.Count < 1 || f.Count > maxFeatures || len(f.Frequencies) != (f.Count+1)/2 || !allOfLength(f.Frequencies, dim) {
		return errors.New("its frequencies do not fit its count and columns")
	}
	return nil
}

func (f *savedFourier) examine(ctx context.Context, p *ast.Program, dim int) error {
	// A jump of div0 once went unseen, and few frequencies would not show that.
	if term.Find(p.Body(), func(n *ast.Node) bool { return n.Op() == ast.OpDiv0 }) != nil {
		if _, err := spectrumOf(ctx, anywhere(p), dim); err != nil {
			return errors.New("the kernel has no known spectral distribution")
		}
	}
	mass := f.Amplitude * f.Amplitude * float64(f.Count) / 2
	return examineFrequencies(ctx, newTrial(p, dim), mass, f.Frequencies[:min(len(f.Frequencies), trialDraws(dim))], spectral.MostBias)
}

// examineFrequencies tries frequencies against the kernel mass*E[cos(ω·(x - y))], at the trial's points
// and at the distances where the waves begin to differ.
func examineFrequencies(ctx context.Context, t trial, mass float64, frequencies [][]float64, bias float64) error {
	// By Hoeffding's inequality, a mean of n cosines strays so far less than once in 1e17 times.
	within := mass * (math.Sqrt(80/float64(len(frequencies))) + bias)
	const mostPoints = 5
	try := func(x, y []float64) error {
		offset, sum := floats.SubTo(make([]float64, len(x)), x, y), 0.0
		at := reference.Values{X: x, Y: y, Params: t.params}
		if slices.Equal(x, y) {
			return t.compare(ctx, at, mass, rounding*mass)
		}
		for _, omega := range frequencies {
			sum += math.Cos(floats.Dot(omega, offset))
		}
		return cmp.Or(ctx.Err(), t.compare(ctx, at, mass*sum/float64(len(frequencies)), within))
	}
	for i := range min(t.points.Rows, mostPoints) {
		x := t.points.Row(i)
		if err := cmp.Or(try(x, x), try(x, t.points.Row((i+1)%t.points.Rows))); err != nil {
			return err
		}
	}
	origin := make([]float64, t.points.Cols)
	for i, angle := range []float64{0.5, 1.5, 4} {
		direction := t.points.Row([]int{0, 1, 4}[i] % t.points.Rows)
		var angles []float64
		for _, omega := range frequencies[:min(len(frequencies), 255)] {
			angles = append(angles, math.Abs(floats.Dot(omega, direction)))
		}
		slices.Sort(angles)
		if usual := angles[len(angles)*2/3]; usual > 0 {
			if err := try(floats.ScaleTo(slices.Clone(origin), angle/usual, direction), origin); err != nil {
				return err
			}
		}
	}
	return nil
}
