package tape

import (
	"math"
	"slices"
)

// A builder appends instructions. It shares equal ones, folds constants and
// drops operations that change nothing, all without changing any value.
type builder struct {
	instrs      []Instr
	tables      [][]ID
	ids         map[Instr]ID
	nonnegative []bool         // by ID: never below 0
	values      map[ID]float64 // of the scalars made of constants alone, folded or not
	portable    bool           // fold only what every processor rounds alike
	zero, one   ID
}

func newBuilder(portable bool) *builder {
	b := &builder{ids: map[Instr]ID{}, values: map[ID]float64{}, portable: portable}
	b.zero, b.one = b.constant(0), b.constant(1)
	return b
}

func (b *builder) intern(in Instr, nonnegative bool) ID {
	if id, ok := b.ids[in]; ok {
		return id
	}
	id := ID(len(b.instrs))
	b.instrs, b.nonnegative = append(b.instrs, in), append(b.nonnegative, nonnegative)
	b.ids[in] = id
	if in.Op == Add || in.Op == Mul || in.Op == Min || in.Op == Max {
		in.Args[0], in.Args[1] = in.Args[1], in.Args[0]
		b.ids[in] = id
	}
	return id
}

func (b *builder) constant(v float64) ID {
	id := b.intern(Instr{Op: Const, Const: v}, v >= 0)
	b.values[id] = v
	return id
}

func (b *builder) constValue(id ID) (float64, bool) {
	return b.instrs[id].Const, b.instrs[id].Op == Const
}

func (b *builder) uniform(id ID) bool { return b.instrs[id].Stage == Uniform }

func (b *builder) count(n Length) ID {
	if n.Known() {
		return b.constant(float64(n.Const))
	}
	return b.intern(Instr{Op: Count, Span: Span{Len: n}}, true)
}

func (b *builder) load(source Source, span Span, nonnegative bool) ID {
	in := Instr{Op: Load, Source: source, Span: span, Run: span.Len != fixed(1)}
	switch source.Kind {
	case FromX:
		in.Stage = Left
	case FromY:
		in.Stage = Right
	case FromTable:
		if !in.Run && span.Start.Known() {
			return b.tables[source.Index][span.Start.Const]
		}
	}
	return b.intern(in, nonnegative)
}

// table returns a run of the given uniform scalars.
func (b *builder) table(entries []ID) ID {
	index := slices.IndexFunc(b.tables, func(t []ID) bool { return slices.Equal(t, entries) })
	if index < 0 {
		index, b.tables = len(b.tables), append(b.tables, entries)
	}
	return b.load(Source{FromTable, index}, Span{Len: fixed(len(entries))}, b.allNonnegative(entries))
}

func (b *builder) allNonnegative(ids []ID) bool {
	return !slices.ContainsFunc(ids, func(id ID) bool { return !b.nonnegative[id] })
}

// emit applies an element-wise op.
func (b *builder) emit(op Op, args ...ID) ID {
	if id, ok := b.shortcut(op, args); ok {
		return id
	}
	in, values := Instr{Op: op}, [4]float64{}
	constant, foldable := true, op.exactlyRounded() || !b.portable
	for i, id := range args {
		arg := b.instrs[id]
		value, known := b.values[id]
		in.Args[i], values[i] = id, value
		in.Stage |= arg.Stage
		constant, foldable = constant && known, foldable && arg.Op == Const
		if arg.Run {
			in.Run, in.Span.Len = true, arg.Span.Len
		}
	}
	if !constant {
		return b.intern(in, b.staysNonnegative(op, args))
	}
	v := op.Apply(values[0], values[1], values[2], values[3])
	if foldable && finite(v) { // back ends meet only constants that they can write down
		return b.constant(v)
	}
	id := b.intern(in, v >= 0)
	b.values[id] = v
	return id
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

func (b *builder) shortcut(op Op, args []ID) (ID, bool) {
	first, last := args[0], args[len(args)-1]
	inner := b.instrs[first]
	switch {
	case op == Add && first == b.zero, op == Mul && first == b.one:
		return last, true
	case (op == Add || op == Sub) && last == b.zero, (op == Mul || op == Div) && last == b.one:
		return first, true
	case op == Abs && b.nonnegative[first]:
		return first, true
	case op == Neg && inner.Op == Neg:
		return inner.Args[0], true
	case op == Sqrt && inner.Op == Mul && inner.Args[0] == inner.Args[1]:
		return b.emit(Abs, inner.Args[0]), true
	case op == Mul && first == last && inner.Op == Abs:
		return b.emit(Mul, inner.Args[0], inner.Args[0]), true
	case op == Mul && first == last && inner.Op == Sqrt && b.nonnegative[inner.Args[0]]:
		return inner.Args[0], true
	}
	return 0, false
}

func (b *builder) staysNonnegative(op Op, args []ID) bool {
	switch op {
	case Abs, Sqrt, Exp, Cosh, Acos:
		return true
	case Mul:
		return args[0] == args[1] || b.allNonnegative(args)
	case Max:
		return b.nonnegative[args[0]] || b.nonnegative[args[1]]
	case Pow:
		return b.nonnegative[args[0]]
	case Add, Div, Div0, Min, Expm1, Log1p, Tanh, Sinh, Asin, Atan:
		return b.allNonnegative(args)
	}
	return false
}

// reduce returns the Sum or Prod of n elements. A scalar stands for n equal ones.
func (b *builder) reduce(op Op, elements ID, n Length) ID {
	switch in := b.instrs[elements]; {
	case in.Run:
		return b.intern(Instr{Op: op, Args: [4]ID{elements}, Stage: in.Stage, Span: Span{Len: n}}, b.nonnegative[elements])
	case n == fixed(1):
		return elements
	case op == Sum:
		return b.emit(Mul, b.count(n), elements)
	}
	return b.emit(Pow, elements, b.count(n))
}

// cutter returns a function that narrows runs to a part, by narrowing the loads beneath them.
func (b *builder) cutter(part Span) func(ID) ID {
	done := map[ID]ID{}
	var cut func(ID) ID
	cut = func(id ID) ID {
		in := b.instrs[id]
		if !in.Run {
			return id
		}
		if _, ok := done[id]; ok {
			return done[id]
		}
		if in.Op == Load {
			start, ok := in.Span.Start.plus(1, part.Start)
			if !ok {
				panic(undecided{})
			}
			done[id] = b.load(in.Source, Span{start, part.Len}, b.nonnegative[id])
			return done[id]
		}
		args := in.Operands()
		for i, arg := range args {
			args[i] = cut(arg)
		}
		done[id] = b.emit(in.Op, args...)
		return done[id]
	}
	return cut
}

// finish moves what the outputs of t need into t, and numbers it afresh.
func (b *builder) finish(t *Tape) {
	live := make([]bool, len(b.instrs))
	for _, out := range t.Outputs {
		live[out.Value] = true
	}
	for id, in := range slices.Backward(b.instrs) {
		if live[id] {
			for _, arg := range b.needs(in) {
				live[arg] = true
			}
		}
	}
	renamed, tableIndex := make([]ID, len(b.instrs)), map[int]int{}
	rename := func(ids []ID) []ID {
		for i, id := range ids {
			ids[i] = renamed[id]
		}
		return ids
	}
	for id, in := range b.instrs {
		if !live[id] {
			continue
		}
		rename(in.Args[:in.Op.Arity()])
		if old := in.Source.Index; in.Source.Kind == FromTable {
			if _, ok := tableIndex[old]; !ok {
				tableIndex[old], t.Tables = len(t.Tables), append(t.Tables, rename(slices.Clone(b.tables[old])))
			}
			in.Source.Index = tableIndex[old]
		}
		renamed[id], t.Instrs = ID(len(t.Instrs)), append(t.Instrs, in)
		t.Nonnegative = append(t.Nonnegative, b.nonnegative[id])
	}
	for i, out := range t.Outputs {
		t.Outputs[i].Value = renamed[out.Value]
	}
}

// needs returns the instructions that in reads.
func (b *builder) needs(in Instr) []ID {
	if in.Source.Kind == FromTable {
		return b.tables[in.Source.Index]
	}
	return in.Operands()
}
