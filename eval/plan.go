package eval

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/backend/tile"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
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

// An engine computes matrices for one number of columns.
type engine[T rt.Float] struct {
	*rt.Kernel[T]
	kernel *Kernel
	tape   *tape.Tape
}

// engineFor returns the engine for the kernel's value and, with grad, its derivatives.
func engineFor[T rt.Float](k *Kernel, dim int, grad bool) (*engine[T], error) {
	_, single := any(T(0)).(float32)
	o := lower.Options{Dim: dim, Float32: single, Grad: grad, Unroll: grad, Symmetry: true}
	if e, ok := lookup[*engine[T]](&k.bound, o, nil); ok {
		return e, nil
	}
	p, err := planFor(k, o, func(t *tape.Tape) (*tile.Program[T], error) {
		return tile.Compile[T](t, dim, k.values, rt.Active)
	})
	if err != nil {
		return nil, err
	}
	bound, err := p.code.Bind(k.values)
	if err != nil {
		return nil, err
	}
	bound.Threads = k.threads
	e := &engine[T]{bound, k, p.tape}
	k.bound.add(o, e)
	return e, nil
}

// A weigher computes weighted sums of the derivatives for one number of columns.
type weigher struct {
	*tile.Gradient
	tape *tape.Tape
}

func weigherFor(k *Kernel, dim int) (*weigher, error) {
	o := lower.Options{Dim: dim, Grad: true, Symmetry: true}
	if e, ok := lookup[*weigher](&k.bound, o, nil); ok {
		return e, nil
	}
	p, err := planFor(k, o, func(t *tape.Tape) (*tile.Weighted, error) {
		return tile.CompileWeighted(t, dim, k.values, rt.Active)
	})
	if err != nil {
		return nil, err
	}
	bound, err := p.code.Bind(k.values)
	if err != nil {
		return nil, err
	}
	bound.Threads = k.threads
	e := &weigher{bound, p.tape}
	k.bound.add(o, e)
	return e, nil
}

// A scalarEngine computes one value at a time.
type scalarEngine struct {
	tape     *tape.Tape
	machines sync.Pool
}

func scalarEngineFor(k *Kernel, o lower.Options) (*scalarEngine, error) {
	if e, ok := lookup[*scalarEngine](&k.bound, o, nil); ok {
		return e, nil
	}
	p, err := planFor(k, o, func(*tape.Tape) (struct{}, error) { return struct{}{}, nil })
	if err != nil {
		return nil, err
	}
	m, err := p.tape.NewMachine(o.Dim, k.values)
	if err != nil {
		return nil, err
	}
	e := &scalarEngine{tape: p.tape, machines: sync.Pool{New: func() any { return m.Clone() }}}
	k.bound.add(o, e)
	return e, nil
}

func (e *scalarEngine) value(x, y []float64) float64 {
	m := e.machines.Get().(*tape.Machine)
	defer e.machines.Put(m)
	m.Left(x)
	m.Right(y)
	m.Pair()
	return m.Value(e.tape.Outputs[0].Value)[0]
}
