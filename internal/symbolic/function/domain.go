package function

import (
	"math"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/interval"
)

// A set is where one argument of a Special may lie.
type set uint8

const (
	anyReal set = iota
	aboveZero
	fromZero
	notZero
	offPoles // anywhere but 0, -1, -2, ...
)

// A Need says which signs an expression must have.
type Need struct {
	Of   *ast.Node
	Sign Sign
}

// A Sign is a demand on a number.
type Sign uint8

const (
	Positive Sign = iota
	Nonnegative
	Nonzero
)

// Needs returns what holds exactly where the function is defined, given that its arguments are.
func (s *Special) Needs(args ...*ast.Node) (needs []Need) {
	for i, a := range args {
		switch s.domain[i] {
		case aboveZero:
			needs = append(needs, Need{a, Positive})
		case fromZero:
			needs = append(needs, Need{a, Nonnegative})
		case notZero:
			needs = append(needs, Need{a, Nonzero})
		case offPoles:
			needs = append(needs, Need{ast.New(ast.OpMax, a, fraction(a)), Positive})
		}
	}
	return needs
}

// Defined reports whether the function is defined for all arguments within the bounds, and whether for none.
func (s *Special) Defined(args ...interval.Interval) (surely, never bool) {
	surely = true
	for i, a := range args {
		all, none := s.domain[i].holds(a)
		surely, never = surely && all, never || none
	}
	return surely, never
}

func (s set) holds(a interval.Interval) (all, none bool) {
	switch s {
	case aboveZero:
		return a.Lo > 0, a.Hi <= 0
	case fromZero:
		return a.Lo >= 0, a.Hi < 0
	case notZero:
		return !a.Has(0), a == interval.Point(0)
	case offPoles:
		hasPole := math.Ceil(a.Lo) <= min(a.Hi, 0)
		return !hasPole, hasPole && a.Lo == a.Hi
	}
	return true, false
}
