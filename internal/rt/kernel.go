package rt

import (
	"fmt"
	"sync"
)

// Float is a type that kernels compute in.
type Float interface{ float32 | float64 }

// A Matrix is row-major: entry (i, j) is Data[i*Stride+j].
type Matrix[T Float] struct {
	Data               []T
	Rows, Cols, Stride int
}

// Dense returns data as a matrix with no gaps between its rows.
func Dense[T Float](data []T, rows, cols int) Matrix[T] {
	return Matrix[T]{data, rows, cols, cols}
}

// Row returns row i.
func (m Matrix[T]) Row(i int) []T { return m.Data[i*m.Stride:][:m.Cols] }

// Slice returns rows lo to hi, half open. There must be at least one.
func (m Matrix[T]) Slice(lo, hi int) Matrix[T] {
	return Matrix[T]{m.Data[lo*m.Stride:], hi - lo, m.Cols, m.Stride}
}

// A Kernel computes matrices a tile at a time. Its methods are safe for
// concurrent use and trust the caller to have checked the shapes.
type Kernel[T Float] struct {
	Left, Right Side[T] // for x and for y

	// Tile does a job and reports whether all that it wrote is finite; it may
	// say false when unsure. An entry's bits must not depend on its place.
	Tile func(*Job[T]) bool

	Uniform []T   // for Job.Uniform
	Vars    []int // for Job.Vars
	Scratch int   // the length of Job.Scratch
	Cost    int   // roughly the operations for one pair, apart from those in reductions
	Threads int   // the most goroutines to use; 0 for GOMAXPROCS

	Multiplies bool // Tile understands Job.V
	Symmetric  bool // swapping x and y changes no bit of any output

	// Distance, when set, says that Tile understands Job.XNorms and Job.YNorms.
	Distance Distance

	// Leeway is the squared norm below which the kernel bears the absolute error of
	// that distance's cheaper form, because only an exponent sees it. It may be 0.
	Leeway float64

	// Dot, when set, replaces a plain loop in products that Tile does not take.
	// Both lengths are the same multiple of Right.Width.
	Dot func(a, b []T) T

	// PackFactor, when set, prepares some rows of v for products as a matrix. It
	// returns nil if v has too few columns for that to pay.
	PackFactor func(v Matrix[T]) MulAdd[T]
}

// A MulAdd adds to c the product of a and the rows of a matrix from first on.
type MulAdd[T Float] func(c, a Matrix[T], first int)

// A Side says how the points of one argument are packed.
type Side[T Float] struct {
	Width int // points in a panel
	Slots int // numbers for each point

	// Fill computes a row of slots for each row of points. It is called from
	// several goroutines. When it is nil, the slots are the first coordinates.
	Fill func(slots, points Matrix[T])
}

// A Job asks for Rows rows and Panels*Right.Width columns of each output:
// output o for row i and column j goes to Out[o*Plane+i*Stride+j].
// Assembly relies on the order of the fields.
type Job[T Float] struct {
	Out     []T
	X       []T // one panel; its first Rows points count
	Y       []T // Panels panels
	Uniform []T // values that depend on neither point

	// V, when not nil, has a weight for each column. The job is then to set
	// Out[i] to the weighted sum of row i. The result of Tile is ignored.
	V []T

	Scratch []T   // for Tile to use as it likes; not cleared
	Vars    []int // the number of columns, then the length of each parameter

	Rows, Panels  int
	Stride, Plane int
	Stream        bool // Out is too large to cache, so stores may bypass the cache

	// The norms of X and Y, as panels with two slots: the term and the floor
	// that Distance describes. They are nil when the job is to do without.
	XNorms, YNorms []T

	// Ahead is where, counted from the start of Y, the tile may prefetch for later
	// jobs: one number for every AheadRatio that it reads of Y.
	Ahead int
}

// AheadRatio is how many jobs share the prefetching of the next block of y, and
// PrefetchSlots the shortest reduction for which prefetching pays.
const (
	AheadRatio    = 8
	PrefetchSlots = 128
)

// Packed holds the slots of a set of points in the role of y. It is immutable,
// and serves any number of calls of the Kernel that made it.
type Packed[T Float] struct {
	Len   int // the number of points
	slots []T
	norms []T // nil unless the cheaper form of a Distance is worth trying

	spare  *[]T      // the memory of slots, if it is to be used again
	points Matrix[T] // instead of those, if each block is to be packed as it is needed
}

func (p Packed[T]) lazy() bool { return p.points.Rows > 0 }

// packFor is Pack for one call, with so many rows of x. If those are few, it
// leaves the packing to that call, which does it in the cache. A release must follow.
func (k *Kernel[T]) packFor(rows int, y Matrix[T]) Packed[T] {
	if rows <= blockRows/4 || rows <= blockRows && (k.Distance == NoDistance || k.Right.Slots < LeewaySlots) {
		return Packed[T]{Len: y.Rows, points: y}
	}
	spare, ok := idleSlots.Get().(*[]T)
	if !ok {
		spare = new([]T)
	}
	p := k.packInto(spare, y)
	p.spare = spare
	return p
}

// idleSlots spares a call the clearing of new memory, which one thread would do.
var idleSlots sync.Pool

func (p Packed[T]) release() {
	if p.spare != nil {
		idleSlots.Put(p.spare)
	}
}

// Pack prepares the rows of y.
func (k *Kernel[T]) Pack(y Matrix[T]) Packed[T] { return k.packInto(new([]T), y) }

func (k *Kernel[T]) packInto(memory *[]T, y Matrix[T]) Packed[T] {
	side := k.Right
	padded := roundUp(y.Rows, side.Width)
	p := Packed[T]{Len: y.Rows, slots: grow(memory, padded*side.Slots)}
	if k.shortcut(y.Rows) {
		p.norms = make([]T, 2*padded)
	}
	step := roundUp(256, side.Width)
	Parallel(ceilDiv(y.Rows, step), k.threads(float64(len(p.slots))*packCost), func(task int) {
		w := newWorker(k)
		defer w.release()
		lo := task * step
		var norms []T
		if p.norms != nil {
			norms = p.norms[2*lo:]
		}
		w.pack(side, p.slots[lo*side.Slots:], norms, y.Slice(lo, min(lo+step, y.Rows)))
	})
	if p.norms != nil && !side.scattered(k.Distance, p) {
		p.norms = nil
	}
	return p
}

// packCost is the time that packing a slot takes, in the units of Kernel.Cost.
const packCost = 32

// pack writes the panels of points to dst and, unless that is nil, their norms to normsDst.
func (w *worker[T]) pack(side Side[T], dst, normsDst []T, points Matrix[T]) {
	if side.Slots == 0 {
		return
	}
	for lo := 0; lo < points.Rows; lo += side.Width {
		slots := points.Slice(lo, min(lo+side.Width, points.Rows))
		if side.Fill != nil {
			filled := Dense(grow(&w.buffer, slots.Rows*side.Slots), slots.Rows, side.Slots)
			side.Fill(filled, slots)
			slots = filled
		}
		slots.Cols = side.Slots
		for i := 0; i < side.Width && normsDst != nil; i++ {
			normsDst[2*lo+i], normsDst[2*lo+side.Width+i] = w.k.norms(slots.Row(min(i, slots.Rows-1)))
		}
		panel := dst[lo*side.Slots:][:side.Width*side.Slots]
		Transpose(panel, side.Width, slots, false)
		for i := slots.Rows; i < side.Width; i++ {
			for s, v := range slots.Row(slots.Rows - 1) {
				panel[s*side.Width+i] = v
			}
		}
	}
}

// A NotFiniteError names the first result that is NaN or infinite.
type NotFiniteError struct {
	Row, Col int // of x and y, from 0; Col is -1 when only a product's sum is at fault
	Output   int // which of several outputs
	Value    float64
}

func (e *NotFiniteError) Error() string {
	if e.Col < 0 {
		return fmt.Sprintf("the product is %v at row %d", e.Value, e.Row)
	}
	return fmt.Sprintf("the kernel is %v at the pair (%d, %d)", e.Value, e.Row, e.Col)
}

func ceilDiv(n, step int) int { return (n + step - 1) / step }
func roundUp(n, step int) int { return ceilDiv(n, step) * step }

// grow returns the first n elements of *s, which it replaces when too short.
// From 512 bytes up, Go aligns an allocation to a cache line.
func grow[T Float](s *[]T, n int) []T {
	if len(*s) < n {
		*s = make([]T, max(n, 128))
	}
	return (*s)[:n]
}
