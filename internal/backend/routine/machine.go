// Package routine computes the tape's functions from simple operations, once
// for every target. A target implements [Machine], and a [Writer] on it turns
// exp or pow into calls of that.
//
// A [Vec] is a bundle of registers, and an operation applies to each in turn.
// So a bundle of four is four independent chains, interleaved, which is what
// keeps a processor's pipelines full. A bundle of one goes with any other.
// A register may have any number of lanes, and no lane affects another.
package routine

import "slices"

// A Reg is a virtual register, of which there is no limit. 0 stands for none.
type Reg int32

// A Vec is a bundle of registers. Slice and concatenate bundles at will.
type Vec []Reg

// Spread returns v as a bundle of n; it must be one already, or a bundle of one.
func (v Vec) Spread(n int) Vec { return slices.Repeat(v, n/len(v)) }

// A Machine writes the code of one function, in one precision. Values never
// change, except those from Var, and one that is made in a body is not used after it.
type Machine interface {
	// Has reports whether Do takes an optional operation.
	Has(op Op) bool
	// Do returns the result of op. The bundles have the same length.
	Do(op Op, args ...Vec) Vec
	// Shift moves the bits of x left by n, or right by -n, and fills in zeros.
	Shift(x Vec, n int) Vec
	// Bits returns one register with these bits in every lane. The note is for a comment.
	Bits(bits uint64, note string) Vec

	// Var returns a copy of v that Set may change.
	Var(v Vec) Vec
	Set(variable, v Vec)
	// Rarely runs body if the mask is set in some lane, and may run it if not.
	Rarely(mask Vec, body func())
	// ForEach runs body on each of the numbers in turn, as a loop or written out.
	ForEach(numbers []float64, note string, body func(number Vec))
	// Iterate runs step until the mask that it returns is set in no lane, but at
	// most limit times. It may run further steps, up to that limit.
	Iterate(limit int, step func() (mask Vec))
	Comment(format string, args ...any)
}

// A TableMachine has Lookup, which makes exp shorter beside Scale, and log beside Exponent and Mantissa too. It is optional.
type TableMachine interface {
	// TableSize returns the length of a table, 16, 32 or a higher power of two, or 0 to do without.
	TableSize() int
	// Lookup returns the entry of the table that the low bits of index pick.
	Lookup(index Vec, table []float64, note string) Vec
}

// An Op is an operation on each lane of its arguments a, b and c.
type Op uint8

const (
	// Arithmetic is that of IEEE 754: rounded once to the nearest, with subnormal
	// numbers, and never fused with a neighbour. It gives NaN where an argument is
	// NaN; nothing relies on that NaN's sign or payload.
	Add Op = iota
	Sub
	Mul
	Div
	Sqrt
	Round     // to the nearest whole number, ties to even
	MulAdd    // a*b + c
	NegMulAdd // c - a*b

	// These see bits alone, so NaN is nothing special to them.
	And
	Or
	Xor
	AddBits // as integers, which wrap around
	SubBits

	// These give a mask, which only Either, Select, Keep, Scale and Rarely read.
	Equal     // not set where a or b is NaN
	Less      // not set where a or b is NaN
	NotEqual  // set where a or b is NaN
	NotLess   // set where a or b is NaN
	Unordered // set only where a or b is NaN
	Negative  // a has its sign bit set, even if it is 0 or NaN; not needed beside SelectBySign
	Either    // of two masks

	Select // b where the mask a is set, else c; a NaN in the other does no harm

	// The rest are optional. A Writer makes those that a machine lacks from the ones above.
	Neg          // flips the sign bit, of NaN too
	Abs          // clears it
	MulSub       // a*b - c
	Keep         // b where the mask a is set, else 0
	SelectBySign // b where a has its sign bit set, else c
	Min          // NaN where a or b is NaN
	Max          // NaN where a or b is NaN
	MinOrSecond  // a where a < b, else b; so b where either is NaN
	MaxOrSecond  // a where a > b, else b; so b where either is NaN
	MinPower     // of two that are each 0, a power of two or +Inf; of others, anything
	Scale        // b * 2**floor(c) where the mask a is set, else 0; NaN where b is
	Exponent     // floor(log2 |a|), of a subnormal a too; -Inf at 0
	Mantissa     // a over the power of two that leaves it in [¾, 1½); 1 at 0 and +Inf, and NaN below 0
	RootEstimate // 1/√a, within a relative 2**-14

	// Ops is where a machine may start to number operations of its own.
	Ops
)

// GivesMask reports whether the result of op is a mask.
func (op Op) GivesMask() bool { return Equal <= op && op <= Either }
