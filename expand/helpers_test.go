package expand_test

import (
	"math"
	"math/rand/v2"
	"runtime/debug"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/grammar"
	_ "github.com/kexpr/kexpr/internal/prove/examine/strict"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
)

// The tests keep little and allocate much, so by default the collector runs all the time.
func TestMain(m *testing.M) {
	debug.SetGCPercent(800)
	m.Run()
}

// sweep begins a test of many derivations, none of which is concurrent. The race detector, which runs with -short, can skip it.
func sweep(t *testing.T) {
	if testing.Short() {
		t.Skip("a sweep of derivations")
	}
	t.Parallel()
}

// values are what the tests give to parameters of these names.
var values = map[string][]float64{"a": {0.5}, "b": {-1.5}, "c": {2}, "g": {0.3}, "w": {0.7, 1.9, 1.2}}

// parsed holds each program by its source, since many kernels share their formulas.
var parsed sync.Map

func parse(t testing.TB, source string) *ast.Program {
	t.Helper()
	if p, ok := parsed.Load(source); ok {
		return p.(*ast.Program)
	}
	p, err := grammar.Parse(source)
	check(t, err)
	parsed.Store(source, p)
	return p
}

func bound(t testing.TB, source string) *ast.Program {
	t.Helper()
	p, used := parse(t, source), map[string][]float64{}
	for _, param := range p.Params() {
		used[param.Name] = values[param.Name]
	}
	p, err := p.Bind(used)
	check(t, err)
	return p
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newMap(t testing.TB, source string, dim int, options ...expand.Option) *expand.Map {
	t.Helper()
	m, err := expand.New(bound(t, source), dim, options...)
	check(t, err)
	return m
}

// points returns seeded points with coordinates from low to high.
func points(rows, dim int, low, high float64) *mat.Dense {
	rng, x := rand.New(rand.NewPCG(uint64(rows), uint64(dim))), mat.NewDense(rows, dim, nil)
	x.Apply(func(int, int, float64) float64 { return low + (high-low)*rng.Float64() }, x)
	return x
}

func pointsFor(p *ast.Program, rows, dim int) *mat.Dense {
	if p.Nonnegative() {
		return points(rows, dim, 0.1, 1)
	}
	return points(rows, dim, -1, 1)
}

func transform(t testing.TB, m *expand.Map, x mat.Matrix) *mat.Dense {
	t.Helper()
	var phi mat.Dense
	check(t, m.Transform(t.Context(), &phi, x))
	return &phi
}

// products returns the inner products of the rows.
func products(phi *mat.Dense) *mat.Dense {
	var k mat.Dense
	k.Mul(phi, phi.T())
	return &k
}

func value(t testing.TB, n *ast.Node, x, y []float64) float64 {
	t.Helper()
	ball, err := reference.Eval(n, reference.Values{X: x, Y: y, Params: values})
	check(t, err)
	return ball.Mid
}

// gram returns the kernel's Gram matrix by the reference evaluator.
func gram(t testing.TB, source string, x *mat.Dense) *mat.Dense {
	t.Helper()
	p := parse(t, source)
	body, _, err := calculus.Resolve(p, p.Body())
	check(t, err)
	rows, _ := x.Dims()
	k := mat.NewDense(rows, rows, nil)
	k.Apply(func(i, j int, _ float64) float64 { return value(t, body, x.RawRowView(i), x.RawRowView(j)) }, k)
	return k
}

// distance returns the largest difference of two entries, or NaN.
func distance(a, b mat.Matrix) (largest float64) {
	var d mat.Dense
	d.Sub(a, b)
	for _, v := range d.RawMatrix().Data {
		largest = max(largest, math.Abs(v))
	}
	return largest
}

func near(t testing.TB, what string, got, want *mat.Dense, tolerance float64) {
	t.Helper()
	if d := distance(got, want); !(d <= tolerance*max(1, mat.Max(want))) {
		t.Errorf("%s: off by %.3g", what, d)
	}
}
