package featuremap

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expanded(source string) *Expansion {
	return must(Expand(context.Background(), must(grammar.Parse(source)), 2))
}

func TestCutGivesTheFeaturesAsFormulas(t *testing.T) {
	for _, c := range []struct {
		source   string
		degree   int
		exact    bool
		features string
	}{
		{"dot(x,y)^2", 2, true, "x[0]^2, sqrt(2)*x[0]*x[1], x[1]^2"},
		{"c + dot(x,y)", 5, true, "sqrt(c), x[0], x[1]"},
		{"exp(x[0]*y[0])", 2, false, "1, x[0], x[0]^2/sqrt(2)"},
		{"sin(x[1])*sin(y[1])", 1, true, "sin(x[1])"},
	} {
		cut := must(expanded(c.source).Cut(t.Context(), c.degree, Symbolic))
		var features []string
		for _, formula := range cut.Formulas(t.Context()) {
			features = append(features, formula.String())
		}
		if got := strings.Join(features, ", "); got != c.features || cut.Exact != c.exact || cut.Len != len(features) {
			t.Errorf("%s has %d features, exact %v: %s", c.source, cut.Len, cut.Exact, got)
		}
	}
}

// The points lie within the unit ball, the first on its edge, where the bounds are tight.
func TestBoundsCoverWhatIsCutOff(t *testing.T) {
	const degree = 6
	x := flat([][]float64{{0, 1}, {0.5, -0.5}, {0, 0}}, 2)
	for _, source := range []string{"exp(dot(x,y))", "gaussian(x,y)", "1/(2 - dot(x,y))", "sinh(dot(x,y)) + cosh(2*x[1]*y[1])"} {
		e := expanded(source)
		m := must(must(e.Cut(t.Context(), degree, Numeric)).Series.compile(e.Program, 2))
		features := newMatrix(x.Rows, m.features())
		if err := m.transform(t.Context(), features, x, 1); err != nil {
			t.Fatal(err)
		}
		worst := 0.0
		for i := range x.Rows {
			for j := range x.Rows {
				k := must(reference.Eval(e.Program.Body(), reference.Values{X: x.Row(i), Y: x.Row(j)}))
				worst = max(worst, math.Abs(k.Mid-floats.Dot(features.Row(i), features.Row(j))))
			}
		}
		for _, bounds := range []*errorBounds{must(e.boundsWithin(t.Context(), 1)), must(e.boundsOn(t.Context(), nil, 1, x))} {
			if bound := bounds.loss(degree, false); bound < worst || bound > 2*worst {
				t.Errorf("%s is off by %g, and its bound is %g", source, worst, bound)
			}
		}
	}
}

func TestCheckPointsNamesTheRow(t *testing.T) {
	p := must(grammar.Parse("domain nonnegative; dot(x,y)"))
	for reason, v := range map[string]float64{
		"x[1] is NaN":  math.NaN(),
		"x[1] is -Inf": math.Inf(-1),
		"x[1] is -2, but the kernel says: domain nonnegative": -2,
	} {
		err := checkPoints(p, flat([][]float64{{0, 1}, {1, v}}, 2), 2)
		if bad, ok := errors.AsType[*fault.PointError](err); !ok || bad.Row != 1 || bad.Reason != reason {
			t.Errorf("got %v, want row 1: %s", err, reason)
		}
	}
}
