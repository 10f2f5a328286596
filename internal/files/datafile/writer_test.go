package datafile

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"codeberg.org/sbinet/npyio"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/libsvm"
)

func written(spec Spec, fill func(*Writer) error) (string, error) {
	var out bytes.Buffer
	w, err := NewWriter(&out, spec)
	if err == nil {
		err = errors.Join(fill(w), w.Close())
	}
	return out.String(), err
}

func values(v ...float64) func(*Writer) error { return func(w *Writer) error { return Write(w, v) } }

func TestWriteText(t *testing.T) {
	for _, c := range []struct {
		spec Spec
		fill func(*Writer) error
		want string
	}{
		{Spec{Rows: 2, Cols: 3}, values(1, -0.1, 1234567, 1e-5, 1e16, 0), "1,-0.1,1234567\n1e-05,1e+16,0\n"},
		{Spec{Format: TSV, Rows: 1, Cols: 2, Names: []string{"a,b", "=c"}}, values(1, 2), "a,b\t'=c\n1\t2\n"},
		{Spec{Rows: 1, Cols: 1, Float32: true}, func(w *Writer) error { return Write(w, []float32{0.1}) }, "0.1\n"},
		{Spec{Rows: 1, Cols: 2}, (*Writer).WriteMissing, "NA,NA\n"},
		{
			Spec{Format: LIBSVM, Rows: 2, Cols: 2, Labels: []string{"+1", "-1"}, Serial: 6},
			values(1, 0, 1e-310, 0.5), "+1 0:6 1:1 2:0\n-1 0:7 1:0 2:0.5\n",
		},
		{
			Spec{Rows: 1, Cols: 8},
			func(w *Writer) error { return w.WriteText("-1", "+1", "-1+2", "@x", "=A(1,2)", `a"b`, "a;=b", "cat") },
			`-1,+1,'-1+2,'@x,"'=A(1,2)","a""b","a;=b",cat` + "\n",
		},
	} {
		if got, err := written(c.spec, c.fill); got != c.want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, c.want)
		}
	}
}

func TestWriteRefuses(t *testing.T) {
	for _, c := range []struct {
		spec Spec
		fill func(*Writer) error
		says string
	}{
		{Spec{Rows: 2, Cols: 1}, values(1), "wrote 1 row of 2"},
		{Spec{Rows: 1, Cols: 2}, values(1, 2, 3), "not the next rows"},
		{Spec{Format: LIBSVM, Rows: 1, Cols: 1, Labels: []string{"cat"}}, values(1), `"cat" is not one`},
		{Spec{Format: NPY, Rows: 1, Cols: 1}, func(w *Writer) error { return w.WriteText("cat") }, "only CSV and TSV"},
	} {
		if _, err := written(c.spec, c.fill); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("got %v, want an error that says %q", err, c.says)
		}
	}
}

// The matrix is large enough for several goroutines, pile blocks and scanner buffers.
func TestEveryValueReadsBackExactly(t *testing.T) {
	const rows, cols = 12_000, 7
	rng := rand.New(rand.NewPCG(1, 2))
	want := mat.NewDense(rows, cols, nil)
	data := want.RawMatrix().Data
	for i := range data {
		data[i] = rng.NormFloat64() * math.Pow(10, float64(rng.IntN(60)-30))
		if i%2 == 0 {
			data[i], _ = strconv.ParseFloat(strconv.FormatFloat(data[i], 'g', 1+rng.IntN(16), 64), 64)
		}
	}
	for _, format := range []Format{CSV, TSV, NPY, LIBSVM} {
		text, err := written(Spec{Format: format, Rows: rows, Cols: cols}, func(w *Writer) error {
			return errors.Join(Write(w, data[:cols]), Write(w, data[cols:]))
		})
		if err != nil {
			t.Fatal(err)
		}
		if d, err := readText(t, text, none); err != nil || !mat.Equal(d.X, want) {
			t.Errorf("format %d does not read back: %v", format, err)
		}
	}
}

func TestAnotherReaderLoadsOurNPY(t *testing.T) {
	want := []float32{1, 2, 3, 4, 5, 0.1}
	file, err := written(Spec{Format: NPY, Rows: 2, Cols: 3, Float32: true}, func(w *Writer) error { return Write(w, want) })
	if err != nil {
		t.Fatal(err)
	}
	r, err := npyio.NewReader(strings.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	var got []float32
	if err := r.Read(&got); err != nil || !slices.Equal(got, want) || !slices.Equal(r.Header.Descr.Shape, []int{2, 3}) {
		t.Errorf("got %v with %v, %v", got, r.Header, err)
	}
}

func TestLineEndsAcrossReads(t *testing.T) {
	d, err := Read(t.Context(), "-", dataset.Options{Stdin: iotest.OneByteReader(strings.NewReader(strings.Repeat("1\r\n", 300) + "2\r3\nx"))})
	outcome{"", "line 303,"}.check(t, d, err)
}

func TestNumberLabels(t *testing.T) {
	labels, key := libsvm.NumberLabels(&dataset.Data{Labels: []string{"dog", "emu", "dog"}}, &dataset.Data{Labels: []string{"cat"}})
	if !slices.Equal(labels, []string{"2", "3", "2"}) || key != "1 is cat, 2 is dog, 3 is emu" {
		t.Errorf("got %q and %q", labels, key)
	}
}
