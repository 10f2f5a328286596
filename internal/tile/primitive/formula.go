// Package primitive says what the tile engine's primitives compute and how
// they are called. Both the engine and the program that writes the primitives
// read it, so adding a fused primitive takes one line here.
package primitive

import (
	"slices"
	"strings"

	"github.com/kexpr/kexpr/internal/tape"
)

// A Formula is an operation on other formulas, or, when Op is tape.Load, an
// argument of the primitive. A formula that occurs twice is computed once.
type Formula struct {
	Op   tape.Op
	Args []*Formula
	Arg  int // its place in Call.Args
}

// A Primitive computes a formula for every pair of a tile.
type Primitive struct {
	Name string
	*Formula
}

// The arguments of a reduction, by their place in Call.Args.
const (
	ArgX      = iota // a run of the left point
	ArgY             // a run of the right point
	ArgWeight        // a uniform run or scalar
)

// All lists the primitives. The engine takes the first that fits, so larger
// formulas come before their parts. One whose Op is tape.Sum is a micro-kernel,
// which keeps its sums in registers. The others are passes over a tile.
var All = slices.Concat([]Primitive{Copy: {"copy", a}, Repeat: {"repeat", a}}, reductions(), fusedPasses(), plainPasses())

// The places in All of the passes that only move numbers.
const (
	Copy   = iota
	Repeat // from X to Spread: it reads one number for a row, and writes one panel
)

var a, b, c, d = argument(0), argument(1), argument(2), argument(3)

// reductions leaves out the order of a difference, which no formula here sees.
func reductions() []Primitive {
	x, y, w := argument(ArgX), argument(ArgY), argument(ArgWeight)
	gap := apply(tape.Sub, x, y)
	sum := func(name string, term *Formula) Primitive { return Primitive{name, apply(tape.Sum, term)} }
	return []Primitive{
		sum("dot", mul(x, y)),
		sum("weightedDot", mul(mul(x, y), w)),
		sum("sqdist", square(gap)),
		sum("scaledSqdist", square(mul(gap, w))),
		sum("weightedSqdist", mul(square(gap), w)),
		sum("l1dist", apply(tape.Abs, gap)),
		sum("weightedL1dist", mul(apply(tape.Abs, gap), w)),
		sum("intersection", apply(tape.Min, x, y)),
	}
}

func fusedPasses() []Primitive {
	decay := apply(tape.Exp, mul(a, b))
	return []Primitive{
		{"addScaledExp", add(mul(decay, c), d)},
		{"mulScaledExp", mul(decay, c)},
		{"scaledExp", decay},
		{"mulAdd", add(mul(a, b), c)},
	}
}

// plainPasses has a pass for each operation by element.
func plainPasses() (passes []Primitive) {
	for op := tape.Add; op < tape.Sum; op++ {
		passes = append(passes, Primitive{op.String(), apply(op, []*Formula{a, b, c, d}[:op.Arity()]...)})
	}
	return passes
}

// Arity returns the number of arguments that f reads.
func (f *Formula) Arity() int {
	if f.Op == tape.Load {
		return f.Arg + 1
	}
	n := 0
	for _, arg := range f.Args {
		n = max(n, arg.Arity())
	}
	return n
}

// String returns f as calls, with a, b, c and d for the arguments.
func (f *Formula) String() string {
	if f.Op == tape.Load {
		return "abcd"[f.Arg:][:1]
	}
	args := make([]string, len(f.Args))
	for i, arg := range f.Args {
		args[i] = arg.String()
	}
	return f.Op.String() + "(" + strings.Join(args, ", ") + ")"
}

func argument(i int) *Formula                     { return &Formula{Op: tape.Load, Arg: i} }
func apply(op tape.Op, args ...*Formula) *Formula { return &Formula{Op: op, Args: args} }
func add(a, b *Formula) *Formula                  { return apply(tape.Add, a, b) }
func mul(a, b *Formula) *Formula                  { return apply(tape.Mul, a, b) }
func square(a *Formula) *Formula                  { return mul(a, a) }
