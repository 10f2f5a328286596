// Package sample draws seeded values for the points and parameters that a program
// allows. Values can refute a claim or spare a hopeless proof. They prove nothing.
package sample

import (
	"math/rand/v2"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
)

// MaxLength keeps a drawn vector within memory.
const MaxLength = 1 << 20

// Random returns a generator that always draws the same, so that answers repeat.
func Random() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// A Set is some points, and a value for each parameter. A scalar has one element.
type Set struct {
	Points [][]float64
	Params map[string][]float64
}

// Pair returns the values with point i as x and point j as y.
func (s Set) Pair(i, j int) reference.Values {
	return reference.Values{X: s.Points[i], Y: s.Points[j], Params: s.Params}
}

// Params returns the bound values of p, and draws each element of its other
// parameters. Lengths has the length of each vector among them.
func Params(p *ast.Program, lengths map[string]int, draw func(ast.Sign) float64) map[string][]float64 {
	values := map[string][]float64{}
	for _, param := range p.Params() {
		if values[param.Name] = param.Value; param.Value == nil {
			values[param.Name] = vector(min(max(1, lengths[param.Name]), MaxLength), param.Sign, draw)
		}
	}
	return values
}

// Scattered returns a point with coordinates of about each size, and parameters
// of about 1, whether bound or not. They take every sign that p allows.
func Scattered(p *ast.Program, dim int, lengths map[string]int, sizes ...float64) Set {
	random := Random()
	about := func(size float64) func(ast.Sign) float64 {
		return func(sign ast.Sign) float64 {
			v := size * (0.5 + random.Float64())
			if sign == ast.Real && random.IntN(2) == 0 {
				return -v
			}
			return v
		}
	}
	s := Set{Params: map[string][]float64{}}
	for _, size := range sizes {
		s.Points = append(s.Points, vector(dim, pointSign(p), about(size)))
	}
	for _, param := range p.Params() {
		s.Params[param.Name] = vector(max(1, lengths[param.Name]), param.Sign, about(1))
	}
	return s
}

func vector(length int, sign ast.Sign, draw func(ast.Sign) float64) []float64 {
	values := make([]float64, length)
	for i := range values {
		values[i] = draw(sign)
	}
	return values
}

func pointSign(p *ast.Program) ast.Sign {
	if p.Nonnegative() {
		return ast.Nonnegative
	}
	return ast.Real
}
