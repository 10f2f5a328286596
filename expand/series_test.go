package expand_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/internal/release/slow"
	"github.com/kexpr/kexpr/internal/symbolic/termtest"
)

const (
	exp3       = "series(dot(x,y)^n/factorial(n), n, 0, 3)"
	gaussian3  = "exp(-(sqnorm(x) + sqnorm(y))/2)*" + exp3
	cutOff     = "let cut(u, v) = series(dot(u,v)^n/factorial(n), n, 0, 3); let bell(u, v) = exp(-(sqnorm(u) + sqnorm(v))/2)*cut(u, v); let s = dot(x,y); "
	isExact    = ""
	threeDims  = 3
	testDegree = 3
)

// maps lists, for three columns and degree 3, the count and what the features' inner product is.
var maps = []struct {
	count  int
	equals string
	forms  []string
}{
	{20, gaussian3, []string{
		"gaussian(x,y)", "rbf(x,y,1/2)", "normalize(exp(dot(x,y)))", "normalize(5*e^dot(y,x))", "normalize(gaussian(x,y))",
		"exp(-dist(x,y)^2/2)", "exp(-norm(y - x)^2/2)", "exp(-0.5*sum((x - y)^2))", "exp(-dot(x - y, x - y)/2)", "exp(-sum((x - y)*(x - y))/2)",
		"prod(exp(-(x - y)^2/2))", "1/exp(sqdist(x,y)/2)", "sqrt(rbf(x,y,1))", "rbf(x,y,1/4)^2", "rbf(x,y,1/6)*rbf(y,x)", "exp(-sum(abs(x - y)^2)/2)",
		"exp(dot(x,y) - sqnorm(x)/2 - sqnorm(y)/2)", "exp(-dot(x,x)/2)*exp(dot(x,y))*exp(-norm(y)^2/2)", "exp(dot(x,y))/sqrt(exp(sqnorm(x))*exp(sqnorm(y)))",
		"exp(dot(x,y))/sqrt(exp(dot(x,x) + dot(y,y)))", "gaussian(x[0:2], y[0:2])*gaussian(x[2], y[2])", "gaussian(-x, -y)", "gaussian(2*x, 2*y, 2)",
		"exp(-((x[0] - y[0])^2 + (x[1] - y[1])^2 + (x[2] - y[2])^2)/2)", "exp(series(-(x[i] - y[i])^2/2, i, 0, 2))", "exp(-sqnorm(-y + x)/2)",
		"0.25*gaussian(x,y) + 0.75*normalize(exp(dot(x,y)))", "2*gaussian(x,y) - rbf(x,y,0.5)", "exp(1 - sqdist(x,y)/2)/e", "gaussian(x,y,[1,1,1])",
		"0.5*exp(-sum(x^2)/2 - sum(y^2)/2)*exp(dot(x,y)) + gaussian(x,y)/2", "exp(-(sqnorm(x) + sqnorm(y))/2)*(cosh(dot(x,y)) + sinh(dot(x,y)))",
		"exp(-dist(x,y)*dist(y,x)/2)", "exp(-0.5*norm(x - y)*norm(x - y))", "gaussian(x[1:], y[1:])*exp(-l1dist(x[0], y[0])^2/2)",
	}},
	{20, exp3, []string{
		"exp(dot(x,y))", "exp(sum(x*y))", "prod(exp(x*y))", "exp(2*dot(x,y))*exp(-dot(x,y))", "exp(dot(2*x, y/2))", "cosh(dot(x,y)) + sinh(dot(x,y))",
		"exp((sqnorm(x + y) - sqnorm(x - y))/4)", "exp(x[2]*y[2] + y[0]*x[0] + x[1]*y[1])", "series(dot(x,y)^n/factorial(n), n, 0, 40)", "2^(dot(x,y)/log(2))",
		"exp((dot(x,x) + dot(y,y) - sqdist(x,y))/2)", "series(dot(x,y)^n/factorial(n), n, 0, inf)", "1/exp(-dot(x,y))",
	}},
	{20, cutOff + "bell(x/a, y/a)", []string{"gaussian(x,y,a)", "exp(-sqdist(x,y)/(2*a^2))", "normalize(exp(dot(x,y)/a^2))"}},
	{20, "param w vector; " + cutOff + "bell(x/w, y/w)", []string{"param w vector; gaussian(x,y,w)", "param w vector; exp(-sum((x - y)^2/w^2)/2)"}},
	{20, "param w vector; " + cutOff + "cut(sqrt(w)*x, sqrt(w)*y)", []string{"param w vector; exp(dot(w*x, y))", "param w nonnegative vector; exp(sum(w*x*y))"}},
	{20, cutOff + "bell(tanh(x), tanh(y))", []string{"gaussian(tanh(x), tanh(y))", "normalize(exp(dot(tanh(x), tanh(y))))"}},
	{20, cutOff + "bell(x - 1, y - 1)", []string{"gaussian(x - 1, y - 1)"}},
	{20, cutOff + "bell(log(x), log(y))", []string{"domain nonnegative; gaussian(log(x), log(y))"}},
	{20, cutOff + "cut(x^2, y^2)", []string{"exp(dot(x^2, y^2))"}},
	{20, cutOff + "cut(x/norm(x), y/norm(y))", []string{"exp(cosine(x,y))", "exp(normalize(dot(x,y)))", "exp(dot(x/norm(x), y/norm(y)))", "exp(dot(x,y)/sqrt(sqnorm(x)*sqnorm(y)))"}},
	{10, cutOff + "bell([x[0] + x[1], x[2]], [y[0] + y[1], y[2]])", []string{
		"let f(v) = [v[0] + v[1], v[2]]; gaussian(f(x), f(y))", "exp(-((x[0] + x[1] - y[0] - y[1])^2 + (x[2] - y[2])^2)/2)",
	}},
	{10, cutOff + "bell(x[1:], y[1:])", []string{"gaussian(x[1:], y[1:])", "gaussian([x[2], x[1]], [y[2], y[1]])"}},
	{10, cutOff + "let f(v) = [cos(pi*v[0]), sin(pi*v[0])]; bell(f(x), f(y))", []string{
		"periodic(x[0], y[0], 2)", "exp(cos(pi*(x[0] - y[0])) - 1)", "exp(-2*sin(pi*abs(x[0] - y[0])/2)^2)", "exp(-2*sin(pi/2*dist(x[:1], y[:1]))^2)",
	}},
	{35, cutOff + "let f(v) = concat([1], v)/sqrt(1 + sqnorm(v)); cut(f(x), f(y))", []string{"exp(normalize(1 + dot(x,y)))"}},
	{84, cutOff + "let f(v) = concat(cos(2*pi*v/c), sin(2*pi*v/c))/a; bell(f(x), f(y))", []string{
		"periodic(x,y,c,a)", "let f(v) = concat(cos(2*pi*v/c), sin(2*pi*v/c))/a; gaussian(f(x), f(y))",
	}},
	{84, cutOff + "let f(v) = concat(sin(v), cos(v)); bell(f(x), f(y))", []string{"let f(v) = concat(sin(v), cos(v)); gaussian(f(x), f(y))"}},
	{20, cutOff + "(1 + x[0]^2)*(1 + y[0]^2)*cut(x,y)", []string{"(1 + x[0]^2)*exp(dot(x,y))*(1 + y[0]^2)"}},
	{20, cutOff + "cut(x,y)/((1 + sqnorm(x))*(1 + sqnorm(y)))", []string{
		"exp(dot(x,y))/((1 + sqnorm(x))*(1 + sqnorm(y)))", "exp(dot(x,y))/(1 + sqnorm(x) + sqnorm(y) + sqnorm(x)*sqnorm(y))",
	}},
	{20, cutOff + "a^20 + 20*a^19*s + 190*a^18*s^2 + 1140*a^17*s^3", []string{"(a + dot(x,y))^20", "param a nonnegative; (a + dot(x,y))^20"}},
	{23, cutOff + "s + bell(x,y)", []string{"dot(x,y) + gaussian(x,y)"}},
	{40, cutOff + "bell(x,y) + c*bell(x/a, y/a)", []string{"gaussian(x,y) + c*gaussian(x,y,a)"}},
	{41, cutOff + "1 + 2*bell(x,y) + bell(sqrt(2)*x, sqrt(2)*y)", []string{"(1 + gaussian(x,y))^2"}},
	{12, cutOff + "bell(x[0], y[0]) + bell(x[1], y[1]) + bell(x[2], y[2])", []string{"sum(exp(-(x - y)^2/2))"}},
	{40, cutOff + "cos(x[0] - y[0])*bell(x,y)", []string{"cos(x[0] - y[0])*gaussian(x,y)"}},
	{21, cutOff + "(1 + bell(x,y))/2", []string{"normalize(1 + gaussian(x,y))"}},
	{20, cutOff + "exp(-(sqnorm(x) + sqnorm(y))/2)*(1 + 2*s + 3/2*s^2 + 2/3*s^3)", []string{"gaussian(x,y)*(1 + dot(x,y))"}},
	{20, cutOff + "1 + s/4 + s^2/16 + s^3/64", []string{"1/(1 - dot(x,y)/4)", "4/(4 - dot(x,y))", "(1 - dot(x,y)/4)^-1", "exp(-log(1 - dot(x,y)/4))", "series((dot(x,y)/4)^n, n, 0, inf)"}},
	{19, cutOff + "s/4 + s^2/32 + s^3/192", []string{"-log(1 - dot(x,y)/4)", "log(4/(4 - dot(x,y)))", "log(4) - log(4 - dot(x,y))"}},
	{20, cutOff + "1 + a*s/4 + a*(a + 1)*s^2/32 + a*(a + 1)*(a + 2)*s^3/384", []string{"(1 - dot(x,y)/4)^-a", "1/sqrt(1 - dot(x,y)/4)"}},
	{19, cutOff + "s/8 + s^2/128 + s^3/1024", []string{"1 - sqrt(1 - dot(x,y)/4)"}},
	{7, cutOff + "1 + s^2/2", []string{"cosh(dot(x,y))", "(exp(dot(x,y)) + exp(-dot(x,y)))/2", "exp(dot(x,y)^2/2)", "exp(dot(x,y)) - sinh(dot(x,y))", "cosh(abs(dot(x,y)))"}},
	{7, cutOff + "1 + s^2/32", []string{"1/cos(dot(x,y)/4)"}},
	{13, cutOff + "s + s^3/6", []string{"sinh(dot(x,y))"}},
	{13, cutOff + "s/4 + s^3/384", []string{"asin(dot(x,y)/4)", "pi/2 - acos(dot(x,y)/4)"}},
	{14, cutOff + "pi/2 + s/4 + s^3/384", []string{"pi - acos(dot(x,y)/4)", "acos(-dot(x,y)/4)"}},
	{13, cutOff + "s/4 + s^3/192", []string{"sin(dot(x,y)/4)/cos(dot(x,y)/4)", "log((4 + dot(x,y))/(4 - dot(x,y)))/2"}},
	{7, cutOff + "1 + s^2/6", []string{"sinh(dot(x,y))/dot(x,y)"}},
	{20, cutOff + "1 + s/2 + s^2/6 + s^3/24", []string{"(exp(dot(x,y)) - 1)/dot(x,y)"}},
	{20, cutOff + "let p = x*y; 1 + s/2 + (3*s^2 + sum(p^2))/24 + (s^3 + s*sum(p^2))/48", []string{
		"prod(series((x*y)^n/factorial(n + 1), n, 0, inf))", "prod((exp(x*y) - 1)/(x*y))", "prod(1 + div0(exp(x*y) - x*y - 1, x*y))",
	}},
	{4, cutOff + "1 + sum((sin(x)*sin(y))^2)/6", []string{"prod(series((sin(x)*sin(y))^(2*n)/factorial(2*n + 1), n, 0, inf))"}},
	{20, "series(cosine(x,y)^n/factorial(n + 1), n, 0, 3)", []string{"series(cosine(x,y)^n/factorial(n + 1), n, 0, inf)"}},
	{4, "series((x[1]*y[1])^(n - 1)/factorial(n), n, 0, 3)", []string{"exp(x[1]*y[1])/(x[1]*y[1])"}},
	{20, cutOff + "1 + s + s^2 + 5/6*s^3", []string{"exp(exp(dot(x,y)) - 1)"}},
	{20, cutOff + "exp(c)*cut(a*x, y)", []string{"exp(a*dot(x,y) + c)"}},
	{19, cutOff + "s + a*s^2 + a^2*s^3/2", []string{"diff(exp(a*dot(x,y)), a)", "dot(x,y)*exp(a*dot(x,y))"}},
	{10, cutOff + "s^3/6", []string{"exp(dot(x,y)) - 1 - dot(x,y) - dot(x,y)^2/2"}},
	{20, cutOff + "1 + 5*s + 10*s^2 + 10*s^3", []string{"(1 + dot(x,y))^5"}},
	{7, cutOff + "(1 + s^2/2)/sqrt(cosh(sqnorm(x))*cosh(sqnorm(y)))", []string{"normalize(cosh(dot(x,y)))"}},
	{13, cutOff + "(s + s^3/6)/sqrt(sinh(sqnorm(x))*sinh(sqnorm(y)))", []string{"normalize(sinh(dot(x,y)))"}},
	{20, isExact, []string{
		"polynomial(x,y)", "(a*dot(x,y) + c)^3", "normalize(polynomial(x,y,3,g,c))", "(1 + cosine(x,y))^3", "(1 + dot(x,y))*(2 + dot(x,y))^2",
		"(1 - dot(x,y)^4)/(1 - dot(x,y))", "dot(concat([1], x), concat([1], y))^3", "(1 + dot(x,y))^4 - dot(x,y)^4", "(1 + dot(x*[1,2,3], y))*(1 + dot(x,y))^2",
		"param c nonnegative; (dot(x,y) + c)^3", "(1 + dot(sin(x), sin(y)))^3", "polynomial(x,y)/sqrt(polynomial(x,x)*polynomial(y,y))",
	}},
	{10, isExact, []string{
		"(1 + dot(x,y))^2 + dot(x,y)", "(1 + cosine(x,y))^2 + cosine(x,y)", "(1 + (sqnorm(x) + sqnorm(y) - sqdist(x,y))/2)^2", "dot(x,y)^3", "cosine(x,y)^3",
		"(1 + dot(x,y))^2/((1 + sqnorm(x))*(1 + sqnorm(y)))", "(1 + dot(x - 1, y - 1))^2",
	}},
	{8, isExact, []string{"prod(1 + x*y)", "(1 + x[0]*y[0])*(1 + x[1]*y[1])*(1 + x[2]*y[2])", "prod(c + sin(x)*sin(y))", "prod(cos(x - y))"}},
	{6, isExact, []string{
		"(1 + dot(x[0:2], y[0:2]))*(1 + x[2]*y[2])", "dot(x,y)^2 + dot(x^2, y^2)", "sum(cos(x - y))", "dot(x,y) + cosine(x,y)", "param b real; (b*dot(x,y))^2",
		"let f(v) = concat(v, v^2); dot(f(x), f(y))", "(1 + x[0]*y[0] + x[0]*y[1] + x[1]*y[0] + 2*x[1]*y[1])^2", "normalize(dot(x,y)^2)",
	}},
	{3, isExact, []string{
		"linear(x,y)", "cosine(x,y)", "normalize(dot(x,y))", "dot(x,y)/(norm(x)*norm(y))", "dot(x,y) + x[0]*y[0]", "dot(x,y)^2 - dot(x^2, y^2)", "dot(x - 1, y - 1)",
		"domain nonnegative; sum(sqrt(x*y))", "domain nonnegative; abs(dot(x,y))", "sum(abs(x*y))", "dot(max(x, 0), max(y, 0))", "dot(x,y) - sum(x) - sum(y) + dim(x)", "dot(x,y)*x[0]*y[0]",
		"let f(v) = [v[0], v[1], exp(-sqnorm(v))]; dot(f(x), f(y))", "let f(v) = [v[0]^2, sqrt(2)*v[0]*v[1], v[1]^2]; dot(f(x), f(y))", "cos(x[0] - y[0])^2",
		"dot([2*x[0] + x[1], x[0] + 2*x[1], x[2]], y)", "dot(x - sum(x)/3, y - sum(y)/3)",
	}},
	{2, isExact, []string{"cos(sum(x - y))", "cosh(x[0] + y[0])", "dot(x,y) - x[1]*y[1]", "dot(x*[1,0,2], y)", "1 + norm(x)*norm(y)"}},
	{1, isExact, []string{"c", "sum(x)*sum(y)", "exp(-sqnorm(x) - sqnorm(y))", "exp(x[0] + y[0])", "cosh(dot(x,y))^2 - sinh(dot(x,y))^2"}},
}

func TestSeries(t *testing.T) {
	sweep(t)
	for _, family := range maps {
		for i, source := range family.forms {
			t.Run(source, func(t *testing.T) {
				t.Parallel()
				p, equals := parse(t, source), family.equals
				if equals == isExact {
					equals = source
				}
				x := pointsFor(p, 3, threeDims)
				m := newMap(t, source, threeDims, expand.Degree(testDegree))
				both := []*expand.Map{m}
				if i == 0 || len(p.Params()) > 0 { // without parameters, the formulas of m come from the same exact series
					symbolic, err := expand.New(p, threeDims, expand.Degree(testDegree), expand.Symbolic())
					check(t, err)
					both = append(both, symbolic)
				}
				phi := transform(t, m, x)
				near(t, "inner products", products(phi), gram(t, equals, x), 1e-12)
				for _, m := range both {
					if m.Len() != family.count || m.Exact() != (family.equals == isExact) {
						t.Fatalf("%d features, exact %v; want %d", m.Len(), m.Exact(), family.count)
					}
					near(t, "formulas", evaluated(t, m, x), phi, 1e-13)
				}
				if i%3 == 0 {
					near(t, "saved and read", transform(t, reopened(t, m), x), phi, 0)
				}
			})
		}
	}
}

// evaluated returns the map's formulas at the points, after printing and parsing them.
func evaluated(t *testing.T, m *expand.Map, x *mat.Dense) *mat.Dense {
	rows, _ := x.Dims()
	phi := mat.NewDense(rows, m.Len(), nil)
	for j, term := range m.Terms() {
		text := term.Expression.String()
		if strings.Contains(text, "w") {
			text = "param w vector; " + text
		}
		formula := parse(t, text).Body()
		for i := range rows {
			phi.Set(i, j, value(t, formula, x.RawRowView(i), nil))
		}
	}
	return phi
}

func TestOrder(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"(1 + dot(x,y))^2":                                          "[0 0] [1 0] [0 1] [2 0] [1 1] [0 2]",
		"dot(x,y)^2 + 1":                                            "[0 0] [2 0] [1 1] [0 2]",
		"x[1]*y[1] + x[0]*y[0]":                                     "[1 0] [0 1]",
		"(1 + x[1]*y[1])*(1 + x[0]*y[0])^2":                         "[0 0] [1 0] [0 1] [2 0] [1 1]",
		"gaussian(x[1], y[1]) + dot(x,y)":                           "[0 0] [0 1] [0 2] [1 0] [0 1]",
		"dot(x,y) + gaussian(x[1], y[1])":                           "[1 0] [0 1] [0 0] [0 1] [0 2]",
		"let f(v) = [v[0], v[1], exp(-sqnorm(v))]; dot(f(x), f(y))": "[1 0 0] [0 1 0] [0 0 1]",
	} {
		var got []string
		for _, term := range newMap(t, source, 2, expand.Degree(2)).Terms() {
			got = append(got, fmt.Sprint(term.Index))
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("%s: %s, want %s", source, got, want)
		}
	}
}

func TestZeroCoefficients(t *testing.T) {
	t.Parallel()
	p := parse(t, "param c nonnegative = 0; (dot(x,y) + c)^2")
	for want, options := range map[int][]expand.Option{3: {expand.Degree(2)}, 6: {expand.Degree(2), expand.Symbolic()}} {
		m, err := expand.New(p, 2, options...)
		if check(t, err); m.Len() != want {
			t.Errorf("%d features, want %d", m.Len(), want)
		}
	}
}

func TestPublishedValues(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		x, y         []float64
		options      []expand.Option
		want, within float64
	}{
		{[]float64{0.7, 0.2}, []float64{0.1, 0.4}, []expand.Option{expand.Degree(3)}, 0.818715, 5e-7},
		{[]float64{0.7, 0.2}, []float64{0.1, 0.4}, []expand.Option{expand.Degree(3), expand.Renormalize()}, 0.819613, 5e-7},
		{[]float64{1}, []float64{2}, []expand.Option{expand.Degree(20), expand.Renormalize()}, 0.6065306603, 5e-11},
	} {
		x := mat.NewDense(2, len(c.x), slices.Concat(c.x, c.y))
		if got := products(transform(t, newMap(t, "gaussian(x,y)", len(c.x), c.options...), x)).At(0, 1); !(math.Abs(got-c.want) <= c.within) {
			t.Errorf("%v and %v give %v, want %v", c.x, c.y, got, c.want)
		}
	}
}

func TestHighDegrees(t *testing.T) {
	slow.Only(t)
	sweep(t)
	for _, c := range []struct {
		source string
		degree int
		x      []float64
		want   float64
	}{
		{"normalize(exp(dot(x,y)))", 400, []float64{12, 12.5}, math.Exp(-0.125)},
		{"gaussian(x,y)", 5000, []float64{60, 61}, math.Exp(-0.5)},
		{"rbf(x,y,1e6)", 3000, []float64{-0.03, -0.031}, math.Exp(-1)},
		{"rbf(x,y,1e-200)", 300, []float64{5e100, 6e100}, math.Exp(-1)},
		{"gaussian(x,y)", 1000, []float64{0, 1e-200}, 1},
		{"exp(dot(x,y))", 2000, []float64{26, 25}, math.Exp(650)},
		{"1/(1 - dot(x,y))", 4000, []float64{0.995, 0.99}, 1 / (1 - 0.995*0.99)},
		{"normalize(cosh(dot(x,y)))", 1300, []float64{30, -31}, math.Exp(-0.5)},
		{"normalize((1 + dot(x,y))^600)", 600, []float64{30, 31}, math.Pow(931*931/(901*962.0), 300)},
		{"exp(dot(x,y))/(1 - dot(x,y)/2000)", 700, []float64{20, 21}, math.Exp(420) / 0.79},
	} {
		for _, options := range [][]expand.Option{{expand.Degree(c.degree)}, {expand.Degree(c.degree), expand.Renormalize()}} {
			got := products(transform(t, newMap(t, c.source, 1, options...), mat.NewDense(2, 1, c.x))).At(0, 1)
			if !(math.Abs(got/c.want-1) < 1e-11) {
				t.Errorf("%s with %d options: %v, want %v", c.source, len(options), got, c.want)
			}
		}
	}
}

func TestSymbolicHighDegrees(t *testing.T) {
	sweep(t)
	x := mat.NewDense(1, 1, []float64{0.9})
	for source, degree := range map[string]int{"(a + dot(x,y))^80": 80, "(1 - dot(x,y))^-a": 12, "gaussian(x,y,a)": 30} {
		symbolic, err := expand.New(parse(t, source), 1, expand.Degree(degree))
		check(t, err)
		var ratios mat.Dense
		ratios.DivElem(evaluated(t, symbolic, x), transform(t, newMap(t, source, 1, expand.Degree(degree)), x))
		near(t, source, &ratios, mat.NewDense(1, degree+1, slices.Repeat([]float64{1}, degree+1)), 1e-12)
	}
}

var pointName = regexp.MustCompile(`\b[xy]\b`)

func mirrored(text string) string {
	return pointName.ReplaceAllStringFunc(text, strings.NewReplacer("x", "y", "y", "x").Replace)
}

// Random programs must be refused or expanded rightly, and never panic.
func TestRandomPrograms(t *testing.T) {
	sweep(t)
	source, x, expanded := termtest.New(1), points(3, 3, -0.3, 0.3), 0
	for range 50 {
		f, g := source.Scalar(2), source.Scalar(1)
		for _, text := range []string{f, fmt.Sprintf("(%s)*(%s)*exp(dot(x,y)) + (%s)*(%s)", f, mirrored(f), g, mirrored(g))} {
			m, err := expand.New(bound(t, text), 3, expand.Degree(4))
			var phi mat.Dense
			if err != nil || m.Transform(t.Context(), &phi, x) != nil {
				continue
			}
			limit, err := m.BoundOn(t.Context(), x)
			check(t, err)
			want := gram(t, text, x)
			if d := distance(products(&phi), want); d > limit+1e-9*max(1, mat.Max(want)) {
				t.Errorf("%s: off by %.3g, with the bound %.3g", text, d, limit)
			}
			expanded++
		}
	}
	if expanded < 15 {
		t.Errorf("only %d programs had a map", expanded)
	}
}
