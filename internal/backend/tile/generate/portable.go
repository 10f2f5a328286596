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
		case p.Total:
			funcs.WriteString(portableTotal(p))
		case p.Op == tape.Sum:
			funcs.WriteString(portableSum(p.Args[0]))
		default:
			funcs.WriteString(portablePass(p.Formula))
		}
		funcs.WriteString("}\n")
	}
	return fmt.Sprintf(`func portable[T rt.Float]() primitive.Set[T] {
			return primitive.Set[T]{Funcs: []primitive.Func[T]{
				%s}}
		}
		%s`, &list, &funcs)
}

// describe returns the doc comment of a primitive, after its name.
func describe(index int) string {
	if index == primitive.Repeat {
		return "fills a panel's width with each row's number."
	}
	switch p := primitive.All[index]; {
	case p.Cheaper != nil:
		return fmt.Sprintf("computes %v from the norms and sum(%v), unless that would cancel.", p.Formula, p.Cheaper)
	case p.Total && p.Op == tape.Sum:
		return fmt.Sprintf("adds up %v times c over the tile, for each element.", p.Args[0])
	case p.Total:
		return fmt.Sprintf("adds up %v over the tile.", p.Formula)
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

// expression returns a formula in Go. A product is not converted to T, so Go may
// fuse it into a sum, as the tape allows.
func expression(f *primitive.Formula, args []string) string {
	if f.Op == tape.Load {
		return args[f.Arg]
	}
	if f.Op == tape.Const {
		return fmt.Sprintf("T(%v)", f)
	}
	var parts []string
	for _, arg := range f.Args {
		part := expression(arg, args)
		if f.Op == tape.Sub && arg.Op == tape.Mul {
			part = "T" + part // a difference takes a rounded product
		}
		parts = append(parts, part)
	}
	switch name := f.Op.Go(); {
	case f.Op == tape.Neg:
		return "(-" + parts[0] + ")"
	case len(name) == 1:
		return "(" + parts[0] + " " + name + " " + parts[1] + ")"
	case f.Op.ExactlyRounded() && len(parts) > 1: // these are generic
		return name + "(" + strings.Join(parts, ", ") + ")"
	default:
		return "T(" + name + "(float64(" + strings.Join(parts, "), float64(") + ")))"
	}
}
