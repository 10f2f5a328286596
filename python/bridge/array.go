package main

import (
	"unsafe"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/internal/files/kx"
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

// A parameter is listed, since Python shows parameters in the order of their derivatives.
type parameter struct {
	Name  string   `json:"name"`
	Value kx.Value `json:"value"`
}

func parametersOf(params []ast.Param) []parameter {
	list := make([]parameter, len(params))
	for i, p := range params {
		list[i] = parameter{p.Name, kx.Shaped(p, p.Value)}
	}
	return list
}
