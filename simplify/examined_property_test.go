package simplify_test

import (
	"math"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/prove/examine"
	"github.com/kexpr/kexpr/internal/release/slow"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/internal/symbolic/termtest"
	"github.com/kexpr/kexpr/internal/validity"
	"github.com/kexpr/kexpr/simplify"
)

// The properties here need no oracle of their own: every answer is examined, and in tests a contradiction panics.

// forPrograms runs the test on what draw gives for each seed. In a third of them the parameter a is bound to 0.
func forPrograms(t *testing.T, draw func(termtest.Source) string, test func(*ast.Program)) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		source := termtest.NewWide(uint64(seed))
		text := draw(source)
		p, err := grammar.Parse([]string{"param a real; ", "param a nonnegative; ", ""}[source.IntN(3)] + text)
		if err != nil {
			continue
		}
		if a, _ := p.Param("a"); a.Sign != ast.Positive && seed%2 == 0 {
			p, _ = p.Bind(map[string][]float64{"a": {0}})
		}
		func() {
			defer func() {
				if fault := recover(); fault != nil {
					t.Errorf("seed %d: %s: %v", seed, p.Source(), fault)
				}
			}()
			test(p)
		}()
	}
}

func TestDerivativesSurviveExamination(t *testing.T) {
	slow.Only(t)
	forPrograms(t, func(s termtest.Source) string { return s.Derivative(1+s.IntN(3), 2) }, func(p *ast.Program) {
		simplify.Simplify(t.Context(), p) // it may refuse
	})
}

func TestSeriesSurviveExamination(t *testing.T) {
	forPrograms(t, func(s termtest.Source) string { return s.Series(1) }, func(p *ast.Program) {
		simplify.Simplify(t.Context(), p)
	})
}

func TestValiditySurvivesExamination(t *testing.T) {
	forPrograms(t, func(s termtest.Source) string { return s.Scalar(2) }, func(p *ast.Program) {
		f := term.At(p.Body(), term.X, term.X) // the product is valid just if f is defined everywhere
		if product, err := term.WithBody(p, term.Mul(f, term.Swapped(f))); err == nil {
			if derived, _ := validity.Derive(t.Context(), product, 0, validity.Brief); derived.Steps != nil {
				examine.New(t.Context(), product, 0, product.Body()).Valid(product.Body())
			}
		}
	})
}

// The reference is itself checked: each order of derivative against differences of the order below.
func TestTheReferenceMatchesDifferences(t *testing.T) {
	random := termtest.New(1)
	forPrograms(t, func(s termtest.Source) string { return s.Derivative(s.IntN(3), 2) }, func(p *ast.Program) {
		const h = 0x1p-18
		at := reference.Values{X: random.Point(3), Y: random.Point(3), Params: termtest.Params}
		got, err := reference.Eval(ast.New(ast.OpDiff, p.Body(), ast.New(ast.OpIndex, term.X, term.Zero)), at)
		var values [3]reference.Ball
		for i, step := range []float64{-h, h, h} {
			at.X[0] += step
			if values[i], _ = reference.Eval(p.Body(), at); err != nil || !values[i].Defined() {
				return
			}
		}
		before, after := (values[1].Mid-values[0].Mid)/h, (values[2].Mid-values[1].Mid)/h
		slack := 1e-3 * (1 + math.Abs(after))
		smooth := math.Abs(after-before)+(values[0].Rad+values[1].Rad+values[2].Rad)/h < slack/2
		if smooth && got.Defined() && math.Abs(got.Mid-after) > slack+got.Rad {
			t.Errorf("%s: the slope by x[0] is %v, want %v, just below %v", p.Source(), got, after, at)
		}
	})
}
