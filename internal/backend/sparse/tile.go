package sparse

import (
	"math"
	"slices"

	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// serials returns the points that package rt sees: each is just its number.
func serials(n int) rt.Matrix[float64] {
	numbers := make([]float64, n)
	for i := range numbers {
		numbers[i] = float64(i)
	}
	return rt.Dense(numbers, n, 1)
}

func (ix *Index) driver() *rt.Kernel[float64] {
	// Each call of a tile searches the lists, so mirroring its narrow blocks would not pay.
	const cost = 32
	return &rt.Kernel[float64]{
		Left: rt.Side[float64]{Width: ix.rest.Left.Width, Slots: 1}, Right: rt.Side[float64]{Width: ix.rest.Right.Width, Slots: 1},
		Cost: cost, Threads: ix.threads, Dot: ix.rest.Dot, Symmetric: ix.symmetric,
	}
}

// Against returns a kernel, and the points that stand for x in its methods. Their y is ix.Packed.
func (ix *Index) Against(x rt.Sparse) (*rt.Kernel[float64], rt.Matrix[float64]) {
	k, left := ix.driver(), ix.pack(tape.Left, x)
	k.Tile = func(job *rt.Job[float64]) bool {
		r, m := ix.rooms.Get().(*room), ix.machines.Get().(*machine)
		defer ix.rooms.Put(r)
		defer ix.machines.Put(m)
		return block{ix, r, m, &left, int(job.Y[0]), job.Panels * k.Right.Width}.run(job)
	}
	return k, serials(x.Rows)
}

// A room is the memory of a tile.
type room struct {
	x, y, scratch, common, shared, lost []float64
	doubtful                            []int
	job                                 rt.Job[float64]
}

// A block is some columns of the Gram matrix, in whole panels.
type block struct {
	*Index
	room        *room
	machine     *machine
	x           *packed
	first, cols int
}

func (b block) run(job *rt.Job[float64]) bool {
	r, rows, height, width := b.room, job.Rows, b.rest.Left.Width, b.rest.Right.Width
	left, right := b.slots(tape.Left), b.slots(tape.Right)
	clear(grow(&r.common, len(b.tables)*height*b.cols))
	copy(grow(&r.y, b.cols*right), b.y.scalars[b.first*right:])
	for n, t := range b.tables {
		if t.common > 0 {
			b.sumCommon(n, job.X[:rows])
		}
	}
	finite := true
	for row, serial := range job.X[:rows] {
		i := int(serial)
		r.doubtful = r.doubtful[:0]
		for n := range b.tables {
			b.sum(n, i, r.common[(n*height+row)*b.cols:][:b.cols])
		}
		for j := 0; j < b.cols && !b.indexed; j++ {
			r.doubtful = append(r.doubtful, j)
		}
		// Merged, a point and itself round as its own sums do, which keeps diagonals exact.
		twins := b.twins[b.x.hashes[i]]
		for at, _ := slices.BinarySearch(twins, b.first); at < len(twins) && twins[at] < b.first+b.cols; at++ {
			r.doubtful = append(r.doubtful, twins[at]-b.first)
		}
		b.merge(i)
		copy(grow(&r.x, height*left), b.x.scalars[min(slot(i, height, left), len(b.x.scalars)):])
		r.job = rt.Job[float64]{Out: job.Out[row*job.Stride:], X: r.x, Y: r.y, Rows: 1, Stride: job.Stride, Plane: job.Plane}
		finite = r.call(b.rest, b.cols/width) && finite
		// A product weighs the last panel's spare columns by 0, so they must be finite.
		clear(job.Out[row*job.Stride:][min(b.y.Rows-b.first, b.cols):b.cols])
	}
	return finite
}

//go:noinline
func (r *room) call(k *rt.Kernel[float64], panels int) bool {
	r.job.Panels, r.job.Uniform, r.job.Vars, r.job.Scratch = panels, k.Uniform, k.Vars, grow(&r.scratch, k.Scratch)
	return k.Tile(&r.job)
}

// sumCommon computes sum n over its common elements, for a panel of x.
func (b block) sumCommon(n int, serials []float64) {
	k, r, height := b.tables[n].tiles, b.room, b.rest.Left.Width
	x := grow(&r.x, height*k.Left.Slots)
	for row := range height {
		point := b.x.parts[n].panels[slot(int(serials[min(row, len(serials)-1)]), height, k.Left.Slots):]
		for at := 0; at < len(x); at += height {
			x[at+row] = point[at]
		}
	}
	y := b.y.parts[n].panels[b.first*k.Right.Slots:][:b.cols*k.Right.Slots]
	r.job = rt.Job[float64]{Out: r.common[n*height*b.cols:], X: x, Y: y, Rows: len(serials), Stride: b.cols}
	r.call(k, b.cols/k.Right.Width)
}

// sum completes sum n for point i of x, and lists the pairs at which it is in doubt.
func (b block) sum(n, i int, common []float64) {
	s, t, r, x, y := b.sums[n], &b.tables[n], b.room, &b.x.parts[n], &b.y.parts[n]
	shared, factor := grow(&r.shared, b.cols), s.factor
	clear(shared)
	if factor == 0 || t.long {
		factor = 1
		b.addTerms(shared, s, t, x.entries[i], x.numbers[i])
	} else {
		b.addProducts(shared, t, x.entries[i], x.numbers[i])
	}
	total, floor, width := x.totals[i], x.floors[i], b.rest.Right.Width
	for lo := 0; lo < b.cols; lo += width {
		dst := r.y[lo*b.slots(tape.Right)+n*width:][:width]
		totals, floors := y.totals[b.first+lo:][:len(dst)], y.floors[b.first+lo:][:len(dst)]
		common, shared := common[lo:][:len(dst)], shared[lo:][:len(dst)]
		for j := range dst {
			v := common[j] + ((total + totals[j]) + factor*shared[j])
			if dst[j] = v; !(math.Abs(v) >= floor+floors[j] && math.Abs(v) <= math.MaxFloat64) {
				r.doubtful = append(r.doubtful, lo+j)
			}
		}
	}
}

// within returns the part of a list that is in the block.
func (b block) within(t *table, list int) (lo, hi int) {
	lo, end := t.starts[list], t.starts[list+1]
	skipped, _ := slices.BinarySearch(t.points[lo:end], int32(b.first))
	for hi = lo + skipped; hi < end && int(t.points[hi]) < b.first+b.cols; hi++ {
	}
	return lo + skipped, hi
}

func (b block) addProducts(shared []float64, t *table, entries []entry, numbers []float64) {
	for n, e := range entries {
		lo, hi := b.within(t, e.list)
		u, values := numbers[2*n+1], t.numbers[1][lo:hi]
		for at, j := range t.points[lo:hi] {
			shared[int(j)-b.first] += u * values[at]
		}
	}
}

// addTerms adds what each shared element changes in the two points' totals, with compensation.
func (b block) addTerms(shared []float64, s *sum, t *table, entries []entry, numbers []float64) {
	m, lost := b.machine, grow(&b.room.lost, b.cols)
	clear(lost)
	for n, e := range entries {
		lo, hi := b.within(t, e.list)
		if lo == hi {
			continue
		}
		own := numbers[n*(1+len(s.inputs[tape.Left])):]
		for at, id := range s.inputs[tape.Left] {
			m.resize(id, 1)[0] = own[1+at]
		}
		for at, id := range s.inputs[tape.Right] {
			copy(m.resize(id, hi-lo), t.numbers[1+at][lo:])
		}
		for _, id := range s.inputs[tape.Uniform] {
			m.resize(id, 1)[0] = b.uniform.Value(id)[e.element]
		}
		for at, term := range m.terms(s, hi-lo) {
			j, change := int(t.points[lo+at])-b.first, (term-s.empty)-(own[0]+t.numbers[0][lo+at])
			total := shared[j] + change
			taken := total - shared[j]
			shared[j], lost[j] = total, lost[j]+((shared[j]-(total-taken))+(change-taken))
		}
	}
	for j := range shared {
		shared[j] += lost[j]
	}
}

// merge computes the doubtful pairs of point i of x element by element.
func (b block) merge(i int) {
	m, r, width := b.machine, b.room, b.rest.Right.Width
	if len(r.doubtful) == 0 {
		return
	}
	slices.Sort(r.doubtful)
	m.run(tape.Left, b.x.Row(i))
	for _, j := range slices.Compact(r.doubtful) {
		if b.first+j < b.y.Rows {
			m.run(tape.Right, b.y.Row(b.first+j))
			m.run(tape.Pair, rt.SparseRow{})
		}
		for n, s := range b.sums {
			r.y[slot(j, width, b.slots(tape.Right))+n*width] = m.values[s.id][0]
		}
	}
}
