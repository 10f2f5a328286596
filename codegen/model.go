package codegen

import (
	"cmp"
	"context"
	"fmt"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/model"
)

// GenerateModel is [Generate] for a fitted machine: data is the text of a model
// file from "kexpr fit" or from LIBSVM. The type predicts for one point or a
// batch, and its numbers go in a companion that the code embeds. Sparse points
// stay compressed there, and the type then takes such points too.
//
// A LIBSVM model does not record how many columns it takes, so [Dim] may give
// more than its support vectors mention.
func GenerateModel(ctx context.Context, data []byte, name, path string, opts ...Option) (*Output, error) {
	g, err := newGenerator(name, path, opts)
	if err != nil {
		return nil, err
	}
	if g.float32 || g.grad || g.hasDegree {
		return nil, fault.Errorf("%v, %v and %v are for kernels, not for %v",
			fault.Option{Name: "Float32"}, fault.Option{Name: "Grad"}, fault.Degree, fault.Option{Name: "Model"})
	}
	m, err := g.readModel(data)
	if err != nil {
		if g.source != "" {
			err = fmt.Errorf("%s: %w", g.source, err)
		}
		return nil, err
	}
	if err := cmp.Or(g.addPredictor(m), ctx.Err()); err != nil {
		return nil, err
	}
	if g.source == "" {
		return g.finish("--model", "MODEL")
	}
	return g.finish("--model", g.sourcePath())
}

// maxFactored bounds the first call for a deviation, whose time grows with the cube of the points.
const maxFactored = 5000

func (g *generator) readModel(data []byte) (*model.Model, error) {
	m, err := model.Parse(data)
	switch {
	case err != nil:
		return nil, err
	case m.Kind == model.Features:
		return nil, fault.Errorf("a kept feature map cannot be compiled; give gen its kernel, with %v and %v", fault.Dim, fault.Degree)
	case g.std && m.Process == nil:
		return nil, m.CheckDeviation()
	case g.std && m.Points.Rows > maxFactored:
		return nil, fault.Errorf("%v would factor a matrix of %d points in plain Go, and the limit is %d; fit the process with %v",
			fault.Deviation, m.Points.Rows, maxFactored, fault.Centers.Is("2000"))
	case g.probability && m.Probability == nil:
		return nil, m.CheckProbability()
	case g.dim > 0:
		return m.AtWidth(g.dim)
	}
	return m, nil
}
