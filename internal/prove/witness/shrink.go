package witness

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
)

// shrink returns a witness with fewer points and shorter numbers, if it finds one.
func (f *Search) shrink(w *Witness) *Witness {
	if w.Fault == Asymmetric {
		w = f.fewest(w)
	}
	s := candidate{w.Points, w.Params}
	score := f.score(s, 1)
	if score > -faint {
		return w
	}
	for _, attempt := range []candidate{f.thinned(f.narrowed(s), score), s} {
		if better := f.certify(f.rounded(f.narrowed(attempt))); better != nil && better.Fault != Undefined {
			return better
		}
	}
	return w
}

// narrowed drops the columns that the fault can do without, or sets them to 0 if their number is fixed.
func (f *Search) narrowed(s candidate) candidate {
	goal, share := nearly(f.score(s, 1)), f.budget.Share(shrinkBudget/4)
	for column := len(s.Points[0]) - 1; column >= 0 && !share.Exhausted(); column-- {
		dim := len(s.Points[0])
		attempts := []candidate{s.with(points(len(s.Points), dim, func(i, j int) float64 {
			if j == column {
				return 0
			}
			return s.Points[i][j]
		}))}
		if dim > f.shapes[0].dim {
			attempts = append(attempts, f.withoutColumn(s, column))
		}
		for _, attempt := range attempts {
			if f.score(attempt, goal) <= goal {
				s = attempt
			}
		}
	}
	return s
}

func (f *Search) withoutColumn(s candidate, column int) candidate {
	drop := func(v []float64) []float64 { return slices.Concat(v[:column], v[column+1:]) }
	narrow := candidate{Params: maps.Clone(s.Params)}
	for _, point := range s.Points {
		narrow.Points = append(narrow.Points, drop(point))
	}
	for _, param := range f.program.Params() {
		if value, dim := s.Params[param.Name], len(s.Points[0]); param.Vector && param.Value == nil && len(value) == dim*max(1, param.Rows) {
			narrow.Params[param.Name] = nil
			for row := range slices.Chunk(value, dim) {
				narrow.Params[param.Name] = append(narrow.Params[param.Name], drop(row)...)
			}
		}
	}
	return narrow
}

// nearly returns the score to keep while a witness is made easier to read.
func nearly(score float64) float64 { return min(max(score/3, -stark), -faint) }

// fewest keeps the one or two points that show an asymmetry, a gap in the domain or a negative diagonal.
func (f *Search) fewest(w *Witness) *Witness {
	var few [][]float64
	worst := 0.0
	for i, row := range w.Gram {
		for j, k := range row {
			gap := math.Abs(k - w.Gram[j][i])
			switch {
			case i == j && (math.IsNaN(k) || k < 0 && w.Fault == Indefinite):
				return cmp.Or(f.certify(candidate{w.Points[i : i+1], w.Params}), w)
			case math.IsNaN(k), gap > worst:
				few, worst = [][]float64{w.Points[i], w.Points[j]}, gap
			}
		}
	}
	if few == nil {
		return w
	}
	return cmp.Or(f.certify(candidate{few, w.Params}), w)
}

// thinned drops the points that matter least, and moves the rest to make up for it.
func (f *Search) thinned(s candidate, score float64) candidate {
	const movable = 24 // more points than this take too long to move
	batch := len(s.Points) / 4
	for range f.spend(shrinkBudget) {
		if len(s.Points) == 1 {
			break
		}
		goal := min(max(score/4, -plain), -faint)
		batch = max(1, min(batch, len(s.Points)/6))
		fewer, left := f.without(s, batch, goal)
		if left > goal && batch == 1 && len(fewer.Points) <= movable {
			fewer, left = f.descend(fewer, 150, goal)
		}
		switch {
		case left <= goal:
			s = fewer
		case batch == 1:
			return f.sharpened(s, movable)
		default:
			batch /= 2
		}
	}
	return s
}

// sharpened makes a fault that is hard to see plainer.
func (f *Search) sharpened(s candidate, movable int) candidate {
	if len(s.Points) <= movable && f.score(s, 1) > -10*plain {
		s, _ = f.descend(s, 200, -stark)
	}
	return s
}

// without drops count points that weigh little in the failing direction, and
// returns the new score.
func (f *Search) without(s candidate, count int, goal float64) (best candidate, score float64) {
	gram, _ := f.gram(s)
	f.budget.Spend(4 * gram.size * gram.size * gram.size)
	_, weights := gram.leastEigen()
	order := make([]int, len(weights))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(math.Abs(weights[i]), math.Abs(weights[j])) })
	best, score = s.with(s.Points[count:]), math.Inf(1)
	for skip := 0; skip < 4 && skip+count <= len(order) && score > goal; skip++ {
		var kept [][]float64
		for i, point := range s.Points {
			if !slices.Contains(order[skip:skip+count], i) {
				kept = append(kept, point)
			}
		}
		if left := f.score(s.with(kept), 1); left < score {
			best, score = s.with(kept), left
		}
	}
	return best, score
}

// descend keeps each of so many random moves that lowers the score, until it is below goal.
func (f *Search) descend(s candidate, moves int, goal float64) (candidate, float64) {
	score := f.score(s, 1)
	for share := f.budget.Share(refineBudget / 2); moves > 0 && score > goal && !share.Exhausted(); moves-- {
		moved := f.moved(s)
		if next := f.score(moved, score); next < score {
			s, score = moved, next
		}
	}
	return s, score
}

// moved returns s with one point shifted, or all stretched.
func (f *Search) moved(s candidate) candidate {
	count, dim := len(s.Points), len(s.Points[0])
	step := f.random.NormFloat64() * math.Pow(10, -1.5*f.random.Float64())
	if f.random.IntN(5) == 0 {
		return s.with(points(count, dim, func(i, j int) float64 { return s.Points[i][j] * math.Exp(step/2) }))
	}
	mover, other := f.random.IntN(count), f.random.IntN(count)
	reach := 0.0
	for j, v := range s.Points[mover] {
		reach = max(reach, math.Abs(v-s.Points[other][j]))
	}
	all := slices.Clone(s.Points)
	all[mover] = points(1, dim, func(_, j int) float64 {
		v := s.Points[mover][j] + step*f.random.NormFloat64()*cmp.Or(reach, 0.5)
		if f.program.Nonnegative() {
			return max(v, 0)
		}
		return v
	})[0]
	return s.with(all)
}

// rounded gives each number as few digits as it can have while the fault stays nearly as plain.
func (f *Search) rounded(s candidate) candidate {
	goal := nearly(f.score(s, 1))
	share := f.budget.Share(shrinkBudget / 4)
	adopt := func(other candidate) bool {
		ok := f.score(other, goal) <= goal
		if ok {
			s = other
		}
		return ok
	}
	for _, param := range f.program.Params() {
		if param.Value == nil {
			params := maps.Clone(s.Params)
			params[param.Name] = slices.Repeat([]float64{1}, len(params[param.Name]))
			adopt(candidate{s.Points, params})
		}
	}
	count, dim := len(s.Points), len(s.Points[0])
	corner := slices.MinFunc(s.Points, slices.Compare)
	adopt(s.with(f.intoDomain(points(count, dim, func(i, j int) float64 { return s.Points[i][j] - corner[j] }))))
	for places := 0; places < 12; places++ {
		if adopt(s.with(points(count, dim, func(i, j int) float64 { return toPlaces(s.Points[i][j], places) }))) {
			break
		}
	}
	for at := 0; at < count*dim && !share.Exhausted(); at++ {
		i, j := at/dim, at%dim
		v := s.Points[i][j]
		for _, shorter := range []float64{0, toPlaces(v, 0), toPlaces(v, 1), toPlaces(v, 2), toPlaces(v, 3)} {
			all := slices.Clone(s.Points)
			all[i] = slices.Clone(all[i])
			if all[i][j] = shorter; shorter == v || adopt(s.with(all)) {
				break
			}
		}
	}
	adopt(s.with(slices.CompactFunc(slices.SortedFunc(slices.Values(s.Points), slices.Compare), slices.Equal)))
	return s
}

func toPlaces(v float64, places int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'f', places, 64), 64)
	return rounded + 0 // adding 0 turns -0 into 0
}
