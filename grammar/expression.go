package grammar

import (
	"cmp"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A scope is where an expression stands: at the top, or in the body of a let.
type scope struct {
	locals      map[string]*local // arguments, and the indices of enclosing series
	prelude     *lexer.Position   // in a named kernel: the program's call of it
	normalizing *name             // in the argument of normalize: that call
}

// A local's value is worked out at its first use, as a default may mention other arguments.
type local struct {
	value    *ast.Node
	fallback *sum
	home     *scope
	pending  bool
}

// place moves positions in the prelude to the call, which is what the user can see.
func (s *scope) place(pos lexer.Position) lexer.Position {
	if s.prelude != nil {
		return *s.prelude
	}
	return pos
}

var operators = map[string]ast.Op{"+": ast.OpAdd, "-": ast.OpSub, "*": ast.OpMul, "/": ast.OpDiv}

// build makes a node, within the limits on size.
func (r *resolver) build(pos lexer.Position, s *scope, op ast.Op, args ...*ast.Node) *ast.Node {
	n := ast.New(op, args...)
	if r.spend(s.place(pos)); n.Size() > term.MaxSize {
		fail(s.place(pos), "written out, the program is over the limit of %d operations", term.MaxSize)
	}
	if n.Op() == ast.OpNumber && !term.Fits(n.Rat()) {
		fail(s.place(pos), "this number is too large: the limit is %d bits", term.MaxBits)
	}
	if n = n.At(position(s.place(pos))); op.ByElement() {
		return r.withRows(n, r.commonRows(args))
	}
	return n
}

// spend bounds the work, which can be vast even when the tree is small.
func (r *resolver) spend(pos lexer.Position) {
	if r.built++; r.built > term.MaxSize {
		fail(pos, "writing the program out takes more than the limit of %d steps", term.MaxSize)
	}
}

func (r *resolver) sum(e *sum, s *scope) *ast.Node {
	n := r.product(e.First, s)
	for _, next := range e.Rest {
		n = r.build(next.Pos, s, operators[next.Operator], n, r.product(next.Operand, s))
	}
	return n
}

func (r *resolver) product(e *product, s *scope) *ast.Node {
	n := r.power(e.First, s)
	for rest := e.Rest; len(rest) > 0; {
		if next := rest[0]; next.Operator == "@" {
			n, rest = r.chain(n, rest, s)
		} else {
			n, rest = r.build(next.Pos, s, operators[next.Operator], n, r.power(next.Operand, s)), rest[1:]
		}
	}
	return n
}

func (r *resolver) power(e *power, s *scope) *ast.Node {
	var n *ast.Node
	for _, floor := range slices.Backward(e.Tower) {
		base := r.selections(r.operand(floor.Operand, s), floor.Selections, s)
		if n == nil {
			n = base
		} else {
			n = r.build(floor.Operand.Pos, s, ast.OpPow, base, n)
		}
		for _, sign := range floor.Signs {
			if sign == "-" {
				n = r.build(floor.Pos, s, ast.OpNeg, n)
			}
		}
	}
	return n
}

func (r *resolver) operand(e *operand, s *scope) *ast.Node {
	switch {
	case e.Number != "":
		return number(e.Number, s.place(e.Pos))
	case e.Group != nil:
		return r.sum(e.Group, s)
	case e.Use != nil && e.Use.Call:
		return r.call(e.Use.Name, e.Use.Args, s)
	case e.Use != nil:
		return r.lookup(e.Use.Name, s)
	}
	return r.literal(e, s)
}

func number(text string, pos lexer.Position) *ast.Node {
	digits, exponent, _ := strings.Cut(strings.ToLower(text), "e")
	if power, err := strconv.Atoi(exponent); exponent != "" && (err != nil || max(power, -power) > maxExponent) {
		fail(pos, "the exponent of this number is over the limit of %d", maxExponent)
	}
	if len(digits) <= term.MaxBits/3 {
		if value, ok := new(big.Rat).SetString(text); ok && term.Fits(value) {
			return ast.NewNumber(value).At(position(pos))
		}
	}
	panic(errorAt(pos, "this number is too large: the limit is %d bits", term.MaxBits))
}

func (r *resolver) selections(v *ast.Node, all []*selection, s *scope) *ast.Node {
	for i, e := range all {
		switch {
		case e.First == nil:
			fail(e.Pos, "expected an index between the brackets")
		case e.Second != nil:
			v = r.selectRow(v, e.First, s)
			if whole := e.Second.Open && e.Second.Until == nil; !whole {
				v = r.selection(v, e.Second, e.Pos, s)
			}
		case r.rows[v] > 0 && i+1 < len(all) && !e.First.isSlice(): // A[i][j]
			v = r.selectRow(v, e.First, s)
		default:
			v = r.selection(v, e.First, e.Pos, s)
		}
	}
	return v
}

func (r *resolver) selection(v *ast.Node, e *subscript, pos lexer.Position, s *scope) *ast.Node {
	if !v.IsVector() {
		r.inferVector(v)
	}
	op, args := ast.OpIndex, []*ast.Node{v, term.Zero}
	if e.isSlice() {
		op = ast.OpSlice
	}
	if e.From != nil {
		args[1] = term.Folded(r.sum(e.From, s))
	}
	if to := cmp.Or(e.To, e.Until); to != nil {
		args = append(args, term.Folded(r.sum(to, s)))
	}
	return r.build(pos, s, op, args...)
}

// inferVector makes the one undeclared parameter in an indexed scalar a vector,
// since the value that will be bound to it can be nothing else.
func (r *resolver) inferVector(indexed *ast.Node) {
	names := slices.Collect(maps.Keys(term.Names(ast.OpParam, indexed)))
	if len(names) == 1 {
		if param := r.params[names[0]]; !param.Declared && !param.Vector {
			param.Vector, r.reshaped = true, true
		}
	}
}

var constants = map[string]*ast.Node{"x": term.X, "y": term.Y, "pi": term.Pi, "e": ast.New(ast.OpExp, term.One), "inf": ast.New(ast.OpInf)}

// lookup resolves a name that is not called. The prelude cannot see the program's names.
func (r *resolver) lookup(n *name, s *scope) *ast.Node {
	if l := s.locals[n.Text]; l != nil {
		return r.local(n, l, s)
	}
	if let := r.lets[n.Text]; let != nil && s.prelude == nil {
		if let.Function {
			fail(n.Pos, "%s is a function, and needs its arguments", n.Text)
		}
		if r.constants[let] == nil {
			r.constants[let] = r.body(let, n, &scope{})
		}
		return r.constants[let]
	}
	if n.Text == "pi" && s.prelude != nil && r.params["pi"] != nil {
		return ast.New(ast.OpAcos, term.Int(-1)) // prints without the name that the program has taken
	}
	if constant := constants[n.Text]; constant != nil && (s.prelude != nil || r.params[n.Text] == nil) {
		return constant.At(position(s.place(n.Pos)))
	}
	if r.params[n.Text] == nil {
		r.addParam(n, ast.Param{Name: n.Text})
	}
	param := r.params[n.Text]
	if !param.Declared && n.Pos.Offset < param.pos.Offset {
		param.pos = n.Pos
	}
	return r.withRows(ast.NewParam(n.Text, param.Vector).At(position(n.Pos)), param.Rows)
}

func (r *resolver) local(n *name, l *local, s *scope) *ast.Node {
	if l.value == nil {
		if l.pending {
			fail(n.Pos, "the default of %s depends on itself", n.Text)
		}
		l.pending = true
		l.value = r.sum(l.fallback, l.home)
	}
	if s.normalizing != nil && l.value.Uses(ast.UsesX|ast.UsesY) {
		fail(s.normalizing.Pos, "normalize swaps x and y themselves, so it cannot see them through the argument %s; "+
			"for a kernel k(u, v), write div0(k(u, v), sqrt(k(u, u))*sqrt(k(v, v)))", n.Text)
	}
	return l.value
}
