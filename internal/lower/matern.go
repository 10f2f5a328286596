package lower

import (
	"math"
	"slices"

	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/tape"
)

// matern gives a constant half-integer order its closed form, a polynomial times exp(-z).
func (l *lowerer) matern(order, square scaled) scaled {
	const highest = 20 // degree; float32 could not hold the polynomials beyond
	nu, s := l.exact(order), l.quick(square)
	value, constant := l.Value(nu)
	degree := value - 0.5
	if !constant || degree != math.Floor(degree) || degree < 0 || degree > highest {
		return l.wrap(l.Emit(tape.MaternSq, nu, s))
	}
	z := l.Emit(tape.Sqrt, s)
	decay := func(rate float64) tape.ID { return l.Emit(tape.Exp, l.Emit(tape.Mul, z, l.Constant(-rate))) }
	if degree == 0 {
		return l.wrap(decay(1))
	}
	// Far out, exp(-z) underflows before the product does. So each half of it is a factor,
	// and the polynomial stops growing where the product is 0.
	far := 1000.0
	if l.Float32 {
		far = 175
	}
	capped, sum := l.Emit(tape.Min, z, l.Constant(far)), l.One
	for _, ratio := range slices.Backward(function.MaternRatios(int(degree))) {
		r, _ := ratio.Float64()
		sum = l.Emit(tape.Add, l.Emit(tape.Mul, l.Emit(tape.Mul, capped, l.Constant(r)), sum), l.One)
	}
	return l.wrap(l.Emit(tape.Mul, l.Emit(tape.Mul, sum, decay(0.5)), decay(0.5)))
}
