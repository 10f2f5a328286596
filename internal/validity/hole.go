package validity

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// The rules here are for a formula that is undefined at distance 0, as sin(r)/r is, and is given a value there.

// withoutHole writes the far branch as a product of two factors. One is a kernel once it is
// set to 1 where the gap is 0, for the reason given. It returns the other, or nil.
func (p *prover) withoutHole(c coincidence) (rest *ast.Node, rule string) {
	other := func(core *ast.Node) *ast.Node {
		return p.quotient(c.far, core, func(q *ast.Node) bool { return p.doubtful(q) == nil })
	}
	t := p.squaredGap(c)
	for part := range term.All(c.far) {
		if op := part.Op(); op != ast.OpSin && op != ast.OpBesselK {
			continue
		}
		z := part.Arg(len(part.Args()) - 1)
		squared := p.squared(z)
		if scale := p.ratio(squared, t); p.doubtful(z) != nil || scale == nil || !p.sign(scale).Positive() {
			continue
		}
		if nu := part.Arg(0); part.Op() == ast.OpBesselK && p.constant(nu) && p.sign(nu).Positive() && p.distance(t) != nil {
			matern := term.Div(term.Mul(term.Mul(term.Two, term.Pow(term.Div(z, term.Two), nu)), part), ast.New(ast.OpGamma, nu))
			if rest = other(matern); rest != nil {
				return rest, maternRule
			}
		} else if count := p.coordinates(squared); part.Op() == ast.OpSin && count != nil {
			for m, wave := range sphereWaves(z) {
				for power := 1; power <= 4 && p.atMost(count, term.Int(2*m+3)); power++ {
					if rest = other(term.Pow(wave, term.Int(power))); rest != nil {
						return rest, "the mean of cos(dot(w, x - y)) over a sphere of w, as sin(r)/r is, in few enough coordinates (Schoenberg)"
					}
				}
			}
		}
	}
	if rest = p.meanOfScales(c.far, t); rest != nil {
		return rest, "G(r)/r, the mean of a kernel G'(s*r) over the scales s from 0 to 1"
	}
	return nil, ""
}

const maternRule = "Matérn's function of a distance, which is a mixture of its exponentials"

// sphereWaves returns the means of a plane wave over the spheres of radius z in 3, 5 and 7 dimensions.
func sphereWaves(z *ast.Node) []*ast.Node {
	waves := []*ast.Node{ast.New(ast.OpCos, z), term.Div(ast.New(ast.OpSin, z), z)}
	for m := 3; m < 7; m += 2 { // the recurrence of Bessel's functions
		last := len(waves) - 1
		waves = append(waves, term.Div(term.Mul(term.Int(m*(m-2)), term.Sub(waves[last], waves[last-1])), square(z)))
	}
	return waves[1:]
}

// meanOfScales returns the limit at t = 0 of n, if n is G(r)/r for r = t or its root, G(0)
// is 0, and G' is a kernel at every scale. Otherwise it returns nil.
func (p *prover) meanOfScales(n, t *ast.Node) *ast.Node {
	inner, u := p.withParam(ast.Param{Name: "r", Sign: ast.Nonnegative})
	for _, way := range [][2]*ast.Node{{u, t}, {square(u), ast.New(ast.OpSqrt, t)}} {
		f := p.inVariable(n, t, way[0])
		if f == nil || p.distance(t) == nil {
			return nil
		}
		g := inner.decided(inner.cancelled(term.Mul(f, u)))
		if g == nil || inner.doubtful(g) != nil || !inner.sign(term.Replace(g, u, term.Zero)).Zero() {
			continue
		}
		if slope := inner.partial(g, u); slope != nil {
			// The letter now stands for the scale.
			k := term.Replace(slope, u, term.Mul(u, way[1]))
			if inner.sample = inner.sampleFor(k); inner.doubtful(k) == nil && inner.definite(inner.plain(k)) != nil {
				return p.tidy(term.Replace(slope, u, term.Zero))
			}
		}
	}
	return nil
}

// matern shows maternsq(nu, s). It is completely monotone in s and, up to the order 1/2, in the root of s.
func (p *prover) matern(nu, s *ast.Node) *Step {
	if !p.constant(nu) {
		return nil
	}
	if step := byEach(maternRule, p.distance, s); step != nil || !p.atMost(nu, half) {
		return step
	}
	return byEach("Matérn's function, of an order up to 1/2, of a distance", p.distance, productOf(p.raised(s, half)))
}
