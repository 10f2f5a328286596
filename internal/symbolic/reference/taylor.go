package reference

import (
	"math"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
)

// This file applies functions to jets. It repeats what the table of functions says
// of their derivatives, on purpose: a slip in either place shows against the other.

// byElement applies an operation to one element of each argument.
func byElement(op ast.Op, args []number, trusting bool) number {
	a, b := args[0], args[len(args)-1]
	switch plain := innermost(a, b) == nil; {
	case function.IsConditional(op):
		return branch(op, args)
	case function.IsSpecial(op):
		return special(op, args...)
	case plain && len(args) == 1:
		return number{ball: guarded(op, a.ball, trusting)}
	case plain && binary[op] != nil:
		return number{ball: guarded2(binary[op], a.ball, b.ball)}
	case len(args) == 1:
		return a.apply(op)
	}
	if result, failed := failure(a, b); failed {
		return result
	}
	switch op {
	case ast.OpAdd:
		return a.plus(b)
	case ast.OpSub:
		return a.minus(b)
	case ast.OpMul:
		return a.times(b)
	case ast.OpDiv0:
		if b == zero {
			return zero
		}
		return a.over(b)
	case ast.OpDiv:
		return a.over(b)
	case ast.OpPow:
		return a.to(b)
	case ast.OpMin:
		return extreme(a, b, a, b)
	case ast.OpMax:
		return extreme(a, b, b, a)
	}
	return unknown
}

// extreme returns less if a < b, and otherwise more.
func extreme(a, b, less, more number) number {
	gap := b.minus(a)
	if gap.jet != nil && len(gap.jet.terms) == 0 { // they agree as far as either is known
		gap.jet.by.rough = true
		return less.plus(gap)
	}
	return branch(ast.OpIfLess, []number{a, b, less, more})
}

// branch is conditional for numbers.
func branch(op ast.Op, args []number) number {
	if innermost(args[0], args[1]) == nil && innermost(args[2], args[3]) == nil {
		return number{ball: conditional(op, []Ball{args[0].ball, args[1].ball, args[2].ball, args[3].ball})}
	}
	gap := args[1].minus(args[0])
	switch sign, known := gap.sign(); {
	case gap.undefined():
		return gap
	case !known:
		return unknown
	case op == ast.OpIfLess && sign > 0, op == ast.OpIfEqual && sign == 0:
		return args[2]
	}
	return args[3]
}

// apply returns op(a), for an operation of one argument.
func (a number) apply(op ast.Op) number {
	if function.IsSpecial(op) {
		return special(op, a)
	} else if a.jet == nil {
		return number{ball: guarded(op, a.ball, false)}
	}
	j, h := *a.jet, a.jet.by
	switch at := a.standard(); {
	case op == ast.OpNeg:
		return a.negated()
	case op == ast.OpAbs:
		return extreme(a, zero, a.negated(), a)
	case op == ast.OpSqrt:
		return a.to(float(0.5))
	case op == ast.OpLog && j.lowest() != 0:
		if sign, known := a.sign(); !known {
			return unknown
		} else if sign < 0 {
			return number{ball: undefined}
		}
		return h.sum(nil, -1.0/grain) // it grows, but more slowly than any power
	case op == ast.OpAcos && at == Ball{Mid: 1}:
		return one.minus(a).times(float(0.5)).apply(ast.OpSqrt).apply(ast.OpAsin).times(float(2))
	case op == ast.OpAcos && at == Ball{Mid: -1}:
		return pi.minus(a.negated().apply(ast.OpAcos))
	case op == ast.OpAsin && at.Rad == 0 && math.Abs(at.Mid) == 1:
		return pi.times(float(0.5)).minus(a.apply(ast.OpAcos))
	case op == ast.OpLog1p && at == Ball{Mid: -1}:
		return one.plus(a).apply(ast.OpLog)
	case cycles[op] == nil:
		return j.compose(func(c number) number { return c.apply(op) }, func(c number) number { return slopeOf(op, c) })
	}
	c, small := j.split()
	slopes, scale := cycles[op](c, c.apply(op)), one
	if result, failed := failure(slopes...); failed {
		return result
	}
	return small.series(func(k int) number {
		scale = scale.over(float(float64(max(k, 1))))
		return slopes[k%len(slopes)].times(scale)
	})
}

// split returns the constant term of j, and the small rest. If j is large, the first is doubtful.
func (j jet) split() (c number, small jet) {
	if j.lowest() < 0 || j.rest <= 0 {
		j.by.rough = true
		return unknown, j
	}
	if c = j.coefficient(0); c != zero {
		j.terms = j.terms[1:]
	}
	return c, j
}

// compose returns f(j). The series of the slope about the constant term gives that of f.
func (j jet) compose(f, slope func(number) number) number {
	c, small := j.split()
	value := f(c)
	if value.undefined() && (c.jet != nil || f(number{ball: ball(c.ball.Mid, c.ball.Rad+0x1p-40*(1+math.Abs(c.ball.Mid)))}).undefined()) {
		return value
	} else if !value.defined() { // perhaps at a pole, which the nudge leaves
		return unknown
	}
	var slopes jet
	if small.reach() > 1 {
		step := &nudge{depth: j.by.depth, order: float64(small.reach() - 1), steps: j.by.steps}
		near := slope(c.plus(step.monomial(one, 1)))
		if !near.defined() {
			return unknown
		}
		if slopes = near.in(step); slopes.lowest() < 0 {
			return unknown
		}
	}
	return small.series(func(k int) number {
		if k == 0 {
			return value
		}
		return slopes.coefficient(float64(k - 1)).over(float(float64(k)))
	})
}

var pi = number{ball: Ball{math.Pi, ulp}}

// cycles has the functions whose derivatives repeat. Each returns them, given the argument and the value.
var cycles map[ast.Op]func(c, value number) []number

func init() {
	wave := func(value, slope number) []number { return []number{value, slope, value.negated(), slope.negated()} }
	cycles = map[ast.Op]func(c, value number) []number{
		ast.OpExp:  func(_, value number) []number { return []number{value} },
		ast.OpSin:  func(c, value number) []number { return wave(value, c.apply(ast.OpCos)) },
		ast.OpCos:  func(c, value number) []number { return wave(value, c.apply(ast.OpSin).negated()) },
		ast.OpSinh: func(c, value number) []number { return []number{value, c.apply(ast.OpCosh)} },
		ast.OpCosh: func(c, value number) []number { return []number{value, c.apply(ast.OpSinh)} },
	}
}

// slopeOf returns the derivative of op at a.
func slopeOf(op ast.Op, a number) number {
	switch op {
	case ast.OpLog:
		return one.over(a)
	case ast.OpLog1p:
		return one.over(one.plus(a))
	case ast.OpExpm1:
		return a.apply(ast.OpExp)
	case ast.OpGamma:
		return a.apply(op).times(a.apply(ast.OpDigamma))
	case ast.OpLgamma:
		return a.apply(ast.OpDigamma)
	case ast.OpDigamma:
		return a.apply(ast.OpTrigamma)
	case ast.OpTanh:
		return a.apply(ast.OpCosh).to(float(-2))
	case ast.OpAtan:
		return one.over(one.plus(a.times(a)))
	case ast.OpAsin:
		return one.minus(a).times(one.plus(a)).to(float(-0.5))
	case ast.OpAcos:
		return slopeOf(ast.OpAsin, a).negated()
	case ast.OpErf:
		return a.times(a).negated().apply(ast.OpExp).times(float(2)).over(pi.apply(ast.OpSqrt))
	}
	return unknown
}
