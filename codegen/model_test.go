package codegen_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/codegen"
	"github.com/kexpr/kexpr/internal/files/modeltest"
)

// modelDriver prints a line of predictions for each model, and panics if its
// ways of predicting disagree, allocate or accept bad input.
const modelDriver = `package main

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func require(ok bool, what ...any) {
	if !ok {
		panic(fmt.Sprint(what...))
	}
}

func predict[T string | float64](m interface {
	Predict([]float64) (T, error)
	PredictBatch([]T, []float64) error
}) {
	run(1, m.PredictBatch)
	each(m.Predict)
	require(testing.AllocsPerRun(10, func() { m.Predict(points[:2]) }) == 0, "Predict allocates")
}

func each[T string | float64](one func([]float64) (T, error)) {
	run(1, func(dst []T, x []float64) (err error) {
		for i := 0; i < len(dst) && err == nil; i++ {
			dst[i], err = one(x[min(2*i, len(x)):min(2*i+2, len(x))])
		}
		return err
	})
}

func run[T string | float64](outputs int, batch func(dst []T, x []float64) error) {
	dst := make([]T, len(points)/2*outputs)
	must(batch(dst, points))
	fmt.Println(dst)
	require(batch(dst, points[1:]) != nil && batch(dst[:outputs], []float64{1, math.Inf(1)}) != nil, "bad points pass")
	must(batch(nil, nil))
}

func transform(m interface {
	NumOutputs() int
	Transform(dst, x []float64) error
}) {
	run(m.NumOutputs(), m.Transform)
	dst := make([]float64, m.NumOutputs())
	require(testing.AllocsPerRun(10, func() { must(m.Transform(dst, points[:2])) }) == 0, "Transform allocates")
}

// odd checks the classifier of oddModel.
func odd() {
	m, decisions := Odd{}, make([]float64, 6)
	require(slices.Equal(m.Columns(), []string{"*/ \"\n` + "`" + `", "x[1]"}), m.Columns())
	require(slices.Equal(m.Classes(), []string{"9", "10", "\"}\nfunc"}), m.Classes())
	must(m.Decision(decisions, []float64{2, 0, 0, 0}))
	require(slices.Equal(decisions, []float64{5, -5, -1, 1, -3, -2}), decisions)
	_, err := m.Predict([]float64{-1, 0})
	require(err != nil, "a point outside the domain passes")
	_, err = m.Predict([]float64{1e308, 0})
	require(err != nil && m.Decision(decisions, []float64{1, 1, 1e308, 0}) != nil, "an overflow passes")
}

// coded checks the regression of codedModel.
func coded() {
	var p Price
	names := fmt.Sprint(p.Fields(), p.Columns())
	require(names == "[day town grade open] [day town=\"} town=Oslo grade open]", names)
	x, _ := p.Point("1970-01-02T12:00Z", "Oslo", "3.0", "TRUE")
	value, err := p.Predict(x)
	require(value == 12101.5, value, err)
	_, err = p.Point("1970-01-02", "Rome", "1", "0")
	require(fmt.Sprint(err) == "model Price: town: \"Rome\" is not a category that the model has seen", err)
}
`

// codedModel reads dates and categories.
const codedModel = `{"version": 2, "kind": "regression", "kernel": "dot(x, y)", "intercepts": [0], "weights": [[1]], "points": [[1, 10, 100, 1000, 10000]],
"columns": {"width": 5, "names": ["day", "town", "town", "grade", "open"], "coded": [{"at": 0, "kind": "date"},
{"at": 1, "kind": "one-hot", "categories": ["\"}", "Oslo"]}, {"at": 3, "kind": "categorical", "categories": ["1", "2", "3"]}]}}`

// oddModel has text that could break out of Go, and a class with no points.
const oddModel = `{"version": 1, "kind": "classifier", "kernel": "domain nonnegative # */ \u2028\ndot(x, y)",
"columns": {"width": 2, "names": ["*/ \"\n` + "`" + `", ""]}, "classes": ["10", "9", "\"}\nfunc"], "counts": [1, 1, 0],
"intercepts": [1, 2, 3], "weights": [[3, -0.5], [-0.5, 0.5]], "points": [[1, 0], [2, 0]]}`

func TestModels(t *testing.T) {
	t.Parallel()
	m := newModule(t)
	m.generateModel([]byte(oddModel), "Odd", codegen.NoAssembly())
	m.generateModel([]byte(codedModel), "Price", codegen.NoAssembly())
	calls := "odd()\ncoded()\n"
	var printed []string // the model of each line
	for i, name := range []string{"svm-classes.json", "svm-two.json", "ridge.json", "pca.json", "libsvm-values.model", "ridge-trend.json"} {
		if typeName := fmt.Sprint("M", i); bytes.Contains(m.generateModel(modeltest.Read(t, name), typeName).Files[0].Data, []byte(") Predict(")) {
			calls, printed = calls+"predict("+typeName+"{})\n", append(printed, name, name)
		} else {
			calls, printed = calls+"transform("+typeName+"{})\n", append(printed, name)
		}
	}
	for i, name := range []string{"gp", "gp-centers"} {
		m.generateModel(modeltest.Read(t, name+".json"), fmt.Sprint("P", i), codegen.Deviation(), codegen.NoAssembly())
		calls, printed = calls+fmt.Sprintf("each(P%d{}.Deviation)\n", i), append(printed, name+"-std")
	}
	m.generateModel(modeltest.Read(t, "svm-probability.json"), "Odds", codegen.Probability(), codegen.NoAssembly())
	calls, printed = calls+"run(4, Odds{}.Probabilities)\n", append(printed, "svm-probability-all")
	m.generateModel(modeltest.Read(t, "libsvm-inliers.model"), "Inliers", codegen.Probability(), codegen.NoAssembly())
	points := strings.Join(strings.Fields(string(modeltest.Read(t, "new.csv")))[1:], ",")
	m.write("main.go", modelDriver+"\nvar points = []float64{"+points+"}\n\nfunc main() {\n"+calls+"}\n")
	program := m.build()
	for _, cpu := range []string{"avx512", "avx2", "portable"} {
		lines := strings.Split(string(m.run(nil, "KEXPR_CPU="+cpu, program)), "\n")
		for i, name := range printed {
			modeltest.Check(t, name, strings.Fields(strings.Trim(lines[i], "[]")))
		}
	}
	if _, err := os.Stat(m.path("odd_kexpr.bin")); err != nil {
		t.Errorf("the points are not in a file of their own: %v", err)
	}
}
