package validity_test

import (
	"flag"
	"math"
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
		"(C - tanh(R)^2)", "(C - 1.5*min(r, 1) + min(R, 1)^3/2)", "max(0, 1 - r)^2*(C + R/2)"},
	'D': {"(D + D)", "(D - D)", "(C + D)", "C*D", "(D)^P", "sqrt(D)", "log(C + D)", "(C - K)", "R/(C + R)", "acos(B)", "log(cosh(D))", "D*D", "(R - log(C + R))", "min(D, C)", "div0(r, R)"},
	'B': {"normalize(K)", "exp(-D)", "B*B", "C*B", "(B + B)/2", "(-B)"},
}

var (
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
	var text strings.Builder
	for _, r := range s.one(choices) {
		if leaves[r] != nil {
			text.WriteString(s.draw(r, depth-1))
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

func (s source) program() string {
	body := s.draw('K', 1+s.IntN(3))
	if s.IntN(10) == 0 {
		body = s.Scalar(2)
	}
	return s.one([]string{"", "", "domain nonnegative; "}) +
		"let F(v) = " + s.one(scalarWarps) + "; let G(v) = " + s.one(scalarWarps) + "; let V(v) = " + s.one(vectorWarps) +
		"; let r = " + s.one([]string{"dist(x,y)", "l1dist(x,y)", "abs(F(x) - F(y))", "sqrt(" + s.draw('D', 0) + ")"}) +
		"; let w = 1 + " + s.draw('D', 0) + "; let Q = " + s.draw('K', 0) + "; " + body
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
			if fault := s.fault(p, columns); fault != "" {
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

// fault says what is wrong with the Gram matrix of some random points, if anything.
func (s source) fault(p *ast.Program, dim int) string {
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
