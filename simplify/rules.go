package simplify

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A rule is one kind of line on the blackboard. The laws themselves are in package
// algebra: most rules only say which parts of an expression to hand to it.
type rule struct {
	name      string
	apply     func(*algebra.Scope, *ast.Node) *ast.Node
	lengthens bool // the step is worth taking even if its result is longer
}

// rules are tried in this order, once each.
var rules = []rule{
	{"definition of normalize", writeOutNormalize, true},
	{"arithmetic", func(_ *algebra.Scope, n *ast.Node) *ast.Node { return term.Rewrite(n, term.Folded) }, false},
	{"write out the series", normalForm(is(ast.OpSeries)), true},
	{"linearity of sums and inner products", normalForm(is(reductions...)), false},
	{"product over coordinates", normalForm(is(ast.OpProd)), false},
	{"the sign is known", normalForm(is(ast.OpAbs, ast.OpMin, ast.OpMax)), false},
	{"laws of roots and powers", normalForm(isPowerOfPower), false},
	{"laws of logarithms", normalForm(isLogarithmic), false},
	{"merge the exponentials", mergeExponentials, false},
}

var reductions = []ast.Op{ast.OpSum, ast.OpDot, ast.OpNorm, ast.OpSqNorm, ast.OpDist, ast.OpSqDist, ast.OpL1Dist}

// A closing names the last step of a derivation.
type closing struct {
	name string
	fits func(before, after *ast.Node) bool
}

// closings are tried in this order, and the last always fits.
var closings = []closing{
	{"complete the square", func(before, after *ast.Node) bool {
		return removes(is(ast.OpDot, ast.OpSum))(before, after) && removes(is(ast.OpSqNorm))(before, after) && count(after, is(ast.OpSqDist, ast.OpDist, ast.OpSqNorm)) > 0
	}},
	{"the cases of abs, min and max", removes(is(ast.OpAbs, ast.OpMin, ast.OpMax))},
	{"laws of logarithms", removes(is(ast.OpLog))},
	{"trigonometric identities", removes(isTrigonometric)},
	{"hyperbolic functions as exponentials", func(before, after *ast.Node) bool {
		return count(before, isHyperbolic) != count(after, isHyperbolic)
	}},
	{"factor", func(before, after *ast.Node) bool {
		return isSum(before) && is(ast.OpMul, ast.OpPow)(after) && count(after, isSum) > 0
	}},
	{"cancel common factors", func(before, after *ast.Node) bool {
		return is(ast.OpDiv, ast.OpDiv0)(before) && before.Arg(1).Op() != ast.OpNumber && !term.Contains(after, before.Arg(1))
	}},
	{"collect like terms", removes(isSum)},
	{"collect the factors", removes(is(ast.OpMul, ast.OpDiv, ast.OpPow))},
	{"take out the common factor", func(before, after *ast.Node) bool {
		return occurrences(after, ast.OpX) < occurrences(before, ast.OpX)
	}},
	{"rearrange", func(_, _ *ast.Node) bool { return true }},
}

func is(ops ...ast.Op) func(*ast.Node) bool {
	return func(n *ast.Node) bool { return slices.Contains(ops, n.Op()) }
}

var isSum, isHyperbolic = is(ast.OpAdd, ast.OpSub), is(ast.OpSinh, ast.OpCosh, ast.OpTanh)

func isWave(n *ast.Node) bool {
	return function.Of(n.Op()) != nil && function.Of(n.Op()).Trend == function.Wave
}

// isTrigonometric reports whether n is a wave, or an angle.
func isTrigonometric(n *ast.Node) bool {
	return isWave(n) || function.Of(n.Op()) != nil && function.Of(n.Op()).Arc != 0
}

func removes(test func(*ast.Node) bool) func(before, after *ast.Node) bool {
	return func(before, after *ast.Node) bool { return count(after, test) < count(before, test) }
}

// occurrences returns how often op is written in n.
func occurrences(n *ast.Node, op ast.Op) int {
	total := 0
	if n.Op() == op {
		total++
	}
	for _, arg := range n.Args() {
		total += occurrences(arg, op)
	}
	return total
}

// normalForm rewrites the parts that pass the test, where that makes them shorter.
func normalForm(test func(*ast.Node) bool) func(*algebra.Scope, *ast.Node) *ast.Node {
	return func(scope *algebra.Scope, n *ast.Node) *ast.Node {
		if term.Find(n, test) == nil {
			return n
		}
		return scope.Rewrite(n, test)
	}
}

func isPowerOfPower(n *ast.Node) bool {
	return n.Op() == ast.OpSqrt || n.Op() == ast.OpPow && !isSum(n.Arg(0))
}

func isLogarithmic(n *ast.Node) bool {
	return n.Op() == ast.OpLog || n.Op() == ast.OpExp && count(n, is(ast.OpLog)) > 0
}

// writeOutNormalize divides plainly where the diagonal is known not to be 0.
func writeOutNormalize(scope *algebra.Scope, n *ast.Node) *ast.Node {
	return term.Rewrite(n, func(n *ast.Node) *ast.Node {
		if n.Op() != ast.OpNormalize {
			return n
		}
		written := term.Normalized(n.Arg(0))
		if scope.SignOf(written.Arg(1)).Nonzero() {
			return ast.New(ast.OpDiv, written.Args()...)
		}
		return written
	})
}

// mergeExponentials gives each product one exp, and leaves its exponent as a plain sum.
func mergeExponentials(_ *algebra.Scope, n *ast.Node) *ast.Node {
	return term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		exponent, merged := term.Zero, 0
		var strip func(n *ast.Node, combine, inverse ast.Op) *ast.Node
		strip = func(n *ast.Node, combine, inverse ast.Op) *ast.Node {
			switch n.Op() {
			case ast.OpExp:
				exponent, merged = algebra.Neat(ast.New(combine, exponent, recur(n.Arg(0)))), merged+1
				return term.One
			case ast.OpMul:
				return term.Mul(strip(n.Arg(0), combine, inverse), strip(n.Arg(1), combine, inverse))
			case ast.OpDiv:
				return term.Div(strip(n.Arg(0), combine, inverse), strip(n.Arg(1), inverse, combine))
			}
			return recur(n)
		}
		if is(ast.OpMul, ast.OpDiv)(n) {
			if rest := strip(n, ast.OpAdd, ast.OpSub); merged > 1 {
				return term.Mul(rest, ast.New(ast.OpExp, exponent))
			}
		}
		return n.Map(recur)
	})
}
