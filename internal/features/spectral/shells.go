package spectral

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"
)

// A radial kernel in d dimensions is the mean of wave(d, ρ*r) over the lengths ρ of its
// frequencies, and a Hankel transform of the profile gives their distribution function.

// mostShellDim is where that transform has lost all its digits to cancellation.
const mostShellDim = 32

// A histogram is a distribution function, linear between its knots.
type histogram struct{ lengths, below []float64 }

func (h *histogram) add(length, below float64) {
	if len(h.below) > 0 {
		below = max(below, h.below[len(h.below)-1])
	}
	h.lengths, h.below = append(h.lengths, length), append(h.below, min(1, max(0, below)))
}

func (h *histogram) draw(rng *rand.Rand) float64 {
	u := rng.Float64()
	i, _ := slices.BinarySearch(h.below, u)
	if i == 0 {
		return 0
	}
	return h.lengths[i-1] + (h.lengths[i]-h.lengths[i-1])*(u-h.below[i-1])/(h.below[i]-h.below[i-1])
}

// transform returns the profile that the histogram stands for.
func (h *histogram) transform(dim int, r float64) float64 {
	const mostPieces = 128 // over more turns than these the wave averages to nothing
	sum := h.below[0]
	for i := 1; i < len(h.below); i++ {
		width, mass := h.lengths[i]-h.lengths[i-1], h.below[i]-h.below[i-1]
		pieces := math.Ceil(width * r * 4)
		for k := 0.5; k < pieces && pieces <= mostPieces && mass > 0; k++ {
			sum += mass / pieces * wave(dim, r*(h.lengths[i-1]+width*k/pieces))
		}
	}
	return sum
}

// wave returns the mean of cos(z*u[0]) over the unit vectors u in so many dimensions.
func wave(dim int, z float64) float64 {
	if half := float64(dim) / 2; z < half+1 {
		sum, term := 1.0, 1.0
		for k := 1.0; math.Abs(term) > 1e-17; k++ {
			term *= -z * z / (4 * k * (half + k - 1))
			sum += term
		}
		return sum
	}
	var low, high float64 // in d and d + 2 dimensions
	d := 2 - dim%2
	if d == 1 {
		high, low = math.Sincos(z)
		high /= z
	} else {
		low, high = math.J0(z), 2*math.J1(z)/z
	}
	for ; d < dim; d += 2 {
		low, high = high, float64(d*(d+2))/(z*z)*(high-low)
	}
	return low
}

// A hankel integrates a profile from 0 to 1, where it has ended.
type hankel struct {
	profile func(float64) float64
	dim     int
	rules   map[int]rule // by the number of panels
	work    int
}

// A rule has the nodes of a quadrature, and their weights times the profile.
type rule struct{ nodes, weights []float64 }

func (h *hankel) rule(panels int) rule {
	const order, refined = 16, 12
	r, known := h.rules[panels]
	if known {
		return r
	}
	// The first panel is halved again and again, since a profile may start as a root does.
	edges := []float64{0}
	for k := refined; k > 0; k-- {
		edges = append(edges, math.Ldexp(1/float64(panels), -k))
	}
	for k := range panels {
		edges = append(edges, float64(k+1)/float64(panels))
	}
	nodes, weights := make([]float64, order), make([]float64, order)
	quad.Legendre{}.FixedLocations(nodes, weights, 0, 1)
	for k, from := range edges[:len(edges)-1] {
		width := edges[k+1] - from
		for i, node := range nodes {
			at := from + width*node
			r.nodes, r.weights = append(r.nodes, at), append(r.weights, width*weights[i]*h.profile(at)/at)
		}
	}
	h.rules[panels] = r
	return r
}

// below returns the mass of the frequencies that are no longer than that, and its rounding error.
func (h *hankel) below(length float64, leastPanels int) (mass, noise float64) {
	const radiansInPanel = 12
	panels := leastPanels
	for float64(panels)*radiansInPanel < length {
		panels *= 2
	}
	r, d := h.rule(panels), float64(h.dim)
	h.work += len(r.nodes)
	for i, node := range r.nodes {
		z, power := length*node, r.weights[i]
		for range h.dim {
			power *= z
		}
		addend := power * wave(h.dim+2, z)
		mass, noise = mass+addend, noise+math.Abs(addend)
	}
	scale := math.Pow(2, 1-d) / (math.Gamma(d/2) * math.Gamma(d/2+1))
	return scale * mass, scale * noise * 1e-15 * math.Sqrt(1+length)
}

// fitShells returns the distribution of the lengths of the curve's frequencies. If the
// curve is not valid in that dimension, the result is that of another curve.
func fitShells(ctx context.Context, c curve, dim int) *histogram {
	const (
		longestEnd, windowEnd = 300, 3000 // in half widths
		longestLength         = 8192      // in radians up to the end
		rippleLength          = 1000
		straight              = 2e-6 // how far the distribution function may be from a line between knots
		mostWork              = 20_000_000
	)
	end, limit := c.end, max(0, c.limit)
	profile := func(t float64) float64 { return c.at(t*end) - c.limit }
	if end > longestEnd*c.half { // a wide Gaussian ends it, and blurs the spectrum a little
		end = min(windowEnd*c.half, 300*c.far)
		profile = func(t float64) float64 { return (c.at(t*end) - c.limit) * math.Exp(-30*t*t) }
	}
	transform := &hankel{profile: profile, dim: dim, rules: map[int]rule{}}
	panels := max(16, int(end/c.half/4))
	h := &histogram{}
	h.add(0, limit)
	var refine func(lo, hi, atLo, atHi, noise float64)
	refine = func(lo, hi, atLo, atHi, noise float64) {
		middle := lo + (hi-lo)*0.47 // off centre, to miss no symmetric step
		if hi-lo > 0.01 && transform.work < mostWork && ctx.Err() == nil {
			// A kink at the end puts a ripple on the spectrum, which one probe may miss.
			rippled := end == c.end && hi-lo > 1.5 && hi < rippleLength
			if at, _ := transform.below(middle, panels); rippled || math.Abs(at-(atLo+(atHi-atLo)*0.47)) > max(straight, noise) {
				refine(lo, middle, atLo, at, noise)
				refine(middle, hi, at, atHi, noise)
				return
			}
		}
		h.add(hi/end, limit+atHi)
	}
	var rests []float64
	const growth = 1.1
	for lo, hi, atLo := 0.0, 0.1, 0.0; hi < longestLength; lo, hi = hi, hi*growth {
		at, noise := transform.below(hi, panels)
		if noise > tolerance/20 || limit+at < h.below[len(h.below)-1]-5*tolerance { // the latter is no distribution
			break
		}
		refine(lo, hi, atLo, at, noise)
		if atLo, rests = at, append(rests, 1-limit-at); 1-limit-at < tolerance/100 {
			break
		}
	}
	// What is left falls off as a power of the length, as it did over the last few steps.
	const span = 7
	length, rest, power := h.lengths[len(h.lengths)-1], 1-h.below[len(h.below)-1], 1.0
	if n := len(rests) - 1; n >= span && rests[n] > 0 && rests[n-span] > rests[n] {
		power = max(0.1, math.Log(rests[n-span]/rests[n])/(span*math.Log(growth)))
	}
	for ; rest > tolerance/1000; rest /= growth {
		length *= math.Pow(growth, 1/power)
		h.add(length, 1-rest/growth)
	}
	h.add(length*growth, 1)
	return h
}
