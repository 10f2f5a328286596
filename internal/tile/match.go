package tile

import (
	"maps"
	"slices"

	"github.com/kexpr/kexpr/internal/tape"
	"github.com/kexpr/kexpr/internal/tile/primitive"
)

// A match pairs the parts of a primitive's formula with instructions.
type match map[*primitive.Formula]tape.ID

// choose returns the first primitive that computes id, and its arguments.
// There is one for everything but a reduction.
func (c *compiler) choose(id tape.ID) (index int, args []tape.ID, ok bool) {
	for index, p := range primitive.All {
		if p.Op != c.Instrs[id].Op {
			continue
		}
		reduces := p.Op == tape.Sum
		for _, m := range c.matches(p.Formula, id, match{}, reduces) {
			if !reduces && !c.private(m, id) {
				continue
			}
			args = make([]tape.ID, p.Arity())
			for f, id := range m {
				if f.Op == tape.Load {
					args[f.Arg] = id
				}
			}
			return index, args, true
		}
	}
	return 0, nil, false
}

// matches returns every way to extend m so that f is id.
func (c *compiler) matches(f *primitive.Formula, id tape.ID, m match, reduces bool) []match {
	in := c.Instrs[id]
	if bound, seen := m[f]; seen {
		if bound != id {
			return nil
		}
		return []match{m}
	}
	if f.Op == tape.Load && reduces && !feeds(in, f.Arg) || f.Op != tape.Load && (f.Op != in.Op || in.Stage != tape.Pair) {
		return nil
	}
	m = maps.Clone(m)
	m[f] = id
	orders := [][]tape.ID{in.Operands()}
	if commutes := f.Op == tape.Add || f.Op == tape.Mul || reduces && len(f.Args) == 2; commutes && in.Args[0] != in.Args[1] {
		orders = append(orders, []tape.ID{in.Args[1], in.Args[0]})
	}
	var all []match
	for _, order := range orders {
		partial := []match{m}
		for i, arg := range f.Args {
			var next []match
			for _, m := range partial {
				next = append(next, c.matches(arg, order[i], m, reduces)...)
			}
			partial = next
		}
		all = append(all, partial...)
	}
	return all
}

// feeds reports whether a micro-kernel can read in as its argument arg.
func feeds(in tape.Instr, arg int) bool {
	switch arg {
	case primitive.ArgX:
		return in.Stage == tape.Left && in.Run
	case primitive.ArgY:
		return in.Stage == tape.Right && in.Run
	}
	return in.Stage == tape.Uniform
}

// private reports whether nothing outside m needs a value between its root and
// its arguments, and whether all of those are runs or none is.
func (c *compiler) private(m match, root tape.ID) bool {
	var inner []tape.ID
	inside := map[tape.ID]int{}
	for f, id := range m {
		if f.Op == tape.Load {
			continue
		}
		if slices.Contains(inner, id) {
			return false
		}
		inner = append(inner, id)
		for _, arg := range f.Args {
			if arg.Op != tape.Load {
				inside[m[arg]]++
			}
		}
	}
	return !slices.ContainsFunc(inner, func(id tape.ID) bool {
		return id != root && (inside[id] != c.uses[id] || c.Instrs[id].Run != c.Instrs[root].Run)
	})
}

// plain returns the pass that does op alone.
func plain(op tape.Op) int {
	return slices.IndexFunc(primitive.All, func(p primitive.Primitive) bool {
		return p.Op == op && !slices.ContainsFunc(p.Args, func(f *primitive.Formula) bool { return f.Op != tape.Load })
	})
}
