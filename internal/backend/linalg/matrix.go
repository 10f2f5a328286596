package linalg

import (
	"iter"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/rt"
)

type matrix = rt.Matrix[float64]

func square(s *mat.SymDense) matrix {
	raw := s.RawSymmetric()
	return matrix{Data: raw.Data, Rows: raw.N, Cols: raw.N, Stride: raw.Stride}
}

// A span is a half-open range of rows or columns.
type span struct{ lo, hi int }

func (s span) len() int { return s.hi - s.lo }

// blocks returns how many of the given size it takes to cover n, and block returns one of them.
func blocks(n, size int) int    { return (n + size - 1) / size }
func block(i, size, n int) span { return span{i * size, min((i+1)*size, n)} }

func spans(n, size int) iter.Seq[span] {
	return func(yield func(span) bool) {
		for i := 0; i*size < n && yield(block(i, size, n)); i++ {
		}
	}
}

func part(m matrix, rows, cols span) matrix {
	p := matrix{Rows: rows.len(), Cols: cols.len(), Stride: m.Stride}
	if p.Rows > 0 && p.Cols > 0 {
		p.Data = m.Data[rows.lo*m.Stride+cols.lo:]
	}
	return p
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

func (f factor) part(rows, cols span) factor {
	if f.transposed {
		return f.t().part(cols, rows).t()
	}
	return factor{stored: part(f.stored, rows, cols)}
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
