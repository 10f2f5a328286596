package interval

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestExactResultsAreNotWidened(t *testing.T) {
	for name, c := range map[string]struct{ got, want Interval }{
		"sum":                    {Interval{1, 2}.Sub(Interval{0, 3}), Interval{-2, 2}},
		"0 times anything":       {Point(0).Mul(All), Point(0)},
		"quotient":               {Unit.Div(Interval{-4, -2}), Interval{-0.5, 0.5}},
		"divisor that touches 0": {Point(1).Div(Interval{-4, 0}), Interval{-inf, -0.25}},
		"divisor around 0":       {Point(1).Div(Unit), All},
		"even power":             {Interval{-1, 2}.Pow(Point(2)), Interval{0, 4}},
		"odd power":              {Interval{-1, 2}.Pow(Point(3)), Interval{-1, 8}},
		"negative power":         {Interval{-1, 2}.Pow(Point(-2)), Interval{0.25, inf}},
		"0^0":                    {Point(0).Pow(Point(0)), Point(1)},
		"root":                   {Unit.Pow(Point(0.5)), Interval{0, 1}},
	} {
		if c.got != c.want {
			t.Errorf("%s = %v, want %v", name, c.got, c.want)
		}
	}
}

func TestRoundsOutward(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() float64 { return math.Ldexp(random.NormFloat64(), random.IntN(1400)-700) }
	for range 2000 {
		x, y := draw(), draw()
		a, b := new(big.Rat).SetFloat64(x), new(big.Rat).SetFloat64(y)
		for name, c := range map[string]struct {
			got  Interval
			want *big.Rat
		}{
			"x + y": {Point(x).Add(Point(y)), new(big.Rat).Add(a, b)},
			"x*y":   {Point(x).Mul(Point(y)), new(big.Rat).Mul(a, b)},
			"x/y":   {Point(x).Div(Point(y)), new(big.Rat).Quo(a, b)},
			"x^3":   {Point(x).Pow(Point(3)), new(big.Rat).Mul(a, new(big.Rat).Mul(a, a))},
		} {
			lo, hi := new(big.Rat).SetFloat64(c.got.Lo), new(big.Rat).SetFloat64(c.got.Hi) // nil if infinite
			if !(c.got.Lo <= c.got.Hi) || lo != nil && lo.Cmp(c.want) > 0 || hi != nil && hi.Cmp(c.want) < 0 {
				t.Fatalf("%s at %v, %v is not in %v", name, x, y, c.got)
			}
		}
	}
}
