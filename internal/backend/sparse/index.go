package sparse

import (
	"cmp"
	"math"
	"math/bits"
	"runtime"
	"slices"

	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// An Index holds a set of points in the role of y. It is immutable.
type Index struct {
	*Program
	threads int
	y       packed
	tables  []table          // for each sum, if they split
	twins   map[uint64][]int // the points by hash

	Packed rt.Packed[float64] // the points, for a kernel from Against
}

// A table sorts the elements of a sum into common and rare ones, and lists the points that have each rare one.
type table struct {
	places map[int]int // by element: its list or, for the nth common one, ^n
	common int
	tiles  *rt.Kernel[float64] // for the common elements
	long   bool                // some point has so many entries that sums need compensation

	starts  []int // of each list
	points  []int32
	numbers [][]float64 // as in a part: the term alone, then each input
}

// A packed is a set of points with what each contributes by itself.
type packed struct {
	rt.Sparse
	scalars []float64 // in the panels of Program.rest, with room for the sums
	parts   []part
	hashes  []uint64
}

// A part is what the points contribute to one sum.
type part struct {
	totals  []float64 // if the other point were 0, over the rare elements
	floors  []float64 // a sum below the two points' floors may have cancelled
	panels  []float64 // the inputs at the common elements
	entries [][]entry // the rare ones that some point of y has
	numbers [][]float64
}

// An entry has numbers in its part: the term if the other point were 0, then each input.
type entry struct{ element, list int }

// A rule says whether an element that count of so many points have is common.
type rule func(element, count, points int) bool

// frequent is the share from which a tile is quicker than a list.
func frequent(_, count, points int) bool { return count >= max(8, points/4) }

// Index prepares the rows of y, for at most so many threads.
func (p *Program) Index(y rt.Sparse, threads int) (*Index, error) {
	return p.index(y, threads, frequent)
}

func (p *Program) index(y rt.Sparse, threads int, isCommon rule) (*Index, error) {
	ix := &Index{Program: p, threads: cmp.Or(threads, runtime.GOMAXPROCS(0))}
	for i := 0; i < len(p.sums) && p.indexed; i++ {
		t, err := p.newTable(p.sums[i], y, isCommon)
		if err != nil {
			return nil, err
		}
		ix.tables = append(ix.tables, t)
	}
	ix.y = ix.pack(tape.Right, y)
	for i := range ix.tables {
		ix.tables[i].fill(&ix.y.parts[i], 1+len(p.sums[i].inputs[tape.Right]))
	}
	ix.twins = make(map[uint64][]int, y.Rows)
	for j, h := range ix.y.hashes {
		ix.twins[h] = append(ix.twins[h], j)
	}
	ix.Packed = ix.driver().Pack(serials(y.Rows))
	return ix, nil
}

// longestPlain bounds the rounding of a plain sum to about 1e-13, whatever its terms.
const longestPlain = 1024

func (p *Program) newTable(s *sum, y rt.Sparse, isCommon rule) (t table, err error) {
	m := p.machines.Get().(*machine)
	defer p.machines.Put(m)
	t.places, t.starts = map[int]int{}, []int{0}
	for j := range y.Rows {
		m.points[tape.Right] = y.Row(j)
		m.choose(s.loop, tape.Right)
		for _, element := range m.elements {
			t.places[element]++
		}
		t.long = t.long || len(m.elements) > longestPlain
	}
	var common []int
	for element, count := range t.places {
		if isCommon(element, count, y.Rows) {
			common = append(common, element)
		} else {
			t.places[element], t.starts = len(t.starts)-1, append(t.starts, t.starts[len(t.starts)-1]+count)
		}
	}
	slices.Sort(common)
	for n, element := range common {
		t.places[element] = ^n
	}
	if t.common = len(common); t.common > 0 {
		t.tiles, err = p.commonTiles(s, common)
	}
	return t, err
}

// fill moves the entries of y to the lists.
func (t *table) fill(y *part, numbers int) {
	next, total := slices.Clone(t.starts), t.starts[len(t.starts)-1]
	t.points = make([]int32, total)
	for range numbers {
		t.numbers = append(t.numbers, make([]float64, total))
	}
	for j, entries := range y.entries {
		for i, e := range entries {
			for n, list := range t.numbers {
				list[next[e.list]] = y.numbers[j][i*numbers+n]
			}
			t.points[next[e.list]] = int32(j)
			next[e.list]++
		}
	}
	y.entries, y.numbers = nil, nil
}

func (p *Program) slots(side tape.Stage) int { return len(p.sums) + len(p.scalars[side]) }

// slot returns where the first slot of point i is, among panels.
func slot(i, width, slots int) int { return i/width*width*slots + i%width }

func (ix *Index) pack(side tape.Stage, points rt.Sparse) packed {
	width := ix.rest.Right.Width
	if side == tape.Left {
		width = ix.rest.Left.Width
	}
	padded := (points.Rows + width - 1) / width * width
	pk := packed{Sparse: points, scalars: make([]float64, padded*ix.slots(side)), hashes: make([]uint64, points.Rows)}
	for i, t := range ix.tables {
		pk.parts = append(pk.parts, part{
			totals: make([]float64, padded), floors: make([]float64, padded),
			panels:  make([]float64, padded*t.common*len(ix.sums[i].inputs[side])),
			entries: make([][]entry, points.Rows), numbers: make([][]float64, points.Rows),
		})
	}
	const step = 192
	rt.Parallel((points.Rows+step-1)/step, ix.threads, func(task int) {
		m := ix.machines.Get().(*machine)
		defer ix.machines.Put(m)
		for i := task * step; i < min((task+1)*step, points.Rows); i++ {
			m.run(side, points.Row(i))
			pk.hashes[i] = hash(points.Row(i))
			for n, id := range ix.scalars[side] {
				pk.scalars[slot(i, width, ix.slots(side))+(len(ix.sums)+n)*width] = m.values[id][0]
			}
			for n := range ix.tables {
				m.contribute(&pk.parts[n], i, width, ix.sums[n], &ix.tables[n], side)
			}
		}
	})
	return pk
}

// hash need not be strong: a collision only has a pair merged.
func hash(point rt.SparseRow) (h uint64) {
	const odd = 0x9e3779b97f4a7c15
	for i, column := range point.Columns {
		h = (bits.RotateLeft64(h, 23) ^ math.Float64bits(point.Values[i]) + uint64(column)) * odd
	}
	return h
}

// contribute makes the machine's point of a side point i of the part.
func (m *machine) contribute(to *part, i, width int, s *sum, t *table, side tape.Stage) {
	m.choose(s.loop, side)
	m.compute(s.loop, side)
	m.vacate(s, tape.Pair^side)
	inputs, alone := s.inputs[side], m.terms(s, len(m.elements)+1)
	panel := to.panels[min(slot(i, width, t.common*len(inputs)), len(to.panels)):]
	for n, background := range s.background[side] {
		for c := 0; c < t.common && background != 0; c++ {
			panel[(n*t.common+c)*width] = background
		}
	}
	entries, numbers := make([]entry, 0, len(m.elements)), make([]float64, 0, len(m.elements)*(1+len(inputs)))
	// Each of the two points brings half of what the empty rare elements add.
	half := float64(s.count-t.common) * s.empty / 2
	rare, size := alone[:0], math.Abs(half)
	for at, element := range m.elements {
		place, known := t.places[element]
		if known && place < 0 {
			for n, id := range inputs {
				panel[(n*t.common+^place)*width] = m.values[id][min(at, len(m.values[id])-1)]
			}
			continue
		}
		excess := alone[at] - s.empty
		if rare, size = append(rare, excess), size+math.Abs(excess); known {
			entries, numbers = append(entries, entry{element, place}), append(numbers, excess)
			for _, id := range inputs {
				numbers = append(numbers, m.values[id][min(at, len(m.values[id])-1)])
			}
		}
	}
	to.entries[i], to.numbers[i] = entries, numbers
	// The floor is infinite before the totals can overflow.
	if to.totals[i], to.floors[i] = half+tape.Total(rare), float64(64*size)/(64*cancellation); !m.regular(s, side) {
		to.floors[i] = math.Inf(1)
	}
}

// cancellation is how many times a sum its points' totals may be.
const cancellation = 3
