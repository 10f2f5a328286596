package codegen_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/codegen"
	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/internal/release/slow"
	"github.com/kexpr/kexpr/learn"
)

// sparseDriver prints a line of outputs for each model, and panics if its ways
// of predicting disagree, allocate or accept bad input.
const sparseDriver = `package main

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

func require(ok bool, what ...any) {
	if !ok {
		panic(fmt.Sprint(what...))
	}
}

// show takes nil for batch.
func show(width, outputs int, sparse func([]float64, []int, []float64) error, batch func(dst, x []float64) error) {
	n := len(starts) - 1
	dst := make([]float64, n*outputs)
	for i := range n {
		err := sparse(dst[i*outputs:][:outputs], columns[starts[i]:starts[i+1]], values[starts[i]:starts[i+1]])
		require(err == nil, err)
	}
	one := make([]float64, outputs)
	for _, bad := range [][]int{{1}, {2, 1}, {1, 1}, {-1, 1}, {1, width}} {
		require(sparse(one, bad, []float64{1, 1}) != nil, bad, "passes")
	}
	require(sparse(one, []int{1}, []float64{math.NaN()}) != nil, "NaN passes")
	if batch != nil {
		x, dense := make([]float64, n*width), make([]float64, len(dst))
		for i := range n {
			for at := starts[i]; at < starts[i+1]; at++ {
				x[i*width+columns[at]] = values[at]
			}
		}
		require(batch(dense, x) == nil && batch(dense[:outputs], x[:width]) == nil && batch(nil, nil) == nil, "good points fail")
		require(batch(dense, x[1:]) != nil && slices.Equal(dst, dense), dst, dense)
		dst = dense
	}
	fmt.Println(dst)
}

func classify() {
	m, x := Odds{}, make([]float64, 3000)
	x[7] = 1
	label, err := m.Predict(x)
	same, _ := m.PredictSparse([]int{7}, []float64{1})
	labels := []string{""}
	require(err == nil && m.PredictBatch(labels, x) == nil && label == same && label == labels[0], label, same, labels, err)
	require(len(m.Columns()) == m.NumColumns() && m.Columns()[2999] == "x[2999]", m.Columns())
	require(testing.AllocsPerRun(10, func() { m.Predict(x); m.PredictSparse(columns[:1], values[:1]) }) == 0, "Predict allocates")
	_, err = m.PredictSparse([]int{7}, []float64{-1})
	require(err != nil, "a point outside the domain passes")
	_, err = m.PredictSparse([]int{7}, []float64{1e308})
	require(err != nil, "an overflow passes")
	label, err = Sample{}.PredictSparse([]int{0, 99999998}, []float64{1, 0.5})
	require(label == "a", label, err)
}

func value(predict func([]int, []float64) (float64, error)) func([]float64, []int, []float64) error {
	return func(dst []float64, columns []int, values []float64) (err error) {
		dst[0], err = predict(columns, values)
		return err
	}
}
`

const (
	oneOutput  = `"kind": "regression", "intercepts": [0.25], "weights": [[1], [-0.5], [2], [0.75]]`
	twoOutputs = `"kind": "pca", "intercepts": [0.25, 1], "weights": [[1, 2], [-0.5, 1], [2, 0], [0.75, -1]]`
	odds       = `"kind": "classifier", "classes": ["b", "a", "c"], "counts": [2, 1, 1], "intercepts": [0.25, 1, -1],
"weights": [[1, 2], [0.5, 1], [-2, 0.5], [-0.75, -1]], "probability": {"slopes": [-1, -2, -1], "offsets": [0, 0.5, 0]}`
)

func sparseModel(kind, kernel string, width int) []byte {
	return fmt.Appendf(nil, `{"version": 2, %s, "kernel": %q, "columns": {"width": %d},
"sparse_points": [[0,1,7,0.5,%d,2], [1,0.25,7,3,41,1], [], [2,1000,41,0.5]]}`, kind, kernel, width, width-1)
}

func TestSparseModels(t *testing.T) {
	slow.Only(t)
	t.Parallel()
	// The last point is a near-duplicate of one of the model's, with a large common entry.
	starts, columns, values := []int{0, 0, 3, 5, 8}, []int{0, 7, 2999, 1, 5, 2, 41, 42}, []float64{0.5, 1, 2, 0.25, 1.5, 1000, 0.500001, 1e-5}
	m, calls := newModule(t), "classify()\n"
	var names []string
	var wants []*mat.Dense
	add := func(name string, file []byte, sparse, batch string, opts ...codegen.Option) {
		out := m.generateModel(file, name, opts...)
		if size := len(out.Files[len(out.Files)-1].Data); size > 500 {
			t.Errorf("%s embeds %d bytes", name, size)
		}
		fitted, err := learn.Load(bytes.NewReader(file))
		check(t, err)
		x, err := eval.Sparse(fitted.Dim(), starts, columns, values)
		check(t, err)
		want, predict := new(mat.Dense), fitted.Predict
		if strings.Contains(sparse, "Probabilities") {
			predict = fitted.Probabilities
		}
		check(t, predict(t.Context(), want, x))
		calls += fmt.Sprintf("show(%d, %d, %s, %s)\n", fitted.Dim(), want.RawMatrix().Cols, sparse, batch)
		names, wants = append(names, name+": "+fitted.Kernel().String()), append(wants, want)
	}
	sample, err := os.ReadFile("../testdata/models/sparse/svm.json")
	check(t, err)
	add("Sample", sample, "Sample{}.DecisionSparse", "nil")
	add("Odds", sparseModel(odds, "domain nonnegative\ndot(x, y)", 3000), "Odds{}.ProbabilitiesSparse", "Odds{}.Probabilities", codegen.Probability())
	add("Axes", sparseModel(twoOutputs, "cosine(x + 1, y + 1)", 3000), "Axes{}.TransformSparse", "Axes{}.Transform")
	add("Value", sparseModel(oneOutput, "x[1]*y[1] + dot([2, 3]*x[0:2], y[1:3]) + sum(cos(x[3:] - y[3:]))", 3000), "value(Value{}.PredictSparse)", "Value{}.PredictBatch")
	add("Filled", sparseModel(oneOutput, "x[2999]*y[2999] + rbf(x, y, 0.5)", 3000), "value(Filled{}.PredictSparse)", "Filled{}.PredictBatch", codegen.NoAssembly())
	for i, kernel := range []string{
		"exp(-1e4*norm(x - y))",
		"exp(-sum((x - y)^2)/dim(x)) + sum(cos(x - y))/dim(x)",
		"prod(1 + x*y) + prod(1 + 2^-30 + x*y)",
		"dot(x - sum(x), y - sum(y))",
		"domain nonnegative\nchi2(x, y) + intersection(x, y)",
	} {
		name := fmt.Sprint("Wide", i)
		add(name, sparseModel(oneOutput, kernel, 1e8), "value("+name+"{}.PredictSparse)", "nil")
	}
	m.write("main.go", sparseDriver+fmt.Sprintf("\nvar starts, columns, values = %#v, %#v, %#v\n\nfunc main() {\n%s}\n", starts, columns, values, calls))
	lines := strings.Split(string(m.run(nil, m.build())), "\n")
	for i, want := range wants {
		fields := strings.Fields(strings.Trim(lines[i], "[]"))
		for j, want := range want.RawMatrix().Data {
			if got, err := strconv.ParseFloat(fields[j], 64); err != nil || !(math.Abs(got-want) <= 1e-12*max(1, math.Abs(want))) {
				t.Errorf("%s: output %d is %s, want %v", names[i], j, fields[j], want)
			}
		}
	}
}

func TestTilesUnlessVeryThin(t *testing.T) {
	const file = `{"version": 2, "kind": "regression", "intercepts": [0], "weights": [[1]], "kernel": "rbf(x, y)",
"columns": {"width": %d}, "sparse_points": [[0,1,7,0.5,41,2,90,1]]}`
	for width, want := range map[int]bool{400: true, 2500: true, 2600: false} {
		out := newModule(t).generateModel(fmt.Appendf(nil, file, width), "M")
		if got := slices.ContainsFunc(out.Files, func(f codegen.File) bool { return strings.HasSuffix(f.Path, ".s") }); got != want {
			t.Errorf("with 4 entries in %d columns, it has assembly: %v", width, got)
		}
	}
}

func TestSparseModelTooWideToFill(t *testing.T) {
	file := sparseModel(oneOutput, "x[5000]*y[5000]", 1<<21)
	_, err := codegen.GenerateModel(t.Context(), file, "M", newModule(t).path("m.go"), codegen.Package("main"))
	if err == nil || !strings.Contains(err.Error(), "by their position") || !strings.Contains(err.Error(), "4 points of 2097152 columns") {
		t.Errorf("got %v, want the reason and the size", err)
	}
}
