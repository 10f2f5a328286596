package stabilize

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Chord rewrites the half chord between two places as greatcircle has it, and returns nil for any other tree.
// Its eastward part is small next to a pole and across the date line, where a sum of degrees near 180 or 360
// would round. So it takes the latitudes from the nearer pole, and the longitudes the shorter way round.
// The result hides its symmetry from the algebra, so it is no part of [Rewrite].
func Chord(n *ast.Node) *ast.Node {
	if n.Op() != ast.OpNorm || n.Arg(0).Op() != ast.OpVector || len(n.Arg(0).Args()) != 2 {
		return nil
	}
	north, east := n.Arg(0).Arg(0), n.Arg(0).Arg(1)
	if east.Op() != ast.OpMul {
		return nil
	}
	latitudes, longitudes := degreesIn(east.Arg(0), ast.OpCos, ast.OpAdd), degreesIn(east.Arg(1), ast.OpSin, ast.OpSub)
	if latitudes == nil || longitudes == nil {
		return nil
	}
	right, half, turn := term.Int(90), term.Int(180), term.Int(360)
	fromPole := func(op ast.Op) *ast.Node {
		return ast.New(ast.OpAdd, ast.New(op, right, latitudes.Arg(0)), ast.New(op, right, latitudes.Arg(1)))
	}
	u, v := longitudes.Arg(0), longitudes.Arg(1)
	apart := ast.New(ast.OpIfLess, half, longitudes, term.Sub(term.Sub(u, turn), v),
		ast.New(ast.OpIfLess, longitudes, term.Neg(half), term.Sub(u, term.Sub(v, turn)), longitudes))
	halfSine := func(degrees *ast.Node) *ast.Node {
		return ast.New(ast.OpSin, term.Div(term.Mul(term.Pi, degrees), turn))
	}
	east = term.Mul(halfSine(ast.New(ast.OpMin, fromPole(ast.OpSub), fromPole(ast.OpAdd))), halfSine(apart))
	return ast.New(ast.OpNorm, ast.New(ast.OpVector, north, east)).At(n.Pos())
}

// degreesIn returns d if n is wave(pi*d/360) and d has the operation op, and otherwise nil.
func degreesIn(n *ast.Node, wave, op ast.Op) *ast.Node {
	if n.Op() != wave || n.Arg(0).Op() != ast.OpDiv || !term.Is(n.Arg(0).Arg(1), 360) {
		return nil
	}
	if top := n.Arg(0).Arg(0); top.Op() == ast.OpMul && top.Arg(0).Op() == ast.OpPi && top.Arg(1).Op() == op {
		return top.Arg(1)
	}
	return nil
}
