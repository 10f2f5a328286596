package factorize

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A probe is a pair of points and a value for each parameter. Most formulas that
// are compared differ there, which is far cheaper to see than a proof that fails.
type probe struct {
	at     reference.Values
	values map[ast.Key]reference.Ball
}

// newProbe draws positive numbers, which every domain and declaration allows.
func (v Vectors) newProbe() *probe {
	rng := rand.New(rand.NewPCG(1, 2))
	draw := func(length int) []float64 {
		values := make([]float64, length)
		for i := range values {
			values[i] = (0.2 + 0.7*rng.Float64()) / math.Sqrt(float64(length))
		}
		return values
	}
	at := reference.Values{X: draw(v.Dim), Y: draw(v.Dim), Params: map[string][]float64{}}
	for _, param := range v.Program.Params() {
		length := 1
		if param.Vector {
			length = cmp.Or(len(param.Default), v.Dim)
		}
		at.Params[param.Name] = draw(length)
	}
	return &probe{at, map[ast.Key]reference.Ball{}}
}

// Asymmetric reports whether swapping some pair of points certainly changes k.
func (v Vectors) Asymmetric(k *ast.Node) bool {
	return v.newProbe().differ(k, term.At(k, term.Y, term.X))
}

// WithSampleParams returns n with some allowed value in place of each parameter, if it can.
func (v Vectors) WithSampleParams(n *ast.Node) *ast.Node {
	if !n.Uses(ast.UsesParam) {
		return n
	}
	values := v.newProbe().at.Params
	for _, param := range v.Program.Params() {
		if param.Value != nil {
			delete(values, param.Name)
		}
	}
	p, err := v.Program.Bind(values)
	if err != nil {
		return n
	}
	return term.SetParams(p, n)
}

// differ reports whether a and b are certainly defined and unequal at the probe.
func (p *probe) differ(a, b *ast.Node) bool {
	u, v := p.value(a), p.value(b)
	return u.Defined() && v.Defined() && math.Abs(u.Mid-v.Mid) > 2*(u.Rad+v.Rad)
}

func (p *probe) value(n *ast.Node) reference.Ball {
	ball, known := p.values[n.Key()]
	if !known {
		var err error
		if ball, err = reference.Eval(n, p.at); err != nil {
			ball.Rad = math.Inf(1)
		}
		p.values[n.Key()] = ball
	}
	return ball
}
