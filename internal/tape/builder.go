package tape

import (
	"slices"

	"github.com/kexpr/kexpr/internal/rt"
)

// A Builder appends instructions. It shares equal ones, drops operations that change nothing,
// and folds the constants that every processor rounds alike, all without changing any value.
type Builder struct {
	instrs      []Instr
	tables      [][]ID
	ids         map[Instr]ID
	nonnegative []bool         // by ID: never below 0
	values      map[ID]float64 // of the scalars made of constants alone, folded or not
	places      map[ID]ID      // of those that Rebuild made
	Zero, One   ID
}

// NewBuilder returns an empty builder.
func NewBuilder() *Builder {
	b := &Builder{ids: map[Instr]ID{}, values: map[ID]float64{}, places: map[ID]ID{}}
	b.Zero, b.One = b.Constant(0), b.Constant(1)
	return b
}

func (b *Builder) intern(in Instr, nonnegative bool) ID {
	if id, ok := b.ids[in]; ok {
		return id
	}
	id := ID(len(b.instrs))
	b.instrs, b.nonnegative = append(b.instrs, in), append(b.nonnegative, nonnegative)
	b.ids[in] = id
	if in.Op.Commutes() {
		in.Args[0], in.Args[1] = in.Args[1], in.Args[0]
		b.ids[in] = id
	}
	return id
}

// Constant returns the number v.
func (b *Builder) Constant(v float64) ID {
	id := b.intern(Instr{Op: Const, Const: v}, v >= 0)
	b.values[id] = v
	return id
}

// Len returns the number of instructions so far.
func (b *Builder) Len() int { return len(b.instrs) }

// Instr returns the instruction id.
func (b *Builder) Instr(id ID) Instr { return b.instrs[id] }

// Value returns that of a scalar made of constants alone, folded or not.
func (b *Builder) Value(id ID) (float64, bool) {
	v, ok := b.values[id]
	return v, ok
}

// Literal returns the value of id if it is a Const.
func (b *Builder) Literal(id ID) (float64, bool) {
	return b.instrs[id].Const, b.instrs[id].Op == Const
}

// IsUniform reports whether id depends on neither point.
func (b *Builder) IsUniform(id ID) bool { return b.instrs[id].Stage == Uniform }

// Count returns n as a number.
func (b *Builder) Count(n Length) ID {
	if n.Known() {
		return b.Constant(float64(n.Const))
	}
	return b.intern(Instr{Op: Count, Span: Span{Len: n}}, true)
}

// Load returns some elements of a source, which the caller may know to be nonnegative.
func (b *Builder) Load(source Source, span Span, nonnegative bool) ID {
	in := Instr{Op: Load, Stage: source.Kind.stage(), Source: source, Span: span, Run: span.Len != Fixed(1)}
	if source.Kind == FromTable && !in.Run && span.Start.Known() {
		return b.tables[source.Index][span.Start.Const]
	}
	return b.intern(in, nonnegative)
}

// Table returns a run of the given uniform scalars.
func (b *Builder) Table(entries []ID) ID {
	index := slices.IndexFunc(b.tables, func(t []ID) bool { return slices.Equal(t, entries) })
	if index < 0 {
		index, b.tables = len(b.tables), append(b.tables, entries)
	}
	return b.Load(Source{FromTable, index}, Span{Len: Fixed(len(entries))}, b.Nonnegative(entries...))
}

// Nonnegative reports whether none of the values is ever below 0.
func (b *Builder) Nonnegative(ids ...ID) bool {
	return !slices.ContainsFunc(ids, func(id ID) bool { return !b.nonnegative[id] })
}

// Emit applies an element-wise op.
func (b *Builder) Emit(op Op, args ...ID) ID {
	if id, ok := b.shortcut(op, args); ok {
		return id
	}
	in, values := Instr{Op: op}, [4]float64{}
	constant, foldable := true, op.ExactlyRounded()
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
	if foldable && rt.Finite(v) { // back ends meet only constants that they can write down
		return b.Constant(v)
	}
	id := b.intern(in, v >= 0)
	b.values[id] = v
	return id
}

func (b *Builder) shortcut(op Op, args []ID) (ID, bool) {
	first, last := args[0], args[len(args)-1]
	inner := b.instrs[first]
	switch {
	case op == Add && first == b.Zero, op == Mul && first == b.One:
		return last, true
	case (op == Add || op == Sub) && last == b.Zero, (op == Mul || op == Div) && last == b.One:
		return first, true
	case op == Abs && b.nonnegative[first]:
		return first, true
	case op == Neg && inner.Op == Neg:
		return inner.Args[0], true
	case op == Sqrt && inner.Op == Mul && inner.Args[0] == inner.Args[1]:
		return b.Emit(Abs, inner.Args[0]), true
	case op == Mul && first == last && inner.Op == Abs:
		return b.Emit(Mul, inner.Args[0], inner.Args[0]), true
	case op == Mul && first == last && inner.Op == Sqrt && b.nonnegative[inner.Args[0]]:
		return inner.Args[0], true
	}
	return 0, false
}

func (b *Builder) staysNonnegative(op Op, args []ID) bool {
	switch {
	case op.is(nonnegative), op == Mul && args[0] == args[1]:
		return true
	case op == Max:
		return b.nonnegative[args[0]] || b.nonnegative[args[1]]
	case op == Pow:
		return b.nonnegative[args[0]]
	case op.Chooses():
		return b.Nonnegative(args[2:]...)
	}
	return op.is(keepsSign) && b.Nonnegative(args...)
}

// Reduce returns the Sum or Prod of n elements. A scalar stands for n equal ones.
func (b *Builder) Reduce(op Op, elements ID, n Length) ID {
	switch in := b.instrs[elements]; {
	case in.Run:
		return b.intern(Instr{Op: op, Args: [4]ID{elements}, Stage: in.Stage, Span: Span{Len: n}}, b.nonnegative[elements])
	case n == Fixed(1):
		return elements
	case op == Sum:
		return b.Emit(Mul, b.Count(n), elements)
	}
	return b.Emit(Pow, elements, b.Count(n))
}

// Cutter returns a function that narrows runs to a part, by narrowing the loads beneath them.
func (b *Builder) Cutter(part Span) func(ID) ID {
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
			done[id] = b.Load(in.Source, Span{in.Span.Start.Add(part.Start), part.Len}, b.nonnegative[id])
			return done[id]
		}
		args := in.Operands()
		for i, arg := range args {
			args[i] = cut(arg)
		}
		done[id] = b.Emit(in.Op, args...)
		return done[id]
	}
	return cut
}

// Finish moves what the outputs of t need into t, numbers it afresh and verifies it.
func (b *Builder) Finish(t *Tape) error {
	var results []ID
	for _, out := range t.Outputs {
		results = append(results, out.Value)
	}
	renamed, tableIndex := make([]ID, len(b.instrs)), map[int]int{}
	rename := func(ids []ID) []ID {
		for i, id := range ids {
			ids[i] = renamed[id]
		}
		return ids
	}
	for _, id := range b.Needed(results...) {
		in := b.instrs[id]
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
	return t.Verify()
}

// needs returns the instructions that in reads.
func needs(in Instr, tables [][]ID) []ID {
	if in.Source.Kind == FromTable {
		return tables[in.Source.Index]
	}
	return in.Operands()
}
