package featuremap

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
)

// maxLandmarks limits a factorisation whose time grows with the cube of its size.
const maxLandmarks = 5000

// A savedNystrom is a map of Count features. Feature j is the sum of Projection[j][i] *
// k(x, Landmarks[i]). Landmarks that add nothing to the others are not kept, and
// their features, the last, are 0.
type savedNystrom struct {
	Count      int         `json:"count"`
	Landmarks  [][]float64 `json:"landmarks"`
	Projection [][]float64 `json:"projection"` // lower triangular: row j has j+1 entries
}

// landmarkSlack is the error at the landmarks, relative to the largest value, that rounding can explain.
const landmarkSlack = 1e-6

const notFinite = "the kernel is not finite between this point and a landmark"

// newNystrom draws landmarks from the rows of x, or takes all if there are no more
// than count. The parameters must all be bound.
func newNystrom(ctx context.Context, p *ast.Program, x matrix, count int, seed uint64, threads int) (*savedNystrom, error) {
	if count < 1 || min(count, x.Rows) > maxLandmarks {
		return nil, fmt.Errorf("the count of Nyström features must be from 1 to the limit of %d, not %d", maxLandmarks, count)
	}
	count = min(count, x.Rows)
	chosen := seeded(seed).Perm(x.Rows)[:count]
	slices.Sort(chosen)
	sample := newMatrix(count, x.Cols)
	for i, row := range chosen {
		copy(sample.Row(i), x.Row(row))
	}
	kernel, err := newCrossGram(p, sample, p.Body())
	if err != nil {
		return nil, err
	}
	gram := newMatrix(count, count)
	if err := kernel.gram(ctx, sample, threads, notFinite, gram); err != nil {
		if bad, ok := errors.AsType[*fault.PointError](err); ok {
			bad.Row = chosen[bad.Row]
		}
		return nil, err
	}
	n := invertFactor(gram, sample)
	if err := n.check(ctx, p, gram, sample, threads); err != nil {
		return nil, err
	}
	return n, n.examine(ctx, p, x.Cols)
}

// invertFactor inverts the pivoted Cholesky factor of the sample's Gram matrix.
func invertFactor(gram, sample matrix) *savedNystrom {
	// A smaller pivot would be mostly rounding error, which its inverse would blow up.
	const leastPivot = 1e-12
	count, largest := gram.Rows, 0.0
	for i := range count {
		largest = max(largest, gram.Row(i)[i])
	}
	order := make([]int, count)
	symmetric := blas64.Symmetric{N: count, Stride: count, Data: slices.Clone(gram.Data), Uplo: blas.Upper}
	factor, rank, _ := lapack64.Pstrf(symmetric, order, leastPivot*largest, make([]float64, 2*count))
	factor.N = rank
	lapack64.Trtri(factor) // its diagonal is positive

	n := &savedNystrom{Count: count}
	for j := range rank {
		row := make([]float64, j+1)
		for i := range row {
			row[i] = factor.Data[i*count+j]
		}
		n.Landmarks, n.Projection = append(n.Landmarks, slices.Clone(sample.Row(order[j]))), append(n.Projection, row)
	}
	return n
}

// check returns an error unless the sample's features give back its Gram matrix,
// as they do for any valid kernel.
func (n *savedNystrom) check(ctx context.Context, p *ast.Program, gram, sample matrix, threads int) error {
	m, err := n.compile(p, sample.Cols)
	if err != nil {
		return err
	}
	features, again := newMatrix(n.Count, n.Count), newMatrix(n.Count, n.Count)
	if err := m.transform(ctx, features, sample, threads); err != nil {
		return err
	}
	products, err := newCrossGram(plainProgram, features, innerProduct)
	if err == nil {
		err = products.gram(ctx, features, threads, notFinite, again)
	}
	if err == nil && floats.Distance(gram.Data, again.Data, math.Inf(1)) > landmarkSlack*floats.Norm(gram.Data, math.Inf(1)) {
		return errors.New("the kernel is not symmetric and positive semi-definite on the landmarks, so it has no feature map; kexpr check looks for a witness")
	}
	return err
}

type nystromMap struct {
	*savedNystrom
	kernel, project *crossGram // nil when there is no landmark
}

func (n *savedNystrom) compile(p *ast.Program, dim int) (_ transformer, err error) {
	m := &nystromMap{savedNystrom: n}
	if len(n.Landmarks) == 0 {
		return m, nil
	}
	if m.kernel, err = newCrossGram(p, flat(n.Landmarks, dim), p.Body()); err == nil {
		m.project, err = newCrossGram(plainProgram, flat(n.Projection, len(n.Landmarks)), innerProduct)
	}
	return m, err
}

func (m *nystromMap) features() int { return m.Count }

func (m *nystromMap) transform(ctx context.Context, dst, x matrix, threads int) error {
	const bandRows = 192 // enough to pay for reading the projection
	rank := len(m.Landmarks)
	return recurrence.InChunks(ctx, x.Rows, bandRows, threads, func(lo, hi int) error {
		for i := lo; i < hi; i++ {
			clear(dst.Row(i)[rank:])
		}
		if rank == 0 {
			return nil
		}
		values := newMatrix(hi-lo, rank)
		err := m.kernel.gram(ctx, x.Slice(lo, hi), 1, notFinite, values)
		if err == nil {
			err = m.project.gram(ctx, values, 1, "a feature overflows", columns(dst.Slice(lo, hi), 0, rank))
		}
		return fromRow(lo, err)
	})
}

func (n *savedNystrom) validate(dim int) error {
	fits := n.Count >= max(1, len(n.Landmarks)) && n.Count <= maxLandmarks && len(n.Projection) == len(n.Landmarks) && allOfLength(n.Landmarks, dim)
	for j, row := range n.Projection {
		fits = fits && len(row) == j+1
	}
	if !fits {
		return errors.New("its landmarks and projection do not fit its count and columns")
	}
	return nil
}

// examine tries the first landmarks, where the map is exact and needs no others.
func (n *savedNystrom) examine(ctx context.Context, p *ast.Program, dim int) error {
	t := newTrial(p, dim)
	count := min(len(n.Landmarks), t.points.Rows)
	if count == 0 {
		return nil
	}
	t.points = flat(n.Landmarks[:count], dim)
	features := newMatrix(count, count)
	m, err := (&savedNystrom{count, n.Landmarks[:count], n.Projection[:count]}).compile(p, dim)
	if err == nil {
		err = m.transform(ctx, features, t.points, 1)
	}
	if err != nil {
		return err
	}
	largest := floats.Dot(features.Row(0), features.Row(0))
	return t.eachPair(ctx, func(i, j int) (value, within float64) {
		return floats.Dot(features.Row(i), features.Row(j)), 10 * landmarkSlack * largest
	})
}
