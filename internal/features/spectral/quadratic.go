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
	e := q.ellipsoid()
	if e == nil {
		return nil
	}
	return e.normal
}

// An ellipsoid is a quadratic form on its principal axes.
type ellipsoid struct {
	columns   []int
	variances []float64
	axes      *mat.Dense // nil if they are the columns
}

// ellipsoid returns nil if q can be negative.
func (q quadratic) ellipsoid() *ellipsoid {
	e, diagonal := &ellipsoid{}, true
	for key := range q {
		e.columns, diagonal = append(e.columns, key[0], key[1]), diagonal && key[0] == key[1]
	}
	slices.Sort(e.columns)
	e.columns = slices.Compact(e.columns)
	for _, column := range e.columns {
		e.variances = append(e.variances, q[[2]int{column, column}])
	}
	if !diagonal {
		var eigen mat.EigenSym
		if !eigen.Factorize(q.matrix(e.columns), true) {
			return nil
		}
		e.axes = new(mat.Dense)
		eigen.Values(e.variances)
		eigen.VectorsTo(e.axes)
	}
	if len(e.variances) > 0 && !(slices.Min(e.variances) >= -rounding*slices.Max(e.variances)) {
		return nil
	}
	return e
}

// spanned returns the axes along which the form is not 0.
func (e *ellipsoid) spanned() (axes []int) {
	least := 0.0
	if e.axes != nil {
		least = 1e-14 * slices.Max(e.variances)
	}
	for axis, variance := range e.variances {
		if variance > least {
			axes = append(axes, axis)
		}
	}
	return axes
}

func (e *ellipsoid) normal(rng *rand.Rand, times float64, omega []float64) {
	for axis, variance := range e.variances {
		e.move(omega, axis, math.Sqrt(2*times*max(0, variance))*rng.NormFloat64())
	}
}

func (e *ellipsoid) move(omega []float64, axis int, step float64) {
	if e.axes == nil {
		omega[e.columns[axis]] += step
		return
	}
	for i, column := range e.columns {
		omega[column] += step * e.axes.At(i, axis)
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
