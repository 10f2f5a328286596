package lower_test

import (
	"errors"
	"flag"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/internal/symbolic/termtest"
)

var long = flag.Bool("long", false, "try ten times as many random programs, and every form of derivative on every kernel")

// tries returns how many random programs a test takes.
func tries(usual int) int {
	if *long {
		return 10 * usual
	}
	return usual
}

func parse(t *testing.T, source string) *ast.Program {
	t.Helper()
	p, err := grammar.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// run returns the value, then the derivative by each element of each parameter.
func run(p *ast.Program, o lower.Options, at reference.Values) ([]float64, error) {
	tp, err := lower.Kernel(p, o)
	if err != nil {
		return nil, err
	}
	var params [][]float64
	results, first := []float64{0}, []int{}
	for _, param := range tp.Params {
		params, first = append(params, at.Params[param.Name]), append(first, len(results))
		results = append(results, make([]float64, len(at.Params[param.Name]))...)
	}
	m, err := tp.NewMachine(len(at.X), params)
	if err != nil {
		return nil, err
	}
	m = m.Clone()
	m.Left(at.X)
	m.Right(at.Y)
	m.Pair()
	results[0] = m.Value(tp.Outputs[0].Value)[0]
	for _, out := range tp.Outputs[1:] {
		for i, v := range m.Value(out.Value) {
			results[first[out.Param]+out.Start.At(len(at.X), params)+i] += v
		}
	}
	return results, nil
}

func TestListing(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"normalize(exp(dot(x,y)))": `
each pair:
  t0 = sub x[0:+dim] y[0:+dim]
  t1 = mul t0 t0
  t2 = sum t1
  t3 = mul -0.5 t2
  t4 = exp t3
result t4
`,
		"gaussian(x/s, y/s) + x[0]^2*sin(pi*y[1])": `
once:
  t0 = mul s s
  t1 = mul t0 2
  t2 = div -1 t1
each x:
  t3 = mul x[0] x[0]
each y:
  t4 = sinpi y[1]
each pair:
  t5 = sub x[0:+dim] y[0:+dim]
  t6 = mul t5 t5
  t7 = sum t6
  t8 = mul t2 t7
  t9 = exp t8
  t10 = mul t3 t4
  t11 = add t9 t10
result t11
`,
	} {
		tp, err := lower.Kernel(parse(t, source), lower.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := "\n" + tp.String(); got != want {
			t.Errorf("%s lowers to%swant%s", source, got, want)
		}
	}
}

func TestHardValues(t *testing.T) {
	t.Parallel()
	type v = []float64
	for _, c := range []struct {
		source    string
		x, y      v
		want, rel float64
	}{
		{"normalize(exp(dot(x,y)))", v{30}, v{31}, 0.6065306597126334, 1e-15},
		{"normalize(3*exp(1 + dot(x/3,y/3))^9)", v{1e9}, v{1e9 + 1}, 0.6065306597126334, 1e-15},
		{"normalize(normalize(exp(x[0]*y[0])))", v{30}, v{31}, 0.6065306597126334, 1e-15},
		{"exp(dot(x,y))/sqrt(exp(dot(x,x))*exp(dot(y,y)))", v{30}, v{31}, 0.6065306597126334, 1e-15},
		{"exp(-sqnorm(x)/2)*exp(dot(x,y))*exp(-sqnorm(y)/2)", v{1e9}, v{1e9 + 1}, 0.6065306597126334, 1e-15},
		{"sqnorm(x) + sqnorm(y) - 2*dot(x,y) + gaussian(x,x)", v{1e9, 0}, v{1e9 + 1, 1}, 3, 0},
		{"normalize(exp(dot(x, 2*y)/2 + sum(x) + sum(y)))", v{1e9}, v{1e9 + 1}, 0.6065306597126334, 1e-15},
		{"normalize(exp(sum([1, 4]*x*y)))", v{1e9, 1e9}, v{1e9, 1e9 + 0.5}, 0.6065306597126334, 1e-15},
		{"normalize(series(dot(x,y)^n/factorial(n), n, 0, inf))", v{30}, v{31}, 0.6065306597126334, 1e-15},
		{"normalize((1 + dot(x,y))^200)", v{30, 1}, v{31, 2}, 0.907741839947217, 1e-13},
		{"acos(normalize(1 + dot(x,y)^3 + gaussian(x,y)))", v{0.1, 0.7}, v{0.1, 0.7}, 0, 0},
		{"normalize(2^dot(x,y))^2", v{1e9}, v{1e9 + 1}, 0.5, 1e-15},
		{"normalize(cosh(dot(x,y)) + sinh(dot(x,y)))", v{30}, v{31}, 0.6065306597126334, 1e-15},
		{"normalize(exp(0.7*x[0]*y[0]) + 1)", v{10000.1}, v{10000.6}, 0.9162188716508776, 1e-15},
		{"normalize(exp(dot(-[1, 2.8]*x, -y/4)) + 1)", v{3, 10000.1}, v{3, 10000.6}, 0.9162188716508776, 1e-15},
		{"normalize(sum(exp(x*y*[0.1, 0.7])))", v{3, 10000.1}, v{3, 10000.6}, 0.9162188716508776, 1e-15},
		{"sum(x^2 - 2*x*y + y^2) + dot(x, x - y) - dot(y, x - y)", v{1e9 + 0.1}, v{1e9 + 1.1}, 2, 0},
		{"gaussian(0.1*x + 1, 0.1*y + 1)", v{1.7e9 + 1}, v{1.7e9 + 11}, 0.6065306597126334, 1e-15},
		{"dist((x - 0.1)/3, (y - 0.1)/3)", v{1 << 30}, v{1<<30 - 3}, 1, 0},
		{"sinh(dot(x,y))/cosh(dot(x,y)) + dot(x,y)^200/dot(x,y)^199", v{30}, v{31}, 931, 0},
		{"1 - cos(dist(x,y))", v{0}, v{1e-10}, 5e-21, 1e-15},
		{"series(dot(x,y)^n/factorial(n), n, 3, inf)", v{1e-5}, v{1e-5}, 1.6666666667083335e-31, 1e-14},
		{"log(exp(dot(x,y)))", v{30}, v{31}, 930, 0},
		{"gaussian(x/[3, 0.7], y/[3, 0.7])", v{1.7e9, 333611.1}, v{1.7e9 + 1, 333611.4}, 0.8629553820001595, 1e-14},
		{"gaussian(x, y, 1e-170)", v{1e-170}, v{2e-170}, 0.6065306597126334, 1e-15},
		{"gaussian(x, y, 1e200)", v{1e200}, v{2e200}, 0.6065306597126334, 1e-15},
		{"periodic(x, y, 86400)", v{0}, v{86400 * 20000}, 1, 0},
		{"rq(x, y, 1, 1e15)", v{1}, v{2}, 0.6065306597126334, 1e-14},
		{"sqrt(1 - dist(x,y)/49)", v{0, 0}, v{49, 0}, 0, 0},
		{"(1 - dist(x,y))^8", v{0}, v{0.99}, 1.0000000000000071e-16, 1e-14},
		{"(dot(x,y)/1000)^200", v{40}, v{25}, 1, 0},
		{"2 - 2*rbf(x,y)", v{0}, v{1e-10}, 2e-20, 1e-15},
		{"log(1 + sqdist(x,y))", v{0}, v{1e-10}, 1e-20, 1e-15},
		{"series(dot(x,y)^n/factorial(n), n, 0, 400)", v{12}, v{12}, math.Exp(144), 1e-13},
		{"series(x[i]*y[i], i, 0, dim(x) - 1) + series(1, n, 1, 0)", v{1, 2}, v{3, 4}, 11, 0},
		{"acos(cosine(x,y))", v{0.1, 0.7, 0.3}, v{0.1, 0.7, 0.3}, 0, 0},
		{"acos(dot(x,y)/(norm(x)*norm(y)))", v{1, 1, 1}, v{1, 1, 1}, 0, 0},
		{"cosine(x,y)", v{3, 4}, v{4, -3}, 0, 0},
		{"cosine(x,y)", v{0, 0}, v{0, 0}, 0, 0},
		{"normalize(tanh(dot(x,y)))", v{0.5}, v{3}, 1.8289792778737837, 1e-15},
		{"dot(concat(x, [1]), concat([2], y))", v{3, 4}, v{5, 6}, 32, 0},
		{"series(x[sqrt(i*i)]*dot(y[i:i+2], [1, 10]), i, 0, sqrt(1))", v{1, 2, 3}, v{4, 5, 6}, 184, 0},
		{"0^0 + (-2)^3 + 1e400/1e399", v{0}, v{0}, 3, 0},
	} {
		got, err := run(parse(t, c.source), lower.Options{Dim: len(c.x)}, reference.Values{X: c.x, Y: c.y})
		if err != nil || !(math.Abs(got[0]-c.want) <= c.rel*math.Abs(c.want)) {
			t.Errorf("%s = %v, %v; want %v", c.source, got, err, c.want)
		}
	}
}

func TestUndefinedStaysUndefined(t *testing.T) {
	t.Parallel()
	at := reference.Values{X: []float64{0, 0}, Y: []float64{1, -1}}
	for _, source := range []string{"dot(x,y)/(norm(x)*norm(y))", "0*log(y[1])", "min(sqrt(y[1]), 1)", "y[1]^0.3", "sqrt(y[1])^2", "series((2*y[0])^n, n, 0, inf)"} {
		if got, err := run(parse(t, source), lower.Options{}, at); err != nil || !math.IsNaN(got[0]) {
			t.Errorf("%s = %v, %v; want NaN", source, got, err)
		}
	}
}

func TestSymmetric(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]bool{
		"sin(x[0])*rq(x,y)*sin(y[0]) + cos(x[1] - y[1])":           true,
		"normalize(1 + dot(x,y))*chi2(x,y)":                        true,
		"sqrt(x[0] - y[0])":                                        false,
		"cosine(x,y) + sigmoid(x,y) + intersection(x,y)":           true,
		"matern52(x,y,l)*periodic(x,y,p)*laplacian(x,y)":           true,
		"param l vector positive; gaussian(x,y,l)*matern32(x,y,l)": true,
		"normalize(exp(dot(x,y))) + dot(x/norm(x), y/norm(y))":     true,
		"log(x[0])*log(y[0]) + dot(sqrt(x), sqrt(y))":              true,
		"acos(dot(x,y)/(norm(x)*norm(y)))":                         true,
		"x[0]*y[0]^2":                                              false,
		"dot(x,y) + sum(x)":                                        false,
	} {
		for _, dim := range []int{0, 1e8} {
			if tp, err := lower.Kernel(parse(t, source), lower.Options{Dim: dim, Symmetry: true}); err != nil || tp.Symmetric != want {
				t.Errorf("%s on %d columns: error %v, want symmetric to be %v", source, dim, err, want)
			}
		}
	}
}

func TestFaults(t *testing.T) {
	t.Parallel()
	at := reference.Values{X: []float64{1, 2, 3}, Y: []float64{1, 2, 3}, Params: map[string][]float64{"l": {1, 2}}}
	for source, want := range map[string]string{
		"gaussian(x,y,[1,2])":                   "1:1: a vector of length 3 meets one of length 2",
		"param l vector; gaussian(x,y,l)":       "1:17: a vector of length 3 meets one of length 2",
		"x[7]*y[7]":                             "1:2: index 7 is past the end: the vector has length 3 and needs 8",
		"rbf(x[1:9],y[1:9])":                    "the selection [1:9] is past the end",
		"sum(x[3:])":                            "the selection [3:] is past the end",
		"dot(x[1:], y)":                         "length",
		"x[2]*gaussian(x[:2],y[1:],[1,2])*x[3]": "1:35: index 3 is past the end: the vector has length 3 and needs 4",
		"series(x[i], i, 0, 3)":                 "1:9: index 3 is past the end",
		"1 + 9^9^9^9":                           "too large",
		"dot(x,y) + log(-1)":                    "1:12: this constant is undefined",
		"series(x[0], n, 0, m)":                 "must be bound now",
		"series(series(series(x[0]^(i + j + k), i, 0, 900), j, 0, 900), k, 0, 900)": "series of 901 terms is over the limit",
		"series(sin(n*x[0]), n, 0, 1e8)":                                            "over the limit",
	} {
		for _, dim := range []int{0, 3} {
			if _, err := run(parse(t, source), lower.Options{Dim: dim}, at); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s with Dim %d: got %v, want %s", source, dim, err, want)
			}
		}
	}
	if _, err := lower.Kernel(parse(t, "concat(x, [1])[2]"), lower.Options{}); !errors.Is(err, lower.ErrNeedsDim) {
		t.Errorf("an element that depends on the number of columns: got %v", err)
	}
}

// The number of columns stays open, and the parameter's length follows from it.
func TestLengthsThatFollow(t *testing.T) {
	t.Parallel()
	for source, w := range map[string][]float64{
		"dot(w[1:]*x, y)":                   {9, 1, 2, 3},
		"sum(concat(w, [1])*x*y)":           {2, 3},
		"sum(w)*x[0] + dot(w, y[1:])":       {2, 3},
		"series(dot(w, x[i:i+2]), i, 0, 1)": {2, 3},
	} {
		p := parse(t, "param w vector;"+source)
		at := reference.Values{X: []float64{1, 2, 3}, Y: []float64{4, 5, 6}, Params: map[string][]float64{"w": w}}
		got, err := run(p, lower.Options{}, at)
		if want, _ := reference.Eval(p.Body(), at); err != nil || got[0] != want.Mid {
			t.Errorf("%s = %v, %v; want %v", source, got, err, want.Mid)
		}
		at.Params["w"] = append(w, 1)
		if _, err := run(p, lower.Options{}, at); err == nil || !strings.Contains(err.Error(), "meets one of length") {
			t.Errorf("%s with one value too many: got %v", source, err)
		}
	}
}

// conditional builds a kernel in which the parameter c stands for op of four formulas.
func conditional(t *testing.T, kernel string, op ast.Op, formulas ...string) *ast.Program {
	t.Helper()
	var args []*ast.Node
	for _, formula := range formulas {
		args = append(args, parse(t, "sum("+formula+")").Body().Arg(0))
	}
	p := parse(t, kernel+" + 0*(a + b)")
	p, err := term.WithBody(p, term.Rewrite(p.Body(), func(n *ast.Node) *ast.Node {
		if n.Name() == "c" {
			return ast.New(op, args...)
		}
		return n
	}))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestConditional(t *testing.T) {
	t.Parallel()
	random := termtest.New(4)
	cases := [][]string{
		{"0", "x", "log(x)", "y"},
		{"x", "concat(y[:1], x[1:])", "concat(x[:2], a, b)", "1/(x - y)"},
		{"x[0]", "y[0]", "a*x", "2"},
		{"dist(x,y)", "0", "log(-1) + factorial(2 - 3) + 1e400", "b*log(dist(x,y))"},
		{"1", "2", "x/3", "1/0"},
		{"sqrt(x[0])", "1", "2", "3"},
	}
	for range tries(50) {
		cases = append(cases, []string{random.Scalar(1), random.Scalar(1), random.Scalar(2), random.Scalar(2)})
	}
	for i, formulas := range cases {
		for _, op := range []ast.Op{ast.OpIfLess, ast.OpIfEqual} {
			p := conditional(t, "sum(c)", op, formulas...)
			at := reference.Values{X: random.Point(4), Y: random.Point(4), Params: maps.Clone(termtest.Params)}
			at.Params["c"] = []float64{1}
			want, _ := reference.Eval(p.Body(), at)
			got, err := run(p, lower.Options{Dim: i % 2 * 4}, at)
			if want.Defined() && (err != nil || !(math.Abs(got[0]-want.Mid) <= 8*want.Rad+1e-14*max(1, math.Abs(want.Mid)))) ||
				math.IsNaN(want.Mid) && err == nil && !math.IsNaN(got[0]) && i < 6 {
				t.Errorf("%s at %v = %v, %v; want %v", p, at, got, err, want)
			}
		}
	}
	p := conditional(t, "c + log(-1)", ast.OpIfLess, "x[0]", "0", "log(-1)", "1")
	if _, err := lower.Kernel(p, lower.Options{}); err == nil || !strings.Contains(err.Error(), "1:5: this constant is undefined") {
		t.Errorf("a constant that is undefined outside the branch too: got %v", err)
	}
}

func TestMatchesReference(t *testing.T) {
	t.Parallel()
	random, compared := termtest.New(2), 0
	for i := range tries(300) {
		p := parse(t, random.Scalar(3))
		at := reference.Values{X: random.Point(4), Y: random.Point(4), Params: termtest.Params}
		want, err := reference.Eval(p.Body(), at)
		if err != nil || !want.Defined() {
			continue
		}
		compared++
		got, err := run(p, lower.Options{Dim: i % 2 * 4}, at)
		if err != nil || !(math.Abs(got[0]-want.Mid) <= 8*want.Rad+1e-14*max(1, math.Abs(want.Mid))) {
			t.Errorf("%s at %v = %v, %v; want %v", p, at, got, err, want)
		}
	}
	if compared < tries(180) {
		t.Errorf("only %d expressions were defined", compared)
	}
}

func checkGradient(t *testing.T, p *ast.Program, o lower.Options, at reference.Values) {
	t.Helper()
	const step = 1e-6
	if here, err := reference.Eval(p.Body(), at); err != nil || !here.Defined() {
		return
	}
	o.Grad = true
	got, err := run(p, o, at)
	if err != nil {
		t.Fatalf("%s: %v", p, err)
	}
	place := 0
	for _, param := range p.Params() {
		value := at.Params[param.Name]
		for i, v := range slices.Clone(value) {
			var sides [3]reference.Ball
			for j := range sides {
				value[i] = v + float64(j-1)*step
				sides[j], _ = reference.Eval(p.Body(), at)
			}
			value[i] = v
			place++
			below, above := (sides[1].Mid-sides[0].Mid)/step, (sides[2].Mid-sides[1].Mid)/step
			slack := math.Abs(above-below) + 1e-6*(1+math.Abs(above)) + (sides[0].Rad+sides[2].Rad)/step
			if slack < math.Inf(1) && !(math.Abs(got[place]-(above+below)/2) <= slack) {
				t.Errorf("%s at %v by %s[%d] = %v, want %v", p, at, param.Name, i, got[place], (above+below)/2)
			}
		}
	}
}

func TestGradient(t *testing.T) {
	t.Parallel()
	params := map[string][]float64{"a": {0.75}, "b": {1.5}, "l": {0.5, 2, 3}}
	for _, source := range []string{
		"a*matern52(x,y,l)", "periodic(x,y,l,a)", "rq(x,y,l,a)", "exp(-dist(x/l,y/l)^b)", "normalize(a + dot(x*l,y))",
		"prod(l*(x - y))", "sum(l) + l[1]*sum(l[1:]*x[1:])", "gaussian(x,y,[a,b,a*b])*l[0]",
	} {
		p := parse(t, "param l vector;"+source)
		bound, err := p.Bind(map[string][]float64{"l": params["l"]})
		if err != nil {
			t.Fatal(err)
		}
		for _, y := range [][]float64{{0.3, 0.1, -0.2}, {0.3, 0.5, 1}, {-1, 2, 0.4}} {
			at := reference.Values{X: []float64{0.3, 0.1, -0.2}, Y: y, Params: params}
			checkGradient(t, p, lower.Options{}, at)
			checkGradient(t, bound, lower.Options{Dim: 3, Unroll: true}, at)
		}
	}
	random := termtest.New(3)
	for range tries(100) {
		at := reference.Values{X: random.Point(3), Y: random.Point(3), Params: params}
		checkGradient(t, parse(t, random.Scalar(3)), lower.Options{}, at)
	}
}
