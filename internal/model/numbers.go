package model

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"

	"github.com/kexpr/kexpr/internal/rt"
)

// Numbers is a JSON array of numbers. A plain []float64 would read null as 0.
type Numbers []float64

// UnmarshalJSON implements json.Unmarshaler.
func (n *Numbers) UnmarshalJSON(text []byte) (err error) {
	*n, err = appendNumbers(nil, text)
	return err
}

// appendNumbers parses text, which is part of some valid JSON.
func appendNumbers(dst []float64, text []byte) ([]float64, error) {
	if len(text) < 2 || text[0] != '[' || text[len(text)-1] != ']' {
		return nil, fmt.Errorf("%.20q stands where an array of numbers should", text)
	}
	for field := range bytes.SplitSeq(text[1:len(text)-1], []byte(",")) {
		field = bytes.TrimSpace(field)
		if len(field) == 0 {
			break
		}
		value, err := strconv.ParseFloat(string(field), 64)
		if err != nil {
			return nil, fmt.Errorf("%.20q stands where a finite number should", field)
		}
		dst = append(dst, value)
	}
	return dst, nil
}

// A Matrix is row-major. In JSON it is an array of rows.
type Matrix struct {
	Rows, Cols int
	Data       []float64
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix { return Matrix{rows, cols, make([]float64, rows*cols)} }

// Row returns row i.
func (m Matrix) Row(i int) []float64 { return m.Data[i*m.Cols : (i+1)*m.Cols : (i+1)*m.Cols] }

// UnmarshalJSON implements json.Unmarshaler. It uses every core, since reading
// the points would otherwise take longer than predicting with them.
func (m *Matrix) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		return fmt.Errorf("%.20q stands where an array of rows should", text)
	}
	var rows [][]byte
	for row := range bytes.SplitAfterSeq(bytes.TrimSpace(text[1:len(text)-1]), []byte("]")) {
		if len(row) == 0 {
			break
		}
		rows = append(rows, bytes.TrimLeft(row, ", \t\r\n"))
		if commas(row)-min(len(rows)-1, 1) != commas(rows[0]) {
			return fmt.Errorf("row %d of a matrix is not as long as row 0", len(rows)-1)
		}
	}
	if rows == nil {
		return errors.New("a matrix has no rows")
	}
	*m = NewMatrix(len(rows), commas(rows[0])+1)
	faults := make([]error, len(rows))
	rt.Parallel(len(rows), runtime.GOMAXPROCS(0), func(i int) {
		row, err := appendNumbers(m.Row(i)[:0], rows[i])
		if err == nil && len(row) != m.Cols {
			err = errors.New("it is empty")
		}
		faults[i] = err
	})
	if i := slices.IndexFunc(faults, func(err error) bool { return err != nil }); i >= 0 {
		return fmt.Errorf("row %d of a matrix: %w", i, faults[i])
	}
	return nil
}

func commas(text []byte) int { return bytes.Count(text, []byte(",")) }
