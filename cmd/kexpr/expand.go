package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/features/featuremap"
)

type expandCommand struct {
	programFlags
	Dim    int      `required:"" placeholder:"D" help:"The number of columns of a point."`
	Degree *int     `xor:"cut" placeholder:"P" help:"Keep the terms up to this total degree. A polynomial needs none."`
	Tol    *float64 `xor:"cut" placeholder:"T" help:"Pick the least degree at which no kernel value within --radius is off by more than T."`
	Radius *float64 `placeholder:"R" help:"Bound the error for points within this distance of the origin."`
	formatFlags
}

func (*expandCommand) Help() string {
	return `The features are formulas in x, in which parameters stay symbolic unless -p binds them.

Examples:
  kexpr expand '(a*dot(x, y) + c)^2' --dim 2
  kexpr expand 'gaussian(x, y)' --dim 3 --radius 1 --tol 1e-6 --format json`
}

var errNeedsDegree = errors.New("expand needs --degree, or --tol with --radius")

func (c *expandCommand) Run(s *session) error {
	options := []expand.Option{expand.Symbolic()}
	switch {
	case c.Degree != nil:
		options = append(options, expand.Degree(*c.Degree))
	case c.Tol != nil && c.Radius != nil:
		options = append(options, expand.Tolerance(*c.Tol), expand.Radius(*c.Radius))
	case c.Tol != nil:
		return errNeedsDegree
	default:
		options = append(options, expand.Exact())
	}
	p, err := c.program()
	if err != nil {
		return err
	}
	m, err := expand.NewContext(s.ctx, p, c.Dim, options...)
	if errors.Is(err, featuremap.ErrEndless) {
		return fmt.Errorf("%w, so %w", err, errNeedsDegree)
	} else if err != nil {
		return c.inProgram(featuremap.Advised(err))
	}
	answer, err := describe(m, c.Radius)
	if err != nil {
		return err
	}
	if err := answer.list(s.ctx, m, p, c.Format != "json"); err != nil {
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
	shared   sharedFactors
}

type feature struct {
	Index      []int      `json:"index"`
	Expression expression `json:"expression"`
}

func describe(m *expand.Map, radius *float64) (*expansion, error) {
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
	return e, nil
}

// list adds the features. It gives up as soon as their text is on course to be absurd.
func (e *expansion) list(ctx context.Context, m *expand.Map, p *ast.Program, naming bool) error {
	const mostBytes, bytesANode, fewest = 300 << 20, 3, 64
	bytesAnExponent, advice := 2, ""
	if !naming {
		bytesAnExponent, advice = 11, "use --format text, which names shared factors once, "
	}
	e.shared = sharedFactors{program: p, names: map[ast.Key]*ast.Node{}}
	bytes := 0.0
	for t := range m.All(ctx) {
		if naming && m.Len() > 1 {
			t.Expression = e.shared.named(t.Expression)
		}
		e.Features = append(e.Features, feature{t.Index, expression{t.Expression}})
		bytes += float64(bytesAnExponent*len(t.Index)) + bytesANode*float64(t.Expression.Size())
		if whole := bytes / float64(max(min(fewest, m.Len()), len(e.Features))) * float64(m.Len()); whole > mostBytes {
			return fmt.Errorf("the formulas of %s would take about %.0f MB, over the limit of %d; lower the degree, %sor compute them with kexpr features",
				fault.Count(m.Len(), "feature"), whole/(1<<20), mostBytes>>20, advice)
		}
	}
	return ctx.Err()
}

// sharedFactors names the long factors of features, which many of them have in common.
type sharedFactors struct {
	program *ast.Program
	names   map[ast.Key]*ast.Node
	factors []*ast.Node
	last    int // the number in the last name
}

func (s *sharedFactors) named(n *ast.Node) *ast.Node {
	const longest = 32 // nodes: about a line
	switch op := n.Op(); {
	case n.Size() <= longest || n.IsVector():
		return n
	case op == ast.OpMul || op == ast.OpDiv || op == ast.OpDiv0 || op == ast.OpPow:
		return n.Map(s.named)
	}
	for s.names[n.Key()] == nil {
		s.last++
		name := fmt.Sprint("f", s.last)
		if _, taken := s.program.Param(name); !taken {
			s.names[n.Key()], s.factors = ast.NewParam(name, false), append(s.factors, n)
		}
	}
	return s.names[n.Key()]
}

// indexText is fmt.Sprint, several times as fast: there may be millions of exponents.
func indexText(index []int) string {
	text := []byte{'['}
	for i, exponent := range index {
		if i > 0 {
			text = append(text, ' ')
		}
		text = strconv.AppendInt(text, int64(exponent), 10)
	}
	return string(append(text, ']'))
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
	for _, factor := range e.shared.factors {
		if name := e.shared.names[factor.Key()]; p.latex {
			fmt.Fprintf(p, "\\[ %s = %s \\]\n", name.LaTeX(), factor.LaTeX())
		} else {
			p.linef("let %v = %v", name, factor)
		}
	}
	for i, f := range e.Features {
		if p.latex {
			fmt.Fprintf(p, "\\[ \\varphi_{%d}(x) = %s \\]\n", i, f.Expression.LaTeX())
		} else {
			p.formula(indexText(f.Index)+"  ", f.Expression)
		}
	}
}
