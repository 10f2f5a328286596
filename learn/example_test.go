package learn_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/learn"
)

func ExampleFit_svm() {
	ctx := context.Background()
	kernel := must(grammar.Parse("rbf(x, y, 2)"))
	xor := learn.Data{X: mat.NewDense(4, 2, []float64{0, 0, 0, 1, 1, 0, 1, 1}), Labels: []string{"same", "differ", "differ", "same"}}
	model, _, err := learn.Fit(ctx, learn.SVM, kernel, xor, learn.C(10))
	if err != nil {
		panic(err)
	}
	fmt.Println(model.Classify(ctx, mat.NewDense(2, 2, []float64{0.9, 0.1, 0.8, 0.9})))
	// Output: [differ same] <nil>
}

// wave is sin(x) at 40 places from 0 to 9.75, with an error of ±0.1.
func wave() learn.Data {
	x, y := make([]float64, 40), make([]float64, 40)
	for i := range x {
		x[i] = float64(i) / 4
		y[i] = math.Sin(x[i]) + 0.1*math.Pow(-1, float64(i))
	}
	return learn.Data{X: mat.NewDense(len(x), 1, x), Values: y, Columns: []string{"angle"}}
}

func ExampleFit_gp() {
	ctx := context.Background()
	kernel, data := must(grammar.Parse("a*gaussian(x, y, length)")), wave()
	model, report, err := learn.Fit(ctx, learn.GP, kernel, data)
	if err != nil {
		panic(err)
	}
	fmt.Printf("length %.1f, noise %.2f\n", report.Params["length"][0], report.Settings["noise"])

	at := mat.NewDense(2, 1, []float64{5, 12})
	var mean mat.Dense
	if err := model.Predict(ctx, &mean, at); err != nil {
		panic(err)
	}
	var deviation mat.VecDense
	if err := model.Deviations(ctx, &deviation, at); err != nil {
		panic(err)
	}
	for i := range 2 {
		fmt.Printf("%.1f ± %.1f\n", mean.At(i, 0), deviation.AtVec(i))
	}
	// Output:
	// length 2.1, noise 0.01
	// -1.0 ± 0.1
	// -1.2 ± 0.8
}

func ExampleFit_svr() {
	ctx := context.Background()
	model, _, err := learn.Fit(ctx, learn.SVR, must(grammar.Parse("gaussian(x, y)")), wave(), learn.C(10), learn.Epsilon(0.1))
	if err != nil {
		panic(err)
	}
	fmt.Printf("error %.1f\n", must(model.Score(ctx, wave())).RMSE)
	// Output: error 0.1
}

func ExampleFit_oneClass() {
	ctx := context.Background()
	model, _, err := learn.Fit(ctx, learn.OneClass, must(grammar.Parse("gaussian(x, y, 5)")), learn.Data{X: wave().X}, learn.Nu(0.1))
	if err != nil {
		panic(err)
	}
	fmt.Println(model.Classify(ctx, mat.NewDense(2, 1, []float64{5, 30})))
	// Output: [1 -1] <nil>
}

func ExampleFit_ridge() {
	_, report, err := learn.Fit(context.Background(), learn.Ridge, must(grammar.Parse("gaussian(x, y, width)")), wave(),
		learn.Tune("width", 0.1, 2, 50), learn.Tune("lambda", 0.01, 10))
	if err != nil {
		panic(err)
	}
	fmt.Println(report.Params, report.Settings)
	// Output: map[width:[2]] map[lambda:0.01]
}

func ExampleFit_pca() {
	line := learn.Data{X: mat.NewDense(3, 2, []float64{0, 0, 3, 4, 9, 12})}
	model, _, err := learn.Fit(context.Background(), learn.PCA, must(grammar.Parse("dot(x, y)")), line, learn.Components(1))
	if err != nil {
		panic(err)
	}
	var components mat.Dense
	err = model.Predict(context.Background(), &components, line.X)
	fmt.Printf("%.2f %v\n", components.RawMatrix().Data, err)
	// Output: [-6.67 -1.67 8.33] <nil>
}

func ExampleFit_features() {
	kernel := must(grammar.Parse("(1 + dot(x, y))^2"))
	model, _, err := learn.Fit(context.Background(), learn.Features, kernel, learn.Data{X: wave().X}, learn.Map(expand.Degree(2)))
	if err != nil {
		panic(err)
	}
	var features mat.Dense
	err = model.Predict(context.Background(), &features, mat.NewDense(1, 1, []float64{3}))
	fmt.Printf("%.2f %v\n", features.RawRowView(0), err)
	// Output: [1.00 4.24 9.00] <nil>
}

func ExampleModel_Probabilities() {
	data := learn.Data{X: wave().X, Labels: append(slices.Repeat([]string{"early"}, 20), slices.Repeat([]string{"late"}, 20)...)}
	model, _, err := learn.Fit(context.Background(), learn.SVM, must(grammar.Parse("gaussian(x, y, 3)")), data, learn.Probability())
	if err != nil {
		panic(err)
	}
	var chances mat.Dense
	err = model.Probabilities(context.Background(), &chances, mat.NewDense(1, 1, []float64{4.875}))
	fmt.Printf("%v %.1f %v\n", model.Classes(), chances.RawRowView(0), err)
	// Output: [early late] [0.5 0.5] <nil>
}

func ExampleCrossValidate() {
	score, err := learn.CrossValidate(context.Background(), learn.Ridge, must(grammar.Parse("gaussian(x, y, 2)")), wave(), learn.Lambda(0.01))
	fmt.Printf("%d rows, error %.1f, %v\n", score.Rows, score.RMSE, err)
	// Output: 40 rows, error 0.1, <nil>
}

func ExampleLoad() {
	model, _, err := learn.Fit(context.Background(), learn.Ridge, must(grammar.Parse("matern32(x, y)")), wave())
	var file bytes.Buffer
	if err := errors.Join(err, model.Save(&file)); err != nil {
		panic(err)
	}
	loaded, err := learn.Load(&file)
	fmt.Println(loaded.Kernel().Source(), loaded.Columns(), err)
	// Output: matern32(x, y) [angle] <nil>
}
