// Package linalg has the dense products and solves that kernel methods need, on
// gonum's matrices. They are blocked, threaded, and run on package gemm, since
// gonum's own go through one global BLAS, which a library must not replace.
//
// Results do not depend on the number of threads. Shapes that do not fit panic,
// as in gonum, so the only error is the context's unless another is named.
package linalg

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/backend/gemm"
	"github.com/kexpr/kexpr/internal/rt"
)

// Threads is the most goroutines that a call uses; 0 stands for GOMAXPROCS.
type Threads int

// MulAdd adds alpha·a·b to c, which is apart from both. A transpose, a.T(), is not copied.
func (t Threads) MulAdd(ctx context.Context, c *mat.Dense, alpha float64, a, b mat.Matrix) error {
	t.team(ctx).mulAdd(dense.View(c), alpha, factorOf(a), factorOf(b), false)
	return ctx.Err()
}

// RankK adds alpha·a·aᵀ to s. It overwrites some of what is stored below the diagonal.
func (t Threads) RankK(ctx context.Context, s *mat.SymDense, alpha float64, a mat.Matrix) error {
	t.team(ctx).mulAdd(square(s), alpha, factorOf(a), factorOf(a).t(), true)
	return ctx.Err()
}

// A team does the work of one call. Once the context is done, it does none.
type team struct {
	ctx     context.Context
	threads int
}

func (t Threads) team(ctx context.Context) team {
	return team{ctx, cmp.Or(int(t), runtime.GOMAXPROCS(0))}
}

// alone is the team of one of its members.
func (t team) alone() team { return team{t.ctx, 1} }

// each does the tasks, which together take so many multiplications.
func (t team) each(tasks int, work float64, do func(task int)) {
	const threadWork = 1 << 20 // that pays for starting a goroutine
	rt.Parallel(tasks, int(min(float64(t.threads), work/threadWork)), func(task int) {
		if t.ctx.Err() == nil {
			do(task)
		}
	})
}

const (
	blockRows = 40 * gemm.Rows // of a task
	blockCols = 192            // a packed block of b fits a second-level cache
)

// A workspace holds the blocks of both factors for one stretch of the sums.
type workspace struct {
	left    []matrix
	buffers [][]float64
	right   []gemm.Packed[float64]
}

var idleWorkspaces = sync.Pool{New: func() any { return new(workspace) }}

func extended[T any](s []T, n int) []T { return append(s, make([]T, max(0, n-len(s)))...) }

// mulAdd adds alpha·a·b to c or, with upper, at least to its upper triangle.
func (t team) mulAdd(c matrix, alpha float64, a, b factor, upper bool) {
	rows, depth := a.dims()
	if inner, cols := b.dims(); rows != c.Rows || inner != depth || cols != c.Cols {
		panic(mat.ErrShape)
	}
	down, across := blocks(c.Rows, blockRows), blocks(c.Cols, blockCols)
	w := idleWorkspaces.Get().(*workspace)
	w.left, w.buffers, w.right = extended(w.left, down), extended(w.buffers, down), extended(w.right, across)
	for terms := range spans(depth, gemm.Depth) {
		work := float64(terms.len()) * float64(c.Rows) * float64(c.Cols)
		t.each(down+across, work, func(i int) {
			if j := i - down; j >= 0 {
				right := b.part(terms, block(j, blockCols, c.Cols))
				w.right[j].Pack(rt.Active, right.stored, right.transposed, alpha)
			} else {
				w.left[i] = a.part(block(i, blockRows, c.Rows), terms).rowMajor(&w.buffers[i])
			}
		})
		// Going down a column of blocks, a thread keeps its block of b in cache.
		t.each(down*across, work, func(task int) {
			i, j := task%down, across-1-task/down
			top, cols := i*blockRows, block(j, blockCols, c.Cols)
			for tile := range spans(w.left[i].Rows, gemm.Rows) {
				if upper {
					cols.lo = max(cols.lo, (top+tile.lo)&^31) // whole panels are the quickest
				}
				if cols.len() > 0 {
					w.right[j].MulAdd(part(c, span{top + tile.lo, top + tile.hi}, cols), w.left[i].Slice(tile.lo, tile.hi), 0)
				}
			}
		})
	}
	clear(w.left)
	idleWorkspaces.Put(w)
}
