package vector

import "github.com/kexpr/kexpr/internal/tape"

// blocksInGroup is how many blocks of a long sum are added up plainly.
const blocksInGroup = 8

// LongSum is Loop for a body that adds to the variable sums, where n is at least 1.
// It sets the sums aside after every so many turns, a power of two, and adds
// groups of those blocks with compensation. So the rounding error is that of one
// block and one group, however long the loop is. Blocks are counted from the end.
func (f *Func) LongSum(name string, n Int, block int, sums Vec, body func()) {
	group, total, left := f.Zeros(len(sums)), f.Zeros(len(sums)), f.Cursor(n)
	each := func(do func(sum, group, total Vec)) {
		for i := range sums { // one by one, since few registers are free
			do(sums[i:i+1], group[i:i+1], total[i:i+1])
		}
	}
	every := func(turns int, odds float64, do func()) {
		f.branch(HasBits(f.Linear(left, 1, -1), turns-1), "full", 1-odds, func() {}, do)
	}
	f.loop(name, left, func() {
		body()
		every(block, 1.0/256, func() {
			f.If(Differs(left, 1), func() {
				each(func(sum, group, _ Vec) {
					f.Set(group, f.Add(sum, group))
					f.Set(sum, f.Zeros(1))
				})
				every(block*blocksInGroup, 1.0/blocksInGroup, func() { each(f.carry) })
			}, nil)
		})
	})
	each(func(sum, group, total Vec) { f.Set(sum, f.Add(f.Add(sum, group), total)) })
}

// carry adds group to total, and leaves in it what that rounded away.
func (f *Func) carry(_, group, total Vec) {
	next := f.Add(total, group)
	lost := f.Sub(group, f.Sub(next, total))
	f.Set(group, f.Apply(tape.Select, f.Sub(lost, lost), f.Const(1), lost, f.Const(0))) // an infinite sum loses nothing
	f.Set(total, next)
}
