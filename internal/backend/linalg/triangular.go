package linalg

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/kexpr/kexpr/internal/backend/gemm"
	"github.com/kexpr/kexpr/internal/rt"
)

// blockSize is the order of the diagonal blocks, whose updates are products of full depth.
const blockSize = gemm.Depth

// A triangle is the upper triangle of u, or its transpose, as the matrix of equations.
type triangle struct {
	u          matrix
	transposed bool

	// Entries of a solution that are smaller than floor become 0. The factors of a
	// narrow kernel decay without end, and subnormal products are very slow.
	floor float64
}

// solve overwrites b with the solution. With lower, b is a square that is 0 above
// its diagonal, and the triangle is transposed, so that it stays so.
func (t team) solve(tri triangle, b matrix, lower bool) {
	if b.Cols == 1 && !lower {
		t.solveVector(tri, b)
		return
	}
	var buffer []float64
	n, whole := b.Rows, factor{tri.u, tri.transposed}
	for steps := range spans(n, blockSize) {
		rows, later, cols := tri.inOrder(steps, n), tri.inOrder(span{steps.hi, n}, n), span{0, b.Cols}
		if lower {
			cols.hi = rows.hi
		}
		diagonal := whole.part(rows, rows).rowMajor(&buffer)
		t.each(blocks(cols.hi, blockCols), float64(cols.hi)*float64(rows.len()*rows.len()), func(j int) {
			tri.substitute(diagonal, part(b, rows, block(j, blockCols, cols.hi)))
		})
		if later.len() > 0 {
			t.mulAdd(part(b, later, cols), -1, whole.part(later, rows), factor{stored: part(b, rows, cols)}, false)
		}
	}
}

var idleFactors = sync.Pool{New: func() any { return new(gemm.Packed[float64]) }}

// substitute solves with a diagonal block of tri, which is written out as m. The
// rows of a register tile first meet all that was solved before, then each other.
func (tri triangle) substitute(m, b matrix) {
	solved, n := idleFactors.Get().(*gemm.Packed[float64]), b.Rows
	defer idleFactors.Put(solved)
	solved.Reset(rt.Active, n, b.Cols, -1)
	subtract := func(rows, known span) {
		rows, known = tri.inOrder(rows, n), tri.inOrder(known, n)
		solved.MulAdd(b.Slice(rows.lo, rows.hi), part(m, rows, known), known.lo)
	}
	for tile := range spans(n, gemm.Rows) {
		subtract(tile, span{0, tile.lo})
		for step := tile.lo; step < tile.hi; step++ {
			subtract(span{step, step + 1}, span{tile.lo, step})
			i := tri.inOrder(span{step, step + 1}, n).lo
			tri.divide(b.Row(i), m.Row(i)[i])
			solved.SetRow(i, b.Row(i))
		}
	}
}

// inOrder returns the rows, of n, that some steps of a substitution solve.
func (tri triangle) inOrder(steps span, n int) span {
	if tri.transposed {
		return steps
	}
	return span{n - steps.hi, n - steps.lo}
}

func (tri triangle) divide(row []float64, pivot float64) {
	inverse := 1 / pivot
	for j, v := range row {
		if v *= inverse; math.Abs(v) < tri.floor {
			v = 0
		}
		row[j] = v
	}
}

// solveVector reads u once, row by row, which is all that one column allows.
// The team shares what lies right of each diagonal block.
func (t team) solveVector(tri triangle, b matrix) {
	const stretch, readCost = 1024, 8 // columns of a task, and multiplications that a read from memory is worth
	n, u := b.Rows, tri.u
	x := make([]float64, n)
	for i := range x {
		x[i] = b.Row(i)[0]
	}
	for steps := range spans(n, blockSize) {
		rows := tri.inOrder(steps, n)
		right := x[rows.hi:]
		work := readCost * float64(rows.len()) * float64(len(right))
		if tri.transposed {
			for i := rows.lo; i < rows.hi; i++ {
				x[i] /= u.Row(i)[i]
				floats.AddScaled(x[i+1:rows.hi], -x[i], u.Row(i)[i+1:rows.hi])
			}
			t.each(blocks(len(right), stretch), work, func(j int) {
				cols := block(j, stretch, len(right))
				for i := rows.lo; i < rows.hi; i++ {
					floats.AddScaled(right[cols.lo:cols.hi], -x[i], u.Row(i)[rows.hi:][cols.lo:cols.hi])
				}
			})
			continue
		}
		t.each(rows.len(), work, func(i int) { x[rows.lo+i] -= floats.Dot(right, u.Row(rows.lo + i)[rows.hi:]) })
		for i := rows.hi - 1; i >= rows.lo; i-- {
			x[i] = (x[i] - floats.Dot(x[i+1:rows.hi], u.Row(i)[i+1:rows.hi])) / u.Row(i)[i]
		}
	}
	for i, v := range x {
		b.Row(i)[0] = v
	}
}
