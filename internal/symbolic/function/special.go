package function

import (
	"math"
	"math/big"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/symbolic/interval"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A special is what is known of a function with two arguments, poles or jumps. None has a power series here.
type special struct {
	value    func(a, b float64) float64 // of the first argument and the last, which may be the same
	domain   []Set                      // of each argument
	image    func(args []interval.Interval) interval.Interval
	partials []formula // by each argument; nil where the language has none

	jump   formula // is 0 exactly where the function jumps
	order  formula // see Order
	closed formula // in elementary functions; it may return nil
}

// A formula is in the first argument and the last, which may be the same.
type formula func(a, b *ast.Node) *ast.Node

// of returns the formula in the arguments of a call, or nil if there is none.
func (f formula) of(call *ast.Node) *ast.Node {
	if f == nil {
		return nil
	}
	return f(call.Arg(0), call.Arg(len(call.Args())-1))
}

// IsSpecial reports whether op is a function with two arguments, poles or jumps, and so has no [Row].
func IsSpecial(op ast.Op) bool { return specials[op] != nil }

var specials = [math.MaxUint8 + 1]*special{
	ast.OpFloor: {
		value: ofOne(math.Floor), domain: []Set{anyReal}, image: floorImage,
		jump:     func(a, _ *ast.Node) *ast.Node { return fraction(a) },
		partials: []formula{func(_, _ *ast.Node) *ast.Node { return term.Zero }},
		closed:   floorOfNumber,
	},
	ast.OpMod: {
		value: rt.Mod, domain: []Set{anyReal, NotZero}, image: modImage,
		jump: func(a, b *ast.Node) *ast.Node { return ast.New(ast.OpMod, a, b) },
		partials: []formula{
			func(_, _ *ast.Node) *ast.Node { return term.One },
			func(a, b *ast.Node) *ast.Node { return term.Div(term.Sub(ast.New(ast.OpMod, a, b), a), b) },
		},
		closed: func(a, b *ast.Node) *ast.Node { return term.Sub(a, term.Mul(b, floor(term.Div(a, b)))) },
	},
	ast.OpGamma: {
		value: ofOne(rt.Gamma), domain: []Set{offPoles}, image: gammaImage,
		partials: []formula{func(a, _ *ast.Node) *ast.Node { return term.Mul(gamma(a), digamma(a)) }},
		closed:   gammaOfHalves,
	},
	ast.OpLgamma: {
		value: ofOne(rt.Lgamma), domain: []Set{offPoles}, image: lgammaImage,
		partials: []formula{func(a, _ *ast.Node) *ast.Node { return digamma(a) }},
		closed:   func(a, _ *ast.Node) *ast.Node { return log(ast.New(ast.OpAbs, gamma(a))) },
	},
	ast.OpDigamma: {
		value: ofOne(rt.Digamma), domain: []Set{offPoles}, image: digammaImage,
		partials: []formula{func(a, _ *ast.Node) *ast.Node { return ast.New(ast.OpTrigamma, a) }},
	},
	ast.OpTrigamma: {value: ofOne(rt.Trigamma), domain: []Set{offPoles}, image: trigammaImage, partials: []formula{nil}},
	ast.OpBesselK: {
		value: rt.BesselK, domain: []Set{anyReal, AboveZero}, image: besselImage,
		partials: []formula{
			func(nu, z *ast.Node) *ast.Node { return term.Mul(besselK(nu, z), dLogBesselK(nu, z)) },
			func(nu, z *ast.Node) *ast.Node {
				return term.Div(term.Add(besselK(term.Sub(nu, term.One), z), besselK(term.Add(nu, term.One), z)), term.Int(-2))
			},
		},
		closed: besselOfHalves,
	},
	ast.OpDLogBesselK: {
		value: rt.DLogBesselK, domain: []Set{anyReal, AboveZero}, image: dLogBesselImage,
		partials: []formula{nil, func(nu, z *ast.Node) *ast.Node { // from K' = -K(nu - 1) - nu*K/z
			lower := term.Sub(nu, term.One)
			gap := term.Sub(dLogBesselK(nu, z), dLogBesselK(lower, z))
			return term.Sub(term.Mul(term.Div(besselK(lower, z), besselK(nu, z)), gap), term.Div(term.One, z))
		}},
	},
	ast.OpMaternSq: {
		value: rt.MaternSq, domain: []Set{AboveZero, FromZero}, image: maternImage,
		order:    func(nu, _ *ast.Node) *ast.Node { return nu },
		partials: []formula{maternByOrder, maternBySquare},
		closed:   maternOfHalves,
	},
}

func ofOne(f func(float64) float64) func(a, _ float64) float64 {
	return func(a, _ float64) float64 { return f(a) }
}

func floor(a *ast.Node) *ast.Node           { return ast.New(ast.OpFloor, a) }
func fraction(a *ast.Node) *ast.Node        { return term.Sub(a, floor(a)) }
func gamma(a *ast.Node) *ast.Node           { return ast.New(ast.OpGamma, a) }
func digamma(a *ast.Node) *ast.Node         { return ast.New(ast.OpDigamma, a) }
func besselK(nu, z *ast.Node) *ast.Node     { return ast.New(ast.OpBesselK, nu, z) }
func dLogBesselK(nu, z *ast.Node) *ast.Node { return ast.New(ast.OpDLogBesselK, nu, z) }
func maternSq(nu, s *ast.Node) *ast.Node    { return ast.New(ast.OpMaternSq, nu, s) }

func maternByOrder(nu, s *ast.Node) *ast.Node {
	rate := term.Add(term.Sub(log(term.Div(sqrt(s), term.Two)), digamma(nu)), dLogBesselK(nu, sqrt(s)))
	return ast.New(ast.OpIfEqual, s, term.Zero, term.Zero, term.Mul(maternSq(nu, s), rate))
}

// maternBySquare is a Matérn function of the order below, while there is one. That is finite at 0.
func maternBySquare(nu, s *ast.Node) *ast.Node {
	lower := term.Folded(term.Sub(nu, term.One))
	smooth := term.Div(maternSq(lower, s), term.Folded(term.Mul(term.Int(-4), lower)))
	steep := term.Div(term.Mul(term.Pow(term.Div(sqrt(s), term.Two), lower), besselK(lower, sqrt(s))), term.Mul(term.Int(-2), gamma(nu)))
	switch r, constant := term.Rational(lower); {
	case !constant:
		return ast.New(ast.OpIfLess, term.One, nu, smooth, steep)
	case r.Sign() > 0:
		return smooth
	case r.Cmp(big.NewRat(-1, 2)) == 0:
		return term.Div(maternSq(nu, s), term.Mul(term.Int(-2), sqrt(s)))
	}
	return steep
}

func floorOfNumber(a, _ *ast.Node) *ast.Node {
	if r, ok := term.Rational(a); ok {
		return ast.NewNumber(term.Floor(r))
	}
	return nil
}
