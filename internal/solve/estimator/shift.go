package estimator

import (
	"math"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A makeup says what kinds of term a kernel is the sum of, by how they take a
// shift of all points.
type makeup struct {
	constant   bool
	stationary bool // it does not change
	bilinear   bool // it changes by f(x) + g(y), as dot(x, y) does
	other      bool
}

func varies(n *ast.Node) bool { return n.Uses(ast.UsesX | ast.UsesY) }

func makeupOf(p *ast.Program) (m makeup) {
	s := shifts{map[ast.Key]bool{}, map[ast.Key]degrees{}}
	term.Summands(term.One, term.Rewrite(term.SetParams(p, p.Body()), tidy), varies, func(_, part *ast.Node) {
		switch d := s.degrees(part); {
		case !varies(part):
			m.constant = true
		case s.stationary(part):
			m.stationary = true
		case d.x <= 1 && d.y <= 1:
			m.bilinear = true
		default:
			m.other = true
		}
	})
	return m
}

// shifts remembers the answers for each subtree, since trees share them.
type shifts struct {
	still      map[ast.Key]bool
	polynomial map[ast.Key]degrees
}

// stationary reports whether n sees the points only through their difference.
func (s shifts) stationary(n *ast.Node) bool {
	still, known := s.still[n.Key()]
	if known || !varies(n) {
		return still || !varies(n)
	}
	switch n.Op() {
	case ast.OpX, ast.OpY:
		return false
	case ast.OpSub, ast.OpDist, ast.OpSqDist, ast.OpL1Dist:
		d := s.degrees(n.Arg(0))
		still = d.x+d.y == 1 && term.Swapped(n.Arg(0)).Equal(n.Arg(1))
	}
	still = still || !slices.ContainsFunc(n.Args(), func(arg *ast.Node) bool { return !s.stationary(arg) })
	s.still[n.Key()] = still
	return still
}

// degrees are those of a polynomial in x and in y. Any above 1 count as 2, and so does what is no polynomial.
type degrees struct{ x, y int }

func (s shifts) degrees(n *ast.Node) degrees {
	d, known := s.polynomial[n.Key()]
	if known || !varies(n) {
		return d
	}
	switch op := n.Op(); {
	case op == ast.OpX:
		d.x = 1
	case op == ast.OpY:
		d.y = 1
	case op == ast.OpMul || op == ast.OpDot || op == ast.OpDiv && !varies(n.Arg(1)):
		a, b := s.degrees(n.Arg(0)), s.degrees(n.Arg(1))
		d = degrees{min(a.x+b.x, 2), min(a.y+b.y, 2)}
	case slices.Contains([]ast.Op{ast.OpAdd, ast.OpSub, ast.OpNeg, ast.OpSum, ast.OpIndex, ast.OpSlice, ast.OpVector, ast.OpConcat}, op):
		for _, arg := range n.Args() {
			d = degrees{max(d.x, s.degrees(arg).x), max(d.y, s.degrees(arg).y)}
		}
	default:
		d = degrees{2, 2}
	}
	s.polynomial[n.Key()] = d
	return d
}

// centre moves data that lies far from the origin to it, if the kernel would lose
// digits there and that cannot change the model. It is for models whose weights
// sum to 0: f(x) + g(y) adds only a constant to those, which the intercept takes up.
func (t *trainer) centre() {
	const far = 100 // deviations
	if m := makeupOf(t.Program); t.Standardize || t.data.Compressed() || t.Program.Nonnegative() || !m.bilinear || m.other {
		return
	}
	s, near := standardScaling(t.data.X), true
	for j, mean := range s.Mean {
		near, s.Scale[j] = near && math.Abs(mean) <= far*s.Scale[j], 1
	}
	if !near {
		t.scale(s)
		t.notef("the data lies far from the origin, so it is centred; with this kernel that changes only the intercept and the rounding")
	}
}
