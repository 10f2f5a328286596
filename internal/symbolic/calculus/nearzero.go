package calculus

import (
	"math"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// losesDigits reports whether the closed form of the tail is a small difference near 0.
// A geometric one is a rational function, and tidying cancels it exactly.
func (m match) losesDigits() bool {
	if len(m.lowers) == 0 {
		return false
	}
	for i := range m.shift {
		if m.weight.at(rat(i-m.shift, 1)).Sign() != 0 {
			return true
		}
	}
	return m.offset > 0 && len(m.uppers) > 0 || m.stride == 2 && m.weight.degree > 0
}

// nearZero returns the size of w below which the closed form loses more than two
// digits. It also returns the tail there over its first power and coefficient, by Horner's rule.
func (m match) nearZero(w *ast.Node, alternate bool) (below, terms *ast.Node) {
	const mostTerms = 400
	order := float64(m.stride*m.shift + m.offset)
	reach := max(1, order)
	if len(m.uppers) > 0 { // it converges only up to 1
		reach = min(0.9, max(0.25, math.Ceil(16*math.Pow(0.01, 1/order))/16))
	}

	// Powers of w/reach keep the coefficients within float64's range.
	var scaled []*ast.Node
	scale := rat(1, 1)
	step, _ := term.Rational(term.Pow(term.Decimal(reach), term.Int(m.stride)))
	for j, largest := 0, 0.0; j < mostTerms; j++ {
		c, _ := mul(scale, m.weight.at(rat(j, 1))).Float64()
		if largest = max(largest, math.Abs(c)); j > m.weight.degree && c != 0 && math.Abs(c) < 1e-18*largest {
			break
		}
		scaled, scale = append(scaled, term.Decimal(c)), mul(scale, mul(step, m.ratio(m.shift+j, alternate)))
	}
	z := term.Pow(term.Div(w, term.Decimal(reach)), term.Int(m.stride))
	terms = term.Zero
	for _, c := range slices.Backward(scaled) {
		terms = term.Add(c, times(z, terms))
	}
	return term.Decimal(reach), terms
}
