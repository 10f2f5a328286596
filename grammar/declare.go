package grammar

import (
	"cmp"
	"maps"
	"slices"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A resolver turns syntax into trees: it looks names up and substitutes lets.
type resolver struct {
	lets        map[string]*letDecl
	params      map[string]*parameter
	nonnegative bool

	constants map[*letDecl]*ast.Node // the lets without arguments, once worked out
	rows      map[*ast.Node]int      // of the values that are matrices
	calling   []*letDecl
	built     int  // nodes so far
	counters  int  // series so far
	reshaped  bool // a parameter turned out to be a vector, so the trees so far are wrong
}

type parameter struct {
	ast.Param
	pos lexer.Position // of its declaration, or else its first mention
}

func fail(pos lexer.Position, format string, args ...any) { panic(errorAt(pos, format, args...)) }

func resolve(f *file, source string, claim bool) ([]*ast.Program, error) {
	r := &resolver{lets: map[string]*letDecl{}, params: map[string]*parameter{}, constants: map[*letDecl]*ast.Node{}, rows: map[*ast.Node]int{}}
	r.declare(f.Decls)
	sides := f.sides(claim)
	bodies := make([]*ast.Node, len(sides))
	for again := true; again; again = r.reshaped {
		r.reshaped = false
		clear(r.constants)
		for i, side := range sides {
			bodies[i] = r.sum(side, &scope{})
		}
	}
	params := r.usedParams(bodies)
	programs := make([]*ast.Program, len(bodies))
	for i, body := range bodies {
		var err error
		if programs[i], err = ast.NewProgram(body, params, r.nonnegative, source); err != nil {
			return nil, err
		}
	}
	return programs, nil
}

func (f *file) sides(claim bool) []*sum {
	switch {
	case f.Left == nil:
		fail(f.EndPos, "the program needs an expression, such as rbf(x, y)")
	case claim && f.Claim == nil:
		fail(f.Left.Pos, "a claim has the form LEFT == RIGHT")
	case claim:
		return []*sum{f.Left, f.Claim.Right}
	case f.Claim != nil:
		fail(f.Claim.Pos, "== makes a claim to prove, but a kernel is wanted here; a condition is written if(a == b, then, else)")
	}
	return []*sum{f.Left}
}

// declare records every declaration before any is used, so their order is free.
func (r *resolver) declare(decls []*decl) {
	for _, d := range decls {
		switch {
		case d.Let != nil:
			r.claimName(d.Let.Name)
			checkFormals(d.Let)
			r.lets[d.Let.Name.Text] = d.Let
		case d.Param != nil:
			r.claimName(d.Param.Name)
			r.addParam(d.Param.Name, declaredParam(d.Param))
		case d.Domain.Text != "nonnegative":
			fail(d.Domain.Pos, "unknown domain %s; the only one is nonnegative", d.Domain.Text)
		default:
			r.nonnegative = true
		}
	}
	for _, d := range decls {
		if d.Param != nil {
			r.complete(r.params[d.Param.Name.Text], d.Param)
		}
	}
}

func (r *resolver) claimName(n *name) {
	switch {
	case n.Text == "x" || n.Text == "y":
		fail(n.Pos, "%s is one of the two points, and cannot be declared", n.Text)
	case r.lets[n.Text] != nil || r.params[n.Text] != nil:
		fail(n.Pos, "%s is declared twice", n.Text)
	}
}

func checkFormals(let *letDecl) {
	seen := map[string]bool{}
	for _, f := range let.Formals {
		if seen[f.Name.Text] {
			fail(f.Name.Pos, "%s has two arguments named %s", let.Name.Text, f.Name.Text)
		}
		seen[f.Name.Text] = true
	}
}

func (r *resolver) addParam(n *name, param ast.Param) {
	if len(r.params) == maxParams {
		fail(n.Pos, "the program is over the limit of %d parameters; one vector parameter can hold many values", maxParams)
	}
	r.params[n.Text] = &parameter{param, n.Pos}
}

func declaredParam(d *paramDecl) ast.Param {
	param, signed := ast.Param{Name: d.Name.Text, Declared: true}, false
	words := []string{ast.Positive: "positive", ast.Nonnegative: "nonnegative", ast.Real: "real", "vector", "matrix"}
	for _, w := range d.Words {
		word := w.Name
		switch i := slices.Index(words, word.Text); {
		case i < 0:
			fail(word.Pos, "expected positive, nonnegative, real, vector or matrix(rows), not %s%s", word.Text, suggest(word.Text, words))
		case (word.Text == "matrix") != (len(w.Counts) > 0) || len(w.Counts) > 1:
			fail(word.Pos, "a matrix is declared with its number of rows alone, as in param %s real matrix(2); its use gives the columns", param.Name)
		case word.Text == "vector" || word.Text == "matrix":
			param.Vector = true
		case signed:
			fail(word.Pos, "parameter %s has two signs", param.Name)
		default:
			param.Sign, signed = ast.Sign(i), true
		}
	}
	return param
}

// complete adds the parts of a declaration that may use lets.
func (r *resolver) complete(param *parameter, d *paramDecl) {
	for _, w := range d.Words {
		if w.Counts != nil && param.Rows > 0 {
			fail(w.Name.Pos, "parameter %s has two numbers of rows", param.Name)
		} else if w.Counts != nil {
			param.Rows = r.declaredRows(w.Counts[0])
		}
	}
	if d.Default != nil {
		r.setDefault(param, d.Default)
	}
}

func (r *resolver) setDefault(param *parameter, s *sum) {
	n := r.sum(s, &scope{})
	if n.Uses(ast.UsesX | ast.UsesY | ast.UsesParam | ast.UsesDim) {
		fail(s.Pos, "the default of %s must be a constant; for a formula, use let", param.Name)
	}
	if _, err := ast.NewProgram(ast.New(ast.OpSum, n), nil, false, ""); err != nil {
		panic(err)
	}
	value, err := reference.Constant(n)
	if err != nil {
		fail(s.Pos, "the default of %s: %v", param.Name, err)
	}
	if rows := r.rows[n]; param.Rows == 0 {
		param.Rows = rows
	} else if rows > 0 && rows != param.Rows {
		fail(s.Pos, "the matrix %s has %d rows, and its default has %d", param.Name, param.Rows, rows)
	}
	param.Default, param.Vector = value, param.Vector || n.IsVector()
	if err := param.Check(value); err != nil {
		fail(s.Pos, "%v", err)
	}
}

// usedParams lists the parameters that bodies hold, in the order of ast.Program.Params.
func (r *resolver) usedParams(bodies []*ast.Node) []ast.Param {
	used := term.Names(ast.OpParam, bodies...)
	var declared, others []ast.Param
	byPlace := func(a, b *parameter) int { return cmp.Compare(a.pos.Offset, b.pos.Offset) }
	for _, param := range slices.SortedFunc(maps.Values(r.params), byPlace) {
		switch {
		case param.Declared && !used[param.Name]:
			fail(param.pos, "parameter %s is declared, but the kernel does not use it", param.Name)
		case param.Declared:
			declared = append(declared, param.Param)
		case used[param.Name]:
			others = append(others, param.Param)
		}
	}
	return append(declared, others...)
}
