package tape

import "slices"

// A Slope is the derivative of a function at an argument, as Top/Bottom.
type Slope struct {
	Top, Bottom ID
	Inward      ID // 1 or -1 at an end of the domain where Bottom is 0, pointing into it; elsewhere 0
}

// Rules are what Gradient must be told. The tape itself knows only the laws of arithmetic.
type Rules struct {
	Slope    func(function Op, arg ID) Slope
	Partial  func(in Instr, arg int) (slope ID, special bool) // of a function with two arguments, poles or jumps
	Positive []bool                                           // by parameter: it is never 0
}

// A backward pass hands each result's adjoint on to its arguments.
type backward struct {
	*Builder
	Rules
	active []bool // depends on a parameter
	flat   []bool // has the derivative 0 wherever it is 0
	needed []ID   // above 0 where the result lies in a branch that is taken
	steep  []ID   // the adjoints to start the second pass with
}

// Gradient differentiates value by every parameter in one backward pass, so the
// derivatives share their work with the value and with each other.
//
// Where a function's slope is infinite, as a root's at 0, a parameter that moves the
// argument has the derivative NaN, and one that does not gains 0. The first pass takes
// the slope as 0. A second tells the two apart, unless the argument is known to stand still.
func (b *Builder) Gradient(value ID, rules Rules) []Output {
	zeros := func() []ID { return slices.Repeat([]ID{b.Zero}, int(value+1)) }
	p := backward{Builder: b, Rules: rules, needed: zeros(), steep: zeros()}
	for _, in := range b.instrs[:value+1] {
		active := in.Source.Kind == FromParam || slices.ContainsFunc(needs(in, b.tables), func(arg ID) bool { return p.active[arg] })
		p.active, p.flat = append(p.active, active), append(p.flat, !active || p.isFlat(in))
	}
	adjoint := zeros()
	adjoint[value], p.needed[value] = b.One, b.One
	outputs := p.run(adjoint)
	for _, out := range p.run(slices.Clone(p.steep)) {
		out.Value = b.Emit(Div, b.Zero, b.isZero(out.Value))
		outputs = append(outputs, out)
	}
	slices.SortStableFunc(outputs, func(a, b Output) int { return a.Param - b.Param })
	return outputs
}

func (p *backward) isFlat(in Instr) bool {
	args := needs(in, p.tables)
	switch op := in.Op; {
	case in.Source.Kind == FromParam:
		return p.Positive[in.Source.Index]
	case op == Abs, op == Exp, op == Mul && args[0] == args[1]:
		return true
	case op == Div, op == Div0, op == Pow:
		args = args[:1]
	case op == Load, op == Mul, op == Neg, op == Sqrt, (op == Add || op == Sum) && p.Nonnegative(args...):
	default:
		return false
	}
	return !slices.ContainsFunc(args, func(arg ID) bool { return !p.flat[arg] })
}

func (p *backward) run(adjoint []ID) (outputs []Output) {
	for id := ID(len(adjoint) - 1); id >= 0; id-- {
		in, weight, needed := p.instrs[id], adjoint[id], p.needed[id]
		// An undefined branch that is not taken must give 0, and 0*NaN is not.
		credit := func(ids []ID, to, share ID) {
			if share = p.where(needed, share); in.Run && !p.instrs[to].Run && share != p.Zero {
				share = p.Reduce(Sum, share, in.Span.Len)
			}
			ids[to] = p.Emit(Add, ids[to], share)
		}
		switch {
		case !p.active[id] || weight == p.Zero:
		case in.Source.Kind == FromParam:
			if in.Run && !p.instrs[weight].Run {
				weight = p.Emit(Add, weight, p.Emit(Mul, p.Zero, id)) // spreads a scalar over the run
			}
			outputs = append(outputs, Output{weight, in.Source.Index, in.Span.Start})
		case in.Source.Kind == FromTable:
			entries := p.tables[in.Source.Index][in.Span.Start.Const:]
			shares, wanted := p.elements(weight, in.Span.Len), p.elements(needed, in.Span.Len)
			for i, entry := range entries[:len(shares)] {
				adjoint[entry] = p.Emit(Add, adjoint[entry], shares[i])
				p.need(entry, wanted[i])
			}
		default:
			for i, arg := range in.Operands() {
				if !p.active[arg] || in.Op.Chooses() && i < 2 {
					continue
				}
				share, inward := p.share(id, i, weight)
				credit(adjoint, arg, share)
				credit(p.steep, arg, inward)
				wanted := p.where(needed, p.matters(in, i))
				if p.instrs[wanted].Run && !p.instrs[arg].Run {
					wanted = p.Reduce(Sum, wanted, in.Span.Len)
				}
				p.need(arg, wanted)
			}
		}
	}
	return outputs
}

func (p *backward) need(id, wanted ID) {
	switch {
	case p.needed[id] == p.One:
	case wanted == p.One:
		p.needed[id] = wanted
	default:
		p.needed[id] = p.Emit(Add, p.needed[id], wanted)
	}
}

// matters returns a value that is above 0 where the slope of argument i counts.
func (p *backward) matters(in Instr, i int) ID {
	switch arg := p.instrs[in.Args[i]]; {
	case in.Op == CondLess || in.Op == CondEqual:
		return p.branch(in, i, p.One)
	case in.Op == Mul && arg.Op == Sqrt && !p.flat[arg.Args[0]]:
		// The root in u^2.5, computed as sqrt(u)*u*u, does not make it steep.
		other := in.Args[1-i]
		for square := p.instrs[other]; other != arg.Args[0] && square.Op == Mul && square.Args[0] == square.Args[1]; {
			other, square = square.Args[0], p.instrs[square.Args[0]]
		}
		if other == arg.Args[0] {
			return other
		}
	}
	return p.One
}

// branch returns v where a conditional yields its argument i, and elsewhere 0.
func (b *Builder) branch(in Instr, i int, v ID) ID {
	args := []ID{in.Args[0], in.Args[1], b.Zero, b.Zero}
	args[i] = v
	return b.Emit(in.Op, args...)
}

func (b *Builder) where(positive, v ID) ID {
	if positive == b.One || v == b.Zero {
		return v
	}
	return b.Emit(Select, b.Zero, positive, v, b.Zero)
}

func (b *Builder) elements(run ID, n Length) []ID {
	ids := make([]ID, n.Const)
	for i := range ids {
		ids[i] = b.Cutter(Span{Fixed(i), Fixed(1)})(run)
	}
	return ids
}

// Unroll turns the outputs of Gradient into one scalar for each element of each parameter, in order.
// All their lengths must be known.
func (b *Builder) Unroll(partial []Output, params []Param) []Output {
	var outputs []Output
	first := make([]int, len(params))
	for p, param := range params {
		first[p] = len(outputs)
		for i := range param.Len.Const {
			outputs = append(outputs, Output{b.Zero, p, Fixed(i)})
		}
	}
	for _, out := range partial {
		n := Fixed(1)
		if in := b.instrs[out.Value]; in.Run {
			n = in.Span.Len
		}
		for i, share := range b.elements(out.Value, n) {
			total := &outputs[first[out.Param]+out.Start.Const+i].Value
			*total = b.Emit(Add, *total, share)
		}
	}
	return outputs
}

// share returns weight times the derivative of instruction result by its argument i.
// Where it has taken an infinite slope as 0, and the argument may move, inward is not 0.
func (p *backward) share(result ID, i int, weight ID) (share, inward ID) {
	in := p.instrs[result]
	u, v := in.Args[0], in.Args[1]
	if slope, special := p.Partial(in, i); special {
		return p.Emit(Mul, weight, slope), p.Zero
	}
	switch {
	case in.Op == Pow && i == 0:
		slope := p.Emit(Select, v, p.One, p.Emit(Div0, result, u), p.Emit(Pow, u, p.Emit(Sub, v, p.One)))
		if inward = p.Zero; !p.flat[u] {
			inward = p.where(v, p.where(p.Emit(Sub, p.One, v), p.isZero(u)))
		}
		return p.Emit(Mul, weight, p.Emit(Mul, v, slope)), inward
	case in.Op.Arity() > 1 || in.Op.Reduces() || in.Op == Neg:
		return p.arithmetic(result, i, weight), p.Zero
	}
	slope, divide := p.Slope(in.Op, u), Div0
	switch {
	case slope.Inward == p.Zero:
		divide = Div
	case in.Op == Sqrt && p.flat[u], clamps(p.instrs[u]):
		slope.Inward = p.Zero
	case in.Stage == Uniform: // of parameters alone, so no distance of 0 holds it still
		divide, slope.Inward = Div, p.Zero
	}
	return p.Emit(divide, p.Emit(Mul, weight, slope.Top), slope.Bottom), slope.Inward
}

// clamps reports whether in holds a value within a proved bound. There the value is extreme, so its derivative is 0.
func clamps(in Instr) bool { return in.Op == Select && slices.Contains(in.Args[:2], in.Args[3]) }

// arithmetic is share for the operations that are no function of one number.
func (b *Builder) arithmetic(result ID, i int, weight ID) ID {
	in := b.instrs[result]
	u, v := in.Args[0], in.Args[1]
	times := func(slope ID) ID { return b.Emit(Mul, weight, slope) }
	switch op := in.Op; {
	case op == Neg, op == Sub && i == 1:
		return b.Emit(Neg, weight)
	case op == Mul:
		return times(in.Args[1-i])
	case op == Div || op == Div0:
		if i == 0 {
			return b.Emit(op, weight, v)
		}
		return times(b.Emit(Neg, b.Emit(op, result, v)))
	case op == Min || op == Max:
		// At a tie each side gets half, as the two one-sided derivatives average.
		mine, other := in.Args[i], in.Args[1-i]
		if op == Max {
			mine, other = other, mine
		}
		return b.Emit(Select, mine, other, weight, b.Emit(Select, other, mine, b.Zero, times(b.Constant(0.5))))
	case clamps(in) && i == 3:
		return b.Emit(Select, v, u, weight, b.Zero)
	case op.Chooses():
		return b.branch(in, i, weight)
	case op == Pow:
		return times(b.Emit(Mul, result, b.Emit(Log, b.oneFor0(u))))
	case op == Prod:
		return times(b.productOfOthers(u, in.Span.Len))
	}
	return weight
}

func (b *Builder) isZero(u ID) ID  { return b.Emit(Select, b.Zero, b.Emit(Abs, u), b.Zero, b.One) }
func (b *Builder) oneFor0(u ID) ID { return b.Emit(Select, b.Zero, b.Emit(Abs, u), u, b.One) }

// productOfOthers divides each element out of the product, and counts zeros apart.
func (b *Builder) productOfOthers(run ID, n Length) ID {
	isZero, nonzero := b.isZero(run), b.oneFor0(run)
	others := b.Emit(Div, b.Reduce(Prod, nonzero, n), nonzero)
	return b.Emit(Select, isZero, b.Reduce(Sum, isZero, n), b.Zero, others)
}
