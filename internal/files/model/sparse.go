package model

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/files/csr"
)

// sparseKey stands in for "points". A row has each column, from 0, and then its value.
const sparseKey = "sparse_points"

// Compressed returns the points of a model, which it holds in full unless they are thin.
func Compressed(points *csr.Matrix) Matrix {
	if points.Thin() {
		return Matrix{Rows: points.Rows, Cols: points.Cols, Sparse: points}
	}
	m := NewMatrix(points.Rows, points.Cols)
	for i := range m.Rows {
		points.DoRowNonZero(i, func(i, j int, v float64) { m.Row(i)[j] = v })
	}
	return m
}

// widened returns m with more columns, which are 0.
func (m Matrix) widened(width int) Matrix {
	points := m.Sparse
	if points == nil {
		points = csr.Of(mat.NewDense(m.Rows, m.Cols, m.Data))
	}
	wide := *points
	wide.Cols = width
	return Compressed(&wide)
}

func parseSparse(text []byte, width int) (Matrix, error) {
	rows, err := splitRows(text)
	if err != nil {
		return Matrix{}, err
	}
	points := csr.New(width, commas(text)/2+1)
	var numbers, values []float64
	var columns []int
	for i, row := range rows {
		if numbers = numbers[:0]; string(bytes.Join(bytes.Fields(row), nil)) != "[]" {
			if numbers, err = appendNumbers(numbers, row); err != nil {
				return Matrix{}, fmt.Errorf("row %d: %w", i, err)
			}
		}
		if len(numbers)%2 != 0 {
			return Matrix{}, fmt.Errorf("row %d has a column with no value", i)
		}
		columns, values = columns[:0], values[:0]
		for at, before := 0, -1.0; at < len(numbers); at, before = at+2, numbers[at] {
			if column := numbers[at]; column <= before || column >= float64(width) || column != math.Trunc(column) {
				return Matrix{}, fmt.Errorf("row %d has the column %v, but they must be whole, ascend from 0 and stay below %d", i, column, width)
			}
			columns, values = append(columns, int(numbers[at])), append(values, numbers[at+1])
		}
		points.Append(columns, values)
	}
	return Compressed(points), nil
}

func appendSparse(text []byte, points *csr.Matrix) []byte {
	text = fmt.Appendf(text, "\n %q: [", sparseKey)
	for i := range points.Rows {
		text = append(text, "\n  ["...)
		points.DoRowNonZero(i, func(_, j int, v float64) {
			text = append(strconv.AppendInt(text, int64(j), 10), ',')
			text = append(strconv.AppendFloat(text, v, 'g', -1, 64), ',')
		})
		text = append(bytes.TrimSuffix(text, []byte(",")), "],"...)
	}
	return append(text[:len(text)-1], "\n ],"...)
}
