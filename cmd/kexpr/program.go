package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/files/scan"
)

// programFlags are how every command takes its kernel.
type programFlags struct {
	Expr   string   `arg:"" help:"The program's text, or the path of a file that ends in .kx."`
	Params []string `name:"param" short:"p" sep:"none" placeholder:"NAME=VALUE" help:"Bind a parameter, as in -p width=1.5 or -p length=1,2,3. May be repeated."`
}

// file returns the path of the program, or "" when Expr is its text.
func (f *programFlags) file() string {
	if strings.HasSuffix(strings.ToLower(f.Expr), ".kx") && !strings.Contains(f.Expr, "\n") {
		return f.Expr
	}
	return ""
}

func (f *programFlags) source() (string, error) {
	if f.file() == "" {
		return f.Expr, nil
	}
	file, err := os.Open(f.Expr)
	if err != nil {
		return "", err
	}
	defer file.Close()
	const beyondAnyProgram = 8 << 20 // the parser states the real limit
	data, err := io.ReadAll(io.LimitReader(file, beyondAnyProgram))
	return scan.DecodeText(data), err
}

// program returns the kernel with the values of -p bound.
func (f *programFlags) program() (*ast.Program, error) {
	source, err := f.source()
	if err != nil {
		return nil, err
	}
	p, err := grammar.Parse(source)
	if err != nil {
		return nil, f.inFile(err)
	}
	if p, err = f.bind(p); err != nil {
		return nil, err
	}
	return p, bareKernel(p)
}

// bareKernel refuses a program that is only the name of a kernel, which would be a parameter.
func bareKernel(p *ast.Program) error {
	param, ok := p.Param(p.Body().Name())
	if ok && !param.Declared && param.Value == nil && strings.Contains(grammar.Prelude(), "let "+param.Name+"(u, v") {
		return fmt.Errorf("%s alone is a parameter; for the kernel, write '%[1]s(x, y)'", param.Name)
	}
	return nil
}

// claim returns both sides of a claim with the values of -p bound.
func (f *programFlags) claim() (left, right *ast.Program, err error) {
	source, err := f.source()
	if err != nil {
		return nil, nil, err
	}
	if left, right, err = grammar.ParseClaim(source); err != nil {
		return nil, nil, f.inFile(err)
	}
	if left, err = f.bind(left); err == nil {
		right, err = f.bind(right)
	}
	return left, right, err
}

// inFile puts the file's name before the line and column.
func (f *programFlags) inFile(err error) error {
	if f.file() == "" {
		return err
	}
	if bad, ok := errors.AsType[*ast.Error](err); ok && bad.Pos.Line > 0 {
		return fmt.Errorf("%s:%w", f.file(), err)
	}
	return fmt.Errorf("%s: %w", f.file(), err)
}

func (f *programFlags) bind(p *ast.Program) (*ast.Program, error) {
	values := map[string][]float64{}
	for _, binding := range f.Params {
		name, text, ok := strings.Cut(binding, "=")
		if name = strings.TrimSpace(name); !ok || name == "" {
			return nil, fmt.Errorf("-p %s: expected NAME=VALUE", binding)
		}
		if values[name] != nil {
			return nil, fmt.Errorf("-p %s: %s is bound twice", binding, name)
		}
		value, rows, err := parseValue(text)
		if err != nil {
			return nil, fmt.Errorf("-p %s: %w", binding, err)
		}
		if param, ok := p.Param(name); ok && rows > 0 && rows != param.Rows {
			return nil, fmt.Errorf("-p %s: this value needs the declaration param %s %v matrix(%d)", binding, name, param.Sign, rows)
		}
		values[name] = value
	}
	return p.Bind(values)
}

// parseNumbers reads finite numbers between commas, with or without brackets around them.
func parseNumbers(text string) ([]float64, error) {
	numbers, _, err := parseValue(text)
	return numbers, err
}

// parseValue is parseNumbers that also counts the rows of a matrix, as in [[1, 2], [3, 4]].
// A number may be a constant of the language, such as 1/3 or 2*pi.
func parseValue(text string) (numbers []float64, rows int, err error) {
	list := strings.TrimSpace(text)
	if strings.HasPrefix(list, "[") && strings.HasSuffix(list, "]") {
		list = list[1 : len(list)-1]
	}
	for field := range strings.SplitSeq(list, ",") {
		v, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err == nil && !math.IsNaN(v) && !math.IsInf(v, 0) {
			numbers = append(numbers, v)
			continue
		}
		p, err := grammar.Parse("param v real = [" + list + "]; sum(v)")
		if err != nil {
			return nil, 0, notConstant(list, field)
		}
		return p.Params()[0].Default, p.Params()[0].Rows, nil
	}
	return numbers, 0, nil
}

func notConstant(list, field string) error {
	if strings.ContainsAny(list, "([/") {
		return fmt.Errorf("%q is not a list of finite constants, such as 1/3,2*pi, nor rows of them that are equally long", list)
	}
	return fmt.Errorf("%q is not a finite decimal number", field)
}

// inProgram names the program's file, if the fault lies in its text.
func (f *programFlags) inProgram(err error) error {
	if _, ok := errors.AsType[*ast.Error](err); ok {
		return f.inFile(err)
	}
	return err
}
