package tape

import (
	"math"
	"slices"
)

// Gradient differentiates value by every parameter in one backward pass, so the
// derivatives share their work with the value and with each other.
func (b *Builder) Gradient(value ID) []Output {
	active := make([]bool, value+1)
	for id, in := range b.instrs[:value+1] {
		active[id] = in.Source.Kind == FromParam || slices.ContainsFunc(needs(in, b.tables), func(arg ID) bool { return active[arg] })
	}
	adjoint := slices.Repeat([]ID{b.Zero}, int(value+1))
	adjoint[value] = b.One
	credit := func(to, share ID) { adjoint[to] = b.Emit(Add, adjoint[to], share) }

	var outputs []Output
	for id := value; id >= 0; id-- {
		in, weight := b.instrs[id], adjoint[id]
		switch {
		case !active[id] || weight == b.Zero:
		case in.Source.Kind == FromParam:
			if in.Run && !b.instrs[weight].Run {
				weight = b.Emit(Add, weight, b.Emit(Mul, b.Zero, id)) // spreads a scalar over the run
			}
			outputs = append(outputs, Output{weight, in.Source.Index, in.Span.Start})
		case in.Source.Kind == FromTable:
			start := Must(in.Span.Start, in.Span.Start.Known()).Const
			for i, share := range b.elements(weight, in.Span.Len) {
				credit(b.tables[in.Source.Index][start+i], share)
			}
		default:
			for i, arg := range in.Operands() {
				if !active[arg] {
					continue
				}
				share := b.share(id, i, weight)
				if in.Run && !b.instrs[arg].Run && share != b.Zero {
					share = b.Reduce(Sum, share, in.Span.Len)
				}
				credit(arg, share)
			}
		}
	}
	slices.SortStableFunc(outputs, func(a, b Output) int { return a.Param - b.Param })
	return outputs
}

func (b *Builder) elements(run ID, n Length) []ID {
	ids := make([]ID, Must(n, n.Known()).Const)
	for i := range ids {
		ids[i] = b.Cutter(Span{Fixed(i), Fixed(1)})(run)
	}
	return ids
}

// Unroll turns the outputs of Gradient into one scalar for each element of each parameter, in order.
func (b *Builder) Unroll(partial []Output, params []Param) []Output {
	var outputs []Output
	first := make([]int, len(params))
	for p, param := range params {
		first[p] = len(outputs)
		for i := range Must(param.Len, param.Len.Known()).Const {
			outputs = append(outputs, Output{b.Zero, p, Fixed(i)})
		}
	}
	for _, out := range partial {
		n := Fixed(1)
		if in := b.instrs[out.Value]; in.Run {
			n = in.Span.Len
		}
		for i, share := range b.elements(out.Value, n) {
			total := &outputs[first[out.Param]+Must(out.Start, out.Start.Known()).Const+i].Value
			*total = b.Emit(Add, *total, share)
		}
	}
	return outputs
}

// share returns weight times the derivative of instruction result by its argument i.
func (b *Builder) share(result ID, i int, weight ID) ID {
	in := b.instrs[result]
	u, v := in.Args[0], in.Args[1]
	times := func(slope ID) ID { return b.Emit(Mul, weight, slope) }
	negate := func(id ID) ID { return b.Emit(Neg, id) }

	// A root is steep at 0. For a distance that is where the parameters cannot
	// move it, so the true derivative is 0; for parameters alone there is none.
	overRoot := func(root ID) ID {
		if in.Stage == Uniform {
			return b.Emit(Div, weight, root)
		}
		return b.Emit(Div0, weight, root)
	}
	arcRoot := func() ID { return b.Emit(Sqrt, b.Emit(Mul, b.Emit(Sub, b.One, u), b.Emit(Add, b.One, u))) }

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
			return b.Emit(in.Op, weight, v)
		}
		return times(negate(b.Emit(in.Op, result, v)))
	case Min, Max:
		// At a tie each side gets half, as the two one-sided derivatives average.
		mine, other := in.Args[i], in.Args[1-i]
		if in.Op == Max {
			mine, other = other, mine
		}
		return b.Emit(Select, mine, other, weight, b.Emit(Select, other, mine, b.Zero, times(b.Constant(0.5))))
	case Select:
		return [...]ID{b.Zero, b.Zero, b.Emit(Select, u, v, weight, b.Zero), b.Emit(Select, u, v, b.Zero, weight)}[i]
	case Pow:
		if i == 0 {
			lower := b.Emit(Pow, u, b.Emit(Sub, v, b.One))
			return times(b.Emit(Mul, v, b.Emit(Select, v, b.One, b.Emit(Div0, result, u), lower)))
		}
		return times(b.Emit(Mul, result, b.Emit(Log, b.oneFor0(u))))
	case Abs:
		return times(b.Emit(Div0, u, result))
	case Sqrt:
		return overRoot(b.Emit(Add, result, result))
	case Exp:
		return times(result)
	case Expm1:
		return times(b.Emit(Exp, u))
	case Log:
		return b.Emit(Div, weight, u)
	case Log1p:
		return b.Emit(Div, weight, b.Emit(Add, b.One, u))
	case Sin:
		return times(b.Emit(Cos, u))
	case Cos:
		return times(negate(b.Emit(Sin, u)))
	case SinPi:
		return times(b.Emit(Mul, b.Constant(math.Pi), b.Emit(CosPi, u)))
	case CosPi:
		return times(b.Emit(Mul, b.Constant(-math.Pi), b.Emit(SinPi, u)))
	case Tanh:
		cosh := b.Emit(Cosh, u)
		return b.Emit(Div, weight, b.Emit(Mul, cosh, cosh))
	case Sinh:
		return times(b.Emit(Cosh, u))
	case Cosh:
		return times(b.Emit(Sinh, u))
	case Asin:
		return overRoot(arcRoot())
	case Acos:
		return negate(overRoot(arcRoot()))
	case Atan:
		return b.Emit(Div, weight, b.Emit(Add, b.One, b.Emit(Mul, u, u)))
	case Prod:
		return times(b.productOfOthers(u, in.Span.Len))
	}
	panic("tape: no derivative for " + in.Op.String())
}

func (b *Builder) oneFor0(u ID) ID { return b.Emit(Select, b.Zero, b.Emit(Abs, u), u, b.One) }

// productOfOthers divides each element out of the product, and counts zeros apart.
func (b *Builder) productOfOthers(run ID, n Length) ID {
	isZero, nonzero := b.Emit(Select, b.Zero, b.Emit(Abs, run), b.Zero, b.One), b.oneFor0(run)
	others := b.Emit(Div, b.Reduce(Prod, nonzero, n), nonzero)
	return b.Emit(Select, isZero, b.Reduce(Sum, isZero, n), b.Zero, others)
}
