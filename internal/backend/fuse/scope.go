package fuse

import (
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/backend/vector"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A scope computes values for some rows of a tile. A value is a bundle with the
// vectors of one row after another, or with one vector when all are alike.
type scope struct {
	*writer
	top, height int
	values      map[tape.ID]vector.Vec
	element     *element // when it computes the term of a reduction
}

// An element is one step of a reduction.
type element struct {
	index   int                    // counted from the cursors
	cursors map[tape.ID]vector.Int // of the runs that are read; nil outside a loop
	loaded  map[tape.ID]vector.Vec // what all rows share
}

func (w *writer) newScope(top, height int) *scope {
	return &scope{writer: w, top: top, height: height, values: map[tape.ID]vector.Vec{}}
}

func (s *scope) value(id tape.ID) vector.Vec {
	in := s.Instrs[id]
	switch {
	case s.values[id] != nil:
	case in.Stage != tape.Pair:
		return s.input(id) // loading it again is cheaper than keeping it
	case in.Op.Reduces():
		s.values[id] = s.reduce(id, s.height)
	default:
		s.values[id] = s.compute(id)
	}
	return s.values[id]
}

// ordered returns an instruction with x second where the order is free, since
// that can be read straight from memory.
func (s *scope) ordered(id tape.ID) tape.Instr {
	in := s.Instrs[id]
	if in.Op == tape.Sub && !s.Signed[id] && s.Instrs[in.Args[0]].Stage == tape.Left {
		in.Args[0], in.Args[1] = in.Args[1], in.Args[0]
	}
	return in
}

func (s *scope) compute(id tape.ID) vector.Vec {
	in := s.ordered(id)
	a, b := in.Args[0], in.Args[1]
	// What takes registers for long comes before what merely needs loading.
	for _, arg := range in.Operands() {
		if s.Instrs[arg].Stage == tape.Pair && !s.fuses(arg) {
			s.value(arg)
		}
	}
	switch {
	case s.fuses(b):
		return s.addTo(s.value(a), b)
	case s.fuses(a):
		return s.addTo(s.value(b), a)
	}
	var args []vector.Vec
	for _, arg := range in.Operands() {
		args = append(args, s.value(arg))
	}
	if s.element == nil && in.Op.Cost() > 3 {
		s.f.Comment("%v", in.Op)
	}
	switch {
	case s.Decays(id):
		return s.f.ExpNonPositive(args[0])
	case s.SmallPower(id):
		return s.f.PowSmallFraction(args[0], args[1])
	}
	return s.f.Apply(in.Op, args...)
}

// fuses reports whether the sum that uses id computes it. A product of another stage is in a slot.
func (s *scope) fuses(id tape.ID) bool { return s.Fuses[id] && s.Instrs[id].Stage == tape.Pair }

// addTo returns sum plus the value id.
func (s *scope) addTo(sum vector.Vec, id tape.ID) vector.Vec {
	if args := s.Instrs[id].Args; s.fuses(id) {
		return s.f.MulAdd(s.value(args[0]), s.value(args[1]), sum)
	}
	return s.f.Add(sum, s.value(id))
}

// input loads a value of one of the other stages.
func (s *scope) input(id tape.ID) vector.Vec {
	in, at := s.Instrs[id], s.place(id)
	if in.Op == tape.Const {
		return s.f.Const(in.Const)
	}
	if s.element != nil && s.element.loaded[id] != nil {
		return s.element.loaded[id]
	}
	var address vector.Int
	if in.Run {
		at.Const += s.element.index
		address = s.element.cursors[id]
	}
	if address == 0 {
		address = s.variablePart(in.Stage, at)
	}
	v := s.load(in.Stage, address, at.Const)
	if s.element != nil && in.Stage != tape.Left {
		s.element.loaded[id] = v
	}
	return v
}

// load returns one slot of the uniforms or of a panel.
func (s *scope) load(stage tape.Stage, address vector.Int, slot int) (v vector.Vec) {
	offset := slot * s.width(stage)
	switch stage {
	case tape.Uniform:
		return s.f.Broadcast(address, offset)
	case tape.Right:
		return slices.Repeat(s.f.Load(address, offset, s.vectors), s.height)
	}
	for row := range s.height {
		v = append(v, s.f.Operand(address, offset+s.top+row).Spread(s.vectors)...)
	}
	return v
}

// reduce computes a sum or product. Each element is done for so many rows at a time.
func (s *scope) reduce(id tape.ID, together int) vector.Vec {
	in, term := s.Instrs[id], s.Term(id)
	for _, scalar := range term.Hoisted {
		s.value(scalar)
	}
	if !s.unrolls(id) {
		return s.loop(id, together, term.Cost == 1 && s.fuses(in.Args[0]), (*scope).accumulate)
	}
	result := s.neutral(in)
	for i := range in.Span.Len.Const {
		step := s.step(term, 0, s.height, &element{index: i, loaded: map[tape.ID]vector.Vec{}})
		if i == 0 {
			result = step.value(in.Args[0])
		} else {
			result = step.accumulate(in, result)
		}
	}
	return result.Spread(s.height * s.vectors)
}

func (s *scope) neutral(reduction tape.Instr) vector.Vec {
	_, identity := schedule.Fold(reduction.Op)
	return s.f.Const(identity)
}

// loop writes a reduction's loop, in which accumulate takes in one element.
// If that is a bare product, it takes one instruction.
func (s *scope) loop(id tape.ID, together int, bare bool, accumulate func(*scope, tape.Instr, vector.Vec) vector.Vec) vector.Vec {
	f, in, term := s.f, s.Instrs[id], s.Term(id)
	length := in.Span.Len
	f.Comment("A %v over the elements.", in.Op)
	result := f.Var(s.neutral(in).Spread(s.height * s.vectors))
	cursors, advance := s.cursors(term)
	elements := func(n int) func() {
		return func() {
			if together < s.height && (!length.Known() || length.Const >= rt.PrefetchSlots) {
				s.prefetch(term, cursors, n)
			}
			for i := range n {
				e := &element{i, cursors, map[tape.ID]vector.Vec{}}
				for top := 0; top < s.height; top += together {
					part := result[top*s.vectors:][:together*s.vectors]
					f.Set(part, accumulate(s.step(term, top, together, e), in, part))
				}
			}
			advance(n)
		}
	}
	step := 1
	if length.Known() && length.Const%2 == 0 && together < s.height {
		step = 2
	}
	block, longest := schedule.Blocks(f.Precision.Bytes(), bare)
	count := func() vector.Int { return f.Linear(s.variable(length.Var), length.Scale, length.Const) }
	short := func() { f.Loop("element", count(), elements(1)) }
	switch {
	case length.Known() && (length.Const <= longest || in.Op == tape.Prod):
		f.Repeat("element", length.Const/step, elements(step))
	case length.Known():
		f.LongSum("element", f.Int(length.Const/step), block/step, result, elements(step))
	case in.Op == tape.Prod:
		short()
	default:
		f.IfAtMost(count(), longest, short, func() { f.LongSum("element", count(), block, result, elements(1)) })
	}
	return f.Var(result)
}

// prefetch asks for what the loop will soon read of y, and for a little of the
// next block, once for so many elements.
func (s *scope) prefetch(t schedule.Term, cursors map[tape.ID]vector.Int, elements int) {
	width := s.width(tape.Right)
	for _, id := range t.Inputs {
		if in := s.Instrs[id]; in.Run && in.Stage == tape.Right {
			s.f.Prefetch(cursors[id], s.place(id).Const*width, elements*width)
		}
	}
	s.f.PrefetchFar(s.ahead)
	s.f.Advance(s.ahead, elements*width/rt.AheadRatio)
}

// step returns the scope of one element, for some of the rows of s.
func (s *scope) step(t schedule.Term, top, height int, e *element) *scope {
	step := s.newScope(s.top+top, height)
	step.element = e
	for _, id := range t.Hoisted {
		step.values[id] = s.values[id]
	}
	return step
}

func (s *scope) accumulate(reduction tape.Instr, result vector.Vec) vector.Vec {
	if reduction.Op == tape.Prod {
		return s.f.Mul(result, s.value(reduction.Args[0]))
	}
	if s.Instrs[reduction.Args[0]].Op == tape.Abs {
		return s.f.AddByMultiplier(result, s.value(reduction.Args[0]))
	}
	return s.addTo(result, reduction.Args[0])
}

// cursors returns a cursor for each run that a term reads, and a function that
// moves them all. Runs at a known distance from one another share a cursor.
func (s *scope) cursors(t schedule.Term) (map[tape.ID]vector.Int, func(elements int)) {
	cursors, shared := map[tape.ID]vector.Int{}, map[string]vector.Int{}
	var owners []tape.ID
	for _, id := range t.Inputs {
		if in := s.Instrs[id]; in.Run {
			key := fmt.Sprint(in.Stage, s.place(id).Scales)
			if shared[key] == 0 {
				shared[key], owners = s.f.Cursor(s.variablePart(in.Stage, s.place(id))), append(owners, id)
			}
			cursors[id] = shared[key]
		}
	}
	return cursors, func(elements int) {
		for _, id := range owners {
			s.f.Advance(cursors[id], elements*s.width(s.Instrs[id].Stage))
		}
	}
}
