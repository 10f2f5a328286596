package examine

import (
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
)

// WhyUndefined names an innermost part of k that is undefined at a place. Papers
// leave out the value at 0/0 or at distance 0, so there it says how to give one.
func (e *Examiner) WhyUndefined(k *ast.Node, at reference.Values) string {
	value := func(n *ast.Node) reference.Ball { return e.Value(ast.New(ast.OpSum, ast.New(ast.OpAbs, n)), at) }
	undefined := func(n *ast.Node) bool { return !n.Uses(ast.UsesCounter) && n.Op() != ast.OpInf && value(n).Undefined() }
	for i := 0; i >= 0; {
		if i = slices.IndexFunc(k.Args(), undefined); i >= 0 {
			k = k.Arg(i)
		}
	}
	text, args := fmt.Sprintf("%.200s has no value", k), k.Args()
	switch {
	case len(args) == 0 || !k.Op().ByElement() || value(args[len(args)-1]) != (reference.Ball{}):
		return text
	case k.Op() == ast.OpDiv:
		return text + "; div0(a, b) is 0 where b is, and if(b == 0, limit, a/b) gives any other limit"
	}
	return text + "; if(r == 0, limit, ...) can fill the hole"
}
