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
func (f *Func) allocate() (code []Instr, slots int) {
	f.dropUnused()
	f.code = f.Target.Lower(f, f.code)
	f.coalesce()
	f.tie()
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
		for _, arg := range in.Args {
			uses[arg]++
		}
	}
	return uses
}

// dropUnused drops the instructions whose results are unused, and returns the uses that are left.
func (f *Func) dropUnused() []int {
	uses := f.uses()
	dead := func(in Instr) bool { return in.Dst != 0 && uses[in.Dst] == 0 }
	for _, in := range slices.Backward(f.code) {
		if dead(in) {
			for _, arg := range in.Args {
				uses[arg]--
			}
		}
	}
	f.code = slices.DeleteFunc(f.code, dead)
	return uses
}

// coalesce computes a variable's new value in the variable's own register where it can.
func (f *Func) coalesce() {
	uses, writes := f.dropUnused(), make([]int, len(f.values))
	for _, in := range f.code {
		writes[in.Dst]++
	}
	for i, move := range f.code {
		if move.Op != OpMove || writes[move.Dst] == 1 {
			continue
		}
		src := move.Args[0]
		if uses[src] != 1 || writes[src] != 1 || f.values[src].constant != nil {
			continue
		}
		for j := i - 1; j >= 0 && !branches(f.code[j].Op); j-- {
			if in := &f.code[j]; in.Dst == src {
				in.Dst, f.code[i].Args = move.Dst, []Reg{move.Dst}
				break
			} else if in.Dst == move.Dst || slices.Contains(in.Args, move.Dst) {
				break
			}
		}
	}
	f.code = slices.DeleteFunc(f.code, func(in Instr) bool { return in.Op == OpMove && in.Dst == in.Args[0] })
}

// tie copies the argument that an instruction overwrites to where its result
// goes. The copy vanishes when that argument is not needed again.
func (f *Func) tie() {
	var code []Instr
	for _, in := range f.code {
		i, dst := f.Target.Overwrites(in.Op), in.Dst
		if i < 0 || in.Args[i] == dst {
			code = append(code, in)
			continue
		}
		if slices.Contains(in.Args, dst) {
			in.Dst = f.NewReg(f.values[dst].class)
		}
		if c := f.values[in.Args[i]].constant; c != nil { // a load is free where a copy would take a pipe
			in.Args[i] = f.NewReg(Vectors)
			f.values[in.Args[i]].constant = c
		}
		before, after := move(in.Dst, in.Args[i]), move(dst, in.Dst)
		before.weight, after.weight, in.Args[i] = in.weight, in.weight, in.Dst
		if code = append(code, before, in); in.Dst != dst {
			code = append(code, after)
		}
	}
	f.code = code
}

// withSpills returns the code with the copies that spilled values need.
func (f *Func) withSpills() []Instr {
	code := make([]Instr, 0, len(f.code))
	spilled := func(r Reg) bool { return f.values[r].spilled }
	brief := func(home Reg) Reg {
		r := f.NewReg(f.values[home].class)
		f.values[r].brief = true
		return r
	}
	for _, in := range f.code {
		home := in.Dst
		if in.Op == OpConstant && spilled(home) {
			continue
		}
		if in.Op == OpMove && !spilled(in.Args[0]) {
			code = append(code, in)
			continue
		}
		if spilled(home) {
			in.Dst = brief(home)
		}
		in.Args = slices.Clone(in.Args)
		inMemory := f.Target.InMemory(&in, spilled)
		for i, arg := range slices.Backward(in.Args) {
			switch {
			case !spilled(arg) || i == inMemory || in.Op == OpMove:
			case arg == home && i == f.Target.Overwrites(in.Op):
				in.Args[i] = in.Dst
				code = append(code, move(in.Dst, arg))
			default:
				in.Args[i] = brief(arg)
				code = append(code, move(in.Args[i], arg))
			}
		}
		if code = append(code, in); in.Dst != home {
			code = append(code, move(home, in.Dst))
		}
	}
	return code
}

// An interval is the stretch of code in which a register holds a value.
type interval struct {
	reg        Reg
	start, end int
	weight     float64 // how often it is read or written
}

// intervals returns those of all registers in code, by their starts.
func (f *Func) intervals(code []Instr) []*interval {
	var lives []*interval
	byReg, labels := make([]*interval, len(f.values)), map[string]int{}
	for at, in := range code {
		for _, r := range append(slices.Clip(in.Args), in.Dst) {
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
		if top, backward := labels[in.Text]; in.Op == OpLabel {
			labels[in.Text] = at
		} else if in.Op == OpRepeat && backward {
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
func (f *Func) assign(code []Instr, lives []*interval) bool {
	var holders [Classes][]*interval
	for c := range holders {
		holders[c] = make([]*interval, f.Target.RegisterFile[c])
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
		for _, arg := range code[live.start].Args {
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
