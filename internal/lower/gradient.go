package lower

import (
	"math"
	"slices"
	"strconv"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/lower/refine"
	"github.com/kexpr/kexpr/internal/lower/stabilize"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/internal/tape"
)

// mostEntries is the length up to which a delicate vector parameter gets a formula for each entry.
const mostEntries = 32

// gradient differentiates value in reverse mode, by the formulas that diff uses. Where
// that may be wrong, as at one kink inside another, it lowers diff itself.
func (l *lowerer) gradient(value tape.ID) []tape.Output {
	rules := tape.Rules{Slope: l.slope, Partial: l.partial}
	for _, p := range l.params {
		param, _ := l.program.Param(p.Name)
		rules.Positive = append(rules.Positive, param.Sign == ast.Positive)
	}
	outputs, body := l.Gradient(value, rules), l.program.Body()
	for index, p := range l.params {
		param := ast.NewParam(p.Name, p.Vector)
		if !calculus.Delicate(l.program, body, param) {
			continue
		}
		if !p.Len.Known() || p.Len.Const > mostEntries {
			unless := ast.New(ast.OpIfEqual, calculus.Doubt(l.program, body, param), term.Zero, term.Zero, ast.New(ast.OpDiv, term.Zero, term.Zero))
			outputs = append(outputs, tape.Output{Value: l.formula(unless), Param: index})
			continue
		}
		outputs = slices.DeleteFunc(outputs, func(out tape.Output) bool { return out.Param == index })
		for i := range p.Len.Const {
			by := param
			if p.Vector {
				by = ast.New(ast.OpIndex, param, term.Int(i))
			}
			outputs = append(outputs, tape.Output{Value: l.formula(ast.New(ast.OpDiff, body, by).At(body.Pos())), Param: index, Start: tape.Fixed(i)})
		}
	}
	slices.SortStableFunc(outputs, func(a, b tape.Output) int { return a.Param - b.Param })
	return outputs
}

// formula lowers a scalar as it was typed.
func (l *lowerer) formula(n *ast.Node) tape.ID {
	tree, _, err := calculus.ForNumbers(l.program, n, l.Dim, stabilize.Balanced)
	must(err)
	if l.Bake {
		tree = term.SetParams(l.program, tree)
	}
	return l.quick(l.scalar(stabilize.Rewrite(l.program, tree)))
}

// result returns a tree that stands for an instruction.
func (l *lowerer) result(id tape.ID) *ast.Node {
	if v, constant := l.Literal(id); constant {
		return term.Decimal(v)
	}
	u := ast.NewCounter("#" + strconv.Itoa(int(id)))
	for _, inBranch := range []bool{false, true} {
		l.done[occurrence{u.Key(), inBranch}] = l.single(l.wrap(id))
	}
	return u
}

// partial lowers the derivative of a special function by its argument i.
func (l *lowerer) partial(in tape.Instr, i int) (tape.ID, bool) {
	op, named := refine.TreeOp(in.Op)
	if !named || !function.IsSpecial(op) {
		return 0, false
	}
	var args []*ast.Node
	for _, id := range in.Operands() {
		args = append(args, l.result(id))
	}
	slope := function.Partial(ast.New(op, args...), i)
	if slope == nil {
		l.fail(l.at, "the gradient needs the derivative of %v by its argument %d, for which the language has no function", op, i+1)
	}
	return l.quick(l.scalar(slope)), true
}

// slope lowers the derivative of a function at arg.
func (l *lowerer) slope(op tape.Op, arg tape.ID) tape.Slope {
	u := l.result(arg)
	inner, rate := u, term.One
	switch op { // these only spare a rounding, and are a function of the table at another argument
	case tape.SinPi:
		op, inner, rate = tape.Sin, term.Mul(term.Pi, u), term.Pi
	case tape.CosPi:
		op, inner, rate = tape.Cos, term.Mul(term.Pi, u), term.Pi
	}
	named, _ := refine.TreeOp(op)
	row := function.Of(named)

	// Near 1, (1 - u)*(1 + u) keeps the digits that 1 - u^2 loses.
	factored := term.Mul(term.Sub(term.One, u), term.Add(term.One, u))
	top, bottom := term.Replace(row.Derivative(inner), term.Sub(term.One, term.Pow(u, term.Two)), factored), term.One
	if top.Op() == ast.OpDiv {
		top, bottom = top.Arg(0), top.Arg(1)
	} else if top.Op() == ast.OpPow && term.Is(top.Arg(1), -2) {
		top, bottom = term.One, term.Pow(top.Arg(0), term.Two)
	}
	slope := tape.Slope{Top: l.quick(l.scalar(term.Mul(rate, top))), Bottom: l.quick(l.scalar(bottom)), Inward: l.Zero}
	if lo := row.Domain.Lo; !row.Domain.Open && !math.IsInf(lo, 0) {
		slope.Inward = l.Emit(tape.Select, l.Constant(lo), arg, slope.Inward, l.One)
	}
	if hi := row.Domain.Hi; !row.Domain.Open && !math.IsInf(hi, 0) {
		slope.Inward = l.Emit(tape.Select, arg, l.Constant(hi), slope.Inward, l.Constant(-1))
	}
	return slope
}
