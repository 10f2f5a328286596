package gofunc

import (
	"maps"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/tape"
)

// loop writes one loop for every waiting sink of the same length and level as run.
func (w *writer) loop(run tape.ID) {
	length := w.Tape.Instrs[run].Span.Len
	var sinks []sink
	var runs []tape.ID
	w.waiting = slices.DeleteFunc(w.waiting, func(s sink) bool {
		joins := w.levels[s.run] == w.levels[run] && w.Tape.Instrs[s.run].Span.Len == length
		if joins {
			sinks, runs = append(sinks, s), append(runs, s.run)
		}
		return joins
	})
	uses := w.hoist(runs...)
	for _, s := range sinks {
		if s.result == nil {
			_, identity := schedule.Fold(w.Tape.Instrs[s.reduction].Op)
			w.scalars[s.reduction] = w.declare(s.reduction, number(identity))
		}
	}
	var sums []string
	for _, s := range sinks {
		if s.result == nil && w.Tape.Instrs[s.reduction].Op == tape.Sum {
			sums = append(sums, w.scalars[s.reduction].text)
		}
	}
	w.sumInBlocks(w.extent(length, uses), length, sums, func() {
		element := w.elements(uses, map[tape.ID]expr{})
		for _, s := range sinks {
			if s.result == nil {
				w.accumulate(w.scalars[s.reduction].text, s.reduction, element(s.run))
			} else {
				w.store(*s.result, counter.Plus(s.result.At), element(s.run))
			}
		}
	})
}

// counter is the variable of every loop.
var counter = Variable("i")

func (w *writer) forEach(extent string, body func()) {
	outside := maps.Clone(w.taken)
	w.linef("for %v := range %s {", counter, extent)
	body()
	w.linef("}")
	w.taken = outside
}

// sumInBlocks is forEach for a body that adds to the variables sums. If they may
// be long, it sets them aside now and then. Those of float32 are wide enough.
func (w *writer) sumInBlocks(extent string, length tape.Length, sums []string, body func()) {
	_, block := schedule.Blocks(8, false)
	if sums == nil || w.Type() != "float64" || length.Known() && length.Const <= block {
		w.forEach(extent, body)
		return
	}
	var earlier []string
	for _, sum := range sums {
		earlier = append(earlier, w.fresh(sum+"Blocks"))
	}
	w.linef("var %s float64", strings.Join(earlier, ", "))
	w.forEach(extent, func() {
		body()
		w.linef("if %v%%%d == %d { // or a large term could swallow many small ones", counter, block, block-1)
		for i, sum := range sums {
			w.linef("%s, %s = %[1]s+%[2]s, 0", earlier[i], sum)
		}
		w.linef("}")
	})
	for i, sum := range sums {
		w.linef("%s += %s", sum, earlier[i])
	}
}

// extent returns what a loop over the given runs ranges over: x where that says it best.
func (w *writer) extent(length tape.Length, runs map[tape.ID]int) string {
	whole := length == tape.Length{Scale: 1} || length.Known() && length.Const == w.Tape.Dim
	for _, id := range slices.Sorted(maps.Keys(runs)) {
		in := w.Tape.Instrs[id]
		if whole && !w.panel && in.Op == tape.Load && in.Source.Kind <= tape.FromY {
			return w.source(in.Source)
		}
	}
	return w.Index(length).String()
}

// hoist writes the scalars that the runs need, and counts the uses of each run among them.
func (w *writer) hoist(runs ...tape.ID) (uses map[tape.ID]int) {
	term := w.schedule.Loop(w.packed, runs...)
	for _, id := range term.Hoisted {
		w.scalar(id)
	}
	for _, id := range term.Inputs {
		w.leaf(id, counter) // declares its table
	}
	return term.Uses
}

// elements returns a function that gives the current element of a run, inside a loop.
func (w *writer) elements(uses map[tape.ID]int, written map[tape.ID]expr) (element func(tape.ID) expr) {
	return func(id tape.ID) expr {
		if !w.Tape.Instrs[id].Run {
			return w.scalar(id)
		}
		if _, ok := written[id]; !ok {
			written[id] = w.value(id, counter, uses[id], element)
		}
		return written[id]
	}
}

func (w *writer) accumulate(total string, reduction tape.ID, e expr) {
	op, _ := schedule.Fold(w.Tape.Instrs[reduction].Op)
	w.linef("%s %s= %s", total, op.Go(), e.text)
}
