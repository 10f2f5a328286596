package rt

import (
	"math"
	"slices"
)

// A Distance says that a kernel sees its points only through one distance
// between all their slots. That distance has a cheaper form,
//
//	Σ(x-y)² = Σx² + Σy² - 2Σxy        Σ|x-y| = -Σx - Σy + 2Σmax(x, y)
//
// which cancels when the points are close. So each point gets two norms, its
// term above and a floor. A tile may use the cheaper form for a pair where that
// exceeds the sum of the two floors, and must compute the others directly.
//
// With a weight w for each slot, the cheaper form is the first one, of points
// whose slots are scaled. Both points are, so that they round alike when swapped.
type Distance uint8

// The distances.
const (
	NoDistance Distance = iota
	Squared
	Manhattan
	Scaled   // Σ(w(x-y))²
	Weighted // Σw(x-y)²
)

// HasWeights reports whether d needs Kernel.Metric.
func (d Distance) HasWeights() bool { return d == Scaled || d == Weighted }

// FewestSlots returns from how many the cheaper form pays for its guard, with or without Kernel.Leeway.
func (d Distance) FewestSlots(leeway bool) int {
	switch {
	case !leeway || d == Manhattan:
		return 24
	case d == Squared:
		return 12
	}
	return 6
}

// shortcutPoints is the fewest points of y for which the cheaper form pays for the norms.
const shortcutPoints = 512

// shortcut reports whether the points have enough slots for the cheaper form to pay.
func (k *Kernel[T]) shortcut() bool {
	return k.Distance != NoDistance && k.Right.Slots >= k.Distance.FewestSlots(k.Leeway > 0)
}

// scales returns what the cheaper form multiplies each slot by, or nil for 1.
// A negative weight gives NaN, and so floors that no pair is above.
func (k *Kernel[T]) scales() []T {
	if !k.Distance.HasWeights() {
		return nil
	}
	scales := slices.Clone(k.Metric[:k.Right.Slots])
	for s := 0; s < len(scales) && k.Distance == Weighted; s++ {
		scales[s] = T(math.Sqrt(float64(scales[s])))
	}
	return scales
}

// measure writes a panel of norms, as Job describes them, for so wide a panel of points.
// Only a panel of x has room for the scaled slots.
func (w *worker[T]) measure(dst []T, width int, points Matrix[T]) {
	k := w.k
	for i := range width {
		slots := points.Row(min(i, points.Rows-1))
		if w.y.scales != nil {
			scaled := grow(&w.scaled, len(slots))
			for s, scale := range w.y.scales {
				scaled[s] = slots[s] * scale
			}
			for s, at := 0, 2*width+i; at < len(dst); s, at = s+1, at+width {
				dst[at] = scaled[s]
			}
			slots = scaled
		}
		term, floor := Norms(k.Distance, slots)
		if k.Distance != Manhattan && float64(term) < k.Leeway {
			floor /= 128 // near-duplicates are still computed directly
		}
		dst[i], dst[width+i] = term, floor
	}
}

// Norms returns the term and the floor of a point.
func Norms[T Float](d Distance, slots []T) (term, floor T) {
	// Above these floors, the sum that the tile rounds is at most one or three
	// times the distance.
	var sum, size float64
	for block := range slices.Chunk(slots, 64) { // to round less than a tile does
		if d != Manhattan {
			sum += sumOfSquares(block)
			continue
		}
		var even, odd float64
		for _, v := range block {
			even, odd, size = odd, even+float64(v), size+math.Abs(float64(v))
		}
		sum += even + odd
	}
	least := sum / 2
	if d == Manhattan {
		sum, least = -sum, size/4+math.Abs(sum)/2
	}
	return T(sum), T(64*least) / 64 // infinite before that sum could be
}

func sumOfSquares[T Float](v []T) float64 {
	var s0, s1, s2, s3 float64
	for ; len(v) >= 4; v = v[4:] {
		a, b, c, d := float64(v[0]), float64(v[1]), float64(v[2]), float64(v[3])
		s0, s1, s2, s3 = s0+a*a, s1+b*b, s2+c*c, s3+d*d
	}
	for _, a := range v {
		s0 += float64(a) * float64(a)
	}
	return (s0 + s1) + (s2 + s3)
}

// scattered reports whether, in a sample, nearly all pairs of y are far enough
// apart for the cheaper form. If not, computing it would be a waste. The sample
// pairs whole panels, lane by lane, so that it reads memory in order.
func (s Side[T]) scattered(d Distance, y Packed[T]) bool {
	panels, size, near := y.Len/s.Width, s.Width*s.Slots, 0
	const sample, bearable = 1024, 4 // a near pair has 32 or more computed again
	distances := make([]T, s.Width)
	for k := 0; k*s.Width < sample && near <= bearable; k++ {
		i := int(uint64(k) * 2654435761 % uint64(panels))
		j := (i + 1 + k*40503%(panels-1)) % panels
		clear(distances)
		for slot := range s.Slots {
			at, scale := slot*s.Width, T(1)
			if y.scales != nil {
				scale = y.scales[slot]
			}
			a, b := y.slots[i*size+at:][:len(distances)], y.slots[j*size+at:][:len(distances)]
			for lane := range distances {
				if diff := (a[lane] - b[lane]) * scale; d != Manhattan {
					distances[lane] += diff * diff
				} else {
					distances[lane] += T(math.Abs(float64(diff)))
				}
			}
		}
		for lane, distance := range distances {
			if !(distance > y.norms[(2*i+1)*s.Width+lane]+y.norms[(2*j+1)*s.Width+lane]) {
				near++
			}
		}
	}
	return near <= bearable
}
