package featuremap

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/features/spectral"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/internal/validity"
)

// maxEntries limits the numbers that a random map holds, to a gigabyte.
const maxEntries = 1 << 27

// Fourier is a map of Count random Fourier features: Amplitude times the cosine
// of each frequency·x, then the sines. When Count is odd, the last frequency
// gives only the last feature, Amplitude*(cos + sin)/√2.
type Fourier struct {
	Count       int         `json:"count"`
	Amplitude   float64     `json:"amplitude"`
	Frequencies [][]float64 `json:"frequencies"`
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0x6b65787072)) }

// NewFourier draws the frequencies for a kernel whose parameters are all bound.
func NewFourier(ctx context.Context, p *ast.Program, dim, count int, seed uint64) (*Fourier, error) {
	spectrum, err := spectrumOf(ctx, anywhere(p), dim)
	if err != nil {
		return nil, err
	}
	if limit := min(MaxFeatures, maxEntries/dim); count < 1 || count > limit {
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
	return &Fourier{count, math.Sqrt(2 * spectrum.Mass / float64(count)), slices.Clone(frequencies[:wanted])}, nil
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

var errTryNystrom = fault.Errorf("%v takes any valid kernel", fault.Nystrom)

// profileOf returns a kernel of x - y with y set to 0, written out by column.
func profileOf(scope *algebra.Scope, p *ast.Program, dim int) (*ast.Node, error) {
	v, k, err := prepare(p, dim)
	if err != nil {
		return nil, err
	}
	if !isStationary(v, k) {
		return nil, fmt.Errorf("Fourier features need a kernel that depends on x - y alone, and this one is not known to; %w", errTryNystrom)
	}
	written, err := shape.AtDim(p, term.At(k, term.X, term.Y), dim) // At writes normalize out, which needs y as a point
	if err != nil {
		return nil, fmt.Errorf("%w; %w", err, errTryNystrom)
	}
	return term.Rewrite(written, func(n *ast.Node) *ast.Node {
		switch {
		case n.Op() == ast.OpIndex && n.Arg(0).Equal(term.Y):
			return term.Zero
		case n.Op() == ast.OpDiv0 && scope.SignOf(n.Arg(1)).Positive():
			return term.Div(n.Arg(0), n.Arg(1))
		}
		return term.Folded(n)
	}), nil
}

func spectrumOf(ctx context.Context, p *ast.Program, dim int) (spectral.Spectrum, error) {
	scope := algebra.NewScope(ctx, p, dim)
	profile, err := profileOf(scope, p, dim)
	if err != nil {
		return spectral.Spectrum{}, err
	}
	for _, rewrite := range []func(*ast.Node) *ast.Node{asTyped, scope.Tidy, factored(scope)} {
		if spectrum, ok := spectral.Of(ctx, rewrite(profile), dim, nil); ok {
			return spectrum, nil
		}
	}
	// Numbers cannot show that a kernel is valid, so they serve only one that is proved to be.
	proof, err := validity.Derive(ctx, p, dim, validity.Full)
	if err != nil || len(proof.Steps) == 0 {
		return spectral.Spectrum{}, cmp.Or(ctx.Err(), fmt.Errorf("no spectral distribution follows from this formula, and it is not proved valid in %s, "+
			"as kexpr check shows; %w", fault.Count(dim, "column"), errTryNystrom))
	}
	if spectrum, ok := spectral.Of(ctx, profile, dim, compileProfile); ok {
		return spectrum, nil
	}
	return spectral.Spectrum{}, cmp.Or(ctx.Err(), fmt.Errorf("no spectral distribution follows from this formula, which must be built by sums and products from "+
		"continuous functions of a distance, or from kernels such as the Laplacian and periodic; %w", errTryNystrom))
}

func compileProfile(profile *ast.Node) (func(float64) float64, error) {
	f, err := newPointFunction(plainProgram, []*ast.Node{profile}, 1, nil)
	if err != nil {
		return nil, err
	}
	f = f.clone()
	return func(r float64) float64 { return f.at([]float64{r})[0] }, nil
}

func asTyped(n *ast.Node) *ast.Node { return n }

// factored takes common factors out of sums, as in exp(-r) + r*exp(-r).
func factored(scope *algebra.Scope) func(*ast.Node) *ast.Node {
	return func(n *ast.Node) *ast.Node {
		if t, ok := scope.Factors(n); ok {
			return t.Node()
		}
		return n
	}
}

type fourierMap struct {
	*Fourier
	pairs *crossGram // nil when Count is 1
}

func (f *Fourier) compile(dim int) (m *fourierMap, err error) {
	m = &fourierMap{Fourier: f}
	if f.Count > 1 {
		wave := func(op ast.Op) *ast.Node { return term.Mul(term.Decimal(f.Amplitude), ast.New(op, innerProduct)) }
		m.pairs, err = newCrossGram(plainProgram, flat(f.Frequencies[:f.Count/2], dim), wave(ast.OpCos), wave(ast.OpSin))
	}
	return m, err
}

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
