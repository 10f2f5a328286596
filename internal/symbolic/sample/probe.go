package sample

import (
	"cmp"
	"math"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
)

// A Probe is a pair of points and a value for each parameter, whether bound or
// not. Most formulas that are compared differ there, which is far cheaper to see
// than a proof that fails.
type Probe struct {
	Set
	values map[ast.Key]reference.Ball
}

// NewProbe draws positive numbers, which every declaration allows, in vectors
// shorter than 1, which most domains hold. Lengths has those that are known of the parameters.
func NewProbe(p *ast.Program, dim int, lengths map[string]int) *Probe {
	random := Random()
	draw := func(length int) []float64 {
		return vector(length, ast.Positive, func(ast.Sign) float64 { return (0.2 + 0.7*random.Float64()) / math.Sqrt(float64(length)) })
	}
	s := Set{[][]float64{draw(dim), draw(dim)}, map[string][]float64{}}
	for _, param := range p.Params() {
		length := 1
		if param.Vector {
			length = cmp.Or(len(param.Value), lengths[param.Name], len(param.Default), dim*max(1, param.Rows))
		}
		s.Params[param.Name] = draw(length)
	}
	return &Probe{s, map[ast.Key]reference.Ball{}}
}

// Differ reports whether the scalars a and b are certainly defined and unequal at the probe.
func (p *Probe) Differ(a, b *ast.Node) bool { return Apart(p.value(a), p.value(b)) }

// Asymmetric reports whether swapping the points certainly changes the scalar n.
func (p *Probe) Asymmetric(n *ast.Node) bool { return Apart(p.value(n), Value(n, p.Pair(1, 0))) }

func (p *Probe) value(n *ast.Node) reference.Ball {
	ball, known := p.values[n.Key()]
	if !known {
		ball = Value(n, p.Pair(0, 1))
		p.values[n.Key()] = ball
	}
	return ball
}

// Value returns the scalar n at the values. Where they do not fit n, its radius is infinite.
func Value(n *ast.Node, at reference.Values) reference.Ball {
	ball, err := reference.Eval(n, at)
	if err != nil {
		return reference.Ball{Rad: math.Inf(1)}
	}
	return ball
}

// Apart reports whether two values are certainly defined and unequal.
func Apart(a, b reference.Ball) bool {
	return a.Defined() && b.Defined() && math.Abs(a.Mid-b.Mid) > 2*(a.Rad+b.Rad)
}
