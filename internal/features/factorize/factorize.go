// Package factorize writes a kernel as a sum of parts
//
//	factor(x) * factor(y) * core(s0, s1, ...)
//
// where each variable of the core is an inner product of functions of one point.
// A power series of the core then gives the kernel's features.
package factorize

import (
	"cmp"
	"context"
	"errors"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/budget"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/sample"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A Part is one addend of a kernel. Variable i of its Core stands for the sum of
// Weight*Lift(x)*Lift(y) over the coordinates in group i.
type Part struct {
	Factor      *ast.Node
	Core        *ast.Node
	Coordinates []Coordinate
}

// A Coordinate is a lift, which is a scalar function of x, with a weight that is not negative.
type Coordinate struct {
	Lift, Weight *ast.Node
	Group        int
}

// An Error says which piece of a kernel keeps it from being factorized, and why.
type Error struct {
	Node   *ast.Node
	Reason string
}

func (e *Error) Error() string { return e.Reason }

// A Reading says what to make of a lift that is a product of columns, as in dot(x^2, y^2).
type Reading bool

const (
	AsCoordinate Reading = false // it has degree 1
	AsMonomial   Reading = true  // it has the degree of the product, and merges with its equals
)

// Parts factorizes the kernel k, which Prepare or Plain has returned.
func (v Vectors) Parts(ctx context.Context, k *ast.Node, reading Reading) (parts []Part, err error) {
	// The walk recurses deeply and has one way to fail, so it unwinds as go/parser does.
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *Error:
			parts, err = nil, fault
		case overBudget:
			parts, err = nil, cmp.Or(ctx.Err(), ErrTooLong)
		default:
			panic(fault)
		}
	}()
	v.lengths = v.lengths.Clone()
	s := &factorizer{
		Vectors: v, reading: reading, at: v.probe(), budget: budget.New(ctx, mostSteps),
		done: map[ast.Key]value{}, tidied: map[ast.Key]*ast.Node{}, liftIDs: map[ast.Key]int{},
	}
	for _, addend := range s.symmetric(s.walk(k), k) {
		parts = append(parts, s.part(addend))
	}
	return parts, nil
}

type factorizer struct {
	Vectors
	reading Reading
	budget  budget.Budget
	at      *sample.Probe
	done    map[ast.Key]value
	tidied  map[ast.Key]*ast.Node
	lifts   []*ast.Node
	liftIDs map[ast.Key]int
	forms   []form // what the variables of the cores stand for
}

// Equal is that of Vectors, with one probe for all comparisons.
func (s *factorizer) Equal(a, b *ast.Node) bool {
	if !a.Equal(b) {
		s.spend(1 + min(a.Size()+b.Size(), mostPerQuestion))
	}
	return s.equal(a, b, s.at)
}

// ErrTooLong says that taking a kernel apart took more than its budget.
var ErrTooLong = errors.New("taking the kernel apart is over the limit on work")

// A step takes a few microseconds. The budget allows a Gaussian of the most columns.
const (
	mostSteps       = 5_000_000
	mostPerQuestion = 10_000 // the algebra has a budget of its own
)

type overBudget struct{}

func (s *factorizer) spend(steps int) {
	if !s.budget.Spend(steps) {
		panic(overBudget{})
	}
}

const notSelected = "an index in it is not plainly a whole number"

func fail(n *ast.Node, reason string) { panic(&Error{n, reason}) }

// tidy remembers its answers, since many columns ask the same questions.
func (s *factorizer) tidy(n *ast.Node) *ast.Node {
	if s.tidied[n.Key()] == nil {
		s.spend(min(n.Size(), mostPerQuestion))
		s.tidied[n.Key()] = s.lengths.WithDims(Shortest(s.Program, n))
	}
	return s.tidied[n.Key()]
}

// Shortest is algebra.Tidy, which it spares what is plainly simple.
func Shortest(p *ast.Program, n *ast.Node) *ast.Node {
	if n = term.Folded(n); n.Size() == 1 || isColumn(n) {
		return n
	}
	return algebra.Tidy(p, n)
}

func (s *factorizer) walk(n *ast.Node) value {
	s.spend(1)
	v, ok := s.done[n.Key()]
	if !ok {
		for _, t := range s.factorize(n) {
			v = append(v, t.settled())
		}
		s.done[n.Key()] = v
	}
	return v
}

func (s *factorizer) factorize(n *ast.Node) value {
	if !n.Uses(ast.UsesX) || !n.Uses(ast.UsesY) {
		return value{onePoint(n)}
	}
	switch n.Op() {
	case ast.OpAdd, ast.OpSub, ast.OpNeg:
		var addends value
		for addend, sign := range term.Addends(n) {
			addends = append(addends, s.walk(addend).times(term.Int(sign))...)
		}
		return s.sum(addends)
	case ast.OpMul:
		if n.Arg(0).Equal(n.Arg(1)) {
			return s.power(n, n.Arg(0), term.Two)
		}
		return s.multiply(n, s.walk(n.Arg(0)), s.walk(n.Arg(1)))
	case ast.OpDiv, ast.OpDiv0:
		return s.divide(n, s.walk(n.Arg(0)), s.walk(n.Arg(1)))
	case ast.OpPow:
		return s.power(n, n.Arg(0), term.Folded(n.Arg(1)))
	case ast.OpSqrt:
		return s.power(n, n.Arg(0), term.Ratio(1, 2))
	case ast.OpNormalize:
		return s.normalize(n)
	case ast.OpIndex:
		element := s.lengths.Selected(n)
		if element == nil {
			fail(n, notSelected)
		}
		return s.walk(element)
	case ast.OpSum, ast.OpProd:
		return s.reduce(n)
	case ast.OpIfEqual: // a weight of 0 makes a hole of the whole domain
		if s.Equal(n.Arg(0), n.Arg(1)) {
			return s.walk(n.Arg(2))
		}
	case ast.OpSqNorm:
		if left, right, ok := apart(n.Arg(0)); ok {
			return s.walk(squaredSum(left, right).At(n.Pos()))
		}
	}
	if plain := cmp.Or(term.Definition(n), calculus.WithoutHole(s.Program, n)); plain != nil {
		return s.walk(plain)
	}
	return s.function(n)
}

// reduce works out a sum or a product over elements. A function of x times the
// same function of y is then a coordinate, as it is in an inner product.
func (s *factorizer) reduce(n *ast.Node) value {
	var addends value
	product := value{constant(term.One)}
	s.spend(s.lengths.Len(n.Arg(0)))
	elements := s.lengths.Elements(n.Arg(0))
	if len(elements) == 0 {
		fail(n, notSelected)
	}
	counts := map[ast.Key]int{}
	for _, element := range elements {
		counts[element.Key()]++
	}
	for _, element := range elements {
		count := counts[element.Key()]
		if count == 0 {
			continue
		}
		v := s.asCoordinates(s.walk(element))
		if n.Op() == ast.OpSum {
			addends = append(addends, v.times(term.Int(count))...)
			delete(counts, element.Key())
		} else {
			product = s.multiply(n, product, s.sum(v))
		}
	}
	if n.Op() == ast.OpProd {
		return product
	}
	total := s.sum(addends)
	for i := range total {
		total[i].core = s.collapsed(total[i].core)
	}
	return total
}

func (s *factorizer) normalize(n *ast.Node) value {
	length := ast.New(ast.OpSqrt, term.At(n.Arg(0), term.X, term.X))
	scale := ast.New(ast.OpDiv0, term.One, s.tidy(length))
	if algebra.SignOf(s.Program, length).Positive() {
		scale = s.tidy(term.Div(term.One, length))
	}
	c, scale := splitConstant(scale)
	return s.multiply(n, s.walk(n.Arg(0)), value{{scale, scale, term.Mul(c, c)}})
}

// apart splits a vector into a function of x plus a function of y.
func apart(n *ast.Node) (left, right *ast.Node, ok bool) {
	if !n.Uses(ast.UsesX) || !n.Uses(ast.UsesY) {
		return nil, nil, false
	}
	switch op := n.Op(); op {
	case ast.OpAdd, ast.OpSub:
		left, right = n.Arg(0), n.Arg(1)
		if left.Uses(ast.UsesY) && right.Uses(ast.UsesX) && op == ast.OpSub {
			left, right = term.Neg(right), term.Neg(left)
		} else if left.Uses(ast.UsesY) {
			left, right = right, left
		}
		if op == ast.OpSub {
			right = term.Neg(right)
		}
		return left, right, !left.Uses(ast.UsesY) && !right.Uses(ast.UsesX) && left.IsVector() == right.IsVector()
	case ast.OpMul, ast.OpDiv:
		moving, scale := n.Arg(0), n.Arg(1)
		if op == ast.OpMul && isConstant(moving) {
			moving, scale = scale, moving
		}
		if left, right, ok = apart(moving); ok && isConstant(scale) {
			return scaledInside(op, left, scale), scaledInside(op, right, scale), true
		}
	}
	return nil, nil, false
}

// scaledInside scales n, and keeps a minus sign outside.
func scaledInside(op ast.Op, n, scale *ast.Node) *ast.Node {
	if n.Op() == ast.OpNeg {
		return term.Neg(ast.New(op, n.Arg(0), scale))
	}
	return ast.New(op, n, scale)
}

// squaredSum returns sqnorm(a + b) multiplied out.
func squaredSum(a, b *ast.Node) *ast.Node {
	square := func(v *ast.Node) *ast.Node {
		c, rest := splitConstant(v)
		return term.Mul(term.Pow(c, term.Two), ast.New(ast.OpSqNorm, rest))
	}
	return term.Add(term.Add(square(a), square(b)), term.Mul(term.Two, ast.New(ast.OpDot, a, b)))
}
