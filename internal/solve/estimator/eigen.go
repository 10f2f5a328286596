package estimator

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// An operator multiplies each row of v by a symmetric matrix.
type operator func(v *mat.Dense) (*mat.Dense, error)

const (
	spareVectors = 6     // followed beside those wanted, so that close eigenvalues do not slow it down
	basisBlocks  = 8     // the basis restarts when it would have more
	maxProducts  = 500   // a few dozen is usual
	eigenResidue = 1e-12 // of a converged pair, relative to the largest eigenvalue
)

// topEigen returns the k largest eigenvalues of an n×n matrix, falling, and their
// vectors as rows. Noise is the size of the matrix's rounding error.
//
// It is block Lanczos with restarts: the basis grows by the residuals of the best
// pairs within it. That needs a few products, where a full decomposition would
// need the whole matrix and cubic time.
func topEigen(ctx context.Context, n, k int, noise float64, multiply operator) ([]float64, *mat.Dense, error) {
	block := min(n, k+spareVectors)
	random := rand.New(rand.NewPCG(1, 1))
	fresh := mat.NewDense(block, n, nil)
	fresh.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, fresh)

	var basis, images []float64 // orthonormal rows, and the product of each
	rows := func(data []float64) *mat.Dense { return mat.NewDense(len(data)/n, n, data) }
	for range maxProducts {
		if basis = extend(basis, fresh); len(basis) == len(images) {
			break
		}
		product, err := multiply(rows(basis[len(images):]))
		if err != nil {
			return nil, nil, err
		}
		images = append(images, product.RawMatrix().Data...)

		var best ritzPairs
		if err := interruptible(ctx, func() { best = ritz(rows(basis), rows(images), block) }); err != nil {
			return nil, nil, err
		}
		if best.values == nil {
			break
		}
		fresh = best.residuals()
		if len(basis) == n*n || largestRow(rowsOf(fresh, 0, k)) <= max(eigenResidue*math.Abs(best.values[0]), noise) {
			return best.values[:k], rowsOf(best.vectors, 0, k), nil
		}
		if len(basis)/n >= basisBlocks*block {
			basis, images = best.vectors.RawMatrix().Data, best.images.RawMatrix().Data
		}
	}
	return nil, nil, errors.New("the eigenvectors did not converge; the kernel may not be symmetric")
}

// extend appends what is new in each fresh row to the orthonormal rows of basis.
func extend(basis []float64, fresh *mat.Dense) []float64 {
	count, n := fresh.Dims()
	for i := range count {
		v := fresh.RawRowView(i)
		var length float64
		for range 2 { // once leaves rounding error, if little was new
			for b := range slices.Chunk(basis, n) {
				floats.AddScaled(v, -floats.Dot(v, b), b)
			}
			length = floats.Norm(v, 2)
			floats.Scale(1/length, v)
		}
		if length > 0.5 && len(basis) < n*n {
			basis = append(basis, v...)
		}
	}
	return basis
}

// ritzPairs are the best estimates of eigenpairs within a basis.
type ritzPairs struct {
	values          []float64
	vectors, images *mat.Dense
}

// ritz returns the count largest pairs, or none if it fails.
func ritz(basis, images *mat.Dense, count int) ritzPairs {
	size := basis.RawMatrix().Rows
	var projected, all mat.Dense
	projected.Mul(basis, images.T())
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(size, projected.RawMatrix().Data), true) {
		return ritzPairs{}
	}
	eigen.VectorsTo(&all)
	best := ritzPairs{make([]float64, count), new(mat.Dense), new(mat.Dense)}
	mix := mat.NewDense(count, size, nil)
	for i := range count {
		best.values[i] = eigen.RawValues()[size-1-i]
		mat.Col(mix.RawRowView(i), size-1-i, &all)
	}
	best.vectors.Mul(mix, basis)
	best.images.Mul(mix, images)
	return best
}

func (p ritzPairs) residuals() *mat.Dense {
	r := mat.DenseCopyOf(p.images)
	for i, value := range p.values {
		floats.AddScaled(r.RawRowView(i), -value, p.vectors.RawRowView(i))
	}
	return r
}

func largestRow(a *mat.Dense) (length float64) {
	for i := range a.RawMatrix().Rows {
		length = max(length, floats.Norm(a.RawRowView(i), 2))
	}
	return length
}
