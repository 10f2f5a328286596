package simplify_test

import (
	"flag"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/release/slow"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/internal/symbolic/termtest"
	"github.com/kexpr/kexpr/simplify"
)

var (
	seeds     = flag.Int("seeds", 12, "random expressions for each property")
	firstSeed = flag.Int("first", 0, "the first seed")
)

// A sample is a random program, and the source of places to try it at.
type sample struct {
	termtest.Source
	text string
	p    *ast.Program
}

// Half of the samples combine a few parts several times over, so that much cancels.
var combinations = []string{
	"A*B/A", "(A + B)^2 - A^2 - B^2", "sqrt(A^2*B^2)", "sqrt(A)*sqrt(B)*sqrt(A*B)", "log(A^2*B) - log(B)", "exp(log(A) + B)",
	"div0(A*B, A)", "div0(A, B)*div0(B, A)", "div0(A^2 - B^2, A - B)", "abs(A*B)/abs(A) + min(A, B) + max(A, B)", "(A^a)^2*A^-b",
	"(A*B)^a/B^a", "normalize(A*B)*normalize(A)", "normalize(A^2)", "sin(A + B) - sin(A)*cos(B)", "tanh(A)*cosh(A) + exp(-A)",
	"max(A, min(A, B))*abs(B)", "sqrt(A^2 - 2*A*B + B^2)", "1/(1/A + 1/B)", "sum(A*x + B)*prod(A*y)", "cos(asin(A/4))^2*B",
	"div0(1, div0(A, abs(B)))*sqrt(abs(A))", "(abs(A)^a*abs(B))^b", "log(abs(A)^(B^2))", "norm(concat(A*x, B))*abs(A)",
}

func forSamples(t *testing.T, test func(s sample)) {
	t.Parallel()
	for seed := range *seeds {
		source := termtest.New(uint64(*firstSeed + seed))
		if seed%4 >= 2 {
			source = termtest.NewWide(uint64(*firstSeed + seed))
		}
		text := source.Scalar(3)
		if seed%2 == 1 {
			part := func() string { return "(" + source.Scalar(source.IntN(3)) + ")" }
			text = strings.NewReplacer("A", part(), "B", part()).Replace(combinations[source.IntN(len(combinations))])
		}
		if strings.Contains(text, "(a") && seed%3 == 0 && !strings.Contains(text, "(as") && !strings.Contains(text, "(ab") {
			text = "param a real; " + text
		} else if seed%5 == 0 {
			text = "domain nonnegative; " + text
		}
		if p, err := grammar.Parse(text); err == nil {
			test(sample{source, text, p})
		}
	}
}

// places draws random points, and points of small whole numbers, where cases meet and vectors are 0.
func (s sample) places() []reference.Values {
	places := make([]reference.Values, 16)
	for i := range places {
		at := reference.Values{X: s.Point(termtest.MinDim + i%2), Y: s.Point(termtest.MinDim + i%2), Params: map[string][]float64{}}
		for _, v := range [][]float64{at.X, at.Y} {
			for j := range v {
				if i >= 8 {
					v[j] = math.Round(v[j] * 1.4)
				}
				if s.p.Nonnegative() {
					v[j] = math.Abs(v[j])
				}
			}
		}
		if i%7 == 6 {
			at.Y = at.X
		}
		for _, param := range s.p.Params() {
			at.Params[param.Name] = []float64{[]float64{0.75, 1, 2, 1.5, 0, -1, -0.5}[s.IntN(4+3*int(param.Sign)/2)]}
		}
		places[i] = at
	}
	return places
}

// keeps reports how after fails to be defined and equal wherever before is.
func keeps(before, after *ast.Node, places []reference.Values) error {
	for _, at := range places {
		want, err := reference.Eval(before, at)
		if err != nil || !want.Defined() {
			continue
		}
		got, err := reference.Eval(after, at)
		if err != nil || got.Undefined() || math.Abs(got.Mid-want.Mid) > 2*(got.Rad+want.Rad) {
			return fmt.Errorf("%v is %v but %v is %v (%v) at %v", before, want, after, got, err, at)
		}
	}
	return nil
}

func simplified(t testing.TB, p *ast.Program, options ...simplify.Option) *simplify.Result {
	t.Helper()
	result, err := simplify.Simplify(t.Context(), p, options...)
	if err != nil {
		t.Fatalf("%v: %v", p, err)
	}
	return result
}

func TestEveryStepKeepsValueAndDomain(t *testing.T) {
	slow.Only(t)
	forSamples(t, func(s sample) {
		result, places, last := simplified(t, s.p), s.places(), s.p.Body()
		for _, step := range result.Steps {
			if err := keeps(step.Before, step.After, places); err != nil || !step.Before.Equal(last) {
				t.Errorf("%s: %s: %v", s.text, step.Rule, err)
			}
			last = step.After
		}
		if !last.Equal(result.Expression) {
			t.Errorf("%s: the steps end at %v, not at %v", s.text, last, result.Expression)
		}
		again, err := term.WithBody(s.p, result.Expression)
		if err != nil {
			t.Fatalf("%s: %v", s.text, err)
		}
		if twice := simplified(t, again).Expression; !twice.Equal(result.Expression) {
			t.Errorf("%s: once it is %v, and twice %v", s.text, result.Expression, twice)
		}
	})
}

// Simplify hides a wrong normal form that is longer than what was typed, so this writes each one out.
func TestNormalFormKeepsValueAndDomain(t *testing.T) {
	forSamples(t, func(s sample) {
		scope, places := algebra.NewScope(t.Context(), s.p, 0), s.places()
		forms := []*ast.Node{scope.Rewrite(s.p.Body(), func(*ast.Node) bool { return true })}
		if terms, ok := scope.Terms(s.p.Body()); ok {
			sum := term.Zero
			for _, each := range terms {
				product := each.Coefficient
				for _, f := range each.Powers {
					product = term.Mul(product, term.Pow(f.Base, f.Exponent))
				}
				sum = term.Add(sum, product)
			}
			forms = append(forms, sum)
		}
		for _, form := range forms {
			if err := keeps(s.p.Body(), form, places); err != nil {
				t.Errorf("%s: %v", s.text, err)
			}
		}
	})
}

func TestSignsAndDefinednessHold(t *testing.T) {
	forSamples(t, func(s sample) {
		sign, defined := algebra.SignOf(s.p, s.p.Body()), algebra.NewScope(t.Context(), s.p, 0).Defined(s.p.Body())
		for _, at := range s.places() {
			v, err := reference.Eval(s.p.Body(), at)
			switch {
			case err != nil:
			case defined && v.Undefined():
				t.Errorf("%s is said to be defined, but not at %v", s.text, at)
			case !v.Defined():
			case sign.Nonnegative() && v.Mid < -v.Rad, sign.Nonpositive() && v.Mid > v.Rad, sign.Nonzero() && v == reference.Ball{}:
				t.Errorf("%s is said to have the signs %03b, but is %v at %v", s.text, sign, v, at)
			}
		}
	})
}

// perturbed changes one node of n a little.
func perturbed(n *ast.Node, source termtest.Source) *ast.Node {
	var parts []*ast.Node
	for part := range term.All(n) {
		if !part.IsVector() && part.Op() != ast.OpCounter && part.Op() != ast.OpInf {
			parts = append(parts, part)
		}
	}
	target := parts[source.IntN(len(parts))]
	changes := []*ast.Node{
		term.Neg(target), term.Add(target, term.One), ast.New(ast.OpAbs, target), ast.New(ast.OpMax, target, term.Zero),
		ast.New(ast.OpDiv0, term.Pow(target, term.Two), ast.New(ast.OpAbs, target)),
		term.Mul(target, ast.New(ast.OpDiv0, ast.New(ast.OpSqNorm, term.X), ast.New(ast.OpSqNorm, term.X))),
	}
	change := changes[source.IntN(len(changes))]
	return term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		switch {
		case n.Equal(target):
			return change
		case n.Op() == ast.OpIndex || n.Op() == ast.OpSlice || n.Op() == ast.OpSeries:
			return n
		}
		return n.Map(recur)
	})
}

// These ask the algebra directly, since Prove would find the counterexample first.
func neverProved(t *testing.T, s sample, left, right *ast.Node) {
	for _, at := range s.places() {
		gap, err := reference.Eval(ast.New(ast.OpSub, left, right), at)
		if err == nil && gap.Defined() && math.Abs(gap.Mid) > gap.Rad {
			if algebra.Equal(s.p, left, right) {
				t.Errorf("%s: proved %v == %v, which is false at %v", s.text, left, right, at)
			}
			return
		}
	}
}

func TestPerturbedIdentitiesAreNeverProved(t *testing.T) {
	forSamples(t, func(s sample) {
		same := algebra.Tidy(s.p, s.p.Body())
		for range 3 {
			neverProved(t, s, s.p.Body(), perturbed(same, s.Source))
		}
	})
}

func TestFalseClaimsOfTheTableAreNotProved(t *testing.T) {
	t.Parallel()
	for _, line := range table(t, "claims.txt") {
		if want, dim, claim := claimOf(line); want == simplify.Disproved {
			left, right, _ := grammar.ParseClaim(claim)
			gap, _, err := calculus.Resolve(left, ast.New(ast.OpSub, left.Body(), right.Body()))
			if err != nil || algebra.NewScope(t.Context(), left, dim).Equal(gap, term.Zero) {
				t.Errorf("%s: proved, or %v", line, err)
			}
		}
	}
}

func TestATinyPerturbationIsNeverProved(t *testing.T) {
	forSamples(t, func(s sample) {
		declarations, body, found := strings.Cut(s.text, ";")
		if !found {
			declarations, body = "", s.text
		}
		claim := fmt.Sprintf("%s\n%s == %s + 1e-40", declarations, body, body)
		if len(body) < 60 && proofOf(t, claim, 0).Verdict == simplify.Proved {
			t.Errorf("proved %s", claim)
		}
	})
}

func TestDerivativesMatchDifferences(t *testing.T) {
	forSamples(t, func(s sample) {
		by := ast.NewParam("a", false)
		if !term.Contains(s.p.Body(), by) {
			return
		}
		slope, _, err := calculus.Resolve(s.p, ast.New(ast.OpDiff, s.p.Body(), by))
		if err != nil {
			t.Fatalf("%s: %v", s.text, err)
		}
		for _, at := range s.places() {
			const h = 0x1p-20
			got, _ := reference.Eval(slope, at)
			var values [3]reference.Ball
			for i, a := range []float64{-h, h, h} {
				at.Params["a"][0] += a
				values[i], _ = reference.Eval(s.p.Body(), at)
			}
			before, after := (values[1].Mid-values[0].Mid)/h, (values[2].Mid-values[1].Mid)/h
			slack := 1e-4 * (1 + math.Abs(after))
			smooth := math.Abs(after-before)+(values[0].Rad+values[1].Rad+values[2].Rad)/h < slack/2
			if smooth && (got.Undefined() || math.Abs(got.Mid-after) > slack+got.Rad) {
				t.Errorf("%s: %v is %v, want %v, just below %v", s.text, slope, got, after, at)
				return
			}
		}
	})
}
