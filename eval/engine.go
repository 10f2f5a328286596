package eval

import (
	"context"
	"sync"

	"github.com/kexpr/kexpr/eval/internal/bridge"
	"github.com/kexpr/kexpr/eval/internal/operands"
	"github.com/kexpr/kexpr/internal/backend/tile"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

type matrix = rt.Matrix[float64]

// An engine computes matrices for one number of columns.
type engine[T rt.Float] struct {
	code   *rt.Kernel[T]
	tape   *tape.Tape
	kernel *Kernel
}

// engineFor returns the engine for the kernel's value and, with grad, its derivatives.
func engineFor[T rt.Float](k *Kernel, dim int, grad bool, extreme func() bool) (engine[T], error) {
	_, single := any(T(0)).(float32)
	o := lower.Options{Dim: dim, Float32: single, Grad: grad, Unroll: grad, Symmetry: true}
	compile := func(t *tape.Tape) (*tile.Program[T], error) { return tile.Compile[T](t, dim, k.values, rt.Active) }
	b, err := boundFor(k, o, extreme, compile, func(p *tile.Program[T]) (code *rt.Kernel[T], err error) {
		if code, err = p.Bind(k.values); err == nil {
			code.Threads = k.check.Threads
		}
		return code, err
	})
	return engine[T]{b.code, b.tape, k}, err
}

// explain turns an error about the rows of x from top on into this package's.
func (e engine[T]) explain(top int, err error) error {
	return e.kernel.explain(e.tape, bridge.FromRow(top, err))
}

// A packedEngine has its points y.
type packedEngine[T rt.Float] struct {
	engine engine[T]
	y      rt.Matrix[T] // in the role of x
	packed rt.Packed[T]
}

func pack[T rt.Float](k *Kernel, y rt.Matrix[T], grad bool, extreme func() bool) (packedEngine[T], error) {
	e, err := engineFor[T](k, y.Cols, grad, extreme)
	if err != nil {
		return packedEngine[T]{}, err
	}
	return packedEngine[T]{e, y, e.code.Pack(y)}, nil
}

// gram computes the Gram matrix of y and a band of x, which starts at row top.
func (p packedEngine[T]) gram(ctx context.Context, band rt.Matrix[T], top int, dst ...rt.Matrix[T]) error {
	return p.engine.explain(top, p.engine.code.Gram(ctx, band, p.packed, dst...))
}

// mul computes the product of that with v.
func (p packedEngine[T]) mul(ctx context.Context, dst, band rt.Matrix[T], top int, v rt.Matrix[T]) error {
	return p.engine.explain(top, p.engine.code.MulVec(ctx, dst, band, p.packed, v))
}

// ownRows computes the Gram matrix of y with itself, from row top on.
func (p packedEngine[T]) ownRows(ctx context.Context, top int, dst ...rt.Matrix[T]) error {
	if p.engine.tape.Symmetric {
		return p.engine.explain(0, p.engine.code.GramSym(ctx, p.y, p.packed, top, dst...))
	}
	return p.gram(ctx, p.y.Slice(top, top+dst[0].Rows), top, dst...)
}

// weigherFor returns the code for weighted sums of the derivatives.
func weigherFor(k *Kernel, points operands.Pair) (bound[*tile.Gradient], error) {
	o := lower.Options{Dim: points.X.Cols, Grad: true, Symmetry: true}
	compile := func(t *tape.Tape) (*tile.Weighted, error) { return tile.CompileWeighted(t, o.Dim, k.values, rt.Active) }
	return boundFor(k, o, points.Extreme, compile, func(w *tile.Weighted) (code *tile.Gradient, err error) {
		if code, err = w.Bind(k.values); err == nil {
			code.Threads = k.check.Threads
		}
		return code, err
	})
}

// A scalarEngine computes one value at a time, on a pool of tape.Machine.
type scalarEngine bound[*sync.Pool]

func scalarEngineFor(k *Kernel, o lower.Options, extreme func() bool) (scalarEngine, error) {
	b, err := boundFor(k, o, extreme, asTape, func(t *tape.Tape) (*sync.Pool, error) {
		m, err := t.NewMachine(o.Dim, k.values)
		return &sync.Pool{New: func() any { return m.Clone() }}, err
	})
	return scalarEngine(b), err
}

func (e scalarEngine) value(x, y []float64) float64 {
	m := e.code.Get().(*tape.Machine)
	defer e.code.Put(m)
	m.Left(x)
	m.Right(y)
	m.Pair()
	return m.Value(e.tape.Outputs[0].Value)[0]
}
