package simplify_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/release/slow"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/validity"
	"github.com/kexpr/kexpr/simplify"
)

type checkCase struct {
	long       bool
	line, want string
	dim        int
	program    *ast.Program
}

func checkCases(tb testing.TB) (cases []checkCase) {
	for _, line := range table(tb, "validity.txt") {
		line, long := strings.CutPrefix(line, "long ")
		head, source, _ := strings.Cut(line, " ")
		want, columns, _ := strings.Cut(head, "@")
		dim, _ := strconv.Atoi(columns)
		p, err := grammar.Parse(source)
		if err != nil {
			tb.Fatalf("%s: %v", line, err)
		}
		cases = append(cases, checkCase{long, line, want, dim, p})
	}
	return cases
}

func TestCheckTable(t *testing.T) {
	t.Parallel()
	for _, c := range slow.Rows(checkCases(t)) {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			if c.long && !slow.Wanted() {
				if derived, err := validity.Derive(t.Context(), c.program, c.dim, validity.Brief); err != nil || derived.Steps != nil {
					t.Fatalf("%s: certified, or %v", c.line, err)
				}
				return
			}
			v, err := simplify.Check(t.Context(), c.program, simplify.Dim(c.dim))
			switch {
			case err != nil:
				t.Fatalf("%s: %v", c.line, err)
			case string(v.Verdict) != c.want && (c.want != "never-psd" || v.Verdict == simplify.PSD):
				t.Fatalf("%s: got %s: %s", c.line, v.Verdict, v.Reason)
			case v.Verdict == simplify.PSD:
				c.requireDerivation(t, v.Steps)
			case v.Verdict == simplify.NotPSD:
				c.requireFailure(t, v.Witness)
			}
		})
	}
}

func (c checkCase) requireDerivation(t *testing.T, steps []simplify.Step) {
	if len(steps) == 0 || !steps[len(steps)-1].Before.Equal(c.program.Body()) {
		t.Fatalf("%s: the steps %v do not end in the kernel", c.line, steps)
	}
}

// requireFailure works the Gram matrix out again, and tests it as a user's Cholesky would.
func (c checkCase) requireFailure(t *testing.T, w *simplify.Witness) {
	if c.dim > 0 && len(w.Points[0]) != c.dim || c.program.Nonnegative() && slices.Min(slices.Concat(w.Points...)) < 0 {
		t.Fatalf("%s: %v lie outside the domain", c.line, w.Points)
	}
	for _, param := range c.program.Params() {
		if err := param.Check(w.Params[param.Name]); err != nil {
			t.Fatalf("%s: %v", c.line, err)
		}
	}
	if slices.ContainsFunc(slices.Concat(w.Gram...), math.IsNaN) {
		return
	}
	body, _, _ := calculus.Resolve(c.program, c.program.Body())
	gram := mat.NewDense(len(w.Points), len(w.Points), nil)
	gram.Apply(func(i, j int, _ float64) float64 {
		value, _ := reference.Eval(body, reference.Values{X: w.Points[i], Y: w.Points[j], Params: w.Params})
		return value.Mid
	}, gram)
	nudge := 1e-9 * max(mat.Max(gram), -mat.Min(gram))
	for i := range w.Points {
		gram.Set(i, i, gram.At(i, i)+nudge)
	}
	if mat.EqualApprox(gram, gram.T(), nudge) && new(mat.Cholesky).Factorize(mat.NewSymDense(len(w.Points), gram.RawMatrix().Data)) {
		t.Fatalf("%s: the Gram matrix of %v passes", c.line, w.Points)
	}
}

func checked(t *testing.T, source string, values map[string][]float64) *simplify.Validity {
	p, err := program(t, source).Bind(values)
	if err != nil {
		t.Fatal(err)
	}
	v, err := simplify.Check(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestCheckPutsInBoundValuesAndNotDefaults(t *testing.T) {
	const source = "param g = 1; exp(-dist(x,y)^g)"
	for _, c := range []struct {
		values map[string][]float64
		want   simplify.Verdict
	}{{nil, simplify.NotPSD}, {map[string][]float64{"g": {1.5}}, simplify.PSD}, {map[string][]float64{"g": {2.5}}, simplify.NotPSD}} {
		v := checked(t, source, c.values)
		if v.Verdict != c.want || c.values != nil && v.Witness != nil && !cmp.Equal(v.Witness.Params, c.values) {
			t.Errorf("with %v: got %s and %v, want %s", c.values, v.Verdict, v.Witness, c.want)
		}
	}
}

func TestCheckGivesOneSmallWitness(t *testing.T) {
	const source = "(1 + sqrt(3)*l1dist(x,y))*exp(-sqrt(3)*l1dist(x,y))"
	w := checked(t, source, nil).Witness
	if len(w.Points) != 4 || len(w.Points[0]) != 2 {
		t.Errorf("got %v, want four points in the plane", w.Points)
	}
	if diff := cmp.Diff(w, checked(t, source, nil).Witness); diff != "" {
		t.Errorf("a second search gave another witness:\n%s", diff)
	}
}

func TestCheckStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p, _ := grammar.Parse("tanh(dot(x,y))")
	if _, err := simplify.Check(ctx, p); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want %v", err, context.Canceled)
	}
}

// BenchmarkCheckTable reports how the times of the table's answers are spread.
func BenchmarkCheckTable(b *testing.B) {
	cases := checkCases(b)
	var times []float64
	for b.Loop() {
		for _, c := range cases {
			start := b.Elapsed()
			if _, err := simplify.Check(b.Context(), c.program, simplify.Dim(c.dim)); err != nil {
				b.Fatal(err)
			}
			times = append(times, 1e3*(b.Elapsed()-start).Seconds())
		}
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2], "median-ms")
	b.ReportMetric(times[len(times)*9/10], "p90-ms")
	b.ReportMetric(times[len(times)-1], "slowest-ms")
}

func TestALongFeatureMapIsValid(t *testing.T) {
	slow.Only(t)
	t.Parallel()
	var features []string
	for i := range 3000 {
		features = append(features, "sin("+strconv.Itoa(i+1)+"*v[0])")
	}
	v, err := simplify.Check(t.Context(), program(t, "let f(v) = ["+strings.Join(features, ", ")+"]; dot(f(x), f(y))"))
	if err != nil || v.Verdict != simplify.PSD {
		t.Errorf("got %v, %v", v, err)
	}
}

func TestCheckNamesThePartThatIsUndefined(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"1 + dot(x,y)/(norm(x)*norm(y))":       ": dot(x, y)/(norm(x)*norm(y)) has no value; div0(a, b) is 0 where b is, and if(b == 0, limit, a/b) gives any other limit",
		"let r = dist(x,y); r*besselk(1, r)":   ": besselk(1, dist(x, y)) has no value; if(r == 0, limit, ...) can fill the hole",
		"exp(dot(asin(x), asin(y)))":           ": asin(x) has no value",
		"2*series(gaussian(x,y)^n, n, 0, inf)": "^n, n, 0, inf) has no value",
	} {
		if v := checked(t, source, nil); !strings.HasSuffix(v.Reason, want) {
			t.Errorf("%s: the reason is %q", source, v.Reason)
		}
	}
}
