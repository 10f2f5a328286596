// Package function is the table of the functions that trees apply by element.
// Signs, intervals, domains, symmetry, derivatives and series read it, so a new
// function needs no code in any of them.
//
// [Value], [Bounds], [Defined], [Needs], [Partial], [Rough] and [Definition] answer for every function.
// One of a single argument that is continuous on one stretch also has a [Row], with its trend, parity and
// power series. A special function, with two arguments, poles or jumps, has none, so no rule that
// rests on those can be applied to it by mistake.
//
// Names, arities and LaTeX are in package ast, which lies below. The operators, min,
// max, div0 and the conditionals are arithmetic, with laws of their own and no row.
package function

import (
	"math"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A Row is what is known of one function. Beyond the first four columns, one that is left out claims nothing.
type Row struct {
	Value      func(float64) float64 // within interval.Error of the truth
	Domain     Span
	Range      Span
	Derivative func(a *ast.Node) *ast.Node // at a, inside the domain

	Exact     []float64 // arguments at which Value has no error
	Parity    Parity
	Trend     Trend
	Arc       Arc
	Peak      float64 // where a Wave is 1, in multiples of pi
	Kink      bool    // at 0, where Derivative gives the mean of the two slopes
	Overflows bool    // it grows exponentially, so arguments of ordinary size can overflow it

	Definition func(a *ast.Node) *ast.Node // the same in other functions, for one that only spares a rounding

	// Majorant bounds the series of f(c + g) - f(c) in g, given |c| and |f(c)|, for g below the
	// radius; nil is infinite. It is needed only if Derivative leads back to f. Elsewhere it is tighter.
	Majorant func(c, fc, g *ast.Node) (bound, radius *ast.Node)
}

// A Parity relates f(-a) to f(a).
type Parity uint8

const (
	Odd Parity = 1 + iota
	Even
)

// A Trend says how a function moves with its argument.
type Trend uint8

const (
	Rising  Trend = 1 + iota // strictly, on the whole domain
	Falling                  // likewise
	Valley                   // even, and strictly rising from 0
	Wave                     // between 1 and -1, turning at each multiple of pi from its Peak
)

// An Arc names the ratio of sides whose angle an inverse circular function returns.
type Arc uint8

const (
	Sine Arc = 1 + iota
	Cosine
	Tangent
)

var (
	inf         = math.Inf(1)
	reals       = Span{Lo: -inf, Hi: inf}
	positive    = Span{Lo: 0, Hi: inf, Open: true}
	nonnegative = Span{Lo: 0, Hi: inf}
	unit        = Span{Lo: -1, Hi: 1}
	openUnit    = Span{Lo: -1, Hi: 1, Open: true}
	at0, at1    = []float64{0}, []float64{1}
)

// Of returns the row of op, or nil if it has none.
func Of(op ast.Op) *Row { return table[op] }

// IsOdd reports whether op has a row and f(-a) is -f(a).
func IsOdd(op ast.Op) bool { return table[op] != nil && table[op].Parity == Odd }

// IsEven reports whether op has a row and f(-a) is f(a).
func IsEven(op ast.Op) bool { return table[op] != nil && table[op].Parity == Even }

// IsConditional reports whether op needs only one of its last two arguments to be defined.
func IsConditional(op ast.Op) bool { return op == ast.OpIfLess || op == ast.OpIfEqual }

var table = [math.MaxUint8 + 1]*Row{
	ast.OpExp: {
		Value: rt.Exp, Domain: reals, Range: positive, Exact: at0, Trend: Rising, Overflows: true,
		Derivative: call(ast.OpExp),
		Majorant:   func(_, fc, g *ast.Node) (_, _ *ast.Node) { return term.Mul(fc, expm1(g)), nil },
	},
	ast.OpLog: {
		Value: rt.Log, Domain: positive, Range: reals, Exact: at1, Trend: Rising,
		Derivative: func(a *ast.Node) *ast.Node { return term.Div(term.One, a) },
	},
	ast.OpSqrt: {
		Value: math.Sqrt, Domain: nonnegative, Range: nonnegative, Exact: []float64{0, 1}, Trend: Rising,
		Derivative: func(a *ast.Node) *ast.Node { return term.Div(term.One, term.Mul(term.Two, sqrt(a))) },
	},
	ast.OpAbs: {
		Value: math.Abs, Domain: reals, Range: nonnegative, Exact: at0, Parity: Even, Trend: Valley, Kink: true,
		Derivative: func(a *ast.Node) *ast.Node { return ast.New(ast.OpDiv0, a, ast.New(ast.OpAbs, a)) },
	},
	ast.OpSin: {
		Value: rt.Sin, Domain: reals, Range: unit, Exact: at0, Parity: Odd, Trend: Wave, Peak: 0.5,
		Derivative: call(ast.OpCos), Majorant: ofWave,
	},
	ast.OpCos: {
		Value: rt.Cos, Domain: reals, Range: unit, Exact: at0, Parity: Even, Trend: Wave,
		Derivative: func(a *ast.Node) *ast.Node { return term.Neg(ast.New(ast.OpSin, a)) }, Majorant: ofWave,
	},
	ast.OpTanh: {
		Value: math.Tanh, Domain: reals, Range: openUnit, Exact: at0, Parity: Odd, Trend: Rising,
		Derivative: func(a *ast.Node) *ast.Node { return term.Pow(ast.New(ast.OpCosh, a), term.Int(-2)) },
		Majorant: func(_, fc, g *ast.Node) (_, _ *ast.Node) { // by the addition theorem, as tan is a majorant of tanh
			sine := ast.New(ast.OpSin, g)
			return term.Div(sine, term.Sub(ast.New(ast.OpCos, g), term.Mul(fc, sine))),
				term.Sub(term.Div(term.Pi, term.Two), ast.New(ast.OpAtan, fc))
		},
	},
	ast.OpSinh: {
		Value: rt.Sinh, Domain: reals, Range: reals, Exact: at0, Parity: Odd, Trend: Rising, Overflows: true,
		Derivative: call(ast.OpCosh), Majorant: ofHyperbolic,
	},
	ast.OpCosh: {
		Value: rt.Cosh, Domain: reals, Range: Span{Lo: 1, Hi: inf}, Exact: at0, Parity: Even, Trend: Valley, Overflows: true,
		Derivative: call(ast.OpSinh), Majorant: ofHyperbolic,
	},
	ast.OpAsin: {
		Value: rt.Asin, Domain: unit, Range: Span{Lo: -0.5, Hi: 0.5, InPi: true}, Exact: at0, Parity: Odd, Trend: Rising, Arc: Sine,
		Derivative: func(a *ast.Node) *ast.Node { return term.Div(term.One, sqrt(term.Sub(term.One, square(a)))) },
		Majorant:   func(c, _, g *ast.Node) (_, _ *ast.Node) { return likeLog(g, term.Sub(term.One, c)) },
	},
	ast.OpAcos: {
		Value: rt.Acos, Domain: unit, Range: Span{Lo: 0, Hi: 1, InPi: true}, Exact: at1, Trend: Falling, Arc: Cosine,
		Derivative: func(a *ast.Node) *ast.Node { return term.Div(term.Int(-1), sqrt(term.Sub(term.One, square(a)))) },
		Majorant:   func(c, _, g *ast.Node) (_, _ *ast.Node) { return likeLog(g, term.Sub(term.One, c)) },
	},
	ast.OpAtan: {
		Value: math.Atan, Domain: reals, Range: Span{Lo: -0.5, Hi: 0.5, Open: true, InPi: true}, Exact: at0, Parity: Odd, Trend: Rising, Arc: Tangent,
		Derivative: func(a *ast.Node) *ast.Node { return term.Div(term.One, term.Add(term.One, square(a))) },
		Majorant:   func(c, _, g *ast.Node) (_, _ *ast.Node) { return likeLog(g, sqrt(term.Add(term.One, term.Mul(c, c)))) },
	},
	ast.OpErf: {
		Value: math.Erf, Domain: reals, Range: openUnit, Exact: at0, Parity: Odd, Trend: Rising,
		Derivative: func(a *ast.Node) *ast.Node {
			return term.Mul(term.Div(term.Two, sqrt(term.Pi)), ast.New(ast.OpExp, term.Neg(square(a))))
		},
	},
	ast.OpLog1p: {
		Value: math.Log1p, Domain: Span{Lo: -1, Hi: inf, Open: true}, Range: reals, Exact: at0, Trend: Rising,
		Derivative: func(a *ast.Node) *ast.Node { return term.Div(term.One, term.Add(term.One, a)) },
		Definition: func(a *ast.Node) *ast.Node { return log(term.Add(term.One, a)) },
	},
	ast.OpExpm1: {
		Value: math.Expm1, Domain: reals, Range: Span{Lo: -1, Hi: inf, Open: true}, Exact: at0, Trend: Rising, Overflows: true,
		Derivative: call(ast.OpExp), Definition: expm1,
	},
}

func call(op ast.Op) func(*ast.Node) *ast.Node {
	return func(a *ast.Node) *ast.Node { return ast.New(op, a) }
}

func log(a *ast.Node) *ast.Node    { return ast.New(ast.OpLog, a) }
func sqrt(a *ast.Node) *ast.Node   { return ast.New(ast.OpSqrt, a) }
func square(a *ast.Node) *ast.Node { return term.Pow(a, term.Two) }
func expm1(a *ast.Node) *ast.Node  { return term.Sub(ast.New(ast.OpExp, a), term.One) }

func ofWave(_, _, g *ast.Node) (_, _ *ast.Node) { return expm1(g), nil }

func ofHyperbolic(c, _, g *ast.Node) (_, _ *ast.Node) {
	return term.Mul(ast.New(ast.OpCosh, c), expm1(g)), nil
}

// likeLog is for a derivative with the majorant 1/(distance - g), the distance being to the nearest singularity.
func likeLog(g, distance *ast.Node) (bound, radius *ast.Node) {
	return term.Neg(ast.New(ast.OpLog, term.Sub(term.One, term.Div(g, distance)))), distance
}
