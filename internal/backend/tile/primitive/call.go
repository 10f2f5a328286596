package primitive

import "github.com/kexpr/kexpr/internal/rt"

// Rows is the height of a tile, and of a panel of x.
const Rows = 6

// Vectors is how many make up a panel's width. A pass interleaves them to hide their latency.
const Vectors = 4

// Width returns the number of points in a panel of y, for numbers of size bytes.
func Width(path rt.Path, size int) int {
	if path == rt.Portable {
		return 8
	}
	return Vectors * path.VectorBytes() / size
}

// A Func is a primitive. For each row and panel of the frame's tile it reads
// Width neighbouring numbers from each argument and writes as many to Call.Dst,
// which may be an argument too.
//
// A micro-kernel sums Call.Count elements, in blocks if it is assembly. From x it reads one number
// for all columns. It writes all Rows rows unless Frame.Rows is below FewRows.
//
// A total adds up all rows and panels, and adds the Width sums to Call.Dst.
type Func[T rt.Float] func(*Call, *Frame[T])

// A Set is the primitives of one path.
type Set[T rt.Float] struct {
	Funcs []Func[T]        // in the order of All
	Dot   func(a, b []T) T // for rt.Kernel
	Fence func()           // must follow the passes that bypass the cache; nil if none can
}

// FewRows is the height from which a whole register tile beats single rows.
const FewRows = 3

// A Call holds what is fixed when a tape is compiled.
type Call struct {
	Dst   Operand
	Args  [7]Operand
	Count int

	// A micro-kernel prefetches so many rows of Frame.Coming, with a Stint of
	// elements after each. The Rest follow.
	Prefetched, Stint, Rest int
}

// An Operand is a place in an area. Element i of a run is Step*i further on.
type Operand struct {
	Area         Area
	Offset, Step int
}

// An Area is a stretch of memory with one layout.
type Area int

// The areas. A number that is the same for all columns is kept Width times over,
// so one pass serves every mixture of operands.
const (
	Tiles  Area = iota // a number for each pair
	Spread             // for each row; it shares its memory with Tiles
	Out                // the result
	XNorms             // those of rt.Job, which only a shortcut reads
	YNorms
	Scales
	Weights // a number for each pair, from the caller
	Totals  // Width numbers for each weighted sum; in a loop of passes, the current element's
	Uniform // for all pairs
	X       // the slots of the left points, which only Repeat and micro-kernels read
	Y       // the slots of the right points

	// In a loop of passes, these are the three before at the current element.
	UniformElement
	XElement
	YElement
	areas
)

// A Frame holds what changes from tile to tile.
type Frame[T rt.Float] struct {
	Areas        [areas]Layout[T]
	Rows, Panels int

	// Ahead is where in Y a micro-kernel prefetches, as rt.Job.Ahead describes.
	Ahead int

	// Coming is the first row of numbers, one for each pair, that the tile is about
	// to read or write in memory, or nil. The next is ComingStride further on.
	Coming       *T
	ComingStride int

	Mode Mode
	Sums [Rows * MostLanes]T // room for Totals
}

// MostLanes is the most numbers in a vector.
const MostLanes = 16

// A Mode says what a pass does whose Dst is in Out. It also adds each row's
// results, lane by lane, to that row's vector in Totals.
type Mode int

// The modes. Portable passes know only the first.
const (
	Store    Mode = iota
	Stream        // store, bypassing the cache
	Multiply      // leave Out as it is, and weigh what goes to Totals by it
)

// A Layout says how far the next row and the next panel of an area are.
type Layout[T rt.Float] struct {
	Data              []T
	Start, Row, Panel int
}

// At returns the numbers of o from a row's first panel on, and the distance to the next panel.
func (f *Frame[T]) At(o Operand, row int) ([]T, int) {
	area := &f.Areas[o.Area]
	return area.Data[area.Start+o.Offset+row*area.Row:], area.Panel
}

// Tally adds what a pass wrote to the first of the Sums, if dst is in Out.
func (f *Frame[T]) Tally(dst Operand, width int) {
	for row := 0; row < f.Rows && dst.Area == Out; row++ {
		values, _ := f.At(dst, row)
		var even, odd T
		for i := 0; i < f.Panels*width; i += 2 {
			even, odd = even+values[i], odd+values[i+1]
		}
		f.Sums[0] += even + odd
	}
}
