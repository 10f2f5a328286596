package simplify_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/simplify"
)

func ExampleSimplify() {
	p, err := grammar.Parse("rbf(x,y,2)*rbf(x,y,3)")
	if err != nil {
		log.Fatal(err)
	}
	result, err := simplify.Simplify(context.Background(), p)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Expression, "is", result.Kernel)
	// Output: exp(-5*sqdist(x, y)) is rbf(x, y, 5)
}

func ExampleDim() {
	left, right, err := grammar.ParseClaim("l1dist(x,y) == dist(x,y)")
	if err != nil {
		log.Fatal(err)
	}
	for dim := 1; dim <= 2; dim++ {
		proof, err := simplify.Prove(context.Background(), left, right, simplify.Dim(dim))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(proof.Verdict, proof.Assumptions)
	}
	// Output:
	// proved [dim(x) = 1]
	// disproved [dim(x) = 2]
}

func ExampleProve() {
	left, right, err := grammar.ParseClaim("rbf(x,y,a)*rbf(x,y,b) == rbf(x,y,a + b)")
	if err != nil {
		log.Fatal(err)
	}
	proof, err := simplify.Prove(context.Background(), left, right)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(proof.Verdict, "assuming", proof.Assumptions)
	for _, step := range proof.Steps {
		fmt.Printf("%s: %v\n", step.Rule, step.After)
	}
	// Output:
	// proved assuming [a > 0 b > 0]
	// merge the exponentials: exp(-a*sqdist(x, y) - b*sqdist(x, y))
	// collect terms and factors: exp(-(a + b)*sqdist(x, y))
}

func ExampleProve_counterexample() {
	left, right, err := grammar.ParseClaim("cosine(x,x) == 1")
	if err != nil {
		log.Fatal(err)
	}
	proof, err := simplify.Prove(context.Background(), left, right)
	if err != nil {
		log.Fatal(err)
	}
	at := proof.Counterexample
	fmt.Println(proof.Verdict, "at x =", at.X, "where the sides are", at.Left, "and", at.Right)
	// Output: disproved at x = [0] where the sides are 0 and 1
}

func ExampleCheck() {
	p, err := grammar.Parse("exp(-l1dist(x,y))")
	if err != nil {
		log.Fatal(err)
	}
	validity, err := simplify.Check(context.Background(), p)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(validity.Verdict)
	for _, step := range validity.Steps {
		fmt.Println(step.Before, "is", step.Rule)
	}
	// Output:
	// psd
	// l1dist(x, y) is conditionally negative definite: the L1 length of a difference f(x) - f(y)
	// exp(-l1dist(x, y)) is positive semi-definite: the exponential of minus a distance (Schoenberg)
}

// A verdict covers every value of a parameter, unless one is bound.
func ExampleCheck_boundParameter() {
	p, err := grammar.Parse("dot(x,y) + 1 - c")
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range []float64{0.5, 3} {
		bound, err := p.Bind(map[string][]float64{"c": {c}})
		if err != nil {
			log.Fatal(err)
		}
		validity, err := simplify.Check(context.Background(), bound)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(validity.Verdict, "for c =", c)
		if w := validity.Witness; w != nil {
			fmt.Println("the points", w.Points, "have the Gram matrix", w.Gram)
		}
	}
	// Output:
	// psd for c = 0.5
	// not-psd for c = 3
	// the points [[0]] have the Gram matrix [[-2]]
}

// A kernel that is not valid may still serve beside a polynomial trend.
func ExampleCheck_conditional() {
	p, err := grammar.Parse("thinplate(x,y)")
	if err != nil {
		log.Fatal(err)
	}
	validity, err := simplify.Check(context.Background(), p)
	if err != nil {
		log.Fatal(err)
	}
	if order := validity.Conditional; order != nil {
		fmt.Println(validity.Verdict, "but usable with a trend of degree", *order-1)
	}
	// Output: not-psd but usable with a trend of degree 1
}
