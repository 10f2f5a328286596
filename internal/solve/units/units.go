// Package units finds the size that each parameter of a kernel should have for
// some data, by dimensional analysis.
//
// Every part of the formula has a size, which is a product of powers of the
// parameters' sizes. The terms of a sum should be alike, the argument of a
// function such as exp should be near 1, and the whole should be the labels'
// variance. In logarithms these are linear equations, solved by least squares.
// So the answer follows the data into any other units, column by column.
package units

import (
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/backend/linalg"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Data has the sizes of a data set, all positive.
type Data struct {
	Spread    []float64 // of the difference of two points, by column
	Magnitude []float64 // of one point
	Variance  float64   // of the labels

	Period func(column int) float64 // of the labels along a column; 0 for none
}

// LogSizes returns the logarithm of a size for each entry of each parameter, in
// order. The parameters' values give only their lengths.
func LogSizes(ctx context.Context, p *ast.Program, d Data) ([]float64, error) {
	a := &analysis{Data: d, first: map[string]int{}, sizes: map[visit]size{}}
	unknowns := 0
	for _, param := range p.Params() {
		a.first[param.Name], unknowns = unknowns, unknowns+len(param.Value)
	}
	if unknowns == 0 {
		return nil, nil
	}
	body, err := shape.AtDim(p, p.Body(), len(d.Spread))
	if err != nil {
		return nil, err
	}
	a.normal, a.right = mat.NewSymDense(unknowns, nil), mat.NewDense(unknowns, 1, nil)
	a.equate(a.size(body, setting{}), size{log: math.Log(d.Variance)})
	for i := range unknowns {
		a.normal.SetSym(i, i, a.normal.At(i, i)*(1+1e-12)+1e-9) // what no equation settles stays near 1
	}
	factor, err := linalg.Threads(1).Cholesky(ctx, a.normal)
	if err != nil {
		return nil, err
	}
	return a.right.RawMatrix().Data, factor.Solve(ctx, a.right)
}

// A size is exp(log) times the unknowns to their powers.
type size struct {
	log    float64
	powers map[int]float64
}

// times returns s·t^power.
func (s size) times(t size, power float64) size {
	product := size{s.log + power*t.log, map[int]float64{}}
	maps.Copy(product.powers, s.powers)
	for unknown, own := range t.powers {
		if product.powers[unknown] += power * own; math.Abs(product.powers[unknown]) < 1e-9 {
			delete(product.powers, unknown)
		}
	}
	return product
}

type analysis struct {
	Data
	first  map[string]int // each parameter's first unknown
	sizes  map[visit]size
	normal *mat.SymDense // the normal equations
	right  *mat.Dense
}

// A setting is what surrounds a subtree.
type setting struct {
	differenced bool    // it is one side of a difference of the two points
	turn        float64 // it is within a sine or a cosine, whose argument goes so far in a period
}

type visit struct {
	key ast.Key
	in  setting
}

func (a *analysis) equate(s, t size) {
	ratio := s.times(t, -1)
	for i, p := range ratio.powers {
		a.right.Set(i, 0, a.right.At(i, 0)-p*ratio.log)
		for j, q := range ratio.powers {
			if i <= j {
				a.normal.SetSym(i, j, a.normal.At(i, j)+p*q)
			}
		}
	}
}

func (a *analysis) size(n *ast.Node, in setting) size {
	at := visit{n.Key(), in}
	s, known := a.sizes[at]
	if !known {
		s = a.measure(n, in)
		a.sizes[at] = s
	}
	return s
}

func (a *analysis) measure(n *ast.Node, in setting) size {
	arg := func(i int) size { return a.size(n.Arg(i), in) }
	if value, ok := term.Rational(n); ok {
		if v, _ := value.Float64(); v != 0 && !math.IsInf(v, 0) {
			return size{log: math.Log(math.Abs(v))}
		}
		return size{}
	}
	switch n.Op() {
	case ast.OpPi:
		return size{log: math.Log(math.Pi)}
	case ast.OpParam:
		return size{powers: map[int]float64{a.first[n.Name()]: 1}}
	case ast.OpIndex:
		return a.element(n, in)
	case ast.OpAdd, ast.OpSub:
		if n.Op() == ast.OpSub && term.Swapped(n.Arg(0)).Equal(n.Arg(1)) {
			return a.size(n.Arg(0), setting{true, in.turn})
		}
		return a.sum(terms(n), in)
	case ast.OpMin, ast.OpMax, ast.OpVector:
		return a.sum(n.Args(), in)
	case ast.OpIfLess, ast.OpIfEqual:
		a.sum(n.Args()[:2], in)
		return a.sum(n.Args()[2:], in)
	case ast.OpMul:
		return arg(0).times(arg(1), 1)
	case ast.OpDiv, ast.OpDiv0:
		return arg(0).times(arg(1), -1)
	case ast.OpNeg, ast.OpAbs, ast.OpSum, ast.OpSeries:
		return arg(0)
	case ast.OpSqrt:
		return size{}.times(arg(0), 0.5)
	case ast.OpSin, ast.OpCos:
		if in.turn = 2 * math.Pi; n.Op() == ast.OpSin && n.Arg(0).Uses(ast.UsesX) && n.Arg(0).Uses(ast.UsesY) {
			in.turn = math.Pi // a kernel is even in x − y, so such a sine is squared
		}
	case ast.OpNormalize:
		arg(0)
		return size{}
	case ast.OpDiff:
		return arg(0).times(a.size(n.Arg(1), setting{true, in.turn}), -1)
	case ast.OpPow:
		if power, ok := term.Rational(n.Arg(1)); ok {
			v, _ := power.Float64()
			return size{}.times(arg(0), v)
		}
	}
	for i := range n.Args() {
		a.equate(arg(i), size{})
	}
	return size{}
}

func (a *analysis) element(n *ast.Node, in setting) size {
	r, ok := shape.RangeOf(n)
	switch v := n.Arg(0); {
	case !ok || r.From < 0:
	case v.Op() == ast.OpParam && a.first[v.Name()]+r.From < a.normal.SymmetricDim():
		return size{powers: map[int]float64{a.first[v.Name()] + r.From: 1}}
	case v.Op() != ast.OpX && v.Op() != ast.OpY:
	case in.turn > 0 && a.Period(r.From) > 0:
		return size{log: math.Log(a.Period(r.From) / in.turn)}
	case in.differenced:
		return size{log: math.Log(a.Spread[r.From])}
	default:
		return size{log: math.Log(a.Magnitude[r.From])}
	}
	return size{}
}

// terms takes a sum apart, but leaves a difference of the two points whole.
func terms(n *ast.Node) []*ast.Node {
	if n.Op() == ast.OpAdd || n.Op() == ast.OpSub && !term.Swapped(n.Arg(0)).Equal(n.Arg(1)) {
		return append(terms(n.Arg(0)), terms(n.Arg(1))...)
	}
	return []*ast.Node{n}
}

// sum adds up the terms that have the same powers, and asks the rest to be alike.
func (a *analysis) sum(terms []*ast.Node, in setting) size {
	var groups []size
	for _, n := range terms {
		if term.Is(n, 0) {
			continue
		}
		s := a.size(n, in)
		if i := slices.IndexFunc(groups, func(g size) bool { return maps.Equal(g.powers, s.powers) }); i >= 0 {
			groups[i].log = floats.LogSumExp([]float64{groups[i].log, s.log})
		} else {
			groups = append(groups, s)
		}
	}
	if groups == nil {
		return size{}
	}
	// The term with the fewest unknowns stands for all, so that 1 + r has no unit.
	plainest := slices.MinFunc(groups, func(s, t size) int { return len(s.powers) - len(t.powers) })
	for _, g := range groups {
		a.equate(g, plainest)
	}
	return plainest.times(size{log: math.Log(float64(len(groups)))}, 1)
}
