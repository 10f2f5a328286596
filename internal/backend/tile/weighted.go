package tile

import (
	"context"
	"math"
	"slices"

	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/backend/tile/primitive"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A Weighted computes the weighted sum over all pairs of each derivative on a
// tape, and never stores a derivative. It is immutable.
type Weighted struct {
	program *Program[float64]
	parts   []schedule.Part
	places  []int // of each part's totals
	totals  int
}

// CompileWeighted is Compile for a tape of derivatives, which may be runs.
func CompileWeighted(t *tape.Tape, dim int, params [][]float64, path rt.Path) (*Weighted, error) {
	split, parts, err := schedule.Split(t)
	if err != nil {
		return nil, err
	}
	w := &Weighted{parts: parts}
	var own []int // the parts that share no totals with an earlier one
	for i, part := range parts {
		twin := slices.IndexFunc(parts, func(p schedule.Part) bool { return p.Adjoint == part.Adjoint && p.Term == part.Term })
		if w.places = append(w.places, w.totals); twin < i {
			w.places[i] = w.places[twin]
			continue
		}
		own, w.totals = append(own, i), w.totals+1
		if split.Instrs[part.Term].Run {
			w.totals += part.Len.At(dim, params) - 1
		}
	}
	w.program, err = newProgram[float64](split, dim, params, path, func(c *compiler) {
		for _, i := range own {
			c.total(parts[i], w.places[i])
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

// factorRange bounds a factor, so that what it multiplies has not underflowed.
const factorRange = 1e100

// Sums returns the weighted sum of the derivative by each entry of each parameter.
// It returns nil where the parts are not to be trusted: if a weight, the kernel
// or a derivative is not finite, or if a factor is extreme.
func (g *Gradient) Sums(ctx context.Context, x, y rt.Matrix[float64], w rt.Weights[float64]) ([]float64, error) {
	totals, err := g.Weigh(ctx, g.code.totals, x, y, w)
	if err != nil || slices.ContainsFunc(totals, func(v float64) bool { return !rt.Finite(v) }) {
		return nil, err
	}
	p, starts := g.code.program, []int{0}
	for i, values := range g.params {
		starts = append(starts, starts[i]+len(values))
	}
	sums := make([]float64, starts[len(g.params)])
	for i, part := range g.code.parts {
		element := func(id tape.ID, e int) int {
			if p.Instrs[id].Run {
				return e
			}
			return 0
		}
		for e := range part.Len.At(p.dim, g.params) {
			factor := g.Uniform[(constants+p.Places[part.Factor].At(p.dim, g.params)+element(part.Factor, e))*p.width]
			in, share := p.Instrs[part.Factor], factor*totals[g.code.places[i]+element(part.Term, e)]
			if size := math.Abs(factor); in.Op != tape.Const && !(1/factorRange < size && size < factorRange) {
				return nil, nil
			}
			if out := part.Output; out.Param >= 0 {
				at := starts[out.Param] + out.Start.At(p.dim, g.params) + e
				sums[at] += share
				share = sums[at]
			}
			if !rt.Finite(share) {
				return nil, nil
			}
		}
	}
	return sums, nil
}
