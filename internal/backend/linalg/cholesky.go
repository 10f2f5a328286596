package linalg

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	lapack "gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/rt"
)

// ErrNotDefinite says that a matrix has no Cholesky factor.
var ErrNotDefinite = errors.New("the matrix is not positive definite")

// A Cholesky is the factor U of a matrix A = UᵀU. Its solves may run concurrently.
type Cholesky struct {
	threads Threads
	u       matrix
	norm    float64 // of A: its largest sum of magnitudes in a row
}

// negligible is so small that no sum notices it, and so large that its square is normal.
const negligible = 0x1p-300

// Cholesky factors a in place, and keeps its memory. It reads the upper triangle
// alone, and overwrites a even if it fails, with ErrNotDefinite or the context's error.
func (t Threads) Cholesky(ctx context.Context, a *mat.SymDense) (*Cholesky, error) {
	team, u := t.team(ctx), square(a)
	c := &Cholesky{t, u, team.norm(u)}
	least := math.Inf(1)
	for i := range u.Rows {
		least = min(least, u.Row(i)[i])
	}
	ok := team.factor(u, blockSize, negligible*math.Sqrt(least))
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !ok {
		return nil, ErrNotDefinite
	}
	return c, nil
}

// leafSize is the order below which plain elimination beats products.
const leafSize = 32

// factor works down the diagonal in blocks of the given size.
func (t team) factor(a matrix, size int, floor float64) bool {
	n := a.Rows
	for rows := range spans(n, size) {
		tri, later := triangle{part(a, rows, rows), true, floor}, span{rows.hi, n}
		if size > leafSize && !t.alone().factor(tri.u, leafSize, floor) || size == leafSize && !tri.eliminate() {
			return false
		}
		if panel := (factor{stored: part(a, rows, later)}); later.len() > 0 {
			t.solve(tri, panel.stored, false)
			t.mulAdd(part(a, later, later), -1, panel.t(), panel, true)
		}
	}
	return true
}

// eliminate factors a small matrix row by row.
func (tri triangle) eliminate() bool {
	for i := range tri.u.Rows {
		row := tri.u.Row(i)
		if !(row[i] > 0 && rt.Finite(row[i])) {
			return false
		}
		row[i] = math.Sqrt(row[i])
		tri.divide(row[i+1:], row[i])
		for j := i + 1; j < len(row); j++ {
			floats.AddScaled(tri.u.Row(j)[j:], -row[j], row[j:])
		}
	}
	return true
}

// norm returns that of a symmetric matrix, from its upper triangle.
func (t team) norm(a matrix) float64 {
	const parts = 16 // fixed, so that the sums do not depend on the threads
	sums := rt.Dense(make([]float64, parts*a.Rows), parts, a.Rows)
	t.each(parts, 8*float64(a.Rows)*float64(a.Rows), func(p int) {
		for i := p; i < a.Rows; i += parts {
			row := a.Row(i)[i:]
			columns := sums.Row(p)[i:][:len(row)]
			var even, odd float64
			for j, v := range row {
				v = math.Abs(v)
				columns[j] += v
				even, odd = odd, even+v
			}
			columns[0] += even + odd - math.Abs(row[0])
		}
	})
	for p := 1; p < parts; p++ {
		floats.Add(sums.Row(0), sums.Row(p))
	}
	return floats.Max(sums.Row(0))
}

// LogDet returns the logarithm of the determinant of A.
func (c *Cholesky) LogDet() (sum float64) {
	for i := range c.u.Rows {
		sum += 2 * math.Log(c.u.Row(i)[i])
	}
	return sum
}

// Cond estimates the condition number of A in the 1-norm, as LAPACK does, by a few solves.
func (c *Cholesky) Cond() float64 {
	t, n := c.threads.team(context.Background()), c.u.Rows
	v, x, signs := make([]float64, n), make([]float64, n), make([]int, n)
	var state [3]int
	for estimate, next := 0.0, 0; ; {
		if estimate, next = (lapack.Implementation{}).Dlacn2(n, v, x, signs, estimate, next, &state); next == 0 {
			return c.norm * estimate
		}
		t.solveVector(triangle{u: c.u, transposed: true}, rt.Dense(x, n, 1))
		t.solveVector(triangle{u: c.u}, rt.Dense(x, n, 1))
		if !rt.Finite(floats.Sum(x)) {
			return math.Inf(1)
		}
	}
}

// Solve overwrites b with A⁻¹b.
func (c *Cholesky) Solve(ctx context.Context, b *mat.Dense) error {
	if err := c.SolveLower(ctx, b); err != nil {
		return err
	}
	return c.SolveUpper(ctx, b)
}

// SolveLower overwrites b with U⁻ᵀb.
func (c *Cholesky) SolveLower(ctx context.Context, b *mat.Dense) error { return c.solve(ctx, b, true) }

// SolveUpper overwrites b with U⁻¹b.
func (c *Cholesky) SolveUpper(ctx context.Context, b *mat.Dense) error { return c.solve(ctx, b, false) }

func (c *Cholesky) solve(ctx context.Context, b *mat.Dense, transposed bool) error {
	if rows, _ := b.Dims(); rows != c.u.Rows {
		panic(mat.ErrShape)
	}
	c.threads.team(ctx).solve(triangle{u: c.u, transposed: transposed}, dense.View(b), false)
	return ctx.Err()
}

// Inverse sets both triangles of dst, a square of the order of A, to A⁻¹. It
// uses up the factor, whose memory holds the work.
func (c *Cholesky) Inverse(ctx context.Context, dst *mat.Dense) error {
	t, n, w := c.threads.team(ctx), c.u.Rows, dense.View(dst)
	if w.Rows != n || w.Cols != n {
		panic(mat.ErrShape)
	}
	fill := func(m matrix, diagonal float64) {
		t.each(n, 8*float64(n)*float64(n), func(i int) {
			clear(m.Row(i))
			m.Row(i)[i] = diagonal
		})
	}
	fill(w, 1)
	t.solve(triangle{c.u, true, negligible / math.Sqrt(c.norm)}, w, true)

	// A⁻¹ is WᵀW for W = U⁻ᵀ, whose rows end at the diagonal.
	inverse := c.u
	c.u = matrix{}
	fill(inverse, 0)
	for rows := range spans(n, blockSize) {
		cols := span{0, rows.hi}
		panel := factor{stored: part(w, rows, cols)}
		t.mulAdd(part(inverse, cols, cols), 1, panel.t(), panel, true)
	}
	const band = 64
	t.each(blocks(n, band), 8*float64(n)*float64(n), func(b int) {
		rows := block(b, band, n)
		rt.Transpose(w.Data[rows.lo*w.Stride:], w.Stride, part(inverse, span{0, rows.hi}, rows), false)
		for i := rows.lo; i < rows.hi; i++ {
			copy(w.Row(i)[i:], inverse.Row(i)[i:])
		}
	})
	return ctx.Err()
}
