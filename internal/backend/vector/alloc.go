package vector

import (
	"cmp"
	"slices"
)

// Registers are allocated by linear scan. A value has one place for its whole
// life, so branches and loops need no repair where they join; a spilled one is
// a memory operand where the instruction allows that, and is copied elsewhere.

// allocate gives every value a place. It returns the code with its spills, and
// the number of stack slots.
func (f *Func) allocate() (code []instr, slots int) {
	f.coalesce()
	for r, uses := range f.uses() {
		// A register pays only for a constant that is used often.
		f.values[r].spilled = f.values[r].constant != nil && uses < keptConstantUses
	}
	for {
		code = f.withSpills()
		if lives := f.intervals(code); f.assign(code, lives) {
			return code, f.assignSlots(lives)
		}
	}
}

const keptConstantUses = 4

func (f *Func) uses() []int {
	uses := make([]int, len(f.values))
	for _, in := range f.code {
		for _, arg := range in.args {
			uses[arg]++
		}
	}
	return uses
}

// coalesce drops instructions whose results are unused, and computes a
// variable's new value in the variable's own register where it can.
func (f *Func) coalesce() {
	uses := f.uses()
	dead := func(in instr) bool { return in.dst != 0 && uses[in.dst] == 0 }
	for _, in := range slices.Backward(f.code) {
		if dead(in) {
			for _, arg := range in.args {
				uses[arg]--
			}
		}
	}
	f.code = slices.DeleteFunc(f.code, dead)

	writes := make([]int, len(f.values))
	for _, in := range f.code {
		writes[in.dst]++
	}
	for i, move := range f.code {
		if !move.op.moves() || writes[move.dst] == 1 {
			continue
		}
		src := move.args[0]
		if uses[src] != 1 || writes[src] != 1 || f.values[src].constant != nil {
			continue
		}
		for j := i - 1; j >= 0 && !f.code[j].op.branches(); j-- {
			if in := &f.code[j]; in.dst == src {
				in.dst, f.code[i].args = move.dst, []reg{move.dst}
				break
			} else if in.dst == move.dst || slices.Contains(in.args, move.dst) {
				break
			}
		}
	}
	f.code = slices.DeleteFunc(f.code, func(in instr) bool { return in.op.moves() && in.dst == in.args[0] })
}

func (op opcode) moves() bool    { return opMove <= op && op <= opMoveMask }
func (op opcode) branches() bool { return opLabel <= op && op <= opJumpNonzero }

var moveOf = [classes]opcode{integers: opMoveInt, vectors: opMove, predicates: opMoveMask}

// withSpills returns the code with the copies that spilled values need.
func (f *Func) withSpills() []instr {
	code := make([]instr, 0, len(f.code))
	move := func(dst, src reg) {
		code = append(code, instr{op: moveOf[f.values[dst].class], dst: dst, args: []reg{src}})
	}
	brief := func(r reg) reg { return f.newReg(value{class: f.values[r].class, brief: true}) }
	for _, in := range f.code {
		home := in.dst
		if in.op == opConstant && f.values[home].spilled {
			continue
		}
		if in.op.moves() && !f.values[in.args[0]].spilled {
			code = append(code, in)
			continue
		}
		if f.values[home].spilled {
			in.dst = brief(home)
		}
		in.args = slices.Clone(in.args)
		rule, inMemory := f.Target.table[in.op].memory, false
		if rule == eitherInMemory && f.values[in.args[0]].spilled {
			slices.Reverse(in.args)
		}
		for i, arg := range slices.Backward(in.args) {
			switch {
			case !f.values[arg].spilled:
			case !inMemory && rule.allows(i, len(in.args)):
				inMemory = true
			case arg == home && i == 0 && in.op.inPlace():
				in.args[i] = in.dst
				move(in.dst, arg)
			default:
				in.args[i] = brief(arg)
				move(in.args[i], arg)
			}
		}
		if code = append(code, in); in.dst != home {
			move(home, in.dst)
		}
	}
	return code
}

func (op opcode) inPlace() bool { return op == opLookup || op == opAdvance || op == opCountDown }

func (rule memoryRule) allows(arg, args int) bool {
	if rule == secondInMemory {
		return arg == 1
	}
	return rule == anyInMemory || rule != noMemory && arg == args-1
}

// An interval is the stretch of code in which a register holds a value.
type interval struct {
	reg        reg
	start, end int
	weight     float64 // how often it is read or written
}

// intervals returns those of all registers in code, by their starts.
func (f *Func) intervals(code []instr) []*interval {
	var lives []*interval
	byReg, labels := make([]*interval, len(f.values)), map[string]int{}
	for at, in := range code {
		for _, r := range append(slices.Clip(in.args), in.dst) {
			if r == 0 {
				continue
			}
			if byReg[r] == nil {
				byReg[r] = &interval{reg: r, start: at}
				lives = append(lives, byReg[r])
			}
			byReg[r].end = at
			byReg[r].weight += in.weight
		}
		if top, backward := labels[in.text]; in.op == opLabel {
			labels[in.text] = at
		} else if in.op == opJumpNonzero && backward {
			// What enters a loop from outside must last until its final turn.
			for _, live := range lives {
				if live.start < top && live.end > top {
					live.end = at
				}
			}
		}
	}
	return lives
}

// assign gives registers to the values that are not spilled. Where they run
// out it spills more, and reports false: those need copies, and another try.
func (f *Func) assign(code []instr, lives []*interval) bool {
	var holders [classes][]*interval
	for c := range holders {
		holders[c] = make([]*interval, len(f.Target.registers[c]))
	}
	fits := true
	for _, live := range lives {
		v := &f.values[live.reg]
		if v.spilled {
			continue
		}
		held := holders[v.class]
		free := func(holder *interval) bool { return holder == nil || holder.end <= live.start }
		v.place = slices.IndexFunc(held, free)
		// Taking over an argument's register saves a move.
		for _, arg := range code[live.start].args {
			if a := f.values[arg]; arg != 0 && a.class == v.class && !a.spilled && free(held[a.place]) {
				v.place = a.place
			}
		}
		if v.place < 0 {
			victim := slices.MinFunc(append(slices.Clip(held), live), func(a, b *interval) int {
				return cmp.Compare(f.spillCost(a), f.spillCost(b))
			})
			fits, f.values[victim.reg].spilled = false, true
			if victim == live {
				continue
			}
			v.place = f.values[victim.reg].place
		}
		held[v.place] = live
	}
	return fits
}

// spillCost weighs the memory accesses that spilling adds against the room it makes.
func (f *Func) spillCost(live *interval) float64 {
	cost := live.weight / float64(live.end-live.start+1)
	switch v := f.values[live.reg]; {
	case v.brief:
		return 1e300
	case v.constant != nil:
		return cost / 8 // nothing to store, and nothing to wait for
	}
	return cost
}

// assignSlots gives stack slots to spilled values, and returns how many it took.
func (f *Func) assignSlots(lives []*interval) int {
	var ends []int
	for _, live := range lives {
		if v := &f.values[live.reg]; v.spilled && v.constant == nil {
			if v.place = slices.IndexFunc(ends, func(end int) bool { return end < live.start }); v.place < 0 {
				v.place, ends = len(ends), append(ends, 0)
			}
			ends[v.place] = live.end
		}
	}
	return len(ends)
}
