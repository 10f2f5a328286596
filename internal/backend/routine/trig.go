package routine

import (
	"math"

	"github.com/kexpr/kexpr/internal/tape"
)

func init() {
	unary[tape.Sin] = (*Writer).sin
	unary[tape.Cos] = (*Writer).cos
	unary[tape.SinPi] = (*Writer).sinPi
	unary[tape.CosPi] = (*Writer).cosPi
}

func (f *Writer) sin(x Vec) Vec   { return f.sinQuarters(f.reduceRadians(x, 0)) }
func (f *Writer) cos(x Vec) Vec   { return f.sinQuarters(f.reduceRadians(x, 1)) }
func (f *Writer) sinPi(x Vec) Vec { return f.sinQuarters(f.reduceHalfTurns(x, 0)) }
func (f *Writer) cosPi(x Vec) Vec { return f.sinQuarters(f.reduceHalfTurns(x, 1)) }

// sinQuarters returns sin(nπ/2 + r) for |r| ≤ π/4, where n is in the low bits of shifted.
func (f *Writer) sinQuarters(shifted, r Vec) Vec {
	const limit = 0.62 // a little over (π/4)²
	p, z := f.Precision, f.Mul(r, r)
	series := func(first int) func(int) float64 {
		return func(i int) float64 { return -alternate(i) * inverseFactorial(2*i+first) }
	}
	sin := f.MulAdd(f.Mul(f.horner(z, economize(series(3), 0, limit, pick(p, 5, 2))), z), r, r)
	cos := f.MulAdd(f.horner(z, economize(series(2), 0, limit, pick(p, 6, 3))), z, f.Const(1))
	return f.flip(f.op(SelectBySign, f.Shift(shifted, int(p)-1), cos, sin), f.Shift(shifted, int(p)-2))
}

// reduceHalfTurns prepares πx, plus so many quarter turns, for sinQuarters.
func (f *Writer) reduceHalfTurns(x Vec, quarters float64) (shifted, r Vec) {
	shifter := f.Precision.shifter() + quarters
	x = f.modulo(x, 2)
	n := f.round(f.Add(x, x))
	return f.Add(n, f.Const(shifter)), f.Mul(f.minus(x, n, 0.5), f.Const(math.Pi))
}

// modulo returns x less the nearest multiple of a power of two, exactly.
func (f *Writer) modulo(x Vec, period float64) Vec {
	return f.minus(x, f.round(f.Mul(x, f.Const(1/period))), period)
}

// reduceRadians prepares x, plus so many quarter turns, for sinQuarters.
func (f *Writer) reduceRadians(x Vec, quarters float64) (shifted, r Vec) {
	p := f.Precision
	shifter, limit := p.shifter()+quarters, pick(p, 0x1p40, 0x1p15)
	shifted = f.Var(f.MulAdd(x, f.Const(2/math.Pi), f.Const(shifter)))
	n := f.Sub(shifted, f.Const(shifter))
	r = x
	for _, part := range p.split(halfPi(), 3) {
		r = f.minus(r, n, part)
	}
	r = f.Var(r)
	f.rarely(f.beyond(x, limit), func() {
		f.Comment("The sine or cosine of a huge number needs many more digits of π.")
		for i := range x {
			x, shifted, r := x[i:i+1], shifted[i:i+1], r[i:i+1]
			huge := f.beyond(x, limit)
			hi, lo := f.quarterTurns(f.keep(huge, x))
			n := f.round(hi)
			f.Set(shifted, f.choose(huge, f.Add(n, f.Const(shifter)), shifted))
			f.Set(r, f.choose(huge, f.Mul(f.Add(f.Sub(hi, n), lo), f.Const(math.Pi/2)), r))
		}
	})
	return shifted, r
}

// quarterTurns returns 2x/π as hi + lo, less some multiple of 4. It multiplies
// x exactly by one piece of 2/π after another, and drops whole turns as it goes.
func (f *Writer) quarterTurns(x Vec) (hi, lo Vec) {
	p := f.Precision
	scale := pick(p, 0x1p400, 0x1p110) // keeps the last pieces from underflowing
	pieces := p.split(wide(0).Quo(wide(scale), halfPi()), pick(p, 23, 9))
	x, hi, lo = f.Mul(x, f.Const(1/scale)), f.Var(f.Const(0)), f.Var(f.Const(0))
	f.ForEach(pieces, "2/π in pieces", func(piece Vec) {
		product := f.Mul(x, piece)
		for _, part := range []Vec{product, f.op(MulSub, x, piece, product)} {
			part = f.modulo(part, 4)
			sum := f.Add(hi, part)
			taken := f.Sub(sum, hi)
			f.Set(lo, f.Add(lo, f.Add(f.Sub(hi, f.Sub(sum, taken)), f.Sub(part, taken))))
			f.Set(hi, sum)
		}
	})
	return hi, lo
}
