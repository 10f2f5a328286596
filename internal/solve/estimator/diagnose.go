package estimator

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kexpr/kexpr/internal/fault"
)

// A kernel is too narrow if a typical point is less alike than this to any other,
// and too wide if even the least alike pair is more so than that.
const tooNarrow, tooWide = 0.05, 0.999

// diagnosed is how many points are examined.
const diagnosed = 64

// checkWidth warns of a kernel whose length scale is far from the data's. It
// leaves any fault of the kernel for the solver to find.
func (t *trainer) checkWidth() {
	if t.Brief || t.data.Len() < 8 {
		return
	}
	few, many := t.sample(diagnosed, forSamples), t.sample(20_000, forSamples)
	alike := t.similarities(few, many)
	if alike == nil {
		return
	}
	var nearest []float64
	for _, row := range alike {
		nearest = append(nearest, floats.Max(row))
	}
	least, factor, width := floats.Min(slices.Concat(alike...)), 2.0, "narrow"
	symptom := fmt.Sprintf("between a typical row and its nearest it is %.1g of its peak, so the model only memorises", median(nearest))
	switch {
	case least > tooWide:
		factor, width, symptom = 0.5, "wide", fmt.Sprintf("over all pairs of rows it varies by only %.1g of its peak", 1-least)
	case median(nearest) >= tooNarrow || least < -tooNarrow:
		return
	}
	// The scale that would do makes a typical pair about half alike.
	for stretch := factor; math.Abs(math.Log2(stretch)) < 200; stretch *= factor {
		shrunk := few
		shrunk.X = times(1/stretch, few.X)
		if alike = t.similarities(shrunk, shrunk); alike == nil {
			return
		}
		if typical := median(slices.Concat(alike...)); factor > 1 && typical > 0.25 || factor < 1 && typical < 0.7 {
			advice := fault.Errorf("multiply its length scale by about %v (an rbf's gamma by %v)", oneDigit(stretch), oneDigit(1/stretch/stretch))
			if !t.Standardize && !few.Compressed() {
				advice = fault.Errorf("%w, or try %v", advice, fault.Standardize)
			}
			t.warnf("the kernel is far too %s for the data: %s; %v", width, symptom, advice)
			return
		}
	}
}

// checkCost warns if a twentieth of the rows, all at their bound, could not move a regression by the labels' deviation.
func (t *trainer) checkCost() {
	peaks, err := t.kernel.diagonal(t.ctx, t.data)
	if err != nil {
		return
	}
	pull, deviation := 0.0, stat.PopStdDev(t.data.Values, t.data.Weights)
	for i, peak := range peaks {
		pull += t.C * t.data.weight(i) * peak
	}
	if pull > 0 && deviation > max(pull/20, 10*pull/float64(len(peaks))) {
		t.warnf("%v is small beside the labels' deviation, so the model stays near a constant; try about %v", fault.C, oneDigit(t.C*deviation*float64(len(peaks))/pull))
	}
}

// oneDigit rounds, so that %v prints 500 where %.1g would print 5e+02.
func oneDigit(value float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 0, 64), 64)
	return rounded
}

// similarities returns, for each point of x, the kernel's values at the points of y
// that differ from it, as shares of the peak. It returns nil unless the kernel has
// one positive peak at all points of x, as those with a width do.
func (t *trainer) similarities(x, y Data) (alike [][]float64) {
	var k mat.Dense
	peaks, err := t.kernel.diagonal(t.ctx, x)
	if err != nil || !(peaks[0] > 0) || floats.Max(peaks)-floats.Min(peaks) > 1e-9*peaks[0] || t.kernel.gram(t.ctx, &k, x, y) != nil {
		return nil
	}
	for i := range x.Len() {
		row := k.RawRowView(i)[:0]
		for j, value := range k.RawRowView(i) {
			if !samePoint(x, i, y, j) {
				row = append(row, value/peaks[0])
			}
		}
		if len(row) > 0 {
			alike = append(alike, row)
		}
	}
	return alike
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// checkDigits speaks up if the kernel's values are so large beside their differences
// that rounding has left next to nothing of those. Where the rounding is too small to
// move a prediction, as with a sigmoid that is 1 for all pairs, it only warns.
func (t *trainer) checkDigits() error {
	if m := makeupOf(t.Program); !m.bilinear && !m.other {
		return nil
	}
	few := t.sample(diagnosed, forSamples)
	var k mat.Dense
	if t.kernel.gram(t.ctx, &k, few, few) != nil {
		return nil // the solver names the first such pair
	}
	var distances []float64 // squared, in feature space
	for i := range few.Len() {
		for j := range i {
			if !samePoint(few, i, few, j) {
				distances = append(distances, math.Abs(k.At(i, i)+k.At(j, j)-2*k.At(i, j)))
			}
		}
	}
	size := max(mat.Max(&k), -mat.Min(&k))
	switch {
	case t.Standardize || distances == nil || floats.Max(distances) >= 1e4*epsilon*size:
	case epsilon*size > 1e-3:
		return lostDigits(size)
	default:
		t.warnf("%v", lostDigits(size))
	}
	return nil
}

func lostDigits(size float64) error {
	return fault.Errorf("the Gram matrix has lost its digits: its values reach %.1g, and their rounding hides what tells the rows apart; give %v", size, fault.Standardize)
}
