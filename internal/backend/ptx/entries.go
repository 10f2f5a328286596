package ptx

import (
	"github.com/kexpr/kexpr/internal/backend/routine"
	"github.com/kexpr/kexpr/internal/tape"
)

// A writer writes PairsEntry.
type writer struct {
	*Plan
	spec Spec
	m    *machine
	f    *routine.Writer

	height int                // a thread's rows
	first  [tape.Pair]cursor  // at the first slot of the uniforms, the thread's rows and the panel
	pitch  [tape.Pair]operand // the bytes from one slot to the next
	held   []vec              // the slots of the rows, in a narrow plan

	out, stride operand // the stride is in bytes
	weights     cursor
}

func (p *Plan) pairs(s Spec) string {
	m := newMachine(p.precision)
	w := &writer{Plan: p, spec: s, m: m, f: &routine.Writer{Machine: m, Precision: p.precision}, height: p.Rows(s)}
	points := w.locate()
	switch {
	case s.Kind == Gram:
		w.eachTile(points, func(panels func(func())) { panels(w.storePanel) })
	case s.Kind == Mul:
		w.sum(points, w.multiplyPanel)
	case p.Wide || s.Sums > 2*MostSums:
		w.eachTile(points, func(panels func(func())) { panels(w.weighIntoMemory) })
	default:
		w.sum(points, w.weighIntoRegisters)
	}
	if p.Wide {
		return m.text(PairsEntry, Args, 0)
	}
	return m.text(PairsEntry, Args, p.slots(tape.Uniform))
}

// locate sets the cursors to this thread's rows and segment, and returns the segment's length.
func (w *writer) locate() operand {
	m := w.m
	arg, one := m.argument, m.bytes(1)
	row := m.offset("0", m.thread(), integer(w.height))
	segment := m.widen(m.special("%ctaid.y"))
	point := m.offset("0", segment, arg(ArgSegment))
	w.pitch = [...]operand{tape.Uniform: one, tape.Left: m.offset("0", arg(ArgRows), one), tape.Right: m.bytes(w.Panel)}
	w.first = [...]cursor{
		tape.Uniform: {inConstant, arg(ArgUniform)},
		tape.Left:    {inConstant, m.offset(arg(ArgX), row, one)},
		tape.Right:   {inConstant, m.offset(arg(ArgY), point, m.bytes(w.PointSlots(tape.Right, w.spec.Norms)))},
	}
	w.stride = m.offset("0", arg(ArgStride), one)
	inMatrix := func(base int) operand { return m.offset(m.offset(arg(base), point, one), row, w.stride) }
	if w.spec.Kind == Gram {
		w.out = inMatrix(ArgOut)
	} else {
		w.out = m.offset(m.offset(arg(ArgOut), row, one), m.offset("0", segment, integer(w.spec.Sums)), w.pitch[tape.Left])
	}
	switch w.spec.Kind {
	case Mul:
		w.weights = cursor{inConstant, m.offset(arg(ArgWeights), point, m.bytes(w.spec.Sums))}
	case Weigh:
		w.weights = cursor{inConstant, inMatrix(ArgWeights)}
	}
	if !w.Wide {
		w.first[tape.Uniform] = cursor{inParam, "uniform"}
		for slot := range w.slots(tape.Left) {
			w.held = append(w.held, m.load(w.cursorAt(tape.Left, slot), 0, w.height))
		}
	}
	return m.op(counter, "min.s32", m.narrow(m.op(address, "sub.u64", arg(ArgPoints), point)), m.narrow(arg(ArgSegment)))
}

// cursorAt returns a new cursor at a slot.
func (w *writer) cursorAt(stage tape.Stage, slot int) cursor {
	return cursor{w.first[stage].space, w.m.offset(w.first[stage].base, integer(slot), w.pitch[stage])}
}

// eachTile loops over the points. For each tile it calls visit, which passes panels what to do with a panel.
func (w *writer) eachTile(points operand, visit func(panels func(func()))) {
	m, slots := w.m, w.PointSlots(tape.Right, w.spec.Norms)
	m.inSteps(points, Tile, func(n operand) {
		if !w.Wide {
			share := func(c *cursor, place, each int) {
				source := c.base
				*c = cursor{inShared, m.share(place, source, n, Tile, each)}
				m.advance(source, m.bytes(Tile*each))
			}
			m.barrier()
			if share(&w.first[tape.Right], 0, slots); w.spec.Kind == Mul {
				share(&w.weights, Tile*slots, w.spec.Sums)
			}
			m.barrier()
		}
		visit(func(panel func()) {
			m.rolled(n, w.Panel, func() {
				panel()
				m.advance(w.first[tape.Right].base, m.bytes(w.Panel*slots))
			})
		})
	})
}

// eachRow passes use the scope of each row, once all have been through the tiled reductions.
func (w *writer) eachRow(use func(row int, s *scope)) {
	all := w.newScope(0, w.height)
	guarded := func(id tape.ID) bool { return w.spec.Norms && w.Guarded[id] }
	for _, id := range w.tiled {
		if guarded(id) {
			all.values[id] = all.inner(id)
		} else {
			all.value(id)
		}
	}
	for row := range w.height {
		s := w.newScope(row, 1)
		for _, id := range w.tiled {
			if s.values[id] = all.values[id][row*w.Panel:][:w.Panel]; guarded(id) {
				s.values[id] = s.guardedDistance(id, s.values[id])
			}
		}
		use(row, s)
	}
}

func (s *scope) output() vec { return s.value(s.Outputs[s.spec.Output].Value).Spread(s.Panel) }

func (w *writer) storePanel() {
	w.eachRow(func(row int, s *scope) { w.m.store(w.m.offset(w.out, integer(row), w.stride), s.output()) })
	w.m.advance(w.out, w.m.bytes(w.Panel))
}

// sum has panel add to each sum of each row, and stores them. A tile's terms are
// added up first, so that a long segment keeps its accuracy.
func (w *writer) sum(points operand, panel func(sums []vec)) {
	zeros := func() (sums []vec) {
		for range w.spec.Sums {
			sums = append(sums, w.f.Var(w.f.Const(0).Spread(w.height)))
		}
		return sums
	}
	sums := zeros()
	w.eachTile(points, func(panels func(func())) {
		parts := zeros()
		panels(func() { panel(parts) })
		for i, sum := range sums {
			w.f.Set(sum, w.f.Add(sum, parts[i]))
		}
	})
	for _, sum := range sums {
		w.m.store(w.out, sum)
		w.m.advance(w.out, w.pitch[tape.Left])
	}
}

// addDot adds the inner product of two bundles to a variable.
func (w *writer) addDot(sum, a, b vec) {
	total := sum
	for i := range a {
		total = w.f.MulAdd(a[i:i+1], b[i:i+1], total)
	}
	w.f.Set(sum, total)
}

func (w *writer) multiplyPanel(sums []vec) {
	var rows []vec
	w.eachRow(func(_ int, s *scope) { rows = append(rows, s.output()) })
	for column, sum := range sums {
		v := w.m.load(w.weights, column*w.Panel, w.Panel)
		for row, values := range rows {
			w.addDot(sum[row:row+1], values, v)
		}
	}
	w.m.advance(w.weights.base, w.m.bytes(w.Panel*len(sums)))
}

// weighPanel passes add the two factors of each total in turn.
func (w *writer) weighPanel(add func(weights, terms vec)) {
	weights := w.m.load(w.weights, 0, w.Panel)
	w.eachRow(func(_ int, s *scope) {
		for _, part := range w.spec.Totals.Distinct {
			adjoint := s.value(part.Adjoint).Spread(w.Panel)
			if !w.Instrs[part.Term].Run {
				add(weights, adjoint)
				continue
			}
			scaled := w.f.Mul(weights, adjoint)
			term := w.Loop(func(id tape.ID) bool { return w.Instrs[id].Stage != tape.Pair }, part.Term)
			s.inBlocks(term, w.length(part.Term), chunk, func(each func(func(*scope))) {
				each(func(element *scope) { add(scaled, element.value(part.Term).Spread(w.Panel)) })
			})
		}
	})
	w.m.advance(w.weights.base, w.m.bytes(w.Panel))
}

func (w *writer) weighIntoRegisters(sums []vec) {
	w.weighPanel(func(weights, terms vec) {
		w.addDot(sums[0], weights, terms)
		sums = sums[1:]
	})
}

// weighIntoMemory needs no atomic operation, since each thread has totals of its own.
func (w *writer) weighIntoMemory() {
	next := w.m.op(address, "mov.u64", w.out)
	w.weighPanel(func(weights, terms vec) {
		sum := w.m.load(cursor{inGlobal, next}, 0, 1)
		w.addDot(sum, weights, terms)
		w.m.store(next, sum)
		w.m.advance(next, w.pitch[tape.Left])
	})
}

// total returns TotalEntry(totals, sums, count, segments). It adds the segments'
// sums to the totals, which are float64, in their order. So a result depends
// neither on how the blocks were timed nor on how the launches were cut.
func total(p routine.Precision) string {
	e := &entry{precision: p}
	i, count, done := e.thread(), e.argument(2), e.label()
	e.branch(e.op(predicate, "setp.ge.u64", i, count), done)
	place, next := e.offset(e.argument(0), i, "8"), e.offset(e.argument(1), i, e.bytes(1))
	total, pitch := e.op(address, "ld.global.f64", at(place, 0)), e.offset("0", count, e.bytes(1))
	e.loop(e.narrow(e.argument(3)), 1, func(operand) {
		sum := e.op(number, "ld.global.nc.f#", at(next, 0))
		if p == routine.Float32 {
			sum = e.op(address, "cvt.f64.f32", sum)
		}
		e.line("add.rn.f64", total, total, sum)
		e.advance(next, pitch)
	})
	e.line("st.global.f64", at(place, 0), total)
	e.place(done)
	return e.text(TotalEntry, 4, 0)
}
