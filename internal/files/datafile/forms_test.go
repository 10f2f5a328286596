package datafile

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// randomForm saves a small matrix with a random mix of the habits of people and
// programs. Small tables are the hard ones, since they give the least evidence.
func randomForm(rng *rand.Rand) (*mat.Dense, string) {
	pick := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	sometimes := func() bool { return rng.IntN(4) == 0 }
	x := mat.NewDense(1+rng.IntN(4), 1+rng.IntN(4), nil)
	rows, cols := x.Dims()
	delimiter, decimal := pick(",", ", ", ";", "\t", " "), pick(".", ".", ",")
	if delimiter[0] == ',' || cols == 1 {
		decimal = "." // a lone 1,5 is two columns
	}
	hasHeader := rng.IntN(2) == 0
	table := [][]string{[]string{"mass", "Größe", "x1", "t"}[:cols:cols]}
	for i := range rows {
		var row []string
		for j := range cols {
			x.Set(i, j, float64(rng.IntN(400)-100)/[]float64{1, 1, 10, 100}[rng.IntN(4)])
			row = append(row, strings.Replace(fmt.Sprint(x.At(i, j)), ".", decimal, 1))
		}
		table = append(table, row)
	}
	insert := func(at int, name string, cell func(int) string) {
		for i := range table {
			table[i] = slices.Insert(table[i], at, name)
			name = cell(i)
		}
	}
	if sometimes() {
		insert(rng.IntN(cols+1), "kind", func(int) string { return pick("cat", "B2", "2024-01-02", `"a, 1; b"`) })
	}
	if hasHeader && sometimes() {
		insert(0, `""`, func(i int) string { return fmt.Sprint(i) })
	}
	if !hasHeader {
		table = table[1:]
	}
	var lines []string
	if sometimes() {
		lines = append(lines, pick("Readings", "Readings, March", "Survey of 2024", "# 1 of 2, raw", "Source: lab 3"), "")
	}
	quoted, end := sometimes(), pick("", "", "", delimiter)
	if cols == 1 {
		end = ""
	}
	for _, row := range table {
		for j, cell := range row {
			if quoted && cell[0] != '"' {
				row[j] = `"` + cell + `"`
			}
		}
		lines = append(lines, strings.Join(row, delimiter)+end)
	}
	return x, strings.Join(lines, pick("\n", "\r\n", "\r")) + pick("", "\n")
}

func TestEveryFormReadsAlike(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		want, text := randomForm(rng)
		if d, err := readText(t, text, none); err != nil {
			t.Errorf("%q: %v", text, err)
		} else if !mat.Equal(d.X, want) {
			t.Errorf("%q is read as %s", text, show(d))
		}
	}
}
