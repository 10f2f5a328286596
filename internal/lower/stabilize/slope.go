package stabilize

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Balanced is a calculus.Balancer, for normalize and for the same typed out.
func Balanced(p *ast.Program, n *ast.Node, moves func(*ast.Node) bool) (ratio, size *ast.Node) {
	const largest = 400 // each derivative repeats the parts that balancing repeats
	op := n.Op()
	if op != ast.OpNormalize && op != ast.OpMul && op != ast.OpDiv && op != ast.OpDiv0 || n.Size() > 3*largest ||
		term.Find(n, term.IsDerivative) != nil || (overflowCounter{p, map[ast.Key]int{}}).count(n) == 0 {
		return nil, nil
	}
	k, others, total, ok := n.Arg(0), term.One, true, true
	if op != ast.OpNormalize {
		k, others, total, ok = byHand(p, n)
	}
	if !ok {
		return nil, nil
	}
	b := balance(p, k)
	if !moves(b.size) && !moves(atY(b.size)) {
		return nil, nil // no large term arises, and the algebra cancels the others exactly
	}
	if ratio = term.Normalized(forSlopes(b.pair, k)); !total {
		ratio = ast.New(ast.OpDiv, ratio.Args()...)
	}
	soft := func(n *ast.Node) bool { return n.Op() == ast.OpLog && n.Arg(0).Op() == ast.OpSum }
	if term.Find(b.size, soft) != nil { // the slope of nearLargest is not exactly that of an element, so digits go as it grows
		b.size = ast.New(ast.OpIfLess, abs(b.size), term.Int(256), b.size, ast.New(ast.OpDiv, term.Zero, term.Zero))
	}
	// The size may overstate the diagonal, as that of exp(-dot(x, y)) does, and then balancing only harms.
	least := exp(ast.New(ast.OpMax, term.Neg(abs(b.size)), term.Int(-64)))
	return term.Mul(others, ratio), ast.New(ast.OpIfLess, least, atX(b.pair), b.size, term.Zero)
}

// forSlopes bounds the arguments of what balancing k has added to it.
func forSlopes(pair, k *ast.Node) *ast.Node {
	atLeast := func(n *ast.Node, least int) *ast.Node { return ast.New(ast.OpMax, n, term.Int(least)) }
	return term.Transform(pair, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		switch {
		case term.Contains(k, n):
			return n
		case n.Op() == ast.OpExp && n.Uses(ast.UsesX) != n.Uses(ast.UsesY):
			return exp(atLeast(n.Arg(0), -1<<30)) // or the sizes in a weight would join the pair's exponent, and round it
		case n.Op() == ast.OpTanh:
			const flat = 50 // further out the slope is far below rounding, and its formula overflows
			return ast.New(ast.OpTanh, atLeast(term.Neg(atLeast(term.Neg(n.Arg(0)), -flat)), -flat))
		}
		return n.Map(recur)
	})
}
