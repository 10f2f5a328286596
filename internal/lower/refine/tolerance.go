package refine

import (
	"math"
	"slices"

	"github.com/kexpr/kexpr/internal/tape"
)

// A tolerance gives, by ID, an absolute error that a value can bear wherever it lies.
type tolerance struct {
	*analysis
	of []float64
}

// tolerances works back from results that can bear the error floor. It is an
// estimate, to first order and with the errors of a sum taken one at a time.
func (a *analysis) tolerances(results []tape.ID, floor float64) tolerance {
	t := tolerance{a, slices.Repeat([]float64{inf}, a.Len())}
	for _, id := range results {
		t.of[id] = floor
	}
	for _, id := range slices.Backward(a.Needed(results...)) {
		t.of[id] = max(t.of[id], a.Format.Slack*a.least(id))
		for i, arg := range a.Instr(id).Operands() {
			t.of[arg] = min(t.of[arg], t.allows(id, i))
		}
	}
	return t
}

// allows returns the error that instruction id can bear in its argument i.
func (t tolerance) allows(id tape.ID, i int) float64 {
	in, own, slack := t.Instr(id), t.of[id], t.Format.Slack
	arg, other := in.Args[i], in.Other(i)
	if in.Op.Sigmoid() {
		return own
	}
	switch in.Op {
	case tape.Add, tape.Sub:
		return max(own, t.Format.Ulp*t.least(other))
	case tape.Neg, tape.Abs, tape.Sum, tape.Min, tape.Max, tape.Sin:
		return own
	case tape.SinPi:
		return own / math.Pi
	case tape.Exp, tape.Erfc, tape.Cosh, tape.Cos, tape.CosPi, tape.Acos:
		return slack
	case tape.Expm1, tape.Sinh, tape.Asin:
		return min(own, slack)
	case tape.Log1p:
		return own * max(0, 1+t.bounds(arg).Lo)
	case tape.Log:
		return own * t.least(arg)
	case tape.Sqrt:
		return own * own
	case tape.Mul:
		gain := t.most(other)
		if t.related(arg, other) { // then other is not large where arg is small
			gain = min(gain, 1<<10)
		}
		if arg == other {
			gain *= 2
		}
		return own / max(gain, t.Format.Tiny)
	case tape.Div, tape.Div0:
		if i == 0 {
			return own * t.least(other)
		}
	case tape.Pow:
		if power := t.bounds(in.Args[1]).Lo; i == 0 && power > 0 {
			return math.Pow(min(own, slack), 1/min(power, 1))
		}
	case tape.Select, tape.CondLess, tape.CondEqual:
		if i >= 2 {
			return own
		}
		return slack * t.least(other)
	}
	return 0
}
