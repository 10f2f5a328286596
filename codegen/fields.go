package codegen

import (
	"fmt"
	"go/token"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/backend/gofunc"
	"github.com/kexpr/kexpr/internal/fault"
)

// methods are those that a kernel may have. A field avoids them all, so that it
// keeps its name when an option is added.
var methods = []string{"Validate", "Eval", "Gram", "GramSym", "Diag", "MulVec", "Grad", "Features", "NumFeatures"}

// A field holds a parameter that is not bound.
type field struct {
	ast.Param
	Field   string // its name in Go
	Type    string
	Literal string // of the default; "" if there is none
}

// fieldName raises the first letter. Where there is none to raise, it puts an X first.
func fieldName(param string) string {
	first, size := utf8.DecodeRuneInString(param)
	name := string(unicode.ToUpper(first)) + param[size:]
	switch {
	case !token.IsExported(name):
		return "X" + param
	case slices.Contains(methods, name):
		return name + "Param"
	}
	return name
}

func (g *generator) fields(p *ast.Program) (fields []field, err error) {
	owners := map[string]string{}
	for _, param := range p.Params() {
		if param.Value != nil {
			continue
		}
		f := field{Param: param, Field: fieldName(param.Name), Type: g.floatType()}
		if other, taken := owners[f.Field]; taken {
			return nil, fault.Errorf("the parameters %s and %s would both be the field %s; rename one, or bind it with %v", other, param.Name, f.Field, fault.Param)
		}
		owners[f.Field] = param.Name
		if f.Literal, err = g.literal(param); err != nil {
			return nil, err
		}
		if param.Vector {
			if f.Type = "[]" + f.Type; f.Literal != "" {
				f.Literal = f.Type + "{" + f.Literal + "}"
			}
		}
		fields = append(fields, f)
	}
	return fields, nil
}

// literal returns the elements of a parameter's default.
func (g *generator) literal(param ast.Param) (string, error) {
	if !g.float32 || param.Default == nil {
		return gofunc.List(numbers(param.Default, 64)), nil
	}
	for i, v := range param.Default {
		param.Default[i] = float64(float32(v))
	}
	if param.Check(param.Default) != nil {
		return "", fmt.Errorf("the default of parameter %s is out of the range of float32", param.Name)
	}
	return gofunc.List(numbers(param.Default, 32)), nil
}

func (g *generator) floatType() string { return gofunc.Scope{Float32: g.float32}.Type() }

// Validation returns a call that checks the field's sign.
func (f field) Validation(typeName string) string {
	values := "k." + f.Field
	if f.Vector {
		values += "..."
	}
	validator := [...]string{ast.Positive: "Positive", ast.Nonnegative: "Nonnegative", ast.Real: "Real"}[f.Sign]
	return fmt.Sprintf("rt.%s(%q, %s)", validator, typeName+"."+f.Field, values)
}

// constructor returns the name of the function that makes a type, exported if the type is.
func constructor(typeName string) string {
	if token.IsExported(typeName) {
		return "New" + typeName
	}
	first, size := utf8.DecodeRuneInString(typeName)
	return "new" + strings.ToUpper(string(first)) + typeName[size:]
}
