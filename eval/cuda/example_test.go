package cuda_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/eval/cuda"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/learn"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// This needs a card, so the tests only compile it.
func Example() {
	program, err := grammar.Parse("matern52(x, y, 2)")
	check(err)
	kernel, err := eval.Compile(program)
	check(err)
	ctx, x, v := context.Background(), mat.NewDense(3, 1, []float64{0, 1, 3}), mat.NewVecDense(3, []float64{1, 2, 0})

	card, err := cuda.Open(0)
	check(err)
	defer card.Close()

	var product mat.Dense
	check(card.Mul(ctx, kernel, &product, x, x, v)) // also Gram and WeightedGrad

	points, err := cuda.Prepare(card, kernel, []float32{0, 1, 3}, 1) // these stay on the card
	check(err)
	defer points.Close()
	row := make([]float32, 3)
	check(points.Gram(ctx, row, []float32{2}))

	model, _, err := learn.Fit(ctx, learn.Ridge, program, learn.Data{X: x, Values: []float64{1, 2, 0}}, learn.Centers(2), learn.On(card))
	check(err)
	model, err = model.On(card)
	check(err)

	var predicted mat.Dense
	check(model.Predict(ctx, &predicted, x))
	fmt.Println(mat.Formatted(&product), row, mat.Formatted(&predicted))
}
