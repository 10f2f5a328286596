package lower

import (
	"math"
	"slices"
	"strconv"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/internal/tape"
)

// gradient differentiates value in reverse mode, by the formulas that diff uses.
func (l *lowerer) gradient(value tape.ID) []tape.Output {
	rules := tape.Rules{Slope: l.slope}
	for _, p := range l.params {
		param, _ := l.program.Param(p.Name)
		rules.Positive = append(rules.Positive, param.Sign == ast.Positive)
	}
	return l.Gradient(value, rules)
}

// slope lowers the derivative of a function at arg.
func (l *lowerer) slope(op tape.Op, arg tape.ID) tape.Slope {
	u := ast.NewCounter("#" + strconv.Itoa(int(arg)))
	l.done[occurrence{Key: u.Key()}] = l.single(l.wrap(arg))
	inner, rate := u, term.One
	switch op { // these only spare a rounding, and are a function of the table at another argument
	case tape.Expm1:
		op = tape.Exp
	case tape.Log1p:
		op, inner = tape.Log, term.Add(term.One, u)
	case tape.SinPi:
		op, inner, rate = tape.Sin, term.Mul(term.Pi, u), term.Pi
	case tape.CosPi:
		op, inner, rate = tape.Cos, term.Mul(term.Pi, u), term.Pi
	}
	named := ast.Functions()
	row := function.Of(named[slices.IndexFunc(named, func(f ast.Op) bool { return f.String() == op.String() })])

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
