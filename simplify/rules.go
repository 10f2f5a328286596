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
	law       algebra.Law // that the step must use to bear the name; 0 if apply is the rule itself
	apply     func(*algebra.Scope, *ast.Node) *ast.Node
	lengthens bool // the step is worth taking even if its result is longer
}

// rules are tried in this order, once each.
var rules = []rule{
	{"definition of normalize", 0, writeOutNormalize, true},
	{"arithmetic", 0, func(_ *algebra.Scope, n *ast.Node) *ast.Node { return term.Rewrite(n, term.Folded) }, false},
	{"write out the series", algebra.Series, normalForm(is(ast.OpSeries)), true},
	{"linearity of sums and inner products", algebra.Linearity, normalForm(is(reductions...)), false},
	{"product over coordinates", algebra.Products, normalForm(is(ast.OpProd)), false},
	{"the sign is known", algebra.Cases, normalForm(is(ast.OpAbs, ast.OpMin, ast.OpMax)), false},
	{"laws of roots and powers", algebra.Powers, normalForm(isPowerOfPower), false},
	{"laws of logarithms", algebra.Logarithms, normalForm(isLogarithmic), false},
	{"merge the exponentials", 0, mergeExponentials, false},
}

var reductions = []ast.Op{ast.OpSum, ast.OpDot, ast.OpNorm, ast.OpSqNorm, ast.OpDist, ast.OpSqDist, ast.OpL1Dist}

// names has a name for each set of laws. A step takes the first of which it used all.
var names = []struct {
	laws algebra.Law
	name string
}{
	{algebra.Specials, "properties of special functions"},
	{algebra.Circular, "trigonometric identities"},
	{algebra.Hyperbolic, "identities of hyperbolic functions"},
	{algebra.Logarithms, "laws of logarithms"},
	{algebra.Cases, "the cases of abs, min, max, div0 and if"},
	{algebra.Square, "complete the square"},
	{algebra.Series, "write out the series"},
	{algebra.Products, "product over coordinates"},
	{algebra.Coordinates, "write out the coordinates"},
	{algebra.Linearity, "linearity of sums and inner products"},
	{algebra.Powers, "laws of roots and powers"},
	{algebra.Arithmetic, "collect terms and factors"},
	{algebra.Factors, "collect the factors"},
	{algebra.Terms, "collect like terms"},
	{0, "rearrange"},
}

// byNormalForm stands for the name of a step until its laws are known.
const byNormalForm = ""

// named gives each step that the normal form took the name of a law that it used.
func named(scope *algebra.Scope, steps []Step) []Step {
	scope.Limit(sideBudget)
	for i, step := range steps {
		var intended algebra.Law
		if j := slices.IndexFunc(rules, func(r rule) bool { return r.name == step.Rule }); j >= 0 {
			intended = rules[j].law
		}
		if intended == 0 && step.Rule != byNormalForm {
			continue
		}
		used := scope.Laws(step.Before, step.After)
		for _, each := range names {
			if used&intended == 0 && used&each.laws == each.laws {
				steps[i].Rule = each.name
				break
			}
		}
	}
	return steps
}

func is(ops ...ast.Op) func(*ast.Node) bool {
	return func(n *ast.Node) bool { return slices.Contains(ops, n.Op()) }
}

var isSum = is(ast.OpAdd, ast.OpSub)

func isWave(n *ast.Node) bool {
	return function.Of(n.Op()) != nil && function.Of(n.Op()).Trend == function.Wave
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
	return n.Op() == ast.OpLog || n.Op() == ast.OpExp && term.Find(n, is(ast.OpLog)) != nil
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
