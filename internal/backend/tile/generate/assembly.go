package main

import (
	"fmt"
	"unsafe"

	"github.com/kexpr/kexpr/internal/backend/tile/primitive"
	"github.com/kexpr/kexpr/internal/backend/vector"
	"github.com/kexpr/kexpr/internal/tape"
)

const vectors = primitive.Vectors

// assemble adds the primitives for one target and precision to file, and
// returns their set in Go.
func assemble(file *vector.File, target *vector.Target, precision vector.Precision) string {
	suffix, list := fmt.Sprint(int(precision), target.Name), ""
	for i, p := range primitive.All {
		list += p.Name + suffix + ",\n"
		file.Func(target, precision, p.Name+suffix, p.Name+suffix+" "+describe(i), func(f *vector.Func) {
			switch w := newWriter(f); {
			case i == primitive.Repeat:
				w.repeat()
			case p.Total && p.Op == tape.Sum:
				w.totals(p.Args[0])
			case p.Total:
				w.total()
			case p.Op == tape.Sum:
				w.microKernel(p)
			default:
				w.pass(p.Formula)
			}
		})
	}
	file.Func(target, precision, "weigh"+suffix, "weigh"+suffix+" returns the inner product of so many panels' widths of a and b.", weigh)
	file.Func(target, precision, "fence"+suffix, "fence"+suffix+" waits for the stores that bypass the cache.", (*vector.Func).Fence)
	return fmt.Sprintf(`primitive.Set[%v]{
			Funcs: []primitive.Func[%[1]v]{
				%s},
			Dot: func(a, b []%[1]v) %[1]v { return weigh%[3]s(&a[0], &b[0], len(a)/%d) },
			Fence: fence%[3]s,
		}`, precision, list, suffix, vectors*target.Lanes(precision))
}

func weigh(f *vector.Func) {
	a, b, n := f.PointerParam("a"), f.PointerParam("b"), f.IntParam("panels")
	sums := f.Zeros(vectors)
	f.Loop("panel", n, func() {
		f.Set(sums, f.MulAdd(f.Load(a, 0, vectors), f.Load(b, 0, vectors), sums))
		f.Advance(a, vectors*f.Lanes())
		f.Advance(b, vectors*f.Lanes())
	})
	f.ReturnSum(sums)
}

// A writer writes one primitive.Func.
type writer struct {
	*vector.Func
	call, frame vector.Int
	width       int
}

// Only for their offsets, which are the same in both precisions.
var (
	aCall   primitive.Call
	aFrame  primitive.Frame[float64]
	aLayout primitive.Layout[float64]
)

func newWriter(f *vector.Func) writer {
	call := f.WordParam("call", "*primitive.Call")
	return writer{f, call, f.WordParam("frame", fmt.Sprintf("*primitive.Frame[%v]", f.Precision)), vectors * f.Lanes()}
}

func (w writer) word(p vector.Int, offset uintptr, comment string) vector.Int {
	return w.LoadInt(p, int(offset), comment)
}

func (w writer) rows() vector.Int   { return w.word(w.frame, unsafe.Offsetof(aFrame.Rows), "rows") }
func (w writer) count() vector.Int  { return w.word(w.call, unsafe.Offsetof(aCall.Count), "elements") }
func (w writer) panels() vector.Int { return w.word(w.frame, unsafe.Offsetof(aFrame.Panels), "panels") }

// An operand is a cursor on the first panel of a row, and its area's layout.
type operand struct{ at, layout vector.Int }

const dst = -1

// operandField returns a word of argument i, or of dst.
func (w writer) operandField(i int, field uintptr, comment string) vector.Int {
	if i == dst {
		return w.word(w.call, unsafe.Offsetof(aCall.Dst)+field, "the result's "+comment)
	}
	return w.word(w.call, unsafe.Offsetof(aCall.Args)+uintptr(i)*unsafe.Sizeof(aCall.Dst)+field, fmt.Sprintf("%c's %s", 'a'+i, comment))
}

func (w writer) operand(i int) operand {
	area := w.operandField(i, unsafe.Offsetof(aCall.Dst.Area), "area")
	layout := w.Offset(w.frame, w.Linear(area, int(unsafe.Sizeof(aLayout))/w.Precision.Bytes(), 0))
	return operand{w.Offset(w.start(layout), w.operandField(i, unsafe.Offsetof(aCall.Dst.Offset), "offset")), layout}
}

// area returns the address of a layout.
func (w writer) area(a primitive.Area) vector.Int {
	return w.Linear(w.frame, 1, int(a)*int(unsafe.Sizeof(aLayout)))
}

func (w writer) start(layout vector.Int) vector.Int {
	return w.Offset(w.word(layout, unsafe.Offsetof(aLayout.Data), ""), w.word(layout, unsafe.Offsetof(aLayout.Start), ""))
}

func (w writer) rowStep(o operand) vector.Int {
	return w.word(o.layout, unsafe.Offsetof(aLayout.Row), "to the next row")
}

func (w writer) panelStep(o operand) vector.Int {
	return w.word(o.layout, unsafe.Offsetof(aLayout.Panel), "to the next panel")
}

func (w writer) step(cursor, by vector.Int) { w.SetInt(cursor, w.Offset(cursor, by)) }

func (w writer) repeat() {
	to, from := w.operand(dst), w.operand(0)
	w.Loop("row", w.rows(), func() {
		w.Store(to.at, 0, w.Broadcast(from.at, 0).Spread(vectors))
		w.Advance(to.at, w.width)
		w.Advance(from.at, 1)
	})
}

func (w writer) pass(formula *primitive.Formula) {
	out, args := w.operand(dst), make([]operand, formula.Arity())
	for i := range args {
		args[i] = w.operand(i)
	}
	inner := w.Linear(w.operandField(dst, unsafe.Offsetof(aCall.Dst.Area), "area"), 1, -int(primitive.Out))
	ifResult := func(do func()) { w.If(vector.HasBits(inner, -1), func() {}, do) }
	total, totals := w.Zeros(1), w.area(primitive.Totals)
	sums := w.Cursor(w.word(totals, unsafe.Offsetof(aLayout.Data), "the totals"))
	w.Loop("row", w.rows(), func() {
		ifResult(func() { w.Set(total, w.Load(sums, 0, 1)) })
		to, from := w.Cursor(out.at), make([]vector.Int, len(args))
		for i, arg := range args {
			from[i] = w.Cursor(arg.at)
		}
		moving := []operand{out}
		w.Loop("panel", w.panels(), func() {
			value := w.compute(formula, func(f *primitive.Formula) vector.Vec {
				if f.Uniform {
					return w.Load(args[f.Arg].at, 0, 1)
				}
				v := w.Load(from[f.Arg], 0, vectors)
				w.step(from[f.Arg], w.panelStep(args[f.Arg]))
				moving = append(moving, args[f.Arg])
				return v
			}, nil)
			w.If(vector.HasBits(inner, -1), func() { w.Store(to, 0, value) }, func() { w.output(to, value, total) })
			w.Advance(to, w.width)
		})
		for _, o := range moving {
			w.step(o.at, w.rowStep(o))
		}
		ifResult(func() {
			w.Store(sums, 0, total)
			w.step(sums, w.rowStep(operand{layout: w.area(primitive.Totals)}))
		})
	})
}

// output does with a part of the result what the frame's mode says.
func (w writer) output(to vector.Int, value, total vector.Vec) {
	mode := w.word(w.frame, unsafe.Offsetof(aFrame.Mode), "the mode")
	w.If(vector.Differs(mode, int(primitive.Multiply)), func() {
		w.If(vector.Differs(mode, int(primitive.Stream)), func() { w.Store(to, 0, value) }, func() { w.Stream(to, 0, value) })
		w.Set(total, w.Add(total, w.Total(value)))
	}, func() {
		sum := w.Mul(value[:1], w.Load(to, 0, 1))
		for i := 1; i < vectors; i++ {
			sum = w.MulAdd(value[i:i+1], w.Load(to, i*w.Lanes(), 1), sum)
		}
		w.Set(total, w.Add(total, sum))
	})
}

// compute returns formula, plus addend if that is not nil. It asks for each
// argument once, as late as it can.
func (w writer) compute(formula *primitive.Formula, argument func(*primitive.Formula) vector.Vec, addend vector.Vec) vector.Vec {
	known := map[*primitive.Formula]vector.Vec{}
	var value func(f *primitive.Formula) vector.Vec
	plus := func(f *primitive.Formula, addend func() vector.Vec) vector.Vec {
		if f.Op == tape.Mul {
			return w.MulAdd(value(f.Args[0]), value(f.Args[1]), addend())
		}
		if f.Op == tape.Max { // only a shortcut adds this up, and its guard sees any NaN
			return w.AddByMultiplier(addend(), w.Larger(value(f.Args[0]), value(f.Args[1])))
		}
		return w.AddByMultiplier(addend(), value(f))
	}
	value = func(f *primitive.Formula) vector.Vec {
		switch {
		case known[f] != nil:
		case f.Op == tape.Load:
			known[f] = argument(f)
		case f.Op == tape.Const:
			return w.Const(f.Const)
		case f.Decays:
			known[f] = w.ExpNonPositive(value(f.Args[0]))
		case f.Op == tape.Sqrt && f == formula:
			known[f] = w.SqrtAlone(value(f.Args[0]))
		case f.Small:
			known[f] = w.PowSmallFraction(value(f.Args[0]), value(f.Args[1]))
		case f.Op == tape.Add && f.Args[0].Op == tape.Mul:
			known[f] = plus(f.Args[0], func() vector.Vec { return value(f.Args[1]) })
		default:
			var args []vector.Vec
			for _, arg := range f.Args {
				args = append(args, value(arg))
			}
			known[f] = w.Apply(f.Op, args...)
		}
		return known[f]
	}
	if addend == nil {
		return value(formula)
	}
	return plus(formula, func() vector.Vec { return addend })
}
