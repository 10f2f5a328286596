package witness

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/sample"
)

// A design lays out at most count points, about a unit apart.
type design func(random *rand.Rand, dim, count int) [][]float64

// Random points miss many failures, so most designs are regular.
var designs = []design{gaussian, lattice, line, lattice, star, evenLattice, gaussian, sphere, corners, simplex}

func points(count, dim int, coordinate func(point, axis int) float64) [][]float64 {
	all := make([][]float64, count)
	for i := range all {
		all[i] = make([]float64, dim)
		for j := range dim {
			all[i][j] = coordinate(i, j)
		}
	}
	return all
}

func gaussian(random *rand.Rand, dim, count int) [][]float64 {
	return points(count, dim, func(int, int) float64 { return random.NormFloat64() })
}

func sphere(random *rand.Rand, dim, count int) [][]float64 {
	all := gaussian(random, dim, count)
	for _, point := range all {
		length := 0.0
		for _, v := range point {
			length = math.Hypot(length, v)
		}
		for j := range point {
			point[j] /= length
		}
	}
	clear(all[0])
	return all
}

func line(random *rand.Rand, dim, count int) [][]float64 {
	direction := points(1, dim, func(int, int) float64 { return float64(random.IntN(3) - 1) })[0]
	direction[random.IntN(dim)] = 1
	return points(count, dim, func(i, j int) float64 { return float64(i-count/2) * direction[j] })
}

// ring is a regular polygon around the origin, for kernels of angles.
func ring(_ *rand.Rand, dim, count int) [][]float64 {
	return points(count, dim, func(i, j int) float64 {
		if j > 1 {
			return 0
		}
		return math.Round(100*math.Cos(math.Pi*(2*float64(i)/float64(count)-float64(j)/2))) / 100
	})
}

// lattice is a square grid along some of the axes.
func lattice(random *rand.Rand, dim, count int) [][]float64 {
	axes := random.Perm(dim)[:min(dim, bits.Len(uint(count))-1)]
	side := int(math.Pow(float64(count), 1/float64(len(axes))) + 1e-9)
	all := points(int(math.Round(math.Pow(float64(side), float64(len(axes))))), dim, func(int, int) float64 { return 0 })
	for i, point := range all {
		for _, axis := range axes {
			point[axis], i = float64(i%side-(side-1)/2), i/side
		}
	}
	return all
}

// evenLattice keeps the grid points with an even sum, which pack more densely.
func evenLattice(random *rand.Rand, dim, count int) [][]float64 {
	return slices.DeleteFunc(lattice(random, dim, 2*count), func(point []float64) bool {
		sum := 0
		for _, v := range point {
			sum += int(v)
		}
		return sum%2 != 0
	})
}

// star is the origin and a step either way along each axis.
func star(_ *rand.Rand, dim, count int) [][]float64 {
	return points(min(count, 2*dim+1), dim, func(i, j int) float64 {
		if (i+1)/2 != j+1 {
			return 0
		}
		return float64(i%2*2 - 1)
	})
}

// simplex is a step along each axis, and the centre of those points.
func simplex(_ *rand.Rand, dim, count int) [][]float64 {
	used := min(dim, count-1)
	return points(used+1, dim, func(i, j int) float64 {
		switch {
		case i == used && j < used:
			return 1 / float64(used)
		case i == j && j < used:
			return 1
		}
		return 0
	})
}

// corners draws from the corners of a cube.
func corners(random *rand.Rand, dim, count int) [][]float64 {
	return points(min(count, 1<<min(dim, 16)), dim, func(int, int) float64 { return float64(random.IntN(2)) })
}

// pick draws one of the first choices, and of more of them as boldness goes from 0 to 1.
func pick(random *rand.Rand, choices []float64, boldness float64) float64 {
	return choices[random.IntN(min(len(choices), 3+int(boldness*float64(len(choices)))))]
}

// Each list starts with what reads best.
var (
	coordinates = []float64{0, 1, -1, 2, 0.5, -2, -0.5, 3, -3, 0.25, 5, 10, -10, 0.1, 100, -100}
	spacings    = []float64{1, 0.5, 0.25, 2, 0.1, 0.75, 0.4, 1.5, 0.3, 0.2, 3, 0.6, 0.05, 0.15, 5, 0.02, 10, 0.01, 30, 0.001, 100, 1000}
	magnitudes  = []float64{1, 2, 0.5, 3, 1.5, 0.25, 4, 0.1, 10, 2.5, 0.01, 100}
)

// drawParams returns values that the declarations allow.
func (f *Search) drawParams(shape shape, boldness float64) map[string][]float64 {
	return sample.Params(f.program, shape.lengths, func(sign ast.Sign) float64 {
		value := pick(f.random, magnitudes, boldness)
		switch luck := f.random.IntN(8); {
		case luck == 0 && sign != ast.Positive:
			return 0
		case luck > 3 && sign == ast.Real:
			return -value
		}
		return value
	})
}

const few = 3

// drawFew returns a few points whose coordinates are among the choices.
func (f *Search) drawFew(shape shape, choices []float64, boldness float64) candidate {
	all := points(1+f.random.IntN(few), shape.dim, func(int, int) float64 { return pick(f.random, choices, boldness) })
	if f.random.IntN(4) == 0 {
		clear(all[0])
	}
	return candidate{f.intoDomain(all), f.drawParams(shape, boldness)}
}

// drawDesign returns a design at some scale and place.
func (f *Search) drawDesign(shape shape, count int, boldness float64) candidate {
	// Among many columns, a fault often needs only a few.
	used, first := shape.dim, 0
	if used > 5 && f.random.IntN(2) == 0 {
		used = 1 + f.random.IntN(5)
		first = f.random.IntN(2) * (shape.dim - used)
	}
	all := designs[f.random.IntN(len(designs))](f.random, used, min(count, f.affordable(shape)))
	spacing, shift := pick(f.random, spacings, boldness), 0.0
	if f.random.IntN(4) == 0 {
		shift = pick(f.random, coordinates, boldness)
	}
	return candidate{f.placed(all, shape.dim, first, spacing, shift), f.drawParams(shape, boldness)}
}

// placed puts a design in the columns from first on, and 0 in the others.
func (f *Search) placed(all [][]float64, dim, first int, spacing, shift float64) [][]float64 {
	return f.intoDomain(points(len(all), dim, func(i, j int) float64 {
		if j < first || j >= first+len(all[i]) {
			return 0
		}
		return shift + spacing*all[i][j-first]
	}))
}

// intoDomain shifts the points, all alike, until no coordinate is one that the domain forbids.
func (f *Search) intoDomain(all [][]float64) [][]float64 {
	if !f.program.Nonnegative() {
		return all
	}
	for j := range all[0] {
		least := 0.0
		for _, point := range all {
			least = min(least, point[j])
		}
		for _, point := range all {
			point[j] -= least
		}
	}
	return all
}
