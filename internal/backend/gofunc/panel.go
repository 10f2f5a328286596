package gofunc

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/internal/tape"
)

// PanelWidth is the number of points in a panel of y. As many independent sums
// hide the latency of an addition. With more, they and their terms would not fit
// in amd64's registers.
const PanelWidth = 6

// Panel returns statements that set out[j] to the kernel's value for one point
// and point j of a panel. They read the slots x of the point, the slots y of the
// panel, and u and vars, which are a Job's Uniform and Vars.
func (s Scope) Panel() string {
	s.Dim, s.Params = "vars[0]", nil
	w := newWriter(s)
	w.slots = map[tape.ID]Result{}
	inputs := s.Tape.Inputs()
	for slice, values := range map[string][]tape.ID{"u": inputs.Uniform, "x": inputs.Left, "y": inputs.Right} {
		slots, _ := s.Pack(slice, values)
		for _, slot := range slots {
			w.slots[slot.Value] = slot
		}
	}
	reduced := map[tape.ID]expr{}
	for id, in := range s.Tape.Instrs {
		if in.Stage == tape.Pair && in.Op.Reduces() && w.light(in.Args[0]) {
			reduced[tape.ID(id)] = atom(w.reduceAcross(tape.ID(id)) + "[j]")
		}
	}
	w.lane, w.scalars = Variable("j"), reduced
	w.linef("for j := range out {")
	w.results([]Result{{Value: s.Tape.Outputs[0].Value, Slice: "out", At: w.lane}})
	w.linef("}")
	return w.String()
}

// slot returns an expression for an element of a packed value.
func (w *writer) slot(s Result, element Index) string {
	at := element.Plus(s.At)
	if s.Slice == "y" {
		at = at.Times(PanelWidth).Plus(w.lane)
	}
	return fmt.Sprintf("%s[%v]", s.Slice, at)
}

// light reports whether an element of run takes only a few instructions on
// packed values, so that the latency of the sum would be what limits its loop.
func (w *writer) light(run tape.ID) bool {
	const most = 8
	arithmetic := []tape.Op{tape.Add, tape.Sub, tape.Mul, tape.Div, tape.Div0, tape.Min, tape.Max, tape.Neg, tape.Abs, tape.Sqrt}
	seen := map[tape.ID]bool{}
	var heavy func(id tape.ID) bool
	heavy = func(id tape.ID) bool {
		in := w.Tape.Instrs[id]
		if in.Stage != tape.Pair || seen[id] {
			return false
		}
		seen[id] = true
		return len(seen) > most || !in.Run || !slices.Contains(arithmetic, in.Op) || slices.ContainsFunc(in.Operands(), heavy)
	}
	return !heavy(run)
}

// reduceAcross computes a reduction for the whole panel in one loop, and returns the name of the array.
func (w *writer) reduceAcross(id tape.ID) string {
	in, name := w.Tape.Instrs[id], w.fresh(w.name(id))
	totals := make([]string, PanelWidth)
	for j := range totals {
		totals[j] = w.fresh(name + string(rune('A'+j)))
	}
	if in.Op == tape.Prod {
		w.linef("%s := 1.0%s", strings.Join(totals, ", "), strings.Repeat(", 1.0", PanelWidth-1))
	} else {
		w.linef("var %s float64", strings.Join(totals, ", "))
	}
	uses := w.hoist(in.Args[0])
	w.forEach(w.Index(in.Span.Len).String(), func() {
		// One bounds check for each slot of the panel, not one for each point.
		rows := map[tape.ID]string{}
		for _, run := range slices.Sorted(maps.Keys(uses)) {
			if slot := w.slots[run]; slot.Slice == "y" {
				rows[run] = w.fresh("ys")
				w.linef("%s := (*[%d]%s)(y[%v:])", rows[run], PanelWidth, w.Type(), counter.Plus(slot.At).Times(PanelWidth))
			}
		}
		for j, total := range totals {
			written := map[tape.ID]expr{}
			for run, row := range rows {
				written[run] = w.widen(fmt.Sprintf("%s[%d]", row, j))
			}
			w.lane = Int(j)
			clear(w.scalars) // they were read for another point
			w.accumulate(total, id, w.elements(uses, written)(in.Args[0]))
		}
	})
	w.linef("%s := [...]float64{%s}", name, strings.Join(totals, ", "))
	return name
}
