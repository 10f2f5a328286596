package estimator

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gonum.org/v1/gonum/floats"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/model"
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
		if c.Names != nil && c.Names[j] != "" {
			parts = append(parts, fmt.Sprintf("x[%d] is %s", j, shown(c.Names[j])))
			continue
		}
		first, one, many := j, "column", "columns"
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

// DescribeSVM gives the support vectors and margins and, for the linear kernel,
// the hyperplanes.
func DescribeSVM(m *model.Model, p *ast.Program, binaries []OneVsOne) []string {
	var counts []string
	for _, class := range m.ClassOrder() {
		counts = append(counts, fmt.Sprintf("%d of class %s", m.Counts[class], shown(m.Classes[class])))
	}
	lines := []string{fmt.Sprintf("%d support vectors: %s", m.Points.Rows, strings.Join(counts, ", "))}
	lines = append(lines, lookAlikes(m.Classes)...)
	if len(binaries) > describedPairs {
		narrowest := slices.MinFunc(binaries, func(a, b OneVsOne) int { return cmp.Compare(a.Margin, b.Margin) })
		return append(lines, fmt.Sprintf("%d pairs of classes; the narrowest is %s against %s: %s",
			len(binaries), shown(m.Classes[narrowest.A]), shown(m.Classes[narrowest.B]), describeMargin(narrowest.Margin)))
	}
	linear := algebra.Equal(p, p.Body(), ast.New(ast.OpDot, term.X, term.Y))
	for _, pair := range m.Pairs() {
		binary := binaries[slices.IndexFunc(binaries, func(d OneVsOne) bool { return d.A == pair.A && d.B == pair.B })]
		first, last := shown(m.Classes[pair.B]), shown(m.Classes[pair.A])
		if pair.Sign < 0 {
			first, last = last, first
		}
		lines = append(lines, fmt.Sprintf("%s against %s: %s", first, last, describeMargin(binary.Margin)))
		if linear {
			w, b := hyperplane(m, pair)
			// Far from the origin b cancels most of dot(w, x), so both need more digits.
			digits := 6 + int(min(math.Log10(1+math.Abs(b)), 11))
			lines = append(lines, fmt.Sprintf("  dot(w, x) + b > 0 for %s, in the file's units: w = %s, b = %.*g",
				last, strings.ReplaceAll(fmt.Sprintf("%.*g", digits, w), " ", ", "), digits, b))
		}
	}
	return lines
}

// lookAlikes warns of classes that are probably one, typed in two ways.
func lookAlikes(classes []string) (warnings []string) {
	seen := map[string]string{}
	for _, class := range classes {
		plain := strings.ToLower(strings.TrimRight(strings.Join(strings.Fields(class), " "), "."))
		if other, ok := seen[plain]; ok {
			warnings = append(warnings, fmt.Sprintf("warning: %q and %q are taken as two classes", other, class))
		}
		seen[plain] = class
	}
	return warnings
}

func describeMargin(margin float64) string {
	if math.IsNaN(margin) || math.IsInf(margin, 0) {
		return "no margin, since |w|² is not positive"
	}
	return fmt.Sprintf("margin 1/|w| = %.4g", margin)
}

// shakyCondition leaves about four good digits in the weights.
const shakyCondition = 1e12

// ConditionWarning returns a warning about a ridge system that is nearly singular, or nil.
func ConditionWarning(condition float64) error {
	if condition <= shakyCondition {
		return nil
	}
	return fault.Errorf("the system's condition number is %.0e, so the weights have few correct digits; raise %v or try %v", condition, fault.Lambda, fault.Standardize)
}

const listedShares = 10

// DescribePCA gives each component's share of the variance.
func DescribePCA(v Variances) (lines []string) {
	var shares []string
	for _, variance := range v.Components {
		if variance > 0 {
			shares = append(shares, fmt.Sprintf("%.3g%%", 100*variance/v.Total))
		}
	}
	if shares != nil && v.Total > 0 {
		listed := strings.Join(shares[:min(len(shares), listedShares)], ", ")
		if len(shares) > listedShares {
			listed += ", ..."
		}
		lines = append(lines, fmt.Sprintf("the components hold %.3g%% of the variance in feature space: %s", 100*floats.Sum(v.Components)/v.Total, listed))
	}
	if len(shares) < len(v.Components) {
		lines = append(lines, fmt.Sprintf("warning: only %d of %d components have any variance; the rest are 0", len(shares), len(v.Components)))
	}
	return lines
}
