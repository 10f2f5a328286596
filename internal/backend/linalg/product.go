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

type matrix = rt.Matrix[float64]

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

func square(s *mat.SymDense) matrix {
	raw := s.RawSymmetric()
	return matrix{Data: raw.Data, Rows: raw.N, Cols: raw.N, Stride: raw.Stride}
}

// part returns the rows and columns of m between the given ends, half open.
func part(m matrix, top, bottom, left, right int) matrix {
	if top == bottom || left == right {
		return matrix{Rows: bottom - top, Cols: right - left}
	}
	return matrix{Data: m.Data[top*m.Stride+left:], Rows: bottom - top, Cols: right - left, Stride: m.Stride}
}

// A factor is a matrix as it is stored, or its transpose.
type factor struct {
	stored     matrix
	transposed bool
}

func factorOf(m mat.Matrix) factor {
	if t, ok := m.(mat.Untransposer); ok {
		return factorOf(t.Untranspose()).t()
	}
	return factor{stored: dense.View(m)}
}

func (f factor) t() factor { return factor{f.stored, !f.transposed} }

func (f factor) dims() (rows, cols int) {
	if f.transposed {
		return f.stored.Cols, f.stored.Rows
	}
	return f.stored.Rows, f.stored.Cols
}

func (f factor) part(top, bottom, left, right int) factor {
	if f.transposed {
		return f.t().part(left, right, top, bottom).t()
	}
	return factor{stored: part(f.stored, top, bottom, left, right)}
}

// rowMajor returns f, which it writes out in the buffer if it is transposed.
func (f factor) rowMajor(buffer *[]float64) matrix {
	if !f.transposed {
		return f.stored
	}
	rows, cols := f.dims()
	stride := cols + 8 // or the rows of a full block would crowd into a few cache sets
	if len(*buffer) < rows*stride {
		*buffer = make([]float64, rows*stride)
	}
	rt.Transpose(*buffer, stride, f.stored, false)
	return matrix{Data: *buffer, Rows: rows, Cols: cols, Stride: stride}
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
	blockCols = 384            // a packed block of b fits a second-level cache
)

func blocks(n, size int) int { return (n + size - 1) / size }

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
	for lo := 0; lo < depth; lo += gemm.Depth {
		hi := min(lo+gemm.Depth, depth)
		work := float64(hi-lo) * float64(c.Rows) * float64(c.Cols)
		t.each(down+across, work, func(i int) {
			if j := i - down; j >= 0 {
				block := b.part(lo, hi, j*blockCols, min((j+1)*blockCols, c.Cols))
				w.right[j].Pack(rt.Active, block.stored, block.transposed, alpha)
			} else {
				w.left[i] = a.part(i*blockRows, min((i+1)*blockRows, c.Rows), lo, hi).rowMajor(&w.buffers[i])
			}
		})
		// Going down a column of blocks, a thread keeps its block of b in cache.
		t.each(down*across, work, func(task int) {
			i, j := task%down, across-1-task/down
			top, left, right := i*blockRows, j*blockCols, min((j+1)*blockCols, c.Cols)
			for row := 0; row < w.left[i].Rows; row += gemm.Rows {
				if upper {
					left = max(left, (top+row)&^31) // whole panels are the quickest
				}
				if end := min(row+gemm.Rows, w.left[i].Rows); left < right {
					w.right[j].MulAdd(part(c, top+row, top+end, left, right), w.left[i].Slice(row, end), 0)
				}
			}
		})
	}
	clear(w.left)
	idleWorkspaces.Put(w)
}
