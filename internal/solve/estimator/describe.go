package estimator

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// DescribeColumns says which column of the file each coordinate is.
func DescribeColumns(d Data, standardized bool) string {
	c := d.Columns
	source := func(j int) int {
		if c.Picked != nil {
			return c.Picked[j]
		}
		return j
	}
	var parts []string
	for j := 0; j < c.Width; j++ {
		if c.Names != nil && c.Names[j] != "" || c.CodingOf(j).Kind == columns.OneHot {
			parts = append(parts, fmt.Sprintf("x[%d] is %s", j, shown(c.Name(j))))
			continue
		}
		first, one, many := j, "column", "columns"
		if c.Names == nil && c.Picked == nil {
			j = c.Width - 1
		}
		for c.Names == nil && j+1 < c.Width && source(j+1) == source(j)+1 {
			j++
		}
		if c.Sparse {
			one, many = "index", "indices"
		}
		if first == j {
			parts = append(parts, fmt.Sprintf("x[%d] is %s %d", j, one, source(j)+c.Base))
		} else {
			parts = append(parts, fmt.Sprintf("x[%d] to x[%d] are %s %d to %d", first, j, many, source(first)+c.Base, source(j)+c.Base))
		}
	}
	if standardized {
		return fmt.Sprintf("%d rows, standardized: %s", d.Len(), strings.Join(parts, ", "))
	}
	return fmt.Sprintf("%d rows: %s", d.Len(), strings.Join(parts, ", "))
}

// shown quotes a user's text if it could break a line or drive the terminal.
func shown(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r == ',' || !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// describedPairs is the most pairs of classes that get lines of their own.
const describedPairs = 10

// describedColumns is the most whose hyperplane is written out.
const describedColumns = 1000

// describeSVM gives the support vectors and margins and, for the linear kernel,
// the hyperplanes.
func (t *trainer) describeSVM(binaries []oneVsOne) {
	m, p := t.Model, t.Program
	var counts []string
	for _, class := range m.ClassOrder() {
		counts = append(counts, fmt.Sprintf("%d of class %s", m.Counts[class], shown(m.Classes[class])))
	}
	t.notef("%d support vectors: %s", m.Points.Rows, strings.Join(counts, ", "))
	t.checkSpellings()
	for _, pair := range m.Pairs() {
		t.Margins = append(t.Margins, binaries[pair.At].Margin)
	}
	if len(binaries) > describedPairs {
		narrowest := slices.MinFunc(binaries, func(a, b oneVsOne) int { return cmp.Compare(a.Margin, b.Margin) })
		t.notef("%d pairs of classes; the narrowest is %s against %s: %s",
			len(binaries), shown(m.Classes[narrowest.A]), shown(m.Classes[narrowest.B]), describeMargin(narrowest.Margin))
		return
	}
	linear := m.Points.Sparse == nil && m.Points.Cols <= describedColumns && algebra.Equal(p, p.Body(), ast.New(ast.OpDot, term.X, term.Y))
	for _, pair := range m.Pairs() {
		first, last := shown(m.Classes[pair.B]), shown(m.Classes[pair.A])
		if pair.Sign < 0 {
			first, last = last, first
		}
		t.notef("%s against %s: %s", first, last, describeMargin(binaries[pair.At].Margin))
		if linear {
			w, b := hyperplane(m, pair)
			// Far from the origin b cancels most of dot(w, x), so both need more digits.
			digits := 6 + int(min(math.Log10(1+math.Abs(b)), 11))
			t.notef("  dot(w, x) + b > 0 for %s, in the file's units: w = %s, b = %.*g",
				last, strings.ReplaceAll(fmt.Sprintf("%.*g", digits, w), " ", ", "), digits, b)
		}
	}
}

// checkSpellings warns of classes that are probably one, typed in two ways.
func (t *trainer) checkSpellings() {
	seen := map[string]string{}
	for _, class := range t.Model.Classes {
		plain := strings.ToLower(strings.TrimRight(strings.Join(strings.Fields(class), " "), "."))
		if other, ok := seen[plain]; ok {
			t.warnf("%q and %q are taken as two classes", other, class)
		}
		seen[plain] = class
	}
}

func describeMargin(margin float64) string {
	if math.IsNaN(margin) || math.IsInf(margin, 0) {
		return "no margin, since |w|² is not positive"
	}
	return fmt.Sprintf("margin 1/|w| = %.4g", margin)
}
