package calculus

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A derivative is worked out together with all those inside it, in three passes:
//
//  1. smoothed finds the parts that are smoother than they look, such as (1 + r)*exp(-r).
//  2. doubts marks the places that are left, where the textbook rules may fail.
//  3. applied uses those rules, so it is right wherever there is no doubt.

// A workspace holds what the passes learn of one derivative.
type workspace struct {
	p         *ast.Program
	numeric   bool // the result will be computed with, and not reasoned about
	total     bool // the result must be defined wherever the derivative is
	strict    bool // a result with a doubtful place is of no use, so none is guarded
	asWritten bool // the operand is in a form that keeps its digits, which the algebra would undo
	order     int  // of the whole derivative
	dim       int  // the number of columns, or 0 for any
	typed     *ast.Node
	lengths   *shape.System
	err       error

	profiles map[ast.Key]*profile
	joints   map[ast.Key]int  // conditionals whose branches meet, and how many derivatives agree there
	fixed    map[ast.Key]bool // the parts of a split product or a balanced kernel, which need no care
	pads     map[ast.Key]padding
	signs    map[ast.Key]algebra.Sign
	mentions map[[2]ast.Key]bool
}

func newWorkspace(p *ast.Program, numeric bool) *workspace {
	return &workspace{
		p: p, numeric: numeric, order: 1, profiles: map[ast.Key]*profile{}, joints: map[ast.Key]int{}, fixed: map[ast.Key]bool{},
		pads: map[ast.Key]padding{}, signs: map[ast.Key]algebra.Sign{}, mentions: map[[2]ast.Key]bool{},
	}
}

func isByPoint(n *ast.Node) bool { return term.IsDerivative(n) && leafOf(n.Arg(1)).Op() != ast.OpParam }

// orderOf returns how deep the derivatives in n are nested.
func orderOf(n *ast.Node) int {
	orders := map[ast.Key]int{}
	term.Rewrite(n, func(n *ast.Node) *ast.Node {
		for _, arg := range n.Args() {
			orders[n.Key()] = max(orders[n.Key()], orders[arg.Key()])
		}
		if term.IsDerivative(n) {
			orders[n.Key()] = orders[n.Arg(0).Key()] + 1
		}
		return n
	})
	return orders[n.Key()]
}

func (w *workspace) fail(n *ast.Node, format string, args ...any) *ast.Node {
	if n.Pos() == (ast.Pos{}) && w.typed != nil {
		n = w.typed
	}
	if w.err == nil {
		w.err = term.Errorf(w.p, n, format, args...)
	}
	return term.Zero
}

func (w *workspace) sign(n *ast.Node) algebra.Sign {
	s, known := w.signs[n.Key()]
	if !known {
		s = algebra.SignOf(w.p, n)
		w.signs[n.Key()] = s
	}
	return s
}

// undefined is the value, for numbers, of a derivative that does not exist or cannot be found.
var undefined = ast.New(ast.OpDiv, term.Zero, term.Zero)

// derivative works out the derivative n, which holds no normalize and no infinite series.
// Where that may not exist the result is undefined for numbers, and otherwise n itself,
// of which nothing can be proved. The second result reports whether there is such a place.
// It takes a fresh workspace.
func (w *workspace) derivative(n *ast.Node, dim int) (result *ast.Node, doubtful bool, err error) {
	if w.lengths, err = shape.Of(w.p, dim, n); err != nil {
		return nil, false, err
	}
	w.typed, w.dim, w.order = n, dim, orderOf(n)
	plain := w.withoutIdleNorms(w.withFewerPlaces(n))
	smooth := w.smoothed(plain, nil)
	doubt := w.doubts(smooth, nil)
	result = w.applied(smooth)
	if w.err == nil && result.Size() > term.MaxSize {
		w.fail(n, "this derivative is over the limit of %d operations", term.MaxSize)
	}
	if w.err != nil {
		return nil, false, w.err
	}
	if !w.numeric || len(w.profiles) == 0 || !term.Branches(result) { // a profile's series is long, and tidy as it is
		result = w.tidy(result)
	}
	if term.Is(doubt, 0) {
		return result, false, nil
	}
	if w.strict {
		return nil, true, nil
	}
	return w.guarded(plain, doubt, result, n), true, w.err
}

// guarded returns the derivative n, given a formula that is right where doubt is 0.
func (w *workspace) guarded(n, doubt, formula, typed *ast.Node) *ast.Node {
	first := w.order == 1 && n.Op() == ast.OpDiff
	switch byParam := leafOf(n.Arg(1)).Op() == ast.OpParam; {
	case w.numeric && byParam && first:
		return w.pinned(n, unless(doubt, w.fromBothSides(n), formula))
	case w.order == 1 && w.trueKink(n) && !term.Branches(formula):
		return formula // it jumps, so with no conditional it is undefined just there
	case !w.numeric:
		return unless(doubt, typed, formula)
	case first:
		return unless(doubt, w.fromBothSides(n), formula)
	}
	return w.pinned(n, unless(doubt, undefined, formula))
}

// unless returns special where doubt is not 0, and elsewhere usual.
func unless(doubt, special, usual *ast.Node) *ast.Node {
	if doubt.Op() == ast.OpIfEqual && term.Is(doubt.Arg(2), 1) && term.Is(doubt.Arg(3), 0) {
		return ast.New(ast.OpIfEqual, doubt.Arg(0), doubt.Arg(1), special, usual)
	}
	return ifZero(doubt, usual, special)
}

// pinned looks apart at equal points and at the origin, which no parameter moves. The angle
// between equal points is 0 whatever the parameters are, though acos is infinitely steep there.
func (w *workspace) pinned(n, elsewhere *ast.Node) *ast.Node {
	if holds(n, isByPoint) {
		return elsewhere
	}
	places := w.placesIn(n)
	for _, locus := range []struct{ x, y, away *ast.Node }{
		{term.X, term.X, ast.New(ast.OpL1Dist, term.X, term.Y)},
		{zerosLike(term.X), term.Y, ast.New(ast.OpSum, ast.New(ast.OpAbs, term.X))},
		{term.X, zerosLike(term.Y), ast.New(ast.OpSum, ast.New(ast.OpAbs, term.Y))},
	} {
		met := func(at place) bool {
			there := term.At(at.zero, locus.x, locus.y)
			return !there.Equal(at.zero) && !at.kinked() && algebra.Equal(w.p, there, term.Zero)
		}
		if !slices.ContainsFunc(places, met) {
			continue
		}
		inner := newWorkspace(w.p, true)
		inner.strict = true // or it would pin its own places, perhaps without end
		if there, doubtful, err := inner.derivative(w.tidyOperands(term.At(n, locus.x, locus.y)), w.dim); err == nil && !doubtful {
			elsewhere = ifZero(locus.away, there, elsewhere)
		}
	}
	return elsewhere
}

// withFewerPlaces lets the algebra remove what it can, as in sqrt(g)*sqrt(g) or abs(p)^2.
func (w *workspace) withFewerPlaces(n *ast.Node) *ast.Node {
	if before := len(w.placesIn(n)); before > 0 {
		if tidied := w.tidyOperands(n); len(w.placesIn(tidied)) < before {
			return tidied
		}
	}
	return n
}

// withoutIdleNorms writes out each norm of a scalar that keeps its sign, as in wendland(0, r), where it hides the radius.
func (w *workspace) withoutIdleNorms(n *ast.Node) *ast.Node {
	return term.Rewrite(n, func(n *ast.Node) *ast.Node {
		if n.Op() != ast.OpNorm && n.Op() != ast.OpSqNorm || n.Arg(0).IsVector() {
			return n
		} else if sign := w.sign(n.Arg(0)); !sign.Nonnegative() && !sign.Nonpositive() {
			return n
		} else if n.Op() == ast.OpNorm {
			return abs(n.Arg(0)).At(n.Pos())
		}
		return square(n.Arg(0)).At(n.Pos())
	})
}

// tidyOperands tidies the innermost operands of a chain of derivatives.
func (w *workspace) tidyOperands(n *ast.Node) *ast.Node {
	if !term.IsDerivative(n) {
		return w.tidy(n)
	}
	return ast.New(n.Op(), w.tidyOperands(n.Arg(0)), n.Arg(1)).At(n.Pos())
}

// tidy reaches into the branches of conditionals too.
func (w *workspace) tidy(n *ast.Node) *ast.Node {
	if w.asWritten {
		return n
	} else if n.Op() == ast.OpIfLess || n.Op() == ast.OpIfEqual {
		n = ast.New(n.Op(), n.Arg(0), n.Arg(1), w.tidy(n.Arg(2)), w.tidy(n.Arg(3))).At(n.Pos())
	}
	return shaped(algebra.Tidy(w.p, n), n)
}

// applied takes each derivative in n by the textbook rules, innermost first.
func (w *workspace) applied(n *ast.Node) *ast.Node {
	return term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		if f := w.profiles[n.Key()]; f != nil {
			return w.remade(f, recur)
		} else if !term.IsDerivative(n) {
			return n.Map(recur)
		}
		of := recur(n.Arg(0))
		if term.IsDerivative(n.Arg(0)) && w.mayTidy(of) {
			of = w.tidy(of) // or a high order would grow beyond all bounds
		}
		if w.err != nil || of.Size() > term.MaxSize {
			return w.fail(n, "this derivative is over the limit of %d operations", term.MaxSize)
		}
		switch d := w.by(n.Arg(1)); n.Op() {
		case ast.OpGrad:
			return shaped(d.of(of), n.Arg(1))
		case ast.OpDivergence:
			return d.divergence(of, term.One, n.Arg(1))
		default:
			return shaped(d.of(of), of)
		}
	})
}

// mayTidy reports whether nothing that the rules rely on is lost when n is written another way.
func (w *workspace) mayTidy(n *ast.Node) bool {
	const unwieldy = 2000
	if len(w.profiles)+len(w.pads)+len(w.fixed) > 0 {
		return false
	}
	return n.Size() > unwieldy || !holds(n, w.isRough)
}

// textbook returns the derivative of a scalar formula by a parameter, where the formula is smooth.
func textbook(p *ast.Program, n, by *ast.Node) *ast.Node {
	return algebra.Tidy(p, newWorkspace(p, false).by(by).of(n))
}
