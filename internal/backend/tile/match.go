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

// A choice is a primitive with its arguments.
type choice struct {
	index  int
	args   []tape.ID
	passes int // with those of the values that nothing else needs
}

// choose returns the primitive with which id takes the fewest passes.
// There is one for everything but a reduction.
func (c *compiler) choose(id tape.ID) (best choice, ok bool) {
	if best, ok = c.chosen[id]; ok {
		return best, true
	}
	for index, p := range primitive.All {
		if p.Op != c.Instrs[id].Op || p.Shortcut != rt.NoDistance || p.Total {
			continue
		}
		reduces := p.Op == tape.Sum
		for _, m := range c.matches(p.Formula, id, match{}, reduces) {
			if !reduces && !c.private(m, id) {
				continue
			}
			if passes := c.passes(m, id); !ok || passes < best.passes {
				best, ok = choice{index, m.arguments(p), passes}, true
				c.chosen[id] = best
			}
		}
	}
	return best, ok
}

// chooseFold is choose for combine(term, total), which is no instruction. The total is the root's second argument.
func (c *compiler) chooseFold(combine tape.Op, term tape.ID) (best choice) {
	for index, p := range primitive.All {
		if p.Op != combine || p.Total || p.Args[1].Op != tape.Load || p.Args[1].Uniform {
			continue
		}
		for _, m := range c.matches(p.Args[0], term, match{}, false) {
			_, taken := m[p.Args[1]]
			if taken || p.Args[0].Op != tape.Load && (c.Uses[term] > 1 || !c.private(m, term)) {
				continue
			}
			if passes := c.passes(m, -1); best.args == nil || passes < best.passes {
				best = choice{index, m.arguments(p), passes}
			}
		}
	}
	return best
}

// passes counts a value with several uses on its own, so a match that takes one in saves its passes.
func (c *compiler) passes(m match, root tape.ID) int {
	passes := 1
	for f, id := range m {
		in, shared := c.Instrs[id], c.Uses[id] > 1
		if id == root || in.Stage != tape.Pair || c.reduces(id) || shared == (f.Op == tape.Load) {
			continue
		}
		if own, _ := c.choose(id); shared {
			passes -= own.passes
		} else {
			passes += own.passes
		}
	}
	return passes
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
	case f.Op == tape.Const:
		return in.Op == tape.Const && in.Const == f.Const
	case f.Op != tape.Load:
		return f.Op == in.Op && in.Stage == tape.Pair && c.reduces(id) == f.Op.Reduces() &&
			(!f.Decays || c.Decays(id)) && (!f.Small || c.SmallPower(id))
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
		if f.Op.Arity() == 0 {
			continue
		}
		if slices.Contains(inner, id) {
			return false
		}
		inner = append(inner, id)
		for _, arg := range f.Args {
			if arg.Op.Arity() > 0 {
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
