package grammar

import (
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/kexpr/kexpr/ast"
)

const conditionalForm = "if(a < b, then, else)"

// comparisons reduces the six to the two that trees have. Both sides are defined, so a >= b is "not a < b".
var comparisons = map[string]struct {
	op               ast.Op
	swapped, negated bool
}{
	"<":  {ast.OpIfLess, false, false},
	">":  {ast.OpIfLess, true, false},
	">=": {ast.OpIfLess, false, true},
	"<=": {ast.OpIfLess, true, true},
	"==": {ast.OpIfEqual, false, false},
	"!=": {ast.OpIfEqual, false, true},
}

func strayComparison(pos lexer.Position) *ast.Error {
	return errorAt(pos, "a comparison is not a number, and stands only alone at the start of %s", conditionalForm)
}

func (r *resolver) conditional(call *name, args []*argument, s *scope) *ast.Node {
	if len(args) != 3 {
		fail(call.Pos, "%s takes 3 arguments, not %d", conditionalForm, len(args))
	}
	refuseNames(call, args)
	a, b := r.sum(args[0].Value, s), r.sum(args[0].Compared.Right, s)
	then, otherwise := r.sum(args[1].Value, s), r.sum(args[2].Value, s)
	test := comparisons[args[0].Compared.Operator]
	if test.swapped {
		a, b = b, a
	}
	if test.negated {
		then, otherwise = otherwise, then
	}
	return r.build(call.Pos, s, test.op, a, b, then, otherwise)
}
