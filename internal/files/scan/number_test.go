package scan

import (
	"math"
	"strconv"
	"strings"
	"testing"
)

// FuzzNumber holds the quick way of reading numbers to strconv's results.
func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"0.1", "-.5", "+3.", "999999999999999", "0.9007199254740993", "9007199254740993", "9999999999999999999", ".9999999999999999999", "1e-400", "-0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := ParsePlain([]byte(text), '.')
		want, _ := strconv.ParseFloat(strings.NewReplacer("d", "e", "D", "e").Replace(text), 64)
		if ok && math.Float64bits(got) != math.Float64bits(want) {
			t.Errorf("%q is read as %v, want %v", text, got, want)
		}
	})
}
