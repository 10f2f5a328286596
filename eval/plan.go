package eval

import (
	"slices"
	"sync/atomic"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/tape"
)

// A cache holds what was compiled so far. Reading takes no lock.
type cache struct {
	entries atomic.Pointer[[]entry]
}

type entry struct {
	options lower.Options
	value   any // one of several generic types, which lookup tells apart
}

// cacheSize bounds the memory of a kernel that meets many numbers of columns.
const cacheSize = 32

func lookup[V any](c *cache, o lower.Options, fits func(V) bool) (none V, ok bool) {
	if entries := c.entries.Load(); entries != nil {
		for _, e := range *entries {
			if v, ok := e.value.(V); ok && e.options == o && (fits == nil || fits(v)) {
				return v, true
			}
		}
	}
	return none, false
}

// add may lose one of two entries added at once, which is then compiled again.
func (c *cache) add(o lower.Options, value any) {
	entries := []entry{{o, value}}
	if old := c.entries.Load(); old != nil {
		entries = append(entries, (*old)[:min(len(*old), cacheSize-1)]...)
	}
	c.entries.Store(&entries)
}

// A plan is a tape, with the parameters that it was lowered for and the code made from it.
type plan[Code any] struct {
	tape   *tape.Tape
	params []ast.Param
	code   Code
}

// planFor returns a plan that is right for the values of k.
func planFor[Code any](k *Kernel, o lower.Options, compile func(*tape.Tape) (Code, error)) (*plan[Code], error) {
	if p, ok := lookup(k.plans, o, func(p *plan[Code]) bool { return p.fits(k.params, o) && p.tape.Suits(k.values) }); ok {
		return p, nil
	}
	t, err := lower.Kernel(k.program, o)
	if err != nil {
		return nil, err
	}
	code, err := compile(t)
	if err != nil {
		return nil, err
	}
	p := &plan[Code]{t, k.params, code}
	k.plans.add(o, p)
	return p, nil
}

func (p *plan[Code]) fits(params []ast.Param, o lower.Options) bool {
	return slices.EqualFunc(p.params, params, func(was, is ast.Param) bool {
		if slices.Equal(was.Value, is.Value) && was.Vector == is.Vector {
			return true
		}
		safe := is.Vector || is.Value[0] == 0 || lower.InSafeRange(is.Value[0], o.Float32)
		return safe && !slices.Contains(p.tape.Baked, is.Name) && is.Sign <= was.Sign &&
			is.Vector == was.Vector && len(is.Value) == len(was.Value)
	})
}

// A bound is code for the values of one kernel, with the tape that it came from.
type bound[Code any] struct {
	code Code
	tape *tape.Tape
}

// boundFor returns the code that suits some points. What compile makes is shared by the copies of k that
// have other values, and what bind makes of that is not. Only if the tape is lenient are the points looked at.
func boundFor[Shared, Code any](k *Kernel, o lower.Options, extreme func() bool, compile func(*tape.Tape) (Shared, error), bind func(Shared) (Code, error)) (bound[Code], error) {
	b, ok := lookup[bound[Code]](&k.bound, o, nil)
	if !ok {
		p, err := planFor(k, o, compile)
		if err != nil {
			return b, err
		}
		if b.code, err = bind(p.code); err != nil {
			return b, err
		}
		b.tape = p.tape
		k.bound.add(o, b)
	}
	if o.Careful = true; b.tape.Lenient && extreme() {
		return boundFor(k, o, extreme, compile, bind)
	}
	return b, nil
}

func asTape(t *tape.Tape) (*tape.Tape, error) { return t, nil }

// always is for points that are known to be extreme.
func always() bool { return true }
