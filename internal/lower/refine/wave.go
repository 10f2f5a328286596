package refine

import (
	"math"

	"github.com/kexpr/kexpr/internal/tape"
)

// An angle is top*(from - to)/bottom, for a value of each point, or the sum of a run of those.
type angle struct {
	from, to    tape.ID
	top, bottom tape.ID
	radians     bool // if not, it is in half turns
	summed      bool
	terms       tape.Length // of the sum
}

// angleOf returns the argument of a sine or cosine, if that is such an angle.
func (a *analysis) angleOf(wave tape.Instr) (angle, bool) {
	t := angle{top: a.One, bottom: a.One, radians: wave.Op == tape.Sin || wave.Op == tape.Cos}
	if !t.radians && wave.Op != tape.SinPi && wave.Op != tape.CosPi {
		return t, false
	}
	for in := a.Instr(wave.Args[0]); in.Stage == tape.Pair; {
		u, v := in.Args[0], in.Args[1]
		if in.Op == tape.Mul && a.IsUniform(u) {
			u, v = v, u
		}
		switch {
		case in.Op == tape.Sub:
			t.from, t.to = u, v
			return t, a.ofEachPoint(u, v)
		case in.Op == tape.Neg:
			t.top = a.Emit(tape.Neg, t.top)
		case in.Op == tape.Mul && a.IsUniform(v):
			t.top = a.Emit(tape.Mul, t.top, v)
		case in.Op == tape.Div && a.IsUniform(v):
			t.bottom = a.Emit(tape.Mul, t.bottom, v)
		case in.Op == tape.Sum && !t.summed && !wave.Run:
			t.summed, t.terms = true, in.Span.Len
		default:
			return t, false
		}
		in = a.Instr(u)
	}
	return t, false
}

// powerOfTwo reports whether multiplying by id rounds nothing.
func (a *analysis) powerOfTwo(id tape.ID) bool {
	v, ok := a.Value(id)
	mantissa, _ := math.Frexp(math.Abs(v))
	return ok && mantissa == 0.5
}

// plain reports whether t is in radians and has no factor that rounds, so that Sin reduces it exactly.
func (a *analysis) plain(t angle) bool {
	return t.radians && !t.summed && a.powerOfTwo(t.top) && a.powerOfTwo(t.bottom)
}

// halfTurns returns one point's share of t, less whole turns, which it drops without rounding.
func (a *analysis) halfTurns(t angle, point tape.ID) tape.ID {
	half := t.bottom
	if t.radians {
		half = a.Emit(tape.Mul, half, a.Constant(math.Pi))
	}
	tops, points := []tape.ID{t.top}, []tape.ID{point}
	if !a.powerOfTwo(t.top) {
		tops, points = a.halves(t.top), a.halves(point)
	}
	turn, rest := a.Emit(tape.Mul, a.Constant(2), half), a.Zero
	for _, top := range tops {
		for _, point := range points {
			if part := a.Emit(tape.Remainder, a.Emit(tape.Mul, top, point), turn); rest == a.Zero {
				rest = part
			} else {
				rest = a.Emit(tape.Remainder, a.Emit(tape.Add, rest, part), turn)
			}
		}
	}
	if rest = a.Emit(tape.Div, rest, half); t.summed {
		return a.Reduce(tape.Sum, rest, t.terms)
	}
	return rest
}

// halves splits a float64 into two short ones, whose products are exact (Veltkamp).
func (a *analysis) halves(v tape.ID) []tape.ID {
	c := a.Emit(tape.Mul, a.Constant(1<<27+1), v)
	high := a.Emit(tape.Sub, c, a.Emit(tape.Sub, c, v))
	return []tape.ID{high, a.Emit(tape.Sub, v, high)}
}

// onCircle returns the cosine and the sine of a multiple of one point's share of t.
func (a *analysis) onCircle(t angle, point tape.ID, multiple float64) [2]tape.ID {
	if a.plain(t) {
		share := a.Emit(tape.Mul, a.Emit(tape.Mul, a.Constant(multiple), a.Emit(tape.Div, t.top, t.bottom)), point)
		return [2]tape.ID{a.Emit(tape.Cos, share), a.Emit(tape.Sin, share)}
	}
	share := a.Emit(tape.Mul, a.Constant(multiple), a.halfTurns(t, point))
	return [2]tape.ID{a.Emit(tape.CosPi, share), a.Emit(tape.SinPi, share)}
}

// chord returns the two terms of (weight*sin(multiple*t/2))², which is a squared
// distance between points on a circle of diameter 1.
func (a *analysis) chord(t angle, multiple float64, weight tape.ID) (squares []tape.ID) {
	from, to, radius := a.onCircle(t, t.from, multiple), a.onCircle(t, t.to, multiple), a.Constant(0.5)
	for i := range from {
		gap := a.Emit(tape.Mul, a.Emit(tape.Sub, a.Emit(tape.Mul, radius, from[i]), a.Emit(tape.Mul, radius, to[i])), weight)
		squares = append(squares, a.Emit(tape.Mul, gap, gap))
	}
	return squares
}

// lift moves sines and cosines of differences from the pairs to the points. That
// leaves an absolute error of an ulp or two, which a cosine has anyway. A sine
// that must stay accurate near 0 stays with the pairs, and only its angle is reduced.
func (a *analysis) lift(results []tape.ID) []tape.ID {
	bears := a.tolerances(results, 0).of
	sines := map[tape.ID]angle{}     // those that are lifted
	terms := map[tape.ID][]tape.ID{} // of a sum that is best reduced term by term
	return a.rebuild(results, func(id tape.ID, args []tape.ID) (tape.ID, bool) {
		in := a.Instr(id)
		t, isWave := a.angleOf(in)
		switch {
		case !isWave:
			terms[id] = a.liftedTerms(in, sines, terms)
		case in.Op == tape.Cos || in.Op == tape.CosPi:
			terms[id] = append([]tape.ID{a.One}, a.each(tape.Mul, a.chord(t, 1, a.One), a.Constant(-2))...)
		case bears[id] >= a.Format.Ulp:
			sines[id] = t
			from, to := a.onCircle(t, t.from, 1), a.onCircle(t, t.to, 1)
			return a.Emit(tape.Sub, a.Emit(tape.Mul, from[1], to[0]), a.Emit(tape.Mul, from[0], to[1])), true
		case !a.plain(t) || a.Format != double:
			return a.Emit(in.Op, a.reduced(t, args[0])), true
		}
		total := a.Zero
		for i := range terms[id] {
			total = a.Emit(tape.Add, total, terms[id][len(terms[id])-1-i]) // a constant comes last
		}
		return total, terms[id] != nil
	})
}

// liftedTerms returns in as a sum of terms, if it squares a lifted sine, or scales or reduces such a sum.
func (a *analysis) liftedTerms(in tape.Instr, sines map[tape.ID]angle, terms map[tape.ID][]tape.ID) (all []tape.ID) {
	split := func(in tape.Instr) (varying, weight tape.ID, ok bool) {
		if varying, weight = in.Args[0], in.Args[1]; a.IsUniform(varying) {
			varying, weight = weight, varying
		}
		return varying, weight, in.Op == tape.Mul && a.IsUniform(weight)
	}
	switch varying, weight, scales := split(in); {
	case in.Op == tape.Sum:
		for _, term := range terms[in.Args[0]] {
			all = append(all, a.Reduce(tape.Sum, term, in.Span.Len))
		}
	case scales && in.Run:
		return a.each(tape.Mul, terms[varying], weight)
	case in.Op == tape.Mul && in.Args[0] == in.Args[1]:
		sine, weight, scales := split(a.Instr(in.Args[0]))
		if !scales {
			sine, weight = in.Args[0], a.One
		}
		if t, ok := sines[sine]; ok {
			return a.chord(t, 2, weight)
		}
	}
	return all
}

func (a *analysis) each(op tape.Op, ids []tape.ID, with tape.ID) (results []tape.ID) {
	for _, id := range ids {
		results = append(results, a.Emit(op, id, with))
	}
	return results
}

// reduced returns the angle as computed while that is within a turn, and beyond it the difference of the reduced shares.
func (a *analysis) reduced(t angle, computed tape.ID) tape.ID {
	unit := a.One
	if t.radians {
		unit = a.Constant(math.Pi)
	}
	share := func(point tape.ID) tape.ID { return a.Emit(tape.Mul, unit, a.halfTurns(t, point)) }
	far := a.Emit(tape.Sub, share(t.from), share(t.to))
	return a.Emit(tape.Select, a.Emit(tape.Abs, computed), a.Emit(tape.Add, unit, unit), computed, far)
}
