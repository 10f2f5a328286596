package eval_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/kexpr/kexpr/ast"
)

// exactly evaluates a tree with an exponent that does not run out. Doubt is how far the
// value moves when every step is off by an ulp, which is all that arithmetic can promise.
func exactly(tree *ast.Node, x, y []float64, ulp float64) (want, doubt float64, ok bool) {
	defer func() { // at an undefined value, or one beyond even that exponent
		if stop := recover(); stop != nil {
			_ = stop.(big.ErrNaN)
			ok = false
		}
	}()
	e := unbounded{x: x, y: y, noise: rand.New(rand.NewPCG(1, 1))}
	want = toFloat(e.eval(tree)[0])
	e.ulp = ulp
	for range 6 {
		doubt = max(doubt, math.Abs(toFloat(e.eval(tree)[0])-want))
	}
	return want, doubt, doubt <= 0.01*math.Abs(want) || math.IsInf(want, 0)
}

type unbounded struct {
	x, y  []float64
	ulp   float64
	noise *rand.Rand
}

func wide(v float64) *big.Float { return new(big.Float).SetPrec(128).SetFloat64(v) }

func toFloat(v *big.Float) float64 {
	f, _ := v.Float64()
	return f
}

func (e unbounded) eval(n *ast.Node) (values []*big.Float) {
	var args [][]*big.Float
	for _, arg := range n.Args() {
		args = append(args, e.eval(arg))
	}
	switch n.Op() {
	case ast.OpX:
		return []*big.Float{wide(e.x[0]), wide(e.x[1])}
	case ast.OpY:
		return []*big.Float{wide(e.y[0]), wide(e.y[1])}
	case ast.OpNumber:
		return []*big.Float{wide(0).SetRat(n.Rat())}
	case ast.OpPi:
		return []*big.Float{wide(0).Add(wide(math.Pi), wide(1.2246467991473532e-16))}
	case ast.OpDim:
		return []*big.Float{wide(2)}
	case ast.OpIndex:
		return args[0][:1]
	case ast.OpSum:
		return []*big.Float{e.apply(ast.OpAdd, args[0][0], args[0][1])}
	}
	a, b := args[0], args[len(args)-1]
	for i := range max(len(a), len(b)) {
		values = append(values, e.apply(n.Op(), a[min(i, len(a)-1)], b[min(i, len(b)-1)]))
	}
	return values
}

func (e unbounded) apply(op ast.Op, a, b *big.Float) *big.Float {
	v := applyWide(op, a, b)
	if v.IsInf() || (op == ast.OpSin || op == ast.OpCos) && math.Abs(toFloat(a)) > 1e15 {
		panic(big.ErrNaN{})
	}
	ulp := e.ulp
	if slack := min(1024*ulp, 0x1p-18); op == ast.OpDiv0 && math.Abs(toFloat(v)-1) < slack {
		ulp = slack // a normalised value this near 1 may become 1
	}
	return v.Add(v, wide(0).Mul(v, wide(ulp*(4*e.noise.Float64()-2))))
}

func applyWide(op ast.Op, a, b *big.Float) *big.Float {
	z, small := wide(0), math.Abs(toFloat(a)) < 1e-9
	switch op {
	case ast.OpAdd:
		return z.Add(a, b)
	case ast.OpSub:
		return z.Sub(a, b)
	case ast.OpMul:
		return z.Mul(a, b)
	case ast.OpDiv, ast.OpDiv0:
		if op == ast.OpDiv0 && b.Sign() == 0 {
			return z
		}
		return z.Quo(a, b)
	case ast.OpNeg:
		return z.Neg(a)
	case ast.OpAbs:
		return z.Abs(a)
	case ast.OpSqrt:
		return z.Sqrt(a)
	case ast.OpMin:
		return z.Set(slices.MinFunc([]*big.Float{a, b}, (*big.Float).Cmp))
	case ast.OpPow:
		return powWide(a, toFloat(b))
	case ast.OpExp:
		return expWide(a)
	case ast.OpLog:
		power := a.MantExp(z)
		if gap := toFloat(wide(0).Sub(a, wide(1))); math.Abs(gap) < 0.5 {
			return wide(math.Log1p(gap))
		}
		return z.Add(wide(math.Log(toFloat(z))), wide(float64(power)*math.Ln2))
	case ast.OpCosh:
		return z.Quo(z.Add(expWide(a), expWide(wide(0).Neg(a))), wide(2))
	case ast.OpSinh:
		return z.Mul(applyWide(ast.OpTanh, a, a), applyWide(ast.OpCosh, a, a))
	case ast.OpCos:
		_, cos := sincosWide(a)
		return wide(cos)
	case ast.OpTanh, ast.OpSin:
		if small {
			return z.Set(a)
		}
		if op == ast.OpTanh {
			return wide(math.Tanh(toFloat(a)))
		}
		sin, _ := sincosWide(a)
		return wide(sin)
	}
	panic(fmt.Sprint("no wide ", op))
}

// sincosWide adds in the part of a large angle that a float64 cannot hold.
func sincosWide(a *big.Float) (sin, cos float64) {
	s, c := math.Sincos(toFloat(a))
	ds, dc := math.Sincos(toFloat(wide(0).Sub(a, wide(toFloat(a)))))
	return s*dc + c*ds, c*dc - s*ds
}

func expWide(a *big.Float) *big.Float {
	g := toFloat(a)
	if math.Abs(g) > 1e4 { // where sums of big.Float get slow
		panic(big.ErrNaN{})
	}
	power := math.Round(g / math.Ln2)
	ln2 := wide(0).Add(wide(math.Ln2), wide(2.3190468138462996e-17))
	rest := wide(0).Sub(a, ln2.Mul(ln2, wide(power)))
	return rest.SetMantExp(rest.Add(wide(1), wide(math.Expm1(toFloat(rest)))), int(power))
}

// powWide takes whole powers and quarters.
func powWide(a *big.Float, power float64) *big.Float {
	switch z := wide(1); {
	case power < 0:
		return z.Quo(z, powWide(a, -power))
	case power != math.Floor(power):
		return powWide(z.Sqrt(a), 2*power)
	case power > 0:
		return z.Mul(a, powWide(a, power-1))
	default:
		return z
	}
}
