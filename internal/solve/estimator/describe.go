package estimator

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/files/scan"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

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
		counts = append(counts, fmt.Sprintf("%d of class %s", m.Counts[class], columns.Shown(m.Classes[class])))
	}
	t.notef("%d support vectors: %s", m.Points.Rows, strings.Join(counts, ", "))
	for a, b := range scan.Misspelt(m.Classes) {
		t.warnf("%q and %q are taken as two classes", a, b)
	}
	for _, pair := range m.Pairs() {
		t.Margins = append(t.Margins, binaries[pair.At].Margin)
	}
	if len(binaries) > describedPairs {
		narrowest := slices.MinFunc(binaries, func(a, b oneVsOne) int { return cmp.Compare(a.Margin, b.Margin) })
		t.notef("%d pairs of classes; the narrowest is %s against %s: %s",
			len(binaries), columns.Shown(m.Classes[narrowest.A]), columns.Shown(m.Classes[narrowest.B]), describeMargin(narrowest.Margin))
		return
	}
	linear := m.Points.Sparse == nil && m.Points.Cols <= describedColumns && algebra.Equal(p, p.Body(), ast.New(ast.OpDot, term.X, term.Y))
	for _, pair := range m.Pairs() {
		first, last := columns.Shown(m.Classes[pair.B]), columns.Shown(m.Classes[pair.A])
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

func describeMargin(margin float64) string {
	if math.IsNaN(margin) || math.IsInf(margin, 0) {
		return "no margin, since |w|² is not positive"
	}
	return fmt.Sprintf("margin 1/|w| = %.4g", margin)
}
