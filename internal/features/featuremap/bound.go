package featuremap

import (
	"cmp"
	"context"
	"math"
	"math/big"
	"slices"
	"sort"

	"github.com/kexpr/kexpr/internal/features/factorize"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
)

// Each term that a part leaves out is a product φ(x)φ(y), up to its sign. By
// Cauchy-Schwarz their sum is at most the largest value of
//
//	tail(x) = factor(x)² * Σ |coefficient| * s(x,x)^degrees
//
// on the region. That value is found by splitting the region into boxes of s.
// All sizes here are natural logarithms.

// A box is a set of points, seen through one part.
type box interface {
	// extent bounds log factor² from above, and each variable from both sides.
	extent() (logFactor float64, lo, hi []float64)
	// halves returns smaller boxes that cover this one, or none.
	halves() []box
}

// errorBounds hold for all pairs of points in one region, at any degree.
// They are not safe for concurrent use. Once their context is done, none is finite.
type errorBounds struct {
	ctx       context.Context
	expansion *Expansion
	parts     []*partBounds
}

type partBounds struct {
	owner *errorBounds
	factorize.Part
	majorant powerseries.Majorant
	root     *node
	terms    []logTerm
	order    int // of terms
	tried    int // the highest order that was asked for
}

type logTerm struct {
	powerseries.Term[wide]
	log    float64
	degree int
}

// A node remembers what is known of a box from one degree to the next.
type node struct {
	box
	logFactor float64
	lo, hi    []float64 // logarithms
	whole     float64   // the majorant at hi; NaN until it is needed
	children  []*node
	split     bool
}

func newNode(b box) *node {
	logFactor, lo, hi := b.extent()
	n := &node{box: b, logFactor: logFactor, whole: math.NaN()}
	for i := range hi {
		n.lo, n.hi = append(n.lo, math.Log(lo[i])), append(n.hi, math.Log(max(hi[i], 1e-300)))
	}
	return n
}

func (e *Expansion) bounds(ctx context.Context, boxes []box) (*errorBounds, error) {
	b := &errorBounds{ctx: ctx, expansion: e}
	for i, part := range e.parts {
		if _, err := e.numericTerms(ctx, part.Core, 0, numericBudget); err != nil {
			return nil, cmp.Or(ctx.Err(), e.explain(err, part, 0))
		}
		majorant, err := e.majorant(ctx, part)
		if err != nil {
			return nil, err
		}
		b.parts = append(b.parts, &partBounds{owner: b, Part: part, majorant: majorant, root: newNode(boxes[i]), order: -1, tried: -1})
	}
	return b, nil
}

// loss bounds |k(x,y) - φ(x)·φ(y)| for the map of that degree, apart from rounding.
func (b *errorBounds) loss(degree int, renormalized bool) float64 {
	total := 0.0
	for _, part := range b.parts {
		tail := part.tail(degree)
		total += part.largest(func(n *node) float64 { return n.logFactor + tail(n) })
	}
	if !renormalized || total == 0 {
		return total
	}
	// Each vector's squared length changes by that share at most, and in any case
	// neither the kernel nor the inner product is beyond the largest k(x,x).
	size := b.size(degree)
	return min(total+orInfinite(size*b.share(degree)), 2*(size+total))
}

// size bounds |φ(x)|².
func (b *errorBounds) size(degree int) (total float64) {
	for _, part := range b.parts {
		part.reach(degree, reachBudget)
		total += part.largest(func(n *node) float64 { return n.logFactor + part.sum(n.hi, 0, degree) })
	}
	return total
}

// share bounds what is cut off from k(x,x), divided by what is kept.
func (b *errorBounds) share(degree int) (share float64) {
	for _, part := range b.parts {
		tail := part.tail(degree)
		share = max(share, part.largest(func(n *node) float64 {
			at := n.lo
			if len(at) == 1 { // in one variable the share only rises
				at = n.hi
			}
			if cut := tail(n); cut > -600 {
				return cut - part.sum(at, 0, degree)
			}
			return math.Inf(-1)
		}))
	}
	return share
}

const reachBudget = numericBudget / 3

// reach works out enough terms beyond the degree that Cauchy's estimate of the
// rest hardly matters, or as many as the budget allows.
func (p *partBounds) reach(degree, work int) {
	const mostTerms = 30_000
	if p.tried >= degree+degree/2+16 {
		return
	}
	p.tried = 2*degree + 16
	for _, order := range []int{p.tried, degree + 8, degree + 2, degree} {
		if order <= p.order {
			return
		}
		if order > degree && mostMonomials(len(p.root.hi), order).Cmp(big.NewInt(mostTerms)) > 0 {
			continue
		}
		if terms, err := p.owner.expansion.numericTerms(p.owner.ctx, p.Core, order, work); err == nil {
			p.order, p.terms = order, make([]logTerm, len(terms))
			for i, t := range terms {
				p.terms[i] = logTerm{t, t.Coefficient.Abs().Log(), t.Monomial.Degree()}
			}
			return
		}
	}
}

// Rounds of the search for a remainder: for a bound that is given out, and for a trial.
const fineSearch, roughSearch = 40, 12

// tail returns a bound on the terms above the degree, without the factor.
func (p *partBounds) tail(degree int) func(*node) float64 {
	p.reach(degree, reachBudget)
	known := max(degree, p.order)
	if powerseries.Degree(p.Core) <= known {
		return func(n *node) float64 { return p.sum(n.hi, degree+1, known) }
	}
	anchor, rest := p.root, p.majorant.Remainder(widened(p.root.hi), known, fineSearch).Log()
	return func(n *node) float64 {
		if math.IsInf(rest, 1) { // a smaller box may yet lie within the radius
			return p.tailOf(n, degree, fineSearch)
		}
		shrink := math.Inf(-1)
		for i := range n.hi {
			shrink = max(shrink, n.hi[i]-anchor.hi[i])
		}
		near, far := p.sum(n.hi, degree+1, known), rest+shrink*float64(known+1)
		if far > near-5 {
			return min(logAdd(near, far), p.whole(n))
		}
		return logAdd(near, far)
	}
}

// tailOf is tail for one box alone, with the terms that have been reached.
func (p *partBounds) tailOf(n *node, degree, rounds int) float64 {
	known := max(degree, p.order)
	near := p.sum(n.hi, degree+1, known)
	if powerseries.Degree(p.Core) <= known {
		return near
	}
	return logAdd(near, p.majorant.Remainder(widened(n.hi), known, rounds).Log())
}

func (p *partBounds) whole(n *node) float64 {
	if math.IsNaN(n.whole) {
		n.whole = p.majorant.LogAt(widened(n.hi))
	}
	return n.whole
}

// sum adds the absolute values of the terms whose degrees are from lo to hi.
func (p *partBounds) sum(at []float64, lo, hi int) float64 {
	first := sort.Search(len(p.terms), func(i int) bool { return p.terms[i].degree >= lo })
	top, scaled := math.Inf(-1), 0.0
	for _, t := range p.terms[first:] {
		if t.degree > hi {
			break
		}
		log := t.log
		for _, power := range t.Monomial {
			log += float64(power.To) * at[power.Of]
		}
		if log > top {
			top, scaled = log, scaled*math.Exp(top-log)+1
		} else if log > top-50 {
			scaled += math.Exp(log - top)
		}
	}
	return top + math.Log(scaled)
}

// largest bounds exp(f) on the region, where f bounds something on a box. It keeps
// splitting the box that has the largest bound.
func (p *partBounds) largest(f func(*node) float64) float64 {
	type entry struct {
		*node
		bound float64
	}
	frontier := []entry{{p.root, orInfinite(f(p.root))}}
	for range max(16, min(400, 4_000_000/(len(p.terms)+1))) {
		if p.owner.ctx.Err() != nil {
			return math.Inf(1)
		}
		top := frontier[len(frontier)-1]
		if !top.split {
			for _, half := range top.halves() {
				top.children = append(top.children, newNode(half))
			}
			top.split = true
		}
		if len(top.children) == 0 || math.IsInf(top.bound, -1) || math.IsInf(top.bound, 1) && len(frontier) > 16 {
			break
		}
		frontier = frontier[:len(frontier)-1]
		for _, child := range top.children {
			next := entry{child, min(top.bound, orInfinite(f(child)))}
			frontier = slices.Insert(frontier, sort.Search(len(frontier), func(i int) bool { return frontier[i].bound >= next.bound }), next)
		}
	}
	const rounding = 1 + 1e-9 // in the logarithms
	return math.Exp(frontier[len(frontier)-1].bound) * rounding
}

func orInfinite(v float64) float64 {
	if math.IsNaN(v) {
		return math.Inf(1)
	}
	return v
}

func logAdd(a, b float64) float64 {
	if a < b {
		a, b = b, a
	}
	if math.IsInf(a, 0) {
		return a
	}
	return a + math.Log1p(math.Exp(b-a))
}

func widened(logs []float64) []wide {
	values := make([]wide, len(logs))
	for i, log := range logs {
		values[i] = recurrence.WideExp(log)
	}
	return values
}
