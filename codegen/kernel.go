package codegen

import (
	"cmp"
	"context"
	"strings"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/backend/gofunc"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/tape"
	"github.com/kexpr/kexpr/simplify"
)

// A kernel is what the templates need to write one type, whose receiver is k.
type kernel struct {
	program *ast.Program

	Name, Prefix string
	T            string // float64 or float32
	Dim          int    // 0 for any
	Fields       []field
	Nonnegative  bool
	Symmetric    bool

	Typed, Simplified string
	Bound             []string // "name = value"
	Caveats           []string // where series converge and derivatives exist

	ParamChecks, DimChecks, Conditions []check

	Eval  string // a body
	Grad  *gradient
	Tiles tiles
}

// describe returns a kernel with what a doc comment says of it, and no code.
func (g *generator) describe(p *ast.Program, name string) *kernel {
	k := &kernel{
		program: p, Name: name, Prefix: g.draft.Prefix, T: g.floatType(), Dim: g.dim,
		Nonnegative: p.Nonnegative(), Typed: typed(p),
	}
	for _, param := range p.Params() {
		if param.Value != nil {
			k.Bound = append(k.Bound, param.Name+" = "+strings.Join(numbers(param.Value, 64), ", "))
		}
	}
	return k
}

func (g *generator) newKernel(p *ast.Program, name string) (k *kernel, err error) {
	k = g.describe(p, name)
	if k.Fields, err = g.fields(p); err != nil {
		return nil, err
	}
	if err := g.addConditions(k); err != nil {
		return nil, err
	}
	// Plain Go computes in float64 either way, so only the tiles get a tape for float32.
	t, err := lower.Kernel(p, lower.Options{Dim: g.dim, Bake: true, Symmetry: true})
	if err != nil {
		return nil, err
	}
	k.Symmetric, k.Caveats, k.Eval = t.Symmetric, t.Caveats, g.evalBody(t)
	k.addChecks(g.scope(t, "dim"))
	if g.grad {
		if k.Grad, err = g.gradient(k); err != nil {
			return nil, err
		}
	}
	k.Tiles, err = g.tiles(k)
	return k, err
}

// evalBody returns the statements that return the value of a tape for the points x and y.
func (g *generator) evalBody(t *tape.Tape) string {
	return g.scope(t, "len(x)").Body(gofunc.Result{Value: t.Outputs[0].Value})
}

// scope returns how a method of a kernel refers to the inputs of a tape.
func (g *generator) scope(t *tape.Tape, dim string) gofunc.Scope {
	s := gofunc.Scope{Tape: t, Float32: g.float32, Dim: dim, Params: []string{}}
	for _, param := range t.Params {
		s.Params = append(s.Params, "k."+fieldName(param.Name))
	}
	return s
}

// addKernel puts the type and its exported methods in the main file, and the rest in the companions.
func (g *generator) addKernel(k *kernel) error {
	return cmp.Or(render(&g.draft.Main, k, "kernel.go.tmpl"), render(&g.draft.Support, k, "checks.go.tmpl"), g.addTiles(k))
}

// Constructor returns the name of the function that fills in the defaults.
func (k *kernel) Constructor() string { return constructor(k.Name) }

// Unset lists the fields that have no default.
func (k *kernel) Unset() string {
	var names []string
	for _, f := range k.Fields {
		if f.Default == nil {
			names = append(names, f.Field)
		}
	}
	return strings.Join(names, ", ")
}

// simplified returns the simplest form of the kernel and its name if it has one,
// for the doc comment. It leaves out a formula too long to help anyone.
func simplified(ctx context.Context, p *ast.Program, dim int) (string, error) {
	const longest = 400 // nodes
	r, err := simplify.Simplify(ctx, p, simplify.Dim(dim))
	if err != nil || r.Expression.Size() > longest {
		return "", ctx.Err()
	}
	if r.Kernel == nil {
		return r.Expression.String(), nil
	}
	return r.Expression.String() + "\n= " + r.Kernel.String(), nil
}
