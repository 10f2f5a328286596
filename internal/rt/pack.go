package rt

import "sync"

// Packed holds the slots of a set of points in the role of y. It is immutable,
// and serves any number of calls of the Kernel that made it.
type Packed[T Float] struct {
	Len    int // the number of points
	slots  []T
	norms  []T // nil unless the cheaper form of a Distance is worth trying
	scales []T // for Job.Scales

	spare  *[]T      // the memory of slots, if it is to be used again
	points Matrix[T] // instead of those, if each block is to be packed as it is needed
}

func (p Packed[T]) lazy() bool { return p.points.Rows > 0 }

// packFor is Pack for one call, with so many rows of x. If those are few, it
// leaves the packing to that call, which does it in the cache. A release must follow.
func (k *Kernel[T]) packFor(rows int, y Matrix[T]) Packed[T] {
	if rows <= blockRows/4 || rows <= blockRows && !k.shortcut() {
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
	if k.shortcut() && y.Rows >= shortcutPoints {
		p.norms, p.scales = make([]T, 2*padded), k.scales()
	}
	step := roundUp(256, side.Width)
	Parallel(ceilDiv(y.Rows, step), k.threads(float64(len(p.slots))*packCost), func(task int) {
		w := newWorker(k)
		defer w.release()
		lo := task * step
		w.y.scales = p.scales
		var norms Matrix[T]
		if p.norms != nil {
			norms = Dense(p.norms[2*lo:], (padded-lo)/side.Width, 2*side.Width)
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

// pack writes the panels of points to dst, and those of their norms to the rows of norms, if it has any.
func (w *worker[T]) pack(side Side[T], dst []T, norms, points Matrix[T]) {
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
		if norms.Rows > 0 {
			w.measure(norms.Row(lo/side.Width), side.Width, slots)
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
