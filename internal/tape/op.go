package tape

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

var ops = [...]struct {
	name  string
	arity int
}{
	Const: {"const", 0}, Count: {"count", 0}, Load: {"load", 0},

	Add: {"add", 2}, Sub: {"sub", 2}, Mul: {"mul", 2}, Div: {"div", 2}, Div0: {"div0", 2},
	Min: {"min", 2}, Max: {"max", 2}, Pow: {"pow", 2}, IfLess: {"ifless", 4},

	Neg: {"neg", 1}, Abs: {"abs", 1}, Sqrt: {"sqrt", 1},
	Exp: {"exp", 1}, Expm1: {"expm1", 1}, Log: {"log", 1}, Log1p: {"log1p", 1},
	Sin: {"sin", 1}, Cos: {"cos", 1}, SinPi: {"sinpi", 1}, CosPi: {"cospi", 1},
	Tanh: {"tanh", 1}, Sinh: {"sinh", 1}, Cosh: {"cosh", 1},
	Asin: {"asin", 1}, Acos: {"acos", 1}, Atan: {"atan", 1},

	Sum: {"sum", 1}, Prod: {"prod", 1},
}

func (op Op) String() string { return ops[op].name }

// Arity returns the number of arguments that op takes.
func (op Op) Arity() int { return ops[op].arity }

// Reduces reports whether op turns a run of elements into a scalar.
func (op Op) Reduces() bool { return op == Sum || op == Prod }
