package stabilize

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/internal/validity"
)

// A Unit is a normalised kernel, ready to compute.
type Unit struct {
	Value        *ast.Node
	SelfX, SelfY *ast.Node // of one point each, and equal when the points are
	Divides      bool      // Value is yet to be divided by the roots of SelfX and SelfY

	U, V *ast.Node // if not nil, it is the cosine between these, and the trees above are nil

	ZeroAtZero bool // where a divisor is 0, it is 0 and not undefined
	Bounded    bool // it is proved to lie in [-1, 1]
}

// Product returns U*V.
func (u Unit) Product() *ast.Node { return ast.New(ast.OpMul, u.U, u.V) }

// AsUnit recognises normalize, a cosine, and either of them typed out.
func AsUnit(p *ast.Program, n *ast.Node) (Unit, bool) {
	if n.Op() == ast.OpNormalize {
		k := n.Arg(0)
		if k.Op() != ast.OpExp {
			return ratio(p, ast.OpDiv0, k), true
		}
		g := k.Arg(0)
		power := term.Sub(g, term.Div(term.Add(atX(g), atY(g)), term.Two))
		if tidied := algebra.Tidy(p, power); len(summands(tidied)) <= len(summands(g)) {
			power = tidied
		}
		return Unit{Value: exp(Rewrite(p, power)), SelfX: atX(g), SelfY: atY(g), Bounded: validity.Proved(p, k)}, true
	}
	if n.Op() != ast.OpDiv && n.Op() != ast.OpDiv0 || n.IsVector() || !n.Uses(points) {
		return Unit{}, false
	}
	k := n.Arg(0)
	a, b, ok := radicands(n.Arg(1))
	if !ok {
		return Unit{}, false
	}
	if u, v, inner := innerProduct(k); inner && (isSquare(a, u) && isSquare(b, v) || isSquare(a, v) && isSquare(b, u)) {
		return cosine(n.Op(), u, v), true
	}
	if a.Uses(ast.UsesY) {
		a, b = b, a
	}
	if !areDiagonals(p, k, a, b) {
		return Unit{}, false
	}
	return ratio(p, n.Op(), k), true
}

func areDiagonals(p *ast.Program, k, a, b *ast.Node) bool {
	return k.Uses(ast.UsesX) && k.Uses(ast.UsesY) && algebra.Equal(p, a, atX(k)) && algebra.Equal(p, b, atY(k))
}

// cosine is bounded by Cauchy and Schwarz.
func cosine(divide ast.Op, u, v *ast.Node) Unit {
	return Unit{U: u, V: v, Bounded: true, ZeroAtZero: divide == ast.OpDiv0}
}

func ratio(p *ast.Program, divide ast.Op, k *ast.Node) Unit {
	const largest = 2000 // balancing repeats parts of the tree
	if u, v, inner := innerProduct(k); inner && mirrored(u, v) {
		return cosine(divide, u, v)
	}
	b := balanced{k, term.Zero}
	if k.Size() <= largest {
		b = balance(p, k)
	}
	selfX, selfY := atX(b.pair), atY(b.pair)
	if b.plain() {
		selfX, selfY = Rewrite(p, selfX), Rewrite(p, selfY)
	}
	return Unit{Value: b.pair, SelfX: selfX, SelfY: selfY, Divides: true, ZeroAtZero: divide == ast.OpDiv0, Bounded: validity.Proved(p, k)}
}

// byHand returns a product that holds a kernel and the roots of its diagonals,
// in any order, as that kernel and the other factors. It also reports whether the
// product is defined where a diagonal is 0, or none ever is.
func byHand(p *ast.Program, n *ast.Node) (k, others *ast.Node, total, ok bool) {
	if n.IsVector() || !n.Uses(ast.UsesX) || !n.Uses(ast.UsesY) || n.Size() > 2000 {
		return nil, nil, false, false
	}
	product := n
	if total = n.Op() == ast.OpDiv0; total {
		product = ast.New(ast.OpDiv, n.Args()...)
	}
	all := func(*ast.Node) bool { return true }
	times := func(product, f *ast.Node, power int) *ast.Node {
		if power < 0 {
			return term.Div(product, f)
		}
		return term.Mul(product, f)
	}
	k, others = term.One, term.One
	selfs := map[ast.Uses]*ast.Node{ast.UsesX: term.One, ast.UsesY: term.One}
	for f, power := range term.Factors(product, all) {
		radicand, halves := rootOf(f)
		if halves == 0 && power < 0 && f.Op() == ast.OpPow && f.Uses(ast.UsesX) != f.Uses(ast.UsesY) && algebra.SignOf(p, f.Arg(0)).Nonnegative() {
			radicand, halves = term.Pow(f.Arg(0), term.Mul(term.Two, f.Arg(1))), 1
		}
		switch {
		case !f.Uses(points):
			others = times(others, f, power)
		case halves*power != -1:
			k = times(k, f, power)
		default:
			for g, power := range term.Factors(radicand, func(g *ast.Node) bool { return g.Uses(ast.UsesX) && g.Uses(ast.UsesY) }) {
				side := ast.UsesX
				if g.Uses(ast.UsesY) {
					side = ast.UsesY
				}
				selfs[side] = times(selfs[side], g, power)
			}
		}
	}
	a, b := selfs[ast.UsesX], selfs[ast.UsesY]
	if term.Is(a, 1) || term.Is(b, 1) || b.Uses(ast.UsesX) {
		return nil, nil, false, false
	}
	if !areDiagonals(p, k, a, b) {
		if k, others = term.Mul(others, k), term.One; !areDiagonals(p, k, a, b) {
			return nil, nil, false, false
		}
	}
	sign := algebra.SignOf(p, a)
	ok = (sign.Nonnegative() || validity.Proved(p, k)) && (!total || !dividesByUniform(n))
	return k, others, total || sign.Positive(), ok
}

// dividesByUniform reports whether the divisor of n may be 0 for another cause than a diagonal.
func dividesByUniform(n *ast.Node) bool {
	for f := range term.Factors(n.Arg(1), isProduct) {
		if _, halves := rootOf(f); halves != 1 {
			return true
		}
	}
	return false
}

// rootOf returns a if n is a^(halves/2), with halves 1 or -1. Otherwise halves is 0.
func rootOf(n *ast.Node) (a *ast.Node, halves int) {
	switch n.Op() {
	case ast.OpSqrt:
		return n.Arg(0), 1
	case ast.OpNorm:
		return ast.New(ast.OpSqNorm, n.Arg(0)).At(n.Pos()), 1
	case ast.OpPow:
		if twice, ok := term.Whole(term.Mul(term.Two, n.Arg(1))); ok && twice*twice == 1 {
			return n.Arg(0), twice
		}
	}
	return nil, 0
}

// normalizedByHand rewrites such a product into the form that AsUnit knows.
func normalizedByHand(p *ast.Program, n *ast.Node, recur func(*ast.Node) *ast.Node) (*ast.Node, bool) {
	k, others, total, ok := byHand(p, n)
	if !ok {
		return nil, false
	}
	if k = recur(k); total {
		return term.Mul(others, cancelNormalize(p, k, n.Pos())), true
	}
	lengths := ast.New(ast.OpMul, ast.New(ast.OpSqrt, atX(k)), ast.New(ast.OpSqrt, atY(k)))
	return term.Mul(others, ast.New(ast.OpDiv, k, lengths).At(n.Pos())), true
}

// radicands returns a and b if n is sqrt(a)*sqrt(b), or sqrt(a*b) with neither below 0.
func radicands(n *ast.Node) (a, b *ast.Node, ok bool) {
	radicand := func(n *ast.Node) *ast.Node {
		if a, halves := rootOf(n); halves == 1 {
			return a
		}
		return nil
	}
	switch {
	case n.Op() == ast.OpMul:
		a, b = radicand(n.Arg(0)), radicand(n.Arg(1))
	case n.Op() == ast.OpSqrt && n.Arg(0).Op() == ast.OpMul:
		if both := n.Arg(0).Args(); squared(both[0]) != nil && squared(both[1]) != nil {
			a, b = both[0], both[1]
		}
	}
	return a, b, a != nil && b != nil
}

// squared returns u if n is its squared length, and otherwise nil.
func squared(n *ast.Node) *ast.Node {
	if u, v, ok := innerProduct(n); ok && u.Equal(v) {
		return u
	}
	if n.Op() == ast.OpSqNorm {
		return n.Arg(0)
	}
	return nil
}

func isSquare(n, u *ast.Node) bool {
	root := squared(n)
	return root != nil && root.Equal(u)
}
