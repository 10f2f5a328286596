package gofunc

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kexpr/kexpr/internal/tape"
)

// An expr is a Go expression of type float64, or an untyped constant.
type expr struct {
	text     string
	binds    binding
	constant bool
	value    float64 // of a constant
}

// A binding says how tightly an expression holds together.
type binding uint8

const (
	asSum binding = iota
	asProduct
	asOperand
)

// operators are those of Go that take two operands.
var operators = map[string]binding{"+": asSum, "-": asSum, "*": asProduct, "/": asProduct}

func atom(text string) expr { return expr{text: text, binds: asOperand} }

func call(function string, args ...expr) expr {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = arg.text
	}
	return atom(function + "(" + strings.Join(texts, ", ") + ")")
}

func apply(op tape.Op, args []expr) expr {
	if op == tape.Add && args[1].value < 0 {
		op, args[1] = tape.Sub, number(-args[1].value)
	}
	if binds, ok := operators[op.Go()]; ok && len(args) == 2 {
		// Rounding makes a + (b + c) another number than a + b + c.
		left, right := args[0].within(binds), args[1].within(binds+1)
		return expr{text: left + " " + op.Go() + " " + right, binds: binds}
	}
	if op != tape.Neg {
		return call(op.Go(), args...)
	}
	if strings.HasPrefix(args[0].text, "-") {
		return call("-", args[0])
	}
	return atom("-" + args[0].within(asOperand))
}

// within brackets e unless it binds at least that tightly.
func (e expr) within(least binding) string {
	if e.binds < least {
		return "(" + e.text + ")"
	}
	return e.text
}

// number writes v so that Go reads back the same bits.
func number(v float64) expr {
	switch {
	case math.IsNaN(v):
		return atom("math.NaN()")
	case math.IsInf(v, 0):
		return atom(fmt.Sprintf("math.Inf(%v)", math.Copysign(1, v)))
	case v == 0 && math.Signbit(v):
		return atom("math.Copysign(0, -1)")
	}
	e := expr{strconv.FormatFloat(v, 'g', -1, 64), asOperand, true, v}
	if math.Abs(v) == math.Pi {
		e.text = strings.Replace(e.text, "3.141592653589793", "math.Pi", 1)
	}
	// 5.0/3 and math.Sqrt(5) say more than their digits, and compile to the same.
	const short, small = 12, 100
	for n := 2.0; n < small && len(e.text) > short; n++ {
		if top := math.Round(v * n); top/n == v && math.Abs(top) < small*small {
			return expr{fmt.Sprintf("%.1f / %v", top, n), asProduct, true, v}
		}
		if math.Abs(v) == math.Sqrt(n) {
			return atom(fmt.Sprintf("%smath.Sqrt(%v)", e.text[:strings.LastIndex(e.text, "-")+1], n))
		}
	}
	return e
}

// Type returns the type of inputs and results.
func (s Scope) Type() string {
	if s.Float32 {
		return "float32"
	}
	return "float64"
}

// widen returns an input as a float64.
func (s Scope) widen(input string) expr {
	if s.Float32 {
		return call("float64", atom(input))
	}
	return atom(input)
}

// narrow returns e as a result.
func (s Scope) narrow(e expr) string {
	if !s.Float32 {
		return e.text
	}
	if rounded := float64(float32(e.value)); math.IsInf(rounded, 0) {
		e = number(rounded) // Go refuses a constant that overflows
	}
	return call("float32", e).text
}

// List joins the elements of a composite literal, on several lines if there are many.
func List(elements []string) string {
	const perLine = 4
	if text := strings.Join(elements, ", "); len(text) <= lineWidth {
		return text
	}
	text := []string{""}
	for line := range slices.Chunk(elements, perLine) {
		text = append(text, strings.Join(line, ", ")+",")
	}
	return strings.Join(text, "\n") + "\n"
}
