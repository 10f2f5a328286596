// Package eigen finds the largest eigenvalues of a symmetric matrix from its products.
//
// It is block Lanczos with thick restarts. The basis grows by a narrow block at
// a time, and is decomposed only when it is full. So the work grows gently with
// the number of pairs, and a restart keeps what tells close eigenvalues apart.
package eigen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/backend/linalg"
	"github.com/kexpr/kexpr/internal/memory"
)

// A Problem is a matrix, and how many of its pairs are wanted.
type Problem struct {
	Order, Count int
	Multiply     func(dst, v *mat.Dense) error // sets each row of dst to the product with that of v
	Noise        float64                       // the size of the matrix's rounding error
	Threads      linalg.Threads
	Progress     func(float64) // nil, or told what share of the digits is gained
}

// ErrNotSymmetric says that the products are those of no symmetric matrix.
var ErrNotSymmetric = errors.New("the matrix is not symmetric")

const (
	narrowBlock = 8     // vectors, which cost little more to multiply than one
	widestBasis = 384   // that slow convergence may grow to; a decomposition takes its cube
	tolerance   = 1e-12 // of a converged pair's residual, relative to the largest eigenvalue
)

// Top returns the largest eigenvalues, falling, and their vectors as rows.
func Top(ctx context.Context, p Problem) ([]float64, *mat.Dense, error) {
	values, vectors, err := solve(ctx, p, narrowBlock)
	// A block finds no more copies of an eigenvalue than it has vectors.
	for i := 0; err == nil && i+narrowBlock < len(values); i++ {
		near := max(1e-9*math.Abs(values[0]), p.Noise)
		if values[i]-values[i+narrowBlock-1] <= near && values[i]-values[len(values)-1] > near && values[i] > 1e3*near {
			return solve(ctx, p, p.Count)
		}
	}
	return values, vectors, err
}

// A lanczos has orthonormal rows in basis, and the product of each in images.
type lanczos struct {
	Problem
	ctx           context.Context
	random        *rand.Rand
	basis, images []float64
}

func (l *lanczos) size() int { return len(l.basis) / l.Order }
func (l *lanczos) rows(data []float64) *mat.Dense {
	return mat.NewDense(len(data)/l.Order, l.Order, data)
}

func solve(ctx context.Context, p Problem, block int) ([]float64, *mat.Dense, error) {
	l := &lanczos{Problem: p, ctx: ctx, random: rand.New(rand.NewPCG(1, 1))}
	limit := p.Count + max(p.Count, 10*narrowBlock, 3*block)
	// It holds the basis and its images, and at a restart most of both once more.
	if err := memory.Check(fmt.Sprintf("finding %d components of %d rows", p.Count, p.Order), 4*8*float64(min(limit, p.Order))*float64(p.Order)); err != nil {
		return nil, nil, err
	}
	next, err := l.orthonormal(make([]float64, block*p.Order))
	for products, restarts := 0, 0; err == nil; products++ {
		image := make([]float64, len(next))
		if err := p.Multiply(l.rows(image), l.rows(next)); err != nil {
			return nil, nil, err
		}
		l.basis, l.images = append(l.basis, next...), append(l.images, image...)
		if next, err = l.orthonormal(image); err != nil {
			break
		}
		// A small basis costs less to decompose than a product would.
		full := l.size() >= limit || len(next) == 0
		if !full && (l.size() < p.Count || l.size() > 8*narrowBlock || restarts > 0) {
			continue
		}
		best, err := l.ritz(max(p.Count, min(l.size(), (p.Count+limit)/2)))
		if err != nil {
			return nil, nil, err
		}
		residual, goal := best.residual(p.Count), max(tolerance*math.Abs(best.values[0]), p.Noise)
		switch {
		case residual <= goal || len(next) == 0:
			return best.values[:p.Count], l.rows(best.vectors.RawMatrix().Data[:p.Count*p.Order]), nil
		case products > 1000+2*p.Order:
			return nil, nil, fmt.Errorf("the eigenvectors did not converge: after %d products their residual is %.1e, not below %.1e", products, residual, goal)
		case p.Progress != nil:
			p.Progress(1 - math.Log(residual/goal)/math.Log(1/tolerance))
		}
		if full {
			l.basis, l.images = best.vectors.RawMatrix().Data, best.images.RawMatrix().Data
			if restarts++; restarts%4 == 0 {
				limit = max(limit, min(2*limit, widestBasis))
			}
		}
	}
	return nil, nil, err
}

// orthonormal makes the rows of block orthogonal to the basis and to each other,
// and returns as many as the space has room for. A row that holds nothing new
// gives way to a random one.
func (l *lanczos) orthonormal(block []float64) ([]float64, error) {
	if block = block[:min(len(block), (l.Order-l.size())*l.Order)]; len(block) == 0 {
		return nil, nil
	}
	v := l.rows(block)
	count, _ := v.Dims()
	// One pass leaves rounding error where little was new, so it goes on until
	// one finds every row of length 1 and leaves it nearly so.
	for pass, settled := 0, false; !settled; pass++ {
		if l.size() > 0 {
			along, basis := mat.NewDense(count, l.size(), nil), l.rows(l.basis)
			if err := cmp.Or(l.Threads.MulAdd(l.ctx, along, 1, v, basis.T()), l.Threads.MulAdd(l.ctx, v, -1, along, basis)); err != nil {
				return nil, err
			}
		}
		settled = pass > 0
		for i := range count {
			row := v.RawRowView(i)
			for j := range i {
				floats.AddScaled(row, -floats.Dot(row, v.RawRowView(j)), v.RawRowView(j))
			}
			length := floats.Norm(row, 2)
			settled = settled && length > 0.5
			if !(length > 0x1p-1000 && length < math.MaxFloat64) || pass > 0 && length < 1e-8 {
				for j := range row {
					row[j] = l.random.NormFloat64()
				}
				length, settled = floats.Norm(row, 2), false
			}
			floats.Scale(1/length, row)
		}
	}
	return block, nil
}

// ritzPairs are the best estimates of eigenpairs within a basis.
type ritzPairs struct {
	values          []float64
	vectors, images *mat.Dense
}

// ritz returns the count largest pairs.
func (l *lanczos) ritz(count int) (best ritzPairs, err error) {
	size := l.size()
	projected := mat.NewDense(size, size, nil)
	if err := l.Threads.MulAdd(l.ctx, projected, 1, l.rows(l.basis), l.rows(l.images).T()); err != nil {
		return best, err
	}
	var skew, all mat.Dense
	if skew.Sub(projected, projected.T()); mat.Max(&skew) > 1e-9*mat.Norm(projected, 1)+16*l.Noise {
		return best, ErrNotSymmetric
	}
	// gonum's decomposition cannot be stopped, so it may outlive the call.
	var eigen mat.EigenSym
	done := make(chan bool, 1)
	go func() { done <- eigen.Factorize(mat.NewSymDense(size, projected.RawMatrix().Data), true) }()
	select {
	case <-l.ctx.Done():
		return best, l.ctx.Err()
	case ok := <-done:
		if !ok {
			return best, errors.New("the eigenvectors did not converge; the matrix may overflow")
		}
	}
	eigen.VectorsTo(&all)
	best = ritzPairs{make([]float64, count), mat.NewDense(count, l.Order, nil), mat.NewDense(count, l.Order, nil)}
	mix := mat.NewDense(count, size, nil)
	for i := range count {
		best.values[i] = eigen.RawValues()[size-1-i]
		mat.Col(mix.RawRowView(i), size-1-i, &all)
	}
	return best, cmp.Or(l.Threads.MulAdd(l.ctx, best.vectors, 1, mix, l.rows(l.basis)), l.Threads.MulAdd(l.ctx, best.images, 1, mix, l.rows(l.images)))
}

// residual returns the largest among the first count pairs.
func (p ritzPairs) residual(count int) (largest float64) {
	r := make([]float64, p.vectors.RawMatrix().Cols)
	for i, value := range p.values[:count] {
		largest = max(largest, floats.Norm(floats.AddScaledTo(r, p.images.RawRowView(i), -value, p.vectors.RawRowView(i)), 2))
	}
	return largest
}
