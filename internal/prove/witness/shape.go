package witness

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
)

// A shape is a number of columns, and a length for each vector parameter.
type shape struct {
	dim     int
	lengths map[string]int
}

// shapesOf returns the shape for dim or, if that is 0, a few that fit n, smallest first.
func shapesOf(p *ast.Program, n *ast.Node, dim int) ([]shape, error) {
	allowed, err := algebra.ShapesOf(p, dim, n)
	if err != nil {
		return nil, err
	}
	least, _ := allowed.Dim()
	var shapes []shape
	for _, more := range []int{0, 1, 2, 3, 4, 5, 7, 11, 15, 31} {
		if fitted, err := algebra.ShapesOf(p, least+more, n); err == nil && (dim == 0 || more == 0) {
			shapes = append(shapes, shape{least + more, fitted.Lengths(least + more)})
		}
	}
	return shapes, nil
}
