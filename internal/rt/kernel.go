package rt

import (
	"fmt"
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
	Metric   []T // begins with that distance's weights, if it has any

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
	// If the distance has weights, XNorms goes on with X times Scales.
	XNorms, YNorms []T

	// Ahead is where, counted from the start of Y, the tile may prefetch for later
	// jobs: one number for every AheadRatio that it reads of Y.
	Ahead int

	Scales []T // by slot
}

// AheadRatio is how many jobs share the prefetching of the next block of y, and
// PrefetchSlots the shortest reduction for which prefetching pays.
const (
	AheadRatio    = 8
	PrefetchSlots = 128
)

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
