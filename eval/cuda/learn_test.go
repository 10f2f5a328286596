//go:build linux

package cuda

import (
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/learn"
)

func TestLearnTakesTheDevice(t *testing.T) {
	program, err := grammar.Parse("rbf(x, y)")
	check(t, err)
	data := learn.Data{X: random(40, 2), Values: normal[float64](40)}
	for _, centers := range []int{8, 40} {
		f, launches := newFake(), 0
		f.launched = func() { launches++ }
		d := f.open(t)
		own, _, err := learn.Fit(t.Context(), learn.Ridge, program, data, learn.Centers(centers))
		check(t, err)
		m, report, err := learn.Fit(t.Context(), learn.Ridge, program, data, learn.Centers(centers), learn.On(d))
		check(t, err)
		noted := slices.ContainsFunc(report.Notes, func(note string) bool { return strings.Contains(note, "on the processor") })
		if exact := centers == 40; noted != exact || (launches == 0) != exact {
			t.Errorf("%d centres take %d launches, with the notes %q", centers, launches, report.Notes)
		}
		m, err = m.On(d)
		check(t, err)
		var got, want mat.Dense
		launches = 0
		check(t, m.Predict(t.Context(), &got, data.X))
		check(t, own.Predict(t.Context(), &want, data.X))
		if launches == 0 || !mat.EqualApprox(&got, &want, 1e-9) {
			t.Errorf("with %d centres, %d launches predict %v, want %v", centers, launches, got, want)
		}
	}
}
