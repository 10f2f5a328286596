package featuremap

import (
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
	f, rng := &Fourier{Count: count, Amplitude: math.Sqrt(2 * spectrum.Mass / float64(count))}, seeded(seed)
	for omega := range slices.Chunk(make([]float64, (count+1)/2*dim), dim) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		spectrum.Draw(rng, omega)
		f.Frequencies = append(f.Frequencies, omega)
	}
	return f, nil
}

var errTryNystrom = fault.Errorf("%v takes any valid kernel", fault.Nystrom)

func spectrumOf(ctx context.Context, p *ast.Program, dim int) (spectral.Spectrum, error) {
	v, k, err := prepare(p, dim)
	if err != nil {
		return spectral.Spectrum{}, err
	}
	if !isStationary(v, k) {
		return spectral.Spectrum{}, fmt.Errorf("Fourier features need a kernel that depends on x - y alone, and this one is not known to; %w", errTryNystrom)
	}
	written, err := shape.AtDim(p, term.At(k, term.X, term.Y), dim) // At writes normalize out, which needs y as a point
	if err != nil {
		return spectral.Spectrum{}, fmt.Errorf("%w; %w", err, errTryNystrom)
	}
	profile := term.Rewrite(written, func(n *ast.Node) *ast.Node {
		if n.Op() == ast.OpIndex && n.Arg(0).Equal(term.Y) {
			return term.Zero
		}
		return term.Folded(n)
	})
	scope := algebra.NewScope(ctx, p, dim)
	for _, rewrite := range []func(*ast.Node) *ast.Node{asTyped, scope.Tidy, factored(scope)} {
		if spectrum, ok := spectral.Of(rewrite(profile), dim); ok {
			return spectrum, nil
		}
	}
	return spectral.Spectrum{}, fmt.Errorf("no spectral distribution follows from this formula, which must be built by sums and products from "+
		"kernels such as the Gaussian, Laplacian, Matérn, rational quadratic and periodic; %w", errTryNystrom)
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
