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
	r, ok := term.Rational(a)
	if !ok {
		return nil
	}
	return ast.NewNumber(new(big.Rat).SetInt(new(big.Int).Div(r.Num(), r.Denom())))
}

// halves returns 2a, if that is a whole number small enough to write a closed form out.
func halves(a *ast.Node) (int, bool) {
	twice, ok := term.Whole(term.Mul(term.Two, a))
	return twice, ok && max(twice, -twice) <= 343
}

func gammaOfHalves(a, _ *ast.Node) *ast.Node {
	twice, ok := halves(a)
	if !ok || twice <= 0 && twice%2 == 0 {
		return nil
	}
	at, base, product := 2, term.One, term.One
	if twice%2 != 0 {
		at, base = 1, sqrt(term.Pi)
	}
	for ; at < twice; at += 2 {
		product = term.Mul(product, term.Ratio(at, 2))
	}
	for ; at > twice; at -= 2 {
		product = term.Mul(product, term.Ratio(2, at-2))
	}
	return term.Mul(product, base)
}

// MaternRatios gives the closed form of the order n + ½, which is exp(-z) times
// 1 + r[0]·z·(1 + r[1]·z·(1 + ...)) for these n ratios r.
func MaternRatios(n int) (ratios []*big.Rat) {
	for k := range int64(n) {
		ratios = append(ratios, big.NewRat(2*(int64(n)-k), (2*int64(n)-k)*(k+1)))
	}
	return ratios
}

// maternAt returns the Matérn function of the order twice/2, for an odd twice.
func maternAt(twice int, z *ast.Node) *ast.Node {
	sum, coefficient := term.One, term.One
	for k, ratio := range MaternRatios(twice / 2) {
		coefficient = term.Mul(coefficient, ast.NewNumber(ratio))
		sum = term.Add(sum, term.Mul(coefficient, term.Pow(z, term.Int(k+1))))
	}
	return term.Mul(sum, ast.New(ast.OpExp, term.Neg(z)))
}

func maternOfHalves(nu, s *ast.Node) *ast.Node {
	if twice, ok := halves(nu); ok && twice > 0 && twice%2 == 1 {
		return maternAt(twice, sqrt(s))
	}
	if term.Is(s, 0) && !nu.IsVector() {
		return term.One
	}
	return nil
}

func besselOfHalves(nu, z *ast.Node) *ast.Node {
	twice, ok := halves(nu)
	if twice = max(twice, -twice); !ok || twice%2 == 0 {
		return nil
	}
	order := term.Ratio(twice, 2)
	scale := term.Mul(term.Div(gammaOfHalves(order, nil), term.Two), term.Pow(term.Div(term.Two, z), order))
	return term.Mul(scale, maternAt(twice, z))
}
