// Package gofunc writes the instructions of a tape as the bodies of Go
// functions that read like the formula: a value that is used once stays inside
// its expression, and reductions that can share a loop do.
//
// The code allocates nothing. It computes in float64 whatever its slices hold,
// and calls the run time as package rt.
package gofunc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/tape"
)

// A Scope says how code refers to the inputs of a tape. The points are x and y.
type Scope struct {
	Tape    *tape.Tape
	Float32 bool     // inputs and results are float32
	Dim     string   // the number of columns, when the tape does not know it
	Params  []string // each of Tape.Params
}

// A Result is a value that a function stores or returns.
type Result struct {
	Value tape.ID
	Slice string // where to store it; "" to return it
	At    Index  // the place of its first element in Slice
	Add   bool   // add it to what is there
}

// Body returns statements that compute the results, of which only the last may be returned.
func (s Scope) Body(results ...Result) string {
	w := newWriter(s)
	w.results(results)
	return w.String()
}

// Value returns a float64 expression for a scalar, and statements that must come before it.
func (s Scope) Value(id tape.ID) (statements, expression string) {
	w := newWriter(s)
	w.plan(id)
	expression = w.scalar(id).text
	return w.String(), expression
}

// Pack returns statements that store the slots of a stage in slice, or "" if
// they are the point's first coordinates.
func (s Scope) Pack(slice string, stage tape.Stage) string {
	w := newWriter(s)
	if slots := w.schedule.Slots[stage]; !slots.Coordinates {
		var results []Result
		for _, id := range slots.Values {
			results = append(results, Result{Value: id, Slice: slice, At: s.place(w.schedule.Places[id])})
		}
		w.results(results)
	}
	return w.String()
}

// Slots returns how many a stage has.
func (s Scope) Slots(stage tape.Stage) Index { return s.place(schedule.New(s.Tape).Slots[stage].Size) }

// Metric returns the uniform slot at which the weights of the tape's guarded distance start.
func (s Scope) Metric() Index {
	plan := schedule.New(s.Tape)
	return s.place(plan.Places[plan.Metric])
}

// A writer writes one function.
type writer struct {
	Scope
	strings.Builder
	schedule *schedule.Schedule

	panel bool             // all but the Pair stage is read from slots, not computed
	lane  Index            // which point of a panel y stands for
	round map[tape.ID]bool // products that must not be fused

	rounded   string // the first of those products
	explained bool   // by a comment

	levels  map[tape.ID]int  // of each value that is needed: how many loops must run before it is known
	uses    map[tape.ID]int  // of each scalar
	waiting []sink           // what loops have yet to compute
	scalars map[tape.ID]expr // those that are written
	tables  map[int]string   // the names of those that are declared
	taken   map[string]int   // names in scope, with the last number that was put after each
}

// A sink ends a run. It is a reduction, or a result that is stored by element.
type sink struct {
	run       tape.ID
	reduction tape.ID
	result    *Result
}

func newWriter(s Scope) *writer {
	plan := schedule.New(s.Tape)
	return &writer{
		Scope: s, schedule: plan, round: unfusable(plan),
		levels: map[tape.ID]int{}, uses: map[tape.ID]int{}, scalars: map[tape.ID]expr{},
		tables: map[int]string{}, taken: map[string]int{},
	}
}

func (w *writer) linef(format string, args ...any) {
	line := fmt.Sprintf(format+"\n", args...)
	if w.rounded != "" && !w.explained && strings.Contains(line, w.rounded) {
		w.WriteString("// A conversion keeps the compiler from fusing a product into a sum.\n")
		w.explained = true
	}
	w.WriteString(line)
}

func (w *writer) results(results []Result) {
	for _, r := range results {
		w.plan(r.Value)
		if w.uses[r.Value]++; w.Tape.Instrs[r.Value].Run {
			w.waiting = append(w.waiting, sink{run: r.Value, result: &r})
		}
	}
	for _, r := range results {
		if !w.Tape.Instrs[r.Value].Run {
			w.store(r, r.At, w.scalar(r.Value))
		} else if slices.ContainsFunc(w.waiting, func(s sink) bool { return s.result != nil && s.run == r.Value }) {
			w.loop(r.Value)
		}
	}
}

func (w *writer) store(r Result, at Index, value expr) {
	switch text := w.narrow(value); {
	case r.Slice == "":
		w.linef("return %s", text)
	case r.Add:
		w.linef("%s[%v] += %s", r.Slice, at, text)
	default:
		w.linef("%s[%v] = %s", r.Slice, at, text)
	}
}

// needs returns the values that must be known to compute id.
func (w *writer) needs(id tape.ID) []tape.ID {
	_, written := w.scalars[id]
	switch in := w.Tape.Instrs[id]; {
	case w.packed(id) || written:
		return nil
	case in.Op == tape.Load && in.Source.Kind == tape.FromTable:
		return w.Tape.Tables[in.Source.Index]
	default:
		return in.Operands()
	}
}

// plan finds what id needs, and returns its level.
func (w *writer) plan(id tape.ID) int {
	level, planned := w.levels[id]
	if planned {
		return level
	}
	in, needs := w.Tape.Instrs[id], w.needs(id)
	for _, arg := range needs {
		level = max(level, w.plan(arg))
		if w.uses[arg]++; in.Run && in.Op != tape.Load {
			w.uses[arg]++ // a loop uses it again and again
		}
	}
	if in.Op.Reduces() && len(needs) > 0 {
		level++
		w.waiting = append(w.waiting, sink{run: in.Args[0], reduction: id})
	}
	w.levels[id] = level
	return level
}

// scalar writes what id needs, and returns an expression for it.
func (w *writer) scalar(id tape.ID) expr {
	if e, ok := w.scalars[id]; ok {
		return e
	}
	if in := w.Tape.Instrs[id]; in.Op.Reduces() && len(w.needs(id)) > 0 {
		w.loop(in.Args[0])
	} else {
		w.scalars[id] = w.value(id, Index{}, w.uses[id], w.scalar)
	}
	return w.scalars[id]
}

// lineWidth is how long the arguments of one operation may be together.
const lineWidth = 64

// value returns an expression for id, or for the given element of it. It
// declares a variable if there are several uses.
func (w *writer) value(id tape.ID, element Index, uses int, operand func(tape.ID) expr) expr {
	if e, ok := w.leaf(id, element); ok {
		return e
	}
	in := w.Tape.Instrs[id]
	args, width := make([]expr, in.Op.Arity()), 0
	for i, arg := range in.Operands() {
		args[i] = operand(arg)
		width += len(args[i].text)
	}
	// Go would work out constants exactly, and refuse 1/0 or an overflow.
	if !slices.ContainsFunc(args, func(e expr) bool { return !e.constant }) {
		args[0] = w.declare(in.Args[0], args[0])
	}
	if longest := slices.MaxFunc(args, func(a, b expr) int { return len(a.text) - len(b.text) }); width > lineWidth {
		i := slices.Index(args, longest)
		args[i] = w.declare(in.Args[i], longest)
	}
	e := apply(in.Op, args)
	if w.round[id] {
		e = call("float64", e)
		w.rounded = cmp.Or(w.rounded, e.text)
	}
	if uses > 1 {
		return w.declare(id, e)
	}
	return e
}

func (w *writer) declare(id tape.ID, e expr) expr {
	name := w.fresh(w.name(id))
	if e.constant && !strings.ContainsAny(e.text, ".e") {
		e.text += ".0"
	}
	w.linef("%s := %s", name, e.text)
	return atom(name)
}

// leaf returns an expression for id if it takes no arithmetic.
func (w *writer) leaf(id tape.ID, element Index) (e expr, ok bool) {
	in := w.Tape.Instrs[id]
	switch {
	case in.Op == tape.Const:
		return number(in.Const), true
	case w.packed(id):
		return w.widen(w.slot(id, element)), true
	case in.Op == tape.Count && in.Span.Len.Known():
		return number(float64(in.Span.Len.Const)), true
	case in.Op == tape.Count:
		return call("float64", atom(w.Index(in.Span.Len).String())), true
	case in.Op != tape.Load:
		return expr{}, false
	}
	at := element.Plus(w.Index(in.Span.Start))
	switch {
	case in.Source.Kind == tape.FromTable:
		return atom(fmt.Sprintf("%s[%v]", w.table(in.Source.Index), at)), true
	case in.Source.Kind == tape.FromParam && !w.Tape.Params[in.Source.Index].Vector:
		return w.widen(w.source(in.Source)), true
	}
	return w.widen(fmt.Sprintf("%s[%v]", w.source(in.Source), at)), true
}

func (w *writer) source(s tape.Source) string {
	switch s.Kind {
	case tape.FromX:
		return "x"
	case tape.FromY:
		return "y"
	}
	return w.Params[s.Index]
}

// table declares a vector that the program writes out, and returns its name.
func (w *writer) table(index int) string {
	if w.tables[index] == "" {
		var entries []string
		for _, id := range w.Tape.Tables[index] {
			entries = append(entries, w.scalar(id).text)
		}
		w.tables[index] = w.fresh("vector")
		w.linef("%s := [...]float64{%s}", w.tables[index], List(entries))
	}
	return w.tables[index]
}

// unfusable finds the products that the compiler could fuse into an addition
// or subtraction, on arm64 for one, where the schedule does not allow it. It
// fuses across statements too; only a conversion stops it.
func unfusable(t *schedule.Schedule) map[tape.ID]bool {
	round := map[tape.ID]bool{}
	for _, in := range t.Instrs {
		if in.Op != tape.Add && in.Op != tape.Sub && in.Op != tape.Sum {
			continue
		}
		mayFuse := true
		for _, arg := range in.Operands() {
			product := arg
			for t.Instrs[product].Op == tape.Neg {
				product = t.Instrs[product].Args[0]
			}
			switch {
			case t.Instrs[product].Op != tape.Mul:
			case mayFuse && t.Fuses[arg]:
				mayFuse = !in.Run // of two, the compiler might not pick the same for each point of a panel
			default:
				round[product] = true
			}
		}
	}
	return round
}
