package tile

import (
	"slices"

	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/backend/tile/primitive"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A step is one call of a primitive.
type step struct {
	primitive.Call
	primitive int // in primitive.All
	plane     int // the output, when Dst is in primitive.Out
	ahead     int // how many numbers it prefetches for each panel

	// When loop is not 0, this step ends a loop of that many steps, which is
	// run once for each of Count elements.
	loop int

	skips int // it runs only when the count of elements done has none of these bits
}

// A compiler turns the Pair stage of a tape into steps. Until allocate has run,
// the Offset of a tile is its number, and no tile is used twice.
type compiler struct {
	layout
	norms bool // the jobs will have them
	steps []step
	tiles int

	chosen  map[tape.ID]choice
	scalars map[tape.ID]primitive.Operand // the values computed so far
	runs    map[tape.ID]primitive.Operand // the same for the runs of the current loop
}

// constants is how many uniform slots come before those of the schedule. They hold 0 and 1.
const constants = 2

// compile returns the steps for jobs with or without norms.
func compile(l layout, norms bool, results func(*compiler)) []step {
	c := &compiler{layout: l, norms: norms, chosen: map[tape.ID]choice{}, scalars: map[tape.ID]primitive.Operand{}}
	results(c)
	return c.steps
}

// planes adds the steps that write each output to its matrix.
func (c *compiler) planes() {
	for plane, out := range c.Outputs {
		// A pass whose value nothing else needs writes it straight to the result.
		in, value := c.Instrs[out.Value], c.value(out.Value)
		if c.Uses[out.Value] > 1 || in.Stage != tape.Pair || c.reduces(out.Value) {
			c.emit(primitive.Copy, value)
		}
		c.last().Dst, c.last().plane = primitive.Operand{Area: primitive.Out}, plane
	}
}

func (c *compiler) last() *step { return &c.steps[len(c.steps)-1] }

// reduces reports whether id takes a loop of its own. A guarded Add takes one over all the slots.
func (c *compiler) reduces(id tape.ID) bool {
	return c.Instrs[id].Op.Reduces() || c.norms && c.Guarded[id]
}

// value returns where a pass finds id, after adding the steps that compute it.
func (c *compiler) value(id tape.ID) primitive.Operand {
	in, known := c.Instrs[id], c.scalars
	if in.Run {
		known = c.runs
	}
	if at, ok := known[id]; ok {
		return at
	}
	switch {
	case in.Stage == tape.Left:
		c.emit(primitive.Repeat, c.input(id))
		c.last().Dst.Area = primitive.Spread
		known[id] = c.last().Dst
	case in.Stage != tape.Pair:
		known[id] = c.input(id)
	case in.Op.Reduces():
		known[id] = c.reduce(id)
	case c.reduces(id):
		first := []tape.ID{c.Slots[tape.Left].Values[0], c.Slots[tape.Right].Values[0]}
		known[id] = c.microKernel(named("sqdistShortcut"), first, 0, c.ySlots)
	default:
		known[id] = c.pass(id)
	}
	return known[id]
}

// place returns where a value from another stage starts.
func (c *compiler) place(id tape.ID) primitive.Operand {
	in, slot := c.Instrs[id], c.Places[id].At(c.dim, c.params)
	area, width := primitive.Y, c.width
	switch in.Stage {
	case tape.Uniform:
		area, slot = primitive.Uniform, slot+constants
	case tape.Left:
		area, width = primitive.X, primitive.Rows
	}
	at := primitive.Operand{Area: area, Offset: slot * width}
	if in.Run {
		at.Step = width
	}
	return at
}

// input returns the place of a value from another stage; for a run, of the loop's element.
func (c *compiler) input(id tape.ID) primitive.Operand {
	at := c.place(id)
	if c.Instrs[id].Run {
		at.Area += primitive.UniformElement - primitive.Uniform
	}
	return at
}

// pass computes id by element.
func (c *compiler) pass(id tape.ID) primitive.Operand {
	best, _ := c.choose(id)
	ids := best.args
	// In the tape's order, a long sum holds one tile and not one for each term.
	for _, arg := range slices.Sorted(slices.Values(ids)) {
		if c.Instrs[arg].Stage == tape.Pair {
			c.value(arg)
		}
	}
	args := make([]primitive.Operand, len(ids))
	for i, arg := range ids {
		args[i] = c.value(arg)
	}
	return c.emit(best.index, args...)
}

// reduce computes a sum or a product.
func (c *compiler) reduce(id tape.ID) primitive.Operand {
	in := c.Instrs[id]
	combine, first := schedule.Fold(in.Op)
	count, identity := in.Span.Len.At(c.dim, c.params), primitive.Operand{Area: primitive.Uniform, Offset: int(first) * c.width}
	if count == 0 {
		return identity
	}
	if best, ok := c.choose(id); ok {
		if c.norms && c.Guarded[id] {
			best.index = named(primitive.All[best.index].Name + "Shortcut")
		}
		return c.microKernel(best.index, best.args, 0, count)
	}
	c.hoist(c.Term(id))
	// Each level of a long sum takes in the one before, after so many elements.
	periods := []int{1}
	block, longest := schedule.Blocks(c.size, false)
	for ; in.Op == tape.Sum && count > longest && block < count; block *= 8 {
		periods = append(periods, block)
	}
	var levels []primitive.Operand
	for range periods {
		levels = append(levels, c.emit(primitive.Copy, identity))
	}
	total, start := levels[0], len(c.steps)
	c.fold(combine, in.Args[0], total)
	for i, level := range levels[1:] {
		c.emit(named("add"), level, levels[i])
		c.last().Dst, c.last().skips = level, periods[i+1]-1
		c.emit(primitive.Copy, identity)
		c.last().Dst, c.last().skips = levels[i], periods[i+1]-1
	}
	c.last().Count, c.last().loop = count, len(c.steps)-start
	for _, level := range levels[1:] {
		total = c.emit(named("add"), total, level)
	}
	return total
}

// fold adds the steps that take a term into its total.
func (c *compiler) fold(combine tape.Op, term tape.ID, total primitive.Operand) {
	best := c.chooseFold(combine, term)
	args := make([]primitive.Operand, len(best.args))
	for i, arg := range best.args {
		if args[i] = total; i != primitive.All[best.index].Args[1].Arg {
			args[i] = c.value(arg)
		}
	}
	c.emit(best.index, args...)
	c.last().Dst = total
}

// hoist computes the scalars of a loop that is about to start.
func (c *compiler) hoist(term schedule.Term) {
	for _, arg := range slices.Concat(term.Hoisted, term.Inputs) {
		if !c.Instrs[arg].Run {
			c.value(arg)
		}
	}
	c.runs = map[tape.ID]primitive.Operand{}
}

// microKernel sums the elements from lo to hi. Portable ones have no blocks of
// their own, so they get a long sum in halves.
func (c *compiler) microKernel(index int, ids []tape.ID, lo, hi int) primitive.Operand {
	if _, longest := schedule.Blocks(c.size, primitive.All[index].Args[0].Bare()); c.portable && hi-lo > longest {
		middle := lo + (hi-lo+longest)/(2*longest)*longest
		return c.emit(named("add"), c.microKernel(index, ids, lo, middle), c.microKernel(index, ids, middle, hi))
	}
	args := make([]primitive.Operand, len(ids))
	for j, id := range ids {
		args[j] = c.place(id)
		args[j].Offset += lo * args[j].Step
	}
	sum := c.emit(index, args...)
	c.last().Count, c.last().ahead = hi-lo, (hi-lo)*c.width/rt.AheadRatio
	if s := c.last(); slices.ContainsFunc(c.steps, func(s step) bool { return s.Prefetched > 0 }) {
		s.Rest = s.Count
	} else {
		s.Prefetched, s.Stint, s.Rest = primitive.Rows, s.Count/primitive.Rows, s.Count%primitive.Rows
	}
	return sum
}

// emit adds a step that writes a new tile.
func (c *compiler) emit(index int, args ...primitive.Operand) primitive.Operand {
	s := step{primitive: index}
	s.Dst = primitive.Operand{Area: primitive.Tiles, Offset: c.tiles}
	copy(s.Args[:], args)
	c.steps, c.tiles = append(c.steps, s), c.tiles+1
	return s.Dst
}
