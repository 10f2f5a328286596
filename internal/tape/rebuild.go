package tape

import (
	"cmp"
	"slices"
)

// Needed lists the instructions that some results rest on, each after its arguments. One that
// Rebuild made stands where the one that it replaced did, so that few values are alive at once.
func (b *Builder) Needed(results ...ID) []ID {
	ids := b.reached(results)
	slices.SortFunc(ids, func(u, v ID) int { return cmp.Or(cmp.Compare(b.place(u), b.place(v)), cmp.Compare(u, v)) })
	return b.reached(ids)
}

// reached lists the roots in order, each after what it reads.
func (b *Builder) reached(roots []ID) (ids []ID) {
	seen := make([]bool, len(b.instrs))
	var visit func(id ID)
	visit = func(id ID) {
		if !seen[id] {
			seen[id] = true
			for _, arg := range needs(b.instrs[id], b.tables) {
				visit(arg)
			}
			ids = append(ids, id)
		}
	}
	for _, id := range roots {
		visit(id)
	}
	return ids
}

func (b *Builder) place(id ID) ID {
	if place, ok := b.places[id]; ok {
		return place
	}
	return id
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
		made := ID(len(b.instrs))
		for image[id] = replace(id, images(b.instrs[id].Operands())); int(made) < len(b.instrs); made++ {
			b.places[made] = b.place(id)
		}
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
