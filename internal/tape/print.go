package tape

import (
	"fmt"
	"strconv"
	"strings"
)

// String lists the instructions under their stages. Constants and loads are
// written where they are used.
func (t *Tape) String() string {
	var text strings.Builder
	names := make([]string, len(t.Instrs))
	list := func(ids []ID) string {
		texts := make([]string, len(ids))
		for i, id := range ids {
			texts[i] = names[id]
		}
		return strings.Join(texts, " ")
	}
	count := 0
	for stage, title := range []string{Uniform: "once", Left: "each x", Right: "each y", Pair: "each pair"} {
		title += ":\n"
		for id, in := range t.Instrs {
			switch {
			case in.Stage != Stage(stage):
			case in.Op == Const:
				names[id] = strconv.FormatFloat(in.Const, 'g', -1, 64)
			case in.Op == Count:
				names[id] = t.length(in.Span.Len)
			case in.Source.Kind == FromTable:
				names[id] = "[" + list(t.Tables[in.Source.Index]) + "]" + t.span(in.Span.Start, in)
			case in.Op == Load:
				names[id] = t.load(in)
			default:
				names[id] = fmt.Sprint("t", count)
				count++
				fmt.Fprintf(&text, "%s  %s = %v %s\n", title, names[id], in.Op, list(in.Operands()))
				title = ""
			}
		}
	}
	for _, out := range t.Outputs {
		if out.Param < 0 {
			fmt.Fprintf(&text, "result %s\n", names[out.Value])
		} else {
			fmt.Fprintf(&text, "by %s%s %s\n", t.Params[out.Param].Name, t.span(out.Start, t.Instrs[out.Value]), names[out.Value])
		}
	}
	return text.String()
}

func (t *Tape) load(in Instr) string {
	switch in.Source.Kind {
	case FromX:
		return "x" + t.span(in.Span.Start, in)
	case FromY:
		return "y" + t.span(in.Span.Start, in)
	}
	param := t.Params[in.Source.Index]
	if !param.Vector {
		return param.Name
	}
	return param.Name + t.span(in.Span.Start, in)
}

// span writes a run as [start:+length].
func (t *Tape) span(start Length, in Instr) string {
	if in.Run {
		return "[" + t.length(start) + ":+" + t.length(in.Span.Len) + "]"
	}
	return "[" + t.length(start) + "]"
}

func (t *Tape) length(l Length) string {
	if l.Known() {
		return strconv.Itoa(l.Const)
	}
	text := "dim"
	if l.Var > 0 {
		text = "dim(" + t.Params[l.Var-1].Name + ")"
	}
	if l.Scale != 1 {
		text = fmt.Sprint(l.Scale, "*", text)
	}
	if l.Const != 0 {
		text += fmt.Sprintf("%+d", l.Const)
	}
	return text
}
