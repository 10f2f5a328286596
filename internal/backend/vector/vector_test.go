package vector_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/internal/backend/arch"
	"github.com/kexpr/kexpr/internal/backend/routine"
	"github.com/kexpr/kexpr/internal/backend/suite"
	"github.com/kexpr/kexpr/internal/backend/vector"
	"github.com/kexpr/kexpr/internal/release/slow"
	"github.com/kexpr/kexpr/internal/tape"
)

// TestEmitted writes routines for every target and precision, and has the
// tests in testdata/check run those that this processor can.
func TestEmitted(t *testing.T) {
	slow.Only(t)
	var file vector.File
	var list strings.Builder
	var targets []*vector.Target
	for _, a := range arch.All {
		if a.Name == runtime.GOARCH {
			targets = a.Targets
		}
	}
	for _, target := range targets {
		for _, p := range []vector.Precision{vector.Float64, vector.Float32} {
			target := target
			add := func(name string, body func(*vector.Func)) {
				symbol := fmt.Sprint(name, target.Name, p)
				file.Func(target, p, symbol, symbol+" is under test.", body)
				fmt.Fprintf(&list, "register(rt.%s, %d, %q, %s)\n", target.Name, target.Lanes(p), name, symbol)
			}
			add("div", pass(3, func(f *vector.Func, args []vector.Vec) vector.Vec { return f.Apply(tape.Div, args[:2]...) }))
			add("narrow", pass(1, crowded))
			add("wide", pass(12, crowded))
			add("dot", dot)
			copied := *target
			copied.Encoder, target = loadStore{target.Encoder, t}, &copied
			add("loadStore", pass(12, crowded))
		}
	}
	registry := "import \"github.com/kexpr/kexpr/internal/rt\"\nfunc init() {\n" + list.String() + "}\n"
	suite.Emitted(t, "testdata/check", registry+file.Declarations(), file.Assembly())
}

// loadStore holds a target to the rules of a plainer processor: few optional
// operations, no operand in memory, and a multiply-add that overwrites its addend.
type loadStore struct {
	vector.Encoder
	t *testing.T
}

func (e loadStore) Has(op vector.Op) bool {
	// Doing without the others would change the method, and so the last bits.
	substituted := []vector.Op{routine.Neg, routine.Abs, routine.MulSub, routine.Keep, routine.MinOrSecond, routine.MaxOrSecond, routine.MinPower}
	return !slices.Contains(substituted, op) && e.Encoder.Has(op)
}

func (loadStore) InMemory(*vector.Instr, func(vector.Reg) bool) int { return -1 }

func (e loadStore) Overwrites(op vector.Op) int {
	if op == routine.MulAdd || op == routine.NegMulAdd {
		return 2
	}
	return e.Encoder.Overwrites(op)
}

func (e loadStore) Encode(f *vector.Func, in vector.Instr) {
	for i, arg := range in.Args {
		if at := f.Place(arg); at.Spilled && in.Op != vector.OpMove || i == e.Overwrites(in.Op) && at != f.Place(in.Dst) {
			e.t.Fatalf("argument %d of %+v is at %+v", i, in, at)
		}
	}
	e.Encoder.Encode(f, in)
}

// pass applies body to n groups of 12 vectors from four arrays, a bundle at a time.
func pass(bundle int, body func(*vector.Func, []vector.Vec) vector.Vec) func(*vector.Func) {
	return func(f *vector.Func) {
		var arrays []vector.Int
		for _, name := range []string{"dst", "a", "b", "c", "d"} {
			arrays = append(arrays, f.PointerParam(name))
		}
		// Twenty more cursors than the job needs crowd the integer registers too.
		for range 20 * (bundle / 12) {
			arrays = append(arrays, f.Cursor(arrays[1]))
		}
		total := f.Zeros(1)
		f.Loop("group", f.Linear(f.IntParam("n"), 12/bundle, 0), func() {
			var args []vector.Vec
			for _, array := range arrays[1:] {
				args = append(args, f.Load(array, 0, bundle))
			}
			result := body(f, args)
			f.Store(arrays[0], 0, result)
			f.Set(total, f.Add(total, f.Total(result)))
			for _, array := range arrays {
				f.Advance(array, bundle*f.Lanes())
			}
		})
		f.ReturnFinite(total)
	}
}

// crowded uses every operation. In a wide bundle it spills registers of each kind.
func crowded(f *vector.Func, args []vector.Vec) vector.Vec {
	result := args[0]
	for _, copyOfA := range args[4:] {
		result = f.Apply(tape.Max, result, copyOfA)
	}
	for _, op := range tape.ByElement() {
		v := f.Apply(op, args[:op.Arity()]...)
		result = f.Add(result, f.Apply(tape.Select, f.Apply(tape.Abs, v), f.Const(100), v, f.Const(1)))
	}
	return result
}

func dot(f *vector.Func) {
	a, b, n := f.PointerParam("a"), f.PointerParam("b"), f.IntParam("n")
	sum := f.Zeros(2)
	f.Loop("pair", n, func() {
		f.Set(sum, f.MulAdd(f.Load(a, 0, 2), f.Load(b, 0, 2), sum))
		f.Advance(a, 2*f.Lanes())
		f.Advance(b, 2*f.Lanes())
	})
	f.ReturnSum(sum)
}
