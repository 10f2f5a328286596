package grammar

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

var builtins = func() map[string]ast.Op {
	byName := map[string]ast.Op{}
	for _, op := range ast.Functions() {
		byName[op.String()] = op
	}
	return byName
}()

// call looks among the program's functions, then the named kernels, then the built-in ones.
func (r *resolver) call(n *name, args []*argument, s *scope) *ast.Node {
	r.spend(s.place(n.Pos))
	for i, arg := range args {
		if arg.Compared != nil && (n.Text != "if" || i > 0) {
			panic(strayComparison(arg.Compared.Pos))
		}
	}
	if len(args) > 0 && args[0].Compared != nil { // no let takes a comparison, so none hides this
		return r.conditional(n, args, s)
	}
	if let := r.lets[n.Text]; let != nil && let.Function && s.prelude == nil {
		return r.body(let, n, r.bind(let, n, args, s, &scope{}))
	}
	if let := prelude()[n.Text]; let != nil {
		at := s.place(n.Pos)
		return r.body(let, n, r.bind(let, n, args, s, &scope{prelude: &at}))
	}
	if op, ok := builtins[n.Text]; ok {
		return r.builtin(op, n, args, s)
	}
	if n.Text == "if" {
		fail(n.Pos, "if starts with a comparison: %s", conditionalForm)
	}
	if r.lets[n.Text] != nil || r.params[n.Text] != nil || s.locals[n.Text] != nil || constants[n.Text] != nil {
		fail(n.Pos, "%s is not a function; a product needs its *, and an index its [ ]", n.Text)
	}
	known := slices.Concat(slices.Sorted(maps.Keys(r.lets)), slices.Sorted(maps.Keys(builtins)), slices.Sorted(maps.Keys(prelude())))
	panic(errorAt(n.Pos, "unknown function %s%s", n.Text, suggest(n.Text, known)))
}

func (r *resolver) body(let *letDecl, at *name, inner *scope) *ast.Node {
	switch {
	case slices.Contains(r.calling, let):
		fail(at.Pos, "%s is defined in terms of itself, and there is no recursion", at.Text)
	case len(r.calling) == maxCallDepth:
		fail(at.Pos, "lets nest deeper than the limit of %d", maxCallDepth)
	}
	r.calling = append(r.calling, let)
	defer func() { r.calling = r.calling[:len(r.calling)-1] }()
	return r.sum(let.Body, inner)
}

// bind fills inner with the arguments of a call made in outer.
func (r *resolver) bind(let *letDecl, call *name, args []*argument, outer, inner *scope) *scope {
	formals := make([]string, len(let.Formals))
	for i, f := range let.Formals {
		formals[i] = f.Name.Text
	}
	signature := fmt.Sprintf("%s(%s)", call.Text, strings.Join(formals, ", "))

	inner.locals = map[string]*local{}
	for i, arg := range args {
		formal, value := "", arg.Value
		switch label := arg.Value.bareName(); {
		case arg.Named != nil && label == nil:
			fail(arg.Value.Pos, "expected the name of an argument before the =")
		case arg.Named != nil && !slices.Contains(formals, label.Text):
			fail(label.Pos, "%s has no argument named %s%s", signature, label.Text, suggest(label.Text, formals))
		case arg.Named != nil:
			formal, value = label.Text, arg.Named
		case i > 0 && args[i-1].Named != nil:
			fail(arg.Value.Pos, "arguments without a name come before those with one")
		case i >= len(formals):
			fail(arg.Value.Pos, "%s takes at most %s, not %d", signature, arguments(len(formals)), len(args))
		default:
			formal = formals[i]
		}
		if inner.locals[formal] != nil {
			fail(arg.Value.Pos, "%s is given %s twice", signature, formal)
		}
		inner.locals[formal] = &local{value: r.sum(value, outer)}
	}
	for _, f := range let.Formals {
		if inner.locals[f.Name.Text] == nil {
			if f.Default == nil {
				fail(call.Pos, "%s needs its argument %s", signature, f.Name.Text)
			}
			inner.locals[f.Name.Text] = &local{fallback: f.Default, home: inner}
		}
	}
	return inner
}

func arguments(count int) string {
	if count == 1 {
		return "1 argument"
	}
	return fmt.Sprintf("%d arguments", count)
}

func refuseNames(call *name, args []*argument) {
	for _, arg := range args {
		if arg.Named != nil {
			fail(arg.Value.Pos, "the arguments of %s have no names", call.Text)
		}
	}
}

func (r *resolver) builtin(op ast.Op, call *name, args []*argument, s *scope) *ast.Node {
	chains := (op == ast.OpMin || op == ast.OpMax) && len(args) > 2
	if !op.Takes(len(args)) && !chains {
		wanted := 1
		for !op.Takes(wanted) {
			wanted++
		}
		fail(call.Pos, "%v takes %s, not %d", op, arguments(wanted), len(args))
	}
	refuseNames(call, args)
	switch op {
	case ast.OpSeries:
		return r.series(call, args, s)
	case ast.OpNormalize:
		s = &scope{locals: s.locals, prelude: s.prelude, normalizing: call}
	}
	values := make([]*ast.Node, len(args))
	for i, arg := range args {
		values[i] = r.sum(arg.Value, s)
	}
	for chains && len(values) > 2 {
		values[1] = r.build(call.Pos, s, op, values[:2]...)
		values = values[1:]
	}
	return r.build(call.Pos, s, op, values...)
}

// series resolves the term under a name that nobody can type, so that nothing is
// captured, and then gives the index the nearest name that is free there.
func (r *resolver) series(call *name, args []*argument, s *scope) *ast.Node {
	index := args[1].Value.bareName()
	if index == nil {
		fail(args[1].Value.Pos, "the second argument of series names its index, as in series(term, n, 0, inf)")
	}
	r.counters++
	hidden := ast.NewCounter(fmt.Sprint("#", r.counters))
	inner := *s
	inner.locals = map[string]*local{}
	maps.Copy(inner.locals, s.locals)
	inner.locals[index.Text] = &local{value: hidden}
	summand := r.sum(args[0].Value, &inner)
	r.built += summand.Size()

	taken := term.Names(ast.OpParam, summand)
	maps.Copy(taken, term.Names(ast.OpCounter, summand))
	free := index.Text
	for i := 1; taken[free] || constants[free] != nil; i++ {
		free = fmt.Sprint(index.Text, i)
	}
	counter := ast.NewCounter(free)
	lo, hi := term.Folded(r.sum(args[2].Value, s)), term.Folded(r.sum(args[3].Value, s))
	return r.build(call.Pos, s, ast.OpSeries, term.SetCounter(summand, hidden, counter), counter, lo, hi)
}
