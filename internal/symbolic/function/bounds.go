package function

import (
	"math"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/interval"
)

// Bounds holds every value of an operation by element, given the bounds of its arguments.
func Bounds(op ast.Op, args ...interval.Interval) interval.Interval {
	switch a, b := args[0], args[len(args)-1]; op {
	case ast.OpAdd:
		return a.Add(b)
	case ast.OpSub:
		return a.Sub(b)
	case ast.OpMul:
		return a.Mul(b)
	case ast.OpDiv, ast.OpDiv0:
		if op == ast.OpDiv0 && b.Has(0) {
			return a.Div(b).Hull(interval.Point(0))
		}
		return a.Div(b)
	case ast.OpPow:
		return a.Pow(b)
	case ast.OpNeg:
		return a.Neg()
	case ast.OpAbs: // which rounds nothing
		return a.Abs()
	case ast.OpMin:
		return a.Min(b)
	case ast.OpMax:
		return a.Max(b)
	case ast.OpIfLess, ast.OpIfEqual:
		if branch, known := Taken(op, a, args[1]); known {
			return args[branch]
		}
		return args[2].Hull(args[3])
	}
	if row := Of(op); row != nil {
		return row.image(args[0])
	}
	if s := specials[op]; s != nil {
		return s.image(args)
	}
	return interval.All
}

// Taken returns which argument is the value of a conditional, if the bounds on what it compares decide that.
func Taken(op ast.Op, a, b interval.Interval) (branch int, known bool) {
	if op == ast.OpIfLess && a.Hi < b.Lo || op == ast.OpIfEqual && a.Lo == a.Hi && a == b {
		return 2, true
	}
	return 3, a.Hi < b.Lo || a.Lo > b.Hi || op == ast.OpIfLess && a.Lo == b.Hi
}

// image holds the values of the function on the part of a that lies in its domain.
func (r *Row) image(a interval.Interval) interval.Interval {
	if a = a.Meet(r.Domain.Hull()); a.Lo > a.Hi || r.Trend == 0 && a.Lo != a.Hi {
		return r.Range.Hull()
	}
	if r.Parity == Even {
		a = a.Abs()
	}
	image := r.at(a.Lo).Hull(r.at(a.Hi))
	if r.Trend == Wave {
		turns := a.Div(interval.Pi).Sub(interval.Point(r.Peak))
		if first := math.Ceil(turns.Lo); first+1 <= turns.Hi {
			return interval.Unit
		} else if first <= turns.Hi {
			image = image.Hull(interval.Point(1 - 2*math.Abs(math.Mod(first, 2))))
		}
	}
	return image.Meet(r.Range.Hull())
}

// at returns the value with its error bound.
func (r *Row) at(x float64) interval.Interval {
	switch v := r.Value(x); {
	case slices.Contains(r.Exact, x):
		return interval.Point(v)
	case r.Trend == Wave: // near its other zeros the error is not relative to the value
		return interval.Around(v, max(math.Abs(v), min(1, math.Abs(x)))*interval.Error+interval.Tiny)
	default:
		return interval.Computed(v)
	}
}

// Root returns the argument at which the function is 0, if it is an exact one.
func (r *Row) Root() (float64, bool) {
	i := slices.IndexFunc(r.Exact, func(x float64) bool { return r.Value(x) == 0 })
	if i < 0 {
		return 0, false
	}
	return r.Exact[i], true
}
