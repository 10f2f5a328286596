package gofunc

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/internal/backend/schedule"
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
	w.panel = true
	reduced := map[tape.ID]expr{}
	for _, id := range w.schedule.Reductions() {
		if w.light(w.schedule.Term(id)) {
			reduced[id] = atom(w.reduceAcross(id) + "[j]")
		}
	}
	w.lane, w.scalars = Variable("j"), reduced
	w.linef("for j := range out {")
	w.results([]Result{{Value: s.Tape.Outputs[0].Value, Slice: "out", At: w.lane}})
	w.linef("}")
	return w.String()
}

// packed reports whether id is read from a slot.
func (w *writer) packed(id tape.ID) bool { return w.panel && w.Tape.Instrs[id].Stage != tape.Pair }

// slot returns an expression for an element of a packed value.
func (w *writer) slot(id tape.ID, element Index) string {
	stage, at := w.Tape.Instrs[id].Stage, element.Plus(w.place(w.schedule.Places[id]))
	if stage == tape.Right {
		at = at.Times(PanelWidth).Plus(w.lane)
	}
	return fmt.Sprintf("%s[%v]", [...]string{tape.Uniform: "u", tape.Left: "x", tape.Right: "y"}[stage], at)
}

// light reports whether a term takes only a few instructions on packed values,
// so that the latency of the sum would be what limits its loop.
func (w *writer) light(t schedule.Term) bool {
	const most = 8
	calls := func(id tape.ID) bool { return w.Tape.Instrs[id].Op.Cost() > tape.Div.Cost() }
	return len(t.Body) <= most && t.Hoisted == nil && !slices.ContainsFunc(t.Body, calls)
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
	sums := totals
	if in.Op == tape.Prod {
		sums = nil
	}
	w.sumInBlocks(w.Index(in.Span.Len).String(), in.Span.Len, sums, func() {
		// One bounds check for each slot of the panel, not one for each point.
		rows := map[tape.ID]string{}
		for _, run := range slices.Sorted(maps.Keys(uses)) {
			if w.Tape.Instrs[run].Stage == tape.Right {
				rows[run] = w.fresh("ys")
				w.linef("%s := (*[%d]%s)(y[%v:])", rows[run], PanelWidth, w.Type(), counter.Plus(w.place(w.schedule.Places[run])).Times(PanelWidth))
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
