package tile

import (
	"context"

	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/backend/tile/primitive"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A Weighted computes the weighted sum over all pairs of each derivative on a
// tape, and never stores a derivative. It is immutable.
type Weighted struct {
	program *Program[float64]
	totals  *schedule.Totals
}

// CompileWeighted is Compile for a tape of derivatives, which may be runs.
func CompileWeighted(t *tape.Tape, dim int, params [][]float64, path rt.Path) (*Weighted, error) {
	split, parts, err := schedule.Split(t)
	if err != nil {
		return nil, err
	}
	w := &Weighted{totals: schedule.NewTotals(split, parts, dim, params)}
	w.program, err = newProgram[float64](split, dim, params, path, func(c *compiler) {
		for i, part := range w.totals.Distinct {
			c.total(part, w.totals.Starts[i])
		}
	})
	return w, err
}

// total adds the steps that weigh a part, and add it to the totals from a place on.
func (c *compiler) total(part schedule.Part, place int) {
	weights, term := primitive.Operand{Area: primitive.Weights}, c.Instrs[part.Term]
	add := func(index int, args ...primitive.Operand) {
		c.emit(index, args...)
		c.last().Dst = primitive.Operand{Area: primitive.Totals, Offset: place * c.width}
	}
	if !term.Run {
		add(named("total"), c.value(part.Adjoint), weights)
		return
	}
	count := term.Span.Len.At(c.dim, c.params)
	if count == 0 {
		return
	}
	weights = c.emit(named("mul"), c.value(part.Adjoint), weights)
	for index, p := range primitive.All {
		if !p.Total || p.Op != tape.Sum {
			continue
		}
		if found := c.matches(p.Args[0], part.Term, match{}, true); found != nil {
			ids := found[0].arguments(p)
			add(index, c.place(ids[primitive.ArgX]), c.place(ids[primitive.ArgY]), weights)
			c.last().Count = count
			return
		}
	}
	c.hoist(c.Loop(func(id tape.ID) bool { return c.Instrs[id].Stage != tape.Pair }, part.Term))
	start := len(c.steps)
	add(named("total"), c.value(part.Term), weights)
	c.last().Count, c.last().loop = count, len(c.steps)-start
}

// A Gradient is a Weighted with values for the parameters.
type Gradient struct {
	*rt.Kernel[float64]
	code   *Weighted
	params [][]float64
}

// Bind returns the gradient for these values of the parameters.
func (w *Weighted) Bind(params [][]float64) (*Gradient, error) {
	k, err := w.program.Bind(params)
	if err != nil {
		return nil, err
	}
	k.Tile = w.program.weigh
	return &Gradient{k, w, params}, nil
}

// Sums returns the weighted sum of the derivative by each entry of each parameter.
// It returns nil where the parts are not to be trusted: if a weight, the kernel
// or a derivative is not finite, or if a factor is extreme.
func (g *Gradient) Sums(ctx context.Context, x, y rt.Matrix[float64], w rt.Weights[float64]) ([]float64, error) {
	totals, err := g.Weigh(ctx, g.code.totals.Count, x, y, w)
	if err != nil {
		return nil, err
	}
	p := g.code.program
	return g.code.totals.Gradient(totals, g.params, func(id tape.ID, element int) float64 {
		return g.Uniform[(constants+p.Places[id].At(p.dim, g.params)+element)*p.width]
	}), nil
}
