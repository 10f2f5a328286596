package calculus_test

import (
	"flag"
	"math"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/termtest"
)

var (
	programs = flag.Int("programs", 12, "how many random programs each property is tried on")
	seed     = flag.Uint64("seed", 1, "of the random programs")
)

// agreesWithReference compares drawn programs, worked out for proofs and for numbers, with the reference
// evaluator on them as typed. Small whole numbers put many arguments on a kink or at the end of a domain.
func agreesWithReference(t *testing.T, draw func(random termtest.Source, i int) string) {
	random, compared := termtest.NewWide(*seed), 0
	for i := range *programs {
		p, err := grammar.Parse("param a nonnegative; param b real; 0*a*b + " + draw(random, i))
		if err != nil {
			continue
		}
		exact, _, errExact := calculus.Resolve(p, p.Body())
		numeric, _, errNumeric := calculus.ForNumbers(p, p.Body(), termtest.MinDim, nil)
		if errExact != nil || errNumeric != nil {
			continue
		}
		for j := range 6 {
			at := reference.Values{Program: p, X: []float64{1, 0, 2}, Y: []float64{1, float64(j % 2), 2}, Params: map[string][]float64{"a": {float64(j / 2)}, "b": {float64(j / 2)}}}
			if j >= 4 {
				at.X, at.Y, at.Params = random.Point(termtest.MinDim), random.Point(termtest.MinDim), termtest.Params
			}
			want, err := reference.Eval(p.Body(), at)
			if err != nil || !(want.Rad < 1e-6) {
				continue
			}
			for _, tree := range []*ast.Node{exact, numeric} {
				got, err := reference.Eval(tree, at)
				if err != nil || !(got.Rad < 1e-6) {
					continue // to say that it cannot is no fault
				}
				if compared++; math.Abs(got.Mid-want.Mid) > got.Rad+want.Rad+1e-10*(1+math.Abs(want.Mid)) {
					t.Errorf("%v at %v, %v and %v is %v, want %v", p, at.X, at.Y, at.Params, got.Mid, want.Mid)
				}
			}
		}
	}
	if t.Logf("compared %d values", compared); compared < 2**programs {
		t.Errorf("only %d values were compared", compared)
	}
}

func TestRandomDerivatives(t *testing.T) {
	t.Parallel()
	agreesWithReference(t, func(random termtest.Source, i int) string { return random.Derivative(1+i%3, 2) })
}

func TestRandomSeries(t *testing.T) {
	t.Parallel()
	agreesWithReference(t, func(random termtest.Source, _ int) string { return random.Series(1) })
}
