package simplify

import (
	"slices"
	"strings"
	"sync"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A Call is a named kernel of the prelude with all of its arguments.
type Call struct {
	Name string
	Args []*ast.Node // the two points, then the parameters in the prelude's order

	formals             []string
	definition, formula *ast.Node // as the prelude has it, and tidied
}

// String returns the call in the language. Where there are several parameters, they are named.
func (c *Call) String() string {
	return c.Name + "(" + c.arguments((*ast.Node).String, func(name string) string { return name + "=" }) + ")"
}

// LaTeX returns the call for LaTeX's math mode.
func (c *Call) LaTeX() string {
	label := func(name string) string { return ast.NewParam(name, false).LaTeX() + "=" }
	return `\operatorname{` + c.Name + `}\left(` + c.arguments((*ast.Node).LaTeX, label) + `\right)`
}

func (c *Call) arguments(write func(*ast.Node) string, label func(string) string) string {
	texts := make([]string, len(c.Args))
	for i, arg := range c.Args {
		if texts[i] = write(arg); i >= 2 && len(c.formals) > 1 && i-2 < len(c.formals) {
			texts[i] = label(c.formals[i-2]) + texts[i]
		}
	}
	return strings.Join(texts, ", ")
}

// A family is a kernel of the prelude, and a way to guess its parameters from a formula.
// A guess needs no care: it counts only if the prelude's definition is proved equal to the formula.
type family struct {
	name    string
	formals []string
	guess   func(*matcher, *family) [][]*ast.Node
}

var families = []*family{
	{"wendland", []string{"length"}, (*matcher).compact},
	{"spherical", []string{"length"}, (*matcher).compact},
	{"linear", nil, (*matcher).noParameters},
	{"cosine", nil, (*matcher).noParameters},
	{"intersection", nil, (*matcher).noParameters},
	{"gaussian", []string{"sigma"}, byLength(2)},
	{"rbf", []string{"gamma"}, (*matcher).byRate},
	{"laplacian", []string{"gamma"}, (*matcher).byRate},
	{"chi2", []string{"gamma"}, (*matcher).byRate},
	{"matern12", []string{"length"}, byLength(1)},
	{"matern32", []string{"length"}, byLength(1)},
	{"matern52", []string{"length"}, byLength(1)},
	{"rq", []string{"length", "alpha"}, (*matcher).rationalQuadratic},
	{"periodic", []string{"period", "length"}, (*matcher).periodic},
	{"polynomial", []string{"degree", "gamma", "coef0"}, (*matcher).polynomial},
	{"sigmoid", []string{"gamma", "coef0"}, (*matcher).sigmoid},
	{"matern", []string{"nu", "length"}, (*matcher).matern},
	{"white", nil, holding(ast.OpIfEqual)},
	{"thinplate", nil, holding(ast.OpIfEqual)},
	{"greatcircle", nil, holding(ast.OpSin)},
}

var definitions sync.Map // from a family's name to its formula in x, y and its formals

// at returns the prelude's formula for these arguments.
func (f *family) at(u, v *ast.Node, params ...*ast.Node) *ast.Node {
	definition, known := definitions.Load(f.name)
	if !known {
		p, err := grammar.Parse(f.name + "(" + strings.Join(append([]string{"x", "y"}, f.formals...), ", ") + ")")
		if err != nil {
			panic("simplify: a family does not match the prelude: " + err.Error())
		}
		definition, _ = definitions.LoadOrStore(f.name, p.Body())
	}
	return term.Rewrite(definition.(*ast.Node), func(n *ast.Node) *ast.Node {
		switch n.Op() {
		case ast.OpX:
			return u
		case ast.OpY:
			return v
		case ast.OpParam:
			return params[slices.Index(f.formals, n.Name())]
		}
		return n
	})
}

// A matcher holds a formula to be named.
type matcher struct {
	scope    *algebra.Scope
	typed, k *ast.Node // before and after simplifying
	u, v     *ast.Node
	factors  algebra.Term
}

// recognize returns the shortest call that equals k and is defined wherever typed is, or nil.
func recognize(scope *algebra.Scope, p *ast.Program, typed, k *ast.Node) *Call {
	const largest = 2000 // nodes
	if !k.Uses(ast.UsesX) || !k.Uses(ast.UsesY) || k.Size() > largest {
		return nil
	}
	scope.Limit(sideBudget)
	m := &matcher{scope: scope, typed: typed, k: k}
	m.factors, _ = scope.Factors(k)
	waves := term.Find(k, func(n *ast.Node) bool { return isWave(n) && n.Uses(ast.UsesX|ast.UsesY) }) != nil
	var best *Call
	least := 0
	for _, points := range candidatePoints(k) {
		m.u, m.v = points[0], points[1]
		for _, f := range families {
			if waves != (f.name == "periodic" || f.name == "greatcircle") {
				continue // no guess could be right, and with vector parameters there are many
			}
			for _, params := range f.guess(m, f) {
				cost := 0
				for _, param := range params {
					cost += algebra.Cost(param)
				}
				if strings.Contains(p.Source(), f.name+"(") {
					cost -= 6 // gaussian(x, y, 0.5) is not to become rbf(x, y, 2)
				}
				if best == nil || cost < least {
					if call := m.verify(f, params); call != nil {
						best, least = call, cost
					}
				}
			}
		}
		if best != nil {
			break
		}
	}
	return best
}

func (m *matcher) verify(f *family, params []*ast.Node) *Call {
	for i, param := range params {
		if param.Uses(ast.UsesX|ast.UsesY) || f.formals[i] != "coef0" && m.scope.SignOf(param).Nonpositive() {
			return nil
		}
	}
	formula := f.at(m.u, m.v, params...)
	if !formula.Equal(m.typed) && !(m.scope.Identical(formula, m.k) && m.scope.Covers(formula, m.typed)) {
		return nil
	}
	return &Call{f.name, append([]*ast.Node{m.u, m.v}, params...), f.formals, formula, tidy(m.scope, formula)}
}

// candidatePoints returns x and y, and the columns of each that k selects, if one selection says which.
func candidatePoints(k *ast.Node) [][2]*ast.Node {
	selections := map[ast.Op][]*ast.Node{}
	for n := range term.All(k) {
		if is(ast.OpIndex, ast.OpSlice)(n) {
			selections[n.Arg(0).Op()] = append(selections[n.Arg(0).Op()], n)
		}
	}
	candidates := [][2]*ast.Node{{term.X, term.Y}}
	if us, vs := selections[ast.OpX], selections[ast.OpY]; len(us) == 1 && len(vs) == 1 {
		candidates = append(candidates, [2]*ast.Node{us[0], vs[0]})
	} else if u, v := span(us), span(vs); u != nil && v != nil {
		candidates = append(candidates, [2]*ast.Node{u, v})
	}
	return candidates
}

// span returns v[1:3] for v[1] and v[2], or nil unless the selections are neighbouring elements.
func span(selections []*ast.Node) *ast.Node {
	var indices []int
	for _, n := range selections {
		i, known := term.Whole(n.Arg(1))
		if n.Op() != ast.OpIndex || !known || i < 0 {
			return nil
		}
		indices = append(indices, i)
	}
	if len(indices) < 2 || slices.Max(indices)-slices.Min(indices) != len(indices)-1 {
		return nil
	}
	return ast.New(ast.OpSlice, selections[0].Arg(0), term.Int(slices.Min(indices)), term.Int(slices.Max(indices)+1))
}
