package main

import (
	"encoding/json"
	"slices"
	"unsafe"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/eval"
)

// An address is in memory that Python owns, and keeps until the call is released.
type address uintptr

func sliceAt[T any](a address, length int) []T {
	return unsafe.Slice((*T)(unsafe.Add(nil, a)), length)
}

// An array is a matrix in Python's memory, row by row. If it has Starts, its rows
// are compressed as SciPy's CSR has them, with indices of 64 bits.
type array struct {
	Data            address
	Rows, Cols      int
	Single          bool // float32
	Starts, Columns address
}

func entries[T any](a array) []T { return sliceAt[T](a.Data, a.Rows*a.Cols) }

func (a array) dense() *mat.Dense     { return mat.NewDense(a.Rows, a.Cols, entries[float64](a)) }
func (a array) vector() *mat.VecDense { return mat.NewVecDense(a.Rows, entries[float64](a)) }

func (a array) compressed() (starts, columns []int, values []float64) {
	starts = sliceAt[int](a.Starts, a.Rows+1)
	return starts, sliceAt[int](a.Columns, starts[a.Rows]), sliceAt[float64](a.Data, starts[a.Rows])
}

// points returns the matrix, sparse, or dense with no copy.
func (a array) points() (mat.Matrix, error) {
	if a.Starts == 0 {
		return a.dense(), nil
	}
	starts, columns, values := a.compressed()
	return eval.Sparse(a.Cols, starts, columns, values)
}

// A value is a parameter's: in JSON a number, a list, or a list of rows.
type value struct {
	entries []float64
	vector  bool
	rows    int
}

func valueOf(p ast.Param, entries []float64) value { return value{entries, p.Vector, p.Rows} }

func valuesOf(p *ast.Program, entries map[string][]float64) map[string]value {
	values := map[string]value{}
	for name := range entries {
		param, _ := p.Param(name)
		values[name] = valueOf(param, entries[name])
	}
	return values
}

func (v value) MarshalJSON() ([]byte, error) {
	switch {
	case v.rows > 0:
		return json.Marshal(slices.Collect(slices.Chunk(v.entries, len(v.entries)/v.rows)))
	case v.vector:
		return json.Marshal(v.entries)
	}
	return json.Marshal(v.entries[0])
}

func (v *value) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		v.entries = make([]float64, 1)
		return json.Unmarshal(text, &v.entries[0])
	}
	if text[1] != '[' {
		return json.Unmarshal(text, &v.entries)
	}
	var rows [][]float64
	err := json.Unmarshal(text, &rows)
	v.entries, v.rows = slices.Concat(rows...), len(rows)
	return err
}

// A parameter is listed, since Python shows parameters in the order of their derivatives.
type parameter struct {
	Name  string `json:"name"`
	Value value  `json:"value"`
}

func parametersOf(params []ast.Param) []parameter {
	list := make([]parameter, len(params))
	for i, p := range params {
		list[i] = parameter{p.Name, valueOf(p, p.Value)}
	}
	return list
}
