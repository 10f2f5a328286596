package grammar

import (
	"errors"
	"slices"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/kexpr/kexpr/ast"
)

// The grammar. Chains of operators are lists, so only brackets make the parser recurse.

type file struct {
	Decls  []*decl `parser:"(@@ ';')*"`
	Left   *sum    `parser:"@@?"`
	Claim  *claim  `parser:"@@? ';'?"`
	EndPos lexer.Position
}

type claim struct {
	Pos   lexer.Position
	Right *sum `parser:"'==' @@"`
}

type decl struct {
	Let    *letDecl   `parser:"  'let':Keyword @@"`
	Param  *paramDecl `parser:"| 'param':Keyword @@"`
	Domain *name      `parser:"| 'domain':Keyword @@"`
}

type name struct {
	Pos  lexer.Position
	Text string `parser:"@Name"`
}

type letDecl struct {
	Name     *name     `parser:"@@"`
	Function bool      `parser:"(@'('"`
	Formals  []*formal `parser:"(@@ (',' @@)*)? ')')?"`
	Body     *sum      `parser:"'=' @@"`
}

type formal struct {
	Name    *name `parser:"@@"`
	Default *sum  `parser:"('=' @@)?"`
}

type paramDecl struct {
	Name    *name   `parser:"@@"`
	Words   []*word `parser:"@@*"`
	Default *sum    `parser:"('=' @@)?"`
}

// A word describes a parameter. Only matrix takes a count.
type word struct {
	Name   *name  `parser:"@@"`
	Counts []*sum `parser:"('(' @@ (',' @@)* ')')?"`
}

type sum struct {
	Pos   lexer.Position
	First *product  `parser:"@@"`
	Rest  []*addend `parser:"@@*"`
}

type addend struct {
	Pos      lexer.Position
	Operator string   `parser:"@('+' | '-')"`
	Operand  *product `parser:"@@"`
}

type product struct {
	First *power    `parser:"@@"`
	Rest  []*factor `parser:"@@*"`
}

type factor struct {
	Pos      lexer.Position
	Operator string `parser:"@('*' | '/' | '@')"`
	Operand  *power `parser:"@@"`
}

// A power groups to the right, and each sign applies to all that follows it.
type power struct {
	Tower []*signed `parser:"@@ (('^' | '**') @@)*"`
}

type signed struct {
	Pos        lexer.Position
	Signs      []string     `parser:"@('-' | '+')*"`
	Operand    *operand     `parser:"@@"`
	Selections []*selection `parser:"@@*"`
}

type selection struct {
	Pos    lexer.Position
	First  *subscript `parser:"'[' @@?"`
	Second *subscript `parser:"(',' @@)? ']'"`
}

type subscript struct {
	Pos   lexer.Position
	From  *sum `parser:"( @@"`
	Slice bool `parser:"  (@':'"`
	To    *sum `parser:"  @@?)?"`
	Open  bool `parser:"| @':'"`
	Until *sum `parser:"  @@? )"`
}

func (s *subscript) isSlice() bool { return s.Slice || s.Open }

type operand struct {
	Pos    lexer.Position
	Number string `parser:"  @Number"`
	Use    *use   `parser:"| @@"`
	Group  *sum   `parser:"| '(' @@ ')'"`
	Items  []*sum `parser:"| '[' @@ (',' @@)* ']'"`
}

type use struct {
	Name *name       `parser:"@@"`
	Call bool        `parser:"(@'('"`
	Args []*argument `parser:"(@@ (',' @@)*)? ')')?"`
}

// An argument is Value, or Named with Value as its name, or Value compared with something.
type argument struct {
	Value    *sum        `parser:"@@"`
	Named    *sum        `parser:"('=' @@"`
	Compared *comparison `parser:"| @@)?"`
}

type comparison struct {
	Pos      lexer.Position
	Operator string `parser:"@('<' | '<=' | '>' | '>=' | '==' | '!=')"`
	Right    *sum   `parser:"@@"`
}

// bareName returns the name that is all of s, or nil.
func (s *sum) bareName() *name {
	tower := s.First.First.Tower
	if len(s.Rest)+len(s.First.Rest)+len(tower[0].Signs)+len(tower[0].Selections) > 0 || len(tower) > 1 {
		return nil
	}
	if u := tower[0].Operand.Use; u != nil && !u.Call {
		return u.Name
	}
	return nil
}

var parser = sync.OnceValue(func() *participle.Parser[file] {
	return participle.MustBuild[file](participle.Lexer(definition), participle.UseLookahead(0))
})

func parseFile(source string) (*file, error) {
	tokens, fault := lex(source)
	if fault == nil {
		stream := replay(tokens)
		peeking, err := lexer.Upgrade(&stream)
		if err != nil {
			return nil, err
		}
		parsed, err := parser().ParseFromLexer(peeking)
		if err == nil {
			return parsed, nil
		}
		fault = syntaxError(err, tokens)
	}
	fault.Source = source
	return nil, fault
}

// syntaxError says what is wrong in the language's terms, not the grammar's.
func syntaxError(err error, tokens []lexer.Token) *ast.Error {
	var failure participle.Error
	if !errors.As(err, &failure) {
		return &ast.Error{Message: err.Error()}
	}
	at := max(0, slices.IndexFunc(tokens, func(t lexer.Token) bool { return t.Pos.Offset >= failure.Position().Offset }))
	token, before := tokens[at], tokens[max(0, at-1)]
	afterValue := at > 0 && (before.Type == nameToken || before.Type == numberToken || before.Value == ")" || before.Value == "]")
	switch {
	case token.Type == keywordToken || startsDeclaration(tokens[at:]):
		return errorAt(token.Pos, "declarations come before the expression, each on its own line or after a \";\"")
	case (token.EOF() || token.Value == ";") && !afterValue:
		return errorAt(token.Pos, "expected a value after %q", before.Value)
	case token.EOF() || token.Value == ";":
		return errorAt(token.Pos, "this is cut short after %q", before.Value)
	case afterValue && comparisons[token.Value].op != 0:
		return strayComparison(token.Pos)
	case token.Value == "=":
		return errorAt(token.Pos, `unexpected "="; a definition starts with let, and a claim has ==`)
	case afterValue && (token.Type == nameToken || token.Type == numberToken || token.Value == "("):
		return errorAt(token.Pos, "expected an operator before %q; a product needs its *", token.Value)
	case at > 0 && !afterValue && before.Value != ";":
		return errorAt(token.Pos, "expected a value after %q, not %q", before.Value, token.Value)
	}
	return errorAt(token.Pos, "unexpected %q", token.Value)
}
