package routine

import (
	"math"

	"github.com/kexpr/kexpr/internal/tape"
)

func init() {
	unary[tape.Log] = (*Writer).log
	unary[tape.Log1p] = (*Writer).log1p
}

// maxRatio bounds s² for s = (m-1)/(m+1) and m between √½ and √2.
const maxRatio = 0.02944

// decompose writes a normal positive x as 2**k (1+frac), with 1+frac between
// √½ and √2. For any other x, k is near or beyond the ends of its range.
// The last result has the exponent bits of 2**k and stray bits after them.
func (f *Writer) decompose(x Vec) (k, frac, moved Vec) {
	p := f.Precision
	low, whole := p.Bits(math.Sqrt2/2), math.Ldexp(1, p.fraction())
	moved = f.op(AddBits, x, f.pattern(p.Bits(1)-low))
	k = f.op(Or, f.Shift(moved, -p.fraction()), f.Const(whole))
	k = f.Sub(k, f.Const(whole+float64(p.bias())))
	m := f.op(AddBits, f.op(And, moved, f.pattern(1<<p.fraction()-1)), f.pattern(low))
	return k, f.Sub(m, f.Const(1)), moved
}

// mend corrects k and frac where decompose does not apply. Where the logarithm
// of x is not finite, k is that logarithm.
func (f *Writer) mend(x, k, frac Vec) (Vec, Vec) {
	p := f.Precision
	k, frac = f.Var(k), f.Var(frac)
	f.rarely(f.beyond(k, float64(p.bias()-2)), func() {
		f.Comment("The logarithm of a number that is extreme or not positive.")
		odd := f.beyond(k, float64(p.bias()-2))
		tiny := f.compare(x, Less, f.Const(1))
		oddK, oddFrac, _ := f.decompose(f.Mul(x, f.choose(tiny, f.Const(0x1p60), f.Const(1))))
		oddK = f.Sub(oddK, f.keep(tiny, f.Const(60)))
		oddK = f.choose(f.compare(x, Less, f.Const(math.Inf(1))), oddK, x)
		oddK = f.choose(f.compare(x, Less, f.Const(0)), f.Const(math.NaN()), oddK)
		oddK = f.choose(f.compare(x, Equal, f.Const(0)), f.Const(math.Inf(-1)), oddK)
		f.Set(frac, f.choose(odd, oddFrac, frac))
		f.Set(k, f.choose(odd, oddK, k))
	})
	return k, frac
}

func (f *Writer) reduceLog(x Vec) (k, frac Vec) {
	k, frac, _ = f.decompose(x)
	return f.mend(x, k, frac)
}

// logNear1 returns log(1+frac) as 2s + 2s³/3 + ..., where 2s is frac - s*frac.
func (f *Writer) logNear1(frac Vec) Vec {
	s := f.div(frac, f.Add(frac, f.Const(2)))
	z := f.Mul(s, s)
	series := func(i int) float64 { return 2 / float64(2*i+3) }
	rest := f.horner(z, economize(series, 0, maxRatio, pick(f.Precision, 6, 2)))
	return f.MulAdd(s, f.op(MulSub, z, rest, frac), frac)
}

func (f *Writer) log(x Vec) Vec {
	k, rest := f.splitLog(x)
	return f.MulAdd(k, f.Const(math.Ln2), rest)
}

// splitLog returns log x as k·log 2 + rest, where k is whole and rest is below ½.
func (f *Writer) splitLog(x Vec) (k, rest Vec) {
	if f.hasLogTable() {
		t := f.lookUpLog(x)
		return t.k, t.log(f.op(MulSub, t.m, t.inverse, f.Const(1)))
	}
	k, frac := f.reduceLog(x)
	return k, f.logNear1(frac)
}

// log1p takes the exponent from the rounded 1+x, and the fraction from x itself.
func (f *Writer) log1p(x Vec) Vec {
	p := f.Precision
	sum := f.Add(x, f.Const(1))
	if f.hasLogTable() {
		t := f.lookUpLog(sum)
		inverse := f.op(Scale, Vec(f.compare(x, Equal, x)), t.inverse, f.neg(t.k))
		r := f.MulAdd(x, inverse, f.Sub(inverse, f.Const(1)))
		return f.MulAdd(t.k, f.Const(math.Ln2), t.log(f.op(MinOrSecond, r, f.Const(1)))) // r is NaN where k is infinite
	}
	k, _, moved := f.decompose(sum)
	inverse := f.op(SubBits, f.pattern(2*p.Bits(1)), f.op(And, moved, f.Const(math.Inf(1))))
	k, frac := f.mend(sum, k, f.MulAdd(x, inverse, f.Sub(inverse, f.Const(1))))
	return f.MulAdd(k, f.Const(math.Ln2), f.logNear1(frac))
}

// wideLog returns log x as hi + lo, with about 11 more bits than log; lo is below hi/1000.
// Without a table it is logNear1's series with the rounding errors of the first two terms made good.
func (f *Writer) wideLog(x Vec) (hi, lo Vec) {
	if f.hasLogTable() {
		return f.lookUpLog(x).wideLog()
	}
	p := f.Precision
	k, frac := f.reduceLog(x)
	s := f.div(frac, f.Add(frac, f.Const(2)))
	z := f.Mul(s, s)
	// The error of s, times the series' slope.
	lo = f.op(NegMulAdd, s, frac, f.minus(frac, s, 2))
	lo = f.op(NegMulAdd, lo, s, lo)
	lo = f.MulAdd(lo, f.MulAdd(z, z, z), lo)

	cube := f.Mul(z, s)
	cubeError := f.MulAdd(f.op(MulSub, s, s, z), s, f.op(MulSub, z, s, cube))
	twoThirds := p.split(wide(0).Quo(wide(2), wide(3)), 2)
	series := func(i int) float64 { return 2 / float64(2*i+5) }
	rest := f.horner(z, append([]float64{twoThirds[1]}, economize(series, 0, maxRatio, pick(p, 7, 2))...))
	lo = f.MulAdd(cube, rest, f.MulAdd(cubeError, f.Const(twoThirds[0]), lo))

	ln2Hi, ln2Lo := p.ln2()
	hi, lo = f.Mul(k, f.Const(ln2Hi)), f.MulAdd(k, f.Const(ln2Lo), lo)
	add := func(v Vec, factor float64) {
		sum := f.MulAdd(v, f.Const(factor), hi)
		hi, lo = sum, f.Add(lo, f.MulAdd(v, f.Const(factor), f.Sub(hi, sum)))
	}
	add(s, 2)
	add(cube, twoThirds[0])
	return hi, lo
}
