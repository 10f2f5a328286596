// Package witness looks for a few points on which a kernel fails: their Gram
// matrix has a negative eigenvalue, is not symmetric, or has an undefined entry.
//
// The search runs on the tape. It only proposes: every answer is certified by
// the reference evaluator, whose error bounds rule out rounding as the cause.
package witness

import (
	"fmt"
	"math"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/sample"
)

// A Fault is the way in which a Gram matrix fails.
type Fault uint8

const (
	Indefinite Fault = iota
	Asymmetric
	Undefined
)

// A Witness is certain evidence that a kernel is not valid.
type Witness struct {
	Fault      Fault
	Points     [][]float64
	Params     map[string][]float64 // every parameter, bound or not
	Gram       [][]float64          // NaN where the kernel is undefined
	Eigenvalue float64              // the least, if Fault is Indefinite
}

// String says what is wrong.
func (w *Witness) String() string {
	switch w.Fault {
	case Asymmetric:
		return "a Gram matrix is not symmetric"
	case Undefined:
		return "the kernel is not defined everywhere"
	}
	return fmt.Sprintf("a Gram matrix has the eigenvalue %.3g", w.Eigenvalue)
}

// Gap returns the first pair at which the kernel is undefined. The Fault must be Undefined.
func (w *Witness) Gap() reference.Values {
	at := slices.IndexFunc(slices.Concat(w.Gram...), math.IsNaN)
	return sample.Set{Points: w.Points, Params: w.Params}.Pair(at/len(w.Points), at%len(w.Points))
}

// A candidate is a place to look.
type candidate sample.Set

func (s candidate) with(points [][]float64) candidate { return candidate{points, s.Params} }

// certify returns the fault that s shows beyond all rounding, or nil.
func (f *Search) certify(s candidate) *Witness {
	f.budget.Spend(len(s.Points) * len(s.Points) * int(f.exactCost(len(s.Points[0]))))
	return At(sample.Set(s), f.exact)
}

// At returns the fault that a kernel shows on a set of points beyond all rounding, or nil.
func At(s sample.Set, kernel func(reference.Values) reference.Ball) *Witness {
	size := len(s.Points)
	w := &Witness{Points: s.Points, Params: s.Params}
	balls, defined := make([][]reference.Ball, size), true
	for i := range size {
		w.Gram = append(w.Gram, make([]float64, size))
		for j := range size {
			value := kernel(s.Pair(i, j))
			if value.Undefined() {
				w.Fault = Undefined
			}
			balls[i], w.Gram[i][j] = append(balls[i], value), value.Mid
			defined = defined && value.Defined()
		}
	}
	switch {
	case w.Fault == Undefined:
		return w
	case !defined:
		return nil
	case asymmetric(balls):
		w.Fault = Asymmetric
		return w
	}
	var direction []float64
	gram := matrix{size, slices.Concat(w.Gram...)}
	w.Eigenvalue, direction = gram.leastEigen()
	if direction == nil || w.Eigenvalue > -faint/2*gram.largest() || !negativeAlong(balls, direction) {
		return nil
	}
	return w
}

// exact returns the kernel's value as it was typed. A closed form is the sum of its
// series where its conditions hold, but the series may converge elsewhere too. And
// the formula for a derivative has values at kinks, on which no verdict may rest.
func (f *Search) exact(at reference.Values) reference.Ball {
	converges := !slices.ContainsFunc(f.margins, func(margin *ast.Node) bool { return !sample.Value(margin, at).Defined() })
	value, err := reference.EvalIfDefined(f.body, at) // were it not, the kernel would fail all the same
	if err != nil {
		value = unknown
	}
	if converges && !f.derived {
		return value
	}
	at.Program, at.Decimal = f.program, true
	typed, err := reference.Within(f.asTyped.Share(typedBudget/10), f.program.Body(), at)
	if err != nil || typed.Undefined() && converges && !value.Undefined() {
		return unknown
	}
	return typed
}

var unknown = reference.Ball{Rad: math.Inf(1)}

func asymmetric(gram [][]reference.Ball) bool {
	for i := range gram {
		for j := range i {
			a, b := gram[i][j], gram[j][i]
			if math.Abs(a.Mid-b.Mid) > 2*(a.Rad+b.Rad)+faint*max(math.Abs(a.Mid), math.Abs(b.Mid)) {
				return true
			}
		}
	}
	return false
}

// negativeAlong reports whether c'·gram·c is certainly below 0.
func negativeAlong(gram [][]reference.Ball, c []float64) bool {
	var form, doubt, magnitude float64
	for i, row := range gram {
		for j, k := range row {
			// No element of c is above 1, so in this order nothing magnifies what underflow loses.
			part := c[i] * (c[j] * k.Mid)
			form, magnitude = form+part, magnitude+math.Abs(part)
			doubt += math.Abs(c[i] * (c[j] * k.Rad))
		}
	}
	rounding := float64(len(c)*len(c)+2)*0x1p-52*magnitude + 0x1p-900
	return form+2*(doubt+rounding) < 0
}
