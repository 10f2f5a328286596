package reference

import (
	"maps"
	"math"
	"slices"

	"github.com/kexpr/kexpr/ast"
)

// A partialSum adds up the terms of a series.
type partialSum struct {
	frame   // in which the counter is that of the next term
	summand *ast.Node
	counter string
	total   []number
}

func (s *partialSum) next() int { return s.counters[s.counter] }

// addUpTo adds the terms before the one with that index.
func (s *partialSum) addUpTo(end int) error {
	for ; s.next() < end; s.counters[s.counter]++ {
		summand, err := s.eval(s.summand)
		if err != nil {
			return err
		}
		if s.total == nil {
			s.total = make([]number, len(summand))
		}
		for j := range s.total {
			s.total[j] = s.total[j].plus(element(summand, j))
		}
	}
	return nil
}

func (f frame) series(n *ast.Node) ([]number, error) {
	ends, infinite := n.Args()[2:], n.Arg(3).Op() == ast.OpInf
	if infinite {
		ends = ends[:1]
	}
	values, err := f.evalAll(ends)
	if err != nil {
		return nil, err
	}
	bounds, err := wholes(values)
	if err != nil {
		return nil, err
	}
	s := &partialSum{frame: f, summand: n.Arg(0), counter: n.Arg(1).Name()}
	s.counters = map[string]int{}
	maps.Copy(s.counters, f.counters)
	s.counters[s.counter] = bounds[0]
	switch {
	case infinite:
		return s.limit()
	case bounds[0] <= bounds[1]:
		err = s.addUpTo(bounds[1] + 1)
		return s.total, err
	case !n.IsVector():
		return []number{zero}, nil
	}
	first, err := s.eval(s.summand) // it gives the length, though the range is empty
	return make([]number, len(first)), err
}

// limit adds ever more terms, until the bound on the rest is lost in rounding or stops shrinking.
func (s *partialSum) limit() ([]number, error) {
	var best []number
	var tails []float64
	first := s.next()
	for _, count := range []int{16, 32, 64, 80, 160, 512, 2048} {
		if err := s.addUpTo(max(first, 0) + count); err != nil {
			return nil, err
		}
		if best == nil {
			best, tails = slices.Repeat([]number{unknown}, len(s.total)), slices.Repeat([]float64{inf}, len(s.total))
		}
		open := false
		for j, total := range s.total {
			t := tail{partialSum: s, element: j}
			e, ok := t.envelope(s.summand)
			if total.undefined() || ok && e.diverges() && (!t.nudged || e.lower.ratio.low() > 1) { // a nudge can take a ratio of 1 below it
				best[j], tails[j] = number{ball: undefined}, 0
			}
			if open = open || !ok && count < 64; !ok || tails[j] == 0 || !total.defined() {
				continue
			}
			rest, widest := t.rest(e.upper.sum(s.next()))
			if sum := total.plus(rest); widest < tails[j] && sum.defined() {
				best[j], tails[j] = sum, widest
			}
			hopeless := tails[j] == inf && count >= 32 && e.upper.factorials.high() >= 0 && e.upper.ratio.high() >= 1
			open = open || !hopeless && tails[j] > ulp*math.Abs(total.standard().Mid)+0x1p-200
		}
		if !open {
			break
		}
	}
	return best, nil
}

// Under a derivative, a bound holds for complex nudges up to this size. Cauchy's
// estimate then bounds each coefficient of the rest.
const reach = 1.0 / 64

// rest returns a number that holds every function of the nudges below the bound, and its largest radius.
func (t *tail) rest(bound float64) (number, float64) {
	rest := number{ball: Ball{Rad: bound}}
	if !t.nudged || !rest.defined() {
		return rest, bound
	}
	for _, h := range t.nudges {
		var terms []monomial
		for power := 0.0; power < h.order; power++ {
			terms = append(terms, monomial{power, rest.times(float(math.Pow(reach, -power)))})
		}
		rest, bound = h.sum(terms, h.order), bound*math.Pow(reach, 1-h.order)
	}
	return rest, bound
}

// disc returns a ball whose radius also covers a for complex nudges within reach.
func (a number) disc() Ball {
	if a.jet == nil {
		return a.ball
	}
	var total Ball
	for _, t := range a.jet.terms {
		c := t.c.disc()
		if t.power < 0 || t.power != math.Floor(t.power) {
			return doubtful(0)
		} else if t.power > 0 {
			c = guarded2(mul, c, Ball{Rad: math.Pow(reach, t.power)})
		}
		total = guarded2(add, total, c)
	}
	if a.jet.rest < a.jet.by.order {
		return doubtful(0)
	}
	return total
}
