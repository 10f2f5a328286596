package featuremap

import (
	"math"
	"math/big"
	"sort"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/factorize"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// rootOf returns the square root of a constant that is not negative.
func rootOf(p *ast.Program, square *ast.Node) fraction {
	number, rest := splitNumber(factorize.Shortest(p, square))
	root := numberRoot(number)
	if term.Is(rest, 1) {
		return root
	}
	switch tidied := algebra.Tidy(p, ast.New(ast.OpSqrt, rest)); {
	case tidied.Size() > rest.Size()+3:
		root.top = term.Mul(root.top, ast.New(ast.OpSqrt, rest))
	case tidied.Op() == ast.OpDiv:
		root.top, root.bottom = chained(root.top, tidied.Arg(0)), chained(root.bottom, tidied.Arg(1))
	default:
		root.top = chained(root.top, tidied)
	}
	return root
}

// splitNumber writes n as a positive number times the rest.
func splitNumber(n *ast.Node) (*big.Rat, *ast.Node) {
	switch n.Op() {
	case ast.OpNumber:
		if r := n.Rat(); r.Sign() > 0 {
			return r, term.One
		}
	case ast.OpMul, ast.OpDiv:
		a, restA := splitNumber(n.Arg(0))
		b, restB := splitNumber(n.Arg(1))
		if n.Op() == ast.OpMul {
			return a.Mul(a, b), term.Mul(restA, restB)
		}
		return a.Quo(a, b), term.Div(restA, restB)
	}
	return big.NewRat(1, 1), n
}

// shortDigits is the length of a number that reads at a glance.
const shortDigits = 3

// numberRoot returns the root of r. Long numbers are written in the shortest of a few exact ways.
func numberRoot(r *big.Rat) fraction {
	const worthTrying = 256 // bits
	root := fraction{top: wholeRoot(r.Num()), bottom: wholeRoot(r.Denom())}
	if root.digits = max(digits(root.top), digits(root.bottom)); root.digits <= shortDigits || r.Num().BitLen()+r.Denom().BitLen() > worthTrying {
		return root
	}
	if term.Is(root.top, 1) || term.Is(root.bottom, 1) && r.Num().IsInt64() {
		return root
	}
	others := []*ast.Node{ast.New(ast.OpSqrt, ast.NewNumber(r))}
	if exact, ok := exactRoot(r); ok {
		others = append(others, ast.NewNumber(exact))
	}
	for _, other := range others {
		if len(other.String()) < len(term.Div(root.top, root.bottom).String()) {
			root = fraction{other, term.One, digits(other)}
		}
	}
	return root
}

// digits estimates the length of the longest number in n, or in a fraction of them.
func digits(n *ast.Node) (most int) {
	for n := range term.All(n) {
		if r := n.Rat(); r != nil {
			for _, whole := range []*big.Int{r.Num(), r.Denom()} {
				most = max(most, int(math.Ceil(float64(whole.BitLen()-1)*math.Log10(2))))
			}
		}
	}
	return most
}

func exactRoot(r *big.Rat) (*big.Rat, bool) {
	root := new(big.Rat).SetFrac(new(big.Int).Sqrt(r.Num()), new(big.Int).Sqrt(r.Denom()))
	return root, new(big.Rat).Mul(root, root).Cmp(r) == 0
}

// timesRoot returns n*sqrt(r), as a product or a quotient, whichever is shorter.
func timesRoot(n *ast.Node, r *big.Rat) *ast.Node {
	root := func(r *big.Rat) *ast.Node {
		if exact, ok := exactRoot(r); ok {
			return ast.NewNumber(exact)
		}
		return ast.New(ast.OpSqrt, ast.NewNumber(r))
	}
	times, over := root(r), root(new(big.Rat).Inv(r))
	if len(over.String()) < len(times.String()) {
		return term.Div(n, over)
	}
	return term.Mul(times, n)
}

func wholeRoot(n *big.Int) *ast.Node {
	if a, ok := asFactorial(n); ok {
		return ast.New(ast.OpSqrt, ast.New(ast.OpFactorial, term.Int(a)))
	}
	number := func(n *big.Int) *ast.Node { return ast.NewNumber(new(big.Rat).SetInt(n)) }
	if root := new(big.Int).Sqrt(n); new(big.Int).Mul(root, root).Cmp(n) == 0 {
		return number(root)
	}
	return ast.New(ast.OpSqrt, number(n))
}

// asFactorial returns the a for which n is a!, if there is one and n is too long to read.
func asFactorial(n *big.Int) (a int, ok bool) {
	a = sort.Search(maxDegree, func(a int) bool {
		log, _ := math.Lgamma(float64(a + 1))
		return log/math.Ln2 >= float64(n.BitLen()-1)
	})
	return a, !n.IsInt64() && new(big.Int).MulRange(1, int64(a)).Cmp(n) == 0
}
