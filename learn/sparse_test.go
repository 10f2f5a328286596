package learn_test

import (
	"bytes"
	"os"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/learn"
)

// sampleRows returns the points of testdata/models/sparse/train.svm, with some of their columns moved.
func sampleRows(t *testing.T, cols, far int) mat.Matrix {
	x, err := eval.Sparse(cols, []int{0, 2, 4, 6, 6}, []int{0, cols - 1, 6, far, 0, 41}, []float64{1, 0.5, 1, 0.25, 0.5, 1})
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func TestCompressedRowsGiveTheDenseModel(t *testing.T) {
	p, err := grammar.Parse("rbf(x, y, 0.5)")
	if err != nil {
		t.Fatal(err)
	}
	wide, full := sampleRows(t, 99_999_999, 4999), mat.DenseCopyOf(sampleRows(t, 50, 45))
	for _, kind := range []learn.Kind{learn.SVM, learn.SVR, learn.OneClass, learn.Ridge, learn.GP} {
		var values [2]mat.Dense
		for i, x := range []mat.Matrix{wide, full} {
			var file bytes.Buffer
			m, _, err := learn.Fit(t.Context(), kind, p, learn.Data{X: x, Values: []float64{1, -1, 1, -1}})
			if err == nil {
				err = m.Save(&file)
			}
			if sparse := bytes.Contains(file.Bytes(), []byte("sparse_points")); err != nil || sparse != (x == wide) {
				t.Fatalf("%s: %v, in %s", kind, err, &file)
			}
			if m, err = learn.Load(&file); err == nil {
				err = m.Predict(t.Context(), &values[i], x)
			}
			if err != nil {
				t.Fatal(kind, err)
			}
		}
		if !mat.EqualApprox(&values[0], &values[1], 1e-6) {
			t.Errorf("%s predicts %v, want %v", kind, values[0].RawMatrix().Data, values[1].RawMatrix().Data)
		}
	}
}

func TestSparseSampleModel(t *testing.T) {
	text, err := os.ReadFile("../testdata/models/sparse/svm.json")
	if err != nil {
		t.Fatal(err)
	}
	var got mat.Dense
	m, err := learn.Load(bytes.NewReader(text))
	if err == nil {
		err = m.Predict(t.Context(), &got, sampleRows(t, 99_999_999, 4999))
	}
	want := mat.NewDense(4, 1, []float64{-0.790491457144497, 0.790491457144497, -0.790491457144497, 0.3492965221434344})
	if err != nil || !mat.EqualApprox(&got, want, 1e-12) {
		t.Errorf("got %v, %v", got.RawMatrix().Data, err)
	}
	if _, err := learn.Load(bytes.NewReader(bytes.Replace(text, []byte("[6,1,4999"), []byte("[6,1,5"), 1))); err == nil {
		t.Error("columns that do not ascend pass")
	}
}
