// Package kx joins a program to the values that a user gives beside it, in the same way for
// the command and for Python.
package kx

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
)

// A Value is a parameter's, with its shape. In JSON it is a number, a list, or a list of rows.
type Value struct {
	Entries []float64
	Vector  bool
	Rows    int // of a matrix, or 0
}

// List returns a vector.
func List(entries []float64) Value { return Value{Entries: entries, Vector: true} }

// Shaped gives entries the shape of param.
func Shaped(param ast.Param, entries []float64) Value {
	return Value{entries, param.Vector, param.Rows}
}

// AllShaped is [Shaped] for several of a program's parameters.
func AllShaped(p *ast.Program, entries map[string][]float64) map[string]Value {
	values := map[string]Value{}
	for name := range entries {
		param, _ := p.Param(name)
		values[name] = Shaped(param, entries[name])
	}
	return values
}

func (v Value) MarshalJSON() ([]byte, error) {
	switch {
	case v.Rows > 0:
		return json.Marshal(slices.Collect(slices.Chunk(v.Entries, len(v.Entries)/v.Rows)))
	case v.Vector:
		return json.Marshal(v.Entries)
	}
	return json.Marshal(v.Entries[0])
}

func (v *Value) UnmarshalJSON(text []byte) error {
	var number float64
	var list []float64
	var rows [][]float64
	switch {
	case json.Unmarshal(text, &number) == nil:
		*v = Value{Entries: []float64{number}}
	case json.Unmarshal(text, &list) == nil:
		*v = List(list)
	case json.Unmarshal(text, &rows) == nil:
		*v = Value{slices.Concat(rows...), true, len(rows)}
	default:
		return fmt.Errorf("%s is no number, vector or matrix", text)
	}
	return nil
}

// String writes the value as the language does.
func (v Value) String() string {
	text, _ := v.MarshalJSON()
	return strings.ReplaceAll(string(text), ",", ", ")
}

// Bind is [ast.Program.Bind], which sees only entries, with a check of each matrix's rows.
func Bind(p *ast.Program, values map[string]Value) (*ast.Program, error) {
	entries := map[string][]float64{}
	for name, v := range values {
		if param, ok := p.Param(name); ok && v.Rows > 0 && v.Rows != param.Rows {
			return nil, fmt.Errorf("this value of %s needs the declaration param %[1]s %v matrix(%d)", name, param.Sign, v.Rows)
		}
		entries[name] = v.Entries
	}
	return p.Bind(entries)
}

// RefuseBareName fails for a program that is only a kernel's name, as scikit-learn's users
// write "rbf". The language would take that for a parameter.
func RefuseBareName(p *ast.Program) error {
	param, ok := p.Param(p.Body().Name())
	kernel := param.Name
	if kernel == "poly" {
		kernel = "polynomial"
	}
	if ok && !param.Declared && param.Value == nil && strings.Contains(grammar.Prelude(), "let "+kernel+"(u, v") {
		return fmt.Errorf("%s alone is a parameter; for the kernel, write '%s(x, y)'", param.Name, kernel)
	}
	return nil
}
