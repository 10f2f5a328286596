package validity_test

import (
	"flag"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/prove/witness"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/termtest"
	"github.com/kexpr/kexpr/internal/validity"
	"gonum.org/v1/gonum/mat"
)

var (
	programs = flag.Int("programs", 400, "how many random kernels to try")
	budget   = flag.Int("budget", 4000, "of work for each")
	seed     = flag.Uint64("seed", 1, "of the random kernels")
	search   = flag.Bool("search", false, "also search for a witness against each certified kernel")
)

// Each capital stands for one of its forms: K a kernel, D a distance, T a
// difference, B a kernel within 1, C a constant, P a power. Many forms miss
// by a little. F, G, V, Q, r and w are drawn once for a program.
var leaves = map[rune][]string{
	'K': {"dot(x,y)", "dot(V(x),V(y))", "F(x)*F(y)", "F(x)*G(y)", "gaussian(x,y)", "cosine(x,y)", "min(F(x),F(y))", "cos(T)", "C", "x[0]*y[0]"},
	'D': {"sqdist(x,y)", "dist(x,y)", "l1dist(x,y)", "sqdist(V(x),V(y))", "(T)^2", "abs(T)", "sin(T)^2", "(F(x) + F(y))", "max(F(x),F(y))",
		"sum(div0((V(x) - V(y))^2, V(x) + V(y)))", "sum(abs(x - y)^P)", "sqnorm(x + y)"},
	'B': {"gaussian(x,y)", "cosine(x,y)", "cos(T)", "tanh(F(x))*tanh(F(y))", "dot(x,y)/sqrt((1 + sqnorm(x))*(1 + sqnorm(y)))"},
	'T': {"(x[0] - y[0])", "(F(x) - F(y))", "(F(x) - G(y))", "C*sum(x - y)", "dist(x,y)", "(x[0] + y[0])", "abs(F(y) - F(x))"},
	'C': {"1", "1", "1", "2", "0.5", "1.1", "0.9", "(1/3)", "(-1)", "0", "a", "a", "z", "s", "(1 - a)", "dim(x)"},
	'P': {"1", "2", "2", "0.5", "1.5", "3", "2.2", "(-1)", "(-0.5)", "a", "(-a)", "z", "s", "(1/(1 + a))", "0"},
	'R': {"r", "r", "r", "(C*r)"},
}

var forms = map[rune][]string{
	'K': {"(K + K)", "(K - K)", "K*K", "C*K", "K/C", "(K)^P", "(K - C)", "(-K)", "exp(K)", "(exp(K) - C)", "sinh(K)", "(cosh(K) - C)", "abs(K)", "sqrt(K)",
		"exp(-D)", "exp(-C*(D)^P)", "(C + D)^P", "1/(C + D)", "(C)^(D)", "div0(K, D)", "(K)/(D)", "normalize(K)", "F(x)*(K)*F(y)", "(C - D)", "1/cosh(D)",
		"div0(K, F(x)*F(y))", "1/(C - B)", "asin(C*B)", "(C - acos(B))", "(-log(C - B/2))", "(C - sqrt(1 - B))", "(exp(Q) - C - C*Q)", "(exp(C*Q) - exp(C*Q))",
		"((Q + C)^2 - C*Q)", "(C + C*R)*exp(-R)", "(1 + R + C*R^2/3)*exp(-R)", "(C + R)/(C + R)", "(exp(-R) - C*exp(-R))", "max(0, C - R)^P", "log(C + min(F(x),F(y)))", "(C + max(F(x),F(y))^P)^P", "(C - R^2)*exp(-R^2/2)", "max(0, 1 - r)^4*(4*R + C)",
		"(norm(V(x))^P + norm(V(y))^P - dist(V(x),V(y))^P)", "(abs(F(x)) + abs(F(y)) - C*abs(F(x) - F(y)))", "(F(x) + F(y) - D)", "sum(min(V(x),V(y))^P)",
		"sum(div0(V(x)*V(y), V(x) + V(y)))", "sum((V(x)*V(y))^P)", "prod(C + V(x)*V(y))", "prod(cos(V(x) - V(y)))", "(F(x)*F(y))^P",
		"(F(x)*F(y) + C*(F(x)*G(y) + G(x)*F(y)) + C*G(x)*G(y))", "w^(-P)*exp(-(T)^2/w)", "w^(-P)*exp(-sqdist(x,y)/w)", "div0(min(F(x),F(y)), max(F(x),F(y)))",
		"(gaussian(V(x),V(y)) + C*gaussian(V(x),V(-y)))", "(dist(V(x),V(-y)) - C*dist(V(x),V(y)))", "(C - C*div0(r, r))", "0^(D)", "cosh(F(x) + C*F(y))",
		"(C - tanh(R)^2)", "(C - 1.5*min(r, 1) + min(R, 1)^3/2)", "max(0, 1 - r)^2*(C + R/2)", "max(0, 1 - r)^3.5*(C + 3.5*R)",
		"maternsq(abs(P) + 0.2, D)", "if(F(x) == F(y), K, K)", "if(D > 0, C*B, C)", "if(F(x) == G(y), 1, C)", "if(F(x) < C, if(F(y) < 1, K, 0), 0)",
		"if(r < C, 1 - 1.5*R + R^3/2, 0)", "if(R < 1, (1 - r)^P, C - 1)", "wendland(V(x),V(y))", "(1 - min(r, 1))^3*(1 + 3*C*min(r, 1))", "if(r > 0, sin(R)/r, C)",
		"if(r > 0, (1 - exp(-R))/r, C)", "exp(-r)*cos(R)", "[F(x), G(x)] @ [[1, C], [C, 1]] @ [F(y), G(y)]",
		"(min(F(x),F(y))^3/3 + C*abs(F(x) - F(y))*min(F(x),F(y))^2/2)", "min(F(x),F(y))^P*(C + max(F(x),F(y)))^P", "(C - abs(mod(T + 1, 2) - 1))"},
	'D': {"(D + D)", "(D - D)", "(C + D)", "C*D", "(D)^P", "sqrt(D)", "log(C + D)", "(C - K)", "R/(C + R)", "acos(B)", "log(cosh(D))", "D*D", "(R - log(C + R))", "min(D, C)", "div0(r, R)",
		"if(F(x) == F(y), C, D)", "abs(mod(T + C, 2) - 1)", "greatcircle([90*F(x), 90*G(x)], [90*F(y), 90*G(y)])^P"},
	'B': {"normalize(K)", "exp(-D)", "B*B", "C*B", "(B + B)/2", "(-B)"},
}

var (
	smoothKernels = []string{"gaussian(x,y)", "rq(x,y)", "(1 + dot(x,y))^3", "exp(-dot(x,y))", "cos(x[0] - y[0])"}
	operators     = []string{"C*diff(diff(k, x[0]), y[0])", "diff(diff(k, y[0]), x[-1])", "C*k + C*(diff(k, x[0]) + diff(k, y[0])) + diff(diff(k, x[0]), y[0])",
		"C*dot(V(x), V(y))*k + dot(sin(x), grad(k, y)) + dot(sin(y), grad(k, x)) + divergence(grad(k, x), y)",
		"dot(x, y)*k + C*(dot(x, grad(k, y)) + dot(y, grad(k, x))) + C*divergence(grad(k, y), x)", "diff(y[0]*diff(x[0]^P*k, x[0]), y[0])"}

	scalarWarps = []string{"v[0]", "v[0]", "sum(v)", "norm(v)", "exp(v[0])", "sin(v[0])", "(1 + sqnorm(v))", "abs(v[0])", "(v[0] - 1)", "(-sqnorm(v))"}
	vectorWarps = []string{"v", "v", "abs(v)", "v^2", "exp(v)", "sin(v)", "(v - 1)", "v[:1]", "s*v", "concat(v, 1)", "div0(v, norm(v))"}
)

type source struct{ termtest.Source }

func (s source) one(choices []string) string { return choices[s.IntN(len(choices))] }

func (s source) draw(kind rune, depth int) string {
	choices := forms[kind]
	if depth <= 0 || choices == nil || s.IntN(5) == 0 {
		choices = leaves[kind]
	}
	return s.filled(s.one(choices), depth-1)
}

// filled draws a form for each capital in the pattern.
func (s source) filled(pattern string, depth int) string {
	var text strings.Builder
	for _, r := range pattern {
		if leaves[r] != nil {
			text.WriteString(s.draw(r, depth))
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

func (s source) program() string {
	body := s.draw('K', 1+s.IntN(3))
	switch s.IntN(20) {
	case 0, 1:
		body = s.Scalar(2)
	case 2:
		body = "let k = " + s.one(smoothKernels) + "; " + s.filled(s.one(operators), 0)
	}
	return s.definitions() + body
}

func (s source) definitions() string {
	return s.one([]string{"", "", "domain nonnegative; "}) +
		"let F(v) = " + s.one(scalarWarps) + "; let G(v) = " + s.one(scalarWarps) + "; let V(v) = " + s.one(vectorWarps) +
		"; let r = " + s.one([]string{"dist(x,y)", "l1dist(x,y)", "abs(F(x) - F(y))", "sqrt(" + s.draw('D', 0) + ")"}) +
		"; let w = 1 + " + s.draw('D', 0) + "; let Q = " + s.draw('K', 0) + "; "
}

// declared declares z nonnegative and s real, as the text cannot where it does not use them.
func declared(p *ast.Program) (*ast.Program, error) {
	params := p.Params()
	for i, param := range params {
		params[i].Sign = map[string]ast.Sign{"z": ast.Nonnegative, "s": ast.Real}[param.Name]
	}
	return ast.NewProgram(p.Body(), params, p.Nonnegative(), "")
}

func TestWhatIsCertifiedHasNoNegativeEigenvalue(t *testing.T) {
	s, certified := source{termtest.New(*seed)}, 0
	for range *programs {
		text, dim := s.program(), max(0, s.IntN(8)-4)
		p, err := grammar.Parse(text)
		if err == nil {
			p, err = declared(p)
		}
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		shapes, err := shape.Of(p, dim, p.Body())
		if err != nil {
			continue
		}
		if !validity.RulesProve(p, dim, validity.Effort(*budget)) {
			continue
		}
		certified++
		columns, fixed := shapes.Dim()
		for range 2 {
			if fault := s.fault(p, columns, 0); fault != "" {
				t.Errorf("%v (dim %d) is certified, but in %d dimensions its Gram matrix %s", p, dim, columns, fault)
			}
			if !fixed {
				columns += 2
			}
		}
		if *search {
			if s, _ := witness.NewSearch(t.Context(), p, dim); s.Briefly() != nil {
				t.Errorf("%v (dim %d) is certified, but has a witness", p, dim)
			}
		}
	}
	if t.Logf("%d certified", certified); certified < *programs/6 {
		t.Errorf("only %d of %d kernels were certified, too few to show much", certified, *programs)
	}
}

// fault says what is wrong with the Gram matrix of some random points, if anything. At an
// order above 0, only weights count that no polynomial of a lower degree sees.
func (s source) fault(p *ast.Program, dim, order int) string {
	const count = 7
	points, scale := make([][]float64, count), math.Pow(3, float64(s.IntN(3)-1))
	for i := range points {
		points[i] = s.Point(dim)
		for j, v := range points[i] {
			if points[i][j] = scale * v; p.Nonnegative() {
				points[i][j] = scale * math.Abs(v)
			}
		}
	}
	params := map[string][]float64{"a": {3 * s.Float64()}, "b": {1.5}, "z": {1.5 * float64(s.IntN(3))}, "s": {0.75 * float64(s.IntN(5)-2)}}
	gram, doubt := mat.NewDense(count, count, nil), 0.0
	for i, x := range points {
		for j, y := range points {
			value, err := reference.Eval(p.Body(), reference.Values{X: x, Y: y, Params: params})
			if err != nil || value.Undefined() {
				return "is undefined"
			}
			gram.Set(i, j, value.Mid)
			doubt += value.Rad + 1e-13*math.Abs(value.Mid)
		}
	}
	if order > 0 {
		blind := withoutTrends(points, order)
		gram.Product(blind, mat.DenseCopyOf(gram), blind)
		doubt *= 100
	}
	var eigen mat.EigenSym
	switch {
	case !(doubt < 1e100): // overflow, or rounding at the edge of a domain
	case !mat.EqualApprox(gram, gram.T(), doubt):
		return "is not symmetric"
	case !eigen.Factorize(mat.NewSymDense(count, gram.RawMatrix().Data), false) || eigen.RawValues()[0] < -doubt:
		return "has a negative eigenvalue"
	}
	return ""
}

// withoutTrends returns the projection that takes out each product of fewer than order coordinates.
func withoutTrends(points [][]float64, order int) *mat.Dense {
	trends := make([][]float64, len(points))
	for i, x := range points {
		trends[i] = []float64{1}
		for range order - 1 {
			for _, lower := range trends[i] {
				for _, v := range x {
					trends[i] = append(trends[i], lower*v)
				}
			}
		}
	}
	var svd mat.SVD
	var basis, projection mat.Dense
	svd.Factorize(mat.NewDense(len(points), len(trends[0]), slices.Concat(trends...)), mat.SVDFullU)
	svd.UTo(&basis)
	for j := range svd.Rank(1e-13) {
		basis.SetCol(j, make([]float64, len(points)))
	}
	projection.Mul(&basis, basis.T())
	return &projection
}

func TestAConditionalKernelHasNoNegativeEigenvalueBesideItsTrend(t *testing.T) {
	s, higher := source{termtest.New(*seed)}, 0
	shapes := []string{"C*r^3", "C*r^5", "C*r^(2 + P)", "C*(1 + r^2)^(1 + P)", "C*if(r > 0, r^2*log(R), C - 1)", "r^3 + C*K", "(-D)", "r^3 + C*(F(x)*G(y) + F(y)*G(x))"}
	for range *programs / 5 {
		text := s.definitions() + s.filled(s.one(shapes), 0)
		p, err := grammar.Parse(text)
		if err == nil {
			p, err = declared(p)
		}
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		order := validity.Conditional(t.Context(), p, 0)
		if order > 1 {
			higher++
		}
		for dim := 1; dim <= 2 && order > 0; dim++ {
			if fault := s.fault(p, dim, order); fault != "" {
				t.Errorf("%v has the order %d, but in %d dimensions its Gram matrix %s", p, order, dim, fault)
			}
		}
	}
	if higher < *programs/100 {
		t.Errorf("only %d kernels had an order above 1, too few to show much", higher)
	}
}
