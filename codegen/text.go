package codegen

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/kexpr/kexpr/ast"
)

// command returns the one that gives these files when run in their directory.
// It is made from the options, so it is the same however they were spelt.
func (g *generator) command(args []string) string {
	words := []string{"kexpr", "gen", "--name", g.name, "--package", g.pkg}
	for _, flag := range []struct {
		set   bool
		words []string
	}{
		{g.dim > 0, []string{"--dim", strconv.Itoa(g.dim)}},
		{g.hasDegree, []string{"--degree", strconv.Itoa(g.degree)}},
		{g.float32, []string{"--float32"}},
		{g.grad, []string{"--grad"}},
		{g.std, []string{"--std"}},
		{g.probability, []string{"--probability"}},
		{len(g.archs) == 0, []string{"--no-asm"}},
		{true, []string{"-o", g.target.base}},
		{true, args},
	} {
		for _, word := range flag.words {
			if flag.set {
				words = append(words, quoteWord(word))
			}
		}
	}
	return strings.Join(words, " ")
}

// kernelArgs returns the arguments of the command that give the program.
func (g *generator) kernelArgs(p *ast.Program) (args []string) {
	for _, param := range p.Params() {
		if param.Value != nil {
			args = append(args, "-p", param.Name+"="+strings.Join(numbers(param.Value, 64), ","))
		}
	}
	input := typed(p)
	if g.source != "" {
		input = g.sourcePath()
	}
	if strings.HasPrefix(input, "-") {
		args = append(args, "--")
	}
	return append(args, input)
}

// sourcePath returns the path of the input from the output's directory. An
// absolute path that leads elsewhere is of this machine, and only its end is kept.
func (g *generator) sourcePath() string {
	source, _ := filepath.Abs(g.source)
	dir, _ := filepath.Abs(g.target.dir)
	path, err := filepath.Rel(dir, source)
	if err != nil || !filepath.IsLocal(path) && (filepath.IsAbs(g.source) || filepath.IsAbs(g.target.dir)) {
		path = filepath.Base(source)
	}
	return filepath.ToSlash(path)
}

// typed returns the program as its author wrote it.
func typed(p *ast.Program) string {
	if p.Source() == "" {
		return p.String()
	}
	return p.Source()
}

func numbers(values []float64, bits int) []string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = strconv.FormatFloat(v, 'g', -1, bits)
	}
	return texts
}

var plainWord = regexp.MustCompile(`^[\pL\pN_./=,-]+$`)

// quoteWord quotes as a go:generate line does. Vet takes any "+build" near the
// top of a file for a mistyped constraint.
func quoteWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return strings.ReplaceAll(strconv.Quote(word), "+build", `\x2bbuild`)
}

// Where a line of a comment starts like one of these, a tool acts on it: gofmt
// moves a +build line to the top of the file, and makes a list of a block that starts like one.
var (
	directive = regexp.MustCompile(`(?m)^(\s*)(\+|go)(build|:)`)
	listItem  = regexp.MustCompile(`^([-+*•]|\d+[.)])\s+`)
)

// commentBlock returns any text as the indented lines of a doc comment, with no
// line end after the last. Characters that do not print are escaped.
func commentBlock(text string) string {
	var printable strings.Builder
	for _, r := range strings.TrimSpace(text) {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			printable.WriteRune(r)
		} else {
			printable.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	text = listItem.ReplaceAllString(directive.ReplaceAllString(printable.String(), "$1$2 $3"), "$1")
	return "//\t" + strings.ReplaceAll(text, "\n", "\n//\t")
}
