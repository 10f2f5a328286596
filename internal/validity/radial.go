package validity

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// The rules here depend on how many coordinates a Euclidean distance has.

// coordinates returns m if n is the squared length of f(x) - f(y) for an f with m elements, or nil.
func (p *prover) coordinates(n *ast.Node) *ast.Node {
	total := term.Zero
	for _, t := range p.spread(n) {
		scale, rest := p.scaled(t)
		if len(rest) != 1 || !p.sign(scale).Nonnegative() {
			return nil
		}
		f := p.ofSquare(rest[0])
		if !term.Is(f.power, 1) {
			return nil
		}
		count := p.coordinatesOfTerm(f.base)
		if count == nil {
			return nil
		}
		total = term.Add(total, count)
	}
	return total
}

func (p *prover) coordinatesOfTerm(n *ast.Node) *ast.Node {
	switch n.Op() {
	case ast.OpPow:
		if term.Is(n.Arg(1), 2) && p.difference(n.Arg(0)) {
			return term.One
		}
	case ast.OpSum:
		if each := p.coordinates(n.Arg(0)); each != nil {
			return term.Mul(each, ast.New(ast.OpDim, n.Arg(0)))
		}
	case ast.OpSqDist, ast.OpSqNorm, ast.OpDot:
		if u, v, ok := p.metric(n); ok && u.Equal(v) && p.difference(u) {
			return ast.New(ast.OpDim, u)
		}
		return p.coordinatesOfTerm(term.Definition(n))
	case ast.OpAdd:
		return p.coordinates(n)
	}
	return nil
}

// varyingWidth shows t^-p * exp(-r^2/t) for a positive distance t and r in at
// most 2p coordinates. By Fourier's integral it mixes cos(w.(x - y))*exp(-|w|^2 t).
// It covers the kernels of Gibbs, Paciorek and Gneiting.
func (p *prover) varyingWidth(factors []factor) *Step {
	bells, fronts := split(factors, func(f factor) bool { return f.base.Op() == ast.OpExp })
	if len(fronts) != 1 || len(bells) == 0 {
		return nil
	}
	width, needed := fronts[0].base, term.Zero
	for _, bell := range bells {
		divisors, rest := split(p.factors(negated(bell.base.Arg(0))), func(f factor) bool {
			return p.paired(f.base) && p.sign(f.power).Nonpositive()
		})
		if len(divisors) != 1 || !p.atMost(minusOne, divisors[0].power) {
			return nil
		}
		count, scale := p.coordinates(productOf(rest)), p.ratio(divisors[0].base, width)
		if count == nil || scale == nil || !p.sign(scale).Positive() {
			return nil
		}
		needed = term.Add(needed, term.Mul(term.Mul(half, count), divisors[0].power))
	}
	if !p.atMost(fronts[0].power, needed) || p.distance(width) == nil || !p.bounded(width).Positive() {
		return nil
	}
	return by("a Gaussian whose squared width is a positive distance, with the factor that this needs (Gneiting)", p.distance(width))
}

// hat shows (c - a*r^2)*exp(-r^2) for r in m coordinates and c >= a*m/2 >= 0.
// Its Fourier transform is a Gaussian times c - a*m/2 + a*|w|^2/4.
func (p *prover) hat(factors []factor) *Step {
	bells, fronts := split(factors, func(f factor) bool { return f.base.Op() == ast.OpExp })
	if len(bells) != 1 || len(fronts) != 1 || !term.Is(fronts[0].power, 1) {
		return nil
	}
	exponent := bells[0].base.Arg(0)
	count := p.coordinates(negated(exponent))
	if count == nil {
		return nil
	}
	constants, rest := split(p.spread(fronts[0].base), p.constant)
	a := p.ratio(sumOf(rest), exponent)
	if a == nil || !p.sign(a).Nonnegative() || !p.atMost(term.Mul(a, count), term.Mul(term.Two, sumOf(constants))) {
		return nil
	}
	return by("(c - a*r^2)*exp(-r^2) for a distance r in at most 2c/a coordinates, whose Fourier transform is not negative")
}

// damped shows exp(-a*r)*cos(b*r) for r in m coordinates and |b| <= a*tan(pi/(2m)) (Zastavnyi).
func (p *prover) damped(factors []factor) *Step {
	bells, waves := split(factors, func(f factor) bool { return f.base.Op() == ast.OpExp })
	if len(bells) != 1 || len(waves) != 1 || waves[0].base.Op() != ast.OpCos || !term.Is(waves[0].power, 1) {
		return nil
	}
	r := negated(bells[0].base.Arg(0))
	count, b := p.coordinates(p.squared(r)), p.ratio(waves[0].base.Arg(0), r)
	if count == nil || b == nil || !p.sign(r).Nonnegative() {
		return nil
	}
	angle := term.Div(term.Pi, term.Mul(term.Two, p.tidy(count)))
	if !p.atMost(square(term.Mul(b, ast.New(ast.OpCos, angle))), square(ast.New(ast.OpSin, angle))) {
		return nil
	}
	return by("a wave that is damped strongly enough for its number of coordinates (Zastavnyi)")
}
