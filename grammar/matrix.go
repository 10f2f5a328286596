package grammar

import (
	"slices"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// In a tree a matrix is only the vector of its entries. The resolver remembers
// which values are matrices until @ or [i, j] has taken their rows.

// withRows notes that n is a matrix, unless rows is 0.
func (r *resolver) withRows(n *ast.Node, rows int) *ast.Node {
	if rows > 0 {
		r.rows[n] = rows
	}
	return n
}

// commonRows returns the rows of a function by element of args: those that all its vectors have, or 0.
func (r *resolver) commonRows(args []*ast.Node) (rows int) {
	for _, arg := range args {
		if !arg.IsVector() {
			continue
		}
		if r.rows[arg] == 0 || rows > 0 && r.rows[arg] != rows {
			return 0
		}
		rows = r.rows[arg]
	}
	return rows
}

// literal returns a vector of scalars, or a matrix of rows that are written out.
func (r *resolver) literal(e *operand, s *scope) *ast.Node {
	var items, entries []*ast.Node
	for _, item := range e.Items {
		items = append(items, r.sum(item, s))
	}
	if slices.ContainsFunc(items, func(n *ast.Node) bool { return n.Op() != ast.OpVector || r.rows[n] > 0 }) {
		return r.build(e.Pos, s, ast.OpVector, items...)
	}
	for i, row := range items {
		if have, want := len(row.Args()), len(items[0].Args()); have != want {
			fail(e.Items[i].Pos, "the rows of a matrix are equally long, but this one has length %d and the first has %d", have, want)
		}
		entries = append(entries, row.Args()...)
	}
	return r.withRows(r.build(e.Pos, s, ast.OpVector, entries...), len(items))
}

// chain works out first @ ... and takes its factors off rest. Matrices wait
// for the next vector, so that A @ B @ x is A @ (B @ x).
func (r *resolver) chain(first *ast.Node, rest []*factor, s *scope) (*ast.Node, []*factor) {
	waiting, pos := []*ast.Node{first}, rest[0].Pos
	for ; len(rest) > 0 && rest[0].Operator == "@"; rest = rest[1:] {
		n := r.power(rest[0].Operand, s)
		if pos = rest[0].Pos; r.rows[n] > 0 {
			waiting = append(waiting, n)
			continue
		}
		for _, left := range slices.Backward(waiting) {
			n = r.multiply(left, n, pos, s)
		}
		waiting = []*ast.Node{n}
	}
	if len(waiting) > 1 {
		fail(pos, "a product with @ ends in a vector, as A @ x and x @ A @ y do, and this ends in a matrix")
	}
	return waiting[0], rest
}

func (r *resolver) multiply(left, v *ast.Node, pos lexer.Position, s *scope) *ast.Node {
	if !v.IsVector() {
		r.inferVector(v)
	}
	switch {
	case left.Op() == ast.OpParam && !left.IsVector():
		fail(pos, "@ needs a matrix or a vector on its left; declare %v with its number of rows: param %[1]v real matrix(2)", left)
	case (!left.IsVector() || !v.IsVector()) && !r.reshaped:
		fail(pos, "@ multiplies a matrix or a vector by a vector; for a scalar, write *")
	case r.rows[left] == 0:
		return r.build(pos, s, ast.OpDot, left, v)
	}
	items := make([]*ast.Node, r.rows[left])
	for i := range items {
		items[i] = r.build(pos, s, ast.OpDot, r.row(left, i, pos, s), v)
	}
	return r.build(pos, s, ast.OpVector, items...)
}

func (r *resolver) row(m *ast.Node, i int, pos lexer.Position, s *scope) *ast.Node {
	row := term.Row(m, i, r.rows[m])
	r.built += row.Size()
	return row.At(position(s.place(pos)))
}

// selectRow returns the row that the first half of m[i, j] names.
func (r *resolver) selectRow(m *ast.Node, e *subscript, s *scope) *ast.Node {
	rows := r.rows[m]
	switch {
	case rows == 0:
		fail(e.Pos, "only a matrix takes two indices; declare one with its number of rows: param A real matrix(2)")
	case e.isSlice():
		fail(e.Pos, "the first index of a matrix names one row, as in A[0, 1] or A[0, :]")
	}
	index := r.sum(e.From, s)
	i, whole := term.Whole(index)
	switch {
	case index.Uses(ast.UsesX | ast.UsesY):
		fail(e.Pos, "an index cannot depend on the points; to pick a column by a category, write A @ if(%v == [0, 1, 2], 1, 0)", index)
	case !whole:
		fail(e.Pos, "the index of a row is a whole constant, and %v is not one", index)
	case i < -rows || i >= rows:
		fail(e.Pos, "row %d is past the end: the matrix has %d", i, rows)
	}
	return r.row(m, (i+rows)%rows, e.Pos, s)
}

// declaredRows returns the 2 of matrix(2).
func (r *resolver) declaredRows(count *sum) int {
	rows, whole := term.Whole(r.sum(count, &scope{}))
	if !whole || rows < 1 || rows > maxRows {
		fail(count.Pos, "a matrix has a whole number of rows, from 1 to the limit of %d", maxRows)
	}
	return rows
}
