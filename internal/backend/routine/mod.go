package routine

import (
	"math"

	"github.com/kexpr/kexpr/internal/tape"
)

func init() {
	unary[tape.Floor] = (*Writer).floor
	binary[tape.Mod] = (*Writer).mod
	binary[tape.Remainder] = (*Writer).remainder
}

func (f *Writer) floor(x Vec) Vec {
	n := f.round(x)
	return f.Sub(n, f.keep(f.compare(x, Less, n), f.Const(1)))
}

func (f *Writer) remainder(a, b Vec) Vec { return f.op(NegMulAdd, f.round(f.div(a, b)), b, a) }

// mod is exact but for its last sum, as Python's is.
func (f *Writer) mod(a, b Vec) Vec {
	digits := pick(f.Precision, 48, 21) // of a quotient that is sure to round well
	quotient := f.div(a, b)
	r := f.Var(f.op(NegMulAdd, f.round(quotient), b, a))
	f.rarely(f.beyond(quotient, math.Ldexp(1, digits)), func() {
		f.Comment("A huge quotient takes long division.")
		var cubeRoots []float64 // of the multiples of b, which may be beyond any one number
		for n := (2*f.Precision.bias() + f.Precision.fraction()) / digits; n > 0; n-- {
			cubeRoots = append(cubeRoots, math.Ldexp(1, n*digits/3))
		}
		rest := f.Var(a)
		f.ForEach(cubeRoots, "cube roots of powers of 2", func(root Vec) {
			multiple := f.Mul(f.Mul(f.Mul(b, root), root), root)
			f.Set(rest, f.choose(f.beyond(multiple, math.Inf(1)), rest, f.remainder(rest, multiple)))
		})
		f.Set(r, f.remainder(rest, b))
	})
	return f.Add(r, f.keep(f.compare(f.flip(r, b), Less, f.Const(0)), b))
}
