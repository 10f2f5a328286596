package codegen

import (
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/backend/gofunc"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/internal/tape"
)

// A check makes a method return an error.
type check struct {
	Setup        string // statements
	Fails, Error string // expressions
}

// addChecks sorts what the lengths must satisfy by whether it concerns the points.
func (k *kernel) addChecks(s gofunc.Scope) {
	for _, c := range s.Tape.Checks {
		have, want, fails := s.Index(c.Have), s.Index(c.Want), "!="
		if c.AtLeast {
			fails = "<"
		}
		written := check{
			Fails: fmt.Sprintf("%v %s %v", have, fails, want),
			Error: fmt.Sprintf("fmt.Errorf(%q, %v, %v)", "kernel "+k.Name+": "+c.Message, have, want),
		}
		list := &k.ParamChecks
		if slices.ContainsFunc([]tape.Length{c.Have, c.Want}, func(l tape.Length) bool { return !l.Known() && l.Var == 0 }) {
			list = &k.DimChecks
		}
		if !slices.ContainsFunc(*list, func(c check) bool { return c.Fails == written.Fails }) {
			*list = append(*list, written)
		}
	}
}

// addConditions lets Validate check that each series converges, where the
// parameters alone decide it. Elsewhere the kernel is NaN when one does not.
func (g *generator) addConditions(k *kernel) error {
	p := k.program
	_, conditions, err := calculus.Resolve(p, p.Body())
	if err != nil {
		return err
	}
	for _, c := range conditions {
		margin, relation := margin(c)
		if margin = term.SetParams(p, margin); margin.Uses(ast.UsesX | ast.UsesY | ast.UsesDim) {
			continue
		}
		needs := fmt.Sprintf("converges only where %v %s 0", c.Value, relation)
		if !margin.Uses(ast.UsesParam) {
			if v, err := reference.Constant(margin); err != nil || v[0] < 0 || c.Strict && v[0] == 0 {
				return term.Errorf(p, c.Series, "this series %s", needs)
			}
			continue
		}
		t, err := lower.Scalars(p, []*ast.Node{margin}, lower.Options{Dim: g.dim, Bake: true})
		if err != nil {
			return err
		}
		s := g.scope(t, "dim")
		k.addChecks(s)
		setup, value := s.Value(t.Outputs[0].Value)
		k.Conditions = append(k.Conditions, check{
			setup, fmt.Sprintf("!(%s %s 0)", value, relation),
			fmt.Sprintf("errors.New(%q)", fmt.Sprintf("kernel %s: the series at %v %s", k.Name, c.Series.Pos(), needs)),
		})
	}
	return nil
}

// margin returns a scalar that stands in the relation to 0 just when c holds.
func margin(c calculus.Condition) (n *ast.Node, relation string) {
	switch v := c.Value; {
	case c.Strict && v.IsVector():
		return ast.New(ast.OpProd, ast.New(ast.OpDiv0, ast.New(ast.OpMax, v, term.Zero), v)), ">"
	case c.Strict:
		return v, ">"
	case v.IsVector():
		return ast.New(ast.OpSum, ast.New(ast.OpMin, v, term.Zero)), ">="
	}
	return c.Value, ">="
}
