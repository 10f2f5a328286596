package term

import (
	"math/big"

	"github.com/kexpr/kexpr/ast"
)

// Limits that keep every walk over a tree and every exact operation quick.
const (
	MaxSize = 500_000 // nodes, as ast.Node.Size counts them
	MaxBits = 1 << 16 // in a numerator or denominator: about 19,700 digits, or 5,900!
)

// Fits reports whether r is within MaxBits.
func Fits(r *big.Rat) bool { return bits(r) <= MaxBits }

func bits(r *big.Rat) int { return max(r.Num().BitLen(), r.Denom().BitLen()) }

// Rational returns the value of arithmetic on numbers, if it is defined, plainly
// rational, within MaxBits and at most maxDepth operations deep.
func Rational(n *ast.Node) (*big.Rat, bool) { return rational(n, maxDepth) }

// maxDepth keeps it quick to ask about every part of a very long sum.
const maxDepth = 256

func rational(n *ast.Node, depth int) (*big.Rat, bool) {
	if n.Op() == ast.OpNumber {
		return n.Rat(), true
	}
	if depth == 0 || n.IsVector() || n.Uses(^ast.Uses(0)) {
		return nil, false
	}
	var args []*big.Rat
	for i, arg := range n.Args() {
		if i == 2 && isConditional(n) { // the other branch need not be defined
			if order := args[0].Cmp(args[1]); n.Op() == ast.OpIfLess && order >= 0 || n.Op() == ast.OpIfEqual && order != 0 {
				arg = n.Arg(3)
			}
			return rational(arg, depth-1)
		}
		r, ok := rational(arg, depth-1)
		if !ok {
			return nil, false
		}
		args = append(args, r)
	}
	r := apply(n.Op(), args)
	return r, r != nil && Fits(r)
}

// Folded returns n as a number if Rational can work it out, and otherwise n.
func Folded(n *ast.Node) *ast.Node {
	if r, ok := Rational(n); ok && n.Op() != ast.OpNumber {
		return ast.NewNumber(r).At(n.Pos())
	}
	return n
}

// Whole returns the value of n, if it is a whole constant of at most 30 bits.
func Whole(n *ast.Node) (int, bool) {
	r, ok := Rational(n)
	if !ok || !r.IsInt() || r.Num().BitLen() > 30 {
		return 0, false
	}
	return int(r.Num().Int64()), true
}

func apply(op ast.Op, args []*big.Rat) *big.Rat {
	r := new(big.Rat)
	switch op {
	case ast.OpAdd:
		return r.Add(args[0], args[1])
	case ast.OpSub:
		return r.Sub(args[0], args[1])
	case ast.OpMul:
		return r.Mul(args[0], args[1])
	case ast.OpNeg:
		return r.Neg(args[0])
	case ast.OpAbs:
		return r.Abs(args[0])
	case ast.OpDiv, ast.OpDiv0:
		if args[1].Sign() != 0 {
			return r.Quo(args[0], args[1])
		} else if op == ast.OpDiv0 {
			return r
		}
	case ast.OpMin, ast.OpMax:
		if args[0].Cmp(args[1]) < 0 == (op == ast.OpMin) {
			return args[0]
		}
		return args[1]
	case ast.OpFloor:
		return Floor(args[0])
	case ast.OpMod:
		if args[1].Sign() != 0 {
			return r.Sub(args[0], r.Mul(args[1], Floor(r.Quo(args[0], args[1]))))
		}
	case ast.OpPow:
		return power(args[0], args[1])
	case ast.OpFactorial:
		if n := args[0].Num(); args[0].IsInt() && n.Sign() >= 0 && n.BitLen() <= 13 {
			return r.SetInt(new(big.Int).MulRange(1, n.Int64()))
		}
	}
	return nil
}

// Floor returns the greatest whole number that is not above r.
func Floor(r *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(r.Num(), r.Denom())) }

func power(base, exponent *big.Rat) *big.Rat {
	times := new(big.Int).Abs(exponent.Num())
	switch {
	case !exponent.IsInt(), base.Sign() == 0 && exponent.Sign() < 0:
		return nil
	case bits(base) > 1 && (times.BitLen() > 30 || times.Int64()*int64(bits(base)-1) > MaxBits):
		return nil
	}
	top, bottom := new(big.Int).Exp(base.Num(), times, nil), new(big.Int).Exp(base.Denom(), times, nil)
	if exponent.Sign() < 0 {
		top, bottom = bottom, top
	}
	return new(big.Rat).SetFrac(top, bottom)
}
