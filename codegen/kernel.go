package codegen

import (
	"context"
	"embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/gofunc"
	"github.com/kexpr/kexpr/internal/tape"
)

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"comment": commentBlock,
	"quote":   strconv.Quote,
}).ParseFS(templateFiles, "templates/*.tmpl"))

// render appends a template's text to a draft.
func render[T any](draft *string, name string, data T) error {
	var text strings.Builder
	err := templates.ExecuteTemplate(&text, name, data)
	*draft += "\n" + text.String()
	return err
}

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

	ParamChecks, DimChecks []check
	Eval                   string // a body
	Grad                   *gradient
	Tiles                  tiles
}

// A check is a condition under which a method fails.
type check struct {
	Fails string // a Go expression
	Error string // another
}

func (g *generator) newKernel(p *ast.Program, name string) (k *kernel, err error) {
	k = &kernel{
		program: p, Name: name, Prefix: g.draft.Prefix, T: g.floatType(), Dim: g.dim,
		Nonnegative: p.Nonnegative(), Typed: typed(p),
	}
	if k.Fields, err = g.fields(p); err != nil {
		return nil, err
	}
	for _, param := range p.Params() {
		if param.Value != nil {
			k.Bound = append(k.Bound, param.Name+" = "+strings.Join(numbers(param.Value, 64), ", "))
		}
	}
	// Plain Go computes in float64 either way, so only the tiles get a tape for float32.
	t, err := tape.Lower(p, tape.Options{Dim: g.dim, Bake: true})
	if err != nil {
		return nil, err
	}
	k.Symmetric = t.Symmetric
	k.Eval = g.scope(t, "len(x)").Body(gofunc.Result{Value: t.Outputs[0].Value})
	k.addChecks(g.scope(t, "dim"))
	if g.grad {
		if k.Grad, err = g.gradient(k); err != nil {
			return nil, err
		}
	}
	k.Tiles, err = g.tiles(p)
	return k, err
}

// scope returns how a method of a kernel refers to the inputs of a tape.
func (g *generator) scope(t *tape.Tape, dim string) gofunc.Scope {
	s := gofunc.Scope{Tape: t, Float32: g.float32, Dim: dim, Params: []string{}}
	for _, param := range t.Params {
		s.Params = append(s.Params, "k."+fieldName(param.Name))
	}
	return s
}

// addKernel puts the type and its exported methods in draft, and the rest in the companions.
func (g *generator) addKernel(k *kernel, draft *string) error {
	if err := render(draft, "kernel.go.tmpl", k); err != nil {
		return err
	}
	return render(&g.draft.Support, "support.go.tmpl", k)
}

// addChecks sorts what the lengths must satisfy by whether it concerns the points.
func (k *kernel) addChecks(s gofunc.Scope) {
	for _, c := range s.Tape.Checks {
		have, want, fails := s.Index(c.Have), s.Index(c.Want), "!="
		if c.AtLeast {
			fails = "<"
		}
		written := check{
			fmt.Sprintf("%v %s %v", have, fails, want),
			fmt.Sprintf("fmt.Errorf(%q, %v, %v)", "kernel "+k.Name+": "+c.Message, have, want),
		}
		if slices.ContainsFunc([]tape.Length{c.Have, c.Want}, func(l tape.Length) bool { return !l.Known() && l.Var == 0 }) {
			k.DimChecks = append(k.DimChecks, written)
		} else {
			k.ParamChecks = append(k.ParamChecks, written)
		}
	}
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

// A gradient is the method Grad.
type gradient struct {
	Len   gofunc.Index // of dst
	Order string
	Body  string
}

// gradient lays out the derivatives as the fields are, a vector's by element.
func (g *generator) gradient(k *kernel) (*gradient, error) {
	t, err := tape.Lower(k.program, tape.Options{Dim: g.dim, Bake: true, Grad: true})
	if err != nil {
		return nil, err
	}
	grad, starts := &gradient{}, map[string]gofunc.Index{}
	var order []string
	for _, f := range k.Fields {
		starts[f.Name] = grad.Len
		if f.Vector {
			grad.Len, order = grad.Len.Plus(gofunc.Variable("len(k."+f.Field+")")), append(order, f.Field+"[0], "+f.Field+"[1], ...")
		} else {
			grad.Len, order = grad.Len.Plus(gofunc.Int(1)), append(order, f.Field)
		}
	}
	s := g.scope(t, "len(x)")
	var results []gofunc.Result
	for _, out := range t.Outputs[1:] {
		at := starts[t.Params[out.Param].Name].Plus(s.Index(out.Start))
		results = append(results, gofunc.Result{Value: out.Value, Slice: "dst", At: at, Add: true})
	}
	grad.Order = strings.Join(order, ", ")
	grad.Body = s.Body(append(results, gofunc.Result{Value: t.Outputs[0].Value})...)
	return grad, nil
}

// simplified returns the simplest form of the kernel, for its doc comment.
func simplified(ctx context.Context, p *ast.Program) (string, error) {
	return p.Body().String(), ctx.Err()
}
