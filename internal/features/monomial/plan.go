package monomial

import (
	"math"
	"slices"

	"github.com/kexpr/kexpr/internal/rt/recurrence"
)

// Plan returns the recurrence for features in so many variables, and the length
// of the work space that it needs.
func Plan(features []Feature, variables int) (r recurrence.Recurrence, work int) {
	tails := tailSet{ids: map[link]int32{}, list: []Monomial{nil}}
	r.Powers = make([]int32, variables)
	rests, degree := make([]int32, len(features)), 1
	for i, f := range features {
		for _, p := range f.Monomial {
			r.Powers[p.Of] = max(r.Powers[p.Of], p.To)
		}
		rests[i], degree = tails.restOf(f.Monomial), max(degree, f.Monomial.Degree())
	}
	order, place := tails.sorted()

	r.NumTails = len(order)
	starts, work := make([]int32, variables), r.NumTails
	for i, highest := range r.Powers {
		starts[i] = int32(work)
		work += int(highest)
		for a := len(r.Roots) + 1; a <= int(highest); a++ {
			r.Roots = append(r.Roots, 1/math.Sqrt(float64(a)))
		}
	}
	head := func(m Monomial) int32 {
		if len(m) == 0 {
			return 0
		}
		return starts[m[0].Of] + m[0].To - 1
	}
	for _, id := range order[1:] {
		tail := tails.list[id]
		r.Tails = extended(r.Tails, recurrence.Run{From: place[tails.restOf(tail)], Len: 1, By: head(tail)})
	}
	for i, f := range features {
		r.Features = extended(r.Features, recurrence.Run{From: place[rests[i]], Len: 1, By: head(f.Monomial), Weight: int32(f.Block)})
	}
	r.Low, r.High = plainRange(degree)
	return r, 2 * work
}

// plainRange returns the sizes of coordinates whose monomials stay within
// 2**±600, which leaves room for a moderate factor and weight.
func plainRange(degree int) (low, high float64) {
	const room = 600
	logFactorial, _ := math.Lgamma(float64(degree + 1))
	below := int(room-logFactorial/math.Ln2/2) / degree
	if below <= 0 {
		return 1, 0
	}
	return math.Ldexp(1, -below), math.Ldexp(1, room/degree)
}

// extended adds a run of one to runs, within the last run if it continues that.
func extended(runs []recurrence.Run, next recurrence.Run) []recurrence.Run {
	if len(runs) > 0 {
		if last := &runs[len(runs)-1]; last.By == next.By && last.Weight == next.Weight && last.From+last.Len == next.From {
			last.Len++
			return runs
		}
	}
	return append(runs, next)
}

// A tailSet numbers monomials. With each it holds the rest after its first power.
type tailSet struct {
	ids  map[link]int32
	list []Monomial // the first is 1
}

type link struct {
	first Power
	rest  int32
}

// restOf returns the number of m without its first power.
func (t *tailSet) restOf(m Monomial) int32 {
	if len(m) <= 1 {
		return 0
	}
	key := link{m[1], t.restOf(m[1:])}
	id, ok := t.ids[key]
	if !ok {
		id = int32(len(t.list))
		t.ids[key], t.list = id, append(t.list, m[1:])
	}
	return id
}

// sorted returns the numbers in feature order, and the place of each in that order.
func (t *tailSet) sorted() (order, place []int32) {
	order, place = make([]int32, len(t.list)), make([]int32, len(t.list))
	for id := range order {
		order[id] = int32(id)
	}
	slices.SortFunc(order, func(a, b int32) int { return Compare(t.list[a], t.list[b]) })
	for i, id := range order {
		place[id] = int32(i)
	}
	return order, place
}
