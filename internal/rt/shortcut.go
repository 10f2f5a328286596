package rt

import "math"

// A Distance says that a kernel sees its points only through one distance
// between all their slots. That distance has a cheaper form,
//
//	Σ(x-y)² = Σx² + Σy² - 2Σxy        Σ|x-y| = -Σx - Σy + 2Σmax(x, y)
//
// which cancels when the points are close. So each point gets two norms, its
// term above and a floor. A tile may use the cheaper form for a pair where that
// exceeds the sum of the two floors, and must compute the others directly.
type Distance uint8

// The distances.
const (
	NoDistance Distance = iota
	Squared
	Manhattan
)

// The fewest slots for which the cheaper form pays for its guard, and the
// fewest points of y for which it pays for the norms.
const (
	ShortcutSlots  = 24
	shortcutPoints = 512
)

// norms writes a panel of norms for each panel of slots.
func (s Side[T]) norms(d Distance, dst, panels []T) {
	for i := range len(dst) / 2 {
		var sum, size, squares float64
		slots := s.point(panels, i)
		for lo := 0; lo < s.Slots; lo += 16 { // in blocks, to round less than a tile does
			var blockSum, blockSquares float64
			for at := lo; at < min(lo+16, s.Slots); at++ {
				v := float64(slots[at*s.Width])
				blockSum, blockSquares, size = blockSum+v, blockSquares+v*v, size+math.Abs(v)
			}
			sum, squares = sum+blockSum, squares+blockSquares
		}
		// Above these floors, the sum that the tile rounds is at most one or
		// three times the distance.
		term, floor := squares, squares/2
		if d == Manhattan {
			term, floor = -sum, size/4+math.Abs(sum)/2
		}
		at := i + i/s.Width*s.Width
		dst[at], dst[at+s.Width] = T(term), T(T(64*floor)/64) // infinite before that sum could be
	}
}

// point returns packed slots from the first one of point i on.
func (s Side[T]) point(panels []T, i int) []T {
	return panels[i/s.Width*s.Width*s.Slots+i%s.Width:]
}

// scattered reports whether, in a sample, nearly all pairs of y are far enough
// apart for the cheaper form. If not, computing it would be a waste.
func (s Side[T]) scattered(d Distance, y Packed[T]) bool {
	floor := func(i int) T { return y.norms[i+i/s.Width*s.Width+s.Width] }
	near := 0
	for k := 0; k < min(y.Len, 1024) && near < 2; k++ {
		i := int(uint64(k) * 2654435761 % uint64(y.Len))
		j := (i + 1 + k*40503%(y.Len-1)) % y.Len
		a, b, distance := s.point(y.slots, i), s.point(y.slots, j), 0.0
		for at := range s.Slots {
			diff := math.Abs(float64(a[at*s.Width] - b[at*s.Width]))
			if d == Squared {
				diff *= diff
			}
			distance += diff
		}
		if !(T(distance) > floor(i)+floor(j)) {
			near++
		}
	}
	return near < 2
}
