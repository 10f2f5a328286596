package cuda

import (
	"cmp"
	"context"
	"math/rand/v2"
	"runtime"

	"github.com/kexpr/kexpr/internal/backend/ptx"
	"github.com/kexpr/kexpr/internal/backend/routine"
	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// An engine runs a tape on a card, for one value of each parameter. Its methods
// are called within Device.use, trust the shapes, and return the errors of package rt.
type engine[T rt.Float] struct {
	*Device
	plan   *ptx.Plan
	source *tape.Tape    // stands for the plan's tape among the modules
	host   *rt.Kernel[T] // fills the slots, which costs little
	dim    int
}

func newEngine[T rt.Float](d *Device, t *tape.Tape, dim int, params [][]float64, threads int) (*engine[T], error) {
	plan := ptx.NewPlan(t, routine.Precision(8*sizeOf[T]()), dim, params)
	host, err := schedule.Bind[T](plan.Schedule, dim, params, 1, plan.Panel)
	if err != nil {
		return nil, err
	}
	host.Threads = cmp.Or(threads, runtime.GOMAXPROCS(0))
	return &engine[T]{d, plan, t, host, dim}, nil
}

// A pointSet is points in the role of y.
type pointSet[T rt.Float] struct {
	rt.Matrix[T]
	norms  bool    // the distance takes its guarded form
	onCard pointer // 0 if they go to the card in bands
}

func (e *engine[T]) pointSet(y rt.Matrix[T]) *pointSet[T] {
	return &pointSet[T]{Matrix: y, norms: e.plan.TakesNorms() && e.scattered(y)}
}

// scattered reports whether, in a sample, nearly all pairs are far enough apart
// for the guarded distance. If not, computing it would be a waste.
func (e *engine[T]) scattered(y rt.Matrix[T]) bool {
	const fewestPoints, sample = 512, 256
	if y.Rows < fewestPoints {
		return false
	}
	r, near := rand.New(rand.NewPCG(0, 0)), 0
	for range sample {
		i := r.IntN(y.Rows)
		j := (i + 1 + r.IntN(y.Rows-1)) % y.Rows
		a, b := slotsOf(e.host.Right, y.Slice(i, i+1)).Row(0), slotsOf(e.host.Right, y.Slice(j, j+1)).Row(0)
		_, floorA := rt.Norms(rt.Squared, a)
		_, floorB := rt.Norms(rt.Squared, b)
		var distance T
		for s := range a {
			distance += (a[s] - b[s]) * (a[s] - b[s])
		}
		if !(distance > floorA+floorB) {
			near++
		}
	}
	return near < 2
}

func slotsOf[T rt.Float](side rt.Side[T], points rt.Matrix[T]) rt.Matrix[T] {
	if side.Fill == nil {
		points.Cols = side.Slots
		return points
	}
	slots := rt.Dense(make([]T, points.Rows*side.Slots), points.Rows, side.Slots)
	side.Fill(slots, points)
	return slots
}

// pack returns the slots of points in panels of a width, in the memory of buffer
// if they fit. The last point fills the last panel, so that its pairs are finite if the others are.
func (e *engine[T]) pack(ctx context.Context, buffer []T, stage tape.Stage, points rt.Matrix[T], width int, norms bool) ([]T, error) {
	side, count := e.host.Left, e.plan.PointSlots(stage, norms)
	if stage == tape.Right {
		side = e.host.Right
	}
	padded := roundUp(points.Rows, width)
	packed := resize(buffer, padded*count)
	const step = 1024
	rt.Parallel(ceilDiv(points.Rows, step), e.host.Threads, func(task int) {
		if count == 0 || ctx.Err() != nil {
			return
		}
		lo, hi := task*step, min((task+1)*step, points.Rows)
		slots := slotsOf(side, points.Slice(lo, hi))
		if hi == points.Rows {
			hi = padded
		}
		for i := lo; i < hi; i++ {
			row, to := slots.Row(min(i-lo, slots.Rows-1)), packed[i/width*width*count+i%width:]
			for s, v := range row {
				to[s*width] = v
			}
			if norms {
				to[len(row)*width], to[(len(row)+1)*width] = rt.Norms(rt.Squared, row)
			}
		}
	})
	return packed, ctx.Err()
}

// pointBytes returns the size of a packed point of y.
func (e *engine[T]) pointBytes(y *pointSet[T]) int {
	return e.plan.PointSlots(tape.Right, y.norms) * sizeOf[T]()
}

// settle puts y on the card, if that leaves as much room again. The caller frees it, even after an error.
func (e *engine[T]) settle(ctx context.Context, y *pointSet[T]) error {
	each := e.pointBytes(y)
	bytes := roundUp(y.Rows, e.plan.Panel) * each
	room, err := e.room()
	if err != nil || bytes == 0 || bytes > room/2 {
		return err
	}
	y.onCard, err = e.allocate(bytes)
	var packed []T
	for lo, step := 0, roundUp(ceilDiv(bufferBytes, each), e.plan.Panel); lo < y.Rows && err == nil; lo += step {
		if packed, err = e.pack(ctx, packed, tape.Right, y.Slice(lo, min(lo+step, y.Rows)), e.plan.Panel, y.norms); err == nil {
			err = upload(e.Device, y.onCard+pointer(lo*each), packed)
		}
	}
	return err
}

// with runs work on points that are on the card for just that long.
func (e *engine[T]) with(ctx context.Context, points rt.Matrix[T], work func(y *pointSet[T]) error) error {
	return e.use(ctx, func() error {
		y := e.pointSet(points)
		err := e.settle(ctx, y)
		if err == nil {
			err = work(y)
		}
		return cmp.Or(err, e.free(y.onCard))
	})
}

func ceilDiv(n, step int) int { return (n + step - 1) / step }
func roundUp(n, step int) int { return ceilDiv(n, step) * step }

// resize returns n numbers of any value.
func resize[T rt.Float](buffer []T, n int) []T {
	if cap(buffer) < n {
		return make([]T, n)
	}
	return buffer[:n]
}
