package recurrence

import "math"

// A Recurrence computes the features of one power series. Its work space holds
// the tails, of which the first is 1, and then the powers of each coordinate.
type Recurrence struct {
	Powers    []int32   // the highest power of each coordinate
	Roots     []float64 // 1/sqrt(a) for each power a from 1
	NumTails  int
	Tails     []Run // those after the first
	Features  []Run
	Low, High float64 // coordinates of these sizes, or 0, keep every product in range
}

// A Run is Len neighbouring results: the tails from From on, times the power at
// By and, for features, times the weight at Weight.
type Run struct{ From, Len, By, Weight int32 }

// Factor returns values[0] * e**values[1].
func Factor(values []float64) Wide { return Widen(values[0]).Mul(WideExp(values[1])) }

// InRange reports whether plain float64 arithmetic can neither overflow nor underflow.
func (r *Recurrence) InRange(u []float64, factor Wide, weights []Wide) bool {
	for _, v := range u {
		if v = math.Abs(v); !(v <= r.High) || v < r.Low && v != 0 {
			return false
		}
	}
	for _, weight := range weights {
		if !weight.isPlain() {
			return false
		}
	}
	return factor.isPlain()
}

// Fill writes the features of the coordinates u to dst, and returns the binary
// logarithm of the largest: NaN if one is undefined, and 0 if none was near the
// limits of float64. Work has two places for each tail and power.
func (r *Recurrence) Fill(dst, work, u []float64, factor Wide, weights []Wide) (peak float64) {
	if !r.InRange(u, factor, weights) {
		return r.fillWide(dst, work, u, factor, weights)
	}
	work[0] = 1
	at := r.NumTails
	for i, highest := range r.Powers {
		power := 1.0
		for _, root := range r.Roots[:highest] {
			power *= u[i] * root
			work[at] = power
			at++
		}
	}
	tails := work[1:]
	for _, run := range r.Tails {
		tails = scaleRun(tails, work[run.From:][:run.Len], work[run.By])
	}
	for _, run := range r.Features {
		dst = scaleRun(dst, work[run.From:][:run.Len], work[run.By]*(factor.Frac*weights[run.Weight].Frac))
	}
	return 0
}

// scaleRun starts dst with src times by, and returns the rest of dst.
func scaleRun(dst, src []float64, by float64) []float64 {
	run := dst[:len(src)]
	for i, v := range src {
		run[i] = v * by
	}
	return dst[len(src):]
}

// fillWide is Fill with an exponent of its own for every number.
func (r *Recurrence) fillWide(dst, work, u []float64, factor Wide, weights []Wide) (peak float64) {
	get := func(at int32) Wide { return Wide{work[2*at], work[2*at+1]} }
	set := func(at int, v Wide) { work[2*at], work[2*at+1] = v.Frac, v.Exp }

	set(0, Widen(1))
	at := r.NumTails
	for i, highest := range r.Powers {
		power, coordinate := Widen(1), Widen(u[i])
		for _, root := range r.Roots[:highest] {
			power = power.Mul(coordinate).Mul(Wide{root, 0})
			set(at, power)
			at++
		}
	}
	at = 1
	for _, run := range r.Tails {
		for i := range run.Len {
			set(at, get(run.From+i).Mul(get(run.By)))
			at++
		}
	}
	at, peak = 0, math.Inf(-1)
	for _, run := range r.Features {
		by := get(run.By).Mul(factor).Mul(weights[run.Weight])
		for i := range run.Len {
			feature := get(run.From + i).Mul(by)
			if !(feature.Exp+moderate < peak) || !(math.Abs(feature.Frac) <= math.MaxFloat64) {
				peak = max(peak, feature.Log2())
			}
			dst[at] = feature.Float()
			at++
		}
	}
	return peak
}

// Diverges is the fault of a point at which the series does not converge.
const Diverges = "the point lies outside the series' radius of convergence; scale the data down, or use Nyström features"

// Fault says what is wrong with a point whose features have that peak, if anything
// is, when they are kept in numbers below 2**limit. An exact map may underflow as its kernel does.
func Fault(peak, limit float64, exact bool) string {
	switch {
	case math.IsNaN(peak):
		return "the features are undefined at this point"
	case peak >= limit:
		return "a feature overflows; scale the data down, or normalize the kernel"
	case peak < 2-limit && !math.IsInf(peak, -1) && !exact:
		return "every feature underflows, since the point is far from the origin; centre and scale the data, or use Fourier or Nyström features"
	}
	return ""
}
