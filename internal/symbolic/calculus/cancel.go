package calculus

import (
	"context"
	"math/big"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// mostCancelling is the most summands for which each way of cancelling is written out.
const mostCancelling = 3

// far is an index at which a weight has the sign that it ends with.
var far = new(big.Rat).SetInt64(1 << 62)

// sumAll adds the sums of the summands. The whole may converge where some of them diverge, as
// a^n - b^n does at a = b. If those are all alike, it does so just where they cancel term by term.
func (r reader) sumAll(summands []summand) (sum, bool) {
	summands = slices.DeleteFunc(summands, func(s summand) bool { return term.Is(s.steady, 0) })
	all, sums, cancels := sum{value: term.Zero}, make([]sum, len(summands)), false
	for i, s := range summands {
		var ok bool
		if sums[i], ok = r.sumOne(s); !ok {
			return sum{}, false
		}
		if all.partial = all.partial || sums[i].partial; len(sums[i].conditions) > 0 {
			all.singular = append(all.singular, r.singular(s))
		}
		for _, earlier := range summands[:i] {
			if !all.partial && !r.inside && r.mayCancel(earlier, s) {
				cancels, all.partial = true, !s.alike(earlier) || len(summands) > mostCancelling
			}
		}
	}
	for i, one := range sums {
		if cancels && !all.partial {
			one = r.unlessCancelled(one, summands, i)
		}
		all.value, all.conditions = term.Add(all.value, one.value), append(all.conditions, one.conditions...)
	}
	return all, true
}

// rational reports whether the sum of s is a rational function of its ratio.
func (s summand) rational() bool { return len(s.poles)+len(s.uppers)+len(s.lowers) == 0 }

// singular returns what is 0 where the closed form of s continues analytically from the ratio 0, and elsewhere 1.
// By Abel's theorem, a series that converges where that holds of all its parts is the sum of their closed forms.
func (r reader) singular(s summand) *ast.Node {
	switch ratio := r.ratio(s); {
	case len(s.waves) > 0:
		return choose(ast.OpIfEqual, abs(ratio), term.One, term.One, term.Zero)
	case s.rational():
		return choose(ast.OpIfEqual, ratio, term.One, term.One, term.Zero)
	default:
		return ifLess(ratio, term.One, term.Zero, term.One)
	}
}

// continued returns a partial sum, given the series as typed. It has the value of the closed form
// wherever that continues, but is defined only where the series is.
func (s sum) continued(typed *ast.Node) *ast.Node {
	singular := term.Zero
	for _, n := range s.singular {
		singular = term.Add(singular, total(n, n))
	}
	return ifZero(singular, ast.New(ast.OpAdd, s.value, zerosLike(typed)), typed)
}

// mayCancel reports whether two summands may both diverge though their sum converges. For
// that they need the same ratio, the same power of the index, and opposite signs.
func (r reader) mayCancel(a, b summand) bool {
	failing := r.convergence(a)
	switch {
	case len(failing) == 0 || len(r.convergence(b)) == 0:
		return false
	case len(a.waves)+len(b.waves) > 0:
		return true
	case a.decay().Cmp(b.decay()) != 0:
		return false
	}
	u, v := term.Mul(ast.NewNumber(a.weight.at(far)), a.first()), term.Mul(ast.NewNumber(b.weight.at(far)), b.first())
	gap := term.Sub(r.ratio(a), r.ratio(b))
	agree := func(u, v *ast.Node) bool { // v is not negative where u is positive
		scope := r.whereZero(gap)
		scope.Assume(u, true)
		return !u.IsVector() && scope.SignOf(v).Nonnegative()
	}
	return slices.ContainsFunc(failing, func(c Condition) bool {
		return !r.signWhereFails(c, gap).Nonzero() && !r.signWhereFails(c, term.Mul(u, v)).Nonnegative()
	}) && !(agree(u, v) && agree(v, u))
}

// alike reports whether the terms of a are those of b times a geometric sequence.
func (a summand) alike(b summand) bool {
	same := func(p, q []*big.Rat) bool {
		return slices.EqualFunc(p, q, func(x, y *big.Rat) bool { return x.Cmp(y) == 0 })
	}
	scaleA, scaleB := a.weight.at(far), b.weight.at(far)
	for j := range max(a.weight.degree, b.weight.degree) + 1 {
		if mul(a.weight.at(rat(j, 1)), scaleB).Cmp(mul(b.weight.at(rat(j, 1)), scaleA)) != 0 {
			return false
		}
	}
	return mul(scaleA, scaleB).Sign() != 0 && len(a.waves)+len(b.waves) == 0 && same(a.poles, b.poles) && same(a.uppers, b.uppers) && same(a.lowers, b.lowers)
}

// unlessCancelled makes the sum of summand i 0, and waives its conditions, where
// it cancels against the others that are like it and have its ratio.
func (r reader) unlessCancelled(one sum, summands []summand, i int) sum {
	s := summands[i]
	var zeros []*ast.Node
	// where goes through the summands from k on. The first terms of those that had the ratio add up to net.
	var where func(k int, net *ast.Node, gaps []*ast.Node, then, otherwise *ast.Node) *ast.Node
	where = func(k int, net *ast.Node, gaps []*ast.Node, then, otherwise *ast.Node) *ast.Node {
		switch {
		case k == len(summands) && gaps == nil:
			return otherwise
		case k == len(summands):
			zeros = append(append(zeros, net), gaps...)
			if sign := r.whereZero(gaps...).SignOf(net); sign.Zero() {
				return then
			} else if sign.Nonzero() {
				return otherwise
			}
			return ifZero(r.scope.Tidy(net), then, otherwise)
		case k == i || !s.alike(summands[k]):
			return where(k+1, net, gaps, then, otherwise)
		}
		a, b := r.ratio(summands[min(i, k)]), r.ratio(summands[max(i, k)])
		first := term.Mul(ast.NewNumber(divide(summands[k].weight.at(far), s.weight.at(far))), summands[k].first())
		joining := where(k+1, term.Add(net, first), append(slices.Clip(gaps), term.Sub(a, b)), then, otherwise)
		return choose(ast.OpIfEqual, a, b, joining, where(k+1, net, gaps, then, otherwise))
	}
	if one.value = r.scope.Tidy(one.value); !s.rational() {
		one.value = where(0, s.first(), nil, term.Zero, one.value)
	} else { // Rational closed forms cancel as their series do, wherever they are defined. That spares a proof its cases.
		one.value = choose(ast.OpIfEqual, r.ratio(s), term.One, term.Zero, one.value)
	}
	for j, c := range one.conditions {
		if value := where(0, s.first(), nil, term.One, c.Value); !value.Equal(c.Value) {
			one.conditions[j] = c.waived(value, "its terms cancel", zeros...)
		}
	}
	return one
}

// whereZero returns a scope in which each scalar among the gaps is 0.
func (r reader) whereZero(gaps ...*ast.Node) *algebra.Scope {
	scope := algebra.NewScope(context.Background(), r.p, 0)
	for _, gap := range gaps {
		if !gap.IsVector() {
			scope.Assume(gap, false)
			scope.Assume(term.Neg(gap), false)
		}
	}
	return scope
}
