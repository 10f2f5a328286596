package ptx

import (
	"slices"

	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/tape"
)

// A scope computes values for some of a thread's rows and one panel. A value is
// a bundle with the pairs of one row after another, or of one when all are alike.
type scope struct {
	*writer
	top, height int
	values      map[tape.ID]vec
	diverged    bool // not all the block's threads are here, so they can share nothing

	// In a reduction, the element is given by an index or, in a loop, by a cursor for each run.
	index   int
	cursors map[tape.ID]cursor
}

func (w *writer) newScope(top, height int) *scope {
	return &scope{writer: w, top: top, height: height, values: map[tape.ID]vec{}}
}

func (s *scope) value(id tape.ID) vec {
	switch in := s.Instrs[id]; {
	case s.values[id] != nil:
	case in.Op == tape.Const:
		s.values[id] = s.f.Const(in.Const)
	case in.Stage != tape.Pair:
		s.values[id] = s.input(id)
	case in.Op.Reduces():
		s.values[id] = s.reduce(id)
	default:
		s.values[id] = s.compute(id)
	}
	return s.values[id]
}

func (s *scope) compute(id tape.ID) vec {
	in := s.Instrs[id]
	switch a, b := in.Args[0], in.Args[1]; {
	case in.Op == tape.Add && s.fuses(b):
		return s.addTo(s.value(a), b)
	case in.Op == tape.Add && s.fuses(a):
		return s.addTo(s.value(b), a)
	case s.Decays(id):
		return s.m.decay(s.f, s.value(a))
	case s.SmallPower(id):
		return s.f.PowSmallFraction(s.value(a), s.value(b))
	}
	var args []vec
	for _, arg := range in.Operands() {
		args = append(args, s.value(arg))
	}
	return s.f.Apply(in.Op, args...)
}

func (s *scope) fuses(id tape.ID) bool { return s.Fuses[id] && s.Instrs[id].Stage == tape.Pair }

// addTo returns sum plus the value id.
func (s *scope) addTo(sum vec, id tape.ID) vec {
	if args := s.Instrs[id].Args; s.fuses(id) {
		return s.f.MulAdd(s.value(args[0]), s.value(args[1]), sum)
	}
	return s.f.Add(sum, s.value(id))
}

// input loads a value of one of the other stages.
func (s *scope) input(id tape.ID) vec {
	in, slot := s.Instrs[id], s.Place(id)
	if from, ok := s.cursors[id]; ok {
		return s.read(in.Stage, from)
	}
	if in.Run {
		slot += s.index
	}
	return s.slot(in.Stage, slot)
}

func (s *scope) slot(stage tape.Stage, slot int) vec {
	switch {
	case stage == tape.Left && !s.Wide:
		return s.byRow(s.held[slot][s.top:][:s.height])
	case stage == tape.Uniform:
		return s.m.load(s.first[stage], slot, 1)
	}
	return s.read(stage, s.cursorAt(stage, slot))
}

// read returns the slot at a cursor.
func (s *scope) read(stage tape.Stage, from cursor) vec {
	switch stage {
	case tape.Uniform:
		return s.m.load(from, 0, 1)
	case tape.Left:
		return s.byRow(s.m.load(from, s.top, s.height))
	}
	return slices.Repeat(s.m.load(from, 0, s.Panel), s.height)
}

// byRow gives each pair the number of its row.
func (s *scope) byRow(rows vec) (v vec) {
	for i := range rows {
		v = append(v, rows[i:i+1].Spread(s.Panel)...)
	}
	return v
}

func (s *scope) reduce(id tape.ID) vec {
	in := s.Instrs[id]
	bare := s.Term(id).Cost == 1 && s.fuses(in.Args[0])
	return s.fold(id, bare, func(element *scope, result vec) vec {
		if in.Op == tape.Prod {
			return s.f.Mul(result, element.value(in.Args[0]))
		}
		return element.addTo(result, in.Args[0])
	})
}

// fold takes in each element of a reduction. A long sum goes in blocks.
func (s *scope) fold(id tape.ID, bare bool, take func(element *scope, result vec) vec) vec {
	f, n := s.f, s.length(id)
	op, identity := schedule.Fold(s.Instrs[id].Op)
	start := func() vec { return f.Var(f.Const(identity).Spread(s.height * s.Panel)) }
	result := start()
	block, longest := schedule.Blocks(s.precision.Bytes(), bare)
	s.inBlocks(s.Term(id), n, min(block, chunk), func(each func(func(*scope))) {
		if op == tape.Mul || n <= longest {
			each(func(element *scope) { f.Set(result, take(element, result)) })
			return
		}
		part := start()
		each(func(element *scope) { f.Set(part, take(element, part)) })
		f.Set(result, f.Add(result, part))
	})
	return result
}

// inBlocks visits the n elements of a term in order. For each block it calls
// visit, which passes each what to do with an element. A narrow plan writes them out.
func (s *scope) inBlocks(term schedule.Term, n, block int, visit func(each func(func(*scope)))) {
	for _, id := range term.Hoisted {
		s.value(id)
	}
	element := func(index int, cursors map[tape.ID]cursor) *scope {
		e := s.newScope(s.top, s.height)
		e.index, e.cursors = index, cursors
		for _, id := range term.Hoisted {
			e.values[id] = s.values[id]
		}
		return e
	}
	if !s.Wide || n == 0 {
		for lo := 0; lo < n; lo += block {
			visit(func(do func(*scope)) {
				for i := lo; i < min(lo+block, n); i++ {
					do(element(i, nil))
				}
			})
		}
		return
	}
	runs := slices.DeleteFunc(slices.Clone(term.Inputs), func(id tape.ID) bool { return !s.Instrs[id].Run })
	cursors := map[tape.ID]cursor{}
	for _, id := range runs {
		cursors[id] = s.cursorAt(s.Instrs[id].Stage, s.Place(id))
	}
	s.m.inSteps(integer(n), chunk, func(n operand) {
		near := s.shareChunk(runs, cursors, n)
		s.m.inSteps(n, block, func(n operand) {
			visit(func(do func(*scope)) {
				s.m.loop(n, 1, func(operand) {
					do(element(0, near))
					for _, id := range runs {
						s.m.advance(near[id].base, s.pitch[s.Instrs[id].Stage])
					}
				})
			})
		})
	})
}

// mostShared is how many runs of y a loop keeps in shared memory, at 2 KB each.
const mostShared = 8

// shareChunk copies the next n elements of the runs of y to shared memory, and
// returns the cursors at which to read each run.
func (s *scope) shareChunk(runs []tape.ID, cursors map[tape.ID]cursor, n operand) map[tape.ID]cursor {
	if s.diverged {
		return cursors
	}
	near, shared := map[tape.ID]cursor{}, 0
	s.m.barrier()
	for _, id := range runs {
		if near[id] = cursors[id]; s.Instrs[id].Stage == tape.Right && shared < mostShared {
			near[id] = cursor{inShared, s.m.share(shared*chunk*s.Panel, cursors[id].base, n, chunk, s.Panel)}
			s.m.advance(cursors[id].base, s.m.bytes(chunk*s.Panel))
			shared++
		}
	}
	s.m.barrier()
	return near
}

// inner returns the inner product that the guarded form of a squared distance needs.
func (s *scope) inner(id tape.ID) vec {
	gap := s.Gap(id)
	return s.fold(id, true, func(element *scope, sum vec) vec {
		return s.f.MulAdd(element.value(gap.X), element.value(gap.Y), sum)
	})
}

// guardedDistance completes the distance id from that product, or computes it afresh.
func (s *scope) guardedDistance(id tape.ID, inner vec) vec {
	const term, floor = 0, 1
	both := func(norm int) vec {
		return s.f.Add(s.slot(tape.Left, s.slots(tape.Left)+norm), s.slot(tape.Right, s.slots(tape.Right)+norm))
	}
	floors := both(floor)
	return s.f.Above(s.f.MulAdd(inner, s.f.Const(schedule.Factor(s.Distance)), both(term)), func() vec { return floors }, func() vec {
		alone := s.newScope(s.top, s.height)
		alone.diverged = true
		return alone.reduce(id)
	})
}
