package tape

import (
	"math"

	"github.com/kexpr/kexpr/internal/rt"
)

// An Op is an operation on floating-point numbers. Unless its comment says
// otherwise it is the function of that name, NaN outside its real domain, and
// NaN when an argument is NaN.
type Op uint8

const (
	Const Op = iota // Instr.Const
	Count           // Instr.Span.Len, as a number
	Load            // Instr.Source at Instr.Span

	Add
	Sub
	Mul
	Div
	Div0 // a/b, or 0 where b is 0, whatever a is
	Min
	Max
	Pow       // 0^0 is 1, and a negative base needs a whole exponent
	Select    // c where a < b, else d; so d where a or b is NaN, which spares CondLess's second comparison
	CondLess  // c where a < b, else d, and NaN where a or b is. The branch not taken may be NaN.
	CondEqual // likewise for a == b

	Neg
	Abs
	Sqrt
	Exp
	Expm1
	Log
	Log1p
	Sin
	Cos
	SinPi // sin(pi*a), which needs no rounded pi to reduce a
	CosPi
	Tanh
	Sinh
	Cosh
	Asin
	Acos
	Atan
	Erf
	Erfc
	Floor
	Gamma
	Lgamma
	Digamma
	Trigamma

	Mod
	Remainder // a - n*b, rounded once, for the whole n nearest the rounded a/b; exact while n is
	BesselK
	DLogBesselK
	MaternSq

	Sum  // of the elements of its argument; 0 when there are none
	Prod // of the elements of its argument; 1 when there are none
)

// A trait is something that holds of an operation.
type trait uint16

const (
	exact    trait = 1 << iota // gives the same bits on every processor
	commutes                   // its two arguments may swap
	smooth                     // has no zero, pole or end of domain but at 0, which would magnify an argument's rounding

	odd      // negating any one argument negates it
	even     // negating an argument changes nothing
	additive // negating both arguments negates it

	nonnegative // is never below 0
	keepsSign   // is not below 0 unless an argument is

	throughZero // is as small as its argument near 0, and 0 at no other float
	sigmoid     // has a slope of at most about 1, and levels off on both sides
)

// routine is the cost of a function that takes a reduction and a polynomial.
const routine = 25

// ops declares each operation once. The name of a function is the one it has in the language.
var ops = [...]struct {
	name string
	meaning
	goName string
	cost   int
	traits trait
}{
	Const: {name: "const"},
	Count: {name: "count"},
	Load:  {name: "load"},

	Add:  {"add", of2(func(a, b float64) float64 { return a + b }), "+", 1, exact | commutes | additive | keepsSign},
	Sub:  {"sub", of2(func(a, b float64) float64 { return a - b }), "-", 1, exact | additive},
	Mul:  {"mul", of2(func(a, b float64) float64 { return a * b }), "*", 1, exact | commutes | odd | keepsSign},
	Div:  {"div", of2(func(a, b float64) float64 { return a / b }), "/", 3, exact | odd | keepsSign},
	Div0: {"div0", of2(rt.Div0[float64]), "rt.Div0", 3, exact | odd | keepsSign},
	Min:  {"min", of2(func(a, b float64) float64 { return min(a, b) }), "min", 3, exact | commutes | keepsSign},
	Max:  {"max", of2(func(a, b float64) float64 { return max(a, b) }), "max", 3, exact | commutes | keepsSign},
	Pow:  {"pow", of2(rt.Pow), "rt.Pow", 80, keepsSign},

	Select:    {"select", of4(rt.IfLess[float64]), "rt.IfLess", 3, exact},
	CondLess:  {"ifless", of4(rt.CondLess[float64]), "rt.CondLess", 3, exact},
	CondEqual: {"ifequal", of4(rt.CondEqual[float64]), "rt.CondEqual", 3, exact},

	Neg:   {"neg", of1(func(a float64) float64 { return -a }), "-", 1, exact | odd | throughZero},
	Abs:   {"abs", of1(math.Abs), "math.Abs", 1, exact | even | nonnegative | throughZero},
	Sqrt:  {"sqrt", of1(math.Sqrt), "math.Sqrt", 3, exact | nonnegative},
	Exp:   {"exp", of1(rt.Exp), "rt.Exp", routine, smooth | nonnegative},
	Expm1: {"expm1", of1(math.Expm1), "math.Expm1", routine, smooth | keepsSign | throughZero},
	Log:   {"log", of1(rt.Log), "rt.Log", routine, 0},
	Log1p: {"log1p", of1(math.Log1p), "math.Log1p", routine, keepsSign | throughZero},
	Sin:   {"sin", of1(rt.Sin), "rt.Sin", routine, odd | throughZero},
	Cos:   {"cos", of1(rt.Cos), "rt.Cos", routine, even},
	SinPi: {"sinpi", of1(rt.SinPi), "rt.SinPi", routine, odd},
	CosPi: {"cospi", of1(rt.CosPi), "rt.CosPi", routine, even},
	Tanh:  {"tanh", of1(math.Tanh), "math.Tanh", routine, smooth | odd | keepsSign | throughZero | sigmoid},
	Sinh:  {"sinh", of1(rt.Sinh), "rt.Sinh", routine, smooth | odd | keepsSign | throughZero},
	Cosh:  {"cosh", of1(rt.Cosh), "rt.Cosh", routine, smooth | even | nonnegative},
	Asin:  {"asin", of1(rt.Asin), "rt.Asin", routine, odd | keepsSign | throughZero},
	Acos:  {"acos", of1(rt.Acos), "rt.Acos", routine, nonnegative},
	Atan:  {"atan", of1(math.Atan), "math.Atan", routine, smooth | odd | keepsSign | throughZero | sigmoid},
	Erf:   {"erf", of1(math.Erf), "math.Erf", 2 * routine, smooth | odd | keepsSign | throughZero | sigmoid},
	Erfc:  {"erfc", of1(math.Erfc), "math.Erfc", 2 * routine, smooth | nonnegative},

	Floor:    {"floor", of1(math.Floor), "math.Floor", 3, exact | keepsSign},
	Gamma:    {"gamma", of1(rt.Gamma), "rt.Gamma", 2 * routine, keepsSign},
	Lgamma:   {"lgamma", of1(rt.Lgamma), "rt.Lgamma", 4 * routine, 0},
	Digamma:  {"digamma", of1(rt.Digamma), "rt.Digamma", 4 * routine, 0},
	Trigamma: {"trigamma", of1(rt.Trigamma), "rt.Trigamma", 4 * routine, nonnegative},

	Mod:         {"mod", of2(rt.Mod), "rt.Mod", routine, keepsSign},
	Remainder:   {"remainder", of2(rt.Remainder), "rt.Remainder", 6, 0},
	BesselK:     {"besselk", of2(rt.BesselK), "rt.BesselK", 30 * routine, nonnegative},
	DLogBesselK: {"dlogbesselk", of2(rt.DLogBesselK), "rt.DLogBesselK", 30 * routine, keepsSign},
	MaternSq:    {"maternsq", of2(rt.MaternSq), "rt.MaternSq", 30 * routine, nonnegative},

	Sum:  {"sum", meaning{arity: 1}, "", 1, odd | keepsSign},
	Prod: {"prod", meaning{arity: 1}, "", 1, keepsSign},
}

// A meaning is what an operation does with scalars.
type meaning struct {
	arity  int
	unary  func(a float64) float64
	binary func(a, b float64) float64
	choice func(a, b, c, d float64) float64
}

func of1(f func(a float64) float64) meaning          { return meaning{arity: 1, unary: f} }
func of2(f func(a, b float64) float64) meaning       { return meaning{arity: 2, binary: f} }
func of4(f func(a, b, c, d float64) float64) meaning { return meaning{arity: 4, choice: f} }

// ByElement lists the operations that work on each element, with scalars broadcast.
func ByElement() []Op {
	var list []Op
	for op := range Op(len(ops)) {
		if op.Arity() > 0 && !op.Reduces() {
			list = append(list, op)
		}
	}
	return list
}

// Named returns the operation that String calls name.
func Named(name string) (Op, bool) {
	for op := range ops {
		if ops[op].name == name {
			return Op(op), true
		}
	}
	return 0, false
}

func (op Op) String() string { return ops[op].name }

// Arity returns the number of arguments that op takes.
func (op Op) Arity() int { return ops[op].arity }

// Go returns the operator, or the function of float64, that computes an element-wise op in Go.
func (op Op) Go() string { return ops[op].goName }

// Cost returns roughly how many instructions op takes.
func (op Op) Cost() int { return ops[op].cost }

// Reduces reports whether op turns a run of elements into a scalar.
func (op Op) Reduces() bool { return op == Sum || op == Prod }

// Chooses reports whether op compares its first two arguments, and yields one of the other two.
func (op Op) Chooses() bool { return op.Arity() == 4 }

// Commutes reports whether swapping the two arguments of op changes nothing.
func (op Op) Commutes() bool { return op.is(commutes) }

// ExactlyRounded reports whether op gives the same bits on every processor.
func (op Op) ExactlyRounded() bool { return op.is(exact) }

// Smooth reports whether op bears one more rounding of its argument.
func (op Op) Smooth() bool { return op.is(smooth) }

// ThroughZero reports whether op is 0, or underflows, just where its argument does.
func (op Op) ThroughZero() bool { return op.is(throughZero) }

// Sigmoid reports whether op hardly magnifies an error, and is finite at infinity.
func (op Op) Sigmoid() bool { return op.is(sigmoid) }

func (op Op) is(t trait) bool { return ops[op].traits&t != 0 }

// Apply returns the value of an element-wise op on scalars. Arguments beyond its arity are ignored.
func (op Op) Apply(a, b, c, d float64) float64 {
	switch op.Arity() {
	case 1:
		return ops[op].unary(a)
	case 2:
		return ops[op].binary(a, b)
	}
	return ops[op].choice(a, b, c, d)
}
