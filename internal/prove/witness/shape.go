package witness

import (
	"github.com/kexpr/kexpr/ast"
	analysis "github.com/kexpr/kexpr/internal/symbolic/shape"
)

// A shape is a number of columns, and a length for each vector parameter.
type shape struct {
	dim     int
	lengths map[string]int
}

// shapesOf returns the shape for dim or, if that is 0, a few that fit n, smallest first.
func shapesOf(p *ast.Program, n *ast.Node, dim int) ([]shape, error) {
	allowed, err := analysis.Of(p, dim, n)
	if err != nil {
		return nil, err
	}
	least, _ := allowed.Dim()
	var shapes []shape
	for _, more := range []int{0, 1, 2, 3, 4, 5, 7, 11, 15, 31} {
		if fitted, err := analysis.Of(p, least+more, n); err == nil && (dim == 0 || more == 0) {
			shapes = append(shapes, shape{least + more, fitted.Lengths(least + more)})
		}
	}
	return shapes, nil
}
