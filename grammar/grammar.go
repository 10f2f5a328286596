// Package grammar parses kexpr's language.
//
// A program is zero or more declarations and then one expression in the points
// x and y:
//
//	param width = 0.5
//	let lift(v) = [v[0], v[1], exp(-sqnorm(v))]
//	dot(lift(x), lift(y)) + gaussian(x, y, width)
//
// Faults in the text are of type [*ast.Error].
package grammar

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/kexpr/kexpr/ast"
)

// Parse returns the kernel that source describes.
func Parse(source string) (*ast.Program, error) {
	sides, err := compile(source, false)
	if err != nil {
		return nil, err
	}
	return sides[0], nil
}

// ParseClaim returns the two sides of "LEFT == RIGHT", which may follow
// declarations. Each side lists the parameters of both.
func ParseClaim(source string) (left, right *ast.Program, err error) {
	sides, err := compile(source, true)
	if err != nil {
		return nil, nil, err
	}
	return sides[0], sides[1], nil
}

//go:embed prelude.kx
var preludeSource string

// Prelude returns the definitions of the named kernels, in the language itself.
func Prelude() string { return tidyLineEnds.Replace(preludeSource) }

var prelude = sync.OnceValue(func() map[string]*letDecl {
	file, err := parseFile(Prelude())
	if err != nil {
		panic("grammar: the embedded prelude is broken: " + err.Error())
	}
	lets := map[string]*letDecl{}
	for _, decl := range file.Decls {
		lets[decl.Let.Name.Text] = decl.Let
	}
	return lets
})

var tidyLineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func compile(source string, claim bool) (sides []*ast.Program, err error) {
	source = tidyLineEnds.Replace(strings.TrimPrefix(source, "\ufeff"))
	file, err := parseFile(source)
	if err != nil {
		return nil, err
	}
	// The resolver recurses deeply and has one way to fail, so it unwinds as go/parser does.
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *ast.Error:
			fault.Source = source
			sides, err = nil, fault
		default:
			panic(fault)
		}
	}()
	return resolve(file, source, claim)
}
