package routine

import (
	"math"
	"math/big"
)

// A tabledLog is a logarithm without a division. Its argument is 2**k·m, and the table
// has the inverse of a number near m. That leaves log(1 + r) for r = m·inverse - 1.
type tabledLog struct {
	*Writer
	k, m, inverse Vec
	index         Vec
	inverses      []float64
	radius        float64 // of r
}

func (f *Writer) hasLogTable() bool {
	tables, ok := f.Machine.(TableMachine)
	return ok && tables.TableSize() > 0 && f.Has(Exponent) && f.Has(Mantissa) && f.Has(Scale)
}

// lookUpLog needs no care for extremes: k is the logarithm where that is not finite.
func (f *Writer) lookUpLog(x Vec) tabledLog {
	tables := f.Machine.(TableMachine)
	size := tables.TableSize()
	steps := size * 5 / 4 // in a unit; so 1 is an entry, and those from ¾ to 1½ fit
	t := tabledLog{Writer: f, m: f.op(Mantissa, x), inverses: make([]float64, size), radius: 2 / float64(3*steps)}
	for i := steps * 3 / 4; i < steps*3/4+size; i++ {
		t.inverses[i%size] = f.Precision.round(float64(steps) / float64(i))
	}
	t.k = f.Sub(f.op(Exponent, x), f.op(Exponent, t.m))
	t.index = f.MulAdd(t.m, f.Const(float64(steps)), f.Const(f.Precision.shifter()))
	t.inverse = tables.Lookup(t.index, t.inverses, "inverses")
	return t
}

// entry returns a function of the exact logarithm of the number near m.
func (t tabledLog) entry(note string, part func(log *big.Float) float64) Vec {
	table := make([]float64, len(t.inverses))
	for i, inverse := range t.inverses {
		// -log v is 2·atanh((1 - v)/(1 + v)).
		s := wide(0).Quo(wide(1-inverse), wide(0).Add(wide(1), wide(inverse)))
		power, square, sum := wide(0).Add(s, s), wide(0).Mul(s, s), wide(0)
		for n := 1.0; n < 50; n += 2 {
			sum.Add(sum, wide(0).Quo(power, wide(n)))
			power.Mul(power, square)
		}
		table[i] = part(sum)
	}
	return t.Machine.(TableMachine).Lookup(t.index, table, note)
}

// from returns the series of log(1 + r) from the given power on, over that power.
func (t tabledLog) from(power int, r Vec, degree int) Vec {
	series := func(i int) float64 { return -alternate(i+power) / float64(i+power) }
	return t.horner(r, economize(series, -t.radius, t.radius, degree))
}

// log returns log m.
func (t tabledLog) log(r Vec) Vec {
	near := t.MulAdd(t.Mul(t.from(2, r, pick(t.Precision, 7, 2)), r), r, r)
	return t.Add(near, t.entry("logarithms", func(log *big.Float) float64 { return t.Precision.split(log, 1)[0] }))
}

// wideLog keeps the rounding errors of r and of the first two terms.
func (t tabledLog) wideLog() (hi, lo Vec) {
	product := t.Mul(t.m, t.inverse)
	r, lost := t.Sub(product, t.Const(1)), t.op(MulSub, t.m, t.inverse, product)
	half := t.Mul(r, t.Const(-0.5))
	first := t.MulAdd(half, r, r)
	lo = t.MulAdd(half, r, t.Sub(r, first))
	square := t.Mul(r, r)
	lo = t.Add(lo, t.MulAdd(lost, t.Sub(square, r), lost))

	// An entry as short as the first part of log 2 adds to its multiples exactly.
	grid := pick(t.Precision, 0x1p33, 0x1p15)
	short := func(log *big.Float) float64 { return math.Round(Float64.split(log, 1)[0]*grid) / grid }
	ln2Hi, ln2Lo := t.Precision.ln2()
	whole := t.MulAdd(t.k, t.Const(ln2Hi), t.entry("short logarithms", short))
	lo = t.Add(lo, t.MulAdd(t.k, t.Const(ln2Lo), t.entry("their errors", func(log *big.Float) float64 {
		return Float64.split(wide(0).Sub(log, wide(short(log))), 1)[0]
	})))
	hi = t.Add(whole, first)
	lo = t.Add(lo, t.Add(t.Sub(whole, hi), first))
	return hi, t.MulAdd(t.Mul(t.from(3, r, pick(t.Precision, 8, 3)), r), square, lo)
}
