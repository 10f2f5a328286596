package simplify_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/prove/examine"
	_ "github.com/kexpr/kexpr/internal/prove/examine/strict" // a withheld answer fails its test
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/simplify"
)

func bound(t *testing.T, p *ast.Program, values map[string][]float64) *ast.Program {
	t.Helper()
	used := map[string][]float64{}
	for _, param := range p.Params() {
		used[param.Name] = values[param.Name]
	}
	p, err := p.Bind(used)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func program(t *testing.T, source string) *ast.Program {
	t.Helper()
	p, err := grammar.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// It changes the table of functions, so it must not run in parallel.
func TestAPlantedWrongRuleIsCaught(t *testing.T) {
	row := function.Of(ast.OpAtan)
	defer func(right function.Row) { *row = right }(*row)
	row.Derivative = func(*ast.Node) *ast.Node { return term.One }
	ctx := examine.Planted(t.Context())

	_, err := simplify.Simplify(ctx, program(t, "diff(atan(a), a)*gaussian(x, y)"))
	if c, ok := errors.AsType[*examine.Contradiction](err); !ok || c.Got == c.Want || !strings.Contains(err.Error(), "a = ") {
		t.Errorf("simplify: %v", err)
	}

	// The sides differ only where x[0] is 37, which the search before the proof does not reach.
	left, right, _ := grammar.ParseClaim("diff(atan(a), a)*0^abs(x[0] - 37) == 0^abs(x[0] - 37)")
	if proof, err := simplify.Prove(ctx, left, right); err != nil || proof.Verdict != simplify.Unknown || !strings.Contains(proof.Reason, "x = [37") {
		t.Errorf("prove: %+v, %v", proof, err)
	}

	invalid := program(t, "(diff(atan(a), a) - 0.9)*gaussian(x, y)")
	if v, err := simplify.Check(ctx, invalid); err != nil || v.Verdict != simplify.Unknown || !strings.Contains(v.Reason, "eigenvalue") {
		t.Errorf("check: %+v, %v", v, err)
	}

	defer func() {
		if recover() == nil {
			t.Error("a contradiction that was not planted does not fail a test")
		}
	}()
	simplify.Check(t.Context(), invalid)
}

var awkward = map[string][]float64{"p": {0}, "g": {0}, "s": {0}, "t": {0}, "a": {1}}

func TestClaimsAtAwkwardValues(t *testing.T) {
	t.Parallel()
	for claim, want := range map[string]simplify.Verdict{
		"param p real; diff(diff(abs(p)^2,p),p) == 0":                simplify.Disproved,
		"diff(diff(matern52(a,1),a),a) == 10/3":                      simplify.Disproved,
		"param g nonnegative; diff(dot(sqrt(g)*x,sqrt(g)*y),g) == 0": simplify.Disproved,
		"param p real; diff(abs(sqrt(p^2)+p)-sqrt(p^2),p) == 0":      simplify.Disproved,
		"series(x[0]^2/(1+x[0]^2)^n,n,0,inf) == 1+x[0]^2":            simplify.Disproved,
		"param p real; diff(abs(p),p) == 0":                          simplify.Unknown,
		"param p real; diff(abs(p),p) == 1":                          simplify.Unknown,
	} {
		left, right, _ := grammar.ParseClaim(claim)
		if proof, err := simplify.Prove(t.Context(), bound(t, left, awkward), bound(t, right, awkward)); err != nil || proof.Verdict != want {
			t.Errorf("%s: %+v, %v; want %s", claim, proof, err, want)
		}
	}
}

func TestValidityAtAwkwardValues(t *testing.T) {
	t.Parallel()
	for source, never := range map[string]simplify.Verdict{
		"param s real; param t real; diff(diff(matern52(x+s,y+t),s),t)": simplify.NotPSD,
		"series(x[0]*y[0]*exp(-n*(x[0]^2+y[0]^2)),n,0,inf)":             simplify.NotPSD,
		"series(gaussian(x,y)^n/n - gaussian(x,y)^(n+1)/(n+1),n,1,inf)": simplify.NotPSD,
		"param p real; diff(abs(p),p)*dot(x,y)":                         simplify.PSD,
	} {
		if v, err := simplify.Check(t.Context(), bound(t, program(t, source), awkward), simplify.Dim(1)); err != nil || v.Verdict == never {
			t.Errorf("%s: %+v, %v", source, v, err)
		}
	}
}
