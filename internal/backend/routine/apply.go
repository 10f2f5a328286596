package routine

import (
	"github.com/kexpr/kexpr/internal/tape"
)

// Apply returns an element-wise operation of the tape. Each is within a few ulp
// over its whole range, except that results below the smallest normal number may be 0.
func (f *Writer) Apply(op tape.Op, args ...Vec) Vec {
	switch op.Arity() {
	case 1:
		return unary[op](f, args[0])
	case 2:
		return binary[op](f, args[0].Spread(longest(args)), args[1])
	}
	a, b, yes, no := args[0], args[1], args[2], args[3]
	v := f.choose(f.compare(a, relations[op], b), yes, no)
	if op == tape.Select {
		return v
	}
	return f.undefined(f.compare(a, Unordered, b), v)
}

// The routines of the tape's operations. The file of a function adds it here in its init.
var (
	unary = map[tape.Op]func(f *Writer, x Vec) Vec{
		tape.Neg: (*Writer).neg, tape.Abs: (*Writer).abs, tape.Sqrt: (*Writer).sqrt,
	}
	binary = map[tape.Op]func(f *Writer, a, b Vec) Vec{
		tape.Add: (*Writer).Add, tape.Sub: (*Writer).Sub, tape.Mul: (*Writer).Mul, tape.Div: (*Writer).div,
		tape.Div0: (*Writer).div0, tape.Min: (*Writer).min, tape.Max: (*Writer).max,
	}
	relations = map[tape.Op]Op{tape.Select: Less, tape.CondLess: Less, tape.CondEqual: Equal}
)
