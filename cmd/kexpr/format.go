package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/files/atomicfile"
	"github.com/kexpr/kexpr/simplify"
)

// formatFlags are how the commands that answer in formulas write them.
type formatFlags struct {
	Format string `enum:"text,latex,json" default:"text" help:"How to write the answer: text, latex or json."`
	textFlag
}

// A textFlag is where a command's text goes.
type textFlag struct {
	Output string `short:"o" placeholder:"FILE" help:"Write to this file, not to standard output."`
}

// writeText refuses to write over an input. A closed pipe is no fault, so it leaves a verdict's status as it is.
func (f textFlag) writeText(s *session, text []byte, inputs ...string) (err error) {
	if f.Output != "" && f.Output != "-" {
		err = atomicfile.WriteBytes(s.ctx, f.Output, text, inputs...)
	} else {
		_, err = s.stdout.Write(text)
	}
	if isClosedPipe(err) {
		return nil
	}
	return err
}

// An answer is written as JSON by its fields, and otherwise writes itself on a page.
type answer interface{ write(*page) }

// write puts the answer out in the chosen format. It refuses to write over an input.
func (f *formatFlags) write(s *session, a answer, inputs ...string) error {
	out := &page{latex: f.Format == "latex"}
	if f.Format == "json" {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(a); err != nil {
			return err
		}
	} else {
		a.write(out)
	}
	return f.writeText(s, out.Bytes(), inputs...)
}

// A page is text, or LaTeX for the body of a document that uses amsmath.
type page struct {
	bytes.Buffer
	latex bool
}

var escapeLaTeX = strings.NewReplacer(`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "_", `\_`, "^", `\^{}`, "%", `\%`, "#", `\#`,
	"&", `\&`, "$", `\$`, "~", `\~{}`, ">=", `$\ge$`, "<=", `$\le$`, "!=", `$\ne$`, "<", "$<$", ">", "$>$")

// linef writes a line of words.
func (p *page) linef(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	if p.latex {
		line = escapeLaTeX.Replace(strings.TrimSpace(line)) + "\n"
	}
	p.WriteString(line + "\n")
}

// A formula is an expression or a call.
type formula interface {
	String() string
	LaTeX() string
}

// formula writes a line of mathematics, after a label if there is one.
func (p *page) formula(label string, f formula) {
	if p.latex {
		fmt.Fprintf(p, "%s\\[ %s \\]\n", escapeLaTeX.Replace(label), f.LaTeX())
	} else {
		fmt.Fprintf(p, "%s%v\n", label, f)
	}
}

func (p *page) assumptions(list []string) {
	for _, assumption := range list {
		p.linef("assuming %s", assumption)
	}
}

// derivation writes steps as chains of equations, each line with its rule.
func (p *page) derivation(steps []step) {
	for len(steps) > 0 {
		length := 1
		for length < len(steps) && steps[length].Before.Equal(steps[length-1].After.Node) {
			length++
		}
		p.chain(steps[:length])
		if steps = steps[length:]; len(steps) > 0 && !p.latex {
			p.WriteByte('\n')
		}
	}
}

func (p *page) chain(steps []step) {
	if p.latex {
		fmt.Fprintf(p, "\\begin{align*}\n& %s", steps[0].Before.LaTeX())
		for _, s := range steps {
			fmt.Fprintf(p, " \\\\\n&= %s && \\text{%s}", s.After.LaTeX(), escapeLaTeX.Replace(s.Rule))
		}
		p.WriteString("\n\\end{align*}\n")
		return
	}
	const widest = 72 // a longer line does not push the other rules out with it
	width := 0
	for _, s := range steps {
		if length := len(s.After.String()); length <= widest {
			width = max(width, length)
		}
	}
	p.linef("    %v", steps[0].Before)
	for _, s := range steps {
		p.linef("  = %-*v   [%s]", width, s.After, s.Rule)
	}
}

// An expression is a tree that JSON holds as its text.
type expression struct{ *ast.Node }

func (e expression) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

type step struct {
	Rule   string     `json:"rule"`
	Before expression `json:"before"`
	After  expression `json:"after"`
}

func stepsOf(steps []simplify.Step) []step {
	list := make([]step, len(steps))
	for i, s := range steps {
		list[i] = step{s.Rule, expression{s.Before}, expression{s.After}}
	}
	return list
}

// A verdict is what the answers of check and prove start with.
type verdict struct {
	Verdict     simplify.Verdict `json:"verdict"`
	Reason      string           `json:"reason,omitempty"`
	Assumptions []string         `json:"assumptions"`
	Steps       []step           `json:"steps"`
}

func (v verdict) headline(p *page) {
	if v.Reason != "" {
		p.linef("%s: %s", v.Verdict, v.Reason)
	} else {
		p.linef("%s", v.Verdict)
	}
}

func (v verdict) status() error {
	return map[simplify.Verdict]error{simplify.NotPSD: statusRefuted, simplify.Disproved: statusRefuted, simplify.Unknown: statusUnknown}[v.Verdict]
}

// dimFlag restricts a question to one number of columns.
type dimFlag struct {
	Dim *int `placeholder:"D" help:"Answer for points of D columns only, not for every number of columns."`
}

func (f dimFlag) options() ([]simplify.Option, error) {
	switch {
	case f.Dim == nil:
		return nil, nil
	case *f.Dim < 1:
		return nil, fmt.Errorf("--dim must be at least 1, not %d", *f.Dim)
	}
	return []simplify.Option{simplify.Dim(*f.Dim)}, nil
}
