package ast

import "math"

// An Op says what a Node computes. Later releases may add more.
type Op uint8

// The operations. Those without a comment are the language's function of that name.
const (
	OpNumber  Op = iota // an exact rational
	OpPi                // the constant; e is exp(1)
	OpInf               // stands only as the upper end of a series
	OpX                 // the first point
	OpY                 // the second point
	OpParam             // a parameter
	OpCounter           // the index of an enclosing series

	OpAdd // a + b
	OpSub // a - b
	OpMul // a*b
	OpDiv // a/b
	OpPow // a^b
	OpNeg // -a

	OpExp
	OpLog
	OpSqrt
	OpAbs
	OpSin
	OpCos
	OpTanh
	OpSinh
	OpCosh
	OpAsin
	OpAcos
	OpAtan
	OpMin
	OpMax
	OpDiv0

	OpVector // [a, b, ...]
	OpIndex  // v[i]
	OpSlice  // v[i:j], or v[i:] with two arguments
	OpConcat
	OpDim

	OpSum
	OpProd
	OpNorm
	OpSqNorm
	OpDot
	OpDist
	OpSqDist
	OpL1Dist

	OpFactorial
	OpNormalize
	OpSeries // series(term, counter, lo, hi)
	OpDiff   // diff(k, by), by a scalar parameter, or by an element of a point or of a parameter

	// In a conditional a and b must be defined, and of the branches only the one that is taken.
	OpIfLess  // if(a < b, then, else), with those four arguments
	OpIfEqual // if(a == b, then, else)

	OpGrad       // grad(k, x) or grad(k, y), a vector
	OpDivergence // divergence(v, x) or divergence(v, y)

	OpErf
	OpLog1p
	OpExpm1
	OpFloor
	OpMod
	OpGamma
	OpLgamma
	OpDigamma
	OpTrigamma
	OpBesselK     // besselk(nu, z)
	OpDLogBesselK // dlogbesselk(nu, z), the derivative of log(besselk(nu, z)) by nu
	OpMaternSq    // maternsq(nu, s), the Matérn function of the order nu at sqrt(s)
)

// A shape says whether an operation yields a vector.
type shape uint8

const (
	scalar shape = iota
	vector
	byElement // a vector when any argument is one
	asFirst   // as its first argument
)

const many = math.MaxInt

// ops declares each operation once.
var ops = [...]struct {
	name     string
	function bool
	arity    int // or many, for one or more
	shape    shape
	latex    string // a format for the arguments; empty for \operatorname
}{
	OpNumber:  {name: "number"},
	OpPi:      {name: "pi"},
	OpInf:     {name: "inf"},
	OpX:       {name: "x", shape: vector},
	OpY:       {name: "y", shape: vector},
	OpParam:   {name: "parameter"},
	OpCounter: {name: "counter"},

	OpAdd: {"+", false, 2, byElement, ""},
	OpSub: {"-", false, 2, byElement, ""},
	OpMul: {"*", false, 2, byElement, ""},
	OpDiv: {"/", false, 2, byElement, `\frac{%s}{%s}`},
	OpPow: {"^", false, 2, byElement, ""},
	OpNeg: {"-", false, 1, byElement, ""},

	OpExp:  {"exp", true, 1, byElement, `\exp\left(%s\right)`},
	OpLog:  {"log", true, 1, byElement, `\log\left(%s\right)`},
	OpSqrt: {"sqrt", true, 1, byElement, `\sqrt{%s}`},
	OpAbs:  {"abs", true, 1, byElement, `\left|%s\right|`},
	OpSin:  {"sin", true, 1, byElement, `\sin\left(%s\right)`},
	OpCos:  {"cos", true, 1, byElement, `\cos\left(%s\right)`},
	OpTanh: {"tanh", true, 1, byElement, `\tanh\left(%s\right)`},
	OpSinh: {"sinh", true, 1, byElement, `\sinh\left(%s\right)`},
	OpCosh: {"cosh", true, 1, byElement, `\cosh\left(%s\right)`},
	OpAsin: {"asin", true, 1, byElement, `\arcsin\left(%s\right)`},
	OpAcos: {"acos", true, 1, byElement, `\arccos\left(%s\right)`},
	OpAtan: {"atan", true, 1, byElement, `\arctan\left(%s\right)`},
	OpMin:  {"min", true, 2, byElement, `\min\left(%s, %s\right)`},
	OpMax:  {"max", true, 2, byElement, `\max\left(%s, %s\right)`},
	OpDiv0: {"div0", true, 2, byElement, ""},

	OpVector: {"vector", false, many, vector, ""},
	OpIndex:  {"index", false, 2, scalar, ""},
	OpSlice:  {"slice", false, 3, vector, ""},
	OpConcat: {"concat", true, many, vector, ""},
	OpDim:    {"dim", true, 1, scalar, `\dim\left(%s\right)`},

	OpSum:    {"sum", true, 1, scalar, `\sum_i \left(%s\right)_i`},
	OpProd:   {"prod", true, 1, scalar, `\prod_i \left(%s\right)_i`},
	OpNorm:   {"norm", true, 1, scalar, `\left\|%s\right\|`},
	OpSqNorm: {"sqnorm", true, 1, scalar, `\left\|%s\right\|^2`},
	OpDot:    {"dot", true, 2, scalar, `\left\langle %s, %s \right\rangle`},
	OpDist:   {"dist", true, 2, scalar, `\left\|%s\right\|`},
	OpSqDist: {"sqdist", true, 2, scalar, `\left\|%s\right\|^2`},
	OpL1Dist: {"l1dist", true, 2, scalar, `\left\|%s\right\|_1`},

	OpFactorial: {"factorial", true, 1, scalar, ""},
	OpNormalize: {"normalize", true, 1, scalar, ""},
	OpSeries:    {"series", true, 4, asFirst, `\sum_{%[2]s=%[3]s}^{%[4]s} \left(%[1]s\right)`},
	OpDiff:      {"diff", true, 2, asFirst, `\frac{\partial}{\partial %[2]s}\left(%[1]s\right)`},

	OpIfLess:  {"if", false, 4, byElement, `\begin{cases} %[3]s & \text{if } %[1]s < %[2]s \\ %[4]s & \text{otherwise} \end{cases}`},
	OpIfEqual: {"if", false, 4, byElement, `\begin{cases} %[3]s & \text{if } %[1]s = %[2]s \\ %[4]s & \text{otherwise} \end{cases}`},

	OpGrad:       {"grad", true, 2, vector, `\nabla_{%[2]s}\left(%[1]s\right)`},
	OpDivergence: {"divergence", true, 2, scalar, `\nabla_{%[2]s} \cdot \left(%[1]s\right)`},

	OpErf:         {"erf", true, 1, byElement, ""},
	OpLog1p:       {"log1p", true, 1, byElement, ""},
	OpExpm1:       {"expm1", true, 1, byElement, ""},
	OpFloor:       {"floor", true, 1, byElement, `\left\lfloor %s \right\rfloor`},
	OpMod:         {"mod", true, 2, byElement, ""},
	OpGamma:       {"gamma", true, 1, byElement, `\Gamma\left(%s\right)`},
	OpLgamma:      {"lgamma", true, 1, byElement, `\log\left|\Gamma\left(%s\right)\right|`},
	OpDigamma:     {"digamma", true, 1, byElement, `\psi\left(%s\right)`},
	OpTrigamma:    {"trigamma", true, 1, byElement, `\psi_1\left(%s\right)`},
	OpBesselK:     {"besselk", true, 2, byElement, `K_{%s}\left(%s\right)`},
	OpDLogBesselK: {"dlogbesselk", true, 2, byElement, ""},
	OpMaternSq:    {"maternsq", true, 2, byElement, ""},
}

// String returns the operator's symbol or the function's name.
func (op Op) String() string {
	if int(op) >= len(ops) {
		return "unknown"
	}
	return ops[op].name
}

// Takes reports whether op can be applied to that many arguments.
func (op Op) Takes(count int) bool {
	if int(op) >= len(ops) {
		return false
	}
	arity := ops[op].arity
	return count == arity || arity == many && count > 0 || op == OpSlice && count == 2
}

// ByElement reports whether op works on each element of a vector, with scalars broadcast.
func (op Op) ByElement() bool { return int(op) < len(ops) && ops[op].shape == byElement }

// Functions returns the operations that a program calls by name.
func Functions() []Op {
	var functions []Op
	for op, info := range ops {
		if info.function {
			functions = append(functions, Op(op))
		}
	}
	return functions
}
