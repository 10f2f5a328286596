package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/features/featuremap"
)

type expandCommand struct {
	programFlags
	Dim    int      `required:"" placeholder:"D" help:"The number of columns of a point."`
	Degree *int     `xor:"cut" placeholder:"P" help:"Keep the terms up to this total degree."`
	Tol    *float64 `xor:"cut" placeholder:"T" help:"Pick the least degree at which no kernel value within --radius is off by more than T."`
	Radius *float64 `placeholder:"R" help:"Bound the error for points within this distance of the origin."`
	formatFlags
}

func (*expandCommand) Help() string {
	return `The features are formulas in x, in which parameters stay symbolic unless -p binds them.

Examples:
  kexpr expand '(a*dot(x, y) + c)^2' --dim 2 --degree 2
  kexpr expand 'gaussian(x, y)' --dim 3 --radius 1 --tol 1e-6 --format json`
}

func (c *expandCommand) Run(s *session) error {
	options := []expand.Option{expand.Symbolic()}
	switch {
	case c.Degree != nil:
		options = append(options, expand.Degree(*c.Degree))
	case c.Tol != nil && c.Radius != nil:
		options = append(options, expand.Tolerance(*c.Tol), expand.Radius(*c.Radius))
	default:
		return errors.New("expand needs --degree, or --tol with --radius")
	}
	p, err := c.program()
	if err != nil {
		return err
	}
	m, err := expand.NewContext(s.ctx, p, c.Dim, options...)
	if err != nil {
		return c.inProgram(err)
	}
	answer, err := describe(m, c.Radius)
	if err != nil {
		return err
	}
	return c.write(s, answer, c.file())
}

type expansion struct {
	Count    int       `json:"count"`
	Exact    bool      `json:"exact"`
	Degree   int       `json:"degree"`
	Radius   *float64  `json:"radius,omitempty"`
	Bound    *float64  `json:"bound,omitempty"`
	Features []feature `json:"features"`
}

type feature struct {
	Index      []int      `json:"index"`
	Expression expression `json:"expression"`
}

func describe(m *expand.Map, radius *float64) (*expansion, error) {
	const mostExponents = 50_000_000 // a few hundred megabytes of text
	if m.Len() > mostExponents/m.Dim() {
		return nil, fmt.Errorf("%d features of %d columns are over the limit of %d exponents to list; lower the degree, or compute them with kexpr features",
			m.Len(), m.Dim(), mostExponents)
	}
	e := &expansion{Count: m.Len(), Exact: m.Exact(), Degree: m.Degree(), Radius: radius, Features: []feature{}}
	if radius != nil {
		bound, err := m.Bound(*radius)
		if err != nil {
			return nil, err
		}
		if e.Bound = &bound; math.IsInf(bound, 0) {
			return nil, fmt.Errorf("no finite bound is known within radius %v, where the kernel may overflow or lie beyond its series' radius of convergence; lower --radius", *radius)
		}
	}
	for _, t := range m.Terms() {
		e.Features = append(e.Features, feature{t.Index, expression{t.Expression}})
	}
	return e, nil
}

func (e *expansion) write(p *page) {
	if e.Exact {
		p.linef("%s, exact", fault.Count(e.Count, "feature"))
	} else {
		p.linef("%s, not exact: cut off after degree %d", fault.Count(e.Count, "feature"), e.Degree)
	}
	if e.Bound != nil {
		p.linef("error bound within radius %v: %s", *e.Radius, featuremap.BoundText(*e.Bound))
	}
	for i, f := range e.Features {
		if p.latex {
			fmt.Fprintf(p, "\\[ \\varphi_{%d}(x) = %s \\]\n", i, f.Expression.LaTeX())
		} else {
			p.formula(fmt.Sprint(f.Index, "  "), f.Expression)
		}
	}
}
