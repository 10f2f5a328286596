package validity

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A summand is the term of an infinite series, read as a product of kernels to
// growing powers, of kernels up to 1, of factorials, and of factors that grow as the index does.
type summand struct {
	counter *ast.Node
	first   int

	kernels    []*ast.Node
	ratio      *ast.Node // by which the powers grow from one term to the next
	factorials bool
	weight     int // the factorials grow as n!^weight does, up to a geometric factor
	degree     int // the rest grows as n^degree does
}

// series shows that a series that is not written out converges everywhere, and
// that each of its terms is a kernel.
func (p *prover) series(n *ast.Node) *Step {
	first, ok := term.Whole(n.Arg(2))
	s := &summand{counter: n.Arg(1), first: first, ratio: term.One}
	finite := whole(n.Arg(3))
	if !ok || !finite && n.Arg(3).Op() != ast.OpInf || !p.readSummand(s, n.Arg(0), 1) {
		return nil
	}
	if finite {
		return byEach("a sum whose every term is a kernel", p.definite, s.kernels...)
	}
	step := byEach(powerSeries+", which converges everywhere", p.definite, s.kernels...)
	if step == nil || s.weight < 0 {
		return step
	}
	room := p.bounded(term.Sub(term.One, s.ratio))
	if s.factorials || !room.Nonnegative() || !room.Nonzero() && s.degree >= -1 {
		return nil
	}
	return step
}

// readSummand takes in n^power, and reports whether it is a factor of a known kind.
func (p *prover) readSummand(s *summand, n *ast.Node, power int) bool {
	if !n.Uses(ast.UsesCounter) {
		return p.readKernel(s, n, power)
	}
	if op := n.Op(); p.paired(n) && op != ast.OpMul && op != ast.OpDiv && (op != ast.OpPow || n.Arg(0).Uses(ast.UsesCounter)) {
		return power > 0 && p.boundedKernels(s, n)
	}
	switch n.Op() {
	case ast.OpMul:
		return p.readSummand(s, n.Arg(0), power) && p.readSummand(s, n.Arg(1), power)
	case ast.OpDiv:
		return p.readSummand(s, n.Arg(0), power) && p.readSummand(s, n.Arg(1), -power)
	case ast.OpFactorial:
		slope, start := s.line(n.Arg(0))
		s.factorials, s.weight = true, s.weight+power*slope
		return slope > 0 && start >= 0
	case ast.OpPow:
		if k, ok := term.Whole(n.Arg(1)); ok {
			return 0 < k && k*max(power, -power) <= 64 && p.readSummand(s, n.Arg(0), power*k)
		}
		slope, start := s.line(n.Arg(1))
		s.ratio = term.Mul(s.ratio, term.Pow(n.Arg(0), term.Int(power*slope)))
		return slope > 0 && start >= 0 && !n.Arg(0).Uses(ast.UsesCounter) && p.readKernel(s, n.Arg(0), power)
	}
	slope, start := s.line(n)
	s.degree += power
	return slope > 0 && (start > 0 || start == 0 && power > 0)
}

// boundedKernels reports whether n is, in every term, a kernel that is at most 1.
func (p *prover) boundedKernels(s *summand, n *ast.Node) bool {
	inner, later := p.withLaterIndex(term.Int(s.first))
	for _, index := range []*ast.Node{term.Int(s.first), later} {
		k := term.SetCounter(n, s.counter, index)
		inner.sample = inner.sampleFor(k)
		if inner.doubtful(k) != nil || inner.definite(inner.plain(k)) == nil || !inner.within(k, term.One) {
			return false
		}
	}
	return true
}

// withLaterIndex returns a prover, and what stands there for any whole number
// above first. The length of a new vector is the only symbol known to be whole.
func (p *prover) withLaterIndex(first *ast.Node) (*prover, *ast.Node) {
	inner, v := p.withParam(ast.Param{Name: "n", Vector: true})
	return inner, term.Add(first, ast.New(ast.OpDim, v))
}

// doubtfulTerm returns an infinite series in n whose later terms are not shown to be
// defined everywhere, or nil. A closed form says nothing of them.
func (p *prover) doubtfulTerm(n *ast.Node) *ast.Node {
	for series := range term.All(n) {
		if series.Op() != ast.OpSeries || series.Arg(3).Op() != ast.OpInf {
			continue
		}
		inner, later := p.withLaterIndex(series.Arg(2))
		k, _, err := calculus.Resolve(inner.program, term.SetCounter(series.Arg(0), series.Arg(1), later))
		if err != nil {
			return series
		}
		k = p.bind(k)
		if inner.sample = inner.sampleFor(k); inner.doubtful(k) != nil {
			return series
		}
	}
	return nil
}

func (p *prover) readKernel(s *summand, k *ast.Node, power int) bool {
	if p.doubtful(k) != nil {
		return false
	}
	if p.constant(k) && p.sign(k).Positive() {
		return true
	}
	s.kernels = append(s.kernels, p.plain(k))
	return power > 0
}

// line returns the slope of n, and its value in the first term, if n is a*index + b
// for whole a and b. Otherwise the slope is 0.
func (s *summand) line(n *ast.Node) (slope, start int) {
	at := func(i int) (int, bool) { return term.Whole(term.SetCounter(n, s.counter, term.Int(s.first+i))) }
	start, first := at(0)
	next, second := at(1)
	if !first || !second || !term.Linear(n) {
		return 0, 0
	}
	return next - start, start
}
