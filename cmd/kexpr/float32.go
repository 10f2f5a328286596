package main

import (
	"fmt"
	"hash/maphash"
	"math"

	"github.com/kexpr/kexpr/internal/rt"
)

// roundPoints rounds both sets to float32, and warns if that merges points.
func roundPoints(s *session, x, y *table[float64]) (p pointSets[float32], err error) {
	exact := []*table[float64]{x}
	p.x, err = round(x)
	if p.y = p.x; err == nil && y != x {
		p.y, err = round(y)
		exact = append(exact, y)
	}
	if err != nil {
		return p, err
	}
	if first, second, ok := merged(exact); ok {
		s.notef("warning: rounding to float32 merges distinct points, such as %s and %s; centre the data or leave out --float32", first, second)
	}
	return p, nil
}

func round(t *table[float64]) (*table[float32], error) {
	tooLarge := func(row int, v float64) error {
		return fmt.Errorf("%s: %v is too large for float32; leave out --float32", t.where(row), v)
	}
	if t.sparse != nil {
		if i, j, found := t.sparse.Find(func(v float64) bool { return !rt.Finite(float32(v)) }); found {
			return nil, tooLarge(i, t.sparse.At(i, j))
		}
		return &table[float32]{rt.Dense[float32](nil, t.Rows, t.Cols), t.where, t.sparse.Map(func(v float64) float64 { return float64(float32(v)) })}, nil
	}
	rounded := make([]float32, t.Rows*t.Cols)
	for i := range rounded {
		if rounded[i] = float32(t.Data[i]); math.IsInf(float64(rounded[i]), 0) {
			return nil, tooLarge(i/t.Cols, t.Data[i])
		}
	}
	return &table[float32]{Matrix: rt.Dense(rounded, t.Rows, t.Cols), where: t.where}, nil
}

// merged returns the places of two distinct points that are equal in float32.
func merged(tables []*table[float64]) (first, second string, ok bool) {
	type place struct{ table, row int }
	var hash maphash.Hash
	seen := map[uint64]place{}
	for t, points := range tables {
		for i := range points.Rows {
			hash.Reset()
			row := entriesOf(points, i)
			for _, column := range row.Columns {
				maphash.WriteComparable(&hash, column)
			}
			for _, v := range row.Values {
				maphash.WriteComparable(&hash, float32(v))
			}
			earlier, known := seen[hash.Sum64()]
			if !known {
				seen[hash.Sum64()] = place{t, i}
			} else if other := tables[earlier.table]; !entriesOf(other, earlier.row).Equal(row) {
				return other.where(earlier.row), points.where(i), true
			}
		}
	}
	return "", "", false
}

// entriesOf returns row i. A dense one has all its values, and no columns.
func entriesOf(t *table[float64], i int) rt.SparseRow {
	if t.sparse != nil {
		return t.sparse.Row(i)
	}
	return rt.SparseRow{Values: t.Row(i)}
}
