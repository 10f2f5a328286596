package spectral

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
)

// rounding is the relative error below which two coefficients count as equal.
const rounding = 1e-10

func number(v float64) *ast.Node { return powerseries.Numbers{}.Node(recurrence.Widen(v)) }

// A quadratic has the coefficient of each product of two columns, the lesser first.
type quadratic map[[2]int]float64

// add adds scale*n without its constant term, if n is a quadratic form and a constant.
func (q quadratic) add(n *ast.Node, scale float64) bool {
	terms, ok := powerseries.Polynomial(n, 2)
	if !ok || slices.ContainsFunc(terms, func(t powerseries.Term[recurrence.Wide]) bool { return t.Monomial.Degree() == 1 }) {
		return false
	}
	for _, t := range terms {
		if m := t.Monomial; len(m) > 0 {
			q[[2]int{int(m[0].Of), int(m[len(m)-1].Of)}] += scale * t.Coefficient.Float()
		}
	}
	return true
}

func (q quadratic) keys() [][2]int {
	return slices.SortedFunc(maps.Keys(q), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
}

// over returns the ratio of two forms, if it is constant.
func (q quadratic) over(other quadratic) (ratio float64, ok bool) {
	if len(q) != len(other) || len(q) == 0 {
		return 0, false
	}
	first := q.keys()[0]
	ratio = q[first] / other[first]
	for key, v := range q {
		if !(math.Abs(v-ratio*other[key]) <= rounding*math.Abs(v)) {
			return 0, false
		}
	}
	return ratio, true
}

// normal returns the sampler of exp(-q), or nil if q can be negative.
func (q quadratic) normal() sampler {
	var columns []int
	diagonal := true
	for key := range q {
		columns, diagonal = append(columns, key[0], key[1]), diagonal && key[0] == key[1]
	}
	slices.Sort(columns)
	columns = slices.Compact(columns)
	variances := make([]float64, len(columns))
	for i, column := range columns {
		variances[i] = q[[2]int{column, column}]
	}
	var axes mat.Dense
	if !diagonal {
		var eigen mat.EigenSym
		if !eigen.Factorize(q.matrix(columns), true) {
			return nil
		}
		eigen.Values(variances)
		eigen.VectorsTo(&axes)
	}
	if len(variances) > 0 && !(slices.Min(variances) >= -rounding*slices.Max(variances)) {
		return nil
	}
	return func(rng *rand.Rand, times float64, omega []float64) {
		for axis, variance := range variances {
			step := math.Sqrt(2*times*max(0, variance)) * rng.NormFloat64()
			if diagonal {
				omega[columns[axis]] += step
				continue
			}
			for i, column := range columns {
				omega[column] += step * axes.At(i, axis)
			}
		}
	}
}

func (q quadratic) matrix(columns []int) *mat.SymDense {
	a := mat.NewSymDense(len(columns), nil)
	for key, v := range q {
		i, _ := slices.BinarySearch(columns, key[0])
		j, _ := slices.BinarySearch(columns, key[1])
		if i != j {
			v /= 2
		}
		a.SetSym(i, j, v)
	}
	return a
}
