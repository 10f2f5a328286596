// Package primitive says what the tile engine's primitives compute and how
// they are called. Both the engine and the program that writes the primitives
// read it, so adding a fused primitive takes one line here.
package primitive

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A Formula is an operation on other formulas, a tape.Const, or, when Op is
// tape.Load, an argument of the primitive. A formula that occurs twice is computed once.
type Formula struct {
	Op   tape.Op
	Args []*Formula

	Const   float64
	Arg     int  // an argument's place in Call.Args
	Uniform bool // the argument must be the same for all pairs, which saves loads
	Decays  bool // the exponential's argument must never be above 0, which saves its test for overflow
	Small   bool // the power's exponent must suit the shorter routine
}

// A Primitive computes a formula for every pair of a tile.
type Primitive struct {
	Name string
	*Formula

	// A micro-kernel with a Shortcut computes that distance from the norms and the sum
	// of Cheaper, and by its own formula where those would cancel. It exists only in assembly.
	Shortcut rt.Distance
	Cheaper  *Formula

	// A total sums over the pairs of a tile. One whose Op is tape.Sum does so for
	// each element in turn: it sums the term, times the tile at ArgWeight.
	Total bool
}

// The arguments of a reduction, by their place in Call.Args.
const (
	ArgX      = iota // a run of the left point
	ArgY             // a run of the right point
	ArgWeight        // a uniform run or scalar
)

// All lists the primitives. Of the ways with the fewest passes, the engine takes
// the first, so larger formulas come before their parts. One whose Op is tape.Sum is a micro-kernel,
// which keeps its sums in registers. The others are passes over a tile.
var All = slices.Concat([]Primitive{Copy: pass("copy", a), Repeat: pass("repeat", a)}, reductions(), fusedPasses(), choices(), chains(), plainPasses())

// The places in All of the passes that only move numbers.
const (
	Copy   = iota
	Repeat // from X to Spread: it reads one number for a row, and writes one panel
)

var a, b, c, d = argument(0), argument(1), argument(2), argument(3)

// reductions leaves out the order of a difference, which no formula here sees.
// With x second, an instruction can read it straight from memory.
func reductions() []Primitive {
	x, y, w := argument(ArgX), argument(ArgY), uniform(ArgWeight)
	gap := apply(tape.Sub, y, x)
	sum := func(name string, term *Formula) Primitive {
		return Primitive{Name: name, Formula: apply(tape.Sum, term)}
	}
	return []Primitive{
		sum("dot", mul(x, y)),
		sum("weightedDot", mul(mul(x, y), w)),
		sum("sqdist", square(gap)),
		sum("scaledSqdist", square(mul(gap, w))),
		sum("weightedSqdist", mul(square(gap), w)),
		sum("l1dist", apply(tape.Abs, gap)),
		sum("weightedL1dist", mul(apply(tape.Abs, gap), w)),
		sum("intersection", apply(tape.Min, x, y)),
		sum("chi2", apply(tape.Div0, square(gap), add(x, y))),

		{Name: "sqdistShortcut", Formula: apply(tape.Sum, square(gap)), Shortcut: rt.Squared, Cheaper: mul(x, y)},
		{Name: "scaledSqdistShortcut", Formula: apply(tape.Sum, square(mul(gap, w))), Shortcut: rt.Scaled, Cheaper: mul(x, y)},
		{Name: "weightedSqdistShortcut", Formula: apply(tape.Sum, mul(square(gap), w)), Shortcut: rt.Weighted, Cheaper: mul(x, y)},
		{Name: "l1distShortcut", Formula: apply(tape.Sum, apply(tape.Abs, gap)), Shortcut: rt.Manhattan, Cheaper: apply(tape.Max, y, x)},

		{Name: "total", Formula: mul(a, b), Total: true},
		{Name: "dotTotals", Formula: apply(tape.Sum, mul(x, y)), Total: true},
		{Name: "sqdistTotals", Formula: apply(tape.Sum, square(gap)), Total: true},
		{Name: "l1distTotals", Formula: apply(tape.Sum, apply(tape.Abs, gap)), Total: true},
	}
}

func fusedPasses() []Primitive {
	u, v := uniform(1), uniform(2)
	scaled := mul(a, u)
	affine := add(scaled, v)
	// A pass that only takes roots would wait for the divider with all else idle.
	root, w := apply(tape.Sqrt, a), uniform(3)
	line := add(mul(root, v), w)
	return []Primitive{
		pass("quadraticRootDecay", mul(add(mul(a, uniform(4)), line), decay(mul(root, u)))),
		pass("linearRootDecay", mul(line, decay(mul(root, u)))),
		pass("rootDecay", decay(mul(root, u))),
		pass("addDecay", add(mul(decay(scaled), v), d)),
		pass("mulDecay", mul(decay(scaled), c)),
		pass("sumDecay", decay(mul(add(a, c), u))),
		pass("affineDecay", decay(apply(tape.Neg, add(scaled, c)))),
		pass("scaledDecay", decay(scaled)),
		pass("decay", decay(apply(tape.Neg, a))),
		pass("addExp", add(mul(apply(tape.Exp, scaled), v), d)),
		pass("scaledExp", apply(tape.Exp, scaled)),
		pass("smallPower", &Formula{Op: tape.Pow, Args: []*Formula{a, u}, Small: true}),
		pass("affineLog", apply(tape.Log, affine)),
		pass("affineCube", mul(square(affine), affine)),
		pass("shiftedRoot", apply(tape.Sqrt, add(a, u))),
		pass("otherLeg", apply(tape.Sqrt, sub(u, square(a)))),
		pass("affine", affine),
		pass("addScaled", add(scaled, c)),
		pass("mulAdd", add(mul(a, b), c)),
		pass("scale", scaled),
		pass("square", square(a)),
	}
}

// choices are how a tape keeps a value in its range, or makes it NaN where it has left that.
func choices() []Primitive {
	zero, one, minusOne, u := constant(0), constant(1), constant(-1), uniform(3)
	less := func(a, b, yes, no *Formula) *Formula { return apply(tape.Select, a, b, yes, no) }
	finite := func(v *Formula) *Formula { return add(mul(v, zero), v) }
	// A normalised kernel stays within [-1, 1], and is exactly 1 where the points' own values b and c agree.
	unit := func(v *Formula) *Formula {
		capped := less(less(zero, abs(sub(b, c)), one, u), v, one, v)
		return less(capped, minusOne, minusOne, capped)
	}
	ratio := mul(a, mul(argument(4), argument(5)))
	return []Primitive{
		pass("unitCosine", unit(ratio)),
		pass("unitRatio", unit(finite(ratio))),
		pass("divByFinite", apply(tape.Div, a, finite(b))),
		pass("finiteAffine", finite(add(mul(a, uniform(1)), uniform(2)))),
		pass("finiteScale", finite(mul(a, uniform(1)))),
		pass("unlessFaded", less(zero, less(a, uniform(4), b, zero), u, c)),
		pass("unlessSizeBelow", less(abs(a), mul(b, c), u, argument(4))),
		pass("unlessProductBelow", less(mul(a, b), uniform(4), u, c)),
		pass("bySize", less(abs(a), b, c, d)),
	}
}

// chains join cheap operations, whose passes would do little but load and store.
func chains() []Primitive {
	return []Primitive{
		pass("mul4", mul(mul(mul(a, b), c), d)),
		pass("mul3", mul(mul(a, b), c)),
		pass("add3", add(add(a, b), c)),
		pass("addMul", mul(add(a, b), c)),
		pass("mulAddMul", mul(add(mul(a, b), c), d)),
		pass("subMulAdd", add(mul(sub(a, b), c), d)),
		pass("addMax", add(apply(tape.Max, a, b), c)),
		pass("subSub", sub(sub(a, b), c)),
		pass("addSub", sub(add(a, b), c)),
		pass("addSquaredGap", add(square(sub(a, b)), c)),
		pass("squaredGap", square(sub(a, b))),
		pass("gap", abs(sub(a, b))),
	}
}

// plainPasses has a pass for each operation by element.
func plainPasses() (passes []Primitive) {
	for _, op := range tape.ByElement() {
		passes = append(passes, pass(op.String(), apply(op, []*Formula{a, b, c, d}[:op.Arity()]...)))
	}
	return passes
}

// Arity returns the number of arguments that p reads.
func (p Primitive) Arity() int {
	if p.Total && p.Op == tape.Sum {
		return ArgWeight + 1
	}
	return p.Formula.Arity()
}

// Arity returns the number of arguments that f reads.
func (f *Formula) Arity() int {
	n := 0
	if f.Op == tape.Load {
		n = f.Arg + 1
	}
	for _, part := range f.Args {
		n = max(n, part.Arity())
	}
	return n
}

// Bare reports whether f is the product of two arguments.
func (f *Formula) Bare() bool {
	return f.Op == tape.Mul && f.Args[0].Op == tape.Load && f.Args[1].Op == tape.Load
}

// String returns f as calls, with a, b, c, ... for the arguments.
func (f *Formula) String() string {
	if f.Op == tape.Load {
		return string(rune('a' + f.Arg))
	}
	if f.Op == tape.Const {
		return fmt.Sprint(f.Const)
	}
	args := make([]string, len(f.Args))
	for i, arg := range f.Args {
		args[i] = arg.String()
	}
	return f.Op.String() + "(" + strings.Join(args, ", ") + ")"
}

func pass(name string, f *Formula) Primitive { return Primitive{Name: name, Formula: f} }

func argument(i int) *Formula                     { return &Formula{Op: tape.Load, Arg: i} }
func uniform(i int) *Formula                      { return &Formula{Op: tape.Load, Arg: i, Uniform: true} }
func decay(a *Formula) *Formula                   { return &Formula{Op: tape.Exp, Args: []*Formula{a}, Decays: true} }
func apply(op tape.Op, args ...*Formula) *Formula { return &Formula{Op: op, Args: args} }
func add(a, b *Formula) *Formula                  { return apply(tape.Add, a, b) }
func mul(a, b *Formula) *Formula                  { return apply(tape.Mul, a, b) }
func constant(v float64) *Formula                 { return &Formula{Op: tape.Const, Const: v} }
func abs(a *Formula) *Formula                     { return apply(tape.Abs, a) }
func sub(a, b *Formula) *Formula                  { return apply(tape.Sub, a, b) }
func square(a *Formula) *Formula                  { return mul(a, a) }
