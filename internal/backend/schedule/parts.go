package schedule

import (
	"slices"

	"github.com/kexpr/kexpr/internal/tape"
)

// A Part is a summand of an output, as the product of three values. A weighted
// sum over the pairs then takes the Adjoint once a pair and the Factor once a
// call, and only the Term once an element: for lengths, that is (x - y)².
type Part struct {
	Output tape.Output // of the tape that was split; its Value is gone
	Len    tape.Length // of that output

	Adjoint tape.ID // a scalar
	Term    tape.ID // a run, or the scalar 1
	Factor  tape.ID // uniform
}

// mostParts limits how far a product of sums is multiplied out.
const mostParts = 8

// Split returns the parts of all outputs of t, and a tape that computes them.
func Split(t *tape.Tape) (*tape.Tape, []Part, error) {
	s := splitter{tape.NewBuilder(), map[tape.ID][]product{}}
	ids, split := s.replay(t), *t
	split.Instrs, split.Outputs, split.Tables, split.Nonnegative = nil, nil, nil, nil
	var parts []Part
	for _, out := range t.Outputs {
		length := tape.Fixed(1)
		if in := t.Instrs[out.Value]; in.Run {
			length = in.Span.Len
		}
		for _, p := range s.products(ids[out.Value]) {
			term := s.One
			for _, run := range slices.Sorted(slices.Values(p.runs)) {
				term = s.Emit(tape.Mul, term, run)
			}
			parts = append(parts, Part{Output: out, Len: length})
			for _, id := range []tape.ID{p.adjoint, term, p.factor} {
				split.Outputs = append(split.Outputs, tape.Output{Value: id, Param: out.Param})
			}
		}
	}
	err := s.Finish(&split)
	for i := range parts {
		outs := split.Outputs[3*i:]
		parts[i].Adjoint, parts[i].Term, parts[i].Factor = outs[0].Value, outs[1].Value, outs[2].Value
	}
	return &split, parts, err
}

// A product is a Part whose term is still in factors.
type product struct {
	adjoint, factor tape.ID
	runs            []tape.ID
}

type splitter struct {
	*tape.Builder
	known map[tape.ID][]product
}

// replay adds the instructions of t to the builder, and returns their new names.
func (s splitter) replay(t *tape.Tape) []tape.ID {
	ids := make([]tape.ID, len(t.Instrs))
	rename := func(old []tape.ID) (renamed []tape.ID) {
		for _, id := range old {
			renamed = append(renamed, ids[id])
		}
		return renamed
	}
	for id, in := range t.Instrs {
		switch {
		case in.Op == tape.Const:
			ids[id] = s.Constant(in.Const)
		case in.Op == tape.Count:
			ids[id] = s.Count(in.Span.Len)
		case in.Op == tape.Load && in.Source.Kind == tape.FromTable:
			table := s.Table(rename(t.Tables[in.Source.Index]))
			ids[id] = s.Load(s.Instr(table).Source, in.Span, t.Nonnegative[id])
		case in.Op == tape.Load:
			ids[id] = s.Load(in.Source, in.Span, t.Nonnegative[id])
		case in.Op.Reduces():
			ids[id] = s.Reduce(in.Op, ids[in.Args[0]], in.Span.Len)
		default:
			ids[id] = s.Emit(in.Op, rename(in.Operands())...)
		}
	}
	return ids
}

// products returns products whose sum is id.
func (s splitter) products(id tape.ID) []product {
	if s.known[id] != nil {
		return s.known[id]
	}
	all := s.expand(id)
	if all == nil || len(all) > mostParts {
		all = []product{{s.One, s.One, []tape.ID{id}}}
	}
	s.known[id] = all
	return all
}

// expand returns nil for a run that stays whole.
func (s splitter) expand(id tape.ID) []product {
	in := s.Instr(id)
	a, b := in.Args[0], in.Args[1]
	change := func(id tape.ID, edit func(*product)) []product {
		all := slices.Clone(s.products(id))
		for i := range all {
			edit(&all[i])
		}
		return all
	}
	negate := func(p *product) { p.factor = s.Emit(tape.Neg, p.factor) }
	divides := in.Op == tape.Div || in.Op == tape.Div0
	switch {
	case in.Stage == tape.Uniform:
		return []product{{adjoint: s.One, factor: id}}
	case in.Op == tape.Neg:
		return change(a, negate)
	case in.Op == tape.Add && a == b:
		return change(a, func(p *product) { p.factor = s.Emit(tape.Add, p.factor, p.factor) })
	case in.Op == tape.Mul && (in.Run || s.IsUniform(a) || s.IsUniform(b)):
		var all []product
		for _, q := range s.products(b) {
			all = append(all, change(a, func(p *product) {
				*p = product{s.Emit(tape.Mul, p.adjoint, q.adjoint), s.Emit(tape.Mul, p.factor, q.factor), slices.Concat(p.runs, q.runs)}
			})...)
		}
		if len(all[0].runs) > mostParts { // a high power is cheaper by squaring
			return nil
		}
		return all
	case divides && s.IsUniform(b):
		return change(a, func(p *product) { p.factor = s.Emit(in.Op, p.factor, b) })
	case !in.Run:
		return []product{{adjoint: id, factor: s.One}}
	case divides && !s.Instr(b).Run:
		return change(a, func(p *product) { p.adjoint = s.Emit(in.Op, p.adjoint, b) })
	case in.Op == tape.Select && in.Args[3] == s.Zero && !s.Instr(a).Run && !s.Instr(b).Run:
		return change(in.Args[2], func(p *product) { p.adjoint = s.Emit(in.Op, a, b, p.adjoint, s.Zero) })
	case in.Op == tape.Add:
		// Only shares of the backward pass come apart. A sum of coordinates might cancel.
		all := slices.Concat(s.products(a), s.products(b))
		if !slices.ContainsFunc(all, func(p product) bool { return p.adjoint == s.One || p.runs == nil }) {
			return all
		}
	}
	return nil
}
