package powerseries

import (
	"errors"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/monomial"
	"github.com/kexpr/kexpr/internal/symbolic/budget"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// ErrTooLong says that a series took more than its budget.
var ErrTooLong = errors.New("the power series has too many terms")

// A SingularError names a part of a formula that is not analytic at the origin.
type SingularError struct{ Node *ast.Node }

func (e *SingularError) Error() string { return e.Node.Op().String() + " has no power series here" }

// ManyVariableCost is how much dearer a product of terms is when it has monomials to multiply.
const ManyVariableCost = 16

// An Expander works out series up to one degree. After an error it does no more work.
type Expander[T any] struct {
	ring   Ring[T]
	degree int
	budget budget.Budget // in products of terms
	done   map[ast.Key]series[T]
	err    error
}

// New returns an Expander that charges each product of terms to the budget.
func New[T any](ring Ring[T], degree int, work budget.Budget) *Expander[T] {
	return &Expander[T]{ring: ring, degree: degree, budget: work, done: map[ast.Key]series[T]{}}
}

// Terms returns the series of n in feature order.
func (e *Expander[T]) Terms(n *ast.Node) ([]Term[T], error) {
	s := e.of(n)
	if e.err != nil {
		return nil, e.err
	}
	return s.terms(), nil
}

func (e *Expander[T]) spend(cost int) bool {
	if !e.budget.Spend(cost) && e.err == nil {
		e.err = ErrTooLong
	}
	return e.err == nil
}

func (e *Expander[T]) singular(n *ast.Node) series[T] {
	if e.err == nil {
		e.err = &SingularError{n}
	}
	return nil
}

func (e *Expander[T]) of(n *ast.Node) series[T] {
	s, ok := e.done[n.Key()]
	if !ok && e.err == nil {
		s = e.expand(n).trimmed()
		e.done[n.Key()] = s
	}
	return s
}

func (e *Expander[T]) expand(n *ast.Node) series[T] {
	if !Varies(n) {
		return e.constant(n)
	}
	switch n.Op() {
	case ast.OpCounter:
		t := Term[T]{Coefficient: e.ring.Constant(term.One)}
		if i := Number(n); i > 0 {
			t.Monomial = monomial.Monomial{{Of: int32(i), To: 1}}
		}
		return series[T]{nil, {t}}[:min(2, e.degree+1)]
	case ast.OpAdd, ast.OpSub, ast.OpNeg:
		var addends []series[T]
		var signs []int
		for addend, sign := range term.Addends(n) {
			addends, signs = append(addends, e.of(addend)), append(signs, sign)
		}
		return e.sum(addends, signs)
	case ast.OpMul:
		return e.mul(e.of(n.Arg(0)), e.of(n.Arg(1)))
	case ast.OpDiv, ast.OpDiv0:
		return e.quotient(n)
	case ast.OpSqrt:
		return e.regularPower(n, e.of(n.Arg(0)), term.Ratio(1, 2))
	case ast.OpExp:
		return e.exp(e.of(n.Arg(0)))
	case ast.OpPow:
		if exponent, ok := term.Whole(n.Arg(1)); ok && exponent >= 0 {
			return e.wholePower(e.of(n.Arg(0)), exponent)
		}
		return e.regularPower(n, e.of(n.Arg(0)), n.Arg(1))
	}
	return e.function(n)
}

func (e *Expander[T]) regularPower(n *ast.Node, g series[T], exponent *ast.Node) series[T] {
	if len(g.at(0)) == 0 {
		return e.singular(n)
	}
	return e.power(g, exponent)
}

// function integrates the series of the function's derivative, whose formula may
// lead back to the function only as a sine's does.
func (e *Expander[T]) function(n *ast.Node) series[T] {
	g, row := e.of(n.Arg(0)), function.Of(n.Op())
	if !analytic(n.Op()) || e.err != nil {
		return e.singular(n)
	}
	slope := row.Derivative(n.Arg(0))
	if partner, sign := unsigned(slope); function.Of(partner.Op()) != nil {
		if back, backSign := unsigned(function.Of(partner.Op()).Derivative(partner.Arg(0))); back.Equal(n) {
			return e.pair(n.Op(), partner.Op(), sign, backSign, g)
		}
	}
	derivative := e.of(slope)
	if errors.As(e.err, new(*SingularError)) {
		e.err = &SingularError{n}
	}
	return e.antiderivative(n.Op(), derivative, g)
}

// analytic reports whether the table gives op a series: it has no kink or jump, and
// its derivatives come to an end in arithmetic, or in a function with a majorant.
func analytic(op ast.Op) bool { return analyticWithin(op, 4) }

func analyticWithin(op ast.Op, depth int) bool {
	row := function.Of(op)
	if row == nil || row.Kink || row.Derivative == nil || depth == 0 {
		return false
	}
	slope := row.Derivative(Variable(0))
	return Varies(slope) && (row.Majorant != nil || term.Find(slope, func(n *ast.Node) bool {
		switch n.Op() {
		case ast.OpCounter, ast.OpAdd, ast.OpSub, ast.OpNeg, ast.OpMul, ast.OpDiv, ast.OpPow, ast.OpSqrt, ast.OpExp:
			return false
		}
		return Varies(n) && !analyticWithin(n.Op(), depth-1)
	}) == nil)
}

func unsigned(n *ast.Node) (*ast.Node, int) {
	if n.Op() == ast.OpNeg {
		return n.Arg(0), -1
	}
	return n, 1
}

// maxShift is the highest power of a variable that a quotient may cancel.
const maxShift = 16

// quotient divides. If it has one variable, it cancels a power of that, as in sinh(s)/s.
func (e *Expander[T]) quotient(n *ast.Node) series[T] {
	if root := n.Arg(1); root.Op() == ast.OpSqrt && Varies(root) { // one recurrence, not two
		return e.mul(e.of(n.Arg(0)), e.regularPower(n, e.of(root.Arg(0)), term.Ratio(-1, 2)))
	}
	top, bottom := e.of(n.Arg(0)), e.of(n.Arg(1))
	if len(bottom.at(0)) == 0 && e.err == nil && len(term.Names(ast.OpCounter, n)) == 1 {
		further := New(e.ring, e.degree+maxShift, e.budget)
		top, bottom = further.of(n.Arg(0)), further.of(n.Arg(1))
		e.err = further.err
		for range maxShift {
			if len(top) > 0 && len(bottom) > 0 && len(top[0])+len(bottom[0]) == 0 {
				top, bottom = top.lowered(), bottom.lowered()
			}
		}
		if n.Op() == ast.OpDiv0 && len(top.at(0)) > 0 { // it jumps to 0 at the origin
			return e.singular(n)
		}
	}
	return e.mul(top, e.regularPower(n, bottom, term.Int(-1)))
}

// lowered divides s, which has one variable and no constant term, by that variable.
func (s series[T]) lowered() series[T] {
	lower := make(series[T], len(s)-1)
	for degree, f := range s[1:] {
		for _, t := range f {
			var m monomial.Monomial
			if len(t.Monomial) > 0 && degree > 0 {
				m = monomial.Monomial{{Of: t.Monomial[0].Of, To: int32(degree)}}
			}
			lower[degree] = form[T]{{m, t.Coefficient}}
		}
	}
	return lower
}
