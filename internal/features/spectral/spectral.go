// Package spectral reads from a formula in x - y the distribution whose Fourier
// transform it is, and draws frequencies from that.
//
// Nothing here knows a named kernel. A sum is a mixture, a product adds draws, and
// exp(-ψ) is a Lévy process at time 1, where ψ is built from quadratic forms by
// sums, powers up to 1 and logarithms. That covers the Gaussian, Laplacian,
// rational quadratic and periodic kernels; Matérn's add a polynomial factor.
// For any other function of a distance the spectrum is worked out numerically.
package spectral

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/factorize"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
	"github.com/kexpr/kexpr/internal/symbolic/budget"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A Spectrum describes the kernel Mass * E[cos(ω·(x - y))].
type Spectrum struct {
	Mass float64
	draw sampler
}

// Draw sets omega to a random frequency. It fails if that overflows, or takes more than MostDraws.
func (s Spectrum) Draw(rng *rand.Rand, omega []float64) bool {
	clear(omega)
	s.draw(rng, 1, omega)
	return floats.Norm(omega, 1) < math.Inf(1)
}

// A sampler adds to omega the sum of so many independent draws. Only that of a
// Lévy process takes a number that is not whole.
type sampler func(rng *rand.Rand, times float64, omega []float64)

func all(samplers []sampler) sampler {
	return func(rng *rand.Rand, times float64, omega []float64) {
		for _, draw := range samplers {
			draw(rng, times, omega)
		}
	}
}

func (draw sampler) scaled(by float64) sampler {
	return func(rng *rand.Rand, times float64, omega []float64) { draw(rng, times*by, omega) }
}

// MostDraws limits the draws that are added up one by one for a frequency.
const MostDraws = 10_000

// repeated returns the sampler of a distribution that has no shorter way to a sum of draws.
func repeated(once func(rng *rand.Rand, omega []float64)) sampler {
	return func(rng *rand.Rand, times float64, omega []float64) {
		if times > MostDraws {
			omega[0] = math.NaN()
			return
		}
		for range int(times) {
			once(rng, omega)
		}
	}
}

// A Compiler returns a formula in x[0] as a function.
type Compiler func(*ast.Node) (func(float64) float64, error)

// Of returns the spectrum of the kernel profile(x - y). The profile has no
// parameters, and its vectors are written out for points of dim columns.
// With a compiler, radial parts that have no closed spectrum get a numerical one.
func Of(ctx context.Context, profile *ast.Node, dim int, compile Compiler) (Spectrum, bool) {
	profile = term.Rewrite(powerseries.OfColumns(profile), func(n *ast.Node) *ast.Node {
		if n.Op() == ast.OpPow && powerseries.Varies(n.Arg(1)) {
			return ast.New(ast.OpExp, term.Mul(ast.New(ast.OpLog, n.Arg(0)), n.Arg(1)))
		}
		return n
	})
	if profile.Uses(ast.UsesX | ast.UsesY) {
		return Spectrum{}, false
	}
	const mostSteps = 20_000_000 // nodes visited
	r := reader{zeros: make([]recurrence.Wide, dim), budget: budget.New(ctx, mostSteps)}
	if compile != nil {
		r.fitter = &fitter{ctx: ctx, compile: compile, laws: map[ast.Key]*law{}}
	}
	spectrum, ok := r.kernel(profile)
	return spectrum, ok && !r.budget.Exhausted()
}

type reader struct {
	zeros  []recurrence.Wide
	budget budget.Budget
	fitter *fitter // nil for closed forms alone
}

func (r reader) atOrigin(n *ast.Node) float64 { return powerseries.Evaluate(n, r.zeros).Float() }

func (r reader) kernel(n *ast.Node) (Spectrum, bool) {
	if !r.budget.Spend(min(n.Size(), term.MaxSize)) {
		return Spectrum{}, false
	}
	mass := r.atOrigin(n)
	if !(mass >= 0) || math.IsInf(mass, 0) {
		return Spectrum{}, false
	}
	var draw sampler
	if !hasCases(n) {
		draw = reader{r.zeros, r.budget, nil}.closed(n)
	}
	if draw == nil && r.fitter != nil {
		draw = r.numerical(n)
	}
	return Spectrum{mass, draw}, draw != nil
}

// hasCases reports whether n may follow another formula away from the origin, where it is read.
func hasCases(n *ast.Node) bool {
	return term.Find(n, func(n *ast.Node) bool {
		return powerseries.Varies(n) && (function.IsConditional(n.Op()) || n.Op() == ast.OpDiv0)
	}) != nil
}

// The functions below return nil for what they cannot read.

func (r reader) closed(n *ast.Node) sampler {
	switch op := n.Op(); {
	case !powerseries.Varies(n):
		return all(nil)
	case op == ast.OpAdd || op == ast.OpSub:
		return r.mixture(n)
	case op == ast.OpCos:
		return cosine(n.Arg(0))
	case op == ast.OpMaternSq:
		draw := r.process(n.Arg(1))
		if draw == nil || powerseries.Varies(n.Arg(0)) || r.atOrigin(n.Arg(1)) != 0 {
			return nil
		}
		return matern(draw, r.atOrigin(n.Arg(0)))
	}
	return r.product(n)
}

func (r reader) mixture(n *ast.Node) sampler {
	parts, constant := []Spectrum{}, 0.0
	for _, a := range r.addends(n, 1) {
		if !powerseries.Varies(a.Node) {
			constant += a.scale
			continue
		}
		part, ok := r.kernel(a.Node)
		if !ok || a.scale < 0 {
			return nil
		}
		parts = append(parts, Spectrum{a.scale * part.Mass, part.draw})
	}
	if constant < 0 {
		return nil
	}
	return mix(append(parts, Spectrum{constant, all(nil)}))
}

// mix draws from each part in proportion to its mass.
func mix(parts []Spectrum) sampler {
	parts = slices.DeleteFunc(parts, func(s Spectrum) bool { return s.Mass == 0 })
	later := make([]float64, len(parts)+1)
	for i, part := range slices.Backward(parts) {
		later[i] = later[i+1] + part.Mass
	}
	return func(rng *rand.Rand, times float64, omega []float64) {
		for i, part := range parts {
			share := binomial(rng, times, part.Mass/later[i])
			if times -= share; share > 0 {
				part.draw(rng, share, omega)
			}
		}
	}
}

func binomial(rng *rand.Rand, n, p float64) float64 {
	if n == 0 || p >= 1 {
		return n
	}
	return distuv.Binomial{N: n, P: p, Src: rng}.Rand()
}

func cosine(angle *ast.Node) sampler {
	terms, ok := powerseries.Polynomial(angle, 1)
	if !ok || len(terms) > 0 && len(terms[0].Monomial) == 0 {
		return nil
	}
	return func(rng *rand.Rand, times float64, omega []float64) {
		steps := 2*binomial(rng, times, 0.5) - times
		for _, t := range terms {
			omega[t.Monomial[0].Of] += steps * t.Coefficient.Float()
		}
	}
}

func (r reader) product(n *ast.Node) sampler {
	plain, log := factorize.SplitExp(n)
	psi, ok := r.exponent(log, -1)
	if !ok {
		return nil
	}
	var draws []sampler
	_, factors := r.factors(plain)
	for _, f := range factors {
		if draw := r.factor(f, n); draw != nil {
			draws = append(draws, draw)
		} else if !psi.attach(f) {
			return nil
		}
	}
	if draw := psi.sampler(); draw != nil {
		return all(append(draws, draw))
	}
	return nil
}

// factor reads one factor of the product whole.
func (r reader) factor(f factor, whole *ast.Node) sampler {
	if f.power < 0 {
		return r.gamma(f.Node, -f.power)
	}
	if f.power != math.Floor(f.power) || f.Equal(whole) {
		return nil
	}
	if base, ok := r.kernel(f.Node); ok {
		return base.draw.scaled(f.power)
	}
	return nil
}

// A factor is a formula to a power.
type factor struct {
	*ast.Node
	power float64
}

// factors writes n as a constant times powers of different bases.
func (r reader) factors(n *ast.Node) (constant float64, factors []factor) {
	constant = 1
	var visit func(n *ast.Node, power float64)
	visit = func(n *ast.Node, power float64) {
		whole := power == math.Floor(power)
		switch op := n.Op(); {
		case !r.budget.Spend(1):
		case !powerseries.Varies(n):
			constant *= math.Pow(r.atOrigin(n), power)
		case op == ast.OpNeg && whole:
			constant *= math.Pow(-1, power)
			visit(n.Arg(0), power)
		case (op == ast.OpMul || op == ast.OpDiv) && (whole || r.isPositive(n.Arg(0)) || r.isPositive(n.Arg(1))):
			visit(n.Arg(0), power)
			if op != ast.OpMul {
				power = -power
			}
			visit(n.Arg(1), power)
		case op == ast.OpSqrt:
			visit(n.Arg(0), power/2)
		case op == ast.OpAbs:
			visit(ast.New(ast.OpPow, n.Arg(0), term.Two), power/2)
		case op == ast.OpPow && !powerseries.Varies(n.Arg(1)) && (whole || math.Mod(r.atOrigin(n.Arg(1)), 2) != 0):
			visit(n.Arg(0), power*r.atOrigin(n.Arg(1)))
		default:
			if i := slices.IndexFunc(factors, func(f factor) bool { return f.Equal(n) }); i >= 0 {
				factors[i].power += power
			} else {
				factors = append(factors, factor{n, power})
			}
		}
	}
	visit(n, 1)
	return constant, factors
}

func (r reader) isPositive(n *ast.Node) bool { return !powerseries.Varies(n) && r.atOrigin(n) > 0 }

// An addend is a formula times a constant.
type addend struct {
	*ast.Node
	scale float64
}

// addends multiplies constants into the sums in scale*n. A constant addend is a multiple of 1.
func (r reader) addends(n *ast.Node, scale float64) (addends []addend) {
	for part, sign := range term.Addends(n) {
		constant, factors := r.factors(part)
		constant *= scale * float64(sign)
		switch {
		case constant == 0:
		case len(factors) == 1 && factors[0].Op() == ast.OpSin && factors[0].power == 2:
			twice := ast.New(ast.OpCos, term.Mul(term.Two, factors[0].Arg(0)))
			addends = append(addends, addend{term.One, constant / 2}, addend{twice, -constant / 2})
		case len(factors) == 1 && factors[0].power == 1 && (factors[0].Op() == ast.OpAdd || factors[0].Op() == ast.OpSub):
			addends = append(addends, r.addends(factors[0].Node, constant)...)
		default:
			rest := term.One
			for _, f := range factors {
				rest = term.Mul(rest, term.Pow(f.Node, term.Decimal(f.power)))
			}
			addends = append(addends, addend{rest, constant})
		}
	}
	return addends
}
