package eval_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/grammar"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	p, err := grammar.Parse("gaussian(x, y, width)")
	check(err)
	k, err := eval.Compile(p, eval.Param("width", 10))
	check(err)

	times := mat.NewDense(3, 1, []float64{1700000000, 1700000010, 1700000020})
	var gram mat.SymDense
	check(k.GramSym(context.Background(), &gram, times))
	fmt.Printf("%.4f\n", mat.Formatted(&gram))
	// Output:
	// ⎡1.0000  0.6065  0.1353⎤
	// ⎢0.6065  1.0000  0.6065⎥
	// ⎣0.1353  0.6065  1.0000⎦
}

// The gradient of a Gaussian process's log likelihood by its parameters.
func ExampleKernel_WeightedGrad() {
	p, err := grammar.Parse("param scale = 2; param length = 1; scale*matern32(x, y, length)")
	check(err)
	k, err := eval.Compile(p)
	check(err)
	ctx, x, y := context.Background(), mat.NewDense(3, 1, []float64{0, 1, 3}), mat.NewVecDense(3, []float64{1, 2, 0})

	var gram, w mat.SymDense
	var factor mat.Cholesky
	var alpha mat.VecDense
	check(k.GramSym(ctx, &gram, x))
	if !factor.Factorize(&gram) {
		log.Fatal("the Gram matrix is singular")
	}
	check(factor.SolveVecTo(&alpha, y))
	check(factor.InverseTo(&w))
	w.ScaleSym(-0.5, &w)
	w.SymRankOne(&w, 0.5, &alpha)

	grad := make([]float64, len(k.Values()))
	check(k.WeightedGrad(ctx, grad, x, x, &w))
	fmt.Printf("%.4f\n", grad)
	// Output: [-0.2400 0.3016]
}

// A service packs its support vectors once, and meets them with each request.
func ExamplePrepare() {
	p, err := grammar.Parse("laplacian(x, y, 1/2)")
	check(err)
	k, err := eval.Compile(p)
	check(err)
	support, err := eval.Prepare(k, []float32{0, 0, 1, 0, 1, 1}, 2)
	check(err)

	row := make([]float32, 3)
	check(support.Gram(context.Background(), row, []float32{1, 0}))
	fmt.Printf("%.4f\n", row)
	// Output: [0.6065 1.0000 0.6065]
}

// Three documents over a hundred million words are indexed once, and meet a query.
func ExamplePrepareSparse() {
	p, err := grammar.Parse("cosine(x, y)")
	check(err)
	k, err := eval.Compile(p)
	check(err)
	const words = 100_000_000
	documents, err := eval.Sparse(words, []int{0, 2, 3, 4}, []int{7, 99_000_000, 7, 500}, []float64{3, 4, 1, 2})
	check(err)
	index, err := eval.PrepareSparse(k, documents)
	check(err)

	query, err := eval.Sparse(words, []int{0, 1}, []int{7}, []float64{1})
	check(err)
	row := make([]float64, 3)
	check(index.Gram(context.Background(), row, query))
	fmt.Printf("%.4f\n", row)
	// Output: [0.6000 1.0000 0.0000]
}
