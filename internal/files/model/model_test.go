package model

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/files/modeltest"
)

const (
	own = `{"version": 1, "kind": "classifier", "kernel": "rbf(x, y, points)", "params": {"points": [2]},
"columns": {"width": 2, "names": ["weights", "a\"{["]}, "scaling": {"mean": [0, 0], "scale": [1, 3]},
"classes": ["b", "a"], "counts": [1, 1], "intercepts": [0.5], "weights": [[1], [-1]],
"points": [[1, 2],
[3, 4]], "map": "none"}`
	theirs = "svm_type c_svc\nkernel_type rbf\ngamma 0.5\nnr_class 2\ntotal_sv 2\nrho 0.25\nlabel 1 -1\nnr_sv 1 1\nSV\n1 1:1 3:2 \n-1 2:0.75 \n"
)

var valid = strings.Replace(own, `, "map": "none"`, "", 1)

func TestFaults(t *testing.T) {
	for _, c := range []struct{ text, old, new, want string }{
		{valid, valid, " \n", "is empty"},
		{valid, valid, "1,2\n", "not a model"},
		{valid, valid, `{"name": "other"}`, `no "version"`},
		{valid, `1, "kind": "classifier"`, `3, "kind": {"new": true}`, "format version 3"},
		{valid, `"version": 1`, `"version": "1"`, `line 1: "version" cannot be this string`},
		{valid, "classifier", "forest", `"kind" is "forest"`},
		{valid, "classifier", "pca", `only a classifier has`},
		{valid, `"scaling"`, `"scalng"`, `unknown field "scalng"`},
		{valid, "[1, 3]", "[1, 0]", "not positive"},
		{valid, "[1, 3]", "[1]", "for each of 2 columns"},
		{valid, "[0, 0]", "[0, null]", `"scaling.mean": "null" stands where a finite number should`},
		{valid, "y, points)", "y, points", "in the model's kernel: 1:"},
		{valid, `{"points": [2]}`, "{}", "parameter points has no value"},
		{valid, `[2]}`, `[2], "other": [1]}`, "does not use a parameter named other"},
		{valid, `"width": 2`, `"width": 3`, "2 names for a width of 3"},
		{valid, `["b", "a"]`, `["a", "a"]`, "all different"},
		{valid, "[1, 1]", "[3, -1]", "do not share 2 points"},
		{valid, "[0.5]", "[0.5, 1]", `2 "intercepts", not 1`},
		{valid, "[[1], [-1]]", "[[1]]", `"weights" is 1 by 1, not 2 by 1`},
		{valid, "[[1], [-1]]", "[[1] [-1]]", "a comma too many or too few"},
		{valid, "[[1], [-1]]", "[1, -1]", "where an array of numbers should"},
		{valid, "[3, 4]", "[3]", `"points": row 1 is not as long`},
		{valid, "[3, 4]", "[3, NaN]", `"points": row 1: "NaN"`},
		{valid, "[3, 4]", "[3, 1e999]", "a finite number"},
		{valid, "4]]}", "4]]}}", "follows its end"},
		{valid, "4]]}", "4]],}", "line 5: invalid character"},
		{own, "", "", `and no other, has a "map"`},
		{theirs, "rbf", "precomputed", "holds neither its kernel"},
		{theirs, "rbf", "chi2", `kernel_type "chi2"`},
		{theirs, "c_svc", "svdd", `svm_type "svdd"`},
		{theirs, "gamma 0.5\n", "", "needs a line gamma"},
		{theirs, "gamma 0.5", "gamma 0,5", `gamma has "0,5"`},
		{theirs, "nr_class 2", "nr_class 1", "one class only"},
		{theirs, "nr_class 2", "nr_class 200000000", "needs a line label"},
		{valid, `"width"`, `"picked": [0], "width"`, `1 positions in "picked"`},
		{valid, `"width"`, `"label_at": -1, "width"`, `outside its "file_width"`},
		{valid, `"width"`, `"base": 2, "width"`, `"base" of 2`},
		{valid, `"intercepts"`, `"probability": {"slopes": [1], "offsets": [0]}, "intercepts"`, `need "version" 2`},
		{valid, `"version": 1`, `"version": 2, "probability": {"slopes": [1]}`, `"offsets" for each of 1`},
		{valid, `"version": 1`, `"version": 2, "process": {"noise": 1}`, "only a regression"},
		{theirs, "rho", "rho -nan", `rho has "-nan"`},
		{theirs, "rho", "bias", `line 6: "bias"`},
		{theirs, "total_sv 2", "total_sv 3", "it has 2 support vectors"},
		{theirs, "nr_sv 1 1", "nr_sv 1 2", "do not share"},
		{theirs, "1:1 3:2", "3:1 1:2", `line 10: "1:2"`},
		{theirs, "0.75 \n", "0.7", "line 11 seems to be cut off"},
	} {
		_, err := Parse([]byte(strings.Replace(c.text, c.old, c.new, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q for %q: got %v, want %q", c.new, c.old, err, c.want)
		}
	}
}

func TestCutOffAnywhere(t *testing.T) {
	for end := range len(valid) {
		if _, err := Parse([]byte(valid[:end])); err == nil {
			t.Errorf("read a model from its first %d bytes", end)
		}
	}
}

func TestOtherSpellings(t *testing.T) {
	for _, text := range []string{valid, theirs} {
		want, err := Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		for _, other := range []string{
			"\ufeff" + text, "\n" + text + "\n\n", strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, " \n", "\n"),
			strings.NewReplacer("[1", "[\n\t1", "], ", "\n] ,\n").Replace(text),
		} {
			if got, err := Parse([]byte(other)); err != nil || !cmp.Equal(got, want) {
				t.Errorf("%q: %v\n%s", other, err, cmp.Diff(want, got))
			}
		}
	}
}

func TestLIBSVMIndexBase(t *testing.T) {
	for text, want := range map[string][]float64{
		theirs:                                   {1, 0, 2, 0, 0.75, 0},
		strings.Replace(theirs, "1:1", "0:1", 1): {1, 0, 0, 2, 0, 0, 0.75, 0},
	} {
		if m, err := Parse([]byte(text)); err != nil || !slices.Equal(m.Points.Data, want) {
			t.Errorf("got %v, %v; want the points %v", m, err, want)
		}
	}
}

func TestClasses(t *testing.T) {
	for label, want := range map[string]string{
		"+1": "1", "1.0": "1", "1e0": "1", "01": "1", "-0.0": "0", "2.50": "2.5", "1e30": "1e+30",
		"inf": "inf", "0x1p0": "0x1p0", "1 a": "1 a", "12345678901234567891": "12345678901234567891",
	} {
		if got := Class(label); got != want {
			t.Errorf("Class(%q) = %q, want %q", label, got, want)
		}
	}
	m := Model{Classes: []string{"b", "10", "B", "9", "-1"}}
	if got, want := m.ClassOrder(), []int{4, 3, 1, 2, 0}; !slices.Equal(got, want) {
		t.Errorf("the order is %v, want %v", got, want)
	}
}

// A new key needs a sample, to hold later releases to it.
func TestSamplesHaveEveryKey(t *testing.T) {
	var all []byte
	for _, name := range append(modeltest.Names(t), "coded/ridge.json", "sparse/svm.json") {
		m, err := Parse(modeltest.Read(t, name))
		if err != nil {
			t.Fatal(name, err)
		}
		text, _ := m.Encode() // which gives LIBSVM's models keys too
		all = append(all, text...)
	}
	for _, part := range []any{Model{}, Scaling{}, Trend{}, Process{}, Probability{}, columns.Layout{}, columns.Coding{}} {
		for field := range reflect.TypeOf(part).Fields() {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "-" && !bytes.Contains(all, []byte(`"`+key+`":`)) {
				t.Errorf("no sample has the key %q of %T", key, part)
			}
		}
	}
}

// FuzzParse checks that whatever is read can be used, and is written back exactly.
func FuzzParse(f *testing.F) {
	f.Add([]byte(valid))
	f.Add([]byte(theirs))
	for _, name := range modeltest.Names(f) {
		f.Add(modeltest.Read(f, name))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := Parse(text)
		if err != nil || len(m.Points.Data) > 1<<16 {
			return
		}
		for _, pair := range m.Pairs() {
			if _, hi := m.Span(pair.B); hi > m.Points.Rows || pair.B > m.Weights.Cols {
				t.Fatalf("%v lies outside the model", pair)
			}
		}
		first, err := m.Encode()
		if err != nil {
			t.Fatal(err)
		}
		again, err := Parse(first)
		if err != nil {
			t.Fatalf("%v in\n%s", err, first)
		}
		if second, _ := again.Encode(); !bytes.Equal(first, second) || !slices.Equal(m.Points.Data, again.Points.Data) {
			t.Fatalf("it changed from\n%s\nto\n%s", first, second)
		}
	})
}
