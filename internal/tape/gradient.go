package tape

import (
	"math"
	"slices"
)

// gradient differentiates value by every parameter in one backward pass, so the
// derivatives share their work with the value and with each other.
func (l *lowerer) gradient(value ID) []Output {
	active := make([]bool, value+1)
	for id, in := range l.instrs[:value+1] {
		active[id] = in.Source.Kind == FromParam || slices.ContainsFunc(l.needs(in), func(arg ID) bool { return active[arg] })
	}
	adjoint := slices.Repeat([]ID{l.zero}, int(value+1))
	adjoint[value] = l.one
	credit := func(to, share ID) { adjoint[to] = l.emit(Add, adjoint[to], share) }

	var outputs []Output
	for id := value; id >= 0; id-- {
		in, weight := l.instrs[id], adjoint[id]
		switch {
		case !active[id] || weight == l.zero:
		case in.Source.Kind == FromParam:
			if in.Run && !l.instrs[weight].Run {
				weight = l.emit(Add, weight, l.emit(Mul, l.zero, id)) // spreads a scalar over the run
			}
			outputs = append(outputs, Output{weight, in.Source.Index, in.Span.Start})
		case in.Source.Kind == FromTable:
			start := must(in.Span.Start, in.Span.Start.Known()).Const
			for i, share := range l.elements(weight, in.Span.Len) {
				credit(l.tables[in.Source.Index][start+i], share)
			}
		default:
			for i, arg := range in.Operands() {
				if !active[arg] {
					continue
				}
				share := l.share(id, i, weight)
				if in.Run && !l.instrs[arg].Run && share != l.zero {
					share = l.reduce(Sum, share, in.Span.Len)
				}
				credit(arg, share)
			}
		}
	}
	slices.SortStableFunc(outputs, func(a, b Output) int { return a.Param - b.Param })
	if l.Unroll {
		return l.unrolled(outputs)
	}
	return outputs
}

func (l *lowerer) elements(run ID, n Length) []ID {
	ids := make([]ID, must(n, n.Known()).Const)
	for i := range ids {
		ids[i] = l.cutter(Span{fixed(i), fixed(1)})(run)
	}
	return ids
}

func (l *lowerer) unrolled(partial []Output) []Output {
	var outputs []Output
	first := make([]int, len(l.params))
	for p, param := range l.params {
		first[p] = len(outputs)
		for i := range must(param.Len, param.Len.Known()).Const {
			outputs = append(outputs, Output{l.zero, p, fixed(i)})
		}
	}
	for _, out := range partial {
		n := fixed(1)
		if in := l.instrs[out.Value]; in.Run {
			n = in.Span.Len
		}
		for i, share := range l.elements(out.Value, n) {
			total := &outputs[first[out.Param]+must(out.Start, out.Start.Known()).Const+i].Value
			*total = l.emit(Add, *total, share)
		}
	}
	return outputs
}

// share returns weight times the derivative of instruction result by its argument i.
func (b *builder) share(result ID, i int, weight ID) ID {
	in := b.instrs[result]
	u, v := in.Args[0], in.Args[1]
	times := func(slope ID) ID { return b.emit(Mul, weight, slope) }
	negate := func(id ID) ID { return b.emit(Neg, id) }

	// A root is steep at 0. For a distance that is where the parameters cannot
	// move it, so the true derivative is 0; for parameters alone there is none.
	overRoot := func(root ID) ID {
		if in.Stage == Uniform {
			return b.emit(Div, weight, root)
		}
		return b.emit(Div0, weight, root)
	}
	arcRoot := func() ID { return b.emit(Sqrt, b.emit(Mul, b.emit(Sub, b.one, u), b.emit(Add, b.one, u))) }

	switch in.Op {
	case Add, Sum:
		return weight
	case Sub:
		if i == 0 {
			return weight
		}
		return negate(weight)
	case Neg:
		return negate(weight)
	case Mul:
		return times(in.Args[1-i])
	case Div, Div0:
		if i == 0 {
			return b.emit(in.Op, weight, v)
		}
		return times(negate(b.emit(in.Op, result, v)))
	case Min, Max:
		// At a tie each side gets half, as the two one-sided derivatives average.
		mine, other := in.Args[i], in.Args[1-i]
		if in.Op == Max {
			mine, other = other, mine
		}
		return b.emit(IfLess, mine, other, weight, b.emit(IfLess, other, mine, b.zero, times(b.constant(0.5))))
	case IfLess:
		return [...]ID{b.zero, b.zero, b.emit(IfLess, u, v, weight, b.zero), b.emit(IfLess, u, v, b.zero, weight)}[i]
	case Pow:
		if i == 0 {
			lower := b.emit(Pow, u, b.emit(Sub, v, b.one))
			return times(b.emit(Mul, v, b.emit(IfLess, v, b.one, b.emit(Div0, result, u), lower)))
		}
		return times(b.emit(Mul, result, b.emit(Log, b.oneFor0(u))))
	case Abs:
		return times(b.emit(Div0, u, result))
	case Sqrt:
		return overRoot(b.emit(Add, result, result))
	case Exp:
		return times(result)
	case Expm1:
		return times(b.emit(Exp, u))
	case Log:
		return b.emit(Div, weight, u)
	case Log1p:
		return b.emit(Div, weight, b.emit(Add, b.one, u))
	case Sin:
		return times(b.emit(Cos, u))
	case Cos:
		return times(negate(b.emit(Sin, u)))
	case SinPi:
		return times(b.emit(Mul, b.constant(math.Pi), b.emit(CosPi, u)))
	case CosPi:
		return times(b.emit(Mul, b.constant(-math.Pi), b.emit(SinPi, u)))
	case Tanh:
		cosh := b.emit(Cosh, u)
		return b.emit(Div, weight, b.emit(Mul, cosh, cosh))
	case Sinh:
		return times(b.emit(Cosh, u))
	case Cosh:
		return times(b.emit(Sinh, u))
	case Asin:
		return overRoot(arcRoot())
	case Acos:
		return negate(overRoot(arcRoot()))
	case Atan:
		return b.emit(Div, weight, b.emit(Add, b.one, b.emit(Mul, u, u)))
	case Prod:
		return times(b.productOfOthers(u, in.Span.Len))
	}
	panic("tape: no derivative for " + in.Op.String())
}

func (b *builder) oneFor0(u ID) ID { return b.emit(IfLess, b.zero, b.emit(Abs, u), u, b.one) }

// productOfOthers divides each element out of the product, and counts zeros apart.
func (b *builder) productOfOthers(run ID, n Length) ID {
	isZero, nonzero := b.emit(IfLess, b.zero, b.emit(Abs, run), b.zero, b.one), b.oneFor0(run)
	others := b.emit(Div, b.reduce(Prod, nonzero, n), nonzero)
	return b.emit(IfLess, isZero, b.reduce(Sum, isZero, n), b.zero, others)
}
