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
	"github.com/kexpr/kexpr/internal/files/kx"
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
	return p, kx.RefuseBareName(p)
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
	values := map[string]kx.Value{}
	for _, binding := range f.Params {
		name, text, ok := strings.Cut(binding, "=")
		if name = strings.TrimSpace(name); !ok || name == "" {
			return nil, fmt.Errorf("-p %s: expected NAME=VALUE", binding)
		}
		if _, bound := values[name]; bound {
			return nil, fmt.Errorf("-p %s: %s is bound twice", binding, name)
		}
		value, err := parseValue(text)
		if err != nil {
			return nil, fmt.Errorf("-p %s: %w", binding, err)
		}
		values[name] = value
	}
	return kx.Bind(p, values)
}

// parseNumbers reads finite numbers between commas, with or without brackets around them.
func parseNumbers(text string) ([]float64, error) {
	value, err := parseValue(text)
	return value.Entries, err
}

// parseValue is parseNumbers that also counts the rows of a matrix, as in [[1, 2], [3, 4]].
// A number may be a constant of the language, such as 1/3 or 2*pi.
func parseValue(text string) (kx.Value, error) {
	var numbers []float64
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
			return kx.Value{}, notConstant(list, field)
		}
		return kx.Shaped(p.Params()[0], p.Params()[0].Default), nil
	}
	return kx.List(numbers), nil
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
