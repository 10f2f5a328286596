package function

import (
	"math"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/interval"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A Span is a stretch of the real line.
type Span struct {
	Lo, Hi float64
	Open   bool // the ends are left out
	InPi   bool // the ends are multiples of pi, which those of a domain may not be
}

// Hull returns an interval that holds the span.
func (s Span) Hull() interval.Interval {
	if s.InPi {
		return interval.Interval{Lo: s.Lo, Hi: s.Hi}.Mul(interval.Pi)
	}
	return interval.Interval{Lo: s.Lo, Hi: s.Hi}
}

// Has reports whether v lies in a domain.
func (s Span) Has(v float64) bool {
	return s.Lo < v && v < s.Hi || (v == s.Lo || v == s.Hi) && (!s.Open || math.IsInf(v, 0))
}

// Margins returns how far a is inside each finite end of a domain. It lies in
// the domain where all are above 0 or, unless that is Open, equal to it.
func (s Span) Margins(a *ast.Node) (margins []*ast.Node) {
	if s.Lo > -inf {
		margins = append(margins, term.Add(term.Decimal(0-s.Lo), a))
	}
	if s.Hi < inf {
		margins = append(margins, term.Sub(term.Decimal(s.Hi), a))
	}
	return margins
}

// A Set is where a number may lie.
type Set uint8

const (
	anyReal Set = iota
	AboveZero
	FromZero
	NotZero
	offPoles // anywhere but 0, -1, -2, ...
)

func (s Set) holds(a interval.Interval) (all, none bool) {
	switch s {
	case AboveZero:
		return a.Lo > 0, a.Hi <= 0
	case FromZero:
		return a.Lo >= 0, a.Hi < 0
	case NotZero:
		return !a.Has(0), a == interval.Point(0)
	case offPoles:
		hasPole := math.Ceil(a.Lo) <= min(a.Hi, 0)
		return !hasPole, hasPole && a.Lo == a.Hi
	}
	return true, false
}

// A Need says that an expression lies in one of the exported sets.
type Need struct {
	Of *ast.Node
	In Set
}

// Needs returns what holds exactly where the call n is defined, given that its arguments are. For any other node it returns nil.
func Needs(n *ast.Node) (needs []Need) {
	if row := table[n.Op()]; row != nil {
		in := FromZero
		if row.Domain.Open {
			in = AboveZero
		}
		for _, margin := range row.Domain.Margins(n.Arg(0)) {
			needs = append(needs, Need{margin, in})
		}
	} else if s := specials[n.Op()]; s != nil {
		for i, in := range s.domain {
			if a := n.Arg(i); in == offPoles {
				needs = append(needs, Need{term.Folded(ast.New(ast.OpMax, a, fraction(a))), AboveZero})
			} else if in != anyReal {
				needs = append(needs, Need{term.Folded(a), in})
			}
		}
	}
	return needs
}

// Defined reports whether the function op is defined for all arguments within the bounds, and whether for none.
func Defined(op ast.Op, args ...interval.Interval) (surely, never bool) {
	if row := table[op]; row != nil {
		low, high := row.Domain.Has(args[0].Lo), row.Domain.Has(args[0].Hi)
		return low && high, !low && args[0].Lo >= row.Domain.Hi || !high && args[0].Hi <= row.Domain.Lo
	}
	surely = true
	for i, a := range args {
		all, none := specials[op].domain[i].holds(a)
		surely, never = surely && all, never || none
	}
	return surely, never
}
