package grammar

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/kexpr/kexpr/ast"
)

var definition = lexer.MustSimple([]lexer.SimpleRule{
	{Name: "space", Pattern: `[\t\v\f\p{Zs}]+|#[^\n]*`},
	{Name: "Number", Pattern: `(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`},
	{Name: "Name", Pattern: `[\pL_][\pL\p{Nd}_]*`},
	{Name: "Mark", Pattern: `\*\*|[=!<>]=|[-+*/@^=<>,:;()\[\]\n]`},
	{Name: "Stray", Pattern: `.`},
	{Name: "Keyword", Pattern: `.`}, // never matched: statements marks the names that start a declaration
})

var (
	numberToken  = definition.Symbols()["Number"]
	nameToken    = definition.Symbols()["Name"]
	strayToken   = definition.Symbols()["Stray"]
	keywordToken = definition.Symbols()["Keyword"]
)

// lookalikes are what word processors and papers put in place of the operators.
var lookalikes = map[string]string{
	"−": "-", "–": "-", "—": "-", "×": "*", "·": "*", "⋅": "*", "∗": "*", "÷": "/", "²": "^2", "³": "^3",
	"{": "(", "}": ")", "√": "sqrt(...)", "|": "abs(...) or norm(...)", "!": "factorial(...)",
	"≤": "<=", "≥": ">=", "≠": "!=", "%": "mod(...)", "?": conditionalForm,
}

func position(pos lexer.Position) ast.Pos { return ast.Pos{Line: pos.Line, Column: pos.Column} }

func errorAt(pos lexer.Position, format string, args ...any) *ast.Error {
	return &ast.Error{Pos: position(pos), Message: fmt.Sprintf(format, args...)}
}

// lex returns the tokens of source, with a ";" after each declaration and no line ends.
func lex(source string) ([]lexer.Token, *ast.Error) {
	if len(source) > maxSourceBytes {
		return nil, &ast.Error{Message: fmt.Sprintf("the program has %d bytes, over the limit of %d", len(source), maxSourceBytes)}
	}
	stream, err := definition.LexString("", source)
	var tokens []lexer.Token
	if err == nil {
		tokens, err = lexer.ConsumeAll(stream)
	}
	if err != nil {
		return nil, &ast.Error{Message: err.Error()}
	}
	if fault := checkTokens(tokens); fault != nil {
		return nil, fault
	}
	return statements(tokens), nil
}

// checkTokens finds stray characters and unmatched brackets.
func checkTokens(tokens []lexer.Token) *ast.Error {
	var open []lexer.Token
	for i, token := range tokens {
		switch {
		case i == maxTokens:
			return errorAt(token.Pos, "the program is over the limit of %d tokens", maxTokens)
		case token.Type == strayToken:
			return strayError(token)
		case token.Value == "(" || token.Value == "[":
			if open = append(open, token); len(open) > maxNesting {
				return errorAt(token.Pos, "brackets nest deeper than the limit of %d", maxNesting)
			}
		case token.Value == ")" || token.Value == "]":
			if len(open) == 0 {
				return errorAt(token.Pos, "this %q closes nothing", token.Value)
			}
			last := open[len(open)-1]
			if (last.Value == "(") != (token.Value == ")") {
				return errorAt(token.Pos, "this %q does not close the %q at %v", token.Value, last.Value, position(last.Pos))
			}
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		last := open[len(open)-1]
		return errorAt(last.Pos, "this %q is never closed", last.Value)
	}
	return nil
}

func strayError(token lexer.Token) *ast.Error {
	if !utf8.ValidString(token.Value) {
		return errorAt(token.Pos, "the program is not UTF-8 text")
	}
	if plain, ok := lookalikes[token.Value]; ok {
		return errorAt(token.Pos, "unexpected character %q; write %s", token.Value, plain)
	}
	return errorAt(token.Pos, "unexpected character %q", token.Value)
}

// statements settles what each line end means. One ends a declaration unless it
// follows an operator or lies inside brackets; elsewhere it is only space.
func statements(tokens []lexer.Token) []lexer.Token {
	var kept []lexer.Token
	depth, between, declaring := 0, true, false
	for i, token := range tokens {
		lineEnd := token.Value == "\n"
		switch {
		case between && (lineEnd || token.Value == ";"):
			continue
		case between && startsDeclaration(tokens[i:]):
			token.Type, declaring = keywordToken, true
		case token.EOF() && declaring:
			kept = append(kept, lexer.Token{Value: ";", Pos: token.Pos})
		case lineEnd && (!declaring || depth > 0 || strings.Contains("+ - ** / @ ^ , =", kept[len(kept)-1].Value)):
			continue
		case lineEnd:
			token.Value = ";"
		case token.Value == "(" || token.Value == "[":
			depth++
		case token.Value == ")" || token.Value == "]":
			depth--
		}
		if between = token.Value == ";"; between {
			declaring = false
		}
		kept = append(kept, token)
	}
	return kept
}

// startsDeclaration wants a name after the keyword, so that a parameter may be called "domain".
func startsDeclaration(tokens []lexer.Token) bool {
	word := tokens[0].Value
	return (word == "let" || word == "param" || word == "domain") && tokens[1].Type == nameToken
}

// A replay hands tokens to the parser.
type replay []lexer.Token

func (r *replay) Next() (lexer.Token, error) {
	token := (*r)[0]
	if !token.EOF() {
		*r = (*r)[1:]
	}
	return token, nil
}
