package tape

import "slices"

// Needed lists, in order, the instructions that some results rest on. It passes over the entries of tables.
func (b *Builder) Needed(results ...ID) (ids []ID) {
	live := make([]bool, len(b.instrs))
	for _, id := range results {
		live[id] = true
	}
	for id := len(live) - 1; id >= 0; id-- {
		if live[id] {
			ids = append(ids, ID(id))
			for _, arg := range b.instrs[id].Operands() {
				live[arg] = true
			}
		}
	}
	slices.Reverse(ids)
	return ids
}

// Rebuild returns new results, in which replace(id, args) stands for each
// instruction id. Args are what stands for its arguments.
func (b *Builder) Rebuild(results []ID, replace func(id ID, args []ID) ID) []ID {
	image := make([]ID, len(b.instrs))
	images := func(ids []ID) []ID {
		mapped := make([]ID, len(ids))
		for i, id := range ids {
			mapped[i] = image[id]
		}
		return mapped
	}
	for _, id := range b.Needed(results...) {
		image[id] = replace(id, images(b.instrs[id].Operands()))
	}
	return images(results)
}

// With returns the instruction id with other arguments, which leave its stage, shape and sign as they are.
func (b *Builder) With(id ID, args ...ID) ID {
	in := b.instrs[id]
	if slices.Equal(args, in.Operands()) {
		return id
	}
	copy(in.Args[:], args)
	return b.intern(in, b.nonnegative[id])
}

// Entries returns the scalars in the table that a Load reads.
func (b *Builder) Entries(load Instr) []ID { return b.tables[load.Source.Index] }
