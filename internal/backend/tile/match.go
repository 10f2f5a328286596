package tile

import (
	"maps"
	"slices"

	"github.com/kexpr/kexpr/internal/backend/tile/primitive"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A match pairs the parts of a primitive's formula with instructions.
type match map[*primitive.Formula]tape.ID

// choose returns the first primitive that computes id, and its arguments.
// There is one for everything but a reduction.
func (c *compiler) choose(id tape.ID) (index int, args []tape.ID, ok bool) {
	for index, p := range primitive.All {
		if p.Op != c.Instrs[id].Op || p.Shortcut != rt.NoDistance || p.Total {
			continue
		}
		reduces := p.Op == tape.Sum
		for _, m := range c.matches(p.Formula, id, match{}, reduces) {
			if !reduces && !c.private(m, id) {
				continue
			}
			return index, m.arguments(p), true
		}
	}
	return 0, nil, false
}

func (m match) arguments(p primitive.Primitive) []tape.ID {
	args := make([]tape.ID, p.Arity())
	for f, id := range m {
		if f.Op == tape.Load {
			args[f.Arg] = id
		}
	}
	return args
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
	if !c.fits(f, id, reduces) {
		return nil
	}
	m = maps.Clone(m)
	m[f] = id
	orders := [][]tape.ID{in.Operands()}
	if (f.Op.Commutes() || reduces && f.Op == tape.Sub) && in.Args[0] != in.Args[1] {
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

// fits reports whether id can be the root of f.
func (c *compiler) fits(f *primitive.Formula, id tape.ID, reduces bool) bool {
	switch in := c.Instrs[id]; {
	case f.Op != tape.Load:
		return f.Op == in.Op && in.Stage == tape.Pair && (!f.Decays || c.Decays(id)) && (!f.Small || c.SmallPower(id))
	case f.Uniform:
		return in.Stage == tape.Uniform
	case reduces:
		return in.Run && in.Stage == [...]tape.Stage{primitive.ArgX: tape.Left, primitive.ArgY: tape.Right}[f.Arg]
	}
	return true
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
		return id != root && (inside[id] != c.Uses[id] || c.Instrs[id].Run != c.Instrs[root].Run)
	})
}

func named(name string) int {
	return slices.IndexFunc(primitive.All, func(p primitive.Primitive) bool { return p.Name == name })
}
