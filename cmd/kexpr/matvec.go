package main

import (
	"runtime"

	"github.com/kexpr/kexpr/internal/features/featuremap"
	"github.com/kexpr/kexpr/internal/files/datafile"
	"github.com/kexpr/kexpr/internal/rt"
)

type matvecCommand struct {
	pairFlags
	Vec string   `required:"" placeholder:"V" help:"The file of V: a row for each point of Y, with one column or more."`
	Tol *float64 `placeholder:"T" xor:"precision" help:"Allow an absolute error of T in each kernel value, and use a feature map if that is quicker."`
}

func (*matvecCommand) Help() string {
	return `The result K·V has a row for each point of X and a column for each of V. The memory is in proportion to the number of points.

Examples:
  kexpr matvec 'rbf(x, y, 0.5)' points.csv --vec weights.csv
  kexpr matvec 'gaussian(x, y, 1)' points.npy --vec v.npy --tol 1e-9 -o kv.npy`
}

func (c *matvecCommand) Run(s *session) error {
	t, err := c.task(s, c.Vec)
	if err != nil {
		return err
	}
	vectors, err := c.readBeside(s, c.Vec, t.y)
	if err != nil {
		return err
	}
	exact, v := t.points(), tableOf(vectors)
	if c.Tol != nil && exact.x.sparse != nil {
		s.notef("the points are compressed, so the sum is direct")
	} else if c.Tol != nil {
		if done, err := c.byFeatures(s, t, exact, v); done || err != nil {
			return err
		}
	}
	if !c.Float32 {
		return sumDirectly(s, c, t, exact, v)
	}
	rounded, err := roundPoints(s, exact.x, exact.y)
	if err != nil {
		return err
	}
	weights, err := round(v)
	if err != nil {
		return err
	}
	return sumDirectly(s, c, t, rounded, weights)
}

// byFeatures writes the product, unless the direct sum is the better way.
func (c *matvecCommand) byFeatures(s *session, t task, points pointSets[float64], v *table[float64]) (done bool, err error) {
	product := rt.Dense(make([]float64, (t.hi-t.lo)*v.Cols), t.hi-t.lo, v.Cols)
	route, err := featuremap.Product{Tolerance: *c.Tol, Threads: c.Threads}.Run(s.ctx, t.program, product, points.x.Slice(t.lo, t.hi), points.y.Matrix, v.Matrix)
	if err != nil {
		return false, err
	}
	if s.notef("%v", route); !route.Features {
		return false, nil
	}
	if t.card != nil {
		s.notef("the feature map ran on the processor")
	}
	return true, writeProduct(s, c, t, product.Data)
}

func sumDirectly[T rt.Float](s *session, c *matvecCommand, t task, points pointSets[T], v *table[T]) error {
	prepared, err := points.prepare(t)
	if err != nil {
		return points.locate(c.inProgram(err), 0)
	}
	// A band takes a fraction of a second, and has rows enough for every core.
	const bandWork = 1 << 29
	height := max(192*runtime.GOMAXPROCS(0), bandWork/v.Rows/(8+points.y.Cols+v.Cols))
	product := make([]T, (t.hi-t.lo)*v.Cols)
	err = s.inBands("matvec", t.lo, t.hi, t.bandHeight(height), false, func(lo, hi int) error {
		return points.locate(prepared.mul(s.ctx, product[(lo-t.lo)*v.Cols:(hi-t.lo)*v.Cols], lo, hi, v.Data), lo)
	})
	if err != nil {
		return err
	}
	return writeProduct(s, c, t, product)
}

func writeProduct[T rt.Float](s *session, c *matvecCommand, t task, product []T) error {
	spec := c.spec(s, t, len(product)/(t.hi-t.lo))
	return c.writeMatrix(s, spec, func(w *datafile.Writer) error { return writeRows(s, w, product, spec.Cols) })
}
