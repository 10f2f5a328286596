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
	Pow    // 0^0 is 1, and a negative base needs a whole exponent
	IfLess // c where a < b, else d; so d where a or b is NaN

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

	Sum  // of the elements of its argument; 0 when there are none
	Prod // of the elements of its argument; 1 when there are none
)

// ops declares each operation once, with its meaning on one or two scalars.
var ops = [...]struct {
	name   string
	arity  int
	unary  func(a float64) float64
	binary func(a, b float64) float64
}{
	Const: {name: "const"},
	Count: {name: "count"},
	Load:  {name: "load"},

	Add:    {"add", 2, nil, func(a, b float64) float64 { return a + b }},
	Sub:    {"sub", 2, nil, func(a, b float64) float64 { return a - b }},
	Mul:    {"mul", 2, nil, func(a, b float64) float64 { return a * b }},
	Div:    {"div", 2, nil, func(a, b float64) float64 { return a / b }},
	Div0:   {"div0", 2, nil, rt.Div0[float64]},
	Min:    {"min", 2, nil, func(a, b float64) float64 { return min(a, b) }},
	Max:    {"max", 2, nil, func(a, b float64) float64 { return max(a, b) }},
	Pow:    {"pow", 2, nil, rt.Pow},
	IfLess: {name: "ifless", arity: 4},

	Neg:   {"neg", 1, func(a float64) float64 { return -a }, nil},
	Abs:   {"abs", 1, math.Abs, nil},
	Sqrt:  {"sqrt", 1, math.Sqrt, nil},
	Exp:   {"exp", 1, rt.Exp, nil},
	Expm1: {"expm1", 1, math.Expm1, nil},
	Log:   {"log", 1, rt.Log, nil},
	Log1p: {"log1p", 1, math.Log1p, nil},
	Sin:   {"sin", 1, rt.Sin, nil},
	Cos:   {"cos", 1, rt.Cos, nil},
	SinPi: {"sinpi", 1, rt.SinPi, nil},
	CosPi: {"cospi", 1, rt.CosPi, nil},
	Tanh:  {"tanh", 1, math.Tanh, nil},
	Sinh:  {"sinh", 1, rt.Sinh, nil},
	Cosh:  {"cosh", 1, rt.Cosh, nil},
	Asin:  {"asin", 1, rt.Asin, nil},
	Acos:  {"acos", 1, rt.Acos, nil},
	Atan:  {"atan", 1, math.Atan, nil},

	Sum:  {name: "sum", arity: 1},
	Prod: {name: "prod", arity: 1},
}

func (op Op) String() string { return ops[op].name }

// Arity returns the number of arguments that op takes.
func (op Op) Arity() int { return ops[op].arity }

// Reduces reports whether op turns a run of elements into a scalar.
func (op Op) Reduces() bool { return op == Sum || op == Prod }

// exactlyRounded reports whether op gives the same bits on every processor.
func (op Op) exactlyRounded() bool { return op != Pow && op <= Sqrt }

// Apply returns the value of an element-wise op on scalars. Arguments beyond its arity are ignored.
func (op Op) Apply(a, b, c, d float64) float64 {
	switch op.Arity() {
	case 1:
		return ops[op].unary(a)
	case 2:
		return ops[op].binary(a, b)
	}
	return rt.IfLess(a, b, c, d)
}
