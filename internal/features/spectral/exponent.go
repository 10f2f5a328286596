package spectral

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/powerseries"
)

// An exponent is the ψ of a kernel exp(-ψ), less its value at 0.
type exponent struct {
	reader
	square    quadratic
	distances []*distance
	byFirst   map[[2]int][]*distance // by the first key of their forms, since there may be one for each column
	others    []sampler
}

// exponent reads scale*n.
func (r reader) exponent(n *ast.Node, scale float64) (*exponent, bool) {
	psi := &exponent{reader: r, square: quadratic{}, byFirst: map[[2]int][]*distance{}}
	for _, a := range r.addends(n, scale) {
		if math.IsNaN(a.scale) || math.IsInf(a.scale, 0) || !psi.square.add(a.Node, a.scale) && !psi.add(a) {
			return nil, false
		}
	}
	return psi, true
}

// add reads an addend that is no polynomial.
func (psi *exponent) add(a addend) bool {
	var draw sampler
	_, factors := psi.factors(a.Node)
	switch {
	case len(factors) == 0:
		return true
	case a.scale < 0:
		if jump, ok := psi.kernel(a.Node); ok {
			draw = poisson(jump.draw).scaled(-a.scale * jump.Mass)
		}
	case len(factors) > 1:
	case factors[0].Op() == ast.OpLog && factors[0].power == 1:
		draw = psi.gamma(factors[0].Arg(0), a.scale)
	case factors[0].power == 0.5 && psi.addDistance(factors[0].Node, a.scale):
		return true
	case factors[0].power > 0 && factors[0].power < 1 && math.Abs(psi.atOrigin(factors[0].Node)) < rounding:
		if base := psi.process(factors[0].Node); base != nil {
			draw = stable(base, factors[0].power).scaled(a.scale)
		}
	}
	psi.others = append(psi.others, draw)
	return draw != nil
}

// process returns the sampler of exp(-times*(n - n(0))).
func (r reader) process(n *ast.Node) sampler {
	if psi, ok := r.exponent(n, 1); ok {
		return psi.sampler()
	}
	return nil
}

func (psi *exponent) sampler() sampler {
	draws := append(psi.others, psi.square.normal())
	for _, d := range psi.distances {
		draws = append(draws, d.sampler())
	}
	if slices.ContainsFunc(draws, func(draw sampler) bool { return draw == nil }) {
		return nil
	}
	return all(draws)
}

// gamma reads base^-power, which is exp(-t*base) averaged over a gamma distribution of t.
func (r reader) gamma(base *ast.Node, power float64) sampler {
	rate, draw := r.atOrigin(base), r.process(base)
	if !(rate > 0) || draw == nil {
		return nil
	}
	return func(rng *rand.Rand, times float64, omega []float64) {
		if times > 0 {
			draw(rng, distuv.Gamma{Alpha: power * times, Beta: rate, Src: rng}.Rand(), omega)
		}
	}
}

// longest keeps a draw from a heavy tail finite. Its cosine is noise long before.
const longest = 1e100

// stable returns the sampler of exp(-ψ^power), given that of exp(-ψ). The time
// has a one-sided stable distribution, drawn by Kanter's method.
func stable(draw sampler, power float64) sampler {
	return func(rng *rand.Rand, times float64, omega []float64) {
		u := math.Pi * (1 - rng.Float64())
		logTime := math.Log(math.Sin(power*u)) + math.Log(times/math.Sin(u))/power +
			math.Log(math.Sin((1-power)*u)/rng.ExpFloat64())*(1-power)/power
		draw(rng, min(math.Exp(logTime), longest), omega)
	}
}

// poisson returns the sampler of exp(k - 1), given that of a kernel k of mass 1.
func poisson(jump sampler) sampler {
	const mostJumps = 1e12 // within what a float64 counts exactly
	return func(rng *rand.Rand, times float64, omega []float64) {
		if times > 0 {
			jump(rng, distuv.Poisson{Lambda: min(times, mostJumps), Src: rng}.Rand(), omega)
		}
	}
}

// A distance is a factor p(r)*exp(-rate*r), where r is the root of a quadratic form.
type distance struct {
	form        quadratic
	rate        float64
	polynomials []factor // in variable 0, which is r
}

func (psi *exponent) addDistance(square *ast.Node, rate float64) bool {
	form := quadratic{}
	if !form.add(square, 1) || psi.atOrigin(square) != 0 {
		return false
	}
	if len(form) == 0 {
		return true
	}
	first := form.keys()[0]
	for _, d := range psi.byFirst[first] {
		if ratio, ok := form.over(d.form); ok {
			d.rate += rate * math.Sqrt(ratio)
			return true
		}
	}
	d := &distance{form: form, rate: rate}
	psi.distances, psi.byFirst[first] = append(psi.distances, d), append(psi.byFirst[first], d)
	return true
}

// attach makes f a factor of the distance in which it is a polynomial, if there is one.
func (psi *exponent) attach(f factor) bool {
	for _, d := range psi.distances {
		if p := psi.inDistance(f.Node, d.form); p != nil {
			d.polynomials = append(d.polynomials, factor{p, f.power})
			return true
		}
	}
	return false
}

// inDistance writes n in variable 0, the root of the form.
func (r reader) inDistance(n *ast.Node, form quadratic) *ast.Node {
	multiple := func(q quadratic, power float64) *ast.Node {
		ratio, ok := q.over(form)
		if !ok {
			return nil
		}
		return ast.New(ast.OpMul, number(math.Pow(ratio, power)), ast.New(ast.OpPow, powerseries.Variable(0), number(2*power)))
	}
	total, square := number(0), quadratic{}
	for _, a := range r.addends(n, 1) {
		if square.add(a.Node, a.scale) {
			total = ast.New(ast.OpAdd, total, number(a.scale*r.atOrigin(a.Node)))
			continue
		}
		product := number(a.scale)
		_, factors := r.factors(a.Node)
		for _, f := range factors {
			var written *ast.Node
			if q := (quadratic{}); q.add(f.Node, 1) && r.atOrigin(f.Node) == 0 {
				written = multiple(q, f.power)
			} else if op := f.Op(); op == ast.OpAdd || op == ast.OpSub {
				if written = r.inDistance(f.Node, form); written != nil {
					written = ast.New(ast.OpPow, written, number(f.power))
				}
			}
			if written == nil {
				return nil
			}
			product = ast.New(ast.OpMul, product, written)
		}
		total = ast.New(ast.OpAdd, total, product)
	}
	if len(square) == 0 {
		return total
	}
	if written := multiple(square, 1); written != nil {
		return ast.New(ast.OpAdd, total, written)
	}
	return nil
}

// sampler writes the polynomial in the reversed Bessel polynomials. The one of
// degree m, times exp(-r), is Matérn's kernel of smoothness m + 1/2.
func (d *distance) sampler() sampler {
	const highest = 64
	normal, product := d.form.normal(), number(1)
	for _, p := range d.polynomials {
		product = ast.New(ast.OpMul, product, ast.New(ast.OpPow, p.Node, number(p.power)))
	}
	terms, ok := powerseries.Polynomial(product, highest)
	if !ok || normal == nil || len(terms) == 0 {
		return nil
	}
	normal = normal.scaled(d.rate * d.rate)
	if len(d.polynomials) == 0 {
		return stable(normal, 0.5)
	}
	rest := make([]float64, terms[len(terms)-1].Monomial.Degree()+1)
	for _, t := range terms {
		rest[t.Monomial.Degree()] = t.Coefficient.Float() / math.Pow(d.rate, float64(t.Monomial.Degree())) / terms[0].Coefficient.Float()
	}
	var parts []Spectrum
	for m := len(rest) - 1; m >= 0; m-- {
		mass := rest[m]
		for k := m; k > 0; k-- { // from the coefficient of r^k to that of r^(k-1)
			mass *= float64(k*(2*m-k+1)) / float64(2*(m-k+1))
			rest[k-1] -= mass
		}
		if mass < -rounding {
			return nil
		}
		parts = append(parts, Spectrum{max(0, mass), matern(normal, float64(m)+0.5)})
	}
	return mix(parts)
}

func matern(normal sampler, smoothness float64) sampler {
	return repeated(func(rng *rand.Rand, omega []float64) {
		normal(rng, min(1/distuv.Gamma{Alpha: smoothness, Beta: 0.25, Src: rng}.Rand(), longest), omega)
	})
}
