package validity

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/term"
)

// A summand is the term of an infinite series, read as a product of kernels to
// growing powers, of factorials, and of factors that grow as the index does.
type summand struct {
	counter *ast.Node
	first   int

	kernels    []*ast.Node
	ratio      *ast.Node // by which the powers grow from one term to the next
	factorials bool
	weight     int // the factorials grow as n!^weight does, up to a geometric factor
	degree     int // the rest grows as n^degree does
}

// series shows that a series with no closed form converges everywhere, and
// that each of its terms is a kernel.
func (d *deriver) series(n *ast.Node) *Step {
	first, ok := term.Whole(n.Arg(2))
	s := &summand{counter: n.Arg(1), first: first, ratio: term.One}
	if !ok || n.Arg(3).Op() != ast.OpInf || !d.readSummand(s, n.Arg(0), 1) {
		return nil
	}
	step := byEach(powerSeries+", which converges everywhere", d.definite, s.kernels...)
	if step == nil || s.weight < 0 {
		return step
	}
	room := d.bounded(term.Sub(term.One, s.ratio))
	if s.factorials || !room.nonnegative || !room.nonzero && s.degree >= -1 {
		return nil
	}
	return step
}

// readSummand takes in n^power, and reports whether it is a factor of a known kind.
func (d *deriver) readSummand(s *summand, n *ast.Node, power int) bool {
	if !n.Uses(ast.UsesCounter) {
		return d.readKernel(s, n, power)
	}
	switch n.Op() {
	case ast.OpMul:
		return d.readSummand(s, n.Arg(0), power) && d.readSummand(s, n.Arg(1), power)
	case ast.OpDiv:
		return d.readSummand(s, n.Arg(0), power) && d.readSummand(s, n.Arg(1), -power)
	case ast.OpFactorial:
		slope, start := s.line(n.Arg(0))
		s.factorials, s.weight = true, s.weight+power*slope
		return slope > 0 && start >= 0
	case ast.OpPow:
		if k, ok := term.Whole(n.Arg(1)); ok {
			return 0 < k && k*max(power, -power) <= 64 && d.readSummand(s, n.Arg(0), power*k)
		}
		slope, start := s.line(n.Arg(1))
		s.ratio = term.Mul(s.ratio, term.Pow(n.Arg(0), term.Int(power*slope)))
		return slope > 0 && start >= 0 && !n.Arg(0).Uses(ast.UsesCounter) && d.readKernel(s, n.Arg(0), power)
	}
	slope, start := s.line(n)
	s.degree += power
	return slope > 0 && (start > 0 || start == 0 && power > 0)
}

func (d *deriver) readKernel(s *summand, k *ast.Node, power int) bool {
	if d.doubtful(k) != nil {
		return false
	}
	if d.constant(k) && d.sign(k).positive() {
		return true
	}
	s.kernels = append(s.kernels, d.plain(k))
	return power > 0
}

// line returns the slope of n, and its value in the first term, if n is a*index + b
// for whole a and b. Otherwise the slope is 0.
func (s *summand) line(n *ast.Node) (slope, start int) {
	at := func(i int) (int, bool) { return term.Whole(term.SetCounter(n, s.counter, term.Int(s.first+i))) }
	start, first := at(0)
	next, second := at(1)
	if !first || !second || !linear(n) {
		return 0, 0
	}
	return next - start, start
}

func linear(n *ast.Node) bool {
	switch n.Op() {
	case ast.OpAdd, ast.OpSub:
		return linear(n.Arg(0)) && linear(n.Arg(1))
	case ast.OpMul:
		return linear(n.Arg(0)) && linear(n.Arg(1)) && !(n.Arg(0).Uses(ast.UsesCounter) && n.Arg(1).Uses(ast.UsesCounter))
	}
	return n.Op() == ast.OpCounter || n.Op() == ast.OpNumber
}
