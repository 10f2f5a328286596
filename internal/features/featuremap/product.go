package featuremap

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/prove/examine"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
)

// A Product computes K·V as Φ(X)·(Φ(Y)ᵀ·V), without storing Φ, where that is
// quicker than the direct sum. Each entry is within Tolerance times the 1-norm of its column of V.
type Product struct {
	Tolerance float64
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
	pairCost, points := 1+float64(x.Cols+v.Cols)/10, float64(x.Rows+y.Rows)
	spare := float64(x.Rows)*float64(y.Rows)*pairCost - deriveCost - points*pointCost
	affordable := int(max(0, min(maxFeatures, spare/points/(featureCost+columnCost*float64(v.Cols)))))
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
	p, err := withDefaults(p)
	if err == nil {
		err = errors.Join(Unbound(p), checkPoints(p, x, x.Cols), checkPoints(p, y, x.Cols))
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
	bounds, err := e.boundsOn(ctx, centre, o.Threads, sets...)
	if err != nil {
		return nil, Route{}, errors.New("the kernel has no power series on these points")
	}
	cut, bound, err := o.choose(bounds, affordable)
	if err != nil {
		return nil, Route{}, err
	}
	m, err := newSeriesMap(cut.Series, e.Program, e.Dim, centre)
	return m, Route{Features: true, Degree: cut.Degree, Count: cut.Len, Bound: bound, Centred: centre != nil}, err
}

// choose returns the least degree whose error, with an allowance for rounding, is within the tolerance.
func (o Product) choose(bounds *errorBounds, affordable int) (*Cut, float64, error) {
	for _, share := range []float64{0.95, 0.5} {
		degree, err := bounds.leastDegree(share*o.Tolerance, false, affordable)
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
		rounding := bounds.size(degree) * 0x1p-53 * float64(64+8*degree)
		if bound := bounds.loss(degree, false) + rounding; bound <= o.Tolerance {
			return cut, bound, cut.finish(bounds.ctx)
		}
	}
	return nil, 0, errors.New("the features' rounding error might exceed the tolerance")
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
