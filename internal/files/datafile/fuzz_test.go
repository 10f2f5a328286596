package datafile

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/scan"
)

func FuzzTable(f *testing.F)  { fuzzReader(f, slices.Concat(ordinaryTables, faultyTables)) }
func FuzzLIBSVM(f *testing.F) { fuzzReader(f, sparseFiles) }
func FuzzNPY(f *testing.F)    { fuzzReader(f, arrays) }
func FuzzOthers(f *testing.F) {
	fuzzReader(f, slices.Concat(codedTables, marketFiles, arffFiles, otherFiles))
}

// largeIndex marks inputs that ask, rightly, for more memory than fuzzing should use.
var largeIndex = regexp.MustCompile(`\d{6}:|(?is)market.*\d{4}`)

// fuzzReader checks that any input gives an error or keeps Data's promises, and
// that a model fitted on a file can read that file again.
func fuzzReader(f *testing.F, seeds []readCase) {
	for _, c := range seeds {
		if len(c.content) < 1000 {
			f.Add(c.content, c.opts.Columns, c.opts.Label, c.opts.OneHot+c.opts.Categorical, uint8(c.opts.Header), c.opts.DropMissing)
		}
	}
	f.Fuzz(func(t *testing.T, content, columns, label, oneHot string, header uint8, drop bool) {
		if largeIndex.MatchString(scan.DecodeText([]byte(content))) {
			t.Skip()
		}
		opts := dataset.Options{Columns: columns, Label: label, OneHot: oneHot, Header: dataset.Header(header % 3), DropMissing: drop}
		d, err := readText(t, content, opts)
		if err != nil {
			return
		}
		rows, cols := d.X.Dims()
		if cols != d.Width || d.Layout.Check() != nil || d.Labels != nil && len(d.Labels) != rows || d.Where(rows-1) == "" {
			t.Fatalf("%d by %d values do not fit %+v", rows, cols, d)
		}
		if slices.ContainsFunc(d.X.RawMatrix().Data, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
			t.Fatalf("a value is not finite: %s", show(d))
		}
		opts.Stdin = strings.NewReader(content)
		if again, err := ReadLike(t.Context(), "-", d.Layout, opts); err != nil || again.Width != d.Width {
			t.Fatalf("the file does not fit its own layout %+v: %v", d.Layout, err)
		}
	})
}

// FuzzNumber holds the quick way of reading numbers to strconv's results.
func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"0.1", "-.5", "+3.", "999999999999999", "0.9007199254740993", "9007199254740993", "9999999999999999999", ".9999999999999999999", "1e-400", "-0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := scan.ParsePlain([]byte(text), '.')
		want, _ := strconv.ParseFloat(strings.NewReplacer("d", "e", "D", "e").Replace(text), 64)
		if ok && math.Float64bits(got) != math.Float64bits(want) {
			t.Errorf("%q is read as %v, want %v", text, got, want)
		}
	})
}
