package codegen

import (
	"fmt"

	"github.com/kexpr/kexpr/internal/backend/gofunc"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/tape"
)

// A gradient is the method Grad.
type gradient struct {
	Len   gofunc.Index // of dst
	Order []string     // a line for each field
	Body  string
}

// gradient lays out the derivatives as the fields are, a vector's by element.
func (g *generator) gradient(k *kernel) (*gradient, error) {
	t, err := lower.Kernel(k.program, lower.Options{Dim: g.dim, Bake: true, Grad: true})
	if err != nil {
		return nil, err
	}
	grad, starts := &gradient{}, map[string]gofunc.Index{}
	for _, f := range k.Fields {
		size, line := gofunc.Int(1), fmt.Sprintf("dst[%v] by %s", grad.Len, f.Field)
		if f.Vector {
			size = gofunc.Variable("len(k." + f.Field + ")")
			line = fmt.Sprintf("dst[%v] by %s[i]", gofunc.Variable("i").Plus(grad.Len), f.Field)
		}
		starts[f.Name], grad.Len, grad.Order = grad.Len, grad.Len.Plus(size), append(grad.Order, line)
	}

	s, adds := g.scope(t, "len(x)"), !setsEachOnce(t)
	var results []gofunc.Result
	for _, out := range t.Outputs[1:] {
		at := starts[t.Params[out.Param].Name].Plus(s.Index(out.Start))
		results = append(results, gofunc.Result{Value: out.Value, Slice: "dst", At: at, Add: adds})
	}
	grad.Body = s.Body(append(results, gofunc.Result{Value: t.Outputs[0].Value})...)
	if adds {
		grad.Body = "clear(dst)\n" + grad.Body
	}
	return grad, nil
}

// setsEachOnce reports whether each parameter has one output, for all its elements.
func setsEachOnce(t *tape.Tape) bool {
	for i, out := range t.Outputs[1:] {
		in, param := t.Instrs[out.Value], t.Params[out.Param]
		if out.Param != i || param.Vector && !(in.Run && in.Span.Len == param.Len) {
			return false
		}
	}
	return len(t.Outputs)-1 == len(t.Params)
}
