package witness

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// How far a Gram matrix is from a valid one, as a share of its largest entry.
const (
	faint = 2e-8 // the least that others will see in float64
	plain = 1e-4 // enough to stop searching
	stark = 2e-2 // enough to stop improving
)

// A matrix is square, and stored by rows.
type matrix struct {
	size  int
	cells []float64
}

func (m matrix) largest() float64 { return max(slices.Max(m.cells), -slices.Min(m.cells)) }

// scaled returns m with 1 as its largest entry. It fails unless the entries are
// ordinary numbers, far from overflow and underflow.
func (m matrix) scaled() (matrix, bool) {
	largest := m.largest()
	if !(largest > 1e-100 && largest < 1e100) {
		return m, false
	}
	cells := make([]float64, len(m.cells))
	for i, v := range m.cells {
		cells[i] = v / largest
	}
	return matrix{m.size, cells}, true
}

func (m matrix) asymmetry() (most float64) {
	for i := range m.size {
		for j := range i {
			most = max(most, math.Abs(m.cells[i*m.size+j]-m.cells[j*m.size+i]))
		}
	}
	return most
}

// above reports whether every eigenvalue is above bound. It is far cheaper than finding one.
func (m matrix) above(bound float64) bool {
	cells := slices.Clone(m.cells)
	for i := range m.size {
		cells[i*m.size+i] -= bound
	}
	_, ok := lapack64.Potrf(blas64.Symmetric{N: m.size, Stride: m.size, Data: cells, Uplo: blas.Lower})
	return ok
}

// leastEigen returns the least eigenvalue and its vector, or +Inf and nil on failure.
// Without vectors, gonum 0.17 panics on a matrix with a tiny block.
func (m matrix) leastEigen() (float64, []float64) {
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(m.size, m.cells), true) {
		return math.Inf(1), nil
	}
	return eigen.RawValues()[0], mat.Col(nil, 0, eigen.RawQ())
}
