package tile

import (
	"cmp"
	"slices"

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
}

// A compiler turns the Pair stage of a tape into steps. Until allocate has run,
// the Offset of a tile is its number, and no tile is used twice.
type compiler struct {
	*tape.Tape
	layout      *layout
	uses        []int
	nonpositive []bool
	steps       []step
	tiles       int

	shortcuts bool        // the jobs will have norms
	distance  rt.Distance // what the steps take them to be of

	scalars map[tape.ID]primitive.Operand // the values computed so far
	runs    map[tape.ID]primitive.Operand // the same for the runs of the current loop
}

// compile returns the steps of t and, with shortcuts, the distance whose norms they read, if any.
func compile(t *tape.Tape, l *layout, shortcuts bool) ([]step, rt.Distance) {
	c := &compiler{Tape: t, layout: l, shortcuts: shortcuts, nonpositive: t.Nonpositive(), uses: make([]int, len(t.Instrs)), scalars: map[tape.ID]primitive.Operand{}}
	for _, in := range t.Instrs {
		for _, arg := range in.Operands() {
			c.uses[arg]++
		}
	}
	for _, out := range t.Outputs {
		c.uses[out.Value]++
	}
	for plane, out := range t.Outputs {
		// A pass whose value nothing else needs writes it straight to the result.
		in, value := t.Instrs[out.Value], c.value(out.Value)
		if c.uses[out.Value] > 1 || in.Stage != tape.Pair || in.Op.Reduces() {
			c.emit(primitive.Copy, value)
		}
		c.last().Dst, c.last().plane = primitive.Operand{Area: primitive.Out}, plane
	}
	return c.steps, c.distance
}

func (c *compiler) last() *step { return &c.steps[len(c.steps)-1] }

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
	default:
		known[id] = c.pass(id)
	}
	return known[id]
}

// input returns the place of a value from another stage; for a run, of the loop's element.
func (c *compiler) input(id tape.ID) primitive.Operand {
	at := c.layout.places[id]
	if c.Instrs[id].Run {
		at.Area += primitive.UniformElement - primitive.Uniform
	}
	return at
}

// pass computes id by element.
func (c *compiler) pass(id tape.ID) primitive.Operand {
	index, ids, _ := c.choose(id)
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
	return c.emit(index, args...)
}

// reduce computes a sum or a product.
func (c *compiler) reduce(id tape.ID) primitive.Operand {
	in := c.Instrs[id]
	count, combine, identity := c.layout.length(in.Span.Len), tape.Add, c.layout.zero()
	if in.Op == tape.Prod {
		combine, identity = tape.Mul, c.layout.one()
	}
	if count == 0 {
		return identity
	}
	if index, args, ok := c.choose(id); ok {
		if total, ok := c.shortcut(index, args, count); ok {
			return total
		}
		return c.microKernel(index, args, count)
	}
	c.hoist(in.Args[0], map[tape.ID]bool{})
	c.runs = map[tape.ID]primitive.Operand{}
	total, start := c.emit(primitive.Copy, identity), len(c.steps)
	if term := c.Instrs[in.Args[0]]; in.Op == tape.Sum && term.Op == tape.Mul && c.uses[in.Args[0]] == 1 {
		c.emit(named("mulAdd"), c.value(term.Args[0]), c.value(term.Args[1]), total)
	} else {
		c.emit(named(combine.String()), total, c.value(in.Args[0]))
	}
	last := c.last()
	last.Dst, last.Count, last.loop = total, count, len(c.steps)-start
	return total
}

// hoist computes the scalars that a run reads, so that loops never nest.
func (c *compiler) hoist(id tape.ID, seen map[tape.ID]bool) {
	switch in := c.Instrs[id]; {
	case !in.Run:
		c.value(id)
	case in.Stage == tape.Pair && !seen[id]:
		seen[id] = true
		for _, arg := range in.Operands() {
			c.hoist(arg, seen)
		}
	}
}

func (c *compiler) microKernel(index int, ids []tape.ID, count int) (total primitive.Operand) {
	chunks := (count + c.layout.chunk - 1) / c.layout.chunk
	for i := range chunks {
		lo, hi := i*count/chunks, (i+1)*count/chunks
		args := make([]primitive.Operand, len(ids))
		for j, id := range ids {
			args[j] = c.layout.places[id]
			args[j].Offset += lo * args[j].Step
		}
		sum := c.emit(index, args...)
		c.last().Count, c.last().ahead = hi-lo, (hi-lo)*c.layout.width/rt.AheadRatio
		if i > 0 {
			sum = c.emit(named("add"), total, sum)
		}
		total = sum
	}
	return total
}

// shortcut computes a distance between all the slots in its cheaper form.
func (c *compiler) shortcut(index int, ids []tape.ID, count int) (total primitive.Operand, ok bool) {
	// A guard does not sum in chunks, so float32 sets it a limit.
	const longest = 1 << 14
	name := primitive.All[index].Name
	cheaper, guard := named(name+"Shortcut"), named(name+"Guard")
	if !c.shortcuts || guard < 0 || count < rt.ShortcutSlots || count > longest || count != c.layout.left.slots || count != c.layout.right.slots {
		return total, false
	}
	if c.distance = cmp.Or(c.distance, primitive.All[guard].Shortcut); c.distance != primitive.All[guard].Shortcut {
		return total, false
	}
	total = c.emit(guard, c.layout.places[ids[primitive.ArgX]], c.layout.places[ids[primitive.ArgY]], c.microKernel(cheaper, ids, count))
	c.last().Count = count
	return total, true
}

// emit adds a step that writes a new tile.
func (c *compiler) emit(index int, args ...primitive.Operand) primitive.Operand {
	s := step{primitive: index}
	s.Dst = primitive.Operand{Area: primitive.Tiles, Offset: c.tiles}
	copy(s.Args[:], args)
	c.steps, c.tiles = append(c.steps, s), c.tiles+1
	return s.Dst
}
