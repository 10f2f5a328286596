package grammar_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/symbolic/termtest"
)

func TestMeaning(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{"-2^2", "-2^2"},
		{"(2^3)^2 + 2^3^2", "(2^3)^2 + 2^3^2"},
		{"2**-1", "2^-1"},
		{"2.5e-2 + .5 + 5. + 1e-30 + 1e30 + 86400", "0.025 + 1/2 + 5 + 1e-30 + 1e30 + 86400"},
		{"12/2/3 - (1 - 5/3)", "2 - (1 - 5/3)"},
		{"a/(b*c) - -(a*b) + a*(1/2)", "a/(b*c) - -(a*b) + a*(1/2)"},
		{"e^a + e", "exp(a) + exp(1)"},
		{"x[floor(7/2)] + x[mod(-1, 3)]", "x[3] + x[2]"},
		{"min(a, b, c)", "min(min(a, b), c)"},
		{"sum(x[:2]) + sum(x[1+1:]) + (x - y)[0]", "sum(x[0:2]) + sum(x[2:]) + (x - y)[0]"},
		{"rbf(x, y)", "exp(-(1/dim(x))*sqdist(x, y))"},
		{"polynomial(x, y, 2, coef0=c, gamma=1)", "(1*dot(x, y) + c)^2"},
		{"# note\r\nlet c = 1 +\r\n 2 # more\r\n\r\n-c\r\n* 3;", "-(1 + 2)*3"},
		{"let c = (1\n+ 2)\nc", "1 + 2"},
		{"let f(x, y = x) = x*y; f(2)", "2*2"},
		{"let a = b; let b = 2; a", "2"},
		{"let dot(u, v) = 7; dot(x, y) + linear(x, y)", "7 + dot(x, y)"},
		{"let e = 3; e^2", "3^2"},
		{"linear*linear(x, y) + domain", "linear*dot(x, y) + domain"},
		{"let f(t) = series(t^n, n, 1, 2); series(f(n), n, 3, 3)", "series(series(n1^n, n, 1, 2), n1, 3, 3)"},
		{"let f(t) = series(t^n, n, 1, inf); f(n)", "series(n^n1, n1, 1, inf)"},
		{"series(x[i]*y[i + 1], i, 0, 1)", "series(x[i]*y[i + 1], i, 0, 1)"},
		{"let k(s) = normalize(s + dot(x, y)); k(2)", "normalize(2 + dot(x, y))"},
		{"if(a < b, 1, 2) + if(a > b, 1, 2)", "if(a < b, 1, 2) + if(b < a, 1, 2)"},
		{"if(a <= b, 1, 2) + if(a >= b, 1, 2)", "if(b < a, 2, 1) + if(a < b, 2, 1)"},
		{"sum(if(x != y, 1, 0)) + if(a==-b, 1, 2)", "sum(if(x == y, 0, 1)) + if(a == -b, 1, 2)"},
		{"if*if(if < grad, 1, divergence)", "if*if(if < grad, 1, divergence)"},
		{"let if(a, b) = a*b; if(2, c) + if(c < 1, 2, 3)", "2*c + if(c < 1, 2, 3)"},
		{"let grad(v) = 2*v; sum(grad(x))", "sum(2*x)"},
		{"diff(diff(rbf(x, y, l[0]), y[1]), l[0])", "param l positive vector; diff(diff(exp(-l[0]*sqdist(x, y)), y[1]), l[0])"},
		{"divergence(grad(dot(x, y), x), y)", "divergence(grad(dot(x, y), x), y)"},
		{"x[-1]*sum(y[:-1]) + sum(x[-3:-1]) + x[dim(x) - 1]", "x[-1]*sum(y[0:-1]) + sum(x[-3:-1]) + x[dim(x) - 1]"},
		{"param A real matrix(2); 2*sqnorm(A @ (x - y)/3)", "param A real matrix(2); 2*sqnorm(A @ (x - y)/3)"},
		{"param A matrix(1); let n = 3; param B matrix(n); x @ A @ B @ y", "param A positive matrix(1); param B positive matrix(3); dot(x, A @ (B @ y))"},
		{"param A = [[2, 1], [1, 2]]; A[0, 1] + A[-1][0] + A[3] + sum(A[1, :]) + sum(A[1, 1:])",
			"param A positive matrix(2) = [[2, 1], [1, 2]]; A[0, 1] + A[1, 0] + A[3] + sum(A[1, :]) + sum(A[1, :][1:])"},
		{"let M = [[2, a], [a, 2]]; (M @ x)[0] + M[1, 0]", "([[2, a], [a, 2]] @ x)[0] + [a, 2][0]"},
		{"param A matrix(2); sum(2*A @ x)", "param A positive matrix(2); sum([dot(2*A[0, :], x), dot(2*A[1, :], x)])"},
		{"param matrix matrix(1); sum(matrix @ w)", "param matrix positive matrix(1); param w positive vector; sum(matrix @ w)"},
		{"l[0]*sum(l)", "param l positive vector; l[0]*sum(l)"},
		{"domain nonnegative\nparam σ real = -1/4\nparam l = [1, 2]\nσ*sum(l)", "domain nonnegative; param σ real = -0.25; param l positive vector = [1, 2]; σ*sum(l)"},
	} {
		p, err := grammar.Parse(c.source)
		if err != nil {
			t.Errorf("%q: %v", c.source, err)
		} else if got := p.String(); got != c.want {
			t.Errorf("%q is %s, want %s", c.source, got, c.want)
		} else {
			checkRoundTrip(t, p)
		}
	}
}

func doubling(levels int, form string) string {
	source := "let f0(v) = v\n"
	for i := range levels {
		source += fmt.Sprintf("let f%d(v) = "+form+"\n", i+1, i, i)
	}
	return source + fmt.Sprintf("f%d(a)", levels)
}

func TestFaults(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{"", "1:1: the program needs an expression"},
		{"let a = 1", "the program needs an expression"},
		{"exp(dot(x,y)) + * 2", `1:17: expected a value after "+", not "*"`},
		{"1 +", `1:4: expected a value after "+"`},
		{"2 dot(x,y)", `1:3: expected an operator before "dot"`},
		{"exp(1", `1:4: this "(" is never closed`},
		{"exp(1]", `1:6: this "]" does not close the "(" at 1:4`},
		{"a = 1; a", "1:3: unexpected \"=\"; a definition starts with let"},
		{"1\nlet a = 2", "2:1: declarations come before"},
		{"let a\n1", "1:6: this is cut short"},
		{"a − b", `1:3: unexpected character "−"; write -`},
		{"a\xff", "1:2: the program is not UTF-8"},
		{"a == b", "1:3: == makes a claim"},
		{"normalise(dot(x,y))", "1:1: unknown function normalise; did you mean normalize?"},
		{"RBF(x,y)", "did you mean rbf?"},
		{"ln(2)", "did you mean log?"},
		{"x(0)", "x is not a function"},
		{"rbf(x, y, gama=1)", "1:11: rbf(u, v, gamma) has no argument named gama; did you mean gamma?"},
		{"rbf(x, gamma=1, y)", "1:17: arguments without a name come before"},
		{"rbf(x, y, 1, gamma=2)", "is given gamma twice"},
		{"rbf(x, y, 1, 2)", "takes at most 3 arguments, not 4"},
		{"periodic(x, y)", "needs its argument period"},
		{"dot(x)", "1:1: dot takes 2 arguments, not 1"},
		{"x*y", "1:2: this is a vector"},
		{"1 + rbf(x, y, x)", "this is a vector"},
		{"sum([x, 1])", "join vectors with concat"},
		{"dot(x,y)[0]", "only a vector can be indexed"},
		{"x[1/2]", "an index is a whole constant"},
		{"x[dim(x) - a]", "an index is a whole constant"},
		{"l[x[0]]", "cannot depend on the points; to pick an element by a category"},
		{"sum(x[-1:-2])", "is empty"},
		{"sum(x[-1:0])", "is empty"},
		{"min(x, y)", "min(x[0], y[0])"},
		{"sum(A @ x)", "1:7: @ needs a matrix or a vector on its left; declare A with its number of rows: param A real matrix(2)"},
		{"param A matrix(2); sum(x @ A)", "ends in a matrix"},
		{"param A matrix(2); sum(A @ x[0])", "for a scalar, write *"},
		{"param A matrix; sum(A @ x)", "with its number of rows alone"},
		{"param A matrix(2, 3); sum(A @ x)", "with its number of rows alone"},
		{"param A matrix(0); sum(A @ x)", "a whole number of rows"},
		{"param A matrix(1e9); sum(A @ x)", "a whole number of rows"},
		{"param A matrix(2) = [1, 2, 3]; sum(A @ x)", "the matrix A has 2 rows, so it needs a multiple of 2 values, not 3"},
		{"param A matrix(1) = [[1], [2]]; sum(A @ x)", "its default has 2"},
		{"param A = [[1, 0], [0, 1]]; sum(A @ x)", "write: param A nonnegative matrix(2)"},
		{"sum([[1, 2], [3]] @ x)", "1:14: the rows of a matrix are equally long"},
		{"param A matrix(2); A[2, 0]", "row 2 is past the end"},
		{"param A matrix(2); A[x[0], y[0]]", "A @ if(x[0] == [0, 1, 2], 1, 0)"},
		{"param A matrix(2); sum(A[:, 0])", "names one row"},
		{"x[0, 1]", "only a matrix takes two indices"},
		{"x[]", "expected an index"},
		{"x[a]", "an index is a whole constant"},
		{"sum(x[2:2])", "is empty"},
		{"inf", "upper end of a series"},
		{"series(n, n, 0, 1.5)", "whole numbers"},
		{"series(1, 2, 0, 1)", "names its index"},
		{"factorial(x[0])", "whole number"},
		{"diff(a, 2*a)", "scalar parameter"},
		{"diff(dot(x, y), x)", "such as x[0]; for all coordinates at once, write grad(k, x)"},
		{"diff(dot(x, y), (x + y)[0])", "or by an element of x, y or a parameter"},
		{"sum(grad(a, a))", "by x or by y"},
		{"sum(grad(x, x))", "grad takes a scalar"},
		{"divergence(x[0], x)", "divergence takes a vector"},
		{"(x[0] == y[0])*2", "1:7: a comparison is not a number, and stands only alone at the start of if(a < b, then, else)"},
		{"x[0] == y[0]", "if(a == b, then, else)"},
		{"x[0] < y[0]", "1:6: a comparison is not"},
		{"let c = a != b; c", "1:11: a comparison is not"},
		{"exp(a >= b)", "1:7: a comparison is not"},
		{"if(a < b < c, 1, 2)", "1:10: a comparison is not"},
		{"if(a < b, a < b, 2)", "1:13: a comparison is not"},
		{"if(a, 1, 2)", "if starts with a comparison"},
		{"if(a = b, 1, 2)", "if starts with a comparison"},
		{"if(a < b, 1)", "takes 3 arguments, not 2"},
		{"let f(v) = f(v); f(x)", "1:12: f is defined in terms of itself"},
		{"let f(a = b, b = a) = a; f()", "depends on itself"},
		{"let f(a = f()) = a; f()", "f is defined in terms of itself"},
		{"let f(v) = 1; f", "needs its arguments"},
		{"let a = 1; param a; a", "a is declared twice"},
		{"let x = 1; x", "one of the two points"},
		{"let k(u,v) = normalize(dot(u,v)); k(x,y)", "1:14: normalize swaps x and y"},
		{"param w; 1", "1:7: parameter w is declared, but"},
		{"param w postive; w", "did you mean positive?"},
		{"param w = -1; w", "must be positive"},
		{"param w = 1/0; w", "not a finite number"},
		{"param w = dim(x); w", "must be a constant"},
		{"domain positive; 1", "unknown domain"},
		{"1e99999", "over the limit"},
		{strings.Repeat("9", 30000), "too large"},
		{strings.Repeat("(", 5000) + "1" + strings.Repeat(")", 5000), "nest deeper than the limit"},
		{strings.Repeat(" ", 1<<20+1), "over the limit"},
		{doubling(40, "f%d(v) + f%d(v)"), "limit of"},
		{doubling(40, "f%d(f%d(v))"), "limit of"},
		{strings.Repeat("normalize(", 30) + "dot(x,y)" + strings.Repeat(")", 30), "over the limit"},
	} {
		_, err := grammar.Parse(c.source)
		var fault *ast.Error
		if !errors.As(err, &fault) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q: got %v, want %s", c.source, err, c.want)
		}
	}
}

func TestClaimSidesShareParameters(t *testing.T) {
	left, right, err := grammar.ParseClaim("param c real; if(b == a, 1, 2) == c")
	if err != nil {
		t.Fatal(err)
	}
	const want = "[param c real param b positive param a positive]"
	if l, r := fmt.Sprint(left.Params()), fmt.Sprint(right.Params()); l != want || r != want {
		t.Errorf("parameters are %s and %s, want %s", l, r, want)
	}
	if _, _, err := grammar.ParseClaim("a + b"); err == nil {
		t.Error("an expression passed as a claim")
	}
}

func checkRoundTrip(t *testing.T, p *ast.Program) {
	t.Helper()
	again, err := grammar.Parse(p.String())
	if err != nil {
		t.Fatalf("%s does not parse: %v", p, err)
	}
	if !again.Body().Equal(p.Body()) {
		t.Fatalf("%s parses as %s", p, again)
	}
}

func TestPrintingRoundTrips(t *testing.T) {
	random := termtest.New(1)
	for range 500 {
		p, err := grammar.Parse(random.Scalar(3))
		if err != nil {
			t.Fatal(err)
		}
		checkRoundTrip(t, p)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("param l vector = [1, 2]\nlet k(u, v = y) = matern32(u[:2], v[1:3], l) # two\n-k(x)^-2**3")
	f.Add("domain nonnegative; diff(series(a^n/factorial(n), n, 0, inf), a)*normalize(e^dot(x, y))")
	f.Add("param pi real = 1/3; pi*periodic(x, y, .5e1) + exp(1)^2")
	f.Fuzz(func(t *testing.T, source string) {
		if p, err := grammar.Parse(source); err == nil && p.Body().Size() < 200 {
			checkRoundTrip(t, p)
		}
	})
}

func ExampleParse() {
	p, err := grammar.Parse("param width = 0.5\nrbf(x, y, width) + c")
	fmt.Println(p, err)

	_, err = grammar.Parse("1 + normalise(dot(x, y))")
	fmt.Println(err)
	// Output:
	// param width positive = 0.5; exp(-width*sqdist(x, y)) + c <nil>
	// 1:5: unknown function normalise; did you mean normalize?
	//   1 + normalise(dot(x, y))
	//       ^
}

func ExampleParseClaim() {
	left, right, _ := grammar.ParseClaim("linear(x, y) == sum(x*y)")
	fmt.Println(left, "and", right)
	// Output: dot(x, y) and sum(x*y)
}
