package linalg

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	// blockSize is the order of the diagonal blocks, whose updates are products of full depth.
	blockSize = 256
	// leafSize is the order below which plain substitution beats a product.
	leafSize = 12
)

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
		tri.solveVector(b)
		return
	}
	var buffer []float64
	n, whole := b.Rows, factor{tri.u, tri.transposed}
	for i := range blocks(n, blockSize) {
		// Solved rows run from lo to hi, and those that depend on them from top to bottom.
		lo, hi := i*blockSize, min((i+1)*blockSize, n)
		top, bottom, cols := hi, n, b.Cols
		if !tri.transposed {
			lo, hi, top, bottom = n-hi, n-lo, 0, n-hi
		} else if lower {
			cols = hi
		}
		diagonal, solved := whole.part(lo, hi, lo, hi).rowMajor(&buffer), part(b, lo, hi, 0, cols)
		t.each(blocks(cols, blockCols), float64(cols)*float64(diagonal.Rows*diagonal.Rows), func(j int) {
			t.alone().substitute(tri, diagonal, part(solved, 0, hi-lo, j*blockCols, min((j+1)*blockCols, cols)))
		})
		if top < bottom {
			t.mulAdd(part(b, top, bottom, 0, cols), -1, whole.part(top, bottom, lo, hi), factor{stored: solved}, false)
		}
	}
}

// substitute solves by halves with a diagonal block of tri, which is written out as m.
func (t team) substitute(tri triangle, m, b matrix) {
	n := b.Rows
	if n <= leafSize {
		for step := range n {
			i, lo, hi := step, 0, step
			if !tri.transposed {
				i, lo, hi = n-1-step, n-step, n
			}
			for k := lo; k < hi; k++ {
				floats.AddScaled(b.Row(i), -m.Row(i)[k], b.Row(k))
			}
			tri.divide(b.Row(i), m.Row(i)[i])
		}
		return
	}
	half := blocks(n/2, leafSize) * leafSize
	first, second := [2]int{0, half}, [2]int{half, n}
	if !tri.transposed {
		first, second = [2]int{n - half, n}, [2]int{0, n - half}
	}
	block := func(rows, cols [2]int) matrix { return part(m, rows[0], rows[1], cols[0], cols[1]) }
	solved, rest := b.Slice(first[0], first[1]), b.Slice(second[0], second[1])
	t.substitute(tri, block(first, first), solved)
	t.mulAdd(rest, -1, factor{stored: block(second, first)}, factor{stored: solved}, false)
	t.substitute(tri, block(second, second), rest)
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
func (tri triangle) solveVector(b matrix) {
	n := b.Rows
	x := make([]float64, n)
	for i := range x {
		x[i] = b.Row(i)[0]
	}
	for step := range n {
		if i := n - 1 - step; tri.transposed {
			x[step] /= tri.u.Row(step)[step]
			floats.AddScaled(x[step+1:], -x[step], tri.u.Row(step)[step+1:])
		} else {
			x[i] = (x[i] - floats.Dot(x[i+1:], tri.u.Row(i)[i+1:])) / tri.u.Row(i)[i]
		}
	}
	for i, v := range x {
		b.Row(i)[0] = v
	}
}
