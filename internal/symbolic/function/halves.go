package function

import (
	"math/big"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// The closed forms of the gamma, Bessel and Matérn functions at multiples of a half.

// halves returns 2a, if that is a whole number small enough to write a closed form out.
func halves(a *ast.Node) (int, bool) {
	twice, ok := term.Whole(term.Mul(term.Two, a))
	return twice, ok && max(twice, -twice) <= 343
}

func gammaOfHalves(a, _ *ast.Node) *ast.Node {
	twice, ok := halves(a)
	if !ok || twice <= 0 && twice%2 == 0 {
		return nil
	}
	at, base, product := 2, term.One, term.One
	if twice%2 != 0 {
		at, base = 1, sqrt(term.Pi)
	}
	for ; at < twice; at += 2 {
		product = term.Mul(product, term.Ratio(at, 2))
	}
	for ; at > twice; at -= 2 {
		product = term.Mul(product, term.Ratio(2, at-2))
	}
	return term.Mul(product, base)
}

// MaternRatios gives the closed form of the order n + ½, which is exp(-z) times
// 1 + r[0]·z·(1 + r[1]·z·(1 + ...)) for these n ratios r.
func MaternRatios(n int) (ratios []*big.Rat) {
	for k := range int64(n) {
		ratios = append(ratios, big.NewRat(2*(int64(n)-k), (2*int64(n)-k)*(k+1)))
	}
	return ratios
}

// maternAt returns the Matérn function of the order twice/2, for an odd twice.
func maternAt(twice int, z *ast.Node) *ast.Node {
	sum, coefficient := term.One, term.One
	for k, ratio := range MaternRatios(twice / 2) {
		coefficient = term.Mul(coefficient, ast.NewNumber(ratio))
		sum = term.Add(sum, term.Mul(coefficient, term.Pow(z, term.Int(k+1))))
	}
	return term.Mul(sum, ast.New(ast.OpExp, term.Neg(z)))
}

func maternOfHalves(nu, s *ast.Node) *ast.Node {
	if twice, ok := halves(nu); ok && twice > 0 && twice%2 == 1 {
		return maternAt(twice, sqrt(s))
	}
	if term.Is(s, 0) && !nu.IsVector() {
		return term.One
	}
	return nil
}

func besselOfHalves(nu, z *ast.Node) *ast.Node {
	twice, ok := halves(nu)
	if twice = max(twice, -twice); !ok || twice%2 == 0 {
		return nil
	}
	order := term.Ratio(twice, 2)
	scale := term.Mul(term.Div(gammaOfHalves(order, nil), term.Two), term.Pow(term.Div(term.Two, z), order))
	return term.Mul(scale, maternAt(twice, z))
}
