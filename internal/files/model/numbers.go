package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"

	"github.com/kexpr/kexpr/internal/files/csr"
	"github.com/kexpr/kexpr/internal/rt"
)

// Numbers is a JSON array of numbers. A plain []float64 would read null as 0.
type Numbers []float64

// UnmarshalJSON implements json.Unmarshaler.
func (n *Numbers) UnmarshalJSON(text []byte) (err error) {
	if *n, err = appendNumbers(nil, text); err != nil {
		return &json.UnmarshalTypeError{Value: err.Error()} // the decoder adds the key to this type alone
	}
	return nil
}

// appendNumbers parses an array.
func appendNumbers(dst []float64, text []byte) ([]float64, error) {
	if len(text) < 2 || text[0] != '[' || text[len(text)-1] != ']' {
		return nil, fmt.Errorf("%.20q stands where an array of numbers should", text)
	}
	for field := range bytes.SplitSeq(text[1:len(text)-1], []byte(",")) {
		field = bytes.TrimSpace(field)
		value, ok := finite(string(field))
		if !ok {
			return nil, fmt.Errorf("%.20q stands where a finite number should", field)
		}
		dst = append(dst, value)
	}
	return dst, nil
}

func finite(word string) (float64, bool) {
	value, err := strconv.ParseFloat(word, 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

// A Matrix is row-major. In JSON it is an array of rows.
type Matrix struct {
	Rows, Cols int
	Data       []float64
	Sparse     *csr.Matrix // stands in for Data, for points that are thin
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, Data: make([]float64, rows*cols)}
}

// Row returns row i.
func (m Matrix) Row(i int) []float64 { return m.Data[i*m.Cols : (i+1)*m.Cols : (i+1)*m.Cols] }

// splitRows returns the text of each row of an array of arrays.
func splitRows(text []byte) (rows [][]byte, err error) {
	for row := range bytes.SplitAfterSeq(bytes.TrimSpace(text[1:len(text)-1]), []byte("]")) {
		if len(row) == 0 {
			break
		}
		row, parted := bytes.CutPrefix(bytes.TrimSpace(row), []byte(","))
		if parted != (rows != nil) {
			return nil, fmt.Errorf("row %d has a comma too many or too few before it", len(rows))
		}
		rows = append(rows, bytes.TrimSpace(row))
	}
	if rows == nil {
		return nil, errors.New("it has no rows")
	}
	return rows, nil
}

// parseMatrix reads an array of rows, on every core.
func parseMatrix(text []byte) (Matrix, error) {
	rows, err := splitRows(text)
	if err != nil {
		return Matrix{}, err
	}
	if i := slices.IndexFunc(rows, func(row []byte) bool { return commas(row) != commas(rows[0]) }); i >= 0 {
		return Matrix{}, fmt.Errorf("row %d is not as long as row 0", i)
	}
	m, faults := NewMatrix(len(rows), commas(rows[0])+1), make([]error, len(rows))
	rt.Parallel(len(rows), runtime.GOMAXPROCS(0), func(i int) {
		_, faults[i] = appendNumbers(m.Row(i)[:0], rows[i])
	})
	if i := slices.IndexFunc(faults, func(err error) bool { return err != nil }); i >= 0 {
		return Matrix{}, fmt.Errorf("row %d: %w", i, faults[i])
	}
	return m, nil
}

func commas(text []byte) int { return bytes.Count(text, []byte(",")) }
