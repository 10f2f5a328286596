package featuremap

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/features/factorize"
	"github.com/kexpr/kexpr/internal/prove/examine"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A Product computes K·V as Φ(X)·(Φ(Y)ᵀ·V), without storing Φ, where that is
// quicker than the direct sum. Each entry is within Tolerance times the 1-norm of its column of V.
type Product struct {
	Tolerance float64
	PairCost  float64 // nanoseconds for one pair of the direct sum on one core; 0 to have it estimated
	Threads   int
}

// A Route is the way that a product took.
type Route struct {
	Features      bool // if not, the caller must do the direct sum
	Degree, Count int
	Bound         float64 // on the error of a kernel value
	Centred       bool
	Reason        string // for the direct sum
}

func (r Route) String() string {
	if !r.Features {
		return "took the direct sum: " + r.Reason
	}
	centred := ""
	if r.Centred {
		centred = " of the centred points"
	}
	return fmt.Sprintf("took the feature map%s: degree %d, %s, kernel values within %s", centred, r.Degree, fault.Count(r.Count, "feature"), BoundText(r.Bound))
}

// Measured costs, in nanoseconds on one core.
const (
	deriveCost  = 2e6 // of the map and its bound
	pointCost   = 300 // of a point's factor and coordinates, and its part in the bound
	featureCost = 1.0
	columnCost  = 0.3 // for a feature and a column of V
)

const cheaper = "it costs less than any series that meets the tolerance"

// Run sets dst, unless the route that it returns is the direct sum.
func (o Product) Run(ctx context.Context, p *ast.Program, dst, x, y, v matrix) (Route, error) {
	if err := checkTolerance(o.Tolerance); err != nil {
		return Route{}, err
	}
	if o.PairCost == 0 {
		o.PairCost = 1 + float64(x.Cols+v.Cols)/10
	}
	points := float64(x.Rows + y.Rows)
	spare := float64(x.Rows)*float64(y.Rows)*o.PairCost - deriveCost - points*pointCost
	affordable := int(max(0, min(MaxFeatures, spare/points/(featureCost+columnCost*float64(v.Cols)))))
	if affordable == 0 {
		return Route{Reason: cheaper}, nil
	}
	m, route, err := o.plan(ctx, p, x, y, affordable)
	if err == nil {
		err = m.multiply(ctx, dst, x, y, v, o.Threads)
	}
	if errors.As(err, new(*examine.Contradiction)) {
		return Route{}, err
	}
	if err != nil { // the direct sum will do, or will name the fault in the data
		return Route{Reason: err.Error()}, ctx.Err()
	}
	return route, nil
}

// plan returns the smallest map that meets the tolerance, or a short reason why there is none.
func (o Product) plan(ctx context.Context, p *ast.Program, x, y matrix, affordable int) (*seriesMap, Route, error) {
	p, err := WithDefaults(p)
	if err == nil {
		err = errors.Join(Unbound(p), CheckPoints(p, x, x.Cols), CheckPoints(p, y, x.Cols))
	}
	if err != nil {
		return nil, Route{}, err
	}
	sets := []matrix{x, y}
	if x.Rows == y.Rows && x.Stride == y.Stride && &x.Data[0] == &y.Data[0] {
		sets = sets[:1]
	}
	e, centre, err := expandAround(ctx, p, sets...)
	if err != nil {
		return nil, Route{}, errors.New("the kernel has no power series")
	}
	bounds, err := e.BoundsOn(ctx, centre, o.Threads, sets...)
	if err != nil {
		return nil, Route{}, errors.New("the kernel has no power series on these points")
	}
	cut, bound, err := o.choose(bounds, affordable)
	if err != nil {
		return nil, Route{}, err
	}
	m, err := cut.Series.compile(e.Program, e.Dim, centre)
	return m, Route{Features: true, Degree: cut.Degree, Count: cut.Len, Bound: bound, Centred: centre != nil}, err
}

// expandAround is Expand for some points, with their centre if the kernel lets them be moved there.
func expandAround(ctx context.Context, p *ast.Program, sets ...matrix) (e *Expansion, centre []float64, err error) {
	e, err = Expand(ctx, anywhere(p), sets[0].Cols)
	if err == nil && isStationary(e.Vectors, e.kernel) {
		centre = middle(sets)
	} else if p.Nonnegative() {
		e, err = Expand(ctx, p, sets[0].Cols)
	}
	return e, centre, err
}

// choose returns the least degree whose error, with an allowance for rounding, is within the tolerance.
func (o Product) choose(bounds *Bounds, affordable int) (*Cut, float64, error) {
	for _, share := range []float64{0.95, 0.5} {
		degree, err := bounds.LeastDegree(share*o.Tolerance, false, affordable)
		if _, ok := errors.AsType[overLimit](err); ok {
			return nil, 0, errors.New(cheaper)
		} else if err != nil {
			return nil, 0, errors.New("the kernel's series gives no feature map that converges on these points")
		}
		cut, err := bounds.expansion.cut(bounds.ctx, degree, Numeric)
		if err != nil || cut.Len == 0 {
			return nil, 0, errors.New("the kernel's series gives no feature map")
		}
		if cut.Len > affordable {
			return nil, 0, errors.New(cheaper)
		}
		rounding := bounds.Size(degree) * 0x1p-53 * float64(64+8*degree)
		if bound := bounds.Error(degree, false) + rounding; bound <= o.Tolerance {
			return cut, bound, cut.finish(bounds.ctx)
		}
	}
	return nil, 0, errors.New("the features' rounding error might exceed the tolerance")
}

// isStationary reports whether k is proved to depend on x - y alone.
func isStationary(v factorize.Vectors, k *ast.Node) bool {
	offset := ast.New(ast.OpSub, term.X, term.Y)
	proved := func(n *ast.Node) bool {
		return v.Equal(n, term.At(n, offset, ast.New(ast.OpSub, term.Y, term.Y)))
	}
	// The whole may be too much for the prover, as a power of 1e8 is, while its parts are not.
	var byParts func(n *ast.Node) bool
	byParts = func(n *ast.Node) bool {
		op, args := n.Op(), n.Args()
		switch {
		case !n.Uses(ast.UsesX|ast.UsesY) || n.Equal(offset):
			return true
		case function.IsConditional(op):
			args = append(args[2:], ast.New(ast.OpSub, args[0], args[1]))
		}
		all := (op.ByElement() || op == ast.OpSum || op == ast.OpProd) && !slices.ContainsFunc(args, func(arg *ast.Node) bool { return !byParts(arg) })
		return all || !n.IsVector() && n.Size() <= worthRewriting && proved(n)
	}
	return proved(k) || byParts(k)
}

// middle returns the centre of the box around the points.
func middle(sets []matrix) []float64 {
	lo, hi := columnRanges(sets...)
	for j := range lo {
		lo[j] = lo[j]/2 + hi[j]/2
	}
	return lo
}

func (m *seriesMap) multiply(ctx context.Context, dst, x, y, v matrix, threads int) error {
	moments, err := m.moments(ctx, y, v, threads)
	if err != nil {
		return err
	}
	return recurrence.InChunks(ctx, x.Rows, recurrence.ChunkRows(m.count), threads, func(lo, hi int) error {
		return m.eachRow(x, lo, hi, func(i int, features []float64) {
			for c := range v.Cols {
				dst.Row(i)[c] = floats.Dot(features, moments[c*m.count:][:m.count])
			}
		})
	})
}

// moments returns Φ(Y)ᵀ·V, column by column. The order of its sums does not depend on the threads.
func (m *seriesMap) moments(ctx context.Context, y, v matrix, threads int) ([]float64, error) {
	const mostLanes, mostMemory, run = 64, 1 << 22, 256
	size := m.count * v.Cols
	lanes := make([][]float64, max(1, min(mostLanes, mostMemory/size)))
	laneRows := (y.Rows + len(lanes) - 1) / len(lanes)
	err := recurrence.InChunks(ctx, y.Rows, laneRows, threads, func(lo, hi int) (err error) {
		total, partial := make([]float64, size), make([]float64, size)
		lanes[lo/laneRows] = total
		// Short runs keep the rounding error from growing with the number of points.
		for ; lo < hi && err == nil && ctx.Err() == nil; lo += run {
			clear(partial)
			err = m.eachRow(y, lo, min(hi, lo+run), func(i int, features []float64) {
				for c, weight := range v.Row(i) {
					floats.AddScaled(partial[c*m.count:][:m.count], weight, features)
				}
			})
			floats.Add(total, partial)
		}
		return err
	})
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	for _, lane := range lanes[1:] {
		if lane != nil {
			floats.Add(lanes[0], lane)
		}
	}
	if sum := floats.Norm(lanes[0], 1); !(sum < 1e150) {
		return nil, errors.New("the features' sums are too large")
	}
	return lanes[0], nil
}

// eachRow passes on the features of rows lo to hi. They may underflow: the bound covers that.
func (m *seriesMap) eachRow(x matrix, lo, hi int, use func(i int, features []float64)) error {
	w, features := m.worker(), make([]float64, m.count)
	for i := lo; i < hi; i++ {
		if peak, converges := w.fill(features, w.point.at(x.Row(i)), 0); !converges || recurrence.Fault(peak, 500, true) != "" {
			return errors.New("the features of some point are out of range")
		}
		use(i, features)
	}
	return nil
}
