package main

import (
	"fmt"
	"strings"

	"github.com/kexpr/kexpr/internal/backend/tile/primitive"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

var width = primitive.Width(rt.Portable, 0)

// portable returns the Go source of the primitives that need no assembly.
func portable() string {
	var list, funcs strings.Builder
	for i, p := range primitive.All {
		if p.Shortcut != rt.NoDistance {
			fmt.Fprintf(&list, "nil, // %s\n", p.Name)
			continue
		}
		name := p.Name + "Portable"
		fmt.Fprintf(&list, "%s[T],\n", name)
		fmt.Fprintf(&funcs, "\n// %s %s\nfunc %[1]s[T rt.Float](call *primitive.Call, frame *primitive.Frame[T]) {\n", name, describe(i))
		switch {
		case i == primitive.Repeat:
			funcs.WriteString(portableRepeat())
		case p.Op == tape.Sum:
			funcs.WriteString(portableSum(p.Args[0]))
		default:
			funcs.WriteString(portablePass(p.Formula))
		}
		funcs.WriteString("}\n")
	}
	return fmt.Sprintf(`package tile

		import (
			"math"

			"github.com/kexpr/kexpr/internal/rt"
			%q
		)

		func portable[T rt.Float]() primitive.Set[T] {
			return primitive.Set[T]{Funcs: []primitive.Func[T]{
				%s}}
		}
		%s`, importPath, &list, &funcs)
}

// describe returns the doc comment of a primitive, after its name.
func describe(index int) string {
	if index == primitive.Repeat {
		return "fills a panel's width with each row's number."
	}
	if p := primitive.All[index]; p.Factor != 0 {
		return fmt.Sprintf("computes %v from the norms and c, unless that would cancel.", p.Formula)
	}
	return fmt.Sprintf("computes %v.", primitive.All[index].Formula)
}

func portableRepeat() string {
	return fmt.Sprintf(`for row := range frame.Rows {
			dst, _ := frame.At(call.Dst, row)
			a, _ := frame.At(call.Args[0], row)
			for i := range dst[:%d] {
				dst[i] = a[0]
			}
		}
		`, width)
}

func portablePass(formula *primitive.Formula) string {
	var rows, panels string
	var args []string
	for i, name := range "abcdefg"[:formula.Arity()] {
		rows += fmt.Sprintf("%c, %[1]cNext := frame.At(call.Args[%d], row)\n", name, i)
		panels += fmt.Sprintf("%c := (*[%d]T)(%[1]c[panel*%[1]cNext:])\n", name, width)
		args = append(args, string(name)+"[i]")
	}
	return fmt.Sprintf(`for row := range frame.Rows {
			dst, _ := frame.At(call.Dst, row)
			%sfor panel := range frame.Panels {
				dst := (*[%d]T)(dst[panel*%[2]d:])
				%sfor i := range dst {
					dst[i] = %s
				}
			}
		}
		frame.Tally(call.Dst, %[2]d)
		`, rows, width, panels, expression(formula, args))
}

// portableSum keeps a sum for each column of a panel, which Go holds in registers.
func portableSum(term *primitive.Formula) string {
	var sums []string
	var weights, body string
	if term.Arity() > primitive.ArgWeight {
		weights = "w, _ := frame.At(call.Args[primitive.ArgWeight], 0)\n"
		body = "w := w[i*call.Args[primitive.ArgWeight].Step]\n"
	}
	for i := range width {
		sums = append(sums, fmt.Sprint("s", i))
		body += fmt.Sprintf("s%d += %s\n", i, expression(term, []string{"x", fmt.Sprintf("y[%d]", i), "w"}))
	}
	return fmt.Sprintf(`y, yNext := frame.At(call.Args[primitive.ArgY], 0)
		%sfor panel := range frame.Panels {
			y := y[panel*yNext:]
			for row := range frame.Rows {
				x, _ := frame.At(call.Args[primitive.ArgX], row)
				var %s T
				for i := range call.Count {
					x, y := x[i*primitive.Rows], (*[%d]T)(y[i*%[3]d:])
					%s}
				dst, _ := frame.At(call.Dst, row)
				*(*[%[3]d]T)(dst[panel*%[3]d:]) = [%[3]d]T{%[2]s}
			}
		}
		`, weights, strings.Join(sums, ", "), width, body)
}

// inGo has the operations that are not just a call of package math's function.
// A product is not converted to T, so Go may fuse it into a sum, as the tape allows.
var inGo = map[tape.Op]string{
	tape.Add: "(%s + %s)", tape.Sub: "(%s - %s)", tape.Mul: "(%s * %s)", tape.Div: "(%s / %s)", tape.Neg: "(-%s)",
	tape.Min: "min(%s, %s)", tape.Max: "max(%s, %s)",
	tape.Div0: "rt.Div0(%s, %s)", tape.IfLess: "rt.IfLess(%s, %s, %s, %s)",
	tape.Pow: "T(rt.Pow(float64(%s), float64(%s)))",
	tape.Exp: wide("rt.Exp"), tape.Log: wide("rt.Log"), tape.SinPi: wide("rt.SinPi"), tape.CosPi: wide("rt.CosPi"),
	tape.Sinh: wide("rt.Sinh"), tape.Cosh: wide("rt.Cosh"), tape.Asin: wide("rt.Asin"), tape.Acos: wide("rt.Acos"),
}

func wide(function string) string { return "T(" + function + "(float64(%s)))" }

func expression(f *primitive.Formula, args []string) string {
	if f.Op == tape.Load {
		return args[f.Arg]
	}
	text, ok := inGo[f.Op]
	if name := f.Op.String(); !ok {
		text = wide("math." + strings.ToUpper(name[:1]) + name[1:])
	}
	for _, arg := range f.Args {
		text = strings.Replace(text, "%s", expression(arg, args), 1)
	}
	return text
}
