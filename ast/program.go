package ast

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Program is a kernel: a scalar expression in x and y, with what is assumed
// of its parameters and its domain. Programs never change.
type Program struct {
	body        *Node
	params      []Param
	nonnegative bool
	source      string
}

// NewProgram checks body and makes it a program. Params describes at least the
// parameters in body, nonnegative says that no coordinate of a point is below 0,
// and source is the text that the positions in body refer to.
func NewProgram(body *Node, params []Param, nonnegative bool, source string) (*Program, error) {
	p := &Program{body: body, params: cloneParams(params), nonnegative: nonnegative, source: source}
	if err := p.check(); err != nil {
		return nil, err
	}
	return p, nil
}

// Body returns the expression.
func (p *Program) Body() *Node { return p.body }

// Params returns a copy of the parameters: the declared ones in order, then the
// others as the text first mentions them.
func (p *Program) Params() []Param { return cloneParams(p.params) }

// Param returns the parameter of that name, if there is one.
func (p *Program) Param(name string) (Param, bool) {
	if i := p.place(name); i >= 0 {
		return p.params[i].clone(), true
	}
	return Param{}, false
}

// Nonnegative reports whether the program says "domain nonnegative".
func (p *Program) Nonnegative() bool { return p.nonnegative }

// Source returns the text as it was typed.
func (p *Program) Source() string { return p.source }

// String returns the declarations and the expression, without bound values.
func (p *Program) String() string {
	var lines []string
	if p.nonnegative {
		lines = append(lines, "domain nonnegative")
	}
	for _, param := range p.params {
		if param.Declared || param.Vector || param.Sign != Positive {
			lines = append(lines, param.String())
		}
	}
	return strings.Join(append(lines, p.body.text(p.place("pi") >= 0)), "; ")
}

// Bind returns a program whose named parameters have these values. An undeclared
// parameter takes the sign and shape of its value. A value that breaks a
// declaration is an error, and so is a name that the kernel does not use.
func (p *Program) Bind(values map[string][]float64) (*Program, error) {
	params := cloneParams(p.params)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		i, value := p.place(name), values[name]
		if i < 0 {
			return nil, fmt.Errorf("the kernel does not use a parameter named %s; %s", name, p.listParams())
		}
		param := &params[i]
		if !param.Declared && len(value) > 0 {
			param.Sign, param.Vector = signOf(value), param.Vector || len(value) > 1
		}
		if err := param.Check(value); err != nil {
			return nil, err
		}
		param.Value = value
	}
	reshaped := map[*Node]*Node{}
	var reshape func(n *Node) *Node
	reshape = func(n *Node) *Node {
		switch {
		case !n.Uses(UsesParam):
			return n
		case n.op == OpParam:
			return NewParam(n.name, params[p.place(n.name)].Vector).At(n.pos)
		case reshaped[n] == nil:
			reshaped[n] = n.Map(reshape)
		}
		return reshaped[n]
	}
	return NewProgram(reshape(p.body), params, p.nonnegative, p.source)
}

func (p *Program) place(name string) int {
	return slices.IndexFunc(p.params, func(param Param) bool { return param.Name == name })
}

func (p *Program) listParams() string {
	if len(p.params) == 0 {
		return "it has none"
	}
	names := make([]string, len(p.params))
	for i, param := range p.params {
		names[i] = param.Name
	}
	return "it has " + strings.Join(names, ", ")
}

func cloneParams(params []Param) []Param {
	clones := make([]Param, len(params))
	for i, param := range params {
		clones[i] = param.clone()
	}
	return clones
}
