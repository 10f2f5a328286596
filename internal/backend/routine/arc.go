package routine

import (
	"math"

	"github.com/kexpr/kexpr/internal/tape"
)

// Each of these takes one root or one quotient, which runs beside its polynomial.
func init() {
	unary[tape.Asin] = (*Writer).asin
	unary[tape.Acos] = (*Writer).acos
	unary[tape.Atan] = (*Writer).atan
}

func (f *Writer) asin(x Vec) Vec {
	angle, steep := f.smallerArc(f.abs(x))
	return f.flip(f.choose(steep(), f.Sub(f.Const(math.Pi/2), angle), angle), x)
}

func (f *Writer) acos(x Vec) Vec {
	angle, steep := f.smallerArc(f.abs(x))
	angle = f.flip(angle, x)
	turn := f.keep(f.compare(x, Less, f.Const(0)), f.Const(math.Pi))
	return f.choose(steep(), f.Add(turn, angle), f.Sub(f.Const(math.Pi/2), angle))
}

// smallerArc returns asin a up to a = ½, and where a is steeper acos a, which is 2·asin √((1 - a)/2).
// The mask is made anew when asked for, since there may be few mask registers.
func (f *Writer) smallerArc(a Vec) (angle Vec, steep func() mask) {
	steep = func() mask { return f.compare(f.Const(0.5), Less, a) }
	chord := f.minus(f.Const(2), a, 2) // squared
	root := f.sharedSqrt(chord, len(chord)/2)
	z := f.op(f.cheaper(Min, MinOrSecond), f.Mul(a, a), f.Mul(chord, f.Const(0.25)))
	series := func(i int) float64 {
		c := 1 / float64(2*i+3)
		for k := range i + 1 {
			c = c * float64(2*k+1) / float64(2*k+2)
		}
		return c
	}
	rest := f.Mul(z, f.horner(z, economize(series, 0, 0.25, pick(f.Precision, 11, 4))))
	t := f.choose(steep(), root, a)
	return f.MulAdd(t, rest, t), steep
}

// atan measures the angle from the nearest of 0, π/4 and π/2.
func (f *Writer) atan(x Vec) Vec {
	const flat, steep = 0.5, 2
	a := f.abs(x)
	// The direction to measure from is (run, rise).
	rise := f.keep(f.compare(f.Const(flat), Less, a), f.Const(1))
	run := f.keep(f.compare(a, Less, f.Const(steep)), f.Const(1))
	a = f.atMost(a, 1e30)
	t := f.div(f.op(MulSub, a, run, rise), f.MulAdd(a, rise, run))
	z := f.Mul(t, t)
	series := func(i int) float64 { return -alternate(i) / float64(2*i+3) }
	rest := f.horner(z, economize(series, 0, flat*flat, pick(f.Precision, 11, 4)))
	base := f.minus(f.Const(math.Pi/2), run, math.Pi/4)
	return f.flip(f.MulAdd(rise, base, f.MulAdd(f.Mul(rest, z), t, t)), x)
}
