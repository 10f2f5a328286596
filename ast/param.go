package ast

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Sign is what is assumed of every element of a parameter.
type Sign uint8

// The signs, from the strongest assumption to none.
const (
	Positive Sign = iota
	Nonnegative
	Real
)

// String returns the word that declares the sign.
func (s Sign) String() string { return [...]string{"positive", "nonnegative", "real"}[min(s, Real)] }

func signOf(values []float64) Sign {
	switch least := slices.Min(values); {
	case least > 0:
		return Positive
	case least == 0:
		return Nonnegative
	}
	return Real
}

// A Param describes a parameter. A scalar's value has one element.
// Later releases may add fields, so name them in a literal.
type Param struct {
	Name     string
	Sign     Sign
	Vector   bool
	Declared bool      // by a param line; if not, Sign and Vector follow a bound value
	Default  []float64 // nil when there is none
	Value    []float64 // from Program.Bind; nil when unbound
	Rows     int       // of a matrix, which is a Vector of its entries row by row; otherwise 0
}

// Check returns an error unless the parameter can take the value.
func (p Param) Check(value []float64) error {
	switch {
	case len(value) == 0:
		return fmt.Errorf("parameter %s has no value", p.Name)
	case slices.ContainsFunc(value, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }):
		return fmt.Errorf("parameter %s must be finite, not %s", p.Name, p.format(value))
	case len(value) > 1 && !p.Vector:
		return fmt.Errorf("parameter %s is a scalar but has %d values; to allow that, write: param %[1]s vector", p.Name, len(value))
	case p.Rows > 0 && len(value)%p.Rows != 0:
		return fmt.Errorf("the matrix %s has %d rows, so it needs a multiple of %[2]d values, not %d", p.Name, p.Rows, len(value))
	case signOf(value) > p.Sign:
		return fmt.Errorf("parameter %s must be %v, not %s; to allow that, write: %v",
			p.Name, p.Sign, p.format(value), Param{Name: p.Name, Sign: signOf(value), Rows: p.Rows})
	}
	return nil
}

// String returns the parameter's declaration.
func (p Param) String() string {
	text := fmt.Sprintf("param %s %v", p.Name, p.Sign)
	if p.Rows > 0 {
		text += fmt.Sprintf(" matrix(%d)", p.Rows)
	} else if p.Vector {
		text += " vector"
	}
	if p.Default != nil {
		text += " = " + p.format(p.Default)
	}
	return text
}

func (p Param) clone() Param {
	p.Default, p.Value = slices.Clone(p.Default), slices.Clone(p.Value)
	return p
}

func (p Param) format(value []float64) string {
	if p.Rows > 0 && len(value) >= p.Rows && len(value)%p.Rows == 0 {
		var rows []string
		for row := range slices.Chunk(value, len(value)/p.Rows) {
			rows = append(rows, Param{Vector: true}.format(row))
		}
		return "[" + strings.Join(rows, ", ") + "]"
	}
	texts := make([]string, len(value))
	for i, v := range value {
		texts[i] = strconv.FormatFloat(v, 'g', -1, 64)
	}
	if !p.Vector && len(value) == 1 {
		return texts[0]
	}
	return "[" + strings.Join(texts, ", ") + "]"
}
