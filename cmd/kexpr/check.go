package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/files/kx"
	"github.com/kexpr/kexpr/simplify"
)

type checkCommand struct {
	programFlags
	dimFlag
	formatFlags
}

func (*checkCommand) Help() string {
	return `A valid kernel is defined on its whole domain, symmetric and positive semi-definite, for every value that its parameters may take. The exit status is 0 with a derivation, 1 with points on which it fails and 3 with neither.

Example:

    kexpr check 'exp(-2*sin(pi*dist(x,y))^2)' --dim 2`
}

func (c *checkCommand) Run(s *session) error {
	options, err := c.options()
	if err != nil {
		return err
	}
	p, err := c.program()
	if err != nil {
		return err
	}
	v, err := simplify.Check(s.ctx, p, options...)
	if err != nil {
		return c.inFile(err)
	}
	a := &checkAnswer{verdict: verdict{v.Verdict, v.Reason, v.Assumptions, stepsOf(v.Steps)}, Conditional: v.Conditional}
	if w := v.Witness; w != nil {
		a.Witness = &checkWitness{w.Points, kx.AllShaped(p, w.Params), w.Gram}
	}
	if !p.Body().Uses(ast.UsesX | ast.UsesY) {
		s.notef("note: x and y never appear, so this is a constant; the distance between the points is dist(x, y)")
	}
	s.suggestDomain(p, *cmp.Or(c.Dim, new(0)), v)
	return cmp.Or(c.write(s, a, c.file()), a.status())
}

type checkAnswer struct {
	verdict
	Witness     *checkWitness `json:"witness"`
	Conditional *int          `json:"conditional"`
}

type checkWitness struct {
	Points [][]float64         `json:"points"`
	Params map[string]kx.Value `json:"params"`
	gram   [][]float64
}

func (a *checkAnswer) write(p *page) {
	a.headline(p)
	for _, s := range a.Steps {
		p.formula("  ", s.Before)
		if !s.After.Equal(s.Before.Node) {
			p.formula("  = ", s.After)
		}
		p.linef("      is %s", s.Rule)
	}
	if a.Witness != nil {
		a.Witness.write(p)
	}
	if order := a.Conditional; order != nil && *order > 0 {
		p.linef("conditionally positive semi-definite of order %d: a polynomial trend of degree %d makes it usable", *order, *order-1)
	}
	p.assumptions(a.Assumptions)
}

func (w *checkWitness) write(p *page) {
	const largestShown = 6
	for i, point := range w.Points {
		p.linef("  point %d is %v", i+1, kx.List(point))
	}
	for _, name := range slices.Sorted(maps.Keys(w.Params)) {
		p.linef("  %s is %v", name, w.Params[name])
	}
	if len(w.gram) > largestShown {
		return
	}
	p.linef("  the Gram matrix is")
	var rows []string
	for _, row := range w.gram {
		cells := make([]string, len(row))
		for j, k := range row {
			if cells[j] = fmt.Sprintf("%12.6g", k+0); math.IsNaN(k) {
				cells[j] = fmt.Sprintf("%12s", "undefined")
			}
		}
		rows = append(rows, strings.Join(cells, map[bool]string{false: " ", true: " &"}[p.latex]))
	}
	if p.latex {
		fmt.Fprintf(p, "\\[ \\begin{pmatrix}\n%s\n\\end{pmatrix} \\]\n", strings.Join(rows, " \\\\\n"))
	} else {
		fmt.Fprintf(p, "  %s\n", strings.Join(rows, "\n  "))
	}
}
